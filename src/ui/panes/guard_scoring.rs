//! A profile, and live or replayed typing judged against it.

use std::sync::Arc;

use eframe::egui::{Context, Key, RichText, TextEdit, Ui};

use super::Guard;
use crate::guard::{Profile, ProfileFacts, Verdict, Verification};
use crate::report::guarding;
use crate::ui::dialog::Dialog;
use crate::ui::plots::chart_card;
use crate::ui::purpose::Purpose;
use crate::ui::theme::{palette, strong_font};
use crate::ui::widgets::{Tone, badge, button, card, figure_row, primary, remark};
use crate::ui::{Action, icons};
use crate::words::{capitalised, figure, grouped, percent};
use crate::workflow::{Devices, Watch};

#[derive(Default)]
pub enum Scoring {
    #[default]
    Idle,
    /// With the text in the typing box, which goes no further, and what was last found of the keyboard.
    Live(Box<Watch>, String, (usize, Vec<String>)),
    Done(Box<Verification>, Vec<String>),
}

impl Scoring {
    pub fn start(profile: Arc<Profile>, context: &Context, devices: &Devices) -> Self {
        let context = context.clone();
        Self::Live(
            Box::new(Watch::start(profile, devices, move || context.request_repaint())),
            String::new(),
            (usize::MAX, Vec::new()),
        )
    }

    pub fn stop(&mut self) {
        if let Self::Live(watch, ..) = self {
            let (cautions, blank) = (watch.cautions(), Verification::new(Arc::clone(&watch.verification.profile)));
            *self = Self::Done(Box::new(std::mem::replace(&mut watch.verification, blank)), cautions);
        }
    }

    /// Takes in new keys, and forgets a verdict that is about another profile.
    pub fn follow(&mut self, profile: Option<&Arc<Profile>>) {
        if let Self::Live(watch, _, (windows_seen, cautions)) = self {
            let problem = watch.poll().err().map(|error| error.to_string());
            if std::mem::replace(windows_seen, watch.verification.windows.len()) != *windows_seen {
                *cautions = watch.cautions();
            }
            cautions.extend(problem);
        }
        if self.judged().is_some_and(|(it, _)| profile.is_none_or(|profile| !Arc::ptr_eq(&it.profile, profile))) {
            *self = Self::Idle;
        }
    }

    fn judged(&self) -> Option<(&Verification, &[String])> {
        match self {
            Self::Idle => None,
            Self::Live(watch, _, (_, cautions)) => Some((&watch.verification, cautions)),
            Self::Done(verification, notes) => Some((verification, notes)),
        }
    }
}

pub fn controls(ui: &mut Ui, scoring: &mut Scoring, profile: &Arc<Profile>, actions: &mut Vec<Action>) {
    if let Scoring::Live(..) = scoring {
        let is_stopped = primary(ui, icons::STOP, "Stop scoring").on_hover_text("Or press Esc.").clicked();
        (is_stopped || ui.input(|input| input.key_pressed(Key::Escape))).then(|| scoring.stop());
        badge(ui, "● Listening", palette(ui).danger)
            .on_hover_text("Keys are timed in every program, and none is stored.");
        return;
    }
    actions.extend(
        primary(ui, icons::PLAY, "Start scoring").clicked().then(|| Action::Guard(Guard::Score(Arc::clone(profile)))),
    );
    actions.extend(
        button(ui, icons::IMPORT, "Replay a file…").clicked().then(|| Dialog::path(Purpose::Replay, "".as_ref())),
    );
}

pub fn show(ui: &mut Ui, scoring: &mut Scoring, profile: &Profile, actions: &mut Vec<Action>) {
    let facts = &profile.facts;
    card(ui, |ui| {
        title(ui, facts);
        match scoring {
            Scoring::Idle => facts.remarks.iter().for_each(|text| remark(ui, Tone::Info, text)),
            Scoring::Live(_, text, _) => {
                let field = TextEdit::multiline(text)
                    .hint_text("Type here, or in any program. Nothing is stored.")
                    .desired_rows(2)
                    .desired_width(f32::INFINITY);
                let scroll = eframe::egui::ScrollArea::vertical()
                    .max_height(44.0)
                    .min_scrolled_height(44.0)
                    .stick_to_bottom(true);
                let field = scroll.show(ui, |ui| ui.add(field)).inner.accessible_name("Typing to judge");
                // Otherwise a space or Enter would press whichever button has the focus.
                field.request_focus();
            }
            Scoring::Done(..) => {}
        }
        if let Some((verification, notes)) = scoring.judged() {
            figures(ui, verification);
            notes.iter().for_each(|note| remark(ui, Tone::Caution, note));
        }
    });
    let windows = scoring.judged().map_or(&[][..], |(verification, _)| &verification.windows);
    let height = (ui.available_height() - 125.0).clamp(200.0, 420.0);
    ui.columns_const(|[left, right]| {
        if scoring.judged().is_none() && !profile.losses.is_empty() {
            chart_card(left, guarding::losses(&profile.losses), height, false, actions);
        } else {
            chart_card(left, guarding::scores(profile, windows), height, true, actions);
        }
        chart_card(right, guarding::fingerprints(profile, windows), height, true, actions);
    });
}

pub fn title(ui: &mut Ui, facts: &ProfileFacts) {
    ui.horizontal(|ui| {
        ui.label(RichText::new(format!("Profile of {}, by {}", facts.participant, facts.kind)).font(strong_font(15.0)));
        if facts.simulated {
            badge(ui, "Simulated data", palette(ui).caution);
        }
    });
}

fn figures(ui: &mut Ui, verification: &Verification) {
    let colours = palette(ui);
    let verdict = |verdict: Option<Verdict>| match verdict {
        Some(verdict @ Verdict::Legitimate) => (capitalised(verdict.name()), colours.good),
        Some(verdict @ Verdict::Uncertain) => (capitalised(verdict.name()), colours.caution),
        Some(verdict) => (capitalised(verdict.name()), colours.danger),
        None => (format!("{} keys to go", Profile::WINDOW.saturating_sub(verification.keys())), colours.muted),
    };
    let figures = [
        (verdict(verification.verdict()), "session verdict"),
        (verdict(verification.windows.last().map(|window| window.verdict)), "last window"),
        ((percent(verification.anomalous_share()), colours.text), "anomalous windows"),
        ((grouped(verification.keys()), colours.text), "keys"),
        ((figure(verification.words_per_minute(), 0), colours.text), "words a minute"),
    ];
    figure_row(ui, figures);
}
