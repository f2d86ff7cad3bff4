//! Scoring spoken subtraction. It works by mouse alone, as the keyboard is the participant's.

use eframe::egui::{Button, DragValue, RichText, Sense, Ui, vec2};

use super::ActiveRun;
use crate::protocol::{Counting, Input, Page};
use crate::timing::AnswerKind;
use crate::ui::theme::{palette, strong_font};
use crate::ui::widgets::{button, muted, number_field, primary, section};

impl ActiveRun {
    pub(super) fn scoring(&mut self, ui: &mut Ui) {
        let view = self.status.view;
        match (view.page, view.counting) {
            (Page::Totals, _) => self.totals_form(ui),
            (Page::Typing { .. }, Some(counting)) if counting.kind == AnswerKind::Spoken && self.plan.scored_live => {
                self.keypad(ui, counting)
            }
            (Page::Reading, Some(Counting { kind: AnswerKind::Spoken, start: Some(start), by, .. })) => {
                section(ui, "Spoken subtraction");
                ui.label(format!("They will count down from {start} by {by}."));
            }
            (Page::Typing { .. }, Some(counting)) if counting.kind != AnswerKind::Spoken => {
                section(ui, "Number prompts");
                ui.label(format!("{} correct, {} wrong", counting.correct, counting.wrong));
            }
            _ => {}
        }
    }

    fn totals_form(&mut self, ui: &mut Ui) {
        section(ui, "Spoken answers in that block");
        number_field(ui, "Correct answers", DragValue::new(&mut self.totals.correct).range(0..=9999));
        number_field(ui, "Wrong answers", DragValue::new(&mut self.totals.wrong).range(0..=9999));
        let row =
            ui.horizontal(|ui| (primary(ui, "", "Save totals").clicked(), button(ui, "", "Not counted").clicked()));
        if let (saves, skips) = row.inner
            && (saves || skips)
        {
            let totals = Some(std::mem::take(&mut self.totals)).filter(|_| saves);
            self.send(Input::Totals(totals));
            self.send(Input::Resume);
            self.shows_controls = false;
        }
    }

    fn keypad(&mut self, ui: &mut Ui, counting: Counting) {
        let colours = palette(ui);
        section(ui, "Expected answer");
        ui.horizontal(|ui| {
            ui.label(RichText::new(counting.expected.to_string()).font(strong_font(38.0)));
            muted(ui, format!("{} correct\n{} wrong", counting.correct, counting.wrong));
        });
        ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
        let width = ui.available_width();
        let key = |ui: &mut Ui, text: &str, share: f32, height: f32, tint: Option<_>| {
            let key = Button::new(RichText::new(text).size(15.0)).sense(Sense::CLICK);
            let key = if let Some(colour) = tint { key.fill(colours.wash(colour)).stroke((1.0, colour)) } else { key };
            ui.add_sized([(width + 4.0) * share - 4.0, height], key).clicked()
        };
        let mut said = None;
        ui.horizontal(|ui| {
            said = key(ui, "Correct", 0.5, 46.0, Some(colours.good)).then_some(Some(counting.expected));
            said = key(ui, "Wrong", 0.5, 46.0, Some(colours.danger)).then_some(None).or(said);
        });
        section(ui, &format!("Or the number said: {:_<3}", self.number_said));
        for digits in ["12345", "67890"] {
            ui.horizontal(|ui| {
                for digit in digits.chars() {
                    self.number_said.extend(
                        (key(ui, &digit.to_string(), 0.2, 30.0, None) && self.number_said.len() < 4).then_some(digit),
                    );
                }
            });
        }
        ui.horizontal(|ui| {
            said = key(ui, "Enter", 1.0 / 3.0, 30.0, None)
                .then(|| self.number_said.parse().ok())
                .flatten()
                .map(Some)
                .or(said);
            key(ui, "Clear", 1.0 / 3.0, 30.0, None).then(|| self.number_said.clear());
            key(ui, "Undo", 1.0 / 3.0, 30.0, None).then(|| self.send(Input::UndoSaid));
        });
        if let Some(said) = said {
            self.number_said.clear();
            self.send(Input::Said(said));
        }
    }
}
