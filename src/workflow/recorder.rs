//! A run joined to its journal. It is told the time, so it runs on a simulated clock too.

use std::path::{Path, PathBuf};

use super::{ErasedLive, RunPlan};
use crate::error::require;
use crate::protocol::{Input, Page, Run, RunSettings, View};
use crate::store::{Journal, Project, RunRecord};
use crate::timing::{Entry, KeySource, Micros, ParticipantId, SECOND};
use crate::{Result, VERSION, platform};

const SYNC_EVERY_US: Micros = SECOND;

/// How a recording ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Saved {
    Session {
        name: String,
        keys: usize,
        pointer_events: usize,
    },
    /// The project would not take it, so it went to this folder.
    Elsewhere(PathBuf),
    /// Consent was refused, or a plain recording heard no key.
    Nothing,
}

/// Times count from the start of the recording.
pub struct Recorder {
    project: Project,
    /// Set where this run is the project's only trace of the person.
    newcomer: Option<ParticipantId>,
    run: Run,
    journal: Journal,
    /// Entries that the live view has yet to take.
    fresh: Vec<Entry>,
    last_sync_us: Micros,
    write_problem: Option<String>,
    is_plain: bool,
    has_data: bool,
}

impl Recorder {
    /// Starts the run and its journal.
    pub fn begin(project: &Project, plan: RunPlan) -> Result<Self> {
        require!(
            plan.privacy.keeps_pointer() || !plan.protocol.needs_pointer(),
            "A clicking task needs the pointer, and this project does not record it. Opt in first, in the Record pane."
        );
        let record = RunRecord {
            started: jiff::Timestamp::now(),
            ordinal: plan.ordinal,
            station: platform::station(),
            keylab_version: VERSION.to_owned(),
            privacy: plan.privacy,
            clock_step_ns: platform::clock_step_ns(),
            participant_number: plan.number,
            rehearsal: plan.rehearsal,
            resumed: plan.resumed,
            start: plan.start,
            protocol: plan.protocol.clone(),
        };
        project.require_recordable()?;
        project.save_participant(&plan.participant)?;
        let journal = project.begin_journal(&plan.participant.id, record)?;
        let is_plain = plan.protocol.steps.len() == 1;
        let settings = RunSettings {
            number: plan.number,
            start: plan.start,
            history: plan.history,
            scored_live: plan.scored_live,
            experimenter_has_window: plan.experimenter_has_window,
            seed: rand::random(),
        };
        Ok(Self {
            project: project.clone(),
            newcomer: plan.is_new.then_some(plan.participant.id),
            run: Run::new(plan.protocol, settings),
            journal,
            fresh: Vec::new(),
            last_sync_us: 0,
            write_problem: None,
            is_plain,
            has_data: false,
        })
    }

    /// See [`Run::handle`]. What it changes is handed to the system before this returns.
    pub fn handle(&mut self, at_us: Micros, serial: Option<u64>, input: Input) {
        let is_tick = input == Input::Tick;
        self.run.handle(at_us, serial, input);
        for entry in self.run.take_entries() {
            self.has_data |= matches!(
                entry,
                Entry::Press(_)
                    | Entry::Pointer(_)
                    | Entry::Probe(_)
                    | Entry::Answer(_)
                    | Entry::Prompt(_)
                    | Entry::Note(_)
            );
            self.record(entry);
        }
        let mut outcome = self.journal.flush();
        // Syncing can be slow, so it waits for a tick, when no key is queued behind it.
        let syncs = is_tick && at_us - self.last_sync_us >= SYNC_EVERY_US;
        if syncs {
            self.last_sync_us = at_us;
            outcome = outcome.and(self.journal.sync());
        }
        if syncs || outcome.is_err() {
            self.write_problem = outcome.err().map(|error| error.to_string());
        }
    }

    pub fn note_source(&mut self, at_us: Micros, source: KeySource) {
        self.record(Entry::Source(at_us, source));
    }

    fn record(&mut self, entry: Entry) {
        self.journal.append(entry.clone());
        self.fresh.push(entry);
    }

    /// Removes the keys and pointer events within `length_us` of the last one, from the disk and from memory.
    pub fn erase_latest(&mut self, now_us: Micros, length_us: Micros) -> Result<Option<ErasedLive>> {
        let (file, recording) = self.journal.replay();
        let Some((last_us, run)) = recording.last_event_us().zip(file.header.run()) else { return Ok(None) };
        let from_us = (last_us - length_us).max(0);
        self.journal.erase(from_us, now_us)?;
        self.fresh.push(Entry::Erased(from_us, now_us));
        let keys = recording.keys.iter().filter(|key| key.press_us >= from_us).count();
        Ok(Some(ErasedLive { last_key: run.started + jiff::SignedDuration::from_micros(last_us), keys }))
    }

    pub fn view(&self) -> View {
        self.run.view()
    }

    pub fn take_entries(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.fresh)
    }

    /// Why the journal is not reaching the disk. Until it does, everything waits in memory.
    pub fn write_problem(&self) -> Option<&str> {
        self.write_problem.as_deref()
    }

    /// Ends the run if it is still going, and saves it. After a failure it can be called again.
    pub fn finish(&mut self, now_us: Micros) -> Result<Saved> {
        self.handle(now_us, None, Input::Abort);
        if self.view().page == (Page::Finished { declined: true }) || (self.is_plain && !self.has_data) {
            self.journal.discard()?;
            if let Some(id) = &self.newcomer {
                self.project.remove_participant_without_sessions(id)?;
            }
            return Ok(Saved::Nothing);
        }
        self.project.restore_if_gone()?;
        self.journal.finish().map(|file| Saved::Session {
            name: file.header.name,
            keys: file.keys,
            pointer_events: file.pointer_events,
        })
    }

    /// Saves the session into a new folder inside `folder`, for when the project's disk will not take it.
    pub fn save_elsewhere(&self, folder: &Path) -> Result<Saved> {
        let folder = folder.join(self.journal.folder().file_name().unwrap_or_default());
        self.journal.save_to(&folder).map(|_| Saved::Elsewhere(folder))
    }
}
