//! The ROC and precision-recall curves of a comparison.

use eframe::egui::{self, Color32, Role, Sense, Shape, Stroke, Ui, WidgetInfo, vec2};
use egui_plot::{AxisHints, FilledArea, HoverPosition, Line, LineStyle, Plot, PlotBounds};

use super::axes;
use crate::evaluate::DetectorResult;
use crate::ui::theme::palette;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CurveKind {
    Roc,
    PrecisionRecall,
}

/// The mean curve of each detector. `focus` is drawn heavier, and on the ROC plot with its 95% band.
pub fn curve_plot(ui: &mut Ui, kind: CurveKind, detectors: &[DetectorResult], focus: usize, height: f32) {
    let colours = palette(ui);
    let (name, x_name, y_name) = match kind {
        CurveKind::Roc => ("ROC curves", "False-alarm rate", "Hit rate"),
        CurveKind::PrecisionRecall => ("Precision-recall curves", "Recall", "Precision"),
    };
    let ticks = |_| axes::grid(&[0.0, 0.2, 0.4, 0.6, 0.8, 1.0], (0.0, 1.0));
    let axis = |hints: AxisHints<'static>, title: &str| {
        let hints = hints
            .label(egui::RichText::new(title).size(12.0).color(colours.muted))
            .formatter(|mark, _| format!("{:.1}", mark.value));
        vec![hints.tick_label_color(colours.muted).tick_label_font(egui::FontId::proportional(11.0))]
    };
    let plot = Plot::new(name)
        .height(height)
        .sense(Sense::hover())
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_drag(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .show_background(false)
        .show_crosshair(false)
        .grid_color(colours.border)
        .x_grid_spacer(ticks)
        .y_grid_spacer(ticks)
        .custom_x_axes(axis(AxisHints::new_x(), x_name))
        .custom_y_axes(axis(AxisHints::new_y().min_thickness(26.0), y_name))
        .label_formatter(move |hover| match hover {
            HoverPosition::NearDataPoint { plot_name, position, .. } => {
                Some(format!("{plot_name}\n{x_name} {:.3}\n{y_name} {:.3}", position.x, position.y))
            }
            HoverPosition::Elsewhere { .. } => None,
        });
    let shown = plot.show(ui, |plot| {
        plot.set_plot_bounds(PlotBounds::from_min_max([-0.03, -0.04], [1.04, 1.04]));
        let drawn = || {
            detectors
                .iter()
                .enumerate()
                .filter_map(|(place, detector)| Some((place == focus, &detector.name, detector.curves.as_ref()?)))
        };
        for (_, name, curves) in drawn().filter(|(is_focus, ..)| *is_focus) {
            let chance = if kind == CurveKind::Roc { [0.0, 1.0] } else { [curves.chance_precision; 2] };
            plot.line(
                Line::new("Chance", vec![[0.0, chance[0]], [1.0, chance[1]]])
                    .color(colours.muted.gamma_multiply(0.6))
                    .width(1.0),
            );
            if let Some((low, high)) = curves.roc_band.as_ref().filter(|_| kind == CurveKind::Roc) {
                let (xs, lows): (Vec<f64>, Vec<f64>) = low.points().into_iter().map(|[x, y]| (x, y)).unzip();
                let highs: Vec<f64> = high.points().iter().map(|point| point[1]).collect();
                plot.add(
                    FilledArea::new("", &xs, &lows, &highs)
                        .fill_color(colours.detector(name).0.gamma_multiply(0.12))
                        .allow_hover(false),
                );
            }
        }
        for (is_focus, name, curves) in drawn() {
            let points = match kind {
                CurveKind::Roc => [vec![[0.0, 0.0]], curves.roc.points(), vec![[1.0, 1.0]]].concat(),
                CurveKind::PrecisionRecall => curves.precision_recall.points(),
            };
            let (colour, style) = colours.detector(name);
            plot.line(
                Line::new(name, points)
                    .color(colour)
                    .allow_band(false)
                    .style(style)
                    .width(stroke_width(style, is_focus)),
            );
        }
    });
    let names = crate::words::list(
        detectors.iter().filter(|detector| detector.curves.is_some()).map(|detector| &detector.name),
    );
    shown.response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("{name} of {names}")));
}

/// A dotted line takes its width as the radius of its dots.
fn stroke_width(style: LineStyle, is_focus: bool) -> f32 {
    (if is_focus { 2.4 } else { 1.8 }) * if matches!(style, LineStyle::Dotted { .. }) { 0.7 } else { 1.0 }
}

/// A short piece of a detector's line, as its key.
pub fn line_sample(ui: &mut Ui, (colour, style): (Color32, LineStyle)) {
    let (rect, _) = ui.allocate_exact_size(vec2(24.0, 12.0), Sense::hover());
    let (ends, stroke) = ([rect.left_center(), rect.right_center()], Stroke::new(stroke_width(style, true), colour));
    ui.painter().extend(match style {
        LineStyle::Solid => vec![Shape::line_segment(ends, stroke)],
        LineStyle::Dashed { length } => Shape::dashed_line(&ends, stroke, length, 0.618 * length),
        LineStyle::Dotted { spacing } => Shape::dotted_line(&ends, colour, spacing, stroke.width),
    });
}
