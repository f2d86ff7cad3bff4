//! How a pane is divided. In a small window its parts stack, and the whole pane scrolls.

use eframe::egui::{
    self, Align, CollapsingHeader, Layout, Margin, Panel, ScrollArea, Ui, UiBuilder, UiStackInfo, Vec2,
};

use super::theme::GAP;
use super::widgets::{card_frame, strong};

/// The least room in which the parts of a pane stand side by side.
const ROOMY: Vec2 = Vec2::new(860.0, 420.0);
const STACKED: &str = "stacked";

pub fn pane(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    if ui.available_width() >= ROOMY.x && ui.ctx().content_rect().height() >= ROOMY.y {
        return contents(ui);
    }
    scrolling(ui, name, |ui| {
        let beside_bar = ui.max_rect().with_max_x(ui.max_rect().right() - GAP);
        let tag = UiStackInfo::default().with_tag(STACKED);
        ui.scope_builder(UiBuilder::new().max_rect(beside_bar).ui_stack_info(tag), contents);
    });
}

pub fn is_stacked(ui: &Ui) -> bool {
    ui.stack().iter().any(|level| level.tags().contains(STACKED))
}

pub fn scrolling<T>(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    if is_stacked(ui) {
        return ui.scope(contents).inner;
    }
    following_focus(ui, ScrollArea::vertical().auto_shrink(false), name, contents)
}

/// Scrolls to whichever of its widgets gains the keyboard.
pub fn following_focus<T>(ui: &mut Ui, area: ScrollArea, name: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let follow = |ui: &mut Ui| {
        let inner = contents(ui);
        let (focused, note) = (ui.memory(|memory| memory.focused()), ui.make_persistent_id(("focus", name)));
        let has_moved = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(note), focused)) != focused;
        let widget = focused.filter(|_| has_moved).and_then(|id| ui.ctx().read_response(id));
        // A widget that is in sight stays still under the pointer.
        if let Some(widget) = widget.filter(|it| it.layer_id == ui.layer_id() && it.interact_rect != it.rect)
            && ui.min_rect().contains(widget.rect.center())
            && !ui.clip_rect().contains(widget.rect.center())
        {
            ui.scroll_to_rect(widget.rect, None);
        }
        inner
    };
    area.id_salt(name).show(ui, follow).inner
}

/// A pane's title on the left, and its main controls on the right.
pub fn header(ui: &mut Ui, title: &str, controls: impl FnOnce(&mut Ui)) {
    two_ends(ui, |ui| _ = ui.heading(title), controls);
    ui.add_space(4.0);
}

/// A row whose end is drawn from the right. Stacked, the end has rows of its own where it needs them.
pub fn two_ends(ui: &mut Ui, start: impl FnOnce(&mut Ui), end: impl FnOnce(&mut Ui)) {
    if is_stacked(ui) {
        ui.horizontal_wrapped(start);
        let row = Vec2::new(ui.available_width(), 0.0);
        ui.allocate_ui_with_layout(row, Layout::left_to_right(Align::Min).with_main_wrap(true), end);
    } else {
        ui.horizontal(|ui| {
            ui.set_min_height(30.0);
            start(ui);
            ui.with_layout(Layout::right_to_left(Align::Center), end);
        });
    }
}

/// A card of full height down the left of a pane.
pub struct SideCard<'a> {
    /// It shows only where the card is stacked.
    pub title: &'a str,
    pub width: f32,
    /// Whether it starts folded where it is stacked, as what follows matters more.
    pub folds: bool,
}

impl SideCard<'_> {
    pub fn show<T>(self, ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> Option<T> {
        let contents = |ui: &mut Ui| scrolling(ui, self.title, contents);
        if is_stacked(ui) {
            let fold = CollapsingHeader::new(strong(self.title)).default_open(!self.folds);
            let frame = card_frame(ui).inner_margin(Margin::symmetric(GAP as i8, 4));
            let show = |ui: &mut Ui| {
                ui.set_width(ui.available_width());
                fold.show_unindented(ui, contents).body_returned
            };
            return frame.show(ui, show).inner;
        }
        let frame = card_frame(ui).outer_margin(Margin { right: GAP as i8, ..Margin::ZERO });
        let panel = Panel::left(self.title).exact_size(self.width.min(0.42 * ui.available_width()));
        Some(panel.resizable(false).show_separator_line(false).frame(frame).show(ui, contents).inner)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

/// Two parts side by side, of which the right has this width. Stacked, the left comes first.
pub fn split(ui: &mut Ui, right_width: f32, mut add: impl FnMut(&mut Ui, Side)) {
    if is_stacked(ui) {
        return [Side::Left, Side::Right].into_iter().for_each(|side| add(ui, side));
    }
    let left_width = ui.available_width() - right_width - ui.spacing().item_spacing.x;
    ui.horizontal_top(|ui| {
        for (side, width) in [(Side::Left, left_width), (Side::Right, right_width)] {
            ui.vertical(|ui| {
                ui.set_width(width);
                add(ui, side);
            });
        }
    });
}

pub fn halves(ui: &mut Ui, add: impl FnMut(&mut Ui, Side)) {
    split(ui, (ui.available_width() - ui.spacing().item_spacing.x) / 2.0, add);
}

/// A column of at most this width, in the middle.
pub fn column<T>(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let space = ui.available_rect_before_wrap();
    let rect = space.shrink2(egui::vec2(((space.width() - width) / 2.0).max(14.0), 0.0));
    ui.scope_builder(UiBuilder::new().max_rect(rect).layout(Layout::top_down(Align::Min)), contents).inner
}
