//! The append-only file that holds a recording until it is finished.
//!
//! Each record is one line: a CRC-32, a space, and RON. A torn or damaged line costs only itself.
//! The writer keeps the file locked, which is how others know that the recording is alive.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::files::{file_name, is_still_at, sync_folder, time_name};
use super::{Origin, Project, RunRecord, SessionFile, SessionHeader};
use crate::Result;
use crate::error::FileContext;
use crate::timing::{Entry, GapCause, Micros, ParticipantId, Recording};

pub(super) const JOURNAL_FILE: &str = "journal";
/// What becomes of a recovered journal that had lines which could not be read. A person may yet mend them.
pub(super) const DAMAGED_JOURNAL_FILE: &str = "journal.damaged";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum JournalRecord {
    Header(SessionHeader),
    Entry(Entry),
    Finished,
}

impl JournalRecord {
    pub fn to_line(&self) -> String {
        let text = ron::to_string(self).expect("a record is plain data");
        format!("{:08x} {text}\n", crc32fast::hash(text.as_bytes()))
    }

    /// A copy made on Windows may have put a carriage return at its end.
    fn from_line(line: &[u8]) -> Option<Self> {
        let (checksum, text) = str::from_utf8(line.trim_ascii_end()).ok()?.split_once(' ')?;
        (u32::from_str_radix(checksum, 16).ok()? == crc32fast::hash(text.as_bytes()))
            .then(|| ron::from_str(text).ok())?
    }
}

/// The records of a journal, with `None` for each line that cannot be read.
fn records(bytes: &[u8]) -> impl Iterator<Item = Option<JournalRecord>> {
    bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).map(JournalRecord::from_line)
}

/// A torn last line is what any crash leaves, and does not count.
fn has_damaged_line(bytes: &[u8]) -> bool {
    let whole = bytes.iter().rposition(|&byte| byte == b'\n').map_or(bytes, |end| &bytes[..end]);
    records(whole).any(|record| record.is_none())
}

/// All that can be read of a journal. `name` names the session if its header is lost.
pub fn replay(bytes: &[u8], name: &str) -> (SessionFile, Recording) {
    let (mut header, mut recording, mut finished, mut damaged) = (None, Recording::default(), false, false);
    for record in records(bytes) {
        match record {
            None => damaged = true,
            Some(JournalRecord::Header(found)) => header = Some(found),
            Some(JournalRecord::Finished) => finished = true,
            Some(JournalRecord::Entry(entry)) => {
                // A press may be what was lost, and the interval across it would be false.
                if let (Entry::Press(key), Some(last)) = (&entry, recording.keys.last().copied())
                    && std::mem::take(&mut damaged)
                {
                    recording.apply(Entry::GapBegan(last.press_us, GapCause::Damage));
                    recording.apply(Entry::GapEnded(key.press_us));
                }
                recording.apply(entry);
            }
        }
    }
    let header = header.unwrap_or_else(|| SessionHeader::new(name.to_owned(), Origin::Unknown));
    (SessionFile::describe(header, &recording, !finished), recording)
}

/// The open journal of a recording in progress.
pub struct Journal {
    folder: PathBuf,
    file: File,
    /// Everything recorded. What the disk has refused waits here.
    bytes: Vec<u8>,
    written: usize,
    synced: usize,
}

impl Project {
    /// Starts a session of its own, named by the time. Nothing is ever overwritten.
    pub fn begin_journal(&self, participant: &ParticipantId, run: RunRecord) -> Result<Journal> {
        let wanted = time_name(run.started);
        let (name, folder) = loop {
            let name = self.unused_session_name(participant, &wanted, &[]);
            let folder = self.session_folder(participant, &name);
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                created => break created.while_trying("create", &folder).map(|()| (name, folder))?,
            }
        };
        let bytes =
            JournalRecord::Header(SessionHeader::new(name, Origin::Recorded(Box::new(run)))).to_line().into_bytes();
        let file = put_in_place(&folder, &bytes).inspect_err(|_| _ = fs::remove_dir_all(&folder))?;
        sync_folder(&self.participant_folder(participant));
        Ok(Journal { folder, file, written: bytes.len(), synced: bytes.len(), bytes })
    }
}

/// The file is locked before it takes its name, so nobody can take it for an orphan.
fn put_in_place(folder: &Path, bytes: &[u8]) -> Result<File> {
    let (draft, path) = (folder.join(".journal"), folder.join(JOURNAL_FILE));
    let write = || {
        let mut file = File::create(&draft)?;
        file.lock()?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&draft, &path)?;
        sync_folder(folder);
        Ok(file)
    };
    write().inspect_err(|_| _ = fs::remove_file(&draft)).while_trying("write", &path)
}

impl Journal {
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn append(&mut self, entry: Entry) {
        self.bytes.extend(JournalRecord::Entry(entry).to_line().bytes());
    }

    /// Hands everything to the system. After a failure, the next call takes up where this one stopped.
    pub fn flush(&mut self) -> Result<()> {
        while self.written < self.bytes.len() {
            let written = self
                .file
                .write(&self.bytes[self.written..])
                .and_then(|count| if count == 0 { Err(io::ErrorKind::WriteZero.into()) } else { Ok(count) });
            self.written += written.while_trying("write", &self.folder.join(JOURNAL_FILE))?;
        }
        Ok(())
    }

    /// Makes what was flushed survive a power cut.
    pub fn sync(&mut self) -> Result<()> {
        let path = self.folder.join(JOURNAL_FILE);
        // An open file takes writes even after its folder has been deleted.
        fs::metadata(&path).while_trying("find", &path)?;
        if self.synced < self.written {
            self.file.sync_data().while_trying("write", &path)?;
            self.synced = self.written;
        }
        Ok(())
    }

    pub fn replay(&self) -> (SessionFile, Recording) {
        replay(&self.bytes, "")
    }

    /// Rewrites the file without the keys and pointer events from `from_us` on.
    pub fn erase(&mut self, from_us: Micros, now_us: Micros) -> Result<()> {
        let is_kept = |record: &mut JournalRecord| match record {
            JournalRecord::Entry(Entry::Press(key)) => key.press_us < from_us,
            JournalRecord::Entry(Entry::Release { press_us, .. }) => *press_us < from_us,
            JournalRecord::Entry(Entry::Probe(probe)) => probe.at_us < from_us,
            JournalRecord::Entry(Entry::Pointer(events)) => {
                events.retain(|event| event.at_us < from_us);
                !events.is_empty()
            }
            _ => true,
        };
        let kept = records(&self.bytes).flatten().filter_map(|mut record| is_kept(&mut record).then_some(record));
        let lines = kept.chain([JournalRecord::Entry(Entry::Erased(from_us, now_us))]).map(|record| record.to_line());
        let bytes = lines.collect::<String>().into_bytes();
        self.file = put_in_place(&self.folder, &bytes)?;
        (self.written, self.synced, self.bytes) = (bytes.len(), bytes.len(), bytes);
        Ok(())
    }

    /// Writes the finished session and removes the journal. After a failure it can be called again.
    pub fn finish(&mut self) -> Result<SessionFile> {
        self.bytes.extend(JournalRecord::Finished.to_line().bytes());
        // The session is written from memory, so a journal that cannot grow does not stand in its way.
        _ = self.flush();
        let file = self.save_to(&self.folder)?;
        _ = fs::remove_file(self.folder.join(JOURNAL_FILE));
        Ok(file)
    }

    /// Writes the session as it stands into any folder.
    pub fn save_to(&self, folder: &Path) -> Result<SessionFile> {
        let (file, recording) = self.replay();
        file.save(folder, &recording)
    }

    /// Removes the session, as when consent was refused.
    pub fn discard(&self) -> Result<()> {
        fs::remove_dir_all(&self.folder).while_trying("remove", &self.folder)
    }
}

/// What became of a journal that was found in a project.
pub(super) enum Found {
    /// A process on this computer is writing it.
    Live,
    /// It was an orphan, and is now a session.
    Recovered(SessionFile),
    /// It was read and left alone: another computer may still be writing it, or this one cannot write here.
    Unfinished(SessionFile, Arc<Recording>),
    /// Its writer finished it in the meantime.
    Gone,
}

pub(super) fn examine(folder: &Path, station: &str) -> Result<Found> {
    let path = folder.join(JOURNAL_FILE);
    let Some(mut journal) = lock_if_orphaned(&path)? else {
        return Ok(if path.exists() { Found::Live } else { Found::Gone });
    };
    let mut bytes = Vec::new();
    journal.read_to_end(&mut bytes).while_trying("read", &path)?;
    let (file, recording) = replay(&bytes, &file_name(folder));
    let is_ours = file.header.run().is_none_or(|run| run.station == station);
    // A session file beside the journal was written from memory, and may hold more than reached the journal.
    let saved = match SessionFile::read(folder) {
        Ok(saved) if saved.keys >= file.keys && saved.pointer_events >= file.pointer_events => Some(saved),
        _ => is_ours.then(|| file.clone().save(folder, &recording).ok()).flatten(),
    };
    Ok(match saved {
        Some(saved) => {
            if is_ours && has_damaged_line(&bytes) {
                _ = fs::rename(&path, folder.join(DAMAGED_JOURNAL_FILE));
            } else if is_ours {
                _ = fs::remove_file(&path);
            }
            Found::Recovered(saved)
        }
        None => Found::Unfinished(file, Arc::new(recording)),
    })
}

fn lock_if_orphaned(path: &Path) -> Result<Option<File>> {
    let journal = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        opened => opened.while_trying("read", path)?,
    };
    match journal.try_lock() {
        Err(fs::TryLockError::WouldBlock) => Ok(None),
        locked => {
            locked.map_err(io::Error::from).while_trying("lock", path)?;
            // Its writer may have removed or replaced it between the opening and the locking.
            Ok(is_still_at(&journal, path).then_some(journal))
        }
    }
}
