//! A profile of keys and pointer, and live or replayed activity judged against it.

use std::sync::Arc;

use eframe::egui::{RichText, Slider, Ui, vec2};

use super::Guard;
use super::guard_scoring::title;
use crate::behaviour::{Channel, Outlook, Sensitivity};
use crate::guard::{BehaviourProfile, Vigil};
use crate::ui::derived::Derived;
use crate::ui::dialog::Dialog;
use crate::ui::guarding::{Guarding, Protect};
use crate::ui::layout::{Side, halves};
use crate::ui::plots::behaviour::{history, radar, risk_colour, sparklines};
use crate::ui::purpose::Purpose;
use crate::ui::theme::palette;
use crate::ui::widgets::{Tone, button, card, figure_row, muted, primary, remark, strong};
use crate::ui::{Action, icons};
use crate::words::{capitalised, clock, figure, grouped, percent};
use crate::workflow::Recorded;

#[derive(Default)]
pub struct Dashboard {
    /// What was judged last, with what to know of it, once nothing is live.
    ended: Option<(Vigil, Vec<String>)>,
    pub(super) recorded: Derived<(jiff::Timestamp, String), Recorded>,
    /// What these settings would have done on the recorded sessions.
    pub(super) outlook: Option<(Sensitivity, Outlook)>,
}

impl Dashboard {
    pub fn keep(&mut self, vigil: Vigil, notes: Vec<String>) {
        self.ended = Some((vigil, notes));
    }
}

pub fn controls(
    ui: &mut Ui,
    guarding: &Guarding,
    (profile, sensitivity): (&Arc<BehaviourProfile>, Sensitivity),
    actions: &mut Vec<Action>,
) {
    let mut offer =
        |response: eframe::egui::Response, action: Protect| actions.extend(response.clicked().then(|| action.into()));
    let person = &profile.facts.participant;
    if guarding.is_armed() {
        return offer(primary(ui, icons::GUARD, "Disarm…"), Protect::AskToDisarm);
    }
    let is_signed_in = guarding.account.as_ref().is_some_and(|account| account.id == *person);
    if guarding.sentry.is_some() {
        offer(primary(ui, icons::STOP, "Stop observing"), Protect::Stop);
        let arm = ui.add_enabled_ui(is_signed_in, |ui| button(ui, icons::GUARD, "Arm")).inner;
        let arm = arm
            .on_hover_text("Lock then locks keylab and the desktop.")
            .on_disabled_hover_text(format!("Sign in as {person} first."));
        offer(arm, Protect::Arm);
    } else {
        let start = primary(ui, icons::PLAY, "Start observing")
            .on_hover_text("Judges keys and pointer in every program. It stores nothing, and locks nothing.");
        offer(start, Protect::Observe(Arc::clone(profile), sensitivity));
    }
    match &guarding.account {
        Some(account) => offer(button(ui, "", &format!("Sign out {}", account.id)), Protect::SignOut),
        None => offer(button(ui, "", "Sign in…"), Protect::AskToSignIn(person.clone())),
    }
    let replays = guarding.sentry.is_none() && button(ui, icons::IMPORT, "Replay a file…").clicked();
    actions.extend(replays.then(|| Dialog::path(Purpose::Replay, "".as_ref())));
}

pub fn show(
    ui: &mut Ui,
    dashboard: &mut Dashboard,
    guarding: &mut Guarding,
    (profile, sensitivity): (&Arc<BehaviourProfile>, &mut Sensitivity),
    actions: &mut Vec<Action>,
) {
    dashboard.ended.take_if(|(vigil, _)| guarding.sentry.is_some() || !Arc::ptr_eq(&vigil.profile, profile));
    let live = guarding.sentry.as_ref().map(|sentry| (&sentry.vigil, sentry.cautions()));
    let shown = live.or(dashboard.ended.as_ref().map(|(vigil, notes)| (vigil, notes.clone())));
    let windows = shown.as_ref().map_or(&[][..], |(vigil, _)| &vigil.windows);
    card(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        title(ui, &profile.facts);
        let Some((vigil, notes)) = &shown else {
            return profile.facts.remarks.iter().for_each(|text| remark(ui, Tone::Info, text));
        };
        standing(ui, vigil, guarding.sentry.is_some());
        history(ui, windows);
        notes.iter().for_each(|note| remark(ui, Tone::Caution, note));
    });
    let height = (ui.available_height() - 262.0).clamp(200.0, 380.0);
    card(ui, |ui| {
        ui.horizontal_top(|ui| {
            let radar_width = (0.4 * ui.available_width()).min(height + 60.0);
            radar(ui, vec2(radar_width, height), &profile.ranges, windows.last());
            sparklines(ui, vec2(ui.available_width(), height), &profile.ranges, windows);
        });
        let key = "Z-scores from −4 to 4: the last window against the enrolled range (5th to 95th percentile, shaded), and the last 30. ● marks a vote.";
        ui.label(RichText::new(key).small().weak());
    });

    let before = *sensitivity;
    card(ui, |ui| {
        halves(ui, |ui, side| match side {
            Side::Left => {
                let is_settled = ui.add_enabled_ui(!guarding.is_armed(), |ui| sliders(ui, sensitivity)).inner;
                let save = || Action::Guard(Guard::SaveSensitivity(profile.facts.clone(), *sensitivity));
                actions.extend(is_settled.then(save));
            }
            Side::Right => outlook(ui, dashboard, sensitivity),
        });
    });
    if *sensitivity != before {
        guarding.sentry.iter_mut().for_each(|sentry| sentry.vigil.sensitivity = *sensitivity);
        dashboard.ended.iter_mut().for_each(|(vigil, _)| vigil.reconsider(*sensitivity));
        ui.ctx().request_repaint();
    }
}

fn standing(ui: &mut Ui, vigil: &Vigil, is_live: bool) {
    let (colours, last) = (palette(ui), vigil.windows.last().map(|window| window.ruling));
    let state = last.filter(|_| !is_live).map_or(vigil.state(), |last| last.state);
    let plain = |text: String| (text, colours.text);
    let votes = last.map(|last| last.raised[..12].iter().filter(|&&it| it).count());
    let evidence = last.filter(|_| !vigil.profile.facts.cohort.is_empty()).map(|last| f64::from(last.evidence));
    figure_row(
        ui,
        [
            (
                (state.title().to_owned(), risk_colour(state, colours)),
                if vigil.is_armed { "state, armed" } else { "state, observed" },
            ),
            (plain(last.map_or_else(|| figure(None, 0), |last| capitalised(last.level.name()))), "last window"),
            (plain(format!("{} of {}", votes.unwrap_or(0), vigil.sensitivity.lock_votes)), "votes to lock"),
            (plain(percent(evidence)), "gesture evidence"),
            (plain(grouped(vigil.locks())), "locks"),
            (plain(clock(10.0 * vigil.windows.len() as f64)), "active time"),
        ],
    );
}

/// Says whether one has just come to rest at a new value.
fn sliders(ui: &mut Ui, sensitivity: &mut Sensitivity) -> bool {
    ui.label(strong("Sensitivity"));
    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (3.0, 20.0);
    (ui.spacing_mut().slider_width, ui.spacing_mut().button_padding.y) =
        ((ui.available_width() - 170.0).max(60.0), 1.0);
    let channels = Channel::ALL.iter().zip(&mut sensitivity.channels);
    let mut responses: Vec<_> = channels
        .map(|(channel, value)| {
            ui.add(
                Slider::new(value, Sensitivity::CHANNELS)
                    .text(channel.title())
                    .step_by(0.05)
                    .fixed_decimals(2)
                    .suffix("×"),
            )
        })
        .collect();
    let votes = Slider::new(&mut sensitivity.lock_votes, Sensitivity::LOCK_VOTES).text("Votes to lock");
    responses.push(ui.add(votes).on_hover_text("This many features must vote for a window to be anomalous."));
    responses.iter().any(|it| it.drag_stopped() || (it.changed() && !it.dragged()))
}

fn outlook(ui: &mut Ui, dashboard: &mut Dashboard, sensitivity: &Sensitivity) {
    ui.label(strong("What an armed guard would have done"));
    ui.spacing_mut().item_spacing.y = 2.0;
    let Some(recorded) = &dashboard.recorded.value else {
        dashboard.outlook = None;
        muted(ui, dashboard.recorded.problem.as_deref().unwrap_or("Replaying the recorded sessions…"));
        return;
    };
    dashboard.outlook.take_if(|(known, _)| known != sensitivity);
    let (_, outlook) = dashboard.outlook.get_or_insert_with(|| (*sensitivity, recorded.outlook(sensitivity)));
    let [owner, impostors] = recorded.sources;
    ui.label(outlook.owner_sentence());
    ui.label(RichText::new(owner).small().weak());
    ui.add_space(3.0);
    if outlook.impostor_sessions == 0 {
        muted(ui, "The time to catch someone needs another person's pointer in the project.");
    } else {
        ui.label(outlook.impostor_sentence());
        ui.label(RichText::new(impostors).small().weak());
    }
}
