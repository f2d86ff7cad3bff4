//! What an import asks: the columns of a table, whose a file is, and whether an id on both sides is one person.

use std::path::PathBuf;

use eframe::egui::{ComboBox, Grid, RichText, Ui};

use super::Action;
use super::jobs::{JobKind, Jobs};
use super::theme::strong_font;
use super::widgets::{Tone, card, choice, muted, remark};
use crate::store::formats::{Role, Unit, stem_of};
use crate::workflow::{self, ImportRequest, NameFrom, Preview, Query};

pub struct ImportForm {
    root: PathBuf,
    request: ImportRequest,
    query: Query,
    keeps_mapping: bool,
}

impl ImportForm {
    pub fn new(root: PathBuf, request: ImportRequest, query: Query) -> Self {
        Self { root, request, query, keeps_mapping: true }
    }

    /// Takes in how the table reads with the columns as they now are.
    pub fn previewed(&mut self, preview: Preview) {
        if let Query::Columns(shown) = &mut self.query {
            **shown = preview;
        }
    }

    /// Gives the action once all is answered.
    pub fn show(&mut self, ui: &mut Ui, jobs: &mut Jobs) -> Option<Action> {
        let title = |ui: &mut Ui, text: &str| ui.label(RichText::new(text).font(strong_font(17.0)));
        let mut request = None;
        match &mut self.query {
            Query::Columns(preview) => {
                title(ui, &format!("The columns of {}", preview.file.file_name().unwrap_or_default().display()));
                let (is_changed, mapping) = (columns(ui, preview), preview.layout.as_ref()?.mapping.clone());
                let mut answered = self.request.clone();
                answered.hints.mappings.insert(0, mapping.clone());
                if is_changed {
                    let (root, one) =
                        (self.root.clone(), ImportRequest { paths: vec![preview.file.clone()], ..answered.clone() });
                    jobs.spawn(JobKind::Derive("preview"), "", move |progress| {
                        let own = workflow::preview(&root, &one, progress)?
                            .into_iter()
                            .find(|it| it.layout.as_ref().is_some_and(|it| it.mapping.header == mapping.header));
                        Ok(Action::Several(Vec::from_iter(own.map(|it| Action::Previewed(Box::new(it))))))
                    });
                }
                card(ui, |ui| outcome(ui, preview));
                ui.checkbox(
                    &mut self.keeps_mapping,
                    "Keep this for files with the same header, here and on the command line",
                );
                answered.keep_mapping = self.keeps_mapping.then(|| stem_of(&preview.file));
                request =
                    (preview.outcome.is_ok() && jobs.find(JobKind::Derive("preview")).is_none()).then_some(answered);
            }
            Query::Names(name) => {
                title(ui, "Which name is the person's?");
                muted(
                    ui,
                    format!(
                        "Several files or sheets are called {name}, and none says who typed. The other name goes to the session."
                    ),
                );
                choice(
                    ui,
                    &mut self.request.name_from,
                    NameFrom::ALL.into_iter().map(Some).zip(["The file's", "The folder's", "The sheet's"]),
                );
                request = self.request.name_from.map(|_| self.request.clone());
            }
            Query::SamePerson(ids) => {
                title(ui, "Are these the same people?");
                muted(
                    ui,
                    "Both projects have these ids. The same person gains the sessions. Another person gets a new id, such as P01-2.",
                );
                Grid::new("ids").show(ui, |ui| {
                    for id in ids.iter() {
                        let mut answer = self.request.same_person.get(id).copied();
                        ui.label(id.as_str());
                        for (value, text) in [(true, "The same person"), (false, "Another person")] {
                            ui.radio_value(&mut answer, Some(value), text).accessible_name(format!("{id}: {text}"));
                        }
                        self.request.same_person.extend(answer.map(|answer| (id.clone(), answer)));
                        ui.end_row();
                    }
                });
                request = request
                    .or(ids.iter().all(|id| self.request.same_person.contains_key(id)).then(|| self.request.clone()));
            }
        }
        request.map(|request| Action::Import(Box::new(request)))
    }
}

/// A problem's advice is left out, as the form's own controls do what its options would.
fn outcome(ui: &mut Ui, preview: &Preview) {
    let lacks_time = preview.layout.as_ref().is_some_and(|it| !it.mapping.columns.keys().any(|role| role.has_unit()));
    match &preview.outcome {
        Ok(lines) => {
            let doubt = preview.doubt.as_ref().map(|doubt| &doubt.cause);
            lines.iter().chain(doubt).for_each(|line| _ = ui.label(line.replace('`', "")));
        }
        Err(_) if lacks_time => remark(ui, Tone::Caution, "Choose the column that has the time of each key."),
        Err(problem) => remark(ui, Tone::Caution, &problem.cause),
    }
}

/// Says whether any was changed.
fn columns(ui: &mut Ui, preview: &mut Preview) -> bool {
    let Some(layout) = &mut preview.layout else { return false };
    let before = layout.mapping.clone();
    muted(
        ui,
        "Only the time or the interval is needed. Check what keylab has found, until the speed below looks right.",
    );
    Grid::new("columns").spacing([10.0, 3.0]).show(ui, |ui| {
        for role in Role::ALL {
            let (title, chosen) =
                (crate::words::capitalised(&role.name().replace('-', " ")), before.columns.get(&role));
            ui.label(&title).on_hover_text(role.meaning());
            let text = chosen.map_or(RichText::new("none").weak(), RichText::new);
            let menu =
                ComboBox::from_id_salt(role.name()).width(230.0).truncate().selected_text(text).show_ui(ui, |ui| {
                    for name in std::iter::once(None)
                        .chain(layout.columns.iter().filter(|name| !name.is_empty()).take(200).map(Some))
                    {
                        if ui.selectable_label(name == chosen, name.map_or("none", String::as_str)).clicked() {
                            layout.mapping.set(role, name.map(String::as_str));
                        }
                    }
                });
            menu.response.accessible_name(&title);
            if role.has_unit() && chosen.is_some() {
                let unit = before.units.get(&role).copied();
                let menu = ComboBox::from_id_salt((role.name(), "unit"))
                    .width(90.0)
                    .selected_text(unit.map_or("unit", Unit::name))
                    .show_ui(ui, |ui| {
                        for other in Unit::ALL {
                            if ui.selectable_label(unit == Some(other), other.name()).clicked() {
                                layout.mapping.units.insert(role, other);
                            }
                        }
                    });
                menu.response.accessible_name(format!("Unit of the {}", role.name()));
            }
            ui.end_row();
        }
    });
    layout.mapping != before
}
