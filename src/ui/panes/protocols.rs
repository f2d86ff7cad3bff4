//! Choosing, copying and editing protocols. Edits save themselves.

use std::path::PathBuf;

use eframe::egui::{self, CollapsingHeader, Id, Modal, Panel, TextEdit, Ui};

use super::{step_editor, step_list};
use crate::protocol::{Phrase, Protocol, Run, RunSettings, StartingPoint, Step, TlxScoring};
use crate::store::{Project, ProtocolFile};
use crate::timing::Privacy;
use crate::ui::dialog::Dialog;
use crate::ui::layout::{SideCard, header, is_stacked, scrolling};
use crate::ui::participant::{ParticipantPage, Scene};
use crate::ui::widgets::{
    Tone, banner, button, card, clicked_if, icon_button, list_row, muted, primary, remark, section, tabs, text_area,
    text_field,
};
use crate::ui::workspace::Workspace;
use crate::ui::{Action, icons};
use crate::words::count;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Steps,
    General,
    Passages,
    Wording,
}

#[derive(Default)]
pub struct ProtocolsPane {
    /// The selected protocol as it was last read or saved.
    file: Option<ProtocolFile>,
    draft: Option<Protocol>,
    /// Why the draft, as it then stood, could not be saved.
    refused: Option<(Protocol, String)>,
    tab: Tab,
    step: usize,
    preview: Option<(Run, ParticipantPage)>,
}

impl ProtocolsPane {
    pub fn select(&mut self, file: Option<&ProtocolFile>) {
        *self = Self {
            file: file.cloned(),
            draft: file.and_then(|file| file.protocol.clone()),
            tab: self.tab,
            ..Self::default()
        };
    }

    /// Takes in changes that were made to the files in another program.
    pub fn follow(&mut self, files: &[ProtocolFile]) {
        if !self.has_edits() {
            let (current, step) = (files.iter().find(|file| self.is_selected(file)), self.step);
            self.select(current.or(files.first()));
            self.step = step;
        }
    }

    fn is_selected(&self, file: &ProtocolFile) -> bool {
        self.file.as_ref().is_some_and(|own| own.path == file.path && (own.path.is_some() || own.name == file.name))
    }

    fn path(&self) -> Option<&PathBuf> {
        self.file.as_ref()?.path.as_ref()
    }

    pub fn has_edits(&self) -> bool {
        let is_refused = self.refused.as_ref().map(|(draft, _)| draft) == self.draft.as_ref();
        self.path().is_some() && !is_refused && self.file.as_ref().is_some_and(|file| file.protocol != self.draft)
    }

    /// Says whether a file changed.
    pub fn save(&mut self, project: &Project) -> bool {
        let (true, Some(draft), Some(path)) = (self.has_edits(), self.draft.clone(), self.path().cloned()) else {
            return false;
        };
        self.refused = project.save_protocol(&draft, &path).err().map(|error| (draft, error.to_string()));
        if self.refused.is_none() {
            self.file = Some(ProtocolFile::read(&path));
        }
        self.refused.is_none()
    }
}

pub fn show(ui: &mut Ui, workspace: &mut Workspace, actions: &mut Vec<Action>) {
    header(ui, "Protocols", |ui| controls(ui, &workspace.protocols, actions));
    let card_of_files = SideCard { title: "Choose a protocol", width: 190.0, folds: true };
    if let Some(chosen) = card_of_files.show(ui, |ui| list(ui, workspace)).flatten() {
        workspace.save_edits();
        workspace.protocols.select(workspace.listing.protocols.get(chosen));
    }
    let (privacy, pane) = (workspace.project.settings.privacy, &mut workspace.protocols);
    let is_editable = pane.path().is_some();
    problems(ui, pane);
    let Some(draft) = &mut pane.draft else { return };
    ui.horizontal_wrapped(|ui| {
        tabs(
            ui,
            &mut pane.tab,
            [(Tab::Steps, "Steps"), (Tab::General, "General"), (Tab::Passages, "Passages"), (Tab::Wording, "Wording")],
        );
        muted(
            ui,
            if is_editable { "Changes are saved as you make them." } else { "A template. Make a copy to change it." },
        );
    });
    if pane.tab == Tab::Steps {
        step_list::overview(ui, &draft.steps, Some(pane.step));
        SideCard { title: "Order of steps", width: 320.0, folds: false }
            .show(ui, |ui| step_list::show(ui, &mut draft.steps, &mut pane.step, is_editable));
    }
    card(ui, |ui| {
        scrolling(ui, "protocol editor", |ui| {
            let step = draft.steps.get(pane.step).filter(|step| pane.tab == Tab::Steps && !step.is_marker());
            if step.is_some() && button(ui, icons::PLAY, "Preview this step").clicked() {
                pane.preview = Some((preview_run(draft, pane.step), ParticipantPage::default()));
            }
            ui.add_enabled_ui(is_editable, |ui| match pane.tab {
                Tab::Steps => draft.steps.get_mut(pane.step).into_iter().for_each(|step| step_editor::show(ui, step)),
                Tab::General => general(ui, draft),
                Tab::Passages => passages(ui, draft),
                Tab::Wording => wording(ui, draft),
            });
        });
    });
    pane.preview.take_if(|(run, page)| !preview(ui, run, page, draft, privacy));
}

fn controls(ui: &mut Ui, pane: &ProtocolsPane, actions: &mut Vec<Action>) {
    if let Some(draft) = &pane.draft {
        if clicked_if(ui, draft.mistakes().is_empty() && pane.refused.is_none(), |ui| {
            primary(ui, icons::RECORD, "Run this protocol")
        }) {
            actions.push(Action::UseProtocol(draft.name.clone()));
        }
        actions.extend(
            button(ui, icons::COPY, "Make a copy").clicked().then(|| Action::CopyProtocol(Box::new(draft.clone()))),
        );
    }
    if let Some(path) = pane.path()
        && icon_button(ui, icons::ERASE, "Delete this protocol…").clicked()
    {
        let question = "Delete this protocol? Sessions that were recorded with it keep their own copy.";
        actions.push(Action::Ask(Dialog::confirm(question, "Delete", "Cancel", Action::RemoveProtocol(path.clone()))));
    }
}

fn list(ui: &mut Ui, workspace: &Workspace) -> Option<usize> {
    let (mut chosen, mut group) = (None, None);
    for (place, file) in workspace.listing.protocols.iter().enumerate() {
        if group.replace(file.path.is_some()) != Some(file.path.is_some()) {
            section(ui, if file.path.is_some() { "This project" } else { "Templates" });
        }
        let mark = if file.mistakes.is_empty() { "" } else { icons::WARNING };
        chosen =
            list_row(ui, workspace.protocols.is_selected(file), &file.name, mark).clicked().then_some(place).or(chosen);
    }
    chosen
}

fn problems(ui: &mut Ui, pane: &ProtocolsPane) {
    let Some(file) = &pane.file else { return };
    let mut problems: Vec<String> = pane.refused.iter().map(|(_, cause)| format!("Not saved. {cause}")).collect();
    // Lines hold for the file as saved, and steps for the draft on show.
    let mistakes = if file.protocol == pane.draft {
        file.mistakes.clone()
    } else {
        pane.draft.iter().flat_map(Protocol::mistakes).collect()
    };
    problems.extend(mistakes.iter().take(4).map(ToString::to_string));
    let show = |ui: &mut Ui| {
        banner(ui, Tone::Danger, |ui| {
            problems.iter().for_each(|problem| remark(ui, Tone::Danger, problem));
            if let (None, Some(path)) = (&pane.draft, &file.path) {
                muted(ui, format!("Correct {} in a text editor, and come back.", path.display()));
            }
        });
    };
    if problems.is_empty() {
        return;
    } else if is_stacked(ui) {
        return show(ui);
    }
    // Under the editor, it moves nothing while the user types.
    let frame = egui::Frame::new().inner_margin(egui::Margin { top: 8, ..egui::Margin::ZERO });
    Panel::bottom("protocol problems").frame(frame).show_separator_line(false).show(ui, show);
}

fn general(ui: &mut Ui, protocol: &mut Protocol) {
    text_field(ui, "Name", &mut protocol.name, "");
    text_area(ui, "Description", &mut protocol.description, 3);
    section(ui, "NASA-TLX workload");
    ui.radio_value(&mut protocol.tlx, TlxScoring::Raw, "Raw: the mean of the six scales");
    ui.radio_value(&mut protocol.tlx, TlxScoring::WeightedOnce, "Weighted by the 15 pairs, asked once");
    ui.radio_value(&mut protocol.tlx, TlxScoring::WeightedEachTime, "Weighted by the 15 pairs, asked each time");
}

fn passages(ui: &mut Ui, protocol: &mut Protocol) {
    let words: usize = protocol.passages().iter().map(|passage| passage.split_whitespace().count()).sum();
    let whose = if protocol.passages.is_empty() {
        "keylab's own, in English. Add one to use only yours"
    } else {
        "this protocol's own"
    };
    muted(ui, format!("{} with {}: {whose}.", count(protocol.passages().len(), "passage"), count(words, "word")));
    if protocol.passages_may_repeat() {
        remark(ui, Tone::Caution, "At 120 words a minute, a participant could meet a passage twice.");
    }
    let mut number = 0;
    protocol.passages.retain_mut(|passage| {
        number += 1;
        text_area(ui, &format!("Passage {number}"), passage, 3);
        !icon_button(ui, icons::ERASE, &format!("Remove passage {number}")).clicked()
    });
    protocol.passages.extend(button(ui, icons::ADD, "Add a passage").clicked().then(String::new));
}

fn wording(ui: &mut Ui, protocol: &mut Protocol) {
    muted(
        ui,
        "Replace any fixed text that a participant sees, as for a translation. Keep the parts in braces. The texts of steps are under Steps.",
    );
    CollapsingHeader::new(format!("{} of {} replaced", protocol.wording.len(), Phrase::ALL.len()))
        .id_salt("wording")
        .default_open(true)
        .show_unindented(ui, |ui| {
            for phrase in Phrase::ALL {
                let mut text = protocol.wording.get(phrase.key()).cloned().unwrap_or_default();
                ui.columns_const(|[english, own]| {
                    muted(english, phrase.english());
                    let field = TextEdit::singleline(&mut text)
                        .id_salt(phrase.key())
                        .hint_text(phrase.key())
                        .desired_width(f32::INFINITY);
                    if own.add(field).accessible_name(phrase.key()).changed() {
                        protocol.wording.remove(phrase.key());
                        protocol.wording.extend((!text.is_empty()).then(|| (phrase.key().to_owned(), text.clone())));
                    }
                });
            }
        });
}

/// A run of this one step that no journal hears, and whose clock stands still.
fn preview_run(protocol: &Protocol, step: usize) -> Run {
    let steps = protocol.steps[step..].iter().chain(&protocol.steps[..step]).filter(|step| !step.is_marker());
    let mut run = Run::new(
        Protocol { steps: steps.cloned().collect(), ..protocol.clone() },
        RunSettings { start: StartingPoint::default(), ..RunSettings::default() },
    );
    run.handle(0, None, crate::protocol::Input::Focus(!matches!(protocol.steps[step], Step::Everyday(_))));
    run
}

/// Says whether it stays open.
fn preview(ui: &Ui, run: &mut Run, page: &mut ParticipantPage, protocol: &Protocol, privacy: Privacy) -> bool {
    let size = ui.ctx().content_rect().size() - egui::vec2(60.0, 60.0);
    let modal = Modal::new(Id::unique("preview")).show(ui.ctx(), |ui| {
        ui.set_min_size(size);
        ui.set_max_size(size);
        let closed = ui
            .horizontal(|ui| {
                (button(ui, icons::CLOSE, "Close the preview").clicked(), muted(ui, "Nothing is recorded.")).0
            })
            .inner;
        let view = run.view();
        for (serial, input) in
            page.show(ui, Scene { protocol, step: run.plan().get(view.step), view: &view, privacy }, &mut Vec::new())
        {
            run.handle(0, serial, input);
        }
        closed
    });
    !(modal.inner || modal.should_close())
        && run.view().step == 0
        && !matches!(run.view().page, crate::protocol::Page::Finished { .. })
}
