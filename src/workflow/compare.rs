//! Running a comparison on a project, and saving it there.

use std::path::Path;

use super::study::{StoredStudy, inputs_digest};
use crate::detect::Detector;
use crate::error::{refusal, require};
use crate::evaluate::{self, CompareSettings, Comparison, Design, Question, Recall, ScoreMemo, Study, TrainedDetector};
use crate::label::{Labelling, Strategy};
use crate::simulate::Simulation;
use crate::store::{Analysis, AnalysisRecord, Catalogue, Project};
use crate::timing::Instrument;
use crate::words::list;
use crate::{Error, Progress, Result, VERSION};

fn has_ratings(catalogue: &Catalogue, instrument: Instrument) -> bool {
    let mut prompts = catalogue.study_sessions().flat_map(|entry| &entry.file.marks.prompts);
    prompts.any(|prompt| prompt.instrument == instrument && prompt.score().is_some())
}

/// The defaults for this data: labels by condition, or by NASA-TLX where there are ratings and no conditions to tell apart.
pub fn default_settings(catalogue: &Catalogue) -> CompareSettings {
    let mut settings = CompareSettings::default();
    if catalogue.conditions().len() < 2 && has_ratings(catalogue, Instrument::Tlx) {
        settings.labelling.strategy = Strategy::Tlx;
    }
    settings
}

/// Runs the comparison that `settings` asks for, and saves it in the project.
pub fn compare(
    project: &Project,
    catalogue: &Catalogue,
    settings: &CompareSettings,
    progress: &Progress,
) -> Result<Analysis> {
    compare_again(project, catalogue, settings, None, progress)
}

/// The same. With a memo, only the load detectors that a change of settings has touched are trained again.
pub fn compare_again(
    project: &Project,
    catalogue: &Catalogue,
    settings: &CompareSettings,
    memo: Option<&ScoreMemo>,
    progress: &Progress,
) -> Result<Analysis> {
    let (record, comparison) = run(project, catalogue, settings, memo, progress)?;
    progress.begin_saving()?;
    project.save_analysis(record, comparison)
}

/// What [`compare`] would give. Nothing is saved.
pub fn preview_comparison(
    project: &Project,
    catalogue: &Catalogue,
    settings: &CompareSettings,
    memo: &ScoreMemo,
    progress: &Progress,
) -> Result<Analysis> {
    let (record, comparison) = run(project, catalogue, settings, Some(memo), progress)?;
    Ok(Analysis::preview(record, comparison.result))
}

fn run(
    project: &Project,
    catalogue: &Catalogue,
    settings: &CompareSettings,
    memo: Option<&ScoreMemo>,
    progress: &Progress,
) -> Result<(AnalysisRecord, Comparison)> {
    let (mut settings, inputs) = (settings.clone(), inputs_digest(catalogue));
    settings.resolved()?;
    let saved = saved_detector(project, &settings)?;
    require!(
        catalogue.study_sessions().next().is_some(),
        "The project has no session to compare on. Record, import or simulate some first."
    );
    let (strategy, is_load) = (settings.labelling.strategy, settings.question == Question::Load);
    if is_load && strategy == Strategy::Condition {
        let conditions = catalogue.conditions();
        saved.iter().for_each(|saved| assume_conditions_of(&mut settings.labelling, saved, &conditions));
        settings.labelling.assume_usual_conditions(&conditions);
        settings.labelling.check_conditions(&conditions)?;
    }
    require!(
        !is_load || strategy.instrument().is_none_or(|instrument| has_ratings(catalogue, instrument)),
        "No session has a {} rating. Run a protocol that asks for one, or label by condition or time block.",
        strategy.title()
    );

    let design = Design { settings: &settings, saved: saved.as_ref() };
    let compare = |simulated: bool| -> Option<Result<(Comparison, StoredStudy<'_>)>> {
        let (study, digest) = (StoredStudy::new(catalogue, simulated), format!("{inputs} {simulated}"));
        let recall = memo.map(|memo| Recall { memo, study: &digest });
        (study.people() > 0).then(|| {
            match settings.question {
                Question::Load => evaluate::compare_load_again(&study, design, recall, progress),
                Question::Injection => evaluate::compare_injection(&study, &settings, progress),
                Question::Pointer => evaluate::compare_pointer(&study, &settings, progress),
                Question::Identity { enrol_keys } => {
                    evaluate::compare_identity(&study, &settings, enrol_keys, progress)
                }
            }
            .map(|comparison| (comparison, study))
        })
    };
    // Simulated people stand in only where the real ones give no result, as after a trial recording in the demo.
    let (mut comparison, study) = match compare(false) {
        Some(Err(Error::Refused(cause))) => {
            compare(true).unwrap_or_else(|| Err(refusal!("{cause}"))).map(|(mut comparison, study)| {
                comparison.result.notes.insert(0, format!("This result is of the simulated people alone. The real sessions gave none, for this reason: {cause}"));
                (comparison, study)
            })
        }
        real => {
            real.or_else(|| compare(true)).unwrap_or_else(|| Err(refusal!("The project has no session to compare on.")))
        }
    }?;
    comparison.result.notes.extend(study.notes().into_iter().chain(study.flag_note()));
    let record = AnalysisRecord {
        keylab_version: VERSION.to_owned(),
        created: jiff::Timestamp::now(),
        inputs,
        participants: study.participants(),
        settings: comparison.settings.clone(),
        scores_checksum: None,
    };
    Ok((record, comparison))
}

fn saved_detector(project: &Project, settings: &CompareSettings) -> Result<Option<TrainedDetector>> {
    settings.saved_detector.as_deref().map(|name| project.load_detector(name)).transpose()
}

/// Where none are chosen, the conditions that a saved detector was trained on keep their labels.
fn assume_conditions_of(labelling: &mut Labelling, saved: &TrainedDetector, present: &[String]) {
    if labelling.rest.is_empty() && labelling.load.is_empty() {
        present.iter().for_each(|name| labelling.assign(name, saved.settings.labelling.of_condition(name)));
    }
}

/// The detector of an analysis that a user has named, or else its first, with the sessions that it was run on.
fn revisit<'a>(
    catalogue: &'a Catalogue,
    analysis: &Analysis,
    detector: Option<&str>,
) -> Result<(&'static Detector, StoredStudy<'a>)> {
    require!(
        analysis.record.inputs == inputs_digest(catalogue),
        "The sessions or exclusions have changed since {name} was run. Run it again first (--again {name}).",
        name = analysis.name
    );
    require!(
        analysis.record.settings.question == Question::Load,
        "{} is about {}, and this is for load. Name another with --analysis.",
        analysis.name,
        analysis.record.settings.question.name()
    );
    let names = &analysis.record.settings.detectors;
    let detector = Detector::named(detector.or(names.first().map(String::as_str)).unwrap_or_default())?;
    require!(
        names.iter().any(|name| name == detector.name),
        "{} did not run `{}`. It ran {}.",
        analysis.name,
        detector.name,
        list(names)
    );
    Ok((detector, StoredStudy::new(catalogue, analysis.result.simulated)))
}

/// Runs the null check, feature importance and other window lengths, and saves them with the analysis.
pub fn check_analysis(
    project: &Project,
    catalogue: &Catalogue,
    analysis: &Analysis,
    detector: Option<&str>,
    shuffles: usize,
    progress: &Progress,
) -> Result<Analysis> {
    let (detector, study) = revisit(catalogue, analysis, detector)?;
    let (settings, saved) = (&analysis.record.settings, saved_detector(project, &analysis.record.settings)?);
    let checks =
        evaluate::check_load(&study, Design { settings, saved: saved.as_ref() }, detector, shuffles, progress)?;
    progress.begin_saving()?;
    project.save_checks(analysis, checks)
}

/// Trains one of an analysis's detectors on all of its typing and saves it. Gives the name that it got.
pub fn save_detector(
    project: &Project,
    catalogue: &Catalogue,
    analysis: &Analysis,
    detector: Option<&str>,
    name: Option<&str>,
    progress: &Progress,
) -> Result<String> {
    require!(
        analysis.record.settings.saved_detector.is_none(),
        "{} tested a detector that is saved already. Train from another analysis.",
        analysis.name
    );
    let (detector, study) = revisit(catalogue, analysis, detector)?;
    let trained = evaluate::train(&study, &project.settings.name, &analysis.record.settings, detector, progress)?;
    project.save_detector(name.unwrap_or(detector.name), &trained)
}

/// Makes sure that `root` holds a simulated study with one finished comparison.
pub fn open_demo(root: &Path, progress: &Progress) -> Result<Project> {
    super::simulate(root, &Simulation::default(), progress)?;
    let project = Project::open(root)?;
    if project.analysis_names()?.is_empty() {
        compare(&project, &project.catalogue()?, &CompareSettings::default(), progress)?;
    }
    Ok(project)
}
