//! A training set and a test set that share no keystroke.

use std::collections::HashMap;

use super::Person;
use crate::label::Label;

/// Some of one person's samples, in time order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pick {
    pub person: usize,
    pub samples: Vec<usize>,
}

impl Pick {
    pub(super) fn of(people: &[Person], person: usize, wanted: impl Fn(&super::Sample) -> bool) -> Self {
        let samples = people[person].samples.iter().enumerate().filter(|(_, sample)| wanted(sample));
        Self { person, samples: samples.map(|(index, _)| index).collect() }
    }

    pub(super) fn only(&self, people: &[Person], label: Label) -> Self {
        let samples = self.samples.iter().copied().filter(|&sample| people[self.person].samples[sample].label == label);
        Self { person: self.person, samples: samples.collect() }
    }
}

/// Its fields are private, and both ways to build one remove any overlap.
#[derive(Clone, Debug)]
pub struct Fold {
    train: Vec<Pick>,
    test: Vec<Pick>,
}

impl Fold {
    /// Drops the test windows that touch training.
    pub(super) fn keeping_train(people: &[Person], train: Vec<Pick>, test: Vec<Pick>) -> Self {
        Self { test: clear_of(people, test, &train), train }
    }

    /// Drops the training windows that touch the test.
    pub(super) fn keeping_test(people: &[Person], train: Vec<Pick>, test: Vec<Pick>) -> Self {
        Self { train: clear_of(people, train, &test), test }
    }

    pub fn train(&self) -> &[Pick] {
        &self.train
    }

    pub fn test(&self) -> &[Pick] {
        &self.test
    }
}

fn clear_of(people: &[Person], mut picks: Vec<Pick>, others: &[Pick]) -> Vec<Pick> {
    let mut by_person: HashMap<usize, Vec<&Pick>> = HashMap::new();
    others.iter().for_each(|other| by_person.entry(other.person).or_default().push(other));
    for pick in &mut picks {
        let Some(own) = by_person.get(&pick.person) else { continue };
        let (samples, taken) = (&people[pick.person].samples, own.iter().flat_map(|other| &other.samples));
        let taken =
            Footprint::new(taken.map(|&index| &samples[index]).map(|it| (it.session, it.first_key, it.last_key)));
        pick.samples
            .retain(|&index| !taken.touches(samples[index].session, samples[index].first_key, samples[index].last_key));
    }
    picks
}

/// The keys that some windows of one person cover, as disjoint `(session, first key, last key)` spans.
pub(super) struct Footprint(Vec<(usize, usize, usize)>);

impl Footprint {
    pub(super) fn new(windows: impl Iterator<Item = (usize, usize, usize)>) -> Self {
        let mut spans: Vec<_> = windows.collect();
        spans.sort_unstable();
        spans.dedup_by(|next, merged| {
            let overlaps = next.0 == merged.0 && next.1 <= merged.2;
            if overlaps {
                merged.2 = merged.2.max(next.2);
            }
            overlaps
        });
        Self(spans)
    }

    pub(super) fn touches(&self, session: usize, first_key: usize, last_key: usize) -> bool {
        let next = self.0.partition_point(|span| (span.0, span.2) < (session, first_key));
        self.0.get(next).is_some_and(|span| span.0 == session && span.1 <= last_key)
    }
}
