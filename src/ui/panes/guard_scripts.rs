//! Looking for scripted typing, live or in files. It needs no profile.

use eframe::egui::{Color32, Ui};

use crate::injection::{Alert, Scanner};
use crate::ui::dialog::Dialog;
use crate::ui::guarding::{Guarding, Protect};
use crate::ui::layout::scrolling;
use crate::ui::purpose::Purpose;
use crate::ui::theme::palette;
use crate::ui::widgets::{Tone, button, card, empty_state, figure_row, muted, primary, remark, strong};
use crate::ui::{Action, alerts, icons};
use crate::words::{count, grouped};
use crate::workflow::Scanned;

const MOST_SHOWN: usize = 50;

/// What was found last, once nothing is live.
#[derive(Default)]
pub enum Findings {
    #[default]
    None,
    Live(Box<Scanner>),
    Files(Vec<Scanned>, String),
}

pub fn controls(ui: &mut Ui, guarding: &Guarding, actions: &mut Vec<Action>) {
    if guarding.lookout.is_some() {
        actions.extend(primary(ui, icons::STOP, "Stop watching").clicked().then(|| Protect::Stop.into()));
    } else if guarding.sentry.is_none() {
        actions.extend(primary(ui, icons::PLAY, "Start watching").clicked().then(|| Protect::LookOut.into()));
        actions.extend(
            button(ui, icons::IMPORT, "Scan a file…").clicked().then(|| Dialog::path(Purpose::Scan, "".as_ref())),
        );
    }
}

pub fn show(ui: &mut Ui, findings: &Findings, guarding: &mut Guarding) {
    let is_confined = guarding.lookout.as_ref().is_some_and(|it| !it.hears_other_programs());
    match (guarding.scanner(), findings) {
        (Some(scanner), _) => live(ui, scanner, true, is_confined),
        (_, Findings::Live(scanner)) => live(ui, scanner, false, false),
        (_, Findings::Files(sessions, source)) => files(ui, sessions, source),
        (_, Findings::None) => {
            let advice = "keylab can watch the typing in every program for keys that no hand would type, and stores none of it. It starts from built-in human ranges, and learns from the project's people once there are six.";
            empty_state(ui, icons::KEYBOARD, "Is it a person at all?", advice, |_| {});
        }
    }
}

fn list(ui: &mut Ui, all: &[Alert]) {
    all.iter()
        .rev()
        .take(MOST_SHOWN)
        .enumerate()
        .for_each(|(place, alert)| _ = ui.push_id(place, |ui| alerts::alert(ui, alert, "")));
}

fn live(ui: &mut Ui, scanner: &Scanner, is_listening: bool, is_confined: bool) {
    let colours = palette(ui);
    let figure = |number: usize, colour: Color32| (grouped(number), if number > 0 { colour } else { colours.text });
    card(ui, |ui| {
        figure_row(
            ui,
            [
                (figure(scanner.alerts.len(), colours.danger), "alerts"),
                (figure(scanner.keys(), colours.text), "keys"),
                (figure(scanner.windows, colours.text), "windows of 100 keys"),
                (figure(scanner.flagged, colours.danger), "windows flagged"),
            ],
        );
        let now = if is_listening { "Watching. Nothing is stored." } else { "Stopped." };
        muted(
            ui,
            format!("{now} Judged by {}. A person's typing has up to one flagged window in 100.", scanner.alarm.source),
        );
        is_confined.then(|| remark(ui, Tone::Caution, "Only keylab's own window is heard, and its timing is coarse."));
    });
    scrolling(ui, "alerts", |ui| list(ui, &scanner.alerts));
}

fn files(ui: &mut Ui, sessions: &[Scanned], source: &str) {
    let flagged: Vec<&Scanned> = sessions.iter().filter(|it| it.suspect).collect();
    let odd_windows: usize = sessions.iter().filter(|it| !it.suspect).map(|it| it.flagged).sum();
    card(ui, |ui| {
        ui.label(strong(format!("{} of {} look scripted.", flagged.len(), count(sessions.len(), "session"))));
        muted(ui, format!("{source} Nothing was imported."));
        (odd_windows > 0).then(|| {
            muted(
                ui,
                format!("The others have {} in all, as people's typing does.", count(odd_windows, "flagged window")),
            )
        });
        let is_cut = flagged.len() > MOST_SHOWN || flagged.iter().any(|it| it.alerts.len() > 3);
        is_cut.then(|| {
            muted(
                ui,
                format!(
                    "The last three alerts of up to {MOST_SHOWN} sessions follow. The command keylab scan lists all."
                ),
            )
        });
    });
    scrolling(ui, "scanned", |ui| {
        for (place, session) in flagged.iter().take(MOST_SHOWN).enumerate() {
            ui.label(strong(session.sentence()));
            ui.push_id(place, |ui| list(ui, &session.alerts[session.alerts.len().saturating_sub(3)..]));
        }
    });
}
