//! Running a comparison, and choosing which saved one to look at, and how.

use std::sync::Arc;

use eframe::egui::{Button, ComboBox, RichText, TextWrapMode, Ui};

use super::compare_preview::{self, Preview};
use super::compare_result::{PeopleTable, View};
use super::{compare_checks, compare_settings};
use crate::evaluate::{CompareSettings, Question};
use crate::store::Analysis;
use crate::ui::analyse::Analyse;
use crate::ui::dialog::Dialog;
use crate::ui::jobs::{JobKind, Jobs};
use crate::ui::layout::{SideCard, header, scrolling, two_ends};
use crate::ui::purpose::Purpose;
use crate::ui::widgets::{Tone, banner, button, empty_state, icon_button, primary, remark, tabs};
use crate::ui::workspace::Workspace;
use crate::ui::{Action, icons};

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Result,
    People,
    Threshold,
    Checks,
    SideBySide,
}

const TABS: [(Tab, &str); 5] = [
    (Tab::Result, "Result"),
    (Tab::People, "People"),
    (Tab::Threshold, "Threshold"),
    (Tab::Checks, "Checks"),
    (Tab::SideBySide, "Side by side"),
];

#[derive(Default)]
pub struct ComparePane {
    pub analysis: Option<Arc<Analysis>>,
    /// The analysis that is set beside it.
    pub beside: Option<Analysis>,
    /// The page of the report that was last written.
    pub report: Option<std::path::PathBuf>,
    pub preview: Preview,
    people: PeopleTable,
    tab: Tab,
    /// The detector whose band, people, threshold and checks are shown. Without one, the first.
    focus: Option<String>,
    /// Where the threshold's slider has been moved to.
    nominal_rate: Option<f64>,
}

/// Gives the name that was just chosen. The newest comes first.
pub(super) fn analysis_menu<'a>(
    ui: &mut Ui,
    name: &str,
    shown: Option<&str>,
    names: impl DoubleEndedIterator<Item = &'a (String, String)>,
) -> Option<String> {
    let menu = ComboBox::from_id_salt(name).selected_text(shown.unwrap_or(name)).show_ui(ui, |ui| {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        let mut is_clicked = |(name, settings): &&(String, String)| {
            let row = Button::selectable(shown == Some(name), name).right_text(RichText::new(settings).small().weak());
            ui.add(row).accessible_name(name).clicked()
        };
        names.rev().filter(&mut is_clicked).fold(None, |_, (name, _)| Some(name.clone()))
    });
    menu.response.accessible_name(name);
    menu.inner.flatten()
}

pub fn show(ui: &mut Ui, workspace: &mut Workspace, jobs: &mut Jobs, actions: &mut Vec<Action>) {
    let previewed = compare_preview::follow(workspace, jobs);
    let Workspace { compare: pane, listing, settings, .. } = workspace;
    let is_running = jobs.find(JobKind::Compare).is_some();
    let run = |settings: &CompareSettings| Action::from(Analyse::Compare(Box::new(settings.clone())));
    header(ui, "Compare", |ui| {
        if is_running {
            actions.extend(button(ui, icons::STOP, "Cancel the comparison").clicked().then(|| Analyse::Cancel.into()));
        } else {
            actions.extend(primary(ui, icons::PLAY, "Run comparison").clicked().then(|| run(settings)));
        }
        if let Some(page) = &pane.report {
            actions.extend(
                icon_button(ui, icons::OPEN, "Open the report")
                    .clicked()
                    .then(|| Analyse::OpenReport(page.clone()).into()),
            );
        }
        if let Some(analysis) = pane.analysis.as_ref().filter(|_| previewed.is_none()) {
            let ask = || Dialog::beside_project(Purpose::Report, "report".to_owned());
            actions.extend(button(ui, icons::REPORT, "Write report…").clicked().then(ask));
            actions.extend(
                icon_button(ui, icons::REPEAT, "Run this analysis again")
                    .clicked()
                    .then(|| run(&analysis.record.settings)),
            );
        }
        if !listing.analyses.is_empty() {
            let shown = previewed.as_ref().or(pane.analysis.as_ref()).map(|analysis| analysis.name.as_str());
            actions.extend(
                analysis_menu(ui, "Saved analyses", shown, listing.analyses.iter())
                    .map(|name| Analyse::Open(name).into()),
            );
        }
    });
    let before = settings.clone();
    SideCard { title: "Settings", width: 270.0, folds: true }
        .show(ui, |ui| compare_settings::show(ui, settings, listing, actions));
    (*settings != before).then(|| ui.ctx().request_repaint());
    let is_preview = previewed.is_some();
    let Some(analysis) = previewed.or(pane.analysis.clone()).filter(|analysis| !analysis.result.detectors.is_empty())
    else {
        if is_running {
            return empty_state(
                ui,
                icons::COMPARE,
                "Training and testing…",
                "The window stays usable meanwhile.",
                |_| {},
            );
        }
        let advice =
            "Each detector learns from some of the typing, and is then tested on typing that it has never seen.";
        let title = match settings.question {
            Question::Load => "Can timing tell load from rest?",
            Question::Identity { .. } | Question::Pointer => "Can timing tell who it is?",
            Question::Injection => "Can timing tell a person from a script?",
        };
        return empty_state(ui, icons::COMPARE, title, advice, |ui| {
            actions.extend(primary(ui, icons::PLAY, "Find out").clicked().then(|| run(settings)));
        });
    };
    let (detectors, is_stale) = (&analysis.result.detectors, analysis.record.inputs != listing.inputs);
    let is_load = analysis.record.settings.question == Question::Load;
    let focus = detectors.iter().position(|it| Some(&it.name) == pane.focus.as_ref()).unwrap_or(0);
    let views = |ui: &mut Ui| {
        tabs(
            ui,
            &mut pane.tab,
            TABS.map(|(tab, name)| {
                (
                    tab,
                    match (tab, analysis.record.settings.question) {
                        (Tab::Checks, Question::Identity { .. }) => "Keys seen",
                        (Tab::Checks, Question::Pointer) => "Locks",
                        (Tab::Checks, Question::Injection) => "Sweep",
                        _ => name,
                    },
                )
            }),
        );
    };
    two_ends(ui, views, |ui| {
        let name = &detectors[focus].name;
        let can_save = is_load && !is_stale && !is_preview && analysis.record.settings.saved_detector.is_none();
        let save = ui.add_enabled_ui(can_save, |ui| button(ui, icons::SAVE, "Save detector")).inner;
        let hint = format!("Trains {name} on all of this typing, for the gauge in Record or for another project.");
        actions.extend(save.on_hover_text(hint).clicked().then(|| Analyse::SaveDetector(name.clone()).into()));
        let menu = ComboBox::from_id_salt("focus").selected_text(name).show_ui(ui, |ui| {
            for other in detectors {
                if ui.selectable_label(other.name == *name, &other.name).clicked() {
                    pane.focus = Some(other.name.clone());
                }
            }
        });
        menu.response.accessible_name("Detector in focus");
    });
    pane.preview.show_standing(ui);
    analysis.unsaved.into_iter().for_each(|note| remark(ui, Tone::Caution, note));
    if is_stale && !is_preview {
        banner(ui, Tone::Caution, |ui| {
            ui.horizontal_wrapped(|ui| {
                actions
                    .extend(button(ui, icons::REPEAT, "Run again").clicked().then(|| run(&analysis.record.settings)));
                ui.label("The sessions have changed since this was run, or their exclusions have.");
            });
        });
    }
    let view = View { analysis: &analysis, focus };
    scrolling(ui, TABS[pane.tab as usize].1, |ui| match pane.tab {
        Tab::Result => view.result(ui, &mut pane.focus, actions),
        Tab::People => view.people(ui, &mut pane.people, actions),
        Tab::Threshold => view.threshold(ui, &mut pane.nominal_rate, actions),
        Tab::Checks => compare_checks::checks(ui, &view, !is_running && !is_stale && !is_preview, actions),
        Tab::SideBySide => compare_checks::side_by_side(ui, &view, pane.beside.as_ref(), &listing.analyses, actions),
    });
}
