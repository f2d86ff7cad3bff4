//! Accounts: `accounts/<person>.ron`.

use std::path::PathBuf;

use super::Project;
use super::files::{read_ron, remove_if_present, safe_name, visible_entries, write_ron};
use crate::Result;
use crate::error::refusal;
use crate::guard::Account;
use crate::timing::ParticipantId;

pub(super) const ACCOUNTS_FOLDER: &str = "accounts";

impl Project {
    /// An id is the same in any letter case, and so is its file.
    fn account_path(&self, id: &ParticipantId) -> PathBuf {
        self.root().join(ACCOUNTS_FOLDER).join(safe_name(&id.as_str().to_lowercase()) + ".ron")
    }

    /// A damaged one is skipped, and can be made anew.
    pub fn accounts(&self) -> Result<Vec<Account>> {
        Ok(visible_entries(&self.root().join(ACCOUNTS_FOLDER))?.iter().filter_map(|path| read_ron(path).ok()).collect())
    }

    pub fn account(&self, id: &ParticipantId) -> Option<Account> {
        read_ron(&self.account_path(id)).ok()
    }

    pub fn save_account(&self, account: &Account) -> Result<()> {
        write_ron(&self.account_path(&account.id), account)
    }

    pub fn remove_account(&self, id: &ParticipantId) -> Result<()> {
        remove_if_present(&self.account_path(id))
    }

    /// Refuses what `cannot` happen while this person's guard is armed or, without a person, anyone's.
    pub fn require_disarmed(&self, id: Option<&ParticipantId>, cannot: &str) -> Result<()> {
        let armed = self.accounts()?.into_iter().find(|it| it.is_armed && id.is_none_or(|id| *id == it.id));
        armed.map_or(Ok(()), |Account { id, .. }| {
            Err(refusal!("The guard of {id} is armed, so {cannot}. Disarm it in the Guard pane with their password or, if keylab was closed while it was armed, sign in there."))
        })
    }
}
