//! The curves follow the settings, before anything is run or saved.

use std::sync::Arc;

use eframe::egui::Ui;

use crate::evaluate::{CompareSettings, Question, ScoreMemo};
use crate::store::Analysis;
use crate::ui::derived::Derived;
use crate::ui::jobs::{JobKind, Jobs};
use crate::ui::widgets::{Tone, banner, remark};
use crate::ui::workspace::Workspace;
use crate::workflow;

/// A larger study takes too long to follow a hand.
const MOST_KEYS: usize = 300_000;
const JOB: &str = "preview";

#[derive(Default)]
pub struct Preview {
    pub memo: Arc<ScoreMemo>,
    /// The settings as they stood when the analysis on show was run or opened.
    pub settled: CompareSettings,
    result: Derived<(CompareSettings, String), Arc<Analysis>>,
    standing: Standing,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Standing {
    #[default]
    Settled,
    AwaitsRun,
    CatchingUp,
    CaughtUp,
}

/// Gives the result of the changed settings, or of those just before them.
pub fn follow(workspace: &mut Workspace, jobs: &mut Jobs) -> Option<Arc<Analysis>> {
    let Workspace { project, listing, settings, compare: pane, .. } = workspace;
    let preview = &mut pane.preview;
    let is_changed = pane.analysis.is_some() && *settings != preview.settled;
    let keys = || listing.catalogue.study_sessions().map(|entry| entry.file.keys).sum::<usize>();
    if !is_changed || settings.question != Question::Load || keys() > MOST_KEYS {
        jobs.abandon(|job| job.kind == JobKind::Derive(JOB));
        preview.result = Derived::default();
        preview.standing = if is_changed { Standing::AwaitsRun } else { Standing::Settled };
        return None;
    }
    // One that is under way is let finish, so that the curves move during a drag and not only after it.
    if jobs.find(JobKind::Derive(JOB)).or(jobs.find(JobKind::Compare)).is_none() {
        let key = (settings.clone(), listing.inputs.clone());
        preview.result.want(key, jobs, (JOB, |it| &mut it.compare.preview.result), || {
            let (project, catalogue) = (project.clone(), Arc::clone(&listing.catalogue));
            let (settings, memo) = (settings.clone(), Arc::clone(&preview.memo));
            move |progress| workflow::preview_comparison(&project, &catalogue, &settings, &memo, progress).map(Arc::new)
        });
    }
    let is_busy = jobs.find(JobKind::Derive(JOB)).or(jobs.find(JobKind::Compare)).is_some();
    preview.standing = if is_busy { Standing::CatchingUp } else { Standing::CaughtUp };
    preview.result.value.clone()
}

impl Preview {
    pub fn show_standing(&self, ui: &mut Ui) {
        let (tone, text) = match (self.standing, &self.result.problem) {
            (Standing::Settled, _) => return,
            (Standing::AwaitsRun, _) => (Tone::Info, "This result is from before the settings changed. Run the comparison.".to_owned()),
            (Standing::CatchingUp, _) => (Tone::Info, "Following the settings…".to_owned()),
            (Standing::CaughtUp, Some(problem)) => (Tone::Danger, format!("{problem} This result is from before the settings changed.")),
            (Standing::CaughtUp, None) => (
                Tone::Caution,
                "A preview: run the comparison to save it. Settings picked by their result inflate it, so report what you tried.".to_owned(),
            ),
        };
        banner(ui, tone, |ui| remark(ui, tone, &text));
    }
}
