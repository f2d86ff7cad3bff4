//! The ways to divide a study into folds.

use rand::prelude::*;
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use super::{Fold, Person, Pick, Sample};
use crate::label::Label;

/// Above this, people are tested in [`FOLDS_OF_PEOPLE`] groups and not one by one.
const MOST_PEOPLE_ONE_BY_ONE: usize = 30;
const FOLDS_OF_PEOPLE: usize = 10;
const PERSONAL_TRAINING_SHARE: f64 = 0.75;
const INNER_FOLDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    People,
    Personal,
    Sessions,
}

impl Split {
    pub const ALL: [Self; 3] = [Self::People, Self::Personal, Self::Sessions];

    pub fn name(self) -> &'static str {
        match self {
            Self::People => "people",
            Self::Personal => "personal",
            Self::Sessions => "sessions",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::People => "Each person is tested on a model of the other people.",
            Self::Personal => "Each person is tested on a model of the first 75% of their own rest typing.",
            Self::Sessions => "Each session is tested on a model of that person's other sessions.",
        }
    }

    /// Folds that test everyone who has both classes. One-class detectors train on rest windows alone.
    pub fn folds(self, people: &[Person], supervised: bool, seed: u64) -> Vec<Fold> {
        let mut tested: Vec<usize> = (0..people.len())
            .filter(|&person| people[person].has(Label::Rest) && people[person].has(Label::Load))
            .collect();
        let trains = |label: Label| supervised || label == Label::Rest;
        let everything = |person: usize| Pick::of(people, person, |_| true);
        match self {
            Self::People => {
                let count = if tested.len() > MOST_PEOPLE_ONE_BY_ONE { FOLDS_OF_PEOPLE } else { tested.len() };
                tested.shuffle(&mut Pcg64::seed_from_u64(seed));
                let mut groups: Vec<Vec<usize>> =
                    (0..count).map(|group| dealt(&tested, group, count).copied().collect()).collect();
                groups.iter_mut().for_each(|group| group.sort_unstable());
                groups.sort();
                let fold = |group: &Vec<usize>| {
                    let others = (0..people.len()).filter(|person| group.binary_search(person).is_err());
                    let train = others.map(|person| Pick::of(people, person, |sample| trains(sample.label)));
                    Fold::keeping_train(people, train.collect(), group.iter().copied().map(everything).collect())
                };
                groups.iter().map(fold).collect()
            }
            Self::Personal => {
                let fold = |&person: &usize| {
                    let classes = [Label::Rest, Label::Load].into_iter().filter(|&label| trains(label));
                    let early = classes.flat_map(|label| {
                        let mut samples = everything(person).only(people, label).samples;
                        samples.truncate((samples.len() as f64 * PERSONAL_TRAINING_SHARE) as usize);
                        samples
                    });
                    let mut samples: Vec<usize> = early.collect();
                    samples.sort_unstable();
                    Fold::keeping_train(people, vec![Pick { person, samples }], vec![everything(person)])
                };
                tested.iter().map(fold).collect()
            }
            Self::Sessions => {
                let sessions =
                    tested.iter().flat_map(|&person| (0..people[person].sessions.len()).map(move |it| (person, it)));
                let fold = |(person, session): (usize, usize)| {
                    let is_tested = |sample: &Sample| people[person].sittings[sample.session] == session;
                    let train = Pick::of(people, person, |sample| !is_tested(sample) && trains(sample.label));
                    Fold::keeping_train(people, vec![train], vec![Pick::of(people, person, is_tested)])
                };
                sessions.map(fold).filter(|fold| !fold.test()[0].samples.is_empty()).collect()
            }
        }
    }
}

/// What hand `hand` of `hands` is dealt.
fn dealt<T>(items: &[T], hand: usize, hands: usize) -> impl Iterator<Item = &T> {
    items.iter().skip(hand).step_by(hands)
}

/// Divides a training set again, to score rest windows that a model was not fitted on. It holds out
/// people where it has several, else sessions, else stretches of time.
pub(super) fn inner_folds(people: &[Person], train: &[Pick]) -> Vec<Fold> {
    let mut units: Vec<Pick> = train.iter().filter(|pick| !pick.samples.is_empty()).cloned().collect();
    if let [Pick { person, samples }] = &units[..] {
        let session = |sample: &usize| people[*person].samples[*sample].session;
        let mut parts: Vec<&[usize]> = samples.chunk_by(|a, b| session(a) == session(b)).collect();
        if parts.len() == 1 {
            parts = samples.chunks(samples.len().div_ceil(INNER_FOLDS)).collect();
        }
        units = parts.into_iter().map(|part| Pick { person: *person, samples: part.to_vec() }).collect();
    }
    let count = units.len().min(INNER_FOLDS);
    let fold = |hand: usize| {
        let kept = units.iter().enumerate().filter(|(unit, _)| unit % count != hand).map(|(_, pick)| pick.clone());
        let held_out = dealt(&units, hand, count).map(|pick| pick.only(people, Label::Rest));
        Fold::keeping_test(people, kept.collect(), held_out.collect())
    };
    (0..count).map(fold).collect()
}
