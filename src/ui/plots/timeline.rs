//! Strips, intervals and features, stacked on one time axis that zooms and pans.

use eframe::egui::{self, Align2, FontId, Key, Rect, Role, Sense, Stroke, Ui, UiBuilder, WidgetInfo, pos2, vec2};
use egui_plot::{Line, Plot, PlotBounds, Points, Span};

use super::series::Series;
use super::{Strip, axes};
use crate::features::{Feature, FeatureSet, Track};
use crate::timing::{Micros, Recording, seconds};
use crate::ui::theme::{palette, strong_font};
use crate::words::clock;

const TITLE_WIDTH: f32 = 112.0;
const TICK_WIDTH: f32 = 44.0;
const STRIP_HEIGHT: f32 = 20.0;
const AXIS_HEIGHT: f32 = 20.0;
const ROW_GAP: f32 = 4.0;
const LEAST_ROW_HEIGHT: f32 = 34.0;
/// The interval trace is this many times as tall as a feature's.
const INTERVAL_ROWS: f32 = 3.0;
const NARROWEST_SECONDS: f64 = 2.0;

const INTERVAL: Feature = Feature {
    name: "interval",
    title: "Interval",
    unit: "ms, log scale",
    meaning: "The time from each press to the next.",
};

#[derive(Clone, Copy, Default)]
pub struct TimelineOptions<'a> {
    pub strips: &'a [Strip],
    /// Shows these seconds, and takes no zooming.
    pub follow: Option<(f64, f64)>,
    /// The window to shade.
    pub window_us: Option<(Micros, Micros)>,
    pub intervals_only: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Timeline {
    /// The logarithm of each interval, then each feature.
    series: Vec<Series>,
    intervals_seen: usize,
    windows_seen: usize,
    /// The seconds on show, once the user has zoomed.
    pub view: Option<(f64, f64)>,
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
    }

    /// Fills the space that is left. `whole` is the seconds that the recording spans.
    pub fn show(&mut self, ui: &mut Ui, whole: (f64, f64), options: TimelineOptions<'_>) {
        let features = if options.intervals_only { &[] } else { FeatureSet::Rhythm.features() };
        let fixed = options.strips.len() as f32 * (STRIP_HEIGHT + ROW_GAP)
            + AXIS_HEIGHT
            + (1 + features.len()) as f32 * ROW_GAP;
        let rows = INTERVAL_ROWS + features.len() as f32;
        let row_height = ((ui.available_height() - fixed) / rows).floor().max(LEAST_ROW_HEIGHT);
        let (frame, _) = ui.allocate_exact_size(vec2(ui.available_width(), fixed + rows * row_height), Sense::hover());
        let area = frame.with_min_x(frame.left() + TITLE_WIDTH + TICK_WIDTH);

        let whole = (whole.0, whole.1.max(whole.0 + NARROWEST_SECONDS));
        let view = options.follow.unwrap_or_else(|| self.steer(ui, area, whole));
        let pointer = ui.rect_contains_pointer(area).then(|| ui.input(|input| input.pointer.hover_pos())).flatten();
        let cursor =
            pointer.map(|pointer| view.0 + f64::from((pointer.x - area.left()) / area.width()) * (view.1 - view.0));
        let row = Row {
            view,
            ticks: axes::time_ticks(view, area.width()),
            window_us: options.window_us,
            cursor,
            is_live: options.follow.is_some(),
        };

        let mut top = frame.top();
        let mut next_rect = |height: f32| {
            top += height + ROW_GAP;
            Rect::from_x_y_ranges(area.x_range(), top - height - ROW_GAP..=top - ROW_GAP)
        };
        for strip in options.strips {
            let rect = next_rect(STRIP_HEIGHT);
            ui.painter().text(
                pos2(frame.left(), rect.center().y),
                Align2::LEFT_CENTER,
                &strip.title,
                strong_font(12.0),
                palette(ui).text,
            );
            strip.paint(ui, rect, view);
        }
        for (place, (feature, series)) in std::iter::once(&INTERVAL).chain(features).zip(&self.series).enumerate() {
            row.show(ui, next_rect(if place == 0 { INTERVAL_ROWS * row_height } else { row_height }), feature, series);
        }

        let (axis, small) = (next_rect(AXIS_HEIGHT), FontId::proportional(11.0));
        ui.painter().text(
            pos2(frame.left(), axis.top()),
            Align2::LEFT_TOP,
            "Time (m:ss)",
            small.clone(),
            palette(ui).muted,
        );
        for &tick in &row.ticks {
            let x = area.left() + ((tick - view.0) / (view.1 - view.0)) as f32 * area.width();
            let align = if x > area.right() - 16.0 { Align2::RIGHT_TOP } else { Align2::CENTER_TOP };
            ui.painter().text(pos2(x, axis.top()), align, clock(tick), small.clone(), palette(ui).muted);
        }
        if let Some(pointer) = pointer {
            ui.painter().vline(pointer.x, area.top()..=axis.top() - ROW_GAP, Stroke::new(1.0, palette(ui).muted));
        }
    }

    /// Zooms and pans by mouse or keyboard, and gives the seconds to show.
    fn steer(&mut self, ui: &mut Ui, area: Rect, whole: (f64, f64)) -> (f64, f64) {
        let response = ui.interact(area, ui.make_persistent_id("timeline"), Sense::click_and_drag());
        let (from, to) = self.view.unwrap_or(whole);
        response.widget_info(|| {
            WidgetInfo::labeled(Role::Canvas, true, format!("Timeline from {} to {}", clock(from), clock(to)))
        });
        let (mut zoom, mut pan, mut anchor) = (1.0, -response.drag_delta().x / area.width(), 0.5);
        if let Some(pointer) =
            response.contains_pointer().then(|| ui.input(|input| input.pointer.hover_pos())).flatten()
        {
            let (scroll, pinch) =
                ui.input_mut(|input| (std::mem::take(&mut input.smooth_scroll_delta), input.zoom_delta()));
            (zoom, pan, anchor) = (
                pinch * (scroll.y / 150.0).exp(),
                pan - scroll.x / area.width(),
                (pointer.x - area.left()) / area.width(),
            );
        }
        if response.clicked() {
            response.request_focus();
        }
        if response.has_focus() {
            ui.memory_mut(|memory| {
                memory.set_focus_lock_filter(
                    response.id,
                    egui::EventFilter { horizontal_arrows: true, ..Default::default() },
                )
            });
            let presses =
                |keys: &[Key]| ui.input(|input| keys.iter().map(|&key| input.num_presses(key)).sum::<usize>()) as f32;
            zoom *= (presses(&[Key::Plus, Key::Equals]) - presses(&[Key::Minus])).exp2();
            pan += 0.2 * (presses(&[Key::ArrowRight]) - presses(&[Key::ArrowLeft]));
            ui.painter().rect_stroke(
                area.expand(2.0),
                4,
                Stroke::new(1.0, palette(ui).wash(palette(ui).accent)),
                egui::StrokeKind::Outside,
            );
        }
        if response.double_clicked() {
            self.view = None;
        } else if zoom != 1.0 || pan != 0.0 {
            let width = ((to - from) / f64::from(zoom)).max(NARROWEST_SECONDS).min(whole.1 - whole.0);
            let start = (from + f64::from(anchor) * (to - from - width) + f64::from(pan) * width)
                .min(whole.1 - width)
                .max(whole.0);
            self.view = (width < whole.1 - whole.0).then_some((start, start + width));
        }
        self.view.unwrap_or(whole)
    }
}

/// What all rows of one frame share.
struct Row {
    view: (f64, f64),
    ticks: Vec<f64>,
    window_us: Option<(Micros, Micros)>,
    /// The moment under the pointer. Its values, or else the newest live ones, stand under the titles.
    cursor: Option<f64>,
    is_live: bool,
}

impl Row {
    fn show(&self, ui: &mut Ui, rect: Rect, feature: &Feature, series: &Series) {
        let (colours, is_log) = (palette(ui), *feature == INTERVAL);
        let lines = series.lines(self.view, rect.width() as usize);
        let usual = if is_log { (1.7, 3.0) } else { (f64::MAX, f64::MIN) };
        let (least, most) =
            lines.iter().flatten().fold(usual, |(least, most), point| (least.min(point[1]), most.max(point[1])));
        let margin = (0.12 * (most - least)).max(0.01);
        let range = if least <= most { (least - margin, most + margin) } else { (0.0, 1.0) };
        let levels = match (is_log, lines.is_empty()) {
            (true, _) => axes::log_ticks(range),
            (false, false) => axes::round_ticks(
                (range.0 + margin / 2.0, range.1 - margin / 2.0),
                f64::from(rect.height() / 15.0).min(4.0),
            ),
            (false, true) => Vec::new(),
        };
        let number = |value: f64| axes::short(if is_log { 10_f64.powf(value).round() } else { value });

        let (painter, small) = (ui.painter(), FontId::proportional(11.0));
        let titles =
            Rect::from_x_y_ranges(rect.left() - TITLE_WIDTH - TICK_WIDTH..=rect.left() - TICK_WIDTH, rect.y_range());
        let read = self.cursor.map_or_else(|| series.newest().filter(|_| self.is_live), |at| series.nearest(at));
        let reading =
            read.map(|[_, value]| format!("{} {}", number(value), feature.unit.split(',').next().unwrap_or_default()));
        painter.text(titles.left_center(), Align2::LEFT_BOTTOM, feature.title, strong_font(12.0), colours.text);
        painter.text(
            titles.left_center() + vec2(0.0, 1.0),
            Align2::LEFT_TOP,
            reading.as_deref().unwrap_or(feature.unit),
            small.clone(),
            if reading.is_some() { colours.accent } else { colours.muted },
        );
        for &level in &levels {
            let y = rect.bottom() - ((level - range.0) / (range.1 - range.0)) as f32 * rect.height();
            painter.text(pos2(rect.left() - 6.0, y), Align2::RIGHT_CENTER, number(level), small.clone(), colours.muted);
        }
        painter.rect_stroke(rect, 4, Stroke::new(1.0, colours.border), egui::StrokeKind::Inside);
        let name = format!(
            "{} plot{}",
            feature.title,
            reading.map(|reading| format!(", {}", reading.trim())).unwrap_or_default()
        );
        let title =
            ui.interact(titles, ui.make_persistent_id(feature.name), Sense::hover()).on_hover_text(feature.meaning);
        title.widget_info(|| WidgetInfo::labeled(Role::Image, true, &name));

        let (times, levels) = (axes::grid(&self.ticks, self.view), axes::grid(&levels, range));
        let plot = Plot::new(feature.name)
            .width(rect.width())
            .height(rect.height())
            .min_size(vec2(1.0, 1.0))
            .sense(Sense::hover())
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_drag(false)
            .allow_boxed_zoom(false)
            .show_axes(false)
            .show_background(false)
            .show_x(false)
            .show_y(false)
            .grid_color(colours.border.gamma_multiply(0.7))
            .x_grid_spacer(move |_| times.clone())
            .y_grid_spacer(move |_| levels.clone());
        plot.show(&mut ui.new_child(UiBuilder::new().max_rect(rect)), |plot| {
            plot.set_plot_bounds(PlotBounds::from_min_max([self.view.0, range.0], [self.view.1, range.1]));
            if let Some((from_us, to_us)) = self.window_us.filter(|_| is_log) {
                plot.span(
                    Span::new(
                        if (seconds(to_us - from_us)) > 120.0 * (self.view.1 - self.view.0) / f64::from(rect.width()) {
                            "Current window"
                        } else {
                            ""
                        },
                        seconds(from_us)..=seconds(to_us),
                    )
                    .fill(colours.wash(colours.accent))
                    .border_width(0.0),
                );
            }
            let colour = if is_log { colours.text.gamma_multiply(0.8) } else { colours.accent };
            plot.points(Points::new("", Vec::from_iter(read)).radius(3.0).color(colour).allow_hover(false));
            for line in lines {
                match line.len() {
                    1 => plot.points(Points::new("", line).radius(1.2).color(colour).allow_hover(false)),
                    _ => plot.line(
                        Line::new("", line)
                            .allow_band(false)
                            .width(if is_log { 1.0 } else { 1.3 })
                            .color(colour)
                            .allow_hover(false),
                    ),
                }
            }
        });
    }
}
