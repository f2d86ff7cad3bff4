//! Questions that stop the window until they are answered.

use std::path::{Path, PathBuf};

use eframe::egui::{Align, Id, Key, Layout, Modal, RichText, ScrollArea, Ui};

use super::exclusion_form::ExclusionForm;
use super::import_form::ImportForm;
use super::jobs::Jobs;
use super::layout::following_focus;
use super::purpose::Purpose;
use super::theme::strong_font;
use super::widgets::{Tone, button, clicked_if, dangerous, muted, primary, remark, text_field};
use super::{Action, icons};

const BESIDE_PROJECT: &str = "<project>";

pub enum Dialog {
    Path {
        purpose: Purpose,
        text: String,
        no_picker: bool,
        is_new: bool,
    },
    Exclude(ExclusionForm),
    Import(Box<ImportForm>),
    /// Another project was dropped on an open one.
    Dropped(PathBuf),
    /// Asks before something that cannot be undone.
    Confirm {
        question: String,
        yes: String,
        no: String,
        action: Option<Box<Action>>,
    },
}

/// A path as people paste it: in quotes, or starting with `~`.
fn typed_path(text: &str) -> PathBuf {
    let path = Path::new(text.trim().trim_matches(['"', '\'']));
    path.strip_prefix("~")
        .ok()
        .zip(std::env::home_dir())
        .map_or_else(|| path.to_owned(), |(inside, home)| home.join(inside))
}

/// What stands above the buttons. It scrolls, so that they stay in sight.
fn body<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let height = ui.ctx().content_rect().height() - 104.0;
    following_focus(ui, ScrollArea::vertical().min_scrolled_height(height).max_height(height), "dialog", contents)
}

impl Dialog {
    pub fn path(purpose: Purpose, suggestion: &Path) -> Action {
        Action::Ask(Self::Path { purpose, text: suggestion.display().to_string(), no_picker: false, is_new: true })
    }

    /// Suggests a path beside the project's folder, named after it.
    pub fn beside_project(purpose: Purpose, ending: String) -> Action {
        Self::path(purpose, Path::new(&format!("{BESIDE_PROJECT}-{ending}")))
    }

    /// Fills in the project's folder, where a suggestion waits for it.
    pub fn placed(mut self, project: Option<&Path>) -> Self {
        if let (Self::Path { text, .. }, Some(project)) = (&mut self, project) {
            *text = text.replacen(BESIDE_PROJECT, &project.display().to_string(), 1);
        }
        self
    }

    pub fn confirm(question: impl Into<String>, yes: &str, no: &str, action: Action) -> Self {
        Self::Confirm {
            question: question.into(),
            yes: yes.to_owned(),
            no: no.to_owned(),
            action: Some(Box::new(action)),
        }
    }

    pub fn browsed(&mut self, path: Option<&Path>) {
        if let Self::Path { text, no_picker, .. } = self {
            *no_picker = path.is_none();
            path.into_iter().for_each(|path| *text = path.display().to_string());
        }
    }

    /// Says whether it stays open.
    pub fn show(&mut self, ui: &Ui, jobs: &mut Jobs, actions: &mut Vec<Action>) -> bool {
        let width = 500.0_f32.min(ui.available_width() - 60.0);
        let modal =
            Modal::new(Id::unique("dialog")).frame(eframe::egui::Frame::window(ui.style())).show(ui.ctx(), |ui| {
                ui.set_width(width);
                self.contents(ui, jobs, actions)
            });
        !(modal.inner || modal.should_close())
    }

    /// Says whether it was answered.
    fn contents(&mut self, ui: &mut Ui, jobs: &mut Jobs, actions: &mut Vec<Action>) -> bool {
        let buttons = |ui: &mut Ui, add: &mut dyn FnMut(&mut Ui) -> bool| {
            ui.add_space(10.0);
            ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), add).inner).inner
        };
        match self {
            Self::Exclude(form) => {
                let (mut action, entered) = body(ui, |ui| form.show(ui));
                buttons(ui, &mut |ui| {
                    let confirmed = clicked_if(ui, action.is_some(), |ui| primary(ui, "", "Exclude"))
                        || (entered && action.is_some());
                    actions.extend(action.take_if(|_| confirmed));
                    button(ui, "", "Cancel").clicked() || confirmed
                })
            }
            Self::Import(form) => {
                let mut action = body(ui, |ui| form.show(ui, jobs));
                buttons(ui, &mut |ui| {
                    let confirmed = clicked_if(ui, action.is_some(), |ui| primary(ui, "", "Import"));
                    actions.extend(action.take_if(|_| confirmed));
                    button(ui, "", "Cancel").clicked() || confirmed
                })
            }
            Self::Dropped(folder) => {
                ui.label(
                    RichText::new(format!("{} is a keylab project.", folder.file_name().unwrap_or_default().display()))
                        .size(16.0),
                );
                buttons(ui, &mut |ui| {
                    let (opens, imports) =
                        (primary(ui, "", "Open it").clicked(), button(ui, "", "Import it into this one").clicked());
                    actions.extend(
                        opens
                            .then(|| Action::Open(folder.clone()))
                            .or(imports.then(|| Action::import(vec![folder.clone()]))),
                    );
                    button(ui, "", "Cancel").clicked() || opens || imports
                })
            }
            Self::Confirm { question, yes, no, action } => {
                ui.label(RichText::new(question.as_str()).size(16.0));
                buttons(ui, &mut |ui| {
                    let confirmed = dangerous(ui, "", yes).clicked();
                    actions.extend(action.take_if(|_| confirmed).map(|action| *action));
                    button(ui, "", no).clicked() || confirmed
                })
            }
            Self::Path { purpose, text, no_picker, is_new } => {
                let [title, field, advice, verb] = purpose.words();
                let entered = body(ui, |ui| {
                    ui.label(RichText::new(title).font(strong_font(17.0)));
                    muted(ui, advice);
                    let response = text_field(ui, field, text, "Type or paste a path");
                    if !ui.is_sizing_pass() && std::mem::take(is_new) {
                        response.request_focus();
                    }
                    let entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
                    let path = typed_path(text);
                    if let Some(whole) = path.is_relative().then(|| std::path::absolute(&path).ok()).flatten() {
                        muted(ui, format!("That is {}", whole.display()));
                    }
                    if button(ui, icons::OPEN, "Browse…").clicked() {
                        purpose.browse(jobs);
                    }
                    if *no_picker {
                        remark(ui, Tone::Caution, "This desktop offers no file dialog. Type the path instead.");
                    }
                    purpose.options(ui, text);
                    entered
                });
                let ready = !text.trim().is_empty();
                buttons(ui, &mut |ui| {
                    let confirmed = clicked_if(ui, ready, |ui| primary(ui, "", verb)) || (entered && ready);
                    actions.extend(confirmed.then(|| purpose.action(typed_path(text))));
                    button(ui, "", "Cancel").clicked() || confirmed
                })
            }
        }
    }
}
