//! A [`Table`] in the window.

use eframe::egui::scroll_area::ScrollBarVisibility;
use eframe::egui::{self, Align, FontId, Layout, RichText, ScrollArea, Ui};
use egui_extras::{Column, TableBuilder};

use super::theme::palette;
use super::widgets::strong;
use crate::report::Table;

const ROW_HEIGHT: f32 = 21.0;
/// A longer table scrolls by itself.
const MOST_ROWS: usize = 16;
const ROWS_MEASURED: usize = 100;
const WIDEST_COLUMN: f32 = 240.0;

pub fn show(ui: &mut Ui, table: &Table) {
    show_with(ui, table, 0.0, |ui, row| _ = aligned(ui, table, 0, RichText::new(table.rows[row][0].shown())));
}

/// The table under its title, and above its note.
pub fn titled(ui: &mut Ui, table: &Table) {
    ui.label(strong(&table.title));
    show(ui, table);
    note(ui, table);
}

pub fn note(ui: &mut Ui, table: &Table) {
    if !table.note.is_empty() {
        ui.add(egui::Label::new(RichText::new(&table.note).small().weak()).wrap());
    }
}

fn aligned(ui: &mut Ui, table: &Table, column: usize, text: RichText) -> egui::Response {
    let layout = if table.is_text(column) { Layout::left_to_right } else { Layout::right_to_left };
    ui.with_layout(layout(Align::Center), |ui| ui.add(egui::Label::new(text).truncate())).inner
}

/// `first_cell` draws the first cell of each row, and has `extra_width` beyond that of its text.
pub fn show_with(ui: &mut Ui, table: &Table, extra_width: f32, mut first_cell: impl FnMut(&mut Ui, usize)) {
    let measure = |text: String, size: f32| {
        ui.painter().layout_no_wrap(text, FontId::proportional(size), palette(ui).text).size().x
    };
    let width = |(place, column): (usize, &crate::report::Column)| {
        let cells = table.rows.iter().take(ROWS_MEASURED).map(|row| measure(row[place].shown(), 13.5));
        let widest = cells.fold(measure(column.title.clone(), 11.5), f32::max).min(WIDEST_COLUMN);
        widest + 9.0 + if place == 0 { extra_width } else { 0.0 }
    };
    let widths: Vec<f32> = table.columns.iter().enumerate().map(width).collect();
    // egui would draw the bar of a table that is out of sight along the window's edge.
    let is_below = ui.cursor().top() > ui.clip_rect().bottom();
    let bar = if is_below { ScrollBarVisibility::AlwaysHidden } else { ScrollBarVisibility::VisibleWhenNeeded };
    ScrollArea::horizontal().id_salt(&table.name).scroll_bar_visibility(bar).show(ui, |ui| {
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().button_padding.y) = (0.0, 1.0);
        ui.spacing_mut().interact_size.y = ROW_HEIGHT - 2.0;
        let height = MOST_ROWS as f32 * ROW_HEIGHT;
        let builder = TableBuilder::new(ui)
            .id_salt((&table.name, table.columns.len()))
            .striped(true)
            .cell_layout(Layout::left_to_right(Align::Center))
            .vscroll(table.rows.len() > MOST_ROWS)
            .min_scrolled_height(height)
            .max_scroll_height(height);
        let builder = widths.iter().fold(builder, |builder, &width| builder.column(Column::exact(width).clip(true)));
        let with_header = builder.header(20.0, |mut row| {
            for (place, column) in table.columns.iter().enumerate() {
                row.col(|ui| {
                    let title = aligned(ui, table, place, RichText::new(&column.title).small().weak());
                    _ = (!column.meaning.is_empty()).then(|| title.on_hover_text(column.meaning));
                });
            }
        });
        with_header.body(|body| {
            body.rows(ROW_HEIGHT, table.rows.len(), |mut row| {
                let index = row.index();
                row.col(|ui| first_cell(ui, index));
                for (place, cell) in table.rows[index].iter().enumerate().skip(1) {
                    row.col(|ui| _ = aligned(ui, table, place, RichText::new(cell.shown())));
                }
            });
        });
    });
}
