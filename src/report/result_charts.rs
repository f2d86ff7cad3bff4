//! The figures of a comparison.

use statrs::distribution::{ContinuousCDF, Normal};

use super::chart::{coordinates, in_row, scatter, upright};
use super::result_tables::feature_title;
use super::{Axis, Chart, Ink, Mark, Shape};
use crate::evaluate::{
    Checks, CompareResult, Curves, DetectorResult, Estimate, OperatingPoint, PersonResult, Question,
};
use crate::stats::{extremes, histogram, spread};
use crate::words::{count, figure};

/// More dots than this in a row say nothing more.
const MOST_DOTS: usize = 200;
const NULL_BINS: usize = 40;

/// A detector's result under a name and a look.
pub struct Series<'a> {
    pub key: String,
    pub ink: Ink,
    pub result: &'a DetectorResult,
}

impl<'a> Series<'a> {
    pub fn of(result: &'a DetectorResult) -> Self {
        Self { key: result.name.clone(), ink: Ink::detector(&result.name), result }
    }
}

/// One line for each series, with the first on top and the one at `focus` heavier.
fn curves(
    series: &[Series<'_>],
    focus: usize,
    (area_name, area): (&str, fn(&DetectorResult) -> Option<f64>),
    points: fn(&Curves) -> Vec<[f64; 2]>,
) -> Vec<Mark> {
    let line = |(place, it): (usize, &Series<'_>)| {
        let key =
            format!("{}, {area_name} {}", it.key, figure(area(it.result), if area_name == "EER" { 3 } else { 2 }));
        Some(Mark::line(key, it.ink, points(it.result.curves.as_ref()?), if place == focus { 2.6 } else { 1.6 }))
    };
    series.iter().enumerate().rev().filter_map(line).collect()
}

/// The series at the places in `banded` get their 95% band. The first of them is the focus.
pub fn roc(series: &[Series<'_>], banded: &[usize]) -> Chart {
    let band = |it: &Series<'_>| {
        let (low, high) = it.result.curves.as_ref()?.roc_band.as_ref()?;
        let slices = low.points().into_iter().zip(high.points()).map(|([x, low], [_, high])| [x, low, high]);
        Some(Mark::new(it.ink.faint(0.14), Shape::Band(slices.collect())))
    };
    let with_band = || banded.iter().filter_map(|&place| series.get(place)).filter(|it| band(it).is_some());
    let mut marks: Vec<Mark> = with_band().filter_map(band).collect();
    marks.push(Mark::line("Chance", Ink::GUIDE, vec![[0.0, 0.0], [1.0, 1.0]], 1.0));
    let points = |curves: &Curves| [vec![[0.0, 0.0]], curves.roc.points(), vec![[1.0, 1.0]]].concat();
    marks.extend(curves(series, banded.first().copied().unwrap_or(0), ("AUC", |it| it.auc), points));
    let mut caption = "Each curve is the mean of the people's curves, so its area is the mean AUC.".to_owned();
    if with_band().next().is_some() {
        caption +=
            &format!(" Shaded: the pointwise 95% interval for {}.", crate::words::list(with_band().map(|it| &it.key)));
    }
    let chart = Chart::new("roc", "ROC curves", Axis::unit("False-alarm rate"), Axis::unit("Hit rate"), marks);
    Chart { caption, aspect: 1.0, ..chart }
}

/// One detector's ROC curve, with where a threshold lies.
pub fn threshold(detector: &DetectorResult, point: &OperatingPoint) -> Chart {
    let mut chart = roc(&[Series::of(detector)], &[0]);
    let at = Vec::from_iter(point.false_alarm_rate.zip(point.recall).map(<[f64; 2]>::from));
    chart.marks.push(Mark::points("This threshold", Ink::detector(&detector.name), at, 6.0));
    let caption = "The point lies below the curve where the best threshold differs from person to person.".to_owned();
    Chart { name: "threshold".to_owned(), title: "The threshold on the ROC curve".to_owned(), caption, ..chart }
}

/// The second view of the curves: precision and recall for load, and DET for identity.
pub fn beside_roc(series: &[Series<'_>], focus: usize, question: Question) -> Chart {
    if question == Question::Load {
        precision_recall(series, focus)
    } else {
        det(series, focus, if question == Question::Pointer { "sessions" } else { "windows" })
    }
}

fn precision_recall(series: &[Series<'_>], focus: usize) -> Chart {
    let chance = series.get(focus).and_then(|it| it.result.curves.as_ref()).map(|it| it.chance_precision);
    let guide = |at: f64| Mark::line("Chance", Ink::GUIDE, vec![[0.0, at], [1.0, at]], 1.0);
    let mut marks = Vec::from_iter(chance.map(guide));
    marks.extend(curves(series, focus, ("AP", |it| it.average_precision), |curves| curves.precision_recall.points()));
    let caption = "Each curve is the mean of the people's curves, so its area is the mean average precision (AP).";
    let (x, y) = (Axis::unit("Recall"), Axis::unit("Precision"));
    Chart {
        caption: caption.to_owned(),
        aspect: 1.0,
        ..Chart::new("precision-recall", "Precision-recall curves", x, y, marks)
    }
}

/// A figure's name, its value for a person, and its mean over people.
type Figure = (&'static str, fn(&PersonResult) -> f64, fn(&DetectorResult) -> Option<[Option<f64>; 3]>);

/// Each person's AUC or, for identity, their equal error rate.
pub fn people(result: &CompareResult, question: Question) -> Chart {
    let ((name, own, mean), best): (Figure, f64) = match question {
        Question::Load => (("AUC", |it| it.auc, |it| Some([it.auc, it.auc_low, it.auc_high])), 1.0),
        _ => {
            (("Equal error rate", |it| it.eer, |it| it.mean_eer().map(|eer| [Some(eer.mean), eer.low, eer.high])), 0.0)
        }
    };
    let mut marks = Vec::new();
    for (row, detector) in result.detectors.iter().enumerate() {
        let (ink, people, row) = (Ink::detector(&detector.name), &detector.participants, row as f64);
        let dots = spread(people.len(), MOST_DOTS).map(|it| in_row(row + 0.2 + 0.2 * scatter(it), own(&people[it])));
        marks.push(Mark::points("", ink.faint(0.4), dots.collect(), 2.0));
        let [middle, low, high] =
            mean(detector).unwrap_or_default().map(|value| value.map(|it| in_row(row - 0.14, it)));
        marks.push(Mark::new(
            ink.solid(),
            Shape::Segments { ends: Vec::from_iter(low.zip(high).map(Into::into)), width: 1.8 },
        ));
        marks.push(Mark::points("", ink, Vec::from_iter(middle), 4.0));
    }
    let x = Axis::over(name, coordinates(&marks, 0).into_iter().chain([0.5, best]));
    let y = Axis::rows(result.detectors.iter().map(|it| it.name.clone()));
    let most = result.detectors.iter().map(|it| it.participants.len()).max().unwrap_or(0);
    let thinned = if most > MOST_DOTS { format!(" ({MOST_DOTS} of them)") } else { String::new() };
    let means = if most > 1 { " Large marks are means, with their 95% intervals." } else { "" };
    let caption = format!("Small marks are people{thinned}.{means} The line is chance.");
    Chart { caption, ..Chart::new("people", format!("{name} of each person"), x, y, marks) }
        .fitted_to_rows()
        .with_guide_at_x(0.5)
}

/// The ROC curves as misses against false alarms, on scales that make normal scores a straight line.
fn det(series: &[Series<'_>], focus: usize, trials: &str) -> Chart {
    const PERCENTS: [f64; 7] = [0.5, 2.0, 5.0, 10.0, 20.0, 40.0, 70.0];
    let axis = |title: &str| {
        let ticks: Vec<_> = PERCENTS.iter().map(|percent| (probit(percent / 100.0), percent.to_string())).collect();
        Axis { title: title.to_owned(), range: (ticks[0].0, ticks[ticks.len() - 1].0), ticks }
    };
    let points = |curves: &Curves| {
        let errors = curves.roc.points().into_iter().map(|[alarms, hits]| [alarms, 1.0 - hits]);
        errors
            .filter(|rates| rates.iter().all(|rate| (0.005..=0.7).contains(rate)))
            .map(|rates| rates.map(probit))
            .collect()
    };
    let (x, y) = (axis(&format!("Owner's {trials} refused (%)")), axis(&format!("Impostors' {trials} accepted (%)")));
    let mut marks = vec![Mark::line("Equal errors", Ink::GUIDE, vec![[x.range.0; 2], [x.range.1; 2]], 1.0)];
    marks.extend(curves(series, focus, ("EER", |it| it.eer), points));
    let caption = "The mean curves on normal-deviate scales. The mean of the people's equal error rates need not lie where a mean curve meets the diagonal.";
    Chart { caption: caption.to_owned(), aspect: 1.0, ..Chart::new("det", "DET curves", x, y, marks) }
}

fn probit(rate: f64) -> f64 {
    Normal::standard().inverse_cdf(rate)
}

/// What the null check found, in a sentence.
pub fn null_sentence(checks: &Checks) -> String {
    let (shuffles, p) = (checks.null.aucs.len(), checks.null.p);
    let as_good = (p * (shuffles + 1) as f64).round() as usize - 1;
    let verdict = if checks.null.is_significant() {
        "unlikely to be chance"
    } else if checks.null.is_too_coarse() {
        "untested: there are too few blocks to shuffle"
    } else {
        "within what chance gives"
    };
    let tried = count(shuffles, "shuffle");
    format!(
        "{as_good} of {tried} did as well as the real labels (p = {p:.3}), so the result of {} is {verdict}.",
        checks.detector
    )
}

pub fn null(checks: &Checks, detector: &DetectorResult) -> Chart {
    let (aucs, ink) = (&checks.null.aucs, Ink::detector(&checks.detector).solid());
    let range = extremes(aucs.iter().copied().chain(detector.auc).chain([0.45, 0.55])).unwrap_or((0.0, 1.0));
    let width = (range.1 - range.0) / NULL_BINS as f64;
    let bins = histogram(aucs, range, NULL_BINS).into_iter().enumerate();
    let tops: Vec<[f64; 2]> = bins.map(|(bin, count)| [range.0 + (bin as f64 + 0.5) * width, count as f64]).collect();
    let y = Axis::upward("Shuffles", tops.iter().map(|top| top[1]).chain([5.0]));
    let mut marks =
        vec![Mark { key: "Shuffled labels".to_owned(), ink: Ink::GUIDE, shape: Shape::Bars { tops, width } }];
    marks.extend(detector.auc.map(|auc| Mark::line("Real labels", ink, vec![[auc, 0.0], [auc, y.range.1]], 2.4)));
    let (name, title) = (format!("null-{}", checks.detector), format!("Null check of {}", checks.detector));
    let caption = format!(
        "The whole analysis was run again with the labels dealt anew within each person. {}",
        null_sentence(checks)
    );
    Chart {
        caption,
        ..Chart::new(
            name,
            title,
            Axis::over("Mean AUC", [(10.0 * range.0).floor() / 10.0, (10.0 * range.1).ceil() / 10.0]),
            y,
            marks,
        )
    }
}

pub fn importance(checks: &Checks) -> Chart {
    let mut sorted: Vec<_> = checks.importance.iter().collect();
    sorted.sort_by(|a, b| b.drop.mean.total_cmp(&a.drop.mean));
    let estimates: Vec<_> = sorted.iter().enumerate().map(|(row, it)| (row as f64, it.drop)).collect();
    let marks = Mark::estimates("", Ink::detector(&checks.detector), &estimates, in_row).to_vec();
    let x = Axis::over("Drop in AUC when shuffled", coordinates(&marks, 0).into_iter().chain([0.0]));
    let y = Axis::rows(sorted.iter().map(|it| feature_title(&checks.detector, &it.feature)));
    let (name, title) =
        (format!("importance-{}", checks.detector), format!("Feature importance for {}", checks.detector));
    let caption = "The mean drop in held-out AUC, with its 95% interval, when one feature is shuffled among each person's test windows. Correlated features stand in for one another, and so each seems less important.";
    Chart { caption: caption.to_owned(), ..Chart::new(name, title, x, y, marks) }.fitted_to_rows().with_guide_at_x(0.0)
}

pub fn window_lengths(checks: &Checks) -> Option<Chart> {
    let points: Vec<_> = checks.window_lengths.iter().map(|it| (it.detector.as_str(), it.intervals, it.auc)).collect();
    let names = [
        &format!("window-length-{}", checks.detector),
        "AUC against window length",
        "Window length (intervals, log scale)",
        "AUC",
    ];
    against_length(&points, names, &[0.5, 1.0]).map(|chart| chart.with_guide_at_y(0.5))
}

pub fn keys_seen(result: &CompareResult) -> Option<Chart> {
    let points: Vec<_> = result.keys_seen.iter().map(|it| (it.detector.as_str(), it.keys, it.eer)).collect();
    against_length(
        &points,
        ["keys-seen", "Error against the keys seen", "Keys in a window (log scale)", "Equal error rate"],
        &[0.0],
    )
}

/// `points` are in order of length. The names are of the file, the chart and the two axes.
fn against_length(points: &[(&str, usize, Estimate)], [name, title, x, y]: [&str; 4], usual: &[f64]) -> Option<Chart> {
    let (mut lengths, mut names) = (points.iter().map(|it| it.1).collect::<Vec<_>>(), Vec::new());
    lengths.dedup();
    points.iter().for_each(|it| names.extend(Some(it.0).filter(|name| !names.contains(name))));
    let mut marks = Vec::new();
    for (place, &name) in names.iter().enumerate().rev() {
        // Side by side, so that the intervals do not hide each other.
        let nudge = 0.05 * (place as f64 - (names.len() - 1) as f64 / 2.0);
        let estimates: Vec<_> =
            points.iter().filter(|it| it.0 == name).map(|it| ((it.1 as f64).ln() + nudge, it.2)).collect();
        let ink = Ink::detector(name);
        marks.push(Mark::line("", ink, estimates.iter().map(|(at, value)| [*at, value.mean]).collect(), 1.4));
        marks.extend(Mark::estimates(name, ink, &estimates, upright));
    }
    let (fewest, most) = extremes(points.iter().map(|it| it.2.count as f64))?;
    let who = if fewest < most {
        format!(" Long windows leave some people out, so the points rest on {fewest} to {most} people.")
    } else {
        String::new()
    };
    let means = if most > 1.0 { ": means over people, with 95% intervals" } else { "" };
    let (x, y) = (
        Axis::logarithmic(x, lengths.into_iter().map(|length| (length as f64, length))),
        Axis::over(y, coordinates(&marks, 1).into_iter().chain(usual.iter().copied())),
    );
    Some(Chart {
        caption: format!("The whole analysis at each length{means}.{who}"),
        ..Chart::new(name, title, x, y, marks)
    })
}
