//! The table of sessions, which sorts and filters.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};

use eframe::egui::{self, Align, Button, Checkbox, Layout, RichText, Sense, TextEdit, Ui, vec2};
use egui_extras::{Column, TableBuilder, TableRow};

use super::session_detail::session_title;
use crate::store::SessionEntry;
use crate::timing::Flag;
use crate::ui::icons;
use crate::ui::layout::is_stacked;
use crate::ui::theme::palette;
use crate::ui::widgets::{badge, muted};
use crate::ui::workspace::Listing;
use crate::words::{clock, count, grouped};

const ROW_HEIGHT: f32 = 23.0;
const MOST_OVERLAYS: usize = 4;

#[derive(Clone, Copy, Default, PartialEq)]
enum Field {
    #[default]
    Person,
    Session,
    Group,
    Keys,
    Length,
    Conditions,
    Flags,
}

/// A column's field, its title and its share of the width. The last takes what is left.
type Heading = (Field, &'static str, f32);

const ALL_COLUMNS: [Heading; 7] = [
    (Field::Person, "Person", 0.11),
    (Field::Session, "Session", 0.15),
    (Field::Group, "Group", 0.08),
    (Field::Keys, "Keys", 0.07),
    (Field::Length, "Length", 0.07),
    (Field::Conditions, "Conditions", 0.19),
    (Field::Flags, "Flags", 0.0),
];
const NARROW_COLUMNS: [Heading; 4] = [
    (Field::Person, "Person", 0.18),
    (Field::Session, "Session", 0.28),
    (Field::Keys, "Keys", 0.12),
    (Field::Flags, "Flags", 0.0),
];

#[derive(Clone, Default, PartialEq)]
struct Query {
    text: String,
    flagged_only: bool,
    sort: Field,
    descending: bool,
}

/// What is worked out once for each session.
struct Row {
    place: usize,
    group: String,
    conditions: String,
    flags: Vec<Flag>,
}

#[derive(Default)]
pub struct SessionTable {
    query: Query,
    /// The rows that a query gave.
    found: Option<(Query, Vec<Row>)>,
    reveal: bool,
}

/// What the analyst has excluded, as a flag.
fn exclusion_mark(entry: &SessionEntry) -> Option<String> {
    let spans = (!entry.exclusions.is_empty()).then(|| format!("{} excluded", count(entry.exclusions.len(), "span")));
    if entry.is_excluded() { Some("excluded".to_owned()) } else { spans }
}

impl Query {
    fn run(&self, listing: &Listing) -> Vec<Row> {
        let (sessions, text) = (&listing.catalogue.sessions, self.text.to_lowercase());
        let row = |(place, entry): (usize, &SessionEntry)| {
            let mut conditions: Vec<&str> = Vec::new();
            for name in entry.file.marks.blocks.iter().filter_map(|block| block.condition.as_deref()) {
                conditions.extend(Some(name).filter(|name| conditions.len() < 20 && !conditions.contains(name)));
            }
            let group = listing.catalogue.participant(&entry.participant).and_then(|it| it.group.clone());
            Row {
                place,
                group: group.unwrap_or_default(),
                conditions: conditions.join(", "),
                flags: entry.file.flags(),
            }
        };
        let marks = |row: &Row| {
            row.flags.len() + sessions[row.place].exclusions.len() + usize::from(sessions[row.place].file.interrupted)
        };
        let matches = |row: &Row| {
            let entry = &sessions[row.place];
            let flags =
                row.flags.iter().map(|flag| flag.name()).chain(entry.file.remarks()).collect::<Vec<_>>().join(" ");
            let all = format!(
                "{} {} {} {flags} {}",
                entry.title(),
                row.group,
                row.conditions,
                exclusion_mark(entry).unwrap_or_default()
            )
            .to_lowercase();
            text.split_whitespace().all(|word| all.contains(word)) && (!self.flagged_only || marks(row) > 0)
        };
        let mut rows: Vec<Row> = sessions.iter().enumerate().map(row).filter(matches).collect();
        rows.sort_by(|a, b| {
            let (first, second) = (&sessions[a.place], &sessions[b.place]);
            let order: Ordering = match self.sort {
                Field::Person => a.place.cmp(&b.place),
                Field::Session => alphanumeric_sort::compare_str(first.name(), second.name()),
                Field::Group => alphanumeric_sort::compare_str(&a.group, &b.group),
                Field::Keys => first.file.keys.cmp(&second.file.keys),
                Field::Length => first.file.seconds().total_cmp(&second.file.seconds()),
                Field::Conditions => a.conditions.cmp(&b.conditions),
                Field::Flags => marks(b).cmp(&marks(a)),
            };
            if self.descending { order.reverse() } else { order }
        });
        rows
    }
}

impl SessionTable {
    /// The height that shows this many rows.
    pub fn height_for(rows: usize) -> f32 {
        (rows + 1) as f32 * ROW_HEIGHT + 28.0
    }

    pub fn forget_rows(&mut self) {
        self.found = None;
    }

    pub fn reveal_selection(&mut self) {
        self.reveal = true;
    }

    pub fn filters(&mut self, ui: &mut Ui, listing: &Listing) {
        ui.add_space(8.0);
        ui.checkbox(&mut self.query.flagged_only, "Flagged only");
        let field =
            TextEdit::singleline(&mut self.query.text).id_salt("filter").hint_text("Filter").margin(vec2(8.0, 5.0));
        ui.add(field.desired_width(150.0))
            .accessible_name("Filter")
            .on_hover_text("By person, session, group, condition or flag.");
        let (sessions, people) = (listing.catalogue.sessions.len(), listing.people);
        let shown = self.found.as_ref().map(|(_, rows)| rows.len()).filter(|&shown| shown < sessions);
        let all = format!("{} of {}", count(sessions, "session"), count(people, "person"));
        let tally = shown.map_or(all, |it| format!("{} of {}", grouped(it), count(sessions, "session")));
        ui.add(egui::Label::new(RichText::new(tally).weak()).extend());
    }

    /// Gives the folder of a session that was just chosen.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        listing: &Listing,
        selected: Option<&Path>,
        overlaid: &mut Vec<PathBuf>,
    ) -> Option<PathBuf> {
        if self.found.take_if(|(query, _)| *query != self.query).is_some() || self.found.is_none() {
            ui.ctx().request_repaint();
        }
        let (_, rows) = self.found.get_or_insert_with(|| (self.query.clone(), self.query.run(listing)));
        let sessions = &listing.catalogue.sessions;
        if rows.is_empty() {
            muted(ui, "No session matches the filter.");
            ui.take_available_space();
            return None;
        }
        let spacing = ui.spacing_mut();
        (spacing.item_spacing.y, spacing.button_padding, spacing.interact_size.y) =
            (0.0, vec2(4.0, 1.0), ROW_HEIGHT - 3.0);
        let (width, height) = (ui.available_width(), ui.available_height() - ROW_HEIGHT);
        let columns: &[Heading] = if is_stacked(ui) { &NARROW_COLUMNS } else { &ALL_COLUMNS };
        let mut table = TableBuilder::new(ui)
            .striped(true)
            .sense(Sense::CLICK)
            .cell_layout(Layout::left_to_right(Align::Center))
            .auto_shrink(false)
            .animate_scrolling(false)
            .min_scrolled_height(0.0)
            .max_scroll_height(height);
        for (.., share) in &columns[..columns.len() - 1] {
            table = table.column(Column::exact(share * width).clip(true));
        }
        table = table.column(Column::remainder().clip(true)).column(Column::exact(58.0));
        let is_selected = |row: &Row| Some(sessions[row.place].folder.as_path()) == selected;
        if let Some(row) = std::mem::take(&mut self.reveal).then(|| rows.iter().position(is_selected)).flatten() {
            table = table.scroll_to_row(row, None);
        }
        let mut chosen = None;
        table.header(ROW_HEIGHT, |row| headings(row, columns, &mut self.query)).body(|body| {
            body.rows(ROW_HEIGHT, rows.len(), |mut line| {
                let row = &rows[line.index()];
                line.set_selected(is_selected(row));
                if cells(&mut line, columns, &sessions[row.place], row, is_selected(row), overlaid) {
                    chosen = Some(sessions[row.place].folder.clone());
                }
            });
        });
        chosen
    }
}

fn is_number(field: Field) -> bool {
    matches!(field, Field::Keys | Field::Length)
}

fn aligned<T>(ui: &mut Ui, field: Field, add: impl FnOnce(&mut Ui) -> T) -> T {
    ui.with_layout(if is_number(field) { Layout::right_to_left } else { Layout::left_to_right }(Align::Center), add)
        .inner
}

fn headings(mut row: TableRow<'_, '_>, columns: &[Heading], query: &mut Query) {
    for &(field, title, _) in columns {
        let arrow = if query.sort != field {
            ""
        } else if query.descending {
            icons::DOWN
        } else {
            icons::UP
        };
        let heading =
            Button::new(RichText::new(format!("{title} {arrow}").trim()).small().weak()).frame_when_inactive(false);
        row.col(|ui| {
            if aligned(ui, field, |ui| ui.add(heading))
                .accessible_name(format!("Sort by {}", title.to_lowercase()))
                .clicked()
            {
                (query.sort, query.descending) = (field, query.sort == field && !query.descending);
            }
        });
    }
    row.col(|ui| {
        _ = ui.label(RichText::new("Overlay").small().weak()).on_hover_text("Draws it over the selected session.")
    });
}

/// Says whether the row was chosen.
fn cells(
    line: &mut TableRow<'_, '_>,
    columns: &[Heading],
    entry: &SessionEntry,
    row: &Row,
    is_selected: bool,
    overlaid: &mut Vec<PathBuf>,
) -> bool {
    let (title, mut clicked) = (session_title(entry), false);
    let text =
        |text: &str| if entry.is_excluded() { RichText::new(text).weak().strikethrough() } else { RichText::new(text) };
    line.col(|ui| {
        let person = Button::new(text(entry.participant.as_str())).frame_when_inactive(false).truncate();
        clicked = ui.add(person).accessible_name(&title).clicked();
    });
    let plain = [entry.name(), &row.group, &grouped(entry.file.keys), &clock(entry.file.seconds()), &row.conditions];
    for &(field, ..) in &columns[1..columns.len() - 1] {
        let words = plain[field as usize - Field::Session as usize];
        line.col(|ui| {
            aligned(ui, field, |ui| {
                ui.add_space(4.0);
                ui.add(egui::Label::new(text(words)).truncate());
            });
        });
    }
    line.col(|ui| {
        let colours = palette(ui);
        ui.spacing_mut().item_spacing.x = 4.0;
        exclusion_mark(entry).into_iter().for_each(|mark| _ = badge(ui, &mark, colours.danger));
        row.flags.iter().for_each(|flag| _ = badge(ui, flag.name(), colours.caution).on_hover_text(flag.detail()));
        entry.file.remarks().into_iter().for_each(|remark| _ = badge(ui, remark, colours.muted));
    });
    line.col(|ui| {
        let mut is_overlaid = overlaid.contains(&entry.folder);
        let can_change = !is_selected && (is_overlaid || overlaid.len() < MOST_OVERLAYS);
        let tick = ui.add_enabled(can_change, Checkbox::without_text(&mut is_overlaid));
        if tick.accessible_name(format!("Overlay {title}")).changed() {
            overlaid.retain(|folder| *folder != entry.folder);
            overlaid.extend(is_overlaid.then(|| entry.folder.clone()));
        }
    });
    clicked || line.response().clicked()
}
