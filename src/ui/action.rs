//! Everything that can happen to the application.

use std::path::PathBuf;

use super::analyse::Analyse;
use super::dialog::Dialog;
use super::opening::Opened;
use super::panes::Pane;
use super::run::Screen;
use super::widgets::Tone;
use super::workspace::{Listing, Workspace};
use crate::protocol::Protocol;
use crate::store::Participant;
use crate::timing::{Micros, ParticipantId, Privacy};
use crate::workflow::{ExportOptions, ImportRequest, Preview, RunPlan};

pub enum Action {
    Show(Pane),
    Ask(Dialog),
    Tell(Tone, String),
    OpenDemo,
    Open(PathBuf),
    Create(PathBuf, Privacy),
    Import(Box<ImportRequest>),
    Export(ExportOptions, PathBuf),
    SetPrivacy(Privacy),
    Erase(ParticipantId),
    /// Reads the project's folder again.
    Refresh,
    Analyse(Analyse),
    Guard(super::panes::Guard),
    Protect(super::guarding::Protect),
    CopyProtocol(Box<Protocol>),
    RemoveProtocol(PathBuf),
    UseProtocol(String),
    /// Opens the check that comes before a run.
    Check(Box<RunPlan>),
    Start(Box<RunPlan>, Screen),
    EndRun,
    /// Selects a person's session by its name.
    Select(ParticipantId, String),
    SaveRunIn(PathBuf),
    /// Leaves a run that has been saved.
    CloseRun,
    PrepareKit {
        participant: Participant,
        protocol: Box<Protocol>,
        folder: PathBuf,
    },
    EraseLatest(Micros),
    Pack,
    LeaveField,
    Quit,

    // What jobs bring back.
    Several(Vec<Action>),
    Opened(Box<Opened>),
    Listed(Box<Listing>),
    Browsed(Option<PathBuf>),
    Previewed(Box<Preview>),
    Deliver(Box<dyn FnOnce(&mut Workspace) + Send>),
}

impl Action {
    pub fn import(paths: Vec<PathBuf>) -> Self {
        Self::Import(Box::new(ImportRequest { paths, shows_guesses: true, ..ImportRequest::default() }))
    }

    pub fn deliver(change: impl FnOnce(&mut Workspace) + Send + 'static) -> Self {
        Self::Deliver(Box::new(change))
    }

    /// Says what a job has changed in the project, and reads the project again.
    pub fn done(text: String) -> Self {
        Self::Several(vec![Self::Tell(Tone::Good, text), Self::Refresh])
    }
}
