//! The actions of an analyst, and the step that applies them.

use std::path::PathBuf;
use std::sync::Arc;

use super::Action;
use super::jobs::{JobKind, Jobs};
use super::panes::Pane;
use super::widgets::Tone;
use super::workspace::Workspace;
use crate::detect::Detector;
use crate::error::{FileContext, refusal};
use crate::evaluate::{Checks, CompareSettings};
use crate::report::{Chart, save_chart};
use crate::store::{Analysis, Participant};
use crate::timing::{Exclusion, Micros, ParticipantId};
use crate::{Result, workflow};

pub enum Analyse {
    Compare(Box<CompareSettings>),
    /// Runs the checks for a detector of the analysis on show.
    Check(String),
    Cancel,
    Open(String),
    OpenBeside(String),
    SaveDetector(String),
    AdoptDetector(PathBuf),
    RemoveDetector(String),
    OpenReport(PathBuf),
    SetGroup(ParticipantId, String),
    Report(PathBuf),
    SaveFigure(Box<Chart>, PathBuf),
    Change(ExclusionChange),
    Undo,
    /// Opens a person's session, by its name, at one window.
    ShowMoment(ParticipantId, String, (Micros, Micros)),
}

#[derive(Clone)]
pub struct ExclusionChange {
    /// The session's.
    pub folder: PathBuf,
    pub exclusion: Exclusion,
    pub adds: bool,
}

impl From<Analyse> for Action {
    fn from(action: Analyse) -> Self {
        Self::Analyse(action)
    }
}

fn shown(analysis: Analysis) -> Action {
    let show = Action::deliver(move |workspace| workspace.compare.analysis = Some(Arc::new(analysis)));
    Action::Several(vec![show, Action::Refresh])
}

impl Analyse {
    /// Gives what follows from it at once.
    pub(super) fn apply(self, workspace: &mut Workspace, jobs: &mut Jobs) -> Result<Option<Action>> {
        let (project, analysis) = (workspace.project.clone(), workspace.compare.analysis.clone());
        let on_show = || analysis.clone().ok_or_else(|| refusal!("Run a comparison first."));
        match self {
            Self::Compare(settings) => {
                let (memo, settled) = (Arc::clone(&workspace.compare.preview.memo), workspace.settings.clone());
                jobs.spawn(JobKind::Compare, "Comparing", move |progress| {
                    let analysis =
                        workflow::compare_again(&project, &project.catalogue()?, &settings, Some(&memo), progress)?;
                    let settle = Action::deliver(move |workspace| workspace.compare.preview.settled = settled);
                    Ok(Action::Several(vec![settle, shown(analysis)]))
                });
            }
            Self::Check(detector) => {
                let (analysis, shuffles) = (on_show()?, Checks::USUAL_SHUFFLES);
                jobs.spawn(JobKind::Compare, "Checking", move |progress| {
                    workflow::check_analysis(
                        &project,
                        &project.catalogue()?,
                        &analysis,
                        Some(&detector),
                        shuffles,
                        progress,
                    )
                    .map(shown)
                });
            }
            Self::Cancel => jobs.cancel(JobKind::Compare),
            Self::Open(name) => jobs.spawn(JobKind::Read, "", move |_| {
                project.load_analysis(&name).map(|it| Action::deliver(move |workspace| workspace.show_analysis(it)))
            }),
            Self::OpenBeside(name) => jobs.spawn(JobKind::Read, "", move |_| {
                project
                    .load_analysis(&name)
                    .map(|it| Action::deliver(move |workspace| workspace.compare.beside = Some(it)))
            }),
            Self::SaveDetector(detector) => {
                let analysis = on_show()?;
                jobs.spawn(JobKind::Change, "Training", move |progress| {
                    let catalogue = project.catalogue()?;
                    let save = |detector: &str| {
                        workflow::save_detector(&project, &catalogue, &analysis, Some(detector), None, progress)
                    };
                    let mut told = format!(
                        "Saved as {}, for the gauge in Record or for another project.",
                        project.detector_path(&save(&detector)?).display()
                    );
                    let plain = CompareSettings::DEFAULT_FOR_PRESS_TIMES;
                    let is_unusable =
                        Detector::named(&detector)?.features.needs_classes() && !project.settings.privacy.keeps_holds();
                    if is_unusable && analysis.result.detector(plain).is_some() {
                        told += &format!(
                            " It needs key classes, which this project does not record, so {} was saved too.",
                            save(plain)?
                        );
                    }
                    Ok(Action::done(told))
                });
            }
            Self::AdoptDetector(file) => jobs.spawn(JobKind::Change, "Reading", move |_| {
                let name = project.adopt_detector(&file)?;
                let told = Action::done(format!(
                    "The detector `{name}` is now in this project. Run the comparison to test it."
                ));
                let choose = Action::deliver(move |workspace| {
                    workspace.settings.saved_detector = Some(name);
                });
                Ok(Action::Several(vec![choose, told]))
            }),
            Self::RemoveDetector(name) => return project.remove_detector(&name).map(|()| Some(Action::Refresh)),
            Self::OpenReport(page) => open::that_detached(&page).while_trying("open", &page)?,
            Self::SetGroup(id, group) => {
                let known = workspace.listing.catalogue.find_participant(&id)?.clone();
                let group = Some(group.trim().to_owned()).filter(|group| !group.is_empty());
                return project.save_participant(&Participant { group, ..known }).map(|()| Some(Action::Refresh));
            }
            Self::Report(folder) => jobs.spawn(JobKind::Change, "Reporting", move |progress| {
                let analysis = analysis.map(Arc::unwrap_or_clone);
                let reported =
                    workflow::write_report(&project, &project.catalogue()?, analysis, true, &folder, progress)?;
                let told = Action::Tell(Tone::Good, reported.sentences().join(" "));
                let offer = Action::deliver(move |workspace| workspace.compare.report = Some(reported.page));
                Ok(Action::Several(vec![shown(reported.analysis), offer, told]))
            }),
            Self::SaveFigure(chart, path) => jobs.spawn(JobKind::Change, "Saving", move |_| {
                save_chart(&chart, &path).map(|()| Action::Tell(Tone::Good, format!("Wrote {}.", path.display())))
            }),
            Self::Change(change) => change_exclusions(workspace, jobs, change, true)?,
            Self::Undo => {
                if let Some(last) = workspace.changes.pop() {
                    change_exclusions(workspace, jobs, ExclusionChange { adds: !last.adds, ..last }, false)?;
                }
            }
            Self::ShowMoment(id, session, span_us) => {
                let folder = workspace.listing.catalogue.find_session(&id, Some(&session))?.folder.clone();
                workspace.sessions.go_to(folder, Some(span_us));
                return Ok(Some(Action::Show(Pane::Sessions)));
            }
        }
        Ok(None)
    }
}

fn change_exclusions(
    workspace: &Workspace,
    jobs: &mut Jobs,
    change: ExclusionChange,
    can_be_undone: bool,
) -> Result<()> {
    let entry =
        workspace.listing.entry(&change.folder).ok_or_else(|| refusal!("That session is no longer in the project."))?;
    let (project, entry) = (workspace.project.clone(), entry.clone());
    jobs.spawn(JobKind::Change, "", move |_| {
        let exclusion = if change.adds {
            workflow::exclude(&project, &entry, &change.exclusion)?
        } else {
            workflow::restore(&project, &entry, &change.exclusion).map(|()| change.exclusion)?
        };
        let made = can_be_undone.then_some(ExclusionChange { exclusion, ..change });
        Ok(Action::Several(vec![Action::deliver(move |workspace| workspace.changes.extend(made)), Action::Refresh]))
    });
    Ok(())
}
