//! Choosing how windows are labelled, and seeing the labels fall on a session.

use eframe::egui::{Button, DragValue, RichText, Ui};

use super::Pane;
use super::session_detail::session_title;
use super::sessions::want_timeline;
use crate::features::Windowing;
use crate::label::{ClassCounts, Label, LabelCounts, Labelling, Strategy};
use crate::report::exploring;
use crate::ui::derived::Derived;
use crate::ui::jobs::Jobs;
use crate::ui::layout::{Side, SideCard, header, scrolling, split};
use crate::ui::plots::SessionOptions;
use crate::ui::theme::{palette, strong_font};
use crate::ui::widgets::{
    Tone, card, choice, clicked_if, figure_row, icon_button, muted, number_field, primary, remark, section, strong,
};
use crate::ui::workspace::Workspace;
use crate::ui::{Action, icons, table};
use crate::words::grouped;
use crate::workflow;

#[derive(Default)]
pub struct LabelsPane {
    counts: Derived<(Labelling, Windowing, String), (LabelCounts, Vec<String>)>,
}

pub fn show(ui: &mut Ui, workspace: &mut Workspace, jobs: &mut Jobs, actions: &mut Vec<Action>) {
    header(ui, "Labels", |ui| {
        actions.extend(primary(ui, icons::COMPARE, "Go to Compare").clicked().then_some(Action::Show(Pane::Compare)))
    });
    SideCard { title: "Label settings", width: 300.0, folds: false }
        .show(ui, |ui| settings(ui, &mut workspace.settings.labelling, &workspace.listing.conditions));
    want_timeline(workspace, jobs);
    // Every strategy is counted at once, so the choice among them changes nothing here.
    let (labelling, windowing) = (workspace.settings.labelling.by(Strategy::default()), workspace.settings.windowing);
    let key = (labelling.clone(), windowing, workspace.listing.inputs.clone());
    workspace.labels.counts.want(key, jobs, ("counts", |it| &mut it.labels.counts), || {
        let catalogue = std::sync::Arc::clone(&workspace.listing.catalogue);
        move |progress| workflow::count_labels(&catalogue, &labelling, windowing, progress)
    });
    let (counted, notes) = workspace.labels.counts.value.clone().unzip();
    card(ui, |ui| {
        counts(ui, workspace.settings.labelling.strategy, counted);
        workspace.labels.counts.problem.iter().for_each(|problem| remark(ui, Tone::Danger, problem));
        notes.iter().flatten().for_each(|note| remark(ui, Tone::Info, note));
        if let Some(counted) = &counted {
            ui.separator();
            split(ui, 400.0, |ui, side| match side {
                Side::Left => table::titled(ui, &exploring::label_table(counted)),
                Side::Right => agreement(ui, counted),
            });
        }
    });
    ui.add_space(6.0);
    card(ui, |ui| {
        session_stepper(ui, workspace);
        let (chosen, pane) = (&workspace.settings.labelling, &mut workspace.sessions);
        let has_prompts =
            pane.selected_entry(&workspace.listing).is_some_and(|entry| !entry.file.marks.prompts.is_empty());
        let shown = Strategy::ALL
            .into_iter()
            .filter(|strategy| *strategy == chosen.strategy || strategy.instrument().is_none() || has_prompts);
        let labellings: Vec<_> = shown.map(|strategy| (strategy.title(), chosen.by(strategy))).collect();
        if let Some(timeline) = &mut pane.timeline.value {
            let options = SessionOptions { labellings: &labellings, ..SessionOptions::default() };
            scrolling(ui, "labelled session", |ui| timeline.show(ui, &mut pane.zoom, options));
        }
    });
}

fn agreement(ui: &mut Ui, counts: &LabelCounts) {
    let pairs = exploring::agreement_table(counts);
    if pairs.rows.is_empty() {
        ui.label(strong(&pairs.title));
        muted(ui, "No window is labelled by two strategies yet.");
    } else {
        table::titled(ui, &pairs);
    }
}

fn settings(ui: &mut Ui, labelling: &mut Labelling, conditions: &[String]) {
    section(ui, "Label by");
    choice(ui, &mut labelling.strategy, Strategy::ALL.map(|strategy| (strategy, strategy.title())));
    ui.add_space(6.0);
    match labelling.strategy {
        Strategy::Condition if conditions.is_empty() => {
            remark(
                ui,
                Tone::Caution,
                "No session has a condition. Label by time block, or record or import typing with conditions.",
            );
        }
        Strategy::Condition => {
            muted(ui, "Choose which conditions are rest and which are load. The others are left out.");
            conditions.iter().for_each(|condition| condition_row(ui, labelling, condition));
        }
        Strategy::TimeBlock => {
            muted(ui, "The start of each session counts as rested, and its end as fatigued. The middle is left out.");
            let share = DragValue::new(&mut labelling.time_block_share).range(0.05..=0.5).speed(0.005);
            number_field(
                ui,
                "Share at each end",
                share
                    .custom_formatter(|share, _| format!("{:.0}%", 100.0 * share))
                    .custom_parser(|text| Some(text.trim_end_matches('%').trim().parse::<f64>().ok()? / 100.0)),
            );
            remark(ui, Tone::Caution, "These are pseudo-labels: nobody measured the fatigue.");
        }
        Strategy::Tlx => {
            muted(ui, "A rating labels the typing before it, back to the previous form or the start of the block.");
            ui.checkbox(&mut labelling.cut_at_median, "Load is above each person's median");
            ui.add_enabled_ui(!labelling.cut_at_median, |ui| {
                number_field(
                    ui,
                    "Load from a workload of",
                    DragValue::new(&mut labelling.workload_cut).range(0..=100).fixed_decimals(0),
                )
            });
        }
        Strategy::Sleepiness => {
            muted(ui, "A rating on the nine-point Karolinska scale labels the typing before it.");
            number_field(ui, "Fatigued from a rating of", DragValue::new(&mut labelling.sleepiness_cut).range(2..=9));
        }
    }
}

fn condition_row(ui: &mut Ui, labelling: &mut Labelling, condition: &str) {
    let current = labelling.of_condition(condition);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.scope(|ui| {
            ui.set_width(ui.available_width() - 116.0);
            ui.add(eframe::egui::Label::new(condition).truncate());
        });
        for (label, text) in [(Label::Rest, "Rest"), (Label::Load, "Load")] {
            let (is_chosen, colour) = (current == Some(label), palette(ui).label(label));
            let toggle =
                Button::new(RichText::new(text).color(if is_chosen { palette(ui).text } else { palette(ui).muted }))
                    .selected(is_chosen);
            let toggle =
                if is_chosen { toggle.fill(colour.gamma_multiply(0.35)).stroke((1.0, colour)) } else { toggle };
            if ui.add(toggle).accessible_name(format!("{condition} is {}", text.to_lowercase())).clicked() {
                labelling.assign(condition, (!is_chosen).then_some(label));
            }
        }
    });
}

fn counts(ui: &mut Ui, strategy: Strategy, counts: Option<LabelCounts>) {
    let colours = palette(ui);
    let or_waiting = |number: Option<usize>| number.map_or_else(|| "…".to_owned(), grouped);
    let number = |pick: fn(ClassCounts) -> usize| or_waiting(counts.map(|counts| pick(counts.of(strategy))));
    let windows = |label: Label| format!("{} windows", strategy.class_name(label));
    let people = format!("{} of {}", number(|it| it.people_with_both), or_waiting(counts.map(|it| it.people)));
    figure_row(
        ui,
        [
            ((number(|it| it.rest), colours.label(Label::Rest)), &windows(Label::Rest)),
            ((number(|it| it.load), colours.label(Label::Load)), &windows(Label::Load)),
            ((number(|it| it.unlabelled), colours.muted), "left out"),
            ((people, colours.text), "people have both"),
        ],
    );
}

fn session_stepper(ui: &mut Ui, workspace: &mut Workspace) {
    let sessions = &workspace.listing.catalogue.sessions;
    let Some(place) = sessions.iter().position(|entry| Some(&entry.folder) == workspace.sessions.selected.as_ref())
    else {
        return;
    };
    ui.horizontal(|ui| {
        for (icon, name, next) in
            [(icons::UP, "Previous session", place.wrapping_sub(1)), (icons::DOWN, "Next session", place + 1)]
        {
            if clicked_if(ui, next < sessions.len(), |ui| icon_button(ui, icon, name)) {
                workspace.sessions.go_to(sessions[next].folder.clone(), None);
            }
        }
        ui.label(RichText::new(session_title(&sessions[place])).font(strong_font(15.0)));
        muted(ui, "as each strategy labels it");
    });
}
