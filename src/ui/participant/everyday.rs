//! The page that stays up while the participant works in other programs.

use eframe::egui::{RichText, Ui};

use super::Scene;
use super::layout::page;
use crate::protocol::{Input, Phrase, Protocol};
use crate::timing::SECOND;
use crate::ui::dialog::Dialog;
use crate::ui::widgets::{button, primary};
use crate::ui::{Action, icons};

pub(super) fn show(ui: &mut Ui, Scene { protocol, view, .. }: Scene<'_>, actions: &mut Vec<Action>) -> Option<Input> {
    page(ui, 760.0, |ui| {
        ui.heading(protocol.say(Phrase::FieldTitle));
        ui.label(protocol.say(if view.paused { Phrase::Paused } else { Phrase::FieldRunning }));

        let (icon, phrase, toggle) = if view.paused {
            (icons::PLAY, Phrase::Resume, Input::Resume)
        } else {
            (icons::PAUSE, Phrase::Pause, Input::Pause)
        };
        let row = ui.horizontal_wrapped(|ui| {
            let toggled = primary(ui, icon, protocol.say(phrase)).clicked();
            // Stopping leaves this step, so that a closing form or debrief still follows.
            button(ui, icons::STOP, protocol.say(Phrase::Stop))
                .clicked()
                .then_some(Input::Continue)
                .or(toggled.then_some(toggle))
        });
        erase_buttons(ui, protocol, actions);
        row.inner
    })
}

pub fn erase_buttons(ui: &mut Ui, protocol: &Protocol, actions: &mut Vec<Action>) {
    ui.add_space(16.0);
    ui.label(RichText::new(protocol.say(Phrase::EraseTitle)).weak());
    ui.horizontal_wrapped(|ui| {
        for minutes in [1, 5, 15, 60] {
            if button(ui, "", &protocol.say_with(Phrase::EraseMinutes, &[&minutes])).clicked() {
                let (question, erase) =
                    (protocol.say_with(Phrase::EraseQuestion, &[&minutes]), Action::EraseLatest(minutes * 60 * SECOND));
                actions.push(Action::Ask(Dialog::confirm(
                    question,
                    protocol.say(Phrase::Erase),
                    protocol.say(Phrase::Cancel),
                    erase,
                )));
            }
        }
    });
}
