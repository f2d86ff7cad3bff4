//! Zooming, panning and selecting along a time axis.

use eframe::egui::{self, Key, Rect, Response, Role, Stroke, Ui, WidgetInfo};

use crate::ui::layout::is_stacked;
use crate::ui::theme::palette;
use crate::words::clock;

pub(super) const NARROWEST_SECONDS: f64 = 2.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Steering {
    /// The ends of the span that is being dragged out.
    pub selection: Option<(f64, f64)>,
}

impl Steering {
    /// Gives the seconds that were just selected.
    pub fn select(&mut self, ui: &Ui, response: &Response, view: (f64, f64)) -> Option<(f64, f64)> {
        let at = |pointer: egui::Pos2| time_at(pointer.x, response.rect, view).clamp(view.0, view.1);
        let (shift, origin, pointer) =
            ui.input(|it| (it.modifiers.shift, it.pointer.press_origin(), it.pointer.latest_pos()));
        if response.drag_started() && (shift || response.drag_started_by(egui::PointerButton::Secondary)) {
            self.selection = origin.map(|origin| (at(origin), at(origin)));
        }
        self.selection = self.selection.map(|(from, to)| (from, pointer.map_or(to, at)));
        self.selection.take_if(|_| !response.dragged()).map(|(a, b)| (a.min(b), a.max(b)))
    }

    /// Zooms and pans by mouse or keyboard, and gives the seconds to show.
    pub fn steer(
        &self,
        ui: &mut Ui,
        response: &Response,
        whole: (f64, f64),
        view: &mut Option<(f64, f64)>,
    ) -> (f64, f64) {
        let (area, (from, to)) = (response.rect, view.unwrap_or(whole));
        response.widget_info(|| {
            WidgetInfo::labeled(Role::Canvas, true, format!("Timeline from {} to {}", clock(from), clock(to)))
        });
        let dragged = if self.selection.is_some() { 0.0 } else { response.drag_delta().x };
        let (mut zoom, mut pan, mut anchor) = (1.0, -dragged / area.width(), 0.5);
        if let Some(pointer) =
            response.contains_pointer().then(|| ui.input(|input| input.pointer.hover_pos())).flatten()
        {
            // Where the whole pane scrolls, the wheel is the pane's until the timeline is clicked.
            let takes_wheel = !is_stacked(ui) || response.has_focus();
            let scroll = ui.input_mut(|input| takes_wheel.then(|| std::mem::take(&mut input.smooth_scroll_delta)));
            let (scroll, pinch) = (scroll.unwrap_or_default(), ui.input(|input| input.zoom_delta()));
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
            *view = None;
        } else if zoom != 1.0 || pan != 0.0 {
            let width = ((to - from) / f64::from(zoom)).max(NARROWEST_SECONDS).min(whole.1 - whole.0);
            let start = (from + f64::from(anchor) * (to - from - width) + f64::from(pan) * width)
                .min(whole.1 - width)
                .max(whole.0);
            *view = (width < whole.1 - whole.0).then_some((start, start + width));
        }
        view.unwrap_or(whole)
    }
}

pub(super) fn time_at(x: f32, area: Rect, view: (f64, f64)) -> f64 {
    view.0 + f64::from((x - area.left()) / area.width()) * (view.1 - view.0)
}
