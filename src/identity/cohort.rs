//! What other people's typing teaches about telling typists apart.
//!
//! It learns how one person's windows vary, and measures in units of that. A window then counts as the
//! enrolled person's to the extent that it points their way more than it does that of its nearest rivals.

use linfa_linalg::cholesky::Cholesky;
use ndarray::{Array1, Array2, ArrayView1, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{KeyWindow, Typing, habits};
use crate::error::{refusal, require};
use crate::features::Stroke;
use crate::simd::{dot, vectorised};
use crate::stats::spread;
use crate::{Progress, Result};

/// More of one person's keys than this teach little more.
const KEYS_PER_PERSON: usize = 6000;
/// Added to each variance, as a share of their mean, since a cohort has few windows for so many cells.
const SHRINKAGE: f64 = 0.5;
const NEAREST_RIVALS: usize = 5;
/// In a small cohort, the nearest rivals are one in this many.
const PEOPLE_PER_RIVAL: usize = 4;
/// Where a person stands for a stranger or an owner.
const WINDOWS_PER_PERSON: usize = 20;
const HELD_OUT_ONE_IN: usize = 5;
const ENOUGH_OWNERS: usize = 36;
/// Fewer later windows than this cannot set a threshold.
const FEWEST_LATER_WINDOWS: usize = 40;

/// The way in which typists vary, and where each of them stands.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cohort {
    prior: Array1<f32>,
    centre: Array1<f32>,
    /// The rows of the Cholesky factor of the within-person covariance, each up to its diagonal.
    factor: Vec<Array1<f32>>,
    /// The direction of each person, as if they had enrolled.
    rivals: Array2<f32>,
    /// Some of their windows as [`Self::read`] gives them, with the person's own direction left out of the rivals.
    #[serde(skip)]
    strangers: Vec<Array1<f32>>,
}

pub(super) fn direction(vector: ArrayView1<'_, f32>) -> Array1<f32> {
    &vector / vector.dot(&vector).sqrt().max(f32::MIN_POSITIVE)
}

impl Cohort {
    pub const FEWEST_PEOPLE: usize = 5;
    pub const MOST_PEOPLE: usize = 150;
    /// Fewer keys than this, or than four windows, tell too little of how a person varies.
    const FEWEST_KEYS: usize = 300;

    pub fn can_learn_from(person: &Typing, size: usize) -> bool {
        person.keys() >= Self::FEWEST_KEYS && person.starts(0..KEYS_PER_PERSON, size, size).nth(3).is_some()
    }

    /// Everyone must pass [`Self::can_learn_from`]. Each stands as a rival with their first `enrolled_keys`.
    pub fn fit(people: &[&Typing], size: usize, enrolled_keys: usize, progress: &Progress) -> Result<Self> {
        require!(people.len() >= Self::FEWEST_PEOPLE, "A cohort needs {} people.", Self::FEWEST_PEOPLE);
        let stride = size.div_ceil(2);
        let count = |windows: Vec<KeyWindow>| windows.iter().map(|it| habits::count(&it.strokes)).collect::<Vec<_>>();
        let counts: Vec<_> =
            people.par_iter().map(|person| count(person.windows(0..KEYS_PER_PERSON, size, stride))).collect();
        let width = habits::width();
        let prior = habits::prior(counts.iter().flatten().fold(Array1::zeros(width), |sum, counts| sum + counts));
        let shape_all = |counts: Vec<Array1<f32>>| {
            let mut shapes = Array2::zeros((counts.len(), width));
            shapes
                .rows_mut()
                .into_iter()
                .zip(&counts)
                .for_each(|(mut row, it)| row.assign(&habits::shape(it.view(), &prior)));
            shapes
        };
        let shapes: Vec<Array2<f32>> = counts.into_par_iter().map(shape_all).collect();
        let mean = |rows: ndarray::ArrayView2<'_, f32>| rows.mean_axis(Axis(0)).unwrap_or_else(|| Array1::zeros(width));
        let scatter = |own: &Array2<f32>| {
            let centred = own - mean(own.view());
            progress.check().map(|()| centred.t().dot(&centred))
        };
        // Summed in order, so that the result is the same on any number of threads.
        let mut within = Array2::<f32>::zeros((width, width));
        for some in shapes.chunks(8) {
            some.par_iter().map(scatter).collect::<Result<Vec<_>>>()?.iter().for_each(|part| within += part);
        }
        let mut within = within.mapv(f64::from) / shapes.iter().map(Array2::nrows).sum::<usize>() as f64;
        let floor = (SHRINKAGE * within.diag().sum() / width as f64).max(1e-9);
        within.diag_mut().mapv_inplace(|variance| variance + floor);
        let lower = within.cholesky().map_err(|error| refusal!("The cohort's covariance is unusable: {error}."))?;
        let factor = (0..width).map(|row| lower.slice(ndarray::s![row, ..=row]).mapv(|value| value as f32)).collect();

        let enrolled = (enrolled_keys.saturating_sub(size) / stride + 1).max(1);
        let means: Vec<_> =
            shapes.iter().map(|own| mean(own.slice(ndarray::s![..enrolled.min(own.nrows()), ..]))).collect();
        let centre = means.iter().fold(Array1::<f32>::zeros(width), |sum, own| sum + own) / means.len() as f32;
        let mut cohort =
            Self { prior, centre, factor, rivals: Array2::zeros((means.len(), width)), strangers: Vec::new() };
        for (place, own) in means.into_iter().enumerate() {
            let rival = direction(cohort.whiten(own).view());
            cohort.rivals.row_mut(place).assign(&rival);
        }
        let sample = |(person, own): (usize, &Array2<f32>)| {
            let rows = spread(own.nrows(), WINDOWS_PER_PERSON);
            rows.map(|row| cohort.place(own.row(row).to_owned(), Some(person))).collect::<Vec<_>>()
        };
        Ok(Self { strangers: shapes.par_iter().enumerate().flat_map_iter(sample).collect(), ..cohort })
    }

    /// What owners score some time after they enrolled, which an enrolment alone cannot show. A cohort is too
    /// kind to its own people, so each is scored by one that leaves them out. Each owner gives as many scores, however
    /// much they typed, as a false-alarm rate is a mean over people. There are none where they typed too little in all.
    pub fn later_scores(
        people: &[&Typing],
        size: usize,
        enrolled_keys: usize,
        progress: &Progress,
    ) -> Result<Option<Vec<f64>>> {
        let mut by_owner: Vec<Vec<f64>> = Vec::new();
        let has_later = |person: &&Typing| person.starts(enrolled_keys..usize::MAX, size, size).next().is_some();
        let (owners, others): (Vec<&Typing>, Vec<&Typing>) = people.iter().copied().partition(has_later);
        let per_round = people.len().div_ceil(HELD_OUT_ONE_IN).min(people.len().saturating_sub(Self::FEWEST_PEOPLE));
        for (round, held_out) in owners
            .chunks(per_round.max(1))
            .enumerate()
            .take_while(|it| per_round > 0 && it.0 * per_round < ENOUGH_OWNERS)
        {
            let (before, after) = (&owners[..round * per_round], &owners[round * per_round + held_out.len()..]);
            let cohort = Self::fit(&[before, after, &others].concat(), size, enrolled_keys, progress)?;
            let score = |person: &&Typing| {
                let read = |first: usize| cohort.read(&person.window(first, size).strokes);
                let enrolled = person.starts(0..enrolled_keys, size, size.div_ceil(2)).map(read);
                let own = Self::aim(enrolled.fold(Array1::zeros(habits::width() + 1), |sum, row| sum + row).view());
                let later: Vec<usize> = person.starts(enrolled_keys..usize::MAX, size, size).collect();
                let sample = spread(later.len(), WINDOWS_PER_PERSON);
                sample.map(|place| Self::margin(read(later[place]).view(), own.view())).collect::<Vec<_>>()
            };
            by_owner.par_extend(held_out.par_iter().map(score));
        }
        let is_enough = by_owner.iter().map(Vec::len).sum::<usize>() >= FEWEST_LATER_WINDOWS;
        let evened =
            by_owner.iter().flat_map(|own| (0..WINDOWS_PER_PERSON).map(|it| own[it * own.len() / WINDOWS_PER_PERSON]));
        Ok(is_enough.then(|| evened.collect()))
    }

    /// A person's direction, from the sum of their windows as they were read.
    pub(super) fn aim(sum: ArrayView1<'_, f32>) -> Array1<f32> {
        direction(sum.slice(ndarray::s![..-1]))
    }

    /// How much more a window that has been read points toward its nearest rivals than in the direction `own`.
    pub(super) fn margin(row: ArrayView1<'_, f32>, own: ArrayView1<'_, f32>) -> f64 {
        let vector = row.slice(ndarray::s![..-1]);
        f64::from(row[row.len() - 1] - vector.dot(&own) / vector.dot(&vector).sqrt().max(f32::MIN_POSITIVE))
    }

    pub fn people(&self) -> usize {
        self.rivals.nrows()
    }

    /// Whether its parts fit one another, as those of a changed file might not.
    pub(super) fn is_sound(&self) -> bool {
        let widths = [self.prior.len(), self.centre.len(), self.factor.len(), self.rivals.ncols()];
        widths == [habits::width(); 4] && self.factor.iter().enumerate().all(|(row, it)| it.len() == row + 1)
    }

    pub(super) fn strangers(&self) -> &[Array1<f32>] {
        &self.strangers
    }

    fn whiten(&self, shape: Array1<f32>) -> Array1<f32> {
        let mut vector = (shape - &self.centre).to_vec();
        vectorised(
            #[inline(always)]
            || {
                for (row, factor) in self.factor.iter().filter_map(Array1::as_slice).enumerate() {
                    vector[row] = (vector[row] - dot(&factor[..row], &vector[..row])) / factor[row];
                }
            },
        );
        vector.into()
    }

    /// A window in units of how people vary, followed by its mean cosine with its nearest rivals.
    pub(super) fn read(&self, strokes: &[Stroke]) -> Array1<f32> {
        self.place(habits::shape(habits::count(strokes).view(), &self.prior), None)
    }

    fn place(&self, shape: Array1<f32>, without: Option<usize>) -> Array1<f32> {
        let vector = self.whiten(shape);
        let cosines = self.rivals.dot(&direction(vector.view())).into_iter().enumerate();
        let mut cosines: Vec<f32> = cosines.filter(|(rival, _)| Some(*rival) != without).map(|it| it.1).collect();
        cosines.sort_unstable_by(|a, b| b.total_cmp(a));
        cosines.truncate((self.people() / PEOPLE_PER_RIVAL).clamp(1, NEAREST_RIVALS));
        vector.into_iter().chain([cosines.iter().sum::<f32>() / cosines.len() as f32]).collect()
    }
}
