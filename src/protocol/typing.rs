//! A typing step in keylab's own window: its passage, and the number prompts that interrupt it.

use super::subtraction::Counter;
use super::{Counting, NumberPrompt, Protocol, Step, SubtractionMode};
use crate::timing::{Answer, AnswerKind, Micros, SECOND};

#[derive(Clone, Debug)]
pub(super) struct Task {
    pub counter: Option<Counter>,
    pub passage: Option<usize>,
    /// The typing time between prompts, where there are any.
    period_us: Option<Micros>,
    next_prompt_us: Micros,
    asked_us: Option<Micros>,
}

impl Task {
    pub(super) fn new(protocol: &Protocol, step: &Step, seed: u64) -> Option<Self> {
        let typed = protocol.subtractions().find(|subtraction| subtraction.mode == SubtractionMode::Typed);
        let (counter, prompts) = match step.typing()?.subtraction {
            Some(own) if own.mode == SubtractionMode::Spoken => {
                (Some(Counter::new(AnswerKind::Spoken, own.by, seed)), None)
            }
            Some(own) => (Some(Counter::new(AnswerKind::Typed, own.by, seed)), Some(own)),
            // Baseline steps are interrupted just as often, so that interruption cannot pass for load.
            None => (typed.map(|_| Counter::new(AnswerKind::Copied, 0, seed)), typed),
        };
        let period_us = prompts.map(|subtraction| Micros::from(subtraction.every_seconds) * SECOND);
        Some(Self { counter, passage: None, period_us, next_prompt_us: 0, asked_us: None })
    }

    /// Starts the wait for the next prompt, on the step's own clock.
    pub(super) fn type_on(&mut self, elapsed_us: Micros) {
        self.next_prompt_us = self.period_us.map_or(Micros::MAX, |period_us| elapsed_us + period_us);
    }

    pub(super) fn advance(&mut self, now_us: Micros, elapsed_us: Micros) {
        if self.asked_us.is_none() && elapsed_us >= self.next_prompt_us {
            self.asked_us = Some(now_us);
        }
    }

    pub(super) fn prompt(&self) -> Option<NumberPrompt> {
        let counter = self.counter.as_ref().filter(|_| self.asked_us.is_some())?;
        Some(match counter.kind {
            AnswerKind::Copied => NumberPrompt::Copy(counter.expected()),
            _ => NumberPrompt::Subtract { from: counter.start(), by: counter.by },
        })
    }

    /// Judges the answer to the open prompt, if there is one.
    pub(super) fn answer(&mut self, given: u32, now_us: Micros, elapsed_us: Micros) -> Option<Answer> {
        let asked_us = self.asked_us.take()?;
        self.type_on(elapsed_us);
        Some(self.counter.as_mut()?.judge(Some(given), Some(asked_us), now_us))
    }

    pub(super) fn spoken(&mut self) -> Option<&mut Counter> {
        self.counter.as_mut().filter(|counter| counter.kind == AnswerKind::Spoken)
    }

    pub(super) fn counting(&self) -> Option<Counting> {
        let counter = self.counter.as_ref()?;
        let (correct, wrong) = counter.totals();
        Some(Counting {
            kind: counter.kind,
            by: counter.by,
            start: counter.start(),
            expected: counter.expected(),
            correct,
            wrong,
        })
    }
}
