//! Writing the report of an analysis.

use std::path::{Path, PathBuf};

use super::study::{StoredStudy, inputs_digest};
use super::{check_analysis, compare, default_settings};
use crate::evaluate::{Checks, CompareSettings, Question, Study};
use crate::report::Report;
use crate::store::{Analysis, Catalogue, Project};
use crate::{Progress, Result, explore};

/// Above this many keys, the checks take minutes, and so wait to be asked for.
const MOST_KEYS_CHECKED_UNASKED: usize = 300_000;

/// A report that has been written.
pub struct Reported {
    pub page: PathBuf,
    /// As it stands in the report.
    pub analysis: Analysis,
    notes: Vec<String>,
}

impl Reported {
    pub fn sentences(&self) -> Vec<String> {
        let data = if self.analysis.result.simulated { ", which is of simulated data," } else { "" };
        let written = format!("Wrote the report of {}{data} to {}.", self.analysis.name, self.page.display());
        self.notes.iter().cloned().chain([written]).collect()
    }
}

/// A report always describes the project as it is now: a missing or stale analysis is run first.
/// `with_checks` also runs the first detector's checks, if it has none.
pub fn write_report(
    project: &Project,
    catalogue: &Catalogue,
    analysis: Option<Analysis>,
    with_checks: bool,
    folder: &Path,
    progress: &Progress,
) -> Result<Reported> {
    let mut notes = Vec::new();
    let mut analysis = match analysis {
        Some(analysis) if analysis.record.inputs == inputs_digest(catalogue) => analysis,
        Some(stale) => {
            notes.push(format!("The sessions or exclusions had changed since {}, so it was run again.", stale.name));
            compare(project, catalogue, &stale.record.settings, progress)?
        }
        None => {
            notes.push("The project had no analysis, so one was run.".to_owned());
            let own = Some(project.settings.analysis.clone()).filter(|it| *it != CompareSettings::default());
            compare(project, catalogue, &own.unwrap_or_else(|| default_settings(catalogue)), progress)?
        }
    };
    let study = StoredStudy::new(catalogue, analysis.result.simulated);
    let first = analysis.result.detectors.first().filter(|first| first.auc.is_some()).map(|first| first.name.clone());
    if with_checks
        && analysis.record.settings.question == Question::Load
        && first.as_ref().is_some_and(|first| analysis.result.checks_of(first).is_none())
    {
        if study.keys() <= MOST_KEYS_CHECKED_UNASKED {
            analysis = check_analysis(project, catalogue, &analysis, None, Checks::USUAL_SHUFFLES, progress)?;
        } else {
            notes.push(
                "The study is large, so its checks were not run. Run them, and the report will have them.".to_owned(),
            );
        }
    }
    let description = explore::describe(&study, &analysis.record.settings, progress)?;
    notes.extend(analysis.unsaved.map(str::to_owned));
    // Damage since the analysis leaves a session in its result and out of the description.
    notes.extend(study.notes().into_iter().filter(|note| !analysis.result.notes.contains(note)));
    let report = Report {
        project_name: &project.settings.name,
        project_folder: &project.root().file_name().unwrap_or_default().to_string_lossy(),
        analysis: &analysis,
        study: &description,
        scores: &project.load_scores(&analysis, &first.unwrap_or_default(), None)?,
    };
    Ok(Reported { page: report.document().write(folder, progress)?, analysis, notes })
}
