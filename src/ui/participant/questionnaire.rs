//! A page of questions. Nothing is preselected, and it waits for every answer that is not optional.

use eframe::egui::{Button, RichText, TextEdit, Ui};

use super::layout::page_from;
use crate::protocol::{Input, Phrase, Protocol, Question, Reply};
use crate::ui::widgets::{clicked_if, primary};

pub(super) fn show(
    ui: &mut Ui,
    protocol: &Protocol,
    questions: &[Question],
    replies: &mut Vec<Option<String>>,
) -> Option<Input> {
    replies.resize(questions.len(), None);
    page_from(ui, 860.0, 0.06, |ui| {
        ui.heading(protocol.say(Phrase::QuestionsTitle));
        for (question, reply) in questions.iter().zip(replies.iter_mut()) {
            ui.add_space(4.0);
            ui.label(if question.optional {
                format!("{} ({})", question.text, protocol.say(Phrase::Optional))
            } else {
                question.text.clone()
            });
            ui.spacing_mut().interact_size.y = 2.0 * ui.text_style_height(&eframe::egui::TextStyle::Body) - 6.0;
            ui.horizontal_wrapped(|ui| ask(ui, protocol, question, reply));
        }
        let is_done = |(question, reply): (&Question, &Option<String>)| {
            reply.as_ref().map_or(question.optional, |value| question.reply.accepts(value))
        };
        ui.add_space(10.0);
        let is_complete = questions.iter().zip(replies.iter()).all(is_done);
        clicked_if(ui, is_complete, |ui| primary(ui, "", protocol.say(Phrase::Continue)))
            .then(|| Input::Responses(replies.clone()))
    })
}

fn ask(ui: &mut Ui, protocol: &Protocol, question: &Question, reply: &mut Option<String>) {
    let mut option = |ui: &mut Ui, value: &str| {
        let is_chosen = reply.as_deref() == Some(value);
        if ui.add(Button::new(value).selected(is_chosen)).clicked() {
            *reply = (!is_chosen).then(|| value.to_owned());
        }
    };
    match &question.reply {
        // A draft that is previewed may have blank lines among them.
        Reply::Choice { options } => {
            options.iter().filter(|it| !it.trim().is_empty()).for_each(|value| option(ui, value))
        }
        Reply::Scale { points, low, high } => {
            ui.spacing_mut().item_spacing.x = 6.0;
            ui.label(RichText::new(low).small().weak());
            (1..=*points).for_each(|point| option(ui, &point.to_string()));
            ui.label(RichText::new(high).small().weak());
        }
        Reply::Number { least, most } => {
            let mut text = reply.take().unwrap_or_default();
            ui.add(TextEdit::singleline(&mut text).char_limit(11).margin(8).desired_width(110.0))
                .accessible_name(&question.text);
            text.retain(|character| character.is_ascii_digit() || character == '-');
            let range = RichText::new(protocol.say_with(Phrase::NumberRange, &[least, most])).small();
            ui.label(if text.is_empty() || question.reply.accepts(&text) {
                range.weak()
            } else {
                range.color(ui.visuals().error_fg_color)
            });
            *reply = Some(text).filter(|text| !text.is_empty());
        }
    }
}
