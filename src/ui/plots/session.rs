//! A saved session on the timeline, with its conditions, labels and events as strips.

use eframe::egui::{PopupAnchor, Tooltip, Ui};

use super::{FeatureChoice, ScoreTrace, Segment, Strip, Timeline, TimelineOptions, window_detail};
use crate::injection::Alert;
use crate::label::{LabelledSpan, Labelling};
use crate::report::Ink;
use crate::timing::{Exclusion, GapCause, Instrument, Marks, Micros, Outcome, Prompt, SECOND, micros, seconds};
use crate::ui::theme::{Palette, palette};
use crate::workflow::SessionView;

pub struct SessionTimeline {
    view: SessionView,
    timeline: Timeline,
    /// The spans of the labellings last shown, so that a frame does not label again.
    labelled: Vec<(Labelling, Vec<LabelledSpan>)>,
}

#[derive(Default)]
pub struct SessionOptions<'a> {
    /// Each is shown as a strip, under its title.
    pub labellings: &'a [(&'a str, Labelling)],
    pub features: FeatureChoice,
    pub score: Option<&'a ScoreTrace>,
    /// Other sessions, drawn as if they had started with this one.
    pub overlays: &'a [SessionTimeline],
    /// A window to shade while the pointer is on none.
    pub marked_us: Option<(Micros, Micros)>,
    pub selectable: bool,
}

impl SessionTimeline {
    pub fn new(view: SessionView) -> Self {
        let mut timeline = Timeline::default();
        timeline.catch_up(&view.session().recording, &view.track);
        Self { view, timeline, labelled: Vec::new() }
    }

    pub fn overlay_ink(place: usize) -> Ink {
        Ink::category(place + 1).solid()
    }

    fn start(&self) -> f64 {
        seconds(self.view.session().recording.marks.span_us().0)
    }

    /// `zoom` is the seconds on show, once the user has zoomed. Gives the seconds that were just selected by dragging.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        zoom: &mut Option<(f64, f64)>,
        options: SessionOptions<'_>,
    ) -> Option<(f64, f64)> {
        let (mut strips, start, colours) = (self.strips(options.labellings, palette(ui)), self.start(), palette(ui));
        for (place, other) in options.overlays.iter().enumerate() {
            let (session, ahead_us) = (other.view.session(), micros(other.start() - start));
            let (title, colour) =
                (format!("{} / {}", session.participant, session.name), colours.ink(Self::overlay_ink(place)));
            let blocks = Strip::of_blocks(&session.recording.marks, colours).segments.into_iter();
            let segments =
                blocks.map(|it| Segment { span_us: (it.span_us.0 - ahead_us, it.span_us.1 - ahead_us), colour, ..it });
            strips.insert(place + 1, Strip { title, segments: segments.collect() });
        }
        let (session, track) = (self.view.session(), &self.view.track);
        let (keys, marks) = (&session.recording.keys, &session.recording.marks);
        let whole_us =
            (marks.span_us().0, marks.prompts.iter().map(|it| it.closed_us).fold(marks.span_us().1, Micros::max));
        let excluded: Vec<_> = session.exclusions.iter().map(|it| it.span_us.unwrap_or(whole_us)).collect();
        let overlays = options.overlays.iter().enumerate();
        let overlays: Vec<_> = overlays
            .map(|(place, it)| (&it.timeline, it.start() - start, colours.ink(Self::overlay_ink(place).faint(0.85))))
            .collect();
        let other_ends = options
            .overlays
            .iter()
            .map(|it| seconds(it.view.session().recording.marks.span_us().1) - it.start() + start);
        let whole = (start, other_ends.fold(seconds(whole_us.1), f64::max));
        // Features are drawn at the end of their window, so the pointer is on the window that ends there.
        let hovered = self.timeline.cursor.and_then(|at| {
            let window = track.windows.get(track.windows.partition_point(|it| seconds(it.span_us(keys).1) < at))?;
            (seconds(window.span_us(keys).0) <= at).then_some(window)
        });
        let timeline_options = TimelineOptions {
            strips: &strips,
            window_us: hovered.map(|window| window.span_us(keys)).or(options.marked_us),
            features: options.features,
            score: options.score,
            overlays: &overlays,
            excluded_us: &excluded,
            selectable: options.selectable,
            follow: None,
        };
        let selected = self.timeline.show(ui, whole, zoom, timeline_options);
        if let Some(window) = hovered.filter(|_| self.timeline.cursor.is_some()) {
            let tooltip = Tooltip::always_open(
                ui.ctx().clone(),
                ui.layer_id(),
                ui.make_persistent_id("window"),
                PopupAnchor::Pointer,
            );
            tooltip.gap(18.0).show(|ui| window_detail::show(ui, &session.recording, track, window));
        }
        selected
    }

    fn strips(&mut self, labellings: &[(&str, Labelling)], colours: &Palette) -> Vec<Strip> {
        let (session, mut earlier) = (self.view.session(), std::mem::take(&mut self.labelled));
        let marks = &session.recording.marks;
        let mut strips = vec![Strip::of_blocks(marks, colours)];
        for (title, labelling) in labellings {
            let known =
                earlier.iter().position(|(known, _)| known == labelling).map(|place| earlier.swap_remove(place).1);
            let spans = known.unwrap_or_else(|| self.view.label_spans(labelling));
            let segment = |span: &LabelledSpan| Segment {
                span_us: span.span_us,
                text: labelling.strategy.class_name(span.label).to_owned(),
                colour: colours.label(span.label),
            };
            strips.push(Strip { title: (*title).to_owned(), segments: spans.iter().map(segment).collect() });
            self.labelled.push((labelling.clone(), spans));
        }
        let others = [
            Strip::of_forms(marks, colours),
            Strip::of_events(marks, colours),
            Strip::of_alerts(&self.view.alerts, colours),
            Strip::of_exclusions(&session.exclusions, marks, colours),
        ];
        strips.extend(others.into_iter().filter(|strip| !strip.segments.is_empty()));
        strips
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

    /// A rating reaches back over the typing that it rates, which gives its number room.
    fn of_forms(marks: &Marks, colours: &Palette) -> Self {
        let together = marks.prompts.chunk_by(|a, b| {
            !marks.blocks.iter().any(|block| (a.at_us()..b.at_us()).contains(&block.start_us))
                && b.at_us() - a.closed_us < 5 * SECOND
        });
        let mut previous_us = Micros::MIN;
        let segments = together.map(|prompts| {
            let text = |prompt: &Prompt| {
                let name = if prompt.instrument == Instrument::Tlx { "TLX" } else { "Sleepiness" };
                match (prompt.score(), prompt.outcome) {
                    (Some(score), _) => format!("{name} {score:.0}"),
                    (_, Outcome::Skipped) => format!("{name} skipped"),
                    _ => format!("{name} missed"),
                }
            };
            let (at_us, closed_us) = (prompts[0].at_us(), prompts[prompts.len() - 1].closed_us);
            let block_us =
                marks.blocks.iter().map(|block| block.start_us).rfind(|&start_us| start_us < at_us).unwrap_or(at_us);
            let start_us = std::mem::replace(&mut previous_us, closed_us)
                .max(block_us)
                .max(prompts[0].period_us.map_or(Micros::MIN, |period| at_us - period));
            Segment {
                span_us: (start_us, at_us),
                text: prompts.iter().map(text).collect::<Vec<_>>().join(", "),
                colour: if prompts.iter().any(|it| it.score().is_some()) { colours.good } else { colours.muted },
            }
        });
        Self { title: "Ratings".to_owned(), segments: segments.collect() }
    }

    fn of_alerts(alerts: &[Alert], colours: &Palette) -> Self {
        let segment = |it: &Alert| Segment {
            span_us: (micros(it.start_ms / 1e3), micros(it.end_ms / 1e3)),
            text: format!("{}\n{}", it.heading(), it.reasons.join("\n")),
            colour: colours.danger,
        };
        Self { title: "Looks scripted".to_owned(), segments: alerts.iter().map(segment).collect() }
    }

    fn of_exclusions(exclusions: &[Exclusion], marks: &Marks, colours: &Palette) -> Self {
        let segment = |it: &Exclusion| Segment {
            span_us: it.span_us.unwrap_or(marks.span_us()),
            text: it.reason.clone(),
            colour: colours.danger,
        };
        Self { title: "Excluded".to_owned(), segments: exclusions.iter().map(segment).collect() }
    }

    /// Gaps, answers and notes.
    fn of_events(marks: &Marks, colours: &Palette) -> Self {
        // A prompt shows as itself, and its gap would print over it.
        let gaps = marks.gaps.iter().filter(|gap| gap.cause != GapCause::Prompt).map(|gap| Segment {
            span_us: (gap.start_us, gap.end_us),
            text: format!("Gap: {}", gap.cause.name()),
            colour: colours.muted,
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
        Self { title: "Events".to_owned(), segments: gaps.chain(answers).chain(notes).collect() }
    }
}
