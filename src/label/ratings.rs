//! Labels from NASA-TLX and sleepiness ratings.

use super::{Label, Labelling};
use crate::stats::median;
use crate::timing::{Block, Instrument, Micros, Prompt, Recording, Session};

/// The typing that one rating speaks for.
pub(super) struct RatedSpan {
    pub start_us: Micros,
    pub end_us: Micros,
    pub label: Label,
}

fn prompts(recording: &Recording, instrument: Instrument) -> impl Iterator<Item = &Prompt> {
    recording.marks.prompts.iter().filter(move |prompt| prompt.instrument == instrument)
}

impl Labelling {
    /// A rating reaches back to the previous prompt of its kind, answered or not, to the start of the
    /// last block, or by one prompt period, whichever is nearest.
    pub(super) fn rated_spans(&self, recording: &Recording, person: &[Session]) -> Vec<RatedSpan> {
        let Some(instrument) = self.strategy.instrument() else { return Vec::new() };
        let all_prompts = person.iter().flat_map(|session| prompts(&session.recording, instrument));
        let own_median = median(&mut all_prompts.filter_map(Prompt::score).collect::<Vec<_>>());
        let is_load = |score: f64| match instrument {
            Instrument::Tlx if self.cut_at_median => own_median.is_some_and(|median| score > median),
            Instrument::Tlx => score >= self.workload_cut,
            Instrument::Sleepiness => score >= f64::from(self.sleepiness_cut),
        };
        let label = |prompt: &Prompt| Some(if is_load(prompt.score()?) { Label::Load } else { Label::Rest });
        let mut previous_us = Micros::MIN;
        let spans = prompts(recording, instrument).filter_map(|prompt| {
            let end_us = prompt.at_us();
            let since_us = std::mem::replace(&mut previous_us, end_us);
            let block = recording.marks.blocks.iter().rfind(|block| block.start_us < end_us)?;
            let start_us =
                since_us.max(block.start_us).max(prompt.period_us.map_or(Micros::MIN, |period| end_us - period));
            Some(RatedSpan { start_us, end_us, label: label(prompt)? })
        });
        let mut spans: Vec<RatedSpan> = spans.collect();
        if let Some(block) = recording.marks.blocks.last().filter(|block| previous_us < block.start_us) {
            let label = asked_on_resuming(recording, person, instrument).and_then(label);
            spans.extend(label.map(|label| RatedSpan { start_us: block.start_us, end_us: block.end_us, label }));
        }
        spans
    }
}

/// The form that rates the last block of `recording`, where a run was cut off there and then resumed.
fn asked_on_resuming<'a>(recording: &Recording, person: &'a [Session], instrument: Instrument) -> Option<&'a Prompt> {
    let place = person.iter().position(|session| std::ptr::eq(&session.recording, recording))?;
    let next = &person.get(place + 1).filter(|next| next.resumed)?.recording;
    let prompt = prompts(next, instrument).next().filter(|prompt| prompt.period_us.is_none())?;
    let step_of = |recording: &Recording, block: &Block| {
        recording.marks.steps.iter().rfind(|step| step.start_us <= block.start_us).map(|step| step.step)
    };
    let own_step = step_of(recording, recording.marks.blocks.last()?);
    next.marks
        .blocks
        .iter()
        .filter(|block| block.start_us < prompt.at_us())
        .all(|block| step_of(next, block) == own_step)
        .then_some(prompt)
}
