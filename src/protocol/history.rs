//! What carries over from a participant's earlier sessions. It is read from their marks, so a crash loses none of it.

use serde::{Deserialize, Serialize};

use super::Step;
use crate::timing::{GapCause, Marks, Micros, Outcome, Rating, SECOND, StepEnd};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    pub tlx_weights: Option<[u8; 6]>,
    pub passages_seen: Vec<usize>,
}

impl History {
    /// `earlier` is oldest first.
    pub fn of<'a>(earlier: impl IntoIterator<Item = &'a Marks>) -> Self {
        let mut history = Self::default();
        for marks in earlier {
            history.passages_seen.extend(&marks.passages);
            for prompt in &marks.prompts {
                if let Outcome::Answered(Rating::Tlx(form)) = prompt.outcome {
                    history.tlx_weights = form.weights.or(history.tlx_weights);
                }
            }
        }
        history
    }
}

/// Where in its plan a run begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StartingPoint {
    pub step: usize,
    /// How much of that step is already done.
    pub elapsed_us: Micros,
}

impl StartingPoint {
    /// Where a run that began here and left these marks should go on, if anything of `plan` is left.
    pub fn after(self, marks: &Marks, plan: &[Step]) -> Option<Self> {
        let Some(last) = marks.steps.last() else { return Some(self) };
        let next = match last.end {
            Some((_, StepEnd::Completed | StepEnd::Skipped)) => Self { step: last.step + 1, elapsed_us: 0 },
            Some((_, StepEnd::Repeated | StepEnd::Declined)) => Self { step: last.step, elapsed_us: 0 },
            Some((_, StepEnd::EndedEarly)) | None => {
                let before_us = if marks.steps.len() == 1 { self.elapsed_us } else { 0 };
                let block = marks.blocks.last().filter(|block| block.start_us >= last.start_us);
                let typed_us = block.map_or(0, |block| {
                    let stops = marks.gaps.iter().filter(|gap| {
                        gap.start_us >= block.start_us && matches!(gap.cause, GapCause::Pause | GapCause::Sleep)
                    });
                    block.end_us - block.start_us - stops.map(|gap| gap.end_us - gap.start_us).sum::<Micros>()
                });
                let elapsed_us = before_us + typed_us.max(0);
                // It was cut off after its time was up, while it waited for totals.
                let is_over =
                    plan.get(last.step)?.seconds().is_some_and(|seconds| elapsed_us >= Micros::from(seconds) * SECOND);
                if is_over { Self { step: last.step + 1, elapsed_us: 0 } } else { Self { step: last.step, elapsed_us } }
            }
        };
        (next.step < plan.len()).then_some(next)
    }
}
