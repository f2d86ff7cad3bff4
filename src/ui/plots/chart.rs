//! A [`Chart`] in the window.

use eframe::egui::epaint::TextShape;
use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    self, Align, Align2, FontId, Layout, Rect, Response, RichText, Role, Sense, Stroke, Ui, UiBuilder, WidgetInfo,
    pos2, vec2,
};
use egui_plot::{
    Bar, BarChart, FilledArea, HoverPosition, Line, LineStyle, MarkerShape, Plot, PlotBounds, PlotTransform, PlotUi,
    Points,
};

use super::axes;
use crate::report::{Axis, Chart, Dash, Ink, Mark, Marker, Shape};
use crate::ui::dialog::Dialog;
use crate::ui::purpose::Purpose;
use crate::ui::theme::{Palette, palette};
use crate::ui::widgets::{card, icon_button, strong};
use crate::ui::{Action, icons};
use crate::words::list;

const TEXT_HEIGHT: f32 = 17.0;
const MOST_KEYS: usize = 16;

/// A plot as it was drawn.
pub struct Plotted {
    pub response: Response,
    pub transform: PlotTransform,
}

/// The chart with its title, its caption and a button that saves it.
pub fn chart_card(ui: &mut Ui, chart: Chart, height: f32, with_legend: bool, actions: &mut Vec<Action>) -> Plotted {
    card(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        let row = ui.horizontal(|ui| {
            ui.label(strong(&chart.title));
            let save = |ui: &mut Ui| icon_button(ui, icons::EXPORT, &format!("Save “{}” as a figure…", chart.title));
            ui.with_layout(Layout::right_to_left(Align::Center), save).inner
        });
        if with_legend {
            legend(ui, &chart);
        }
        let plotted = chart_plot(ui, &chart, height);
        ui.add(egui::Label::new(RichText::new(&chart.caption).small().weak()).wrap());
        if row.inner.clicked() {
            let name = format!("{}.pdf", chart.name);
            actions.push(Dialog::beside_project(Purpose::Figure(Box::new(chart)), name));
        }
        plotted
    })
}

fn legend(ui: &mut Ui, chart: &Chart) {
    let entries = |ui: &mut Ui| {
        for mark in chart.legend().take(MOST_KEYS) {
            let text = ui.painter().layout_no_wrap(mark.key.clone(), FontId::proportional(11.5), palette(ui).text);
            let (rect, _) = ui.allocate_exact_size(vec2(33.0 + text.size().x, 14.0), Sense::hover());
            paint_sample(ui, rect.with_max_x(rect.left() + 22.0), mark);
            ui.painter().galley(rect.left_top() + vec2(27.0, 0.0), text, palette(ui).text);
        }
    };
    if chart.legend().next().is_some() {
        ui.scope(|ui| {
            ui.spacing_mut().interact_size.y = 14.0;
            ui.horizontal_wrapped(entries);
        });
    }
}

/// A short piece of a series' line, as its key.
pub fn ink_sample(ui: &mut Ui, ink: Ink) {
    let (rect, _) = ui.allocate_exact_size(vec2(24.0, 12.0), Sense::hover());
    paint_sample(ui, rect, &Mark::line("", ink, Vec::new(), 2.4));
}

fn paint_sample(ui: &Ui, rect: Rect, mark: &Mark) {
    let (colour, ends) = (palette(ui).ink(mark.ink.faint(1.0)), [rect.left_center(), rect.right_center()]);
    let stroke = Stroke::new(2.2, colour);
    let polygon = |corners: &[[f32; 2]]| {
        let corners = corners.iter().map(|&[x, y]| rect.center() + vec2(x, y));
        vec![egui::Shape::convex_polygon(corners.collect(), colour, Stroke::NONE)]
    };
    ui.painter().extend(match (&mark.shape, line_style(mark.ink), mark.ink.marker) {
        (Shape::Points { .. }, _, Marker::Circle) => vec![egui::Shape::circle_filled(rect.center(), 4.0, colour)],
        (Shape::Points { .. }, _, Marker::Diamond) => polygon(&[[0.0, -5.0], [5.0, 0.0], [0.0, 5.0], [-5.0, 0.0]]),
        (Shape::Points { .. }, _, Marker::Triangle) => polygon(&[[0.0, -5.0], [5.0, 4.0], [-5.0, 4.0]]),
        (Shape::Points { .. } | Shape::Bars { .. }, ..) => {
            polygon(&[[-4.0, -4.0], [4.0, -4.0], [4.0, 4.0], [-4.0, 4.0]])
        }
        (_, LineStyle::Solid, _) => vec![egui::Shape::line_segment(ends, stroke)],
        (_, LineStyle::Dashed { length }, _) => egui::Shape::dashed_line(&ends, stroke, length, 0.618 * length),
        (_, LineStyle::Dotted { spacing }, _) => egui::Shape::dotted_line(&ends, colour, spacing, 1.5),
    });
}

fn line_style(ink: Ink) -> LineStyle {
    match ink.dash {
        Dash::Solid => LineStyle::Solid,
        Dash::Long => LineStyle::Dashed { length: 9.0 },
        Dash::Short => LineStyle::Dashed { length: 4.0 },
        Dash::Dotted => LineStyle::Dotted { spacing: 5.0 },
    }
}

/// The axes and the marks alone, across the whole width.
pub fn chart_plot(ui: &mut Ui, chart: &Chart, height: f32) -> Plotted {
    let (frame, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    let (area, colours) = (paint_axes(ui, frame, chart), palette(ui));
    let grid = |axis: &Axis| axes::grid(&axis.ticks.iter().map(|tick| tick.0).collect::<Vec<_>>(), axis.range);
    let (xs, ys) = (grid(&chart.x), grid(&chart.y));
    let plot = Plot::new(&chart.name)
        .x_grid_spacer(move |_| xs.clone())
        .y_grid_spacer(move |_| ys.clone())
        .grid_color(colours.border.gamma_multiply(0.7))
        .show_crosshair(false)
        .label_formatter(|hover| match hover {
            HoverPosition::NearDataPoint { plot_name, position, .. } => {
                let lines = [Some(plot_name.to_string()), chart.x.reading(position.x), chart.y.reading(position.y)];
                Some(lines.into_iter().flatten().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"))
            }
            HoverPosition::Elsewhere { .. } => None,
        });
    let shown =
        axes::fixed(plot, area).sense(Sense::CLICK).show(&mut ui.new_child(UiBuilder::new().max_rect(area)), |plot| {
            let (x, y) = (chart.x.range, chart.y.range);
            plot.set_plot_bounds(PlotBounds::from_min_max([x.0, y.0], [x.1, y.1]));
            chart.marks.iter().for_each(|mark| add(plot, mark, colours));
        });
    let keys = chart.legend().next().map(|_| format!(": {}", list(chart.legend().map(|mark| &mark.key))));
    shown
        .response
        .widget_info(|| WidgetInfo::labeled(Role::Image, true, chart.title.clone() + keys.as_deref().unwrap_or("")));
    Plotted { response: shown.response, transform: shown.transform }
}

/// Gives the area that is left for the marks.
fn paint_axes(ui: &Ui, frame: Rect, chart: &Chart) -> Rect {
    let (painter, colour) = (ui.painter(), palette(ui).muted);
    let text = |words: &str, size: f32, width: f32| {
        let mut job = LayoutJob::simple_singleline(words.to_owned(), FontId::proportional(size), colour);
        job.wrap = TextWrapping::truncate_at_width(width);
        painter.layout_job(job)
    };
    let put = |galley: std::sync::Arc<egui::Galley>, align: Align2, at: egui::Pos2| {
        painter.galley(align.anchor_size(at, galley.size()).min, galley, colour);
    };
    let title_room = |axis: &Axis| if axis.title.is_empty() { 0.0 } else { TEXT_HEIGHT };
    let y_labels: Vec<_> = chart.y.ticks.iter().map(|tick| text(&tick.1, 11.0, 0.4 * frame.width())).collect();
    let left = frame.left() + title_room(&chart.y) + y_labels.iter().map(|it| it.size().x).fold(0.0, f32::max) + 6.0;
    let column = (frame.right() - left) / chart.x.ticks.len().max(1) as f32;
    // Names that do not fit side by side take two lines in turn.
    let lines =
        if chart.x.ticks.iter().any(|tick| text(&tick.1, 11.0, f32::INFINITY).size().x > column - 4.0) { 2 } else { 1 };
    let bottom = frame.bottom() - title_room(&chart.x) - lines as f32 * (TEXT_HEIGHT - 3.0) - 4.0;
    let area = Rect::from_x_y_ranges(left..=frame.right() - 4.0, frame.top() + 4.0..=bottom);

    let share = |value: f64, axis: &Axis| ((value - axis.range.0) / (axis.range.1 - axis.range.0)) as f32;
    for (tick, label) in chart.y.ticks.iter().zip(y_labels) {
        put(label, Align2::RIGHT_CENTER, pos2(left - 6.0, bottom - share(tick.0, &chart.y) * area.height()));
    }
    for (place, (value, name)) in chart.x.ticks.iter().enumerate() {
        let label = text(name, 11.0, lines as f32 * column - 4.0);
        let x = (left + share(*value, &chart.x) * area.width()).min(frame.right() + 6.0 - label.size().x / 2.0);
        put(label, Align2::CENTER_TOP, pos2(x, bottom + 3.0 + (place % lines) as f32 * (TEXT_HEIGHT - 3.0)));
    }
    put(text(&chart.x.title, 12.0, area.width()), Align2::CENTER_BOTTOM, pos2(area.center().x, frame.bottom()));
    let title = text(&chart.y.title, 12.0, frame.height());
    let start = pos2(frame.left(), (area.center().y + title.size().x / 2.0).max(frame.top() + title.size().x));
    painter.add(TextShape::new(start, title, colour).with_angle(-std::f32::consts::FRAC_PI_2));
    area
}

fn add(plot: &mut PlotUi<'_>, Mark { key, ink, shape }: &Mark, colours: &Palette) {
    let colour = colours.ink(*ink);
    let line = |points: Vec<[f64; 2]>, width: f32| {
        // A dotted line takes its width as the radius of its dots.
        let width = if ink.dash == Dash::Dotted { 0.7 * width } else { width };
        Line::new(key, points).color(colour).allow_band(false).style(line_style(*ink)).width(width)
    };
    match shape {
        Shape::Line { points, width } => plot.line(line(points.clone(), *width).allow_hover(!key.is_empty())),
        Shape::Segments { ends, width } => {
            ends.iter().for_each(|ends| plot.line(line(ends.to_vec(), *width).allow_hover(false)))
        }
        Shape::Band(slices) if slices.len() < 2 => {}
        Shape::Band(slices) => {
            let [xs, lows, highs] = [0, 1, 2].map(|part| slices.iter().map(|slice| slice[part]).collect::<Vec<_>>());
            plot.add(FilledArea::new("", &xs, &lows, &highs).fill_color(colour).allow_hover(false));
        }
        Shape::Points { points, radius } => {
            let (marker, scale) = match ink.marker {
                Marker::Circle => (MarkerShape::Circle, 1.0),
                Marker::Square => (MarkerShape::Square, 1.25),
                Marker::Diamond => (MarkerShape::Diamond, 1.25),
                Marker::Triangle => (MarkerShape::Up, 1.35),
            };
            plot.points(
                Points::new(key, points.clone())
                    .shape(marker)
                    .radius(scale * radius)
                    .color(colour)
                    .allow_hover(ink.opacity == 1.0 || key.is_empty()),
            );
        }
        Shape::Bars { tops, width } => {
            let bars = tops.iter().map(|&[x, y]| Bar::new(x, y).width(0.92 * width).fill(colour).stroke(Stroke::NONE));
            plot.bar_chart(BarChart::new(key, bars.collect()).allow_hover(false));
        }
    }
}
