//! The frame that all of the participant's pages share.

use eframe::egui::{self, Align, Button, Frame, Key, Layout, Margin, Panel, RichText, Ui};

use crate::protocol::{Input, Phrase, Protocol};
use crate::ui::icons;
use crate::ui::layout::{column, scrolling};
use crate::ui::theme::{enlarge, palette};
use crate::ui::widgets::{button, clicked_if, primary};

/// Type grows with the screen, and shrinks on a small one.
pub(super) fn scale(ui: &Ui) -> f32 {
    (ui.ctx().content_rect().size() / egui::vec2(1280.0, 720.0)).min_elem().clamp(0.7, 1.3)
}

/// A page in large type. It scrolls, so that a small screen cuts nothing off.
pub fn page<T>(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui) -> T) -> T {
    page_from(ui, width, 0.12, contents)
}

/// A page that starts this share of the way down.
pub(super) fn page_from<T>(ui: &mut Ui, width: f32, top: f32, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let (scale, height) = (scale(ui), ui.available_height());
    scrolling(ui, "participant page", |ui| {
        column(ui, width * scale, |ui| {
            enlarge(ui, scale);
            ui.add_space(top * height);
            contents(ui)
        })
    })
}

pub(super) fn centred(ui: &mut Ui, text: &str) {
    page_from(ui, 760.0, 0.4, |ui| ui.vertical_centered(|ui| ui.heading(text)));
}

/// Always shows whether keys are being recorded. Says whether the experimenter's button was pressed.
pub fn footer(
    ui: &mut Ui,
    protocol: &Protocol,
    is_recording: bool,
    progress: Option<(f32, String)>,
    offers_controls: bool,
) -> bool {
    let panel = Panel::bottom("participant footer")
        .show_separator_line(false)
        .frame(Frame::new().inner_margin(Margin::symmetric(14, 5)));
    let row = |ui: &mut Ui| {
        let (dot, phrase) = if is_recording {
            (palette(ui).danger, Phrase::Recording)
        } else {
            (palette(ui).border, Phrase::NotRecording)
        };
        ui.label(RichText::new("●").color(dot));
        ui.label(RichText::new(protocol.say(phrase)).weak());
        if let Some((share, words)) = progress {
            ui.add_space(16.0);
            let fill = if share >= 1.0 { palette(ui).good } else { palette(ui).accent };
            ui.scope(|ui| {
                ui.visuals_mut().extreme_bg_color = palette(ui).control;
                ui.add(egui::ProgressBar::new(share).desired_width(240.0).desired_height(8.0).fill(fill));
            });
            ui.label(words);
        }
        // Out of the Tab order, so that no stray key can press it.
        let controls = Button::new(RichText::new(protocol.say(Phrase::Experimenter)).weak())
            .frame_when_inactive(false)
            .sense(egui::Sense::CLICK);
        offers_controls
            && ui
                .with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.add(controls).clicked() || ui.input(|input| input.key_pressed(Key::F10))
                })
                .inner
    };
    panel.show(ui, |ui| ui.horizontal(row).inner).inner
}

/// Whether this key was pressed while no widget has the keyboard.
pub(super) fn pressed(ui: &Ui, key: Key) -> bool {
    let is_fresh_press = |event: &egui::Event| matches!(event, egui::Event::Key { key: found, pressed: true, repeat: false, .. } if *found == key);
    ui.memory(|memory| memory.focused().is_none()) && ui.input(|input| input.events.iter().any(is_fresh_press))
}

#[derive(Clone, Copy)]
pub(super) struct Form<'a> {
    pub protocol: &'a Protocol,
    /// It came up on a timer, so it can be put off or skipped.
    pub timed: bool,
    pub keyboard_is_locked: bool,
}

impl Form<'_> {
    pub(super) fn help(&self, ui: &mut Ui, help: &str) {
        ui.label(
            RichText::new(if self.keyboard_is_locked { self.protocol.say(Phrase::UnlockKeyboard) } else { help })
                .small()
                .weak(),
        );
    }

    /// The row of buttons under a form. `answer` is what Continue sends, once the form is complete.
    pub(super) fn buttons(&self, ui: &mut Ui, answer: Option<Input>) -> Option<Input> {
        let row = |ui: &mut Ui| {
            let continues = clicked_if(ui, answer.is_some(), |ui| primary(ui, "", self.protocol.say(Phrase::Continue)));
            self.escapes(ui).or(answer.filter(|_| continues))
        };
        ui.horizontal_wrapped(row).inner
    }

    pub(super) fn escapes(&self, ui: &mut Ui) -> Option<Input> {
        let put_off =
            self.timed && (button(ui, "", self.protocol.say(Phrase::PutOff)).clicked() || pressed(ui, Key::Escape));
        let skipped = self.timed && button(ui, "", self.protocol.say(Phrase::SkipForm)).clicked();
        let paused = self.timed && button(ui, icons::PAUSE, self.protocol.say(Phrase::Pause)).clicked();
        [(put_off, Input::PutOffForm), (skipped, Input::SkipForm), (paused, Input::Pause)]
            .into_iter()
            .find_map(|(chosen, input)| chosen.then_some(input))
    }
}
