//! Changes to several files that happen whole or not at all.
//!
//! Files are written under `.staging`, and synced together. Renaming that to `.commit` is the moment of decision, after
//! which they are moved into place, by this process or by the next one to open the project.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::Project;
use super::files::{is_still_at, sync_folder, sync_tree};
use crate::Result;
use crate::error::{FileContext, require};

const LOCK: &str = ".lock";
const STAGING: &str = ".staging";
const COMMIT: &str = ".commit";

/// Holds the project's write lock. Dropping it discards what was not committed.
pub struct Transaction {
    root: PathBuf,
    lock: File,
}

impl Project {
    /// Waits for any other writer.
    pub fn begin(&self) -> Result<Transaction> {
        let lock =
            open_lock(self.root()).and_then(|lock| lock.lock().map(|()| lock)).while_trying("write to", self.root())?;
        let transaction = Transaction { root: self.root().to_owned(), lock };
        transaction.settle()?;
        Ok(transaction)
    }

    /// Finishes or discards what a writer that died left behind.
    pub(super) fn settle(&self) -> Result<()> {
        let unsettled = [STAGING, COMMIT].iter().any(|name| self.root().join(name).exists());
        match unsettled.then(|| open_lock(self.root())) {
            Some(Ok(lock)) if lock.try_lock().is_ok() => Transaction { root: self.root().to_owned(), lock }.settle(),
            _ => Ok(()),
        }
    }
}

fn open_lock(root: &Path) -> io::Result<File> {
    File::options().create(true).append(true).read(true).open(root.join(LOCK))
}

impl Transaction {
    /// Staging would otherwise make the folder anew, and commit a part of the change to what is no project.
    fn require_in_place(&self) -> Result<()> {
        require!(
            is_still_at(&self.lock, &self.root.join(LOCK)),
            "{} was moved or deleted meanwhile, so nothing was saved. Open the project where it now is, and try again.",
            self.root.display()
        );
        Ok(())
    }

    /// Stages a file for `path`, which lies inside the project.
    pub(super) fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.require_in_place()?;
        let staged =
            self.root.join(STAGING).join(path.strip_prefix(&self.root).expect("the path lies inside the project"));
        let write = || {
            staged.parent().map(fs::create_dir_all).transpose()?;
            fs::write(&staged, bytes)
        };
        write().while_trying("write", path)
    }

    /// Takes a folder out of the project in one step, then deletes it. Nothing may be staged yet.
    pub(super) fn remove_now(&self, folder: &Path) -> Result<()> {
        let staging = self.root.join(STAGING);
        let remove = || {
            fs::rename(folder, &staging)?;
            fs::remove_dir_all(&staging)
        };
        remove().while_trying("remove", folder)
    }

    /// Makes the staged files part of the project.
    pub fn commit(self) -> Result<()> {
        self.require_in_place()?;
        let staging = self.root.join(STAGING);
        if staging.exists() {
            sync_tree(&staging)
                .and_then(|()| fs::rename(&staging, self.root.join(COMMIT)))
                .while_trying("write to", &self.root)?;
            sync_folder(&self.root);
        }
        self.settle()
    }

    fn settle(&self) -> Result<()> {
        let (staging, commit) = (self.root.join(STAGING), self.root.join(COMMIT));
        if commit.exists() {
            move_into(&commit, &self.root).while_trying("finish writing to", &self.root)?;
        }
        if staging.exists() {
            fs::remove_dir_all(&staging).while_trying("remove", &staging)?;
        }
        Ok(())
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        // Another project may have taken its place.
        if self.require_in_place().is_ok() {
            _ = fs::remove_dir_all(self.root.join(STAGING));
        }
    }
}

fn move_into(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        let target = to.join(entry.file_name());
        if target.is_dir() { move_into(&entry.path(), &target)? } else { fs::rename(entry.path(), target)? }
    }
    sync_folder(to);
    fs::remove_dir(from)
}
