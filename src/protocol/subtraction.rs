//! Serial subtraction, and the copy-this-number prompts that match it in baseline steps.

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;

use crate::timing::{Answer, AnswerKind, Micros};

/// Judges each answer against the one given before it, so that one slip is one error.
#[derive(Clone, Debug)]
pub(super) struct Counter {
    pub kind: AnswerKind,
    pub by: u32,
    rng: Pcg64Mcg,
    state: State,
    earlier: Vec<State>,
}

#[derive(Clone, Copy, Debug)]
struct State {
    last: u32,
    /// `last` is a start that the participant has yet to subtract from.
    fresh: bool,
    correct: u32,
    wrong: u32,
}

impl Counter {
    pub(super) fn new(kind: AnswerKind, by: u32, seed: u64) -> Self {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let state = State { last: random_start(&mut rng), fresh: true, correct: 0, wrong: 0 };
        Self { kind, by, rng, state, earlier: Vec::new() }
    }

    /// The number that the participant must be shown, if they cannot know it.
    pub(super) fn start(&self) -> Option<u32> {
        self.state.fresh.then_some(self.state.last)
    }

    pub(super) fn expected(&self) -> u32 {
        if self.kind == AnswerKind::Copied { self.state.last } else { self.state.last - self.by }
    }

    pub(super) fn totals(&self) -> (u32, u32) {
        (self.state.correct, self.state.wrong)
    }

    /// `given` is missing where an answer was wrong but not noted, or never came.
    pub(super) fn judge(&mut self, given: Option<u32>, asked_us: Option<Micros>, at_us: Micros) -> Answer {
        let expected = self.expected();
        let correct = given == Some(expected);
        self.earlier.push(self.state);
        let last = given.unwrap_or(expected);
        let fresh = self.kind == AnswerKind::Copied || last <= self.by;
        self.state = State {
            last: if fresh { random_start(&mut self.rng) } else { last },
            fresh,
            correct: self.state.correct + u32::from(correct),
            wrong: self.state.wrong + u32::from(!correct),
        };
        Answer { kind: self.kind, asked_us, at_us, expected, given, correct }
    }

    /// Takes back the last answer, if there is one.
    pub(super) fn undo(&mut self) -> bool {
        self.earlier.pop().map(|state| self.state = state).is_some()
    }
}

fn random_start(rng: &mut Pcg64Mcg) -> u32 {
    rng.random_range(800..=999)
}
