//! The ways to divide a study into folds.

use std::collections::BTreeSet;

use rand::prelude::*;
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use super::{Fold, Person, Pick, Sample};
use crate::detect::Detector;
use crate::label::Label;

const PERSONAL_TRAINING_SHARE: f64 = 0.75;
const INNER_FOLDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    People,
    Personal,
    Sessions,
    /// Nothing is trained: everyone is tested on a saved detector.
    Saved,
}

impl Split {
    /// Above this, people are tested in [`Self::FOLDS_OF_PEOPLE`] groups and not one by one.
    pub const MOST_PEOPLE_ONE_BY_ONE: usize = 30;
    pub const FOLDS_OF_PEOPLE: usize = 10;
    /// Those that train.
    pub const ALL: [Self; 3] = [Self::People, Self::Personal, Self::Sessions];

    pub fn name(self) -> &'static str {
        match self {
            Self::People => "people",
            Self::Personal => "personal",
            Self::Sessions => "sessions",
            Self::Saved => "saved",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::People => "Each person is tested on a model of the other people.",
            Self::Personal => "Each person is tested on a model of the first 75% of their own rest typing.",
            Self::Sessions => "Each session is tested on a model of that person's other sessions.",
            Self::Saved => "Each person is tested on a saved detector, which was trained on other sessions.",
        }
    }

    /// Whether the detector trains on load windows too. The personal split tests the very blocks that it trains on,
    /// where any drift between them would be learnt as load. So there, only a detector that cannot do without does.
    pub fn trains_on_load(self, detector: &Detector) -> bool {
        if self == Self::Personal { detector.needs_positives } else { detector.supervised }
    }

    /// Folds that test everyone who has both classes. They train on rest windows alone, unless `with_load`.
    pub fn folds(self, people: &[Person], with_load: bool, seed: u64) -> Vec<Fold> {
        let mut tested: Vec<usize> = (0..people.len())
            .filter(|&person| people[person].has(Label::Rest) && people[person].has(Label::Load))
            .collect();
        let trains = |label: Label| with_load || label == Label::Rest;
        let everything = |person: usize| Pick::of(people, person, |_| true);
        match self {
            Self::Saved => {
                tested.iter().map(|&person| Fold::keeping_train(people, Vec::new(), vec![everything(person)])).collect()
            }
            Self::People => {
                let count =
                    if tested.len() > Self::MOST_PEOPLE_ONE_BY_ONE { Self::FOLDS_OF_PEOPLE } else { tested.len() };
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
                let fold = |test: Pick| {
                    let person = &people[test.person];
                    let sitting = |sample: &Sample| person.sittings[sample.session];
                    let tested: BTreeSet<usize> = test.samples.iter().map(|&it| sitting(&person.samples[it])).collect();
                    let train = Pick::of(people, test.person, |it| !tested.contains(&sitting(it)) && trains(it.label));
                    Fold::keeping_train(people, vec![train], vec![test])
                };
                let tests = |&person: &usize| {
                    session_tests(&people[person]).into_iter().map(move |samples| Pick { person, samples })
                };
                tested.iter().flat_map(tests).map(fold).collect()
            }
        }
    }
}

/// The samples of each test of one person's sittings. Every test holds both classes, since scores of two
/// models do not compare: ranking one's rest against another's load finds an AUC of 0.68 in noise.
fn session_tests(person: &Person) -> Vec<Vec<usize>> {
    let all: Vec<usize> = (0..person.samples.len()).collect();
    let sitting = |sample: &usize| person.sittings[person.samples[*sample].session];
    let (mut tests, mut rest, mut load) = (Vec::new(), Vec::new(), Vec::new());
    for samples in all.chunk_by(|a, b| sitting(a) == sitting(b)) {
        let has = |label: Label| samples.iter().any(|&sample| person.samples[sample].label == label);
        match (has(Label::Rest), has(Label::Load)) {
            (true, true) => &mut tests,
            (true, false) => &mut rest,
            (false, _) => &mut load,
        }
        .push(samples.to_vec());
    }
    // Sittings of one class are shared out among those of the other. Rest with no such partner only trains.
    let (hosts, guests) = match (rest.len(), load.len()) {
        (_, 0) => return tests,
        (0, _) => (std::mem::take(&mut tests), load),
        (rests, loads) if rests >= loads => (rest, load),
        _ => (load, rest),
    };
    let count = hosts.len();
    let pieces: Vec<&[usize]> = guests
        .iter()
        .enumerate()
        .flat_map(|(place, guest)| {
            let own = (count.max(guests.len()) + place) / guests.len();
            (0..own).map(move |part| &guest[guest.len() * part / own..guest.len() * (part + 1) / own])
        })
        .collect();
    for (place, mut samples) in hosts.into_iter().enumerate() {
        samples.extend(dealt(&pieces, place, count).copied().flatten());
        samples.sort_unstable();
        tests.push(samples);
    }
    tests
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
