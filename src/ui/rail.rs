//! The navigation rail, which also says whether anything is listening.

use eframe::egui::{self, Align, Button, Frame, Key, Layout, Margin, Modifiers, Panel, RichText, Theme, Ui, vec2};

use super::guarding::Guarding;
use super::panes::Pane;
use super::theme::{palette, strong_font};
use super::widgets::{badge, icon_button, muted};
use super::{Action, App, icons};

/// Below this width the rail shows icons alone.
const NARROW: f32 = 1100.0;

impl App {
    pub(super) fn rail(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let narrow = ui.available_width() < NARROW;
        let frame =
            Frame::new().fill(palette(ui).rail).inner_margin(Margin::symmetric(if narrow { 6 } else { 10 }, 14));
        Panel::left("rail").exact_size(if narrow { 52.0 } else { 168.0 }).resizable(false).frame(frame).show(
            ui,
            |ui| {
                if !narrow {
                    Frame::new().inner_margin(Margin::symmetric(8, 2)).show(ui, |ui| self.identity(ui));
                    ui.add_space(10.0);
                }
                ui.spacing_mut().item_spacing.y = 3.0;
                let row_height = ((ui.available_height() - 84.0) / Pane::ALL.len() as f32 - 3.0).clamp(20.0, 34.0);
                let keys = [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8];
                for (pane, key) in Pane::ALL.into_iter().zip(keys) {
                    let enabled = pane == Pane::Welcome || self.workspace.is_some();
                    let text =
                        if narrow { pane.icon().to_owned() } else { format!("{}   {}", pane.icon(), pane.title()) };
                    let mut entry = Button::selectable(self.pane == pane, RichText::new(text).size(14.5))
                        .min_size(vec2(ui.available_width(), row_height));
                    if !narrow {
                        entry = entry.right_text("");
                    }
                    let shortcut = egui::KeyboardShortcut::new(Modifiers::COMMAND, key);
                    let hint = format!("{} ({})", pane.title(), ui.ctx().format_shortcut(&shortcut));
                    let response = ui
                        .add_enabled(enabled, entry)
                        .accessible_name(pane.title())
                        .on_hover_text(hint)
                        .on_disabled_hover_text("Open a project first.");
                    if response.clicked() || (enabled && ui.input_mut(|input| input.consume_shortcut(&shortcut))) {
                        actions.push(Action::Show(pane));
                    }
                }
                ui.with_layout(Layout::bottom_up(Align::Min), |ui| {
                    let (icon, name, theme) = if ui.visuals().dark_mode {
                        (icons::LIGHT, "Light theme", Theme::Light)
                    } else {
                        (icons::DARK, "Dark theme", Theme::Dark)
                    };
                    if icon_button(ui, icon, name).clicked() {
                        ui.ctx().set_theme(theme);
                    }
                    if narrow && self.workspace.as_ref().is_some_and(|workspace| workspace.listing.simulated) {
                        badge(ui, "Sim", palette(ui).caution).on_hover_text("Simulated data");
                    }
                    if let Some(status) = self.listening() {
                        ui.add_space(6.0);
                        let mark = badge(ui, if narrow { "●" } else { status }, palette(ui).danger);
                        mark.accessible_name(status).on_hover_text(status);
                    }
                });
            },
        );
    }

    fn listening(&self) -> Option<&'static str> {
        let run = self.run.as_ref().filter(|run| !run.is_saved());
        run.map(|run| if run.is_paused() { "Run paused" } else { "● Recording" })
            .or(self.guarding().and_then(Guarding::status))
    }

    fn identity(&self, ui: &mut Ui) {
        ui.label(RichText::new(format!("{} keylab", icons::KEYBOARD)).font(strong_font(19.0)));
        let Some(workspace) = &self.workspace else {
            muted(ui, "No project open");
            return;
        };
        ui.add(egui::Label::new(RichText::new(&workspace.project.settings.name).weak()).truncate())
            .on_hover_text(workspace.project.root().display().to_string());
        if workspace.listing.simulated {
            badge(ui, "Simulated data", palette(ui).caution);
        }
    }
}
