//! Listing a project. This is also when interrupted recordings are recovered.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::files::subfolders;
use super::journal::{self, DAMAGED_JOURNAL_FILE, Found, JOURNAL_FILE};
use super::session::SESSION_FILE;
use super::{Participant, Project, SessionFile};
use crate::Result;
use crate::error::refusal;
use crate::timing::{Exclusion, ParticipantId, Recording, Session};
use crate::words::{count, did_you_mean, list, same_name};

/// A session as it is listed, without its keys.
#[derive(Clone, Debug)]
pub struct SessionEntry {
    pub participant: ParticipantId,
    pub folder: PathBuf,
    pub file: SessionFile,
    pub exclusions: Vec<Exclusion>,
    /// The keys of a journal that could not be turned into files here.
    unfinished: Option<Arc<Recording>>,
}

impl SessionEntry {
    pub fn name(&self) -> &str {
        &self.file.header.name
    }

    /// "P01/2", as messages name it.
    pub fn title(&self) -> String {
        format!("{}/{}", self.participant, self.name())
    }

    pub fn is_excluded(&self) -> bool {
        self.exclusions.iter().any(Exclusion::is_whole)
    }

    pub fn is_unfinished(&self) -> bool {
        self.unfinished.is_some()
    }

    /// Checks its files against their checksums, which is far quicker than loading them.
    pub fn verify(&self) -> Result<()> {
        if self.is_unfinished() { Ok(()) } else { self.file.verify(&self.folder) }
    }

    /// Reads its keys and pointer events.
    pub fn load(&self) -> Result<Session> {
        let recording = self.unfinished.as_deref().cloned().map_or_else(|| self.file.load(&self.folder), Ok)?;
        let resumed = self.file.header.is_resumed();
        let session = Session::new(self.participant.clone(), self.name().to_owned(), recording);
        Ok(Session { resumed, exclusions: self.exclusions.clone(), ..session })
    }
}

/// What a project held when it was listed.
#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    /// In order of id.
    pub participants: Vec<Participant>,
    /// By participant, and oldest first.
    pub sessions: Vec<SessionEntry>,
    /// People whom a process on this computer is recording now.
    pub recording_now: Vec<ParticipantId>,
    /// What was recovered, or is not finished.
    pub news: Vec<String>,
    /// What could not be read, and was skipped.
    pub problems: Vec<String>,
}

impl Project {
    /// Lists the project, after finishing any write or recording that a crash cut off.
    pub fn catalogue(&self) -> Result<Catalogue> {
        let mut catalogue = Catalogue::default();
        catalogue.problems.extend(self.settle().err().map(|error| error.to_string()));
        let station = crate::platform::station();
        let parts: Vec<Catalogue> =
            subfolders(&self.participants_folder())?.par_iter().map(|folder| list_person(folder, &station)).collect();
        for part in parts {
            catalogue.participants.extend(part.participants);
            catalogue.sessions.extend(part.sessions);
            catalogue.recording_now.extend(part.recording_now);
            catalogue.news.extend(part.news);
            catalogue.problems.extend(part.problems);
        }
        catalogue.participants.sort_by(|a, b| a.id.cmp(&b.id));
        catalogue.participants.dedup_by(|a, b| a.id == b.id);
        let age = |entry: &SessionEntry| entry.file.header.run().map(|run| (run.ordinal, run.started));
        catalogue.sessions.sort_by(|a, b| {
            (&a.participant, age(a))
                .cmp(&(&b.participant, age(b)))
                .then_with(|| alphanumeric_sort::compare_str(a.name(), b.name()))
        });
        Ok(catalogue)
    }
}

fn list_person(folder: &Path, station: &str) -> Catalogue {
    let mut part = Catalogue::default();
    match Participant::read(folder, &mut part.problems).and_then(|participant| Ok((participant, subfolders(folder)?))) {
        Ok((participant, sessions)) => {
            for session in sessions {
                if let Err(error) = part.add_session(&participant.id, session, station) {
                    part.problems.push(format!("A session of {} was skipped. {error}", participant.id));
                }
            }
            part.participants.push(participant);
        }
        Err(error) => part.problems.push(format!("{} was skipped. {error}", folder.display())),
    }
    part
}

impl Catalogue {
    pub const RESUMABLE: &str = "Record offers to resume the run.";

    fn add_session(&mut self, participant: &ParticipantId, folder: PathBuf, station: &str) -> Result<()> {
        let found = if folder.join(JOURNAL_FILE).exists() { journal::examine(&folder, station)? } else { Found::Gone };
        let news = |file: &SessionFile, what: &str| {
            format!("{participant}/{} {what}, with {}.", file.header.name, count(file.keys, "key"))
        };
        let (file, unfinished) = match found {
            Found::Live => {
                self.recording_now.push(participant.clone());
                return Ok(());
            }
            Found::Recovered(file) => {
                let is_resumable = file.header.run().is_some_and(|run| run.protocol.steps.len() > 1 && !run.rehearsal);
                if file.interrupted {
                    let news = news(&file, "was interrupted and has been recovered");
                    self.news.push(if is_resumable { format!("{news} {}", Self::RESUMABLE) } else { news });
                }
                if folder.join(DAMAGED_JOURNAL_FILE).exists() {
                    let what =
                        format!("had a damaged journal, which is kept as {DAMAGED_JOURNAL_FILE}. The rest was read");
                    self.news.push(news(&file, &what));
                }
                (file, None)
            }
            Found::Unfinished(file, recording) => {
                self.news.push(news(&file, "is unfinished, and was read from its journal without changing it"));
                (file, Some(recording))
            }
            // A recording died before its first byte, or is about to write it.
            Found::Gone
                if !folder.join(SESSION_FILE).exists()
                    && super::files::visible_entries(&folder)?.iter().all(|it| it.ends_with(JOURNAL_FILE)) =>
            {
                return Ok(());
            }
            Found::Gone => (SessionFile::read(&folder)?, None),
        };
        let exclusions = super::exclusions::read(&folder)?;
        self.sessions.push(SessionEntry { participant: participant.clone(), folder, file, exclusions, unfinished });
        Ok(())
    }

    pub fn participant(&self, id: &ParticipantId) -> Option<&Participant> {
        self.participants
            .binary_search_by(|participant| participant.id.cmp(id))
            .ok()
            .map(|place| &self.participants[place])
    }

    pub fn sessions_of(&self, id: &ParticipantId) -> &[SessionEntry] {
        let start = self.sessions.partition_point(|entry| entry.participant < *id);
        &self.sessions[start..self.sessions.partition_point(|entry| entry.participant <= *id)]
    }

    /// The participant that a user has named.
    pub fn find_participant(&self, id: &ParticipantId) -> Result<&Participant> {
        self.participant(id).ok_or_else(|| {
            let hint = did_you_mean(id.as_str(), self.participants.iter().map(|it| it.id.as_str()));
            refusal!("The project has no participant `{id}`.{hint}")
        })
    }

    /// The session that a user has named. Its name may be left out where the person has only one.
    pub fn find_session(&self, id: &ParticipantId, name: Option<&str>) -> Result<&SessionEntry> {
        let sessions = self.sessions_of(&self.find_participant(id)?.id);
        let names = || list(sessions.iter().map(SessionEntry::name));
        match (name, sessions) {
            (None, [only]) => Ok(only),
            (None, _) => Err(refusal!("Name a session of {id} with --session. Theirs are {}.", names())),
            (Some(name), _) => sessions
                .iter()
                .find(|entry| same_name(entry.name(), name.trim()))
                .ok_or_else(|| refusal!("{id} has no session `{name}`. Theirs are {}.", names())),
        }
    }

    /// Every session but rehearsals, which stay out of analyses and exports.
    pub fn study_sessions(&self) -> impl Iterator<Item = &SessionEntry> {
        self.sessions.iter().filter(|entry| !entry.file.header.is_rehearsal())
    }

    /// The conditions that can be labelled, in order of name.
    pub fn conditions(&self) -> Vec<String> {
        let blocks =
            self.study_sessions().flat_map(|entry| &entry.file.marks.blocks).filter(|block| block.kind.is_analysed());
        let mut names: Vec<&str> =
            blocks.filter_map(|block| block.condition.as_deref()).collect::<BTreeSet<_>>().into_iter().collect();
        names.sort_by_cached_key(|name| name.to_lowercase());
        names.dedup_by(|a, b| same_name(a, b));
        names.into_iter().map(str::to_owned).collect()
    }

    /// The lowest number that nobody has, so that a replacement inherits the order of whoever was erased.
    pub fn free_number(&self) -> u32 {
        let taken: BTreeSet<u32> = self.participants.iter().filter_map(|participant| participant.number).collect();
        (1..).find(|number| !taken.contains(number)).unwrap_or(1)
    }
}
