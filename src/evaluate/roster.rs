//! Who is tested in the identity comparison, in which fold, and whom a cohort can learn from.

use rand::prelude::*;
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::{CompareSettings, LeftOut, Study};
use crate::error::require;
use crate::identity::{Cohort, Typing, Verifier};
use crate::words::grouped;
use crate::{Progress, Result};

pub(super) const FOLDS: usize = 5;

/// Who takes part, by their place in the study.
pub(super) struct Roster {
    /// Those who can be tested, in folds.
    pub folds: Vec<Vec<usize>>,
    /// Those whom a cohort can learn from, shuffled.
    pub teachers: Vec<usize>,
    /// Whether every fold leaves enough of them for a cohort.
    pub has_cohort: bool,
    /// How many are tested in a sitting that they also enrolled in.
    pub tested_where_enrolled: usize,
    pub left_out: Vec<LeftOut>,
}

impl Roster {
    pub(super) fn new(
        study: &impl Study,
        settings: &CompareSettings,
        enrol_keys: usize,
        progress: &Progress,
    ) -> Result<Self> {
        let (size, stride, seed) = (settings.windowing.size, settings.windowing.stride, settings.seed);
        progress.begin("Reading", study.people());
        let look = |person: usize| {
            let typing = Typing::of(study.sessions(person));
            let reason = match typing.keys() {
                _ if typing.sessions.iter().all(|session| session.is_excluded()) => Some("excluded".to_owned()),
                0 => Some("no typing with holds and key classes".to_owned()),
                keys if keys < enrol_keys + size => {
                    Some(format!("fewer than {} keys with holds", grouped(enrol_keys + size)))
                }
                _ if !can_test(&typing, enrol_keys, size, stride) => {
                    Some(format!("sessions or exclusions leave too few runs of {size} keys"))
                }
                _ => None,
            };
            let in_one_sitting = reason.is_none() && shares_a_sitting(&typing, enrol_keys, size);
            let absent =
                reason.map(|reason| typing.sessions.first().map(|it| LeftOut { id: it.participant.clone(), reason }));
            progress.step().map(|()| (absent, Cohort::can_learn_from(&typing, size), in_one_sitting))
        };
        let looked = (0..study.people()).into_par_iter().map(look).collect::<Result<Vec<_>>>()?;
        let mut order: Vec<usize> = (0..study.people()).collect();
        order.shuffle(&mut Pcg64::seed_from_u64(seed));
        let tested: Vec<usize> = order.iter().copied().filter(|&person| looked[person].0.is_none()).collect();
        let teachers: Vec<usize> = order.into_iter().filter(|&person| looked[person].1).collect();
        require!(
            tested.len() >= 2,
            "Comparing identity needs two people with {} keys that have holds and classes, and the project has {}. Add such typing, or enrol on fewer keys (--enrol-keys).",
            grouped(enrol_keys + size),
            tested.len()
        );
        let deal = |folds: usize| -> Vec<Vec<usize>> {
            (0..folds).map(|fold| tested.iter().copied().skip(fold).step_by(folds).collect()).collect()
        };
        let folds = deal(FOLDS.min(tested.len() / 2));
        let leaves_cohort = |fold: &Vec<usize>| {
            teachers.iter().filter(|it| !fold.contains(it)).take(Cohort::FEWEST_PEOPLE).count() == Cohort::FEWEST_PEOPLE
        };
        let has_cohort = folds.iter().all(leaves_cohort);
        let folds = if has_cohort { folds } else { deal(1) };
        let tested_where_enrolled = looked.iter().filter(|it| it.2).count();
        Ok(Self {
            folds,
            teachers,
            has_cohort,
            tested_where_enrolled,
            left_out: looked.into_iter().filter_map(|it| it.0.flatten()).collect(),
        })
    }
}

/// Whether there are enough windows to enrol on, and one after them.
pub(super) fn can_test(typing: &Typing, enrol_keys: usize, size: usize, stride: usize) -> bool {
    typing.starts(0..enrol_keys, size, stride).count() >= Verifier::FEWEST_WINDOWS
        && typing.starts(enrol_keys..usize::MAX, size, size).next().is_some()
}

/// Whether the first test window lies in the sitting in which the enrolment ended. The person [`can_test`].
fn shares_a_sitting(typing: &Typing, enrol_keys: usize, size: usize) -> bool {
    let session_of = |key: usize| typing.window(key, 1).session;
    typing.starts(enrol_keys..usize::MAX, size, size).next().is_some_and(|first| {
        typing.sessions[session_of(enrol_keys - 1) + 1..=session_of(first)].iter().all(|later| later.resumed)
    })
}
