//! The arms race: every family of scripts at every speed, and how much of each a detector catches.

use rand::prelude::*;
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use super::HeldOut;
use crate::features::Stroke;
use crate::injection::{ScriptDetector, Typist, View};
use crate::simulate::Family;
use crate::stats::mean;
use crate::{Progress, Result, derive_seed};

/// The nominal intervals of the scripts.
pub const SWEEP_MS: [usize; 9] = [1, 5, 10, 20, 50, 80, 120, 180, 250];

/// What the arms race gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Race {
    pub sweep: Vec<Catch>,
    /// Of the first detector, fitted without each family in turn.
    pub unseen: Vec<Catch>,
    /// For each detector, everyone's windows together: false-alarm and hit rates, the first in equal ratios.
    pub rocs: Vec<Vec<[f64; 2]>>,
}

/// One detector on one family at one speed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Catch {
    pub detector: String,
    pub family: String,
    pub interval_ms: usize,
    pub windows: usize,
    pub caught: usize,
    /// What the script needs for 100 keys that stay in the text.
    pub seconds_per_100_keys: f64,
}

impl Catch {
    pub fn rate(&self) -> f64 {
        self.caught as f64 / self.windows as f64
    }
}

/// A window to score: a person's own, or a script's at its place in the sweep.
pub(super) struct Trial {
    pub person: usize,
    /// The person's window whose keys it types.
    pub source: usize,
    pub cell: Option<(Family, usize)>,
    pub strokes: Vec<Stroke>,
}

/// What a detector made of a trial.
#[derive(Clone)]
pub(super) struct Judged<'a> {
    pub trial: &'a Trial,
    pub score: f64,
    /// The view whose models scored it, and what sets their threshold.
    pub view: Option<View>,
    pub held_out: HeldOut,
}

/// A person's own windows, and then `per_cell` of each family at each speed.
pub(super) fn trials(person: usize, typist: &Typist, per_cell: usize, seed: u64) -> Vec<Trial> {
    let rng = &mut Pcg64::seed_from_u64(derive_seed(!seed, person));
    let own = typist.windows.iter().enumerate().map(|(source, it)| Trial {
        person,
        source,
        cell: None,
        strokes: it.keys.strokes.clone(),
    });
    let cells = Family::ALL
        .into_iter()
        .flat_map(|family| SWEEP_MS.into_iter().flat_map(move |ms| std::iter::repeat_n((family, ms), per_cell)));
    let script = |(family, ms): (Family, usize)| {
        let source = rng.random_range(0..typist.windows.len());
        Trial {
            person,
            source,
            cell: Some((family, ms)),
            strokes: typist.windows[source].injected(family, ms as f64, rng),
        }
    };
    own.chain(cells.map(script)).collect()
}

pub(super) fn judge<'a>(
    detector: &ScriptDetector,
    trials: &[&'a Trial],
    progress: &Progress,
) -> Result<Vec<Judged<'a>>> {
    let by_view = View::ALL.map(|view| (view, HeldOut::new(detector.held_out(view).to_vec())));
    let scores = detector.score(&trials.iter().map(|it| &it.strokes[..]).collect::<Vec<_>>(), progress)?;
    let judged = scores.into_iter().zip(trials).map(|(score, &trial)| {
        let view = detector.judges_as(View::of(&trial.strokes));
        let held_out = by_view.iter().find(|it| Some(it.0) == view).map(|it| it.1.clone()).unwrap_or_default();
        Judged { trial, score, view, held_out }
    });
    Ok(judged.collect())
}

pub(super) fn catches(detector: &str, judged: &[Judged<'_>], false_alarm_rate: f64) -> Vec<Catch> {
    let is_caught = |it: &Judged<'_>| it.held_out.threshold(false_alarm_rate).is_some_and(|limit| it.score > limit);
    let cells = Family::ALL.into_iter().flat_map(|family| SWEEP_MS.map(|ms| (family, ms)));
    let catch = |(family, interval_ms): (Family, usize)| {
        let own: Vec<_> = judged.iter().filter(|it| it.trial.cell == Some((family, interval_ms))).collect();
        let paces: Vec<f64> =
            own.iter().filter_map(|it| mean(&Stroke::present(&it.trial.strokes, |it| it.interval))).collect();
        let (windows, caught, seconds_per_100_keys) =
            (own.len(), own.iter().filter(|it| is_caught(it)).count(), mean(&paces)? / 10.0 / family.useful_share());
        Some(Catch {
            detector: detector.to_owned(),
            family: family.name().to_owned(),
            interval_ms,
            windows,
            caught,
            seconds_per_100_keys,
        })
    };
    cells.filter_map(catch).collect()
}
