//! One window up close: its intervals in order, and their histogram.

use eframe::egui::Ui;

use super::chart_plot;
use crate::features::{Track, Window};
use crate::report::{Axis, Chart, Ink, Mark, Shape};
use crate::stats::{extremes, histogram, mean};
use crate::timing::{Recording, seconds};
use crate::ui::widgets::strong;
use crate::words::{clock, count, figure};

/// As many as the entropy feature has.
const BINS: usize = 10;

pub fn show(ui: &mut Ui, recording: &Recording, track: &Track, window: &Window) {
    let lengths_ms: Vec<f64> = track.intervals.lengths_us[window.intervals()].iter().map(|us| us / 1e3).collect();
    let (from_us, to_us) = window.span_us(&recording.keys);
    ui.set_width(330.0);
    ui.label(strong(format!(
        "{} to {}: {}, mean {} ms",
        clock(seconds(from_us)),
        clock(seconds(to_us)),
        count(lengths_ms.len(), "interval"),
        figure(mean(&lengths_ms), 0)
    )));
    let bars = |name: &str, x: Axis, y_title: &str, tops: Vec<[f64; 2]>, width: f64| {
        let y = Axis::upward(y_title, tops.iter().map(|top| top[1])).sparse();
        Chart::new(name, name, x, y, vec![Mark::new(Ink::category(0), Shape::Bars { tops, width })])
    };
    let in_order = lengths_ms.iter().enumerate().map(|(place, &ms)| [place as f64 + 1.0, ms]).collect();
    let places = Axis::over("Place in the window", [0.0, lengths_ms.len() as f64]);
    chart_plot(ui, &bars("Intervals of the window", places, "Interval (ms)", in_order, 1.0), 120.0);
    // Both would cover most of a small window.
    if ui.ctx().content_rect().height() < 500.0 {
        return;
    }

    let (least, most) = extremes(lengths_ms.iter().copied()).unwrap_or_default();
    let (most, counts) = (most.max(least + 1.0), histogram(&lengths_ms, (least, most), BINS));
    let width = (most - least) / BINS as f64;
    let tops = counts.iter().enumerate().map(|(bin, &count)| [least + (bin as f64 + 0.5) * width, count as f64]);
    let lengths = Axis::over("Interval (ms)", [least, most]);
    chart_plot(ui, &bars("Histogram of the window", lengths, "Count", tops.collect(), width), 110.0);
}
