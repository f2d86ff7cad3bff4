//! Making accounts, checking passwords, and proving that the desktop locks.

use jiff::Timestamp;

use super::Devices;
use crate::Result;
use crate::error::require;
use crate::guard::Account;
use crate::platform::station;
use crate::store::Project;
use crate::timing::ParticipantId;

/// It never replaces an account that the person has.
pub fn create_account(project: &Project, id: ParticipantId, password: &str) -> Result<Account> {
    require!(project.account(&id).is_none(), "{id} has an account already. Sign in to it.");
    let account = Account::new(id, password)?;
    project.save_account(&account).map(|()| account)
}

/// It works from `account`, so a file that is gone or cannot be written neither opens a lock nor keeps it shut.
pub fn check_password(project: &Project, account: &mut Account, password: &str) -> Result<()> {
    let stored = project.account(&account.id);
    stored.iter().for_each(|stored| account.catch_up(stored));
    let outcome = account.try_password(password, Timestamp::now());
    // Only the count of failures is written, as another keylab may have armed the account meanwhile.
    _ = stored.map(|stored| project.save_account(&stored.with_failures_of(account)));
    outcome
}

/// A guard counts as armed only once that is on disk.
pub fn set_armed(project: &Project, account: &mut Account, is_armed: bool) -> Result<()> {
    let changed = project.save_account(&account.armed(is_armed));
    account.is_armed = is_armed && changed.is_ok();
    changed
}

impl Devices {
    /// What a person vouches for when they have seen the desktop lock.
    pub fn way_of_locking(&self) -> String {
        format!("{} {}", station(), crc32fast::hash(self.lock_command.as_deref().unwrap_or_default().as_bytes()))
    }
}
