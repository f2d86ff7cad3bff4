//! The figures and tables of the injection comparison.

use super::chart::coordinates;
use super::{Axis, Cell, Chart, Column, Ink, Mark, Table};
use crate::evaluate::{Catch, CompareResult, Race, SWEEP_MS};
use crate::simulate::Family;
use crate::words::figure;

const CAUGHT: &str = "Windows caught";
const SIMULATED: &str = "The scripts are simulated, and type the keys of people whom the detector has not seen.";

pub fn roc(result: &CompareResult, race: &Race, focus: usize) -> Chart {
    let line = |(place, (detector, roc)): (usize, (&crate::evaluate::DetectorResult, &Vec<[f64; 2]>))| {
        let key = format!("{}, AUC {}", detector.name, figure(detector.pooled_auc, 3));
        Mark::line(
            key,
            Ink::detector(&detector.name),
            roc.iter().map(|&[x, y]| [x.ln(), y]).collect(),
            if place == focus { 2.6 } else { 1.6 },
        )
    };
    let marks: Vec<Mark> = result.detectors.iter().zip(&race.rocs).enumerate().rev().map(line).collect();
    let least = coordinates(&marks, 0).into_iter().fold(0.0, f64::min);
    let ticks = [(1e-5, "0.001%"), (1e-4, "0.01%"), (1e-3, "0.1%"), (1e-2, "1%"), (0.1, "10%"), (1.0, "100%")];
    let from = ticks.iter().rposition(|tick| f64::ln(tick.0) <= least).unwrap_or(0);
    let (x, y) = (
        Axis::logarithmic("People's windows flagged (log scale)", ticks.into_iter().skip(from)),
        Axis::unit("Scripts' windows caught"),
    );
    let caption = "Everyone's windows together, against every family but replay at every speed. Each curve starts at one flagged window, and has the pooled AUC.";
    Chart { caption: caption.to_owned(), aspect: 1.0, ..Chart::new("roc", "ROC curves", x, y, marks) }
}

fn by_family(catches: &[Catch], detector: &str, at: fn(&Catch) -> f64) -> Vec<Mark> {
    let marks = Family::ALL.into_iter().enumerate().rev().flat_map(|(place, family)| {
        let own = catches.iter().filter(|it| it.detector == detector && it.family == family.name());
        let (points, ink): (Vec<_>, _) = (own.map(|it| [at(it).ln(), it.rate()]).collect(), Ink::category(place));
        let is_there = !points.is_empty();
        [Mark::points("", ink, points.clone(), 2.8), Mark::line(family.name(), ink, points, 1.6)]
            .into_iter()
            .filter(move |_| is_there)
    });
    marks.collect()
}

fn against_speed(name: String, title: String, caption: &str, catches: &[Catch], detector: &str) -> Chart {
    let x = Axis::logarithmic(
        "Nominal interval (ms, log scale)",
        [1.0, 5.0, 10.0, 20.0, 50.0, 120.0, 250.0].map(|ms| (ms, ms)),
    );
    let chart =
        Chart::new(name, title, x, Axis::unit(CAUGHT), by_family(catches, detector, |it| it.interval_ms as f64));
    Chart { caption: format!("{caption} {SIMULATED}"), ..chart }
}

pub fn sweep(race: &Race, detector: &str) -> Chart {
    let caption = "Replay is a person's own timing, made faster or slower: the honest limit.";
    against_speed(
        format!("sweep-{detector}"),
        format!("Family against speed: {detector}"),
        caption,
        &race.sweep,
        detector,
    )
}

pub fn unseen(race: &Race) -> Option<Chart> {
    let (detector, caption) =
        (&race.unseen.first()?.detector, "Each family meets a detector that was trained without it.");
    Some(against_speed(
        "left-out".to_owned(),
        format!("Families left out of training: {detector}"),
        caption,
        &race.unseen,
        detector,
    ))
}

pub fn evasion_cost(race: &Race, detector: &str) -> Chart {
    let marks = by_family(&race.sweep, detector, |it| it.seconds_per_100_keys.max(0.1));
    let ticks = [0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0].map(|seconds| (seconds, seconds));
    let x = Axis::logarithmic("Seconds for 100 intended keys (log scale)", ticks);
    let chart = Chart::new(
        format!("evasion-cost-{detector}"),
        format!("The cost of evading {detector}"),
        x,
        Axis::unit(CAUGHT),
        marks,
    );
    Chart { caption: format!("What a script gains by slowing down, and the time that it pays. {SIMULATED}"), ..chart }
}

/// A row for each family, and a column for each speed.
fn grid(name: &str, title: String, catches: &[Catch], detector: &str) -> Table {
    let own: Vec<&Catch> = catches.iter().filter(|it| it.detector == detector).collect();
    let speeds = SWEEP_MS.map(|ms| Column {
        key: format!("caught_at_{ms}_ms"),
        title: format!("{ms} ms"),
        meaning: "The share of windows caught at this nominal interval.",
    });
    let row = |family: &[&Catch]| {
        std::iter::once(Cell::text(&family[0].family))
            .chain(family.iter().map(|it| Cell::Share(Some(it.rate()))))
            .collect()
    };
    Table {
        name: name.to_owned(),
        title,
        note: format!(
            "Each cell has {}. {SIMULATED}",
            crate::words::count(own.first().map_or(0, |it| it.windows), "window")
        ),
        columns: std::iter::once(Column { key: "family".to_owned(), title: "Family".to_owned(), meaning: "" })
            .chain(speeds)
            .collect(),
        rows: own.chunk_by(|a, b| a.family == b.family).map(row).collect(),
        simulated: false,
    }
}

pub fn sweep_table(race: &Race, detector: &str) -> Table {
    grid(&format!("sweep-{detector}"), format!("Simulated scripts that {detector} caught"), &race.sweep, detector)
}

pub fn unseen_table(race: &Race) -> Table {
    let detector = race.unseen.first().map_or("", |it| &it.detector);
    let mut table = grid(
        "left-out-families",
        format!("The same for {detector}, trained without that family"),
        &race.unseen,
        detector,
    );
    table.columns[0].title = "Left out".to_owned();
    table
}
