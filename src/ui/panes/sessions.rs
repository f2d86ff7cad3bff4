//! The table of sessions, above the timeline of the selected one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{Frame, Key, KeyboardShortcut, Modifiers, Panel, Ui, vec2};

use super::Pane;
use super::session_detail::{self, ScoreSource};
use super::session_table::SessionTable;
use crate::Result;
use crate::features::Windowing;
use crate::store::{Catalogue, SessionEntry};
use crate::timing::{Micros, seconds};
use crate::ui::analyse::Analyse;
use crate::ui::derived::Derived;
use crate::ui::dialog::Dialog;
use crate::ui::jobs::Jobs;
use crate::ui::layout::{header, is_stacked};
use crate::ui::plots::{FeatureChoice, ScoreTrace, SessionTimeline};
use crate::ui::purpose::Purpose;
use crate::ui::widgets::{button, card, empty_state, primary};
use crate::ui::workspace::{Listing, Workspace};
use crate::ui::{Action, icons};
use crate::workflow::SessionView;

/// What a session's timeline depends on, beside its folder: the windows, and the digest of the project's typing.
type Inputs = (Windowing, String);

#[derive(Default)]
pub struct SessionsPane {
    /// The folder of the session that Sessions and Labels show.
    pub(super) selected: Option<PathBuf>,
    pub(super) timeline: Derived<(PathBuf, Inputs), SessionTimeline>,
    /// The seconds on show, once the user has zoomed.
    pub(super) zoom: Option<(f64, f64)>,
    /// The window that another pane has led to.
    pub(super) marked_us: Option<(Micros, Micros)>,
    pub(super) overlaid: Vec<PathBuf>,
    pub(super) overlays: Derived<(Vec<PathBuf>, Inputs), Vec<SessionTimeline>>,
    pub(super) features: Option<FeatureChoice>,
    pub(super) score_source: Option<ScoreSource>,
    pub(super) scores: Derived<(PathBuf, ScoreSource, String), ScoreTrace>,
    table: SessionTable,
}

impl SessionsPane {
    /// Selects a session, and zooms to the window if there is one.
    pub fn go_to(&mut self, folder: PathBuf, window_us: Option<(Micros, Micros)>) {
        if self.selected.as_ref() != Some(&folder) {
            (self.timeline, self.scores) = Default::default();
        }
        self.overlaid.retain(|other| *other != folder);
        self.zoom =
            window_us.map(|(from, to)| (seconds((from - 2 * (to - from)).max(0)), seconds(to + 2 * (to - from))));
        (self.selected, self.marked_us) = (Some(folder), window_us);
        self.table.reveal_selection();
    }

    pub fn follow(&mut self, listing: &Listing) {
        self.table.forget_rows();
        self.overlaid.retain(|folder| listing.entry(folder).is_some());
        if let (None, Some(first)) = (self.selected_entry(listing), listing.catalogue.sessions.first()) {
            self.go_to(first.folder.clone(), None);
        }
    }

    pub(super) fn selected_entry<'a>(&self, listing: &'a Listing) -> Option<&'a SessionEntry> {
        listing.entry(self.selected.as_ref()?)
    }
}

fn load(catalogue: &Catalogue, entry: &SessionEntry, windowing: Windowing) -> Result<SessionTimeline> {
    Ok(SessionTimeline::new(SessionView::load(catalogue, entry, windowing)?))
}

fn inputs(workspace: &Workspace, entry: &SessionEntry) -> Inputs {
    // A rehearsal is not in the project's digest, and neither is the wording of a reason.
    let own = format!("{} {} {:?}", workspace.listing.inputs, entry.file.digest, entry.exclusions);
    (Windowing { stride: 1, ..workspace.settings.windowing }, own)
}

pub(super) fn want_timeline(workspace: &mut Workspace, jobs: &mut Jobs) {
    let Some(entry) = workspace.sessions.selected_entry(&workspace.listing) else { return };
    let inputs = inputs(workspace, entry);
    let key = (entry.folder.clone(), inputs.clone());
    workspace.sessions.timeline.want(key, jobs, ("timeline", |it| &mut it.sessions.timeline), || {
        let (catalogue, entry) = (Arc::clone(&workspace.listing.catalogue), entry.clone());
        move |_| load(&catalogue, &entry, inputs.0)
    });
}

fn want_overlays(workspace: &mut Workspace, jobs: &mut Jobs) {
    let (pane, listing) = (&mut workspace.sessions, &workspace.listing);
    let windowing = Windowing { stride: 1, ..workspace.settings.windowing };
    let key = (pane.overlaid.clone(), (windowing, listing.inputs.clone()));
    pane.overlays.want(key, jobs, ("overlays", |it| &mut it.sessions.overlays), || {
        let entries: Vec<SessionEntry> =
            pane.overlaid.iter().filter_map(|folder| listing.entry(folder)).cloned().collect();
        let catalogue = Arc::clone(&listing.catalogue);
        move |_| entries.iter().map(|entry| load(&catalogue, entry, windowing)).collect()
    });
}

pub fn show_empty(ui: &mut Ui, pane: Pane, actions: &mut Vec<Action>) {
    header(ui, pane.title(), |_| {});
    empty_state(ui, pane.icon(), "No sessions yet", "Record someone typing, or import a table of key events.", |ui| {
        actions.extend(primary(ui, icons::RECORD, "Record a session").clicked().then_some(Action::Show(Pane::Record)));
        import_button(ui, actions);
    });
}

fn import_button(ui: &mut Ui, actions: &mut Vec<Action>) {
    actions
        .extend(button(ui, icons::IMPORT, "Import…").clicked().then(|| Dialog::path(Purpose::Import, Path::new(""))));
}

pub fn show(ui: &mut Ui, workspace: &mut Workspace, jobs: &mut Jobs, actions: &mut Vec<Action>) {
    header(ui, "Sessions", |ui| {
        import_button(ui, actions);
        let export = || Dialog::beside_project(Purpose::Export(Default::default()), "events.csv".to_owned());
        actions.extend(button(ui, icons::EXPORT, "Export…").clicked().then(export));
        if let Some(last) = workspace.changes.last() {
            let shortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Z);
            let what = if last.adds { "excluding" } else { "bringing back" };
            let hint = format!("Undo {what} {} ({})", last.exclusion.extent(), ui.ctx().format_shortcut(&shortcut));
            let pressed = !ui.ctx().text_edit_focused() && ui.input_mut(|input| input.consume_shortcut(&shortcut));
            actions.extend(
                (button(ui, icons::REPEAT, "Undo").on_hover_text(hint).clicked() || pressed)
                    .then(|| Analyse::Undo.into()),
            );
        }
        workspace.sessions.table.filters(ui, &workspace.listing);
    });
    let (sessions, room) = (workspace.listing.catalogue.sessions.len(), ui.available_height());
    let rows = sessions.clamp(2, (room / 100.0).max(4.0) as usize);
    let usual = SessionTable::height_for(rows);
    let list = |ui: &mut Ui| {
        let SessionsPane { table, selected, overlaid, .. } = &mut workspace.sessions;
        let chosen = card(ui, |ui| table.show(ui, &workspace.listing, selected.as_deref(), overlaid));
        chosen.into_iter().for_each(|folder| workspace.sessions.go_to(folder, None));
    };
    if is_stacked(ui) {
        ui.allocate_ui(vec2(ui.available_width(), usual), list);
    } else {
        let panel = Panel::top(format!("table of {rows} sessions"))
            .frame(Frame::new())
            .show_separator_line(false)
            .resizable(true);
        panel.default_size(usual).size_range(SessionTable::height_for(1)..=(room - 120.0).max(usual)).show(ui, list);
    }
    ui.add_space(6.0);
    want_timeline(workspace, jobs);
    want_overlays(workspace, jobs);
    card(ui, |ui| session_detail::show(ui, workspace, jobs, actions));
}
