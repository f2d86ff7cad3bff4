//! A finished session: `session.ron` beside `keys.parquet` and, where there is one, `pointer.parquet`.

use std::fs;
use std::path::{Path, PathBuf};

use polars::prelude::PolarsResult;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::files::{read_ron, remove_if_present, safe_name, to_ron, unused_name, write_atomically};
use super::formats::Start;
use super::journal::DAMAGED_JOURNAL_FILE;
use super::{Project, Transaction, keys, pointer};
use crate::error::{FileContext, refusal, require};
use crate::injection::Scanner;
use crate::protocol::{Protocol, StartingPoint};
use crate::simulate::Simulation;
use crate::timing::{
    Fingerprints, Flag, Marks, Micros, ParticipantId, Privacy, Recording, Session, StepEnd, clock_step_us, seconds,
};
use crate::words::{hex, same_name};
use crate::{Error, Result};

pub(super) const SESSION_FILE: &str = "session.ron";
pub(super) const KEYS_FILE: &str = "keys.parquet";
const POINTER_FILE: &str = "pointer.parquet";

/// Identifies a recording by its presses and pointer events, wherever its clock started.
pub fn digest(Recording { keys, pointer, .. }: &Recording) -> String {
    let start_us = keys.first().map(|key| key.press_us).or(pointer.first().map(|it| it.at_us)).unwrap_or(0);
    let mut bytes: Vec<u8> = keys.iter().flat_map(|key| (key.press_us - start_us).to_le_bytes()).collect();
    for event in pointer {
        bytes.extend((event.at_us - start_us).to_le_bytes());
        bytes.extend(event.position.unwrap_or_default().map(i32::to_le_bytes).as_flattened());
    }
    hex(&Sha256::digest(bytes)[..16])
}

/// A file's length and CRC-32, so that damage is noticed and never misread.
type Seal = (u64, u32);

fn damaged(path: &Path) -> Error {
    refusal!("{} is damaged. Restore it from a backup.", path.display())
}

fn read_sealed(path: &Path, seal: Seal) -> Result<Vec<u8>> {
    let bytes = fs::read(path).while_trying("read", path)?;
    if crc32fast::hash(&bytes) == seal.1 { Ok(bytes) } else { Err(damaged(path)) }
}

fn load_sealed<T>(path: &Path, seal: Seal, rows: usize, decode: fn(Vec<u8>) -> PolarsResult<Vec<T>>) -> Result<Vec<T>> {
    decode(read_sealed(path, seal)?).ok().filter(|it| it.len() == rows).ok_or_else(|| damaged(path))
}

/// What is known of a session before its first key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionHeader {
    pub id: String,
    pub name: String,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Recorded(Box<RunRecord>),
    Imported {
        file: String,
        simulated: bool,
        #[serde(default)]
        started: Option<Start>,
        /// See [`RunRecord::resumed`].
        #[serde(default)]
        resumed: bool,
    },
    Simulated(Simulation),
    /// Recovered from a journal whose first record was lost.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    /// The wall-clock time of time 0. Nothing else depends on the wall clock.
    pub started: jiff::Timestamp,
    /// Orders a participant's recordings even if the date was set back between them.
    pub ordinal: usize,
    pub station: String,
    pub keylab_version: String,
    pub privacy: Privacy,
    pub clock_step_ns: i64,
    pub participant_number: u32,
    pub rehearsal: bool,
    /// It goes on where the participant's previous session stopped.
    pub resumed: bool,
    pub start: StartingPoint,
    pub protocol: Protocol,
}

impl SessionHeader {
    pub fn new(name: String, origin: Origin) -> Self {
        Self { id: crate::words::hex(&rand::random::<[u8; 16]>()), name, origin }
    }

    pub fn run(&self) -> Option<&RunRecord> {
        if let Origin::Recorded(run) = &self.origin { Some(run) } else { None }
    }

    pub fn started(&self) -> Option<Start> {
        match &self.origin {
            Origin::Recorded(run) => Some(Start { unix_us: run.started.as_microsecond(), is_utc: true }),
            Origin::Imported { started, .. } => *started,
            _ => None,
        }
    }

    pub fn is_simulated(&self) -> bool {
        matches!(self.origin, Origin::Simulated(_) | Origin::Imported { simulated: true, .. })
    }

    /// Whether it goes on where the participant's previous session stopped.
    pub fn is_resumed(&self) -> bool {
        self.run().is_some_and(|run| run.resumed) || matches!(self.origin, Origin::Imported { resumed: true, .. })
    }

    pub fn is_rehearsal(&self) -> bool {
        self.run().is_some_and(|run| run.rehearsal)
    }
}

/// A finished session on its way into a project.
pub struct Incoming {
    pub session: Session,
    pub header: SessionHeader,
    pub interrupted: bool,
    /// The [`digest`] of its recording.
    pub digest: String,
}

impl Incoming {
    pub fn new(session: Session, origin: Origin) -> Self {
        let (header, digest) = (SessionHeader::new(session.name.clone(), origin), digest(&session.recording));
        Self { session, header, interrupted: false, digest }
    }

    /// A stored session, whose keys and pointer events are those that `file` describes.
    pub fn stored(file: &SessionFile, session: Session) -> Self {
        Self { session, header: file.header.clone(), interrupted: file.interrupted, digest: file.digest.clone() }
    }
}

/// What `session.ron` holds: all that is known of a session without reading its keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionFile {
    pub header: SessionHeader,
    /// The recording was cut off, and this is what its journal held.
    pub interrupted: bool,
    pub keys: usize,
    #[serde(default)]
    pub pointer_events: usize,
    /// See [`digest`].
    pub digest: String,
    /// Tells whether two sessions share typing.
    #[serde(default)]
    pub sketch: Fingerprints,
    pub has_classes: bool,
    #[serde(default)]
    pub has_pairs: bool,
    /// Where the clock is coarse.
    pub clock_step_us: Option<Micros>,
    /// Where it looks scripted by the built-in human ranges.
    #[serde(default)]
    pub scripted_keys: Option<usize>,
    keys_file: Seal,
    #[serde(default)]
    pointer_file: Option<Seal>,
    pub marks: Marks,
}

impl SessionFile {
    /// Describes a recording that has no `keys.parquet` yet.
    pub(super) fn describe(header: SessionHeader, recording: &Recording, interrupted: bool) -> Self {
        Self::with_digest(header, recording, interrupted, digest(recording))
    }

    fn with_digest(header: SessionHeader, recording: &Recording, interrupted: bool, digest: String) -> Self {
        let scan = || (!header.is_simulated()).then(|| Scanner::by_built_in_ranges(recording).suspect_keys()).flatten();
        let (scripted_keys, sketch) = rayon::join(scan, || Fingerprints::sketch(recording));
        Self {
            scripted_keys,
            header,
            interrupted,
            keys: recording.keys.len(),
            pointer_events: recording.pointer.len(),
            digest,
            sketch,
            has_classes: recording.keys.iter().any(|key| key.class.is_some()),
            has_pairs: recording.keys.iter().any(|key| key.common_pair.is_some()),
            clock_step_us: clock_step_us(&recording.keys),
            keys_file: (0, 0),
            pointer_file: None,
            marks: recording.marks.clone(),
        }
    }

    /// From the start of its first block to the end of its last.
    pub fn seconds(&self) -> f64 {
        let (start_us, end_us) = self.marks.span_us();
        seconds(end_us - start_us)
    }

    pub fn flags(&self) -> Vec<Flag> {
        let mut flags = Flag::raise(self.keys, self.clock_step_us, &self.marks);
        flags.retain(|flag| *flag != Flag::FewKeys(0) || self.pointer_events == 0);
        flags.extend(self.scripted_keys.map(Flag::Scripted));
        flags
    }

    /// Whether a run was ended with timed steps or forms still to come.
    pub fn ended_early(&self) -> bool {
        let has_end = self.header.run().is_some_and(|run| run.protocol.steps.len() > 1 && !run.protocol.needs_hook());
        has_end && self.marks.steps.last().is_some_and(|step| matches!(step.end, Some((_, StepEnd::EndedEarly))))
    }

    /// What must show wherever the session does.
    pub fn remarks(&self) -> Vec<&'static str> {
        let remarks = [
            (self.header.is_simulated(), "simulated"),
            (self.header.is_rehearsal(), "rehearsal"),
            (self.interrupted, "interrupted"),
            (self.ended_early(), "ended early"),
            (self.pointer_events > 0, "pointer"),
        ];
        remarks.into_iter().filter_map(|(applies, remark)| applies.then_some(remark)).collect()
    }

    /// Hands its files to `write`, with `session.ron` last.
    pub(super) fn write(
        self,
        folder: &Path,
        recording: &Recording,
        write: impl Fn(&Path, &[u8]) -> Result<()>,
    ) -> Result<Self> {
        self.write_encoded(folder, recording, keys::encode(&recording.keys), write)
    }

    fn write_encoded(
        mut self,
        folder: &Path,
        recording: &Recording,
        keys: PolarsResult<Vec<u8>>,
        write: impl Fn(&Path, &[u8]) -> Result<()>,
    ) -> Result<Self> {
        let seal = |name: &str, bytes: PolarsResult<Vec<u8>>| {
            let bytes = bytes.map_err(|error| refusal!("{name} could not be encoded: {error}."))?;
            write(&folder.join(name), &bytes).map(|()| (bytes.len() as u64, crc32fast::hash(&bytes)))
        };
        self.keys_file = seal(KEYS_FILE, keys)?;
        // What was erased must not stay behind in an old file.
        if !recording.pointer.is_empty() || folder.join(POINTER_FILE).exists() {
            self.pointer_file = Some(seal(POINTER_FILE, pointer::encode(&recording.pointer))?);
        }
        write(&folder.join(SESSION_FILE), to_ron(&self).as_bytes())?;
        Ok(self)
    }

    pub(super) fn save(self, folder: &Path, recording: &Recording) -> Result<Self> {
        self.write(folder, recording, write_atomically)
    }

    fn seals(&self) -> impl Iterator<Item = (&'static str, Seal)> {
        std::iter::once((KEYS_FILE, self.keys_file)).chain(self.pointer_file.map(|seal| (POINTER_FILE, seal)))
    }

    pub(super) fn verify(&self, folder: &Path) -> Result<()> {
        self.seals().try_for_each(|(name, seal)| read_sealed(&folder.join(name), seal).map(drop))
    }

    pub(super) fn read(folder: &Path) -> Result<Self> {
        let file: Self = read_ron(&folder.join(SESSION_FILE))?;
        for (name, seal) in file.seals() {
            let path = folder.join(name);
            let length = fs::metadata(&path).while_trying("read", &path)?.len();
            require!(length == seal.0, "{} has been cut or changed. Restore it from a backup.", path.display());
        }
        let ends =
            file.marks.blocks.iter().try_fold(0, |next, block| {
                (block.keys.start == next && block.keys.end >= next).then_some(block.keys.end)
            });
        require!(
            ends == Some(file.keys),
            "The blocks in {} do not match its keys. Restore it from a backup.",
            folder.join(SESSION_FILE).display()
        );
        Ok(file)
    }

    pub(super) fn load(&self, folder: &Path) -> Result<Recording> {
        let keys = load_sealed(&folder.join(KEYS_FILE), self.keys_file, self.keys, keys::decode)?;
        let pointer = self
            .pointer_file
            .map(|seal| load_sealed(&folder.join(POINTER_FILE), seal, self.pointer_events, pointer::decode));
        Ok(Recording { keys, pointer: pointer.transpose()?.unwrap_or_default(), marks: self.marks.clone() })
    }
}

/// Refuses a file of output that would land among a session's files, where it could replace the recording.
pub(crate) fn require_outside_sessions(path: &Path) -> Result<()> {
    require!(
        !path.with_file_name(SESSION_FILE).exists(),
        "{} lies in the folder of a session, which holds the recording alone. Name another place.",
        path.display()
    );
    Ok(())
}

impl Project {
    pub(super) fn session_folder(&self, participant: &ParticipantId, name: &str) -> PathBuf {
        self.participant_folder(participant).join(safe_name(name))
    }

    /// `wanted`, with a number added if the participant has, or is about to have, a session of that name.
    pub fn unused_session_name(&self, participant: &ParticipantId, wanted: &str, taken: &[String]) -> String {
        unused_name(wanted, |name| {
            taken.iter().any(|taken| same_name(taken, name)) || self.session_folder(participant, name).exists()
        })
    }

    /// Into a `folder` that it has already, or else a new one.
    pub fn stage_session(&self, transaction: &Transaction, folder: Option<&Path>, incoming: Incoming) -> Result<()> {
        let Incoming { session, header, interrupted, digest } = incoming;
        let folder = folder.map_or_else(|| self.session_folder(&session.participant, &header.name), Path::to_owned);
        super::exclusions::stage(transaction, &folder, &session.exclusions)?;
        let recording = &session.recording;
        let (file, keys) = rayon::join(
            || SessionFile::with_digest(header, recording, interrupted, digest),
            || keys::encode(&recording.keys),
        );
        file.write_encoded(&folder, recording, keys, |path, bytes| transaction.write(path, bytes)).map(drop)
    }

    /// Replaces a finished session's content, as when its participant erases part of it.
    pub fn replace_session(&self, entry: &super::SessionEntry, recording: &Recording) -> Result<()> {
        let transaction = self.begin()?;
        // It would still hold what is erased.
        remove_if_present(&entry.folder.join(DAMAGED_JOURNAL_FILE))?;
        let file = SessionFile::describe(entry.file.header.clone(), recording, entry.file.interrupted);
        file.write(&entry.folder, recording, |path, bytes| transaction.write(path, bytes))?;
        transaction.commit()
    }
}
