//! Trees that tell one person's strokes, clicks and scrolling from other people's.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{FOLDS, Teacher};
use crate::error::require;
use crate::features::{BehaviourWindow, Gesture};
use crate::learn::Boosted;
use crate::stats::spread;
use crate::{Progress, Result};

/// More of the person's gestures than this teach little more. The others' are twice as many in all.
pub(super) const MOST_GESTURES: usize = 20_000;
/// No single gesture says more than this, in log odds.
const STRONGEST: f64 = 2.0;
const LEAST_LEAF_WEIGHT: f32 = 5.0;
/// Strokes, clicks and scrolling. Clicks depend least on the task.
const KIND_WEIGHTS: [f32; 3] = [1.0, 1.5, 1.0];
/// The folds take turns in runs of up to this many windows, so that every model sees every sitting.
const LONGEST_TURN: usize = 60;

/// One model for each part of the enrolment that was left out. Later windows get their mean.
#[derive(Serialize, Deserialize)]
pub(super) struct GestureTrees([Boosted; FOLDS]);

fn gestures_of<'a>(windows: impl IntoIterator<Item = &'a BehaviourWindow>) -> Vec<&'a Gesture> {
    windows.into_iter().flat_map(|window| &window.gestures).collect()
}

/// What the gestures of one window say. Above 0 is for another person.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Testimony {
    pub gestures: u32,
    /// Their log odds, summed.
    pub odds: f32,
    /// Gestures of one kind in one window are much alike, so each kind's sum counts over the root of its number.
    pub weight: f32,
}

fn testify(models: &[Boosted], windows: &[&BehaviourWindow]) -> Vec<Testimony> {
    let gestures = gestures_of(windows.iter().copied());
    let by_model: Vec<Vec<f64>> = models.iter().map(|model| model.score(&gestures)).collect();
    let mean = |place: usize| by_model.iter().map(|scores| scores[place]).sum::<f64>() / models.len() as f64;
    let mut each = (0..gestures.len()).map(|place| mean(place).clamp(-STRONGEST, STRONGEST) as f32);
    let of_window = |window: &&BehaviourWindow| {
        let mut kinds = [(0.0_f32, 0.0_f32); KIND_WEIGHTS.len()];
        for (gesture, odds) in window.gestures.iter().zip(each.by_ref()) {
            let (sum, count) = &mut kinds[(gesture[0] as usize).min(KIND_WEIGHTS.len() - 1)];
            (*sum, *count) = (*sum + odds, *count + 1.0);
        }
        let weighed = kinds.iter().zip(KIND_WEIGHTS).map(|((sum, count), weight)| weight * sum / count.max(1.0).sqrt());
        Testimony {
            gestures: window.gestures.len() as u32,
            odds: kinds.iter().map(|it| it.0).sum(),
            weight: weighed.sum(),
        }
    };
    windows.iter().map(of_window).collect()
}

impl GestureTrees {
    /// Also gives each window's testimony under a model that was fitted without it.
    pub(super) fn fit(
        windows: &[&BehaviourWindow],
        teachers: &[&Teacher],
        progress: &Progress,
    ) -> Result<(Self, Vec<Testimony>)> {
        let fold_of = |window: usize| window / (windows.len() / (2 * FOLDS)).clamp(1, LONGEST_TURN) % FOLDS;
        let part = |is_in: &dyn Fn(usize) -> bool| {
            (0..windows.len()).filter(|&it| is_in(fold_of(it))).map(|it| windows[it]).collect::<Vec<_>>()
        };
        let fit = |place: usize| {
            progress.check()?;
            let own = gestures_of(part(&|fold| fold != place));
            require!(
                !own.is_empty(),
                "The pointer was used in only a small part of the enrolment. Use it throughout, or choose `ensemble`."
            );
            let own: Vec<&Gesture> = spread(own.len(), MOST_GESTURES).map(|at| own[at]).collect();
            // Each model starts elsewhere among the others' gestures, so that together they see more of them.
            let sample = |teacher: &&'_ Teacher| -> Vec<Gesture> {
                let all = &teacher.gestures;
                spread(all.len(), 2 * MOST_GESTURES / teachers.len()).map(|at| all[(at + place) % all.len()]).collect()
            };
            let others: Vec<Gesture> = teachers.iter().flat_map(sample).collect();
            let model = [Boosted::fit(&own, &others.iter().collect::<Vec<_>>(), LEAST_LEAF_WEIGHT)?];
            let held_out = testify(&model, &part(&|fold| fold == place)).into_iter();
            progress.step().map(|()| (model, held_out))
        };
        let (models, mut by_fold): (Vec<_>, Vec<_>) =
            (0..FOLDS).into_par_iter().map(fit).collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let held_out = (0..windows.len()).filter_map(|window| by_fold[fold_of(window)].next()).collect();
        let mut models = models.into_iter().flatten();
        Ok((Self(std::array::from_fn(|_| models.next().expect("each fold has one"))), held_out))
    }

    pub(super) fn testify(&self, windows: &[&BehaviourWindow]) -> Vec<Testimony> {
        testify(&self.0, windows)
    }
}
