//! Timed notes. While the participant types they are made by mouse, and can be reworded afterwards.

use eframe::egui::{Button, Key, RichText, Sense, TextEdit, Ui};

use super::ActiveRun;
use crate::protocol::Input;
use crate::timing::{Note, seconds};
use crate::ui::widgets::{muted, section};
use crate::words::clock;

const QUICK_NOTES: [&str; 5] = ["Marker", "Noise", "Interrupted", "Asked a question", "Stopped counting"];

impl ActiveRun {
    pub(super) fn notes(&mut self, ui: &mut Ui) {
        section(ui, "Note this moment");
        ui.spacing_mut().item_spacing = [4.0, 4.0].into();
        ui.horizontal_wrapped(|ui| {
            for text in QUICK_NOTES {
                ui.add(Button::new(RichText::new(text).small()).sense(Sense::CLICK))
                    .clicked()
                    .then(|| self.send(Input::NoteNow(text.to_owned())));
            }
        });
        let may_type = !self.participant_is_typing();
        if may_type {
            let field = ui
                .add(
                    TextEdit::singleline(&mut self.note)
                        .hint_text("Write a note, then Enter")
                        .desired_width(f32::INFINITY),
                )
                .accessible_name("Note");
            if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !self.note.trim().is_empty() {
                let text = std::mem::take(&mut self.note);
                self.send(Input::NoteNow(text));
            }
        } else {
            muted(ui, "The keyboard is the participant's now. Reword notes after the block.");
        }
        let mut reworded = Vec::new();
        for note in self.recording.marks.notes.iter_mut().rev() {
            ui.horizontal(|ui| {
                let time = ui.label(RichText::new(clock(seconds(note.at_us))).weak());
                let field = ui.add_enabled(
                    may_type,
                    TextEdit::singleline(&mut note.text).id_salt(note.at_us).desired_width(f32::INFINITY),
                );
                reworded.extend(field.labelled_by(time.id).lost_focus().then(|| Note::clone(note)));
            });
        }
        reworded.into_iter().for_each(|note| self.send(Input::Reword(note)));
    }
}
