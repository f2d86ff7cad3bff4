//! Everything on a recording's time axis that is not a keystroke.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Micros, Probe, Prompt, SECOND};

/// Each list is in time order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    pub blocks: Vec<Block>,
    /// Gaps never overlap.
    pub gaps: Vec<Gap>,
    pub prompts: Vec<Prompt>,
    pub answers: Vec<Answer>,
    pub responses: Vec<Response>,
    pub notes: Vec<Note>,
    pub steps: Vec<StepMark>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub probes: Vec<Probe>,
    /// The passages shown, by their place in the protocol's list.
    pub passages: Vec<usize>,
    /// Where keys came from, from each moment on.
    pub sources: Vec<(Micros, KeySource)>,
}

impl Marks {
    fn answers_in(&self, block: &Block) -> &[Answer] {
        let start = self.answers.partition_point(|answer| answer.at_us < block.start_us);
        &self.answers[start..self.answers.partition_point(|answer| answer.at_us <= block.end_us).max(start)]
    }

    /// Whether the block's prompts asked only to copy a number, as the control for subtraction.
    pub fn answers_are_copied(&self, block: &Block) -> bool {
        self.answers_in(block).iter().any(|answer| answer.kind == AnswerKind::Copied)
    }

    /// The block's answers, scored one by one or entered as totals.
    pub fn answer_totals(&self, block: &Block) -> Option<Totals> {
        let count =
            |correct: bool| self.answers_in(block).iter().filter(|answer| answer.correct == correct).count() as u32;
        block
            .totals
            .or(Some(Totals { correct: count(true), wrong: count(false) })
                .filter(|totals| *totals != Totals::default()))
    }

    /// The last block to have begun by then.
    pub fn block_at(&self, at_us: Micros) -> Option<&Block> {
        self.blocks[..self.blocks.partition_point(|block| block.start_us <= at_us)].last()
    }

    pub fn has_gap_between(&self, from_us: Micros, to_us: Micros) -> bool {
        self.gaps.get(self.gaps.partition_point(|gap| gap.end_us <= from_us)).is_some_and(|gap| gap.start_us < to_us)
    }

    /// The first and last moment of the blocks.
    pub fn span_us(&self) -> (Micros, Micros) {
        (self.blocks.first().map_or(0, |block| block.start_us), self.blocks.last().map_or(0, |block| block.end_us))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum KeySource {
    /// The system-wide hook, stamped in a process that draws nothing.
    Hook,
    /// The window's own events, which wait while a frame is drawn.
    Window,
}

/// A stretch of typing under one condition. No window crosses its edge.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub name: String,
    pub condition: Option<String>,
    pub kind: BlockKind,
    pub start_us: Micros,
    pub end_us: Micros,
    /// Its rows of the session's keys.
    pub keys: Range<usize>,
    /// The edit distance between the passage and its copy, over the longer length.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy_error: Option<f64>,
    /// Spoken answers that were counted by hand and entered after the block.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub totals: Option<Totals>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum BlockKind {
    #[default]
    Task,
    /// Ordinary work in other programs.
    Everyday,
    Practice,
    /// Sets the person's baseline.
    Calibration,
    /// An attempt that the experimenter ran again.
    Repeated,
}

impl BlockKind {
    pub const ALL: [Self; 5] = [Self::Task, Self::Everyday, Self::Practice, Self::Calibration, Self::Repeated];

    pub fn name(self) -> &'static str {
        ["task", "everyday", "practice", "calibration", "repeated"][self as usize]
    }

    /// In everyday typing, a break of over a minute starts a new piece of work.
    pub fn is_parted_by(self, interval_us: Micros) -> bool {
        self == Self::Everyday && interval_us > 60 * SECOND
    }

    /// Whether its windows may take a label.
    pub fn is_analysed(self) -> bool {
        matches!(self, Self::Task | Self::Everyday)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub correct: u32,
    pub wrong: u32,
}

/// Time in which typing was not heard. An interval that spans it is dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gap {
    pub start_us: Micros,
    pub end_us: Micros,
    pub cause: GapCause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GapCause {
    Prompt,
    Pause,
    LostFocus,
    Sleep,
    /// The source of keys stopped.
    NoCapture,
    Erased,
    /// Part of the journal could not be read.
    Damage,
}

impl GapCause {
    pub fn name(self) -> &'static str {
        match self {
            Self::Prompt => "prompt",
            Self::Pause => "pause",
            Self::LostFocus => "lost focus",
            Self::Sleep => "sleep",
            Self::NoCapture => "no capture",
            Self::Erased => "erased",
            Self::Damage => "damaged journal",
        }
    }
}

/// One answer in serial subtraction, or to the prompt that matches it in a baseline step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub kind: AnswerKind,
    /// When the prompt appeared. Spoken answers have none.
    pub asked_us: Option<Micros>,
    pub at_us: Micros,
    pub expected: u32,
    pub given: Option<u32>,
    pub correct: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AnswerKind {
    Spoken,
    Typed,
    Copied,
}

/// The answer to one question of a questionnaire: a listed choice or a number, never free text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Response {
    pub at_us: Micros,
    pub question: String,
    pub value: String,
}

/// The experimenter's remark on a moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub at_us: Micros,
    pub text: String,
}

/// One visit to a step of the protocol as run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StepMark {
    pub step: usize,
    pub start_us: Micros,
    /// Missing for the step during which a recording was cut off.
    pub end: Option<(Micros, StepEnd)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StepEnd {
    Completed,
    Skipped,
    Repeated,
    EndedEarly,
    /// The participant did not consent.
    Declined,
}
