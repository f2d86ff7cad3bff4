//! The box that is typed into, its passage, and the number prompts.

use eframe::egui::text::LayoutJob;
use eframe::egui::{self, Align, Event, FontId, Id, Key, RichText, ScrollArea, TextEdit, TextFormat, Ui};

use super::Scene;
use super::layout::{page_from, scale};
use super::reading::{counting_line, task_line};
use crate::protocol::{CopyTally, Input, NumberPrompt, Page, Phrase, Protocol};
use crate::timing::{AnswerKind, GapCause};
use crate::ui::theme::{palette, strong_font};

/// Laying out more than this would slow each frame, so older text is forgotten.
const LONGEST_TEXT: usize = 2500;
const KEPT_BYTES: usize = 1500;

#[derive(Default)]
pub struct TypingBox {
    text: String,
    block: Option<usize>,
    passage: Option<usize>,
    /// The passage has been finished, and the next one is on its way.
    awaits_passage: bool,
    tally: CopyTally,
}

impl TypingBox {
    fn id() -> Id {
        Id::unique("typing box")
    }

    /// Follows the run. When a block is over it forgets the text, and gives the block's copy error.
    pub fn follow(&mut self, context: &egui::Context, protocol: &Protocol, page: Page) -> Option<Input> {
        let (block, passage) =
            if let Page::Typing { block, passage, .. } = page { (Some(block), passage) } else { (None, None) };
        if block == self.block {
            self.awaits_passage &= passage == self.passage && protocol.passages().len() > 1;
            self.passage = passage;
            return None;
        }
        let mut ended = std::mem::replace(self, Self { block, passage, ..Self::default() });
        // egui keeps an undo history of the text.
        TextEdit::store_state(context, Self::id(), Default::default());
        ended.tally.add_unfinished(
            protocol.passages().get(ended.passage?)?,
            if ended.awaits_passage { "" } else { &ended.text },
        );
        Some(Input::CopyError { block: ended.block?, error: ended.tally.error()? })
    }

    pub(super) fn show_task(&mut self, ui: &mut Ui, Scene { protocol, step, view, .. }: Scene<'_>) -> Option<Input> {
        let step = step?;
        let passage = self.passage.and_then(|passage| protocol.passages().get(passage).copied());
        let page_bottom = ui.available_rect_before_wrap().bottom();
        page_from(ui, 1000.0, 0.04, |ui| {
            let (colours, size) = (palette(ui), 21.0 * scale(ui));
            let spoken = view.counting.filter(|counting| counting.kind == AnswerKind::Spoken);
            match (view.deaf, spoken) {
                (Some(GapCause::LostFocus), _) => {
                    ui.label(RichText::new(protocol.say(Phrase::ClickToGoOn)).color(colours.caution))
                }
                (_, Some(counting)) => ui.label(RichText::new(counting_line(protocol, counting)).color(colours.accent)),
                _ => ui.label(RichText::new(task_line(protocol, step)).weak()),
            };
            match passage {
                Some(passage) => {
                    // The box and its frame stay in sight.
                    let room = page_bottom - ui.cursor().top() - 4.0 * size - 44.0;
                    show_passage(ui, passage, &self.text, size, room.max(3.0 * size))
                }
                None => _ = ui.label(step.typing().map_or("", |typing| &typing.text)),
            }
            let rows_left = ((page_bottom - ui.cursor().top() - 30.0) / (1.25 * size)) as usize;
            self.show_box(
                ui,
                protocol,
                FontId::proportional(size),
                if passage.is_some() { 3 } else { rows_left.clamp(3, 12) },
            );
        });
        let finished = passage.filter(|passage| !self.awaits_passage && CopyTally::is_finished(passage, &self.text))?;
        self.tally.add_finished(finished, &std::mem::take(&mut self.text));
        self.awaits_passage = true;
        Some(Input::NextPassage)
    }

    /// The box alone. It takes the keyboard whenever nothing else has it.
    pub fn show_box(&mut self, ui: &mut Ui, protocol: &Protocol, font: FontId, rows: usize) {
        if self.text.chars().count() > LONGEST_TEXT {
            self.text.drain(..self.text.floor_char_boundary(self.text.len() - KEPT_BYTES));
        }
        if ui.memory(|memory| memory.focused().is_none()) {
            ui.memory_mut(|memory| memory.request_focus(Self::id()));
        }
        let (height, hint) =
            (rows as f32 * ui.fonts_mut(|fonts| fonts.row_height(&font)), protocol.say(Phrase::TypeHere));
        let frame = egui::Frame::new()
            .fill(palette(ui).card)
            .stroke((1.5, palette(ui).accent.gamma_multiply(0.6)))
            .corner_radius(8)
            .inner_margin(10);
        frame.show(ui, |ui| {
            ScrollArea::vertical()
                .id_salt("typed")
                .min_scrolled_height(height)
                .max_height(height)
                .stick_to_bottom(true)
                .animated(false)
                .show(ui, |ui| {
                    let edit = TextEdit::multiline(&mut self.text)
                        .id(Self::id())
                        .font(font)
                        .frame(egui::Frame::NONE)
                        .hint_text(hint.to_owned());
                    let keeps_keys = egui::EventFilter {
                        tab: rows > 2,
                        horizontal_arrows: true,
                        vertical_arrows: true,
                        escape: true,
                    };
                    ui.add(edit.event_filter(keeps_keys).desired_rows(rows).desired_width(f32::INFINITY))
                        .accessible_name(hint);
                });
        });
    }
}

/// The words already copied are dimmed, so that the eye finds its place again. One that is too tall for its
/// `room` moves up as it is copied.
fn show_passage(ui: &mut Ui, passage: &str, typed: &str, size: f32, room: f32) {
    let words_done =
        typed.split_whitespace().count().saturating_sub(usize::from(!typed.ends_with(char::is_whitespace)));
    let done: usize = passage.split_inclusive(char::is_whitespace).take(words_done).map(str::len).sum();
    let mut job = LayoutJob::default();
    for (part, color) in
        [(&passage[..done], palette(ui).muted.gamma_multiply(0.65)), (&passage[done..], palette(ui).text)]
    {
        job.append(
            part,
            0.0,
            TextFormat {
                font_id: FontId::proportional(size),
                color,
                line_height: Some(1.5 * size),
                ..Default::default()
            },
        );
    }
    job.wrap.max_width = ui.available_width();
    let galley = ui.fonts_mut(|fonts| fonts.layout_job(job));
    let reached = galley.pos_from_cursor(egui::text::CCursor::new(passage[..done].chars().count())).top();
    let offset = (reached - 1.5 * size).min(galley.size().y - room).max(0.0);
    let scroll = ScrollArea::vertical().id_salt("passage").max_height(room).min_scrolled_height(room);
    scroll.vertical_scroll_offset(offset).show(ui, |ui| ui.label(galley));
}

/// Takes digits alone, and answers only on Enter.
pub(super) fn number_prompt(
    ui: &mut Ui,
    protocol: &Protocol,
    prompt: NumberPrompt,
    digits: &mut String,
) -> Option<Input> {
    let mut answer = None;
    for event in ui.input(|input| input.events.clone()) {
        match event {
            Event::Text(text) | Event::Ime(egui::ImeEvent::Commit(text)) => {
                digits.extend(text.chars().filter(char::is_ascii_digit).take(4 - digits.len()))
            }
            Event::Key { key: Key::Backspace, pressed: true, .. } => _ = digits.pop(),
            Event::Key { key: Key::Enter, pressed: true, .. } => answer = answer.or(digits.parse().ok()),
            _ => {}
        }
    }
    page_from(ui, 760.0, 0.3, |ui| {
        ui.with_layout(egui::Layout::top_down(Align::Center), |ui| {
            ui.heading(match prompt {
                NumberPrompt::Copy(number) => protocol.say_with(Phrase::CopyNumber, &[&number]),
                NumberPrompt::Subtract { from: Some(start), by } => {
                    protocol.say_with(Phrase::SubtractFrom, &[&start, &by])
                }
                NumberPrompt::Subtract { from: None, by } => protocol.say_with(Phrase::SubtractNext, &[&by]),
            });
            ui.label(
                RichText::new(format!("{digits:_<3}"))
                    .font(strong_font(56.0 * scale(ui)))
                    .extra_letter_spacing(6.0)
                    .color(palette(ui).accent),
            );
            ui.label(RichText::new(protocol.say(Phrase::ThenEnter)).weak());
        });
    });
    answer.map(Input::Number)
}
