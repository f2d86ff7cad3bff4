//! Work that runs beside the window, with progress and cancel.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;

use eframe::egui;

use super::Action;
use super::widgets::Tone;
use crate::platform::work_behind_the_window;
use crate::{Error, Progress, Result};

/// A new job replaces a running one of the same kind, but for [`Self::Change`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobKind {
    Open,
    /// Anything that writes to the project.
    Change,
    Compare,
    Enrol,
    List,
    /// Reading a saved analysis.
    Read,
    /// One of the values that panes show, by its name.
    Derive(&'static str),
    Browse,
}

pub struct Job {
    pub kind: JobKind,
    pub title: &'static str,
    pub progress: Progress,
    outcome: Receiver<Result<Action>>,
}

impl Job {
    /// A comparison is let go at once, and winds down unseen. A change is waited for, as it may have gone through.
    pub fn cancel(&mut self) {
        self.progress.cancel();
        if self.kind == JobKind::Compare && !self.progress.is_saving() {
            let (sender, outcome) = mpsc::channel();
            _ = sender.send(Err(Error::Cancelled));
            self.outcome = outcome;
        }
    }
}

pub struct Jobs {
    context: egui::Context,
    running: Vec<Job>,
}

impl Jobs {
    pub fn new(context: &egui::Context) -> Self {
        rayon::spawn_broadcast(|_| work_behind_the_window());
        Self { context: context.clone(), running: Vec::new() }
    }

    /// A job with an empty title stays out of the status bar.
    pub fn spawn(
        &mut self,
        kind: JobKind,
        title: &'static str,
        work: impl FnOnce(&Progress) -> Result<Action> + Send + 'static,
    ) {
        if kind != JobKind::Change {
            self.abandon(|job| job.kind == kind);
        }
        let (progress, context) = (Progress::default(), self.context.clone());
        let (watched, (sender, outcome)) = (progress.clone(), mpsc::channel());
        thread::spawn(move || {
            work_behind_the_window();
            _ = sender.send(work(&watched));
            context.request_repaint();
        });
        self.running.push(Job { kind, title, progress, outcome });
        self.context.request_repaint();
    }

    /// Cancels jobs and forgets them, so that their results never arrive.
    pub fn abandon(&mut self, which: impl Fn(&Job) -> bool) {
        self.running.extract_if(.., |job| which(job)).for_each(|job| job.progress.cancel());
    }

    pub fn cancel(&mut self, kind: JobKind) {
        self.running.iter_mut().filter(|job| job.kind == kind).for_each(Job::cancel);
    }

    /// The job for the status bar.
    pub fn on_show(&mut self) -> Option<&mut Job> {
        self.running.iter_mut().find(|job| !job.title.is_empty())
    }

    pub fn running(&self) -> &[Job] {
        &self.running
    }

    pub fn find(&self, kind: JobKind) -> Option<&Job> {
        self.running.iter().find(|job| job.kind == kind)
    }

    pub fn take_finished(&mut self) -> Vec<Action> {
        let mut actions = Vec::new();
        self.running.retain(|job| {
            actions.push(match job.outcome.try_recv() {
                Err(TryRecvError::Empty) => return true,
                Err(_) => Action::Tell(
                    Tone::Danger,
                    "That failed through a fault in keylab. Nothing was changed. Please report it.".to_owned(),
                ),
                Ok(Ok(action)) => action,
                Ok(Err(cancelled @ Error::Cancelled)) => Action::Tell(Tone::Info, cancelled.to_string()),
                Ok(Err(error)) => Action::Tell(Tone::Danger, error.to_string()),
            });
            false
        });
        actions
    }
}
