//! A saved session on the timeline, with its conditions, labels and events as strips.

use std::path::PathBuf;

use eframe::egui::Ui;

use super::{Segment, Strip, Timeline, TimelineOptions};
use crate::label::{Label, Labelling};
use crate::timing::{GapCause, Instrument, Marks, Micros, Outcome, seconds};
use crate::ui::theme::{Palette, palette};
use crate::workflow::SessionView;

type LabelSpans = Vec<(Micros, Micros, Label)>;

pub struct SessionTimeline {
    pub folder: PathBuf,
    view: SessionView,
    timeline: Timeline,
    /// The spans of the labellings last shown, so that a frame does not label again.
    labelled: Vec<(Labelling, LabelSpans)>,
}

impl SessionTimeline {
    pub fn new(folder: PathBuf, view: SessionView) -> Self {
        let mut timeline = Timeline::default();
        timeline.catch_up(&view.session().recording, &view.track);
        Self { folder, view, timeline, labelled: Vec::new() }
    }

    /// Keeps the zoom when the same session is computed again.
    pub fn looking_like(mut self, earlier: Option<&Self>) -> Self {
        self.timeline.view =
            earlier.filter(|earlier| earlier.folder == self.folder).and_then(|earlier| earlier.timeline.view);
        self
    }

    pub fn is_zoomed(&self) -> bool {
        self.timeline.view.is_some()
    }

    pub fn show_all(&mut self) {
        self.timeline.view = None;
    }

    /// Shows one strip of labels for each labelling.
    pub fn show(&mut self, ui: &mut Ui, labellings: &[(&str, Labelling)], intervals_only: bool) {
        let (marks, colours) = (&self.view.session().recording.marks, palette(ui));
        let mut earlier = std::mem::take(&mut self.labelled);
        let mut strips = vec![Strip::of_blocks(marks, colours)];
        for (title, labelling) in labellings {
            let known =
                earlier.iter().position(|(known, _)| known == labelling).map(|place| earlier.swap_remove(place).1);
            let spans = known.unwrap_or_else(|| self.view.label_spans(labelling));
            let segment = |&(from_us, to_us, label): &(Micros, Micros, Label)| Segment {
                span_us: (from_us, to_us),
                text: labelling.strategy.class_name(label).to_owned(),
                colour: colours.label(label),
            };
            strips.push(Strip { title: (*title).to_owned(), segments: spans.iter().map(segment).collect() });
            self.labelled.push((labelling.clone(), spans));
        }
        strips.extend(Some(Strip::of_events(marks, colours)).filter(|strip| !strip.segments.is_empty()));
        let (start_us, end_us) = marks.span_us();
        let end_us = marks.prompts.last().map_or(end_us, |prompt| end_us.max(prompt.closed_us));
        self.timeline.show(
            ui,
            (seconds(start_us), seconds(end_us)),
            TimelineOptions { strips: &strips, intervals_only, ..Default::default() },
        );
    }
}

impl Strip {
    fn of_blocks(marks: &Marks, colours: &Palette) -> Self {
        let segments = marks.blocks.iter().map(|block| {
            let repeated = if block.kind == crate::timing::BlockKind::Repeated { " (repeated)" } else { "" };
            let text = format!("{}{repeated}", block.condition.as_deref().unwrap_or("no condition"));
            Segment { span_us: (block.start_us, block.end_us), text, colour: colours.muted }
        });
        Self { title: "Blocks".to_owned(), segments: segments.collect() }
    }

    /// Gaps, forms, answers and notes.
    fn of_events(marks: &Marks, colours: &Palette) -> Self {
        // A prompt shows as itself, and its gap would print over it.
        let gaps = marks.gaps.iter().filter(|gap| gap.cause != GapCause::Prompt).map(|gap| Segment {
            span_us: (gap.start_us, gap.end_us),
            text: format!("Gap: {}", gap.cause.name()),
            colour: colours.muted,
        });
        let forms = marks.prompts.iter().map(|prompt| {
            let name = if prompt.instrument == Instrument::Tlx { "TLX" } else { "Sleepiness" };
            let text = match (prompt.score(), prompt.outcome) {
                (Some(score), _) => format!("{name} {score:.0}"),
                (_, Outcome::Skipped) => format!("{name} skipped"),
                _ => format!("{name} missed"),
            };
            Segment { span_us: (prompt.at_us(), prompt.closed_us), text, colour: colours.accent }
        });
        let answers = marks.answers.iter().map(|answer| {
            let (text, colour) =
                if answer.correct { ("Correct answer", colours.good) } else { ("Wrong answer", colours.danger) };
            Segment { span_us: (answer.at_us, answer.at_us), text: text.to_owned(), colour }
        });
        let notes = marks.notes.iter().map(|note| Segment {
            span_us: (note.at_us, note.at_us),
            text: format!("Note: {}", note.text),
            colour: colours.caution,
        });
        Self { title: "Events".to_owned(), segments: gaps.chain(forms).chain(answers).chain(notes).collect() }
    }
}
