//! One person's forests and gesture trees, with their limits.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::calibration::{HOURS_PER_FALSE_LOCK, calibrate};
use super::ensemble::{Ensemble, Excess};
use super::gesture_trees::{GestureTrees, MOST_GESTURES};
use super::{FOLDS, Limits, Reading, Testimony};
use crate::error::{refusal, require};
use crate::features::{BehaviourWindow, Gesture};
use crate::stats::spread;
use crate::timing::{Block, Marks, ParticipantId, Session};
use crate::words::{count, no_such, same_name};
use crate::{Progress, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BehaviourKind {
    /// The ensemble, and trees that learn from other people.
    Gestures,
    Ensemble,
}

impl BehaviourKind {
    pub const ALL: [Self; 2] = [Self::Gestures, Self::Ensemble];

    pub fn name(self) -> &'static str {
        ["gestures", "ensemble"][self as usize]
    }

    pub fn named(name: &str) -> Result<Self> {
        Self::ALL
            .into_iter()
            .find(|kind| same_name(kind.name(), name.trim()))
            .ok_or_else(|| refusal!("{}", no_such("pointer model", name, Self::ALL.map(Self::name))))
    }

    pub fn summary(self) -> &'static str {
        match self {
            Self::Gestures => "Trees that tell this person's strokes, clicks and scrolling from other people's.",
            Self::Ensemble => "Isolation forests on twelve features of every ten seconds. It needs no other people.",
        }
    }
}

/// What a session's condition says of its use. One that is there to be tested is never learnt from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Enrol,
    Owner,
    Impostor,
    Unnamed,
}

impl Part {
    pub fn of(marks: &Marks) -> Self {
        Self::of_blocks(&marks.blocks)
    }

    pub fn of_blocks<'a>(blocks: impl IntoIterator<Item = &'a Block> + Copy) -> Self {
        let has =
            |name: &str| blocks.into_iter().filter_map(|it| it.condition.as_deref()).any(|it| same_name(it, name));
        let names = [
            ("impostor", Self::Impostor),
            ("imposter", Self::Impostor),
            ("owner", Self::Owner),
            ("enrol", Self::Enrol),
            ("enroll", Self::Enrol),
        ];
        names.into_iter().find(|it| has(it.0)).map_or(Self::Unnamed, |it| it.1)
    }

    pub fn is_for_testing(self) -> bool {
        matches!(self, Self::Owner | Self::Impostor)
    }
}

/// How many different windows count toward an enrolment.
pub fn good_windows<'a>(windows: impl IntoIterator<Item = &'a BehaviourWindow>) -> usize {
    windows.into_iter().filter(|it| it.is_good()).map(|it| it.values.map(f64::to_bits)).collect::<HashSet<_>>().len()
}

/// Another person, as some of their gestures.
pub struct Teacher {
    pub id: ParticipantId,
    pub(super) gestures: Vec<Gesture>,
}

impl Teacher {
    pub const MOST: usize = 30;
    const FEWEST_GESTURES: usize = 100;

    /// Nothing, if they used the pointer too little.
    pub fn new<'a>(id: &ParticipantId, windows: impl IntoIterator<Item = &'a BehaviourWindow>) -> Option<Self> {
        let all: Vec<&Gesture> = windows.into_iter().flat_map(|window| &window.gestures).collect();
        let gestures = spread(all.len(), MOST_GESTURES).map(|place| *all[place]).collect();
        (all.len() >= Self::FEWEST_GESTURES).then(|| Self { id: id.clone(), gestures })
    }

    pub fn of(sessions: &[Session]) -> Option<Self> {
        let open = sessions.iter().filter(|session| !Part::of(&session.recording.marks).is_for_testing());
        Self::new(&sessions.first()?.participant, &open.flat_map(BehaviourWindow::all).collect::<Vec<_>>())
    }
}

#[derive(Serialize, Deserialize)]
pub struct BehaviourModel {
    ensemble: Ensemble,
    trees: Option<GestureTrees>,
    pub limits: Limits,
    /// The enrolment's sessions, as read by models that were fitted without each window.
    pub held_out: Vec<Vec<Reading>>,
}

impl BehaviourModel {
    pub const FEWEST_WINDOWS: usize = 50;
    pub const HOURS_PER_FALSE_LOCK: f64 = HOURS_PER_FALSE_LOCK;
    /// How often fitting steps its progress, where there are teachers.
    pub const STEPS: usize = FOLDS;

    /// Without teachers, it is the ensemble alone.
    pub fn fit(
        sessions: &[Vec<BehaviourWindow>],
        teachers: &[&Teacher],
        seed: u64,
        progress: &Progress,
    ) -> Result<Self> {
        let windows: Vec<&BehaviourWindow> = sessions.iter().flatten().collect();
        let good = good_windows(windows.iter().copied());
        require!(
            good >= Self::FEWEST_WINDOWS,
            "The enrolment has {}, and a profile needs {}: about ten minutes of steady work with keys and pointer.",
            count(good, "good window"),
            Self::FEWEST_WINDOWS
        );
        let (ensemble, excess) = Ensemble::fit(&evidence(&windows), seed, progress)?;
        let (trees, testimony) =
            (!teachers.is_empty()).then(|| GestureTrees::fit(&windows, teachers, progress)).transpose()?.unzip();
        let mut readings = readings(excess, testimony).into_iter();
        let held_out: Vec<Vec<Reading>> =
            sessions.iter().map(|it| readings.by_ref().take(it.len()).collect()).collect();
        Ok(Self { limits: calibrate(&held_out, ensemble.flagging(), seed), ensemble, trees, held_out })
    }

    pub fn kind(&self) -> BehaviourKind {
        if self.trees.is_some() { BehaviourKind::Gestures } else { BehaviourKind::Ensemble }
    }

    /// Each reading depends on its own window alone.
    pub fn read(&self, windows: &[BehaviourWindow], progress: &Progress) -> Result<Vec<Reading>> {
        let windows: Vec<&BehaviourWindow> = windows.iter().collect();
        let excess = self.ensemble.excess(&evidence(&windows), progress)?;
        Ok(readings(excess, self.trees.as_ref().map(|trees| trees.testify(&windows))))
    }

    /// The limits that the same forests would have without the trees.
    pub fn limits_without_gestures(&self, seed: u64) -> Limits {
        let held_out: Vec<_> = self.held_out.iter().map(|session| Reading::without_gestures(session)).collect();
        calibrate(&held_out, self.ensemble.flagging(), seed)
    }

    pub fn judges_probes(&self) -> bool {
        self.ensemble.has(BehaviourWindow::FIRST_PROBE_FEATURE)
    }

    pub fn is_sound(&self) -> bool {
        self.ensemble.is_sound()
    }
}

fn evidence(windows: &[&BehaviourWindow]) -> Vec<[f64; 12]> {
    windows.iter().map(|window| window.evidence()).collect()
}

fn readings(excess: Vec<Excess>, testimony: Option<Vec<Testimony>>) -> Vec<Reading> {
    let testimony = testimony.into_iter().flatten().chain(std::iter::repeat(Testimony::default()));
    excess.into_iter().zip(testimony).map(|(excess, testimony)| Reading { excess, testimony }).collect()
}

impl Reading {
    /// Over all the gestures of some windows.
    pub fn mean_odds(readings: &[Self]) -> Option<f32> {
        let gestures: u32 = readings.iter().map(|it| it.testimony.gestures).sum();
        (gestures > 0).then(|| readings.iter().map(|it| it.testimony.odds).sum::<f32>() / gestures as f32)
    }

    pub fn without_gestures(readings: &[Self]) -> Vec<Self> {
        readings.iter().map(|it| Self { testimony: Testimony::default(), ..*it }).collect()
    }
}
