//! Timed notes. While the participant types they are made by mouse, and can be reworded afterwards.

use eframe::egui::{Button, RichText, Sense, TextEdit, Ui};

use super::ActiveRun;
use crate::protocol::{Input, Page};
use crate::timing::{Note, seconds};
use crate::ui::widgets::{button, clicked_if, list_row, muted, section};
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
        let view = self.status.view;
        let may_type = view.paused || !matches!(view.page, Page::Typing { .. } | Page::Everyday);
        if may_type {
            self.note_field(ui);
        } else {
            muted(ui, "The keyboard is the participant's now. Click a note after the block to reword it.");
        }
        for note in self.recording.marks.notes.iter().rev() {
            if list_row(ui, self.rewording == Some(note.at_us), &note.text, &clock(seconds(note.at_us))).clicked()
                && may_type
            {
                (self.rewording, self.note) = (Some(note.at_us), note.text.clone());
            }
        }
    }

    /// Only its button saves, so that a participant's stray keys never end up in a note.
    fn note_field(&mut self, ui: &mut Ui) {
        ui.add(
            TextEdit::singleline(&mut self.note).id_salt("note").hint_text("Or write one").desired_width(f32::INFINITY),
        )
        .accessible_name("Note");
        let verb = if self.rewording.is_some() { "Reword the note" } else { "Add the note" };
        if clicked_if(ui, !self.note.trim().is_empty(), |ui| button(ui, "", verb)) {
            let (text, rewording) = (std::mem::take(&mut self.note), self.rewording.take());
            self.send(match rewording {
                Some(at_us) => Input::Reword(Note { at_us, text }),
                None => Input::NoteNow(text),
            });
        }
    }
}
