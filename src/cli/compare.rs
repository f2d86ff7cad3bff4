//! `keylab compare load`.

use serde::Serialize;

use super::args::LoadArgs;
use super::terminal::{print, print_json, table, tell, with_progress};
use crate::Result;
use crate::error::{refusal, require};
use crate::evaluate::{DetectorResult, LoadResult, LoadSettings};
use crate::label::{Labelling, Strategy};
use crate::store::Catalogue;
use crate::words::{figure, interval};
use crate::workflow;

#[derive(Serialize)]
struct Output<'a> {
    analysis: &'a str,
    #[serde(flatten)]
    result: &'a LoadResult,
    settings: &'a LoadSettings,
}

pub fn run(args: LoadArgs) -> Result<()> {
    let (project, catalogue) = super::open(&args.project)?;
    let settings = settings(&args, &catalogue)?;
    let analysis = with_progress(|progress| workflow::compare_load(&project, &catalogue, &settings, progress))?;
    let result = &analysis.result;
    if args.json {
        print_json(&Output { analysis: &analysis.name, result, settings: &analysis.record.settings })?;
    } else {
        let header = [
            "detector",
            "AUC",
            "95% interval",
            "pooled",
            "avg precision",
            "EER",
            "precision",
            "recall",
            "F1",
            "false alarms",
        ];
        let rows: Vec<_> =
            std::iter::once(header.map(String::from).to_vec()).chain(result.detectors.iter().map(cells)).collect();
        let mark = if result.simulated { "Simulated data.\n\n" } else { "" };
        print(format_args!("{mark}{}\n\n{}", table(&rows, 1), result.conclusion))?;
    }
    tell(&result.notes);
    tell(result.left_out.iter().map(|absent| format!("{} has no AUC: {}.", absent.id, absent.reason)));
    tell([format!("Saved as analyses/{}.", analysis.name)]);
    Ok(())
}

fn cells(detector: &DetectorResult) -> Vec<String> {
    let DetectorResult { pooled_auc, average_precision, eer, precision, recall, f1, false_alarm_rate, .. } = *detector;
    let figures =
        [pooled_auc, average_precision, eer, precision, recall, f1, false_alarm_rate].map(|value| figure(value, 3));
    [detector.name.clone(), figure(detector.auc, 3), interval(detector.auc_low, detector.auc_high, 3)]
        .into_iter()
        .chain(figures)
        .collect()
}

fn settings(args: &LoadArgs, catalogue: &Catalogue) -> Result<LoadSettings> {
    let names = |given: &[String]| -> Vec<String> {
        given.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
    };
    let names_conditions = !args.rest.is_empty() || !args.load.is_empty();
    let usual =
        if names_conditions { Strategy::Condition } else { workflow::default_settings(catalogue).labelling.strategy };
    let strategy = args.labels.unwrap_or(usual);
    require!(
        strategy == Strategy::Condition || !names_conditions,
        "--rest and --load name conditions, which --labels {} does not use. Drop one or the other.",
        strategy.name()
    );
    let mut settings = LoadSettings {
        labelling: Labelling {
            strategy,
            rest: names(&args.rest),
            load: names(&args.load),
            time_block_share: args.time_block_share,
            workload_cut: args.workload_cut,
            cut_at_median: args.cut_at_median,
            sleepiness_cut: args.sleepiness_cut,
        },
        split: args.split,
        baseline: args.baseline,
        windowing: args.windows.windowing(),
        detectors: names(&args.detectors),
        tuning: Default::default(),
        false_alarm_rate: args.false_alarm_rate,
        seed: args.seed,
    };
    for (path, value) in &args.tuning {
        let (detector, name) = path
            .split_once('.')
            .ok_or_else(|| refusal!("--set {path} names no detector. Write it like forest.trees=500."))?;
        settings.tuning.entry(detector.to_owned()).or_default().insert(name.to_owned(), *value);
    }
    Ok(settings)
}
