//! NASA-TLX: six scales of 21 ticks with no preset value, and the 15 pairs that weight them.

use eframe::egui::{
    self, Align2, Button, Event, FontId, Key, Rect, RichText, Role, Sense, Stroke, Ui, WidgetInfo, pos2, vec2,
};
use rand::prelude::*;

use super::layout::{Form, page_from, pressed, scale};
use crate::protocol::{Input, Phrase, Protocol, TLX_SCALES};
use crate::timing::{Rating, Tlx};
use crate::ui::theme::{palette, strong_font};

const STEP: u8 = 5;
const PERFORMANCE: usize = 3;

#[derive(Default)]
pub(super) struct TlxDraft {
    ratings: [Option<u8>; 6],
    /// The scale that the keyboard sets.
    row: usize,
    /// Once the scales are in: the form so far, and the pairs still to ask.
    weighing: Option<(Tlx, Vec<[usize; 2]>)>,
}

impl TlxDraft {
    pub(super) fn show(&mut self, ui: &mut Ui, form: Form<'_>, ask_pairs: bool) -> Option<Input> {
        if let Some((tlx, pairs)) = &mut self.weighing {
            return page_from(ui, 860.0, 0.2, |ui| weigh(ui, form, tlx, pairs));
        }
        let (row_before, submits) = (self.row, self.take_keys(ui));
        let input = page_from(ui, 1080.0, 0.025, |ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            ui.heading(form.protocol.say(Phrase::TlxTitle));
            form.help(ui, form.protocol.say(Phrase::TlxHelp));
            ui.add_space(4.0);
            for row in 0..TLX_SCALES.len() {
                let rect = self.show_row(ui, form, row);
                if row == self.row && row != row_before {
                    ui.scroll_to_rect(rect, None);
                }
            }
            ui.add_space(6.0);
            let ratings = self.ratings.iter().all(Option::is_some).then(|| self.ratings.map(Option::unwrap_or_default));
            let answer = ratings.map(|ratings| Input::Rated(Rating::Tlx(Tlx { ratings, weights: None })));
            form.buttons(ui, answer.clone()).or(answer.filter(|_| submits))
        });
        match input {
            Some(Input::Rated(Rating::Tlx(tlx))) if ask_pairs => {
                self.weighing = Some((Tlx { weights: Some([0; 6]), ..tlx }, shuffled_pairs()));
                ui.ctx().request_repaint();
                None
            }
            input => input,
        }
    }

    /// Says whether Enter was pressed on the last scale.
    fn take_keys(&mut self, ui: &Ui) -> bool {
        let mut submits = false;
        let events = if ui.memory(|memory| memory.focused().is_none()) {
            ui.input(|input| input.events.clone())
        } else {
            Vec::new()
        };
        for event in events {
            let rating = &mut self.ratings[self.row];
            match event {
                Event::Text(text) => {
                    *rating = text.parse::<u8>().ok().filter(|digit| *digit < 10).map(|digit| 10 * digit).or(*rating)
                }
                Event::Key { key, pressed: true, .. } => match key {
                    Key::ArrowLeft => *rating = Some(rating.map_or(50, |value| value.saturating_sub(STEP))),
                    Key::ArrowRight => *rating = Some(rating.map_or(50, |value| (value + STEP).min(100))),
                    Key::Home => *rating = Some(0),
                    Key::End => *rating = Some(100),
                    Key::ArrowUp => self.row = self.row.saturating_sub(1),
                    Key::ArrowDown => self.row = (self.row + 1).min(5),
                    Key::Enter => match self.ratings.iter().position(Option::is_none) {
                        Some(unanswered) => self.row = unanswered,
                        None => submits = true,
                    },
                    _ => {}
                },
                _ => {}
            }
        }
        submits
    }

    fn show_row(&mut self, ui: &mut Ui, form: Form<'_>, row: usize) -> Rect {
        let (protocol, colours, scale) = (form.protocol, palette(ui), scale(ui));
        let (title, meaning) = (protocol.say(TLX_SCALES[row].0), protocol.say(TLX_SCALES[row].1));
        let fill = if row == self.row && !form.keyboard_is_locked { colours.card } else { colours.backdrop };
        let contents = |ui: &mut Ui| {
            let text_width = 0.36 * ui.available_width();
            ui.horizontal(|ui| {
                ui.vertical(|ui| {
                    ui.set_width(text_width);
                    ui.spacing_mut().item_spacing.y = 1.0;
                    ui.label(RichText::new(title).font(strong_font(18.0 * scale)));
                    ui.add(egui::Label::new(RichText::new(meaning).size(14.5 * scale).weak()).wrap());
                });
                if ruler(ui, protocol, row, &mut self.ratings[row]) {
                    self.row = row;
                }
            });
        };
        egui::Frame::new()
            .fill(fill)
            .corner_radius(8)
            .inner_margin(egui::Margin::symmetric(12, 8))
            .show(ui, contents)
            .response
            .rect
    }
}

/// Takes all the width that is left, so both ends are always in reach. Says whether it was set.
fn ruler(ui: &mut Ui, protocol: &Protocol, row: usize, rating: &mut Option<u8>) -> bool {
    let (colours, scale) = (palette(ui), scale(ui));
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 62.0 * scale), Sense::CLICK | Sense::DRAG);
    let line = Rect::from_x_y_ranges(rect.x_range().shrink(14.0), rect.top() + 6.0 * scale..=rect.top() + 36.0 * scale);
    let x = |value: u8| line.left() + line.width() * f32::from(value) / 100.0;
    let value_at =
        |pointer: egui::Pos2| STEP * (20.0 * (pointer.x - line.left()) / line.width()).round().clamp(0.0, 20.0) as u8;
    let set = response.interact_pointer_pos().map(value_at);
    *rating = set.or(*rating);

    let (painter, stroke) = (ui.painter(), Stroke::new(1.5, colours.muted));
    painter.hline(line.x_range(), line.bottom(), stroke);
    for tick in (0..=100).step_by(STEP.into()) {
        painter.vline(x(tick), if tick % 50 == 0 { line.top() } else { line.center().y }..=line.bottom(), stroke);
    }
    let anchors =
        if row == PERFORMANCE { [Phrase::TlxPerfect, Phrase::TlxFailure] } else { [Phrase::TlxLow, Phrase::TlxHigh] };
    for (phrase, corner, align) in
        [(anchors[0], line.left_bottom(), Align2::LEFT_TOP), (anchors[1], line.right_bottom(), Align2::RIGHT_TOP)]
    {
        painter.text(
            corner + vec2(0.0, 8.0 * scale),
            align,
            protocol.say(phrase),
            FontId::proportional(14.5 * scale),
            colours.text,
        );
    }
    for (value, colour) in
        [(response.hover_pos().map(value_at), colours.wash(colours.accent)), (*rating, colours.accent)]
    {
        value.into_iter().for_each(|value| {
            _ = painter.circle_filled(pos2(x(value), line.bottom() - 7.0 * scale), 10.0 * scale, colour)
        });
    }
    let name = protocol.say(TLX_SCALES[row].0);
    response
        .widget_info(|| WidgetInfo { value: rating.map(f64::from), ..WidgetInfo::labeled(Role::Slider, true, name) });
    set.is_some()
}

/// All 15 pairs, in random order and on random sides.
fn shuffled_pairs() -> Vec<[usize; 2]> {
    let mut rng = rand::rng();
    let mut pairs: Vec<[usize; 2]> =
        (0..6).flat_map(|first| (first + 1..6).map(move |second| [first, second])).collect();
    pairs.shuffle(&mut rng);
    pairs.iter_mut().for_each(|pair| pair.shuffle(&mut rng));
    pairs
}

fn weigh(ui: &mut Ui, form: Form<'_>, tlx: &mut Tlx, pairs: &mut Vec<[usize; 2]>) -> Option<Input> {
    let (protocol, pair) = (form.protocol, *pairs.last()?);
    ui.heading(protocol.say(Phrase::PairTitle));
    form.help(ui, &protocol.say_with(Phrase::PairHelp, &[&(16 - pairs.len())]));
    let winner = ui.columns_const(|sides: &mut [Ui; 2]| {
        let chosen =
            sides.iter_mut().zip(pair).zip([Key::ArrowLeft, Key::ArrowRight]).filter_map(|((ui, scale), key)| {
                let (title, meaning) = TLX_SCALES[scale];
                let clicked = ui
                    .add_sized([ui.available_width(), 90.0], Button::new(RichText::new(protocol.say(title)).heading()))
                    .clicked();
                ui.vertical_centered(|ui| ui.label(RichText::new(protocol.say(meaning)).small().weak()));
                (clicked || pressed(ui, key)).then_some(scale)
            });
        chosen.last()
    });
    if let (Some(winner), Some(weights)) = (winner, &mut tlx.weights) {
        weights[winner] += 1;
        pairs.pop();
        ui.ctx().request_repaint();
    }
    ui.add_space(24.0);
    match ui.horizontal(|ui| form.escapes(ui)).inner {
        // Leaving the pairs must not cost the six ratings.
        Some(Input::SkipForm | Input::PutOffForm) => Some(Input::Rated(Rating::Tlx(Tlx { weights: None, ..*tlx }))),
        other => other.or(pairs.is_empty().then_some(Input::Rated(Rating::Tlx(*tlx)))),
    }
}
