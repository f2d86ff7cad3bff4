//! A row of named spans along a timeline.

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{Color32, FontId, Rect, Role, Sense, Ui, WidgetInfo, pos2};

use crate::timing::{Micros, seconds};
use crate::ui::theme::palette;

pub struct Segment {
    pub span_us: (Micros, Micros),
    pub text: String,
    pub colour: Color32,
}

pub struct Strip {
    pub title: String,
    pub segments: Vec<Segment>,
}

impl Strip {
    /// Draws into `rect`, which shows the seconds in `view`.
    pub(super) fn paint(&self, ui: &mut Ui, rect: Rect, view: (f64, f64)) {
        let painter = ui.painter_at(rect);
        let x = |time_us: Micros| {
            rect.left() + ((seconds(time_us) - view.0) / (view.1 - view.0)).clamp(-1.0, 2.0) as f32 * rect.width()
        };
        let response = ui.interact(rect, ui.make_persistent_id(&self.title), Sense::hover());
        for segment in &self.segments {
            let (left, right) = (x(segment.span_us.0), x(segment.span_us.1));
            let bar = Rect::from_x_y_ranges(left..=right.max(left + 3.0), rect.y_range()).intersect(rect);
            if bar.width() <= 0.0 {
                continue;
            }
            painter.rect_filled(bar, 3, segment.colour.gamma_multiply(if bar.width() < 8.0 { 0.9 } else { 0.32 }));
            if bar.width() > 34.0 {
                let mut job = LayoutJob::simple_singleline(
                    segment.text.lines().next().unwrap_or_default().to_owned(),
                    FontId::proportional(11.5),
                    palette(ui).text,
                );
                job.wrap = TextWrapping::truncate_at_width(bar.width() - 8.0);
                let text = painter.layout_job(job);
                painter.galley(pos2(bar.left() + 5.0, bar.center().y - text.size().y / 2.0), text, palette(ui).text);
            }
            if response.hover_pos().is_some_and(|pointer| bar.expand(2.0).contains(pointer)) {
                response.clone().on_hover_text_at_pointer(&segment.text);
            }
        }
        response.widget_info(|| {
            let names = crate::words::list(self.segments.iter().map(|segment| &segment.text));
            WidgetInfo::labeled(Role::Image, true, format!("{}: {names}", self.title))
        });
    }
}
