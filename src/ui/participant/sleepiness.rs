//! The Karolinska sleepiness scale.

use eframe::egui::{Event, Key, Ui};

use super::layout::{Form, page_from, pressed};
use crate::protocol::{Input, Phrase};
use crate::timing::Rating;

pub(super) fn show(ui: &mut Ui, form: Form<'_>, chosen: &mut Option<u8>) -> Option<Input> {
    let typed = ui.input(|input| {
        input
            .events
            .iter()
            .rev()
            .find_map(|event| if let Event::Text(text) = event { text.parse::<u8>().ok() } else { None })
    });
    *chosen = typed.filter(|level| (1..=9).contains(level)).or(*chosen);
    page_from(ui, 760.0, 0.08, |ui| {
        ui.heading(form.protocol.say(Phrase::SleepinessTitle));
        form.help(ui, form.protocol.say(Phrase::SleepinessHelp));
        for (level, phrase) in (1..).zip(Phrase::SLEEPINESS) {
            ui.radio_value(chosen, Some(level), format!("{level}  {}", form.protocol.say(phrase)));
        }
        ui.add_space(8.0);
        let answer = chosen.map(|level| Input::Rated(Rating::Sleepiness(level)));
        form.buttons(ui, answer.clone()).or(answer.filter(|_| pressed(ui, Key::Enter)))
    })
}
