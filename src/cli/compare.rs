//! `keylab compare`, and the commands that go on from a saved analysis.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use serde_json::json;

use super::analysis_args::{
    AnalysesArgs, CheckArgs, ChosenAnalysis, IdentityArgs, InjectionArgs, LoadArgs, ModelArgs, ReportArgs, Signal,
    TrainArgs,
};
use super::terminal::{print, print_json, print_tables, table, tell, with_progress, with_spinner};
use crate::error::{refusal, require};
use crate::evaluate::{CompareResult, CompareSettings, Question};
use crate::features::Windowing;
use crate::learn::Tuning;
use crate::report::{describe_settings, race, result_charts, result_tables};
use crate::store::{Analysis, Catalogue, Project};
use crate::words::{figure, interval};
use crate::{Result, workflow};

#[derive(Serialize)]
struct Output<'a> {
    analysis: &'a str,
    #[serde(flatten)]
    result: &'a CompareResult,
    settings: &'a CompareSettings,
}

pub fn identity(args: IdentityArgs) -> Result<()> {
    require!(
        args.signal == Signal::Keys
            || (args.enrol_keys, args.window, args.stride)
                == (Question::USUAL_ENROL_KEYS, Windowing::default().size, Windowing::KEY_STRIDE),
        "--enrol-keys, --window and --stride count keys. The pointer's windows are always of ten seconds, so leave them out."
    );
    let question = if args.signal == Signal::Pointer {
        Question::Pointer
    } else {
        Question::Identity { enrol_keys: args.enrol_keys }
    };
    run(&args.project, question, (args.window, args.stride), args.false_alarm_rate, args.models)
}

pub fn injection(args: InjectionArgs) -> Result<()> {
    let windows = (args.window, args.stride.unwrap_or(args.window));
    run(&args.project, Question::Injection, windows, args.false_alarm_rate, args.models)
}

fn run(
    project: &Path,
    question: Question,
    (size, stride): (usize, usize),
    false_alarm_rate: f64,
    models: ModelArgs,
) -> Result<()> {
    let (project, catalogue) = super::open(project)?;
    let ModelArgs { mut detectors, tuning: given, seed, json } = models;
    detectors.retain(|name| !name.trim().is_empty());
    let windowing = Windowing { size, stride, ..Windowing::default() };
    let settings = &CompareSettings {
        question,
        windowing,
        detectors,
        tuning: tuning(&given)?,
        false_alarm_rate,
        seed,
        ..CompareSettings::default()
    };
    let analysis = with_progress(|progress| workflow::compare(&project, &catalogue, settings, progress))?;
    show(&analysis, json)?;
    tell_saved(&analysis, "as");
    Ok(())
}

pub fn load(args: LoadArgs) -> Result<()> {
    let (project, catalogue) = super::open(&args.project)?;
    let known = project.detector_names()?;
    let settings = match &args.again {
        Some(name) => find(&project, Some(name))?.record.settings,
        None => settings(&args, &project, &catalogue)?,
    };
    let analysis =
        with_progress(|progress| workflow::compare(&project, &catalogue, &settings, progress)).inspect_err(|_| {
            // A file that was copied in for this run goes with it.
            let copied = settings.saved_detector.iter().filter(|name| !known.contains(name));
            copied.for_each(|name| _ = project.remove_detector(name));
        })?;
    show(&analysis, args.json)?;
    tell_saved(&analysis, "as");
    Ok(())
}

fn tell_saved(analysis: &Analysis, how: &str) {
    tell([analysis.unsaved.map_or_else(|| format!("Saved {how} analyses/{}.", analysis.name), str::to_owned)]);
}

fn show(analysis: &Analysis, json: bool) -> Result<()> {
    let (result, settings) = (&analysis.result, &analysis.record.settings);
    if json {
        print_json(&Output { analysis: &analysis.name, result, settings })?;
    } else {
        print_tables(
            result.simulated,
            [
                result_tables::detectors(result, settings.false_alarm_rate),
                result_tables::keys_seen(result),
                result_tables::locking(result),
            ]
            .into_iter()
            .chain(
                result
                    .race
                    .iter()
                    .flat_map(|it| [race::sweep_table(it, &result.detectors[0].name), race::unseen_table(it)]),
            ),
        )?;
        print(format_args!("\n{}", result.conclusion))?;
        for first in result.detectors.iter().take(1) {
            if let Some(r) = first.rating_correlation {
                let (mean, range) = (figure(Some(r.mean), 2), interval(r.low, r.high, 2));
                print(format_args!(
                    "Within people, its scores and their {} correlate at r = {mean} ({range}).",
                    settings.labelling.strategy.related_ratings().1
                ))?;
            }
        }
        result.checks.iter().try_for_each(|checks| print(result_charts::null_sentence(checks)))?;
    }
    tell(&result.notes);
    tell(result.left_out.iter().map(|absent| format!("{} has no AUC: {}.", absent.id, absent.reason)));
    Ok(())
}

fn settings(args: &LoadArgs, project: &Project, catalogue: &Catalogue) -> Result<CompareSettings> {
    let saved = |given: &String| {
        let is_file = Path::new(given).is_file() || given.to_lowercase().ends_with(".ron");
        if is_file { project.adopt_detector(given.as_ref()) } else { Ok(given.clone()) }
    };
    let tuning = tuning(&args.tuning)?;
    Ok(CompareSettings {
        question: Question::Load,
        labelling: args.labels.labelling(catalogue)?,
        split: args.split,
        baseline: args.baseline,
        windowing: args.windows.windowing(),
        detectors: args.detectors.iter().filter(|name| !name.trim().is_empty()).cloned().collect(),
        saved_detector: args.saved.as_ref().map(saved).transpose()?,
        tuning,
        false_alarm_rate: args.false_alarm_rate,
        seed: args.seed,
    })
}

fn tuning(given: &[(String, f64)]) -> Result<BTreeMap<String, Tuning>> {
    let mut tuning = BTreeMap::<String, Tuning>::new();
    for (path, value) in given {
        let (detector, name) = path
            .split_once('.')
            .ok_or_else(|| refusal!("--set {path} names no detector. Write it like forest.trees=500."))?;
        tuning.entry(detector.to_owned()).or_default().insert(name.to_owned(), *value);
    }
    Ok(tuning)
}

fn read(project: &Project, name: Option<&str>) -> Result<Option<Analysis>> {
    with_spinner("Reading the analysis", || project.find_analysis(name))
}

fn find(project: &Project, name: Option<&str>) -> Result<Analysis> {
    read(project, name)?.ok_or_else(|| refusal!("The project has no analysis yet. Run `keylab compare` first."))
}

fn open(chosen: &ChosenAnalysis) -> Result<(Project, Catalogue, Analysis)> {
    let (project, catalogue) = super::open(&chosen.project)?;
    let analysis = find(&project, chosen.analysis.as_deref())?;
    Ok((project, catalogue, analysis))
}

pub fn analyses(args: AnalysesArgs) -> Result<()> {
    let (project, catalogue) = super::open(&args.project)?;
    let inputs = workflow::inputs_digest(&catalogue);
    let named = args.names.iter().map(|name| find(&project, Some(name))).collect::<Result<Vec<_>>>()?;
    let stale = named.iter().filter(|it| it.record.inputs != inputs);
    tell(stale.map(|it| format!("The sessions or exclusions have changed since {} was run.", it.name)));
    match &named[..] {
        [] => list(&project, &inputs, args.json),
        [one] => show(one, args.json),
        [a, b, ..] => {
            let both = result_tables::side_by_side(&a.result, &b.result);
            tell([("A", a, b), ("B", b, a)].map(|(letter, own, other)| own.beside(letter, other)));
            tell([&both.note]);
            if args.json { print_json(&both.to_json()) } else { print_tables(both.simulated, [both]) }
        }
    }
}

fn list(project: &Project, inputs: &str, json: bool) -> Result<()> {
    let names = project.analysis_names()?;
    let load = |name: &String| with_spinner("Reading the analyses", || project.load_analysis(name));
    let read = names.iter().filter_map(|name| load(name).inspect_err(|error| tell([error])).ok());
    let (mut values, mut rows) =
        (Vec::new(), vec![["analysis", "settings", "remarks", "default", "AUC"].map(String::from).to_vec()]);
    for analysis in read {
        let (first, stale, simulated) =
            (analysis.result.detectors.first(), analysis.record.inputs != inputs, analysis.result.simulated);
        let (detector, auc) = (first.map_or("", |it| &it.name), first.and_then(|it| it.auc));
        let remarks: Vec<&str> =
            [(simulated, "simulated"), (stale, "stale")].into_iter().filter(|it| it.0).map(|it| it.1).collect();
        values.push(json!({"analysis": analysis.name, "stale": stale, "simulated": simulated, "detector": detector, "auc": auc, "settings": analysis.record.settings}));
        rows.push(vec![
            analysis.name.clone(),
            describe_settings(&analysis.record.settings),
            remarks.join(", "),
            detector.to_owned(),
            figure(auc, 3),
        ]);
    }
    if json { print_json(&values) } else { print(table(&rows, |column| column < 4)) }
}

pub fn check(args: CheckArgs) -> Result<()> {
    let (project, catalogue, analysis) = open(&args.of)?;
    let detector = args.detector.as_deref();
    let analysis =
        with_progress(|it| workflow::check_analysis(&project, &catalogue, &analysis, detector, args.shuffles, it))?;
    for checks in analysis.result.checks.iter().rev().take(1) {
        if args.json {
            print_json(&json!({"analysis": analysis.name, "simulated": analysis.result.simulated, "checks": checks}))?;
        } else {
            print_tables(
                analysis.result.simulated,
                [result_tables::importance(checks), result_tables::window_lengths(checks)],
            )?;
            print(format_args!("\n{}", result_charts::null_sentence(checks)))?;
        }
    }
    tell_saved(&analysis, "with");
    Ok(())
}

pub fn train(args: TrainArgs) -> Result<()> {
    let (project, catalogue, analysis) = open(&args.of)?;
    let (detector, name) = (args.detector.as_deref(), args.name.as_deref());
    let name =
        with_progress(|progress| workflow::save_detector(&project, &catalogue, &analysis, detector, name, progress))?;
    let data = if analysis.result.simulated { "the simulated typing" } else { "all the typing" };
    tell([format!("Trained on {data} of {}, and saved as `{name}`:", analysis.name)]);
    print(project.detector_path(&name).display())
}

pub fn report(args: ReportArgs) -> Result<()> {
    let (project, catalogue) = super::open(&args.of.project)?;
    let analysis = read(&project, args.of.analysis.as_deref())?;
    let reported =
        with_progress(|it| workflow::write_report(&project, &catalogue, analysis, !args.no_checks, &args.out, it))?;
    tell(reported.sentences());
    Ok(())
}
