//! The few building blocks that every pane shares.

use eframe::egui::{
    self, Align, Button, Color32, Frame, Layout, Margin, Response, RichText, Role, Stroke, TextEdit, Ui, WidgetInfo,
    vec2,
};

use super::icons;
use super::theme::{GAP, RADIUS, palette, strong_font};
use crate::timing::Privacy;

fn with_icon(icon: &str, text: &str) -> String {
    if icon.is_empty() { text.to_owned() } else { format!("{icon}  {text}") }
}

pub fn button(ui: &mut Ui, icon: &str, text: &str) -> Response {
    ui.button(with_icon(icon, text)).accessible_name(text)
}

/// The main action of a pane.
pub fn primary(ui: &mut Ui, icon: &str, text: &str) -> Response {
    filled(ui, icon, text, palette(ui).accent)
}

/// An action that cannot be undone.
pub fn dangerous(ui: &mut Ui, icon: &str, text: &str) -> Response {
    filled(ui, icon, text, palette(ui).danger)
}

fn filled(ui: &mut Ui, icon: &str, text: &str, fill: Color32) -> Response {
    let size = egui::TextStyle::Button.resolve(ui.style()).size;
    let label = RichText::new(with_icon(icon, text)).font(strong_font(size)).color(palette(ui).on_accent);
    let response = ui.add(Button::new(label).fill(fill).stroke(Stroke::new(1.0, fill))).accessible_name(text);
    if response.has_focus() || response.hovered() {
        ui.painter().rect_stroke(response.rect, RADIUS, Stroke::new(1.5, palette(ui).text), egui::StrokeKind::Inside);
    }
    response
}

/// Adds a control that is greyed out unless `enabled`, and says whether it was clicked.
pub fn clicked_if(ui: &mut Ui, enabled: bool, add: impl FnOnce(&mut Ui) -> Response) -> bool {
    ui.add_enabled_ui(enabled, add).inner.clicked()
}

pub fn icon_button(ui: &mut Ui, icon: &str, name: &str) -> Response {
    ui.add(Button::new(icon).frame_when_inactive(false)).accessible_name(name).on_hover_text(name)
}

/// One line of a list, across the whole width.
pub fn list_row(ui: &mut Ui, selected: bool, text: &str, detail: &str) -> Response {
    let row = Button::selectable(selected, text).right_text(RichText::new(detail).small().weak()).truncate();
    ui.add(row.min_size(vec2(ui.available_width(), 28.0))).accessible_name(text)
}

pub fn strong(text: impl Into<String>) -> RichText {
    RichText::new(text).font(strong_font(13.5))
}

pub fn muted(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(egui::Label::new(RichText::new(text).weak()).wrap())
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(title).font(strong_font(12.0)).weak());
}

pub(super) fn card_frame(ui: &Ui) -> Frame {
    Frame::new()
        .fill(palette(ui).card)
        .stroke(Stroke::new(1.0, palette(ui).border))
        .corner_radius(RADIUS + 2)
        .inner_margin(GAP)
}

pub fn card<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let show = |ui: &mut Ui| {
        ui.set_width(ui.available_width());
        ui.with_layout(Layout::top_down(Align::Min), contents).inner
    };
    card_frame(ui).show(ui, show).inner
}

pub fn badge(ui: &mut Ui, text: &str, colour: Color32) -> Response {
    let label = egui::Label::new(RichText::new(text).font(strong_font(11.0)).color(colour)).extend();
    let galley_height = 15.0;
    let frame = Frame::new().fill(palette(ui).wash(colour)).corner_radius(9).inner_margin(Margin::symmetric(8, 2));
    let size = vec2(
        ui.painter().layout_no_wrap(text.to_owned(), strong_font(11.0), colour).size().x + 16.0,
        galley_height + 4.0,
    );
    ui.allocate_ui_with_layout(size, Layout::top_down(Align::Min), |ui| frame.show(ui, |ui| ui.add(label)).inner).inner
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Info,
    Good,
    Caution,
    Danger,
}

impl Tone {
    pub fn look(self, ui: &Ui) -> (&'static str, Color32) {
        match self {
            Self::Info => (icons::INFO, palette(ui).accent),
            Self::Good => (icons::CHECK, palette(ui).good),
            Self::Caution => (icons::WARNING, palette(ui).caution),
            Self::Danger => (icons::WARNING, palette(ui).danger),
        }
    }
}

/// A sentence behind an icon that says how much it matters.
pub fn remark(ui: &mut Ui, tone: Tone, text: &str) {
    let (icon, colour) = tone.look(ui);
    ui.horizontal_top(|ui| {
        ui.label(RichText::new(icon).color(colour));
        ui.add(egui::Label::new(text).wrap());
    });
}

/// Contents on a tinted band, for what must not be missed.
pub fn banner<T>(ui: &mut Ui, tone: Tone, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let frame = Frame::new()
        .fill(palette(ui).wash(tone.look(ui).1))
        .corner_radius(RADIUS)
        .inner_margin(Margin::symmetric(12, 8));
    let show = |ui: &mut Ui| {
        ui.set_width(ui.available_width());
        contents(ui)
    };
    frame.show(ui, show).inner
}

/// What a pane shows while it has nothing: what to do next, and the buttons for it.
pub fn empty_state(ui: &mut Ui, icon: &str, title: &str, advice: &str, buttons: impl FnOnce(&mut Ui)) {
    ui.vertical_centered(|ui| {
        ui.add_space((0.22 * ui.available_height()).min(160.0));
        ui.set_max_width(440.0);
        ui.label(RichText::new(icon).size(44.0).weak());
        ui.label(RichText::new(title).font(strong_font(17.0)));
        muted(ui, advice);
        ui.add_space(8.0);
        buttons(ui);
    });
}

/// A line of text with its name above it.
pub fn text_field(ui: &mut Ui, name: &str, text: &mut String, hint: &str) -> Response {
    section(ui, name);
    ui.add(
        TextEdit::singleline(text)
            .id_salt(name)
            .hint_text(hint.to_owned())
            .margin(vec2(8.0, 5.0))
            .desired_width(f32::INFINITY),
    )
    .accessible_name(name)
}

pub fn text_area(ui: &mut Ui, name: &str, text: &mut String, rows: usize) -> Response {
    section(ui, name);
    ui.add(
        TextEdit::multiline(text).id_salt(name).margin(vec2(8.0, 5.0)).desired_rows(rows).desired_width(f32::INFINITY),
    )
    .accessible_name(name)
}

/// A number with its name on the left.
pub fn number_field(ui: &mut Ui, name: &str, number: egui::DragValue<'_>) -> Response {
    let row = |ui: &mut Ui| {
        let label = ui.label(name);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add(number.clamp_existing_to_range(false)).labelled_by(label.id)
        })
        .inner
    };
    // Otherwise its id would count the widgets before it, and a warning that appears would take the keyboard from it.
    ui.scope_builder(egui::UiBuilder::new().scope_id(ui.make_persistent_id(name)), |ui| ui.horizontal(row).inner).inner
}

/// A row of buttons of which one is chosen.
pub fn choice<'a, T: PartialEq + Copy>(ui: &mut Ui, chosen: &mut T, options: impl IntoIterator<Item = (T, &'a str)>) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for (value, text) in options {
            if ui.add(Button::new(text).selected(*chosen == value)).clicked() {
                *chosen = value;
            }
        }
    });
}

/// The privacy levels, each with the analyses that it allows.
pub fn privacy_choice(ui: &mut Ui, chosen: &mut Privacy) {
    let explain = |ui: &mut Ui, level: Privacy| {
        ui.indent(level.name(), |ui| ui.add(egui::Label::new(RichText::new(level.allows()).small().weak()).wrap()));
    };
    let (mut of_keys, mut pointer) = (chosen.within(Privacy::CommonPairs), chosen.keeps_pointer());
    for level in [Privacy::PressTimes, Privacy::HoldsAndClasses, Privacy::CommonPairs] {
        ui.radio_value(&mut of_keys, level, level.title());
        explain(ui, level);
    }
    pointer &= of_keys.keeps_holds();
    ui.checkbox(&mut pointer, Privacy::Pointer.title());
    explain(ui, Privacy::Pointer);
    *chosen = Privacy::with(of_keys.keeps_holds(), of_keys.keeps_pairs(), pointer);
}

/// The views of a pane, of which one is on show.
pub fn tabs<'a, T: PartialEq + Copy>(ui: &mut Ui, chosen: &mut T, options: impl IntoIterator<Item = (T, &'a str)>) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        options.into_iter().for_each(|(value, text)| _ = ui.selectable_value(chosen, value, text));
    });
}

/// Large figures side by side, each above its meaning.
pub fn figure_row<const N: usize>(ui: &mut Ui, figures: [((String, Color32), &str); N]) {
    ui.columns(figures.len(), |columns| {
        for (ui, ((figure, colour), meaning)) in columns.iter_mut().zip(figures) {
            let label = ui.label(RichText::new(&figure).font(strong_font(19.0)).color(colour));
            label.widget_info(|| WidgetInfo::labeled(Role::Status, true, format!("{meaning}: {figure}")));
            muted(ui, meaning);
        }
    });
}
