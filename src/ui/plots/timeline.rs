//! Strips, intervals and features, stacked on one time axis that zooms and pans.

use eframe::egui::{Align2, Color32, FontId, Rect, Sense, Stroke, Ui, pos2, vec2};

use super::row::{Row, TICK_WIDTH, TITLE_WIDTH, TimeAxis};
use super::series::Series;
use super::steering::{NARROWEST_SECONDS, Steering, time_at};
use super::{ScoreTrace, Strip, axes};
use crate::features::{FeatureSet, Shift, Track};
use crate::timing::{Micros, PointerEvent, PointerKind, Recording, SECOND, seconds};
use crate::ui::theme::{palette, strong_font};
use crate::words::clock;

const STRIP_HEIGHT: f32 = 20.0;
const AXIS_HEIGHT: f32 = 16.0;
const ROW_GAP: f32 = 4.0;
const LEAST_ROW_HEIGHT: f32 = 32.0;
/// How many times as tall as a feature's row these are.
const INTERVAL_ROWS: f32 = 2.5;
const SCORE_ROWS: f32 = 1.6;

/// Which of the rhythm features have a row.
pub type FeatureChoice = [bool; 7];

#[derive(Clone, Copy, Default)]
pub struct TimelineOptions<'a> {
    pub strips: &'a [Strip],
    /// Shows these seconds, and takes no zooming.
    pub follow: Option<(f64, f64)>,
    /// The window to shade.
    pub window_us: Option<(Micros, Micros)>,
    pub features: FeatureChoice,
    pub score: Option<&'a ScoreTrace>,
    /// Other sessions, each with the seconds by which its clock is ahead.
    pub overlays: &'a [(&'a Timeline, f64, Color32)],
    pub excluded_us: &'a [(Micros, Micros)],
    /// Whether dragging with Shift, or with the other button, selects a span.
    pub selectable: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Timeline {
    /// The logarithm of each interval, then each feature.
    series: Vec<Series>,
    /// For each second: how far the pointer went, and its clicks and scrolls.
    pointer: [Series; 2],
    pointer_seen: usize,
    intervals_seen: usize,
    windows_seen: usize,
    /// The moment at which the pointer rested on the series in the last frame.
    pub cursor: Option<f64>,
    steering: Steering,
}

impl Timeline {
    /// Takes in what the track has gained since the last call.
    pub fn catch_up(&mut self, recording: &Recording, track: &Track) {
        self.series.resize_with(1 + track.values.ncols(), Series::default);
        let (time, ends) = (|key: usize| seconds(recording.keys[key].press_us), &track.intervals.end_keys);
        for interval in self.intervals_seen..ends.len() {
            let joined = interval > 0 && ends[interval - 1] + 1 == ends[interval];
            self.series[0].push(
                time(ends[interval]),
                (track.intervals.lengths_us[interval] / 1e3).max(1.0).log10(),
                joined,
            );
        }
        for window in self.windows_seen..track.windows.len() {
            let last_key = track.windows[window].last_key;
            let joined = window > 0 && track.windows[window - 1].last_key + 1 == last_key;
            for (series, &value) in self.series[1..].iter_mut().zip(track.values.row(window)) {
                series.push(time(last_key), value, joined);
            }
        }
        (self.intervals_seen, self.windows_seen) = (ends.len(), track.windows.len());
        self.follow_pointer(&recording.pointer);
    }

    /// The last second waits, as it may yet grow. Idle seconds are drawn at zero.
    fn follow_pointer(&mut self, events: &[PointerEvent]) {
        let second = |event: &PointerEvent| event.at_us.div_euclid(SECOND);
        for own in events[self.pointer_seen..].chunk_by(|a, b| second(a) == second(b)) {
            let Some(next) = events.get(self.pointer_seen + own.len()) else { break };
            let places: Vec<[f64; 2]> = events[self.pointer_seen.saturating_sub(1)..self.pointer_seen + own.len()]
                .iter()
                .filter_map(PointerEvent::place)
                .collect();
            let distance = places.array_windows().map(|[from, to]| Shift::between(*from, *to).length()).sum();
            let acts = own.iter().filter(|it| it.kind == PointerKind::Press || it.kind.is_scroll()).count() as f64;
            let (now, then) = (second(&own[0]) as f64, second(next) as f64);
            for (series, value) in self.pointer.iter_mut().zip([distance, acts]) {
                series.push(now + 0.5, value, self.pointer_seen > 0);
                [now + 1.5, then - 0.5]
                    .into_iter()
                    .filter(|_| then > now + 1.0)
                    .for_each(|at| series.push(at, 0.0, true));
            }
            self.pointer_seen += own.len();
        }
    }

    fn rows<'a>(&'a self, ui: &Ui, options: &TimelineOptions<'a>) -> Vec<(f32, Row<'a>)> {
        let colours = palette(ui);
        let row = |place: usize, title: &'a str, unit: &'a str, meaning: &'a str| {
            let overlay =
                |&(other, ahead, colour): &(&'a Self, f64, Color32)| Some((other.series.get(place)?, ahead, colour));
            let (series, overlays) = (self.series.get(place)?, options.overlays.iter().filter_map(overlay).collect());
            Some(Row {
                title,
                unit,
                meaning,
                is_log: false,
                usual: &[],
                threshold: None,
                series,
                colour: colours.accent,
                overlays,
            })
        };
        let intervals = row(0, "Interval", "ms, log scale", "The time from each press to the next.").map(|row| {
            let colour = if options.overlays.is_empty() { colours.text.gamma_multiply(0.8) } else { colours.accent };
            (INTERVAL_ROWS, Row { is_log: true, usual: &[1.7, 3.0], colour, ..row })
        });
        let score = options.score.and_then(|it| {
            let (series, colour, overlays) = (&it.series, colours.ink(it.ink), Vec::new());
            Some((
                SCORE_ROWS,
                Row {
                    usual: it.usual,
                    threshold: it.threshold,
                    series,
                    colour,
                    overlays,
                    ..row(0, &it.title, if it.is_stale { "(out of date)" } else { it.unit }, it.meaning)?
                },
            ))
        });
        let chosen = FeatureSet::Rhythm.features().iter().enumerate().filter(|(place, _)| options.features[*place]);
        let features = chosen.filter_map(|(place, it)| Some((1.0, row(place + 1, it.title, it.unit, it.meaning)?)));
        let about = [
            ("Pointer", "px/s", "How far the pointer moved in each second."),
            ("Clicks, scrolls", "a second", "Button presses and turns of the wheel."),
        ];
        let pointer = self.pointer.iter().zip(about).filter(|_| self.pointer_seen > 0).filter_map(
            |(series, (title, unit, meaning))| {
                Some((1.0, Row { series, usual: &[0.0], overlays: Vec::new(), ..row(0, title, unit, meaning)? }))
            },
        );
        let has_keys = self.intervals_seen > 0 || self.pointer_seen == 0;
        intervals
            .filter(|_| has_keys)
            .into_iter()
            .chain(score)
            .chain(features.filter(|_| has_keys))
            .chain(pointer)
            .collect()
    }

    /// Fills the space that is left. `whole` is the seconds that the recording spans, and `zoom` those on
    /// show once the user has zoomed. Gives the seconds that were just selected.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        whole: (f64, f64),
        zoom: &mut Option<(f64, f64)>,
        options: TimelineOptions<'_>,
    ) -> Option<(f64, f64)> {
        let heights: Vec<f32> = self.rows(ui, &options).iter().map(|row| row.0).collect();
        let fixed =
            options.strips.len() as f32 * (STRIP_HEIGHT + ROW_GAP) + AXIS_HEIGHT + heights.len() as f32 * ROW_GAP;
        let units: f32 = heights.iter().sum();
        let unit = ((ui.available_height() - fixed) / units.max(1.0)).floor().max(LEAST_ROW_HEIGHT);
        let (frame, _) = ui.allocate_exact_size(vec2(ui.available_width(), fixed + units * unit), Sense::hover());
        let area = frame.with_min_x(frame.left() + TITLE_WIDTH + TICK_WIDTH);

        let whole = (whole.0, whole.1.max(whole.0 + NARROWEST_SECONDS));
        let (view, selected) = match options.follow {
            Some(view) => (view, None),
            None => {
                let response = ui.interact(area, ui.make_persistent_id("timeline"), Sense::click_and_drag());
                let selected =
                    options.selectable.then(|| self.steering.select(ui, &response, zoom.unwrap_or(whole))).flatten();
                (self.steering.steer(ui, &response, whole, zoom), selected)
            }
        };
        let pointer = ui.rect_contains_pointer(area).then(|| ui.input(|input| input.pointer.hover_pos())).flatten();
        let cursor = pointer.map(|pointer| time_at(pointer.x, area, view));
        let time =
            TimeAxis { view, ticks: axes::time_ticks(view, area.width()), cursor, is_live: options.follow.is_some() };

        let mut top = frame.top();
        let mut next_rect = |height: f32| {
            top += height + ROW_GAP;
            Rect::from_x_y_ranges(area.x_range(), top - height - ROW_GAP..=top - ROW_GAP)
        };
        let (colours, small) = (palette(ui), FontId::proportional(11.0));
        for strip in options.strips {
            let rect = next_rect(STRIP_HEIGHT);
            ui.painter_at(frame.with_max_x(area.left() - 6.0)).text(
                pos2(frame.left(), rect.center().y),
                Align2::LEFT_CENTER,
                &strip.title,
                strong_font(12.0),
                colours.text,
            );
            strip.paint(ui, rect, view);
        }
        let mut plots = Rect::NOTHING;
        for (height, row) in self.rows(ui, &options) {
            let rect = next_rect(height * unit);
            row.show(ui, rect, &time);
            plots |= rect;
        }
        let x = |at: f64| area.left() + ((at - view.0) / (view.1 - view.0)).clamp(-1.0, 2.0) as f32 * area.width();
        let in_seconds = |(from_us, to_us): (Micros, Micros)| (seconds(from_us), seconds(to_us));
        let shades = options.excluded_us.iter().map(|&span_us| (in_seconds(span_us), colours.danger));
        let shades = shades.chain(self.steering.selection.map(|(a, b)| ((a.min(b), a.max(b)), colours.danger)));
        for ((from, to), colour) in shades.chain(options.window_us.map(|span_us| (in_seconds(span_us), colours.accent)))
        {
            let rect = Rect::from_x_y_ranges(x(from)..=x(to).max(x(from) + 2.0), plots.y_range());
            ui.painter_at(plots).rect_filled(rect, 0, colours.wash(colour));
        }

        let axis = next_rect(AXIS_HEIGHT);
        ui.painter().text(
            pos2(frame.left(), axis.top()),
            Align2::LEFT_TOP,
            "Time (m:ss)",
            small.clone(),
            colours.muted,
        );
        for &tick in &time.ticks {
            let align = if x(tick) > area.right() - 16.0 { Align2::RIGHT_TOP } else { Align2::CENTER_TOP };
            ui.painter().text(pos2(x(tick), axis.top()), align, clock(tick), small.clone(), colours.muted);
        }
        if let Some(pointer) = pointer {
            ui.painter().vline(pointer.x, area.top()..=axis.top() - ROW_GAP, Stroke::new(1.0, colours.muted));
        }
        let is_resting = pointer.is_some_and(|it| plots.contains(it)) && !ui.input(|input| input.pointer.any_down());
        if std::mem::replace(&mut self.cursor, cursor.filter(|_| is_resting)) != self.cursor && !time.is_live {
            ui.ctx().request_repaint();
        }
        selected
    }
}
