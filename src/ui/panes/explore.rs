//! Each feature by condition, in each person and over time, and the windows as a cloud.

use std::sync::Arc;

use eframe::egui::Ui;

use super::Pane;
use super::explore_projection::{self, ProjectionView};
use crate::features::{Feature, FeatureSet, Windowing};
use crate::label::{Label, Labelling};
use crate::report::exploring;
use crate::ui::derived::Derived;
use crate::ui::jobs::Jobs;
use crate::ui::layout::{SideCard, scrolling, two_ends};
use crate::ui::plots::chart_card;
use crate::ui::theme::palette;
use crate::ui::widgets::{Tone, badge, button, card, empty_state, list_row, muted, remark, section, strong, tabs};
use crate::ui::workspace::Workspace;
use crate::ui::{Action, icons};
use crate::words::{capitalised, figure, minus};
use crate::workflow::{self, Survey};

#[derive(Default)]
pub struct ExplorePane {
    survey: Derived<(Labelling, Windowing, String), Arc<Survey>>,
    shows_projection: bool,
    feature: usize,
    pub(super) projection: ProjectionView,
}

pub fn show(ui: &mut Ui, workspace: &mut Workspace, jobs: &mut Jobs, actions: &mut Vec<Action>) {
    let (pane, settings) = (&mut workspace.explore, &workspace.settings);
    let key = (
        settings.labelling.clone(),
        settings.windowing,
        format!("{} {}", workspace.listing.inputs, workspace.listing.groups),
    );
    pane.survey.want(key.clone(), jobs, ("survey", |it| &mut it.explore.survey), || {
        let catalogue = Arc::clone(&workspace.listing.catalogue);
        move |progress| workflow::survey(&catalogue, &key.0, key.1, progress).map(Arc::new)
    });
    let survey = pane.survey.value.clone();
    let title = |ui: &mut Ui| {
        ui.heading("Explore");
        ui.add_space(12.0);
        tabs(ui, &mut pane.shows_projection, [(false, "Features"), (true, "Projection")]);
    };
    two_ends(ui, title, |ui| {
        if survey.as_ref().is_some_and(|survey| survey.exploration.simulated) {
            badge(ui, "Simulated data", palette(ui).caution);
        }
    });
    ui.add_space(4.0);
    match (survey, &pane.survey.problem) {
        (Some(survey), _) if pane.shows_projection => {
            explore_projection::show(ui, &mut pane.projection, &survey, settings.seed, jobs, actions)
        }
        (Some(survey), _) => features(ui, &survey, &mut pane.feature, actions),
        (None, Some(problem)) => empty_state(ui, icons::EXPLORE, "Nothing to explore yet", problem, |ui| {
            actions
                .extend(button(ui, icons::RECORD, "Record a session").clicked().then_some(Action::Show(Pane::Record)));
        }),
        (None, None) => {
            empty_state(ui, icons::EXPLORE, "Computing the features…", "The window stays usable meanwhile.", |_| {})
        }
    }
}

fn features(ui: &mut Ui, survey: &Survey, chosen: &mut usize, actions: &mut Vec<Action>) {
    let (study, summaries) = (&survey.exploration, &survey.summaries);
    let [rest, load] = [Label::Rest, Label::Load].map(|label| study.strategy.class_name(label));
    *chosen = (*chosen).min(summaries.len() - 1);
    SideCard { title: "Choose a feature", width: 236.0, folds: true }.show(ui, |ui| {
        muted(ui, format!("Mean d, {load} − {rest}"))
            .on_hover_text("Each person's difference in their own SDs, averaged over people.");
        ui.spacing_mut().item_spacing.y = 0.0;
        for (place, summary) in summaries.iter().enumerate() {
            let set_of = |feature: &Feature| FeatureSet::for_load().find(|set| set.features().contains(feature));
            let set = set_of(&summary.feature)
                .filter(|&set| place == 0 || set_of(&summaries[place - 1].feature) != Some(set));
            set.into_iter().for_each(|set| section(ui, &format!("{} features", capitalised(set.name()))));
            let effect = minus(figure(summary.effect.map(|it| it.mean), 2));
            if list_row(ui, *chosen == place, summary.feature.title, &effect)
                .on_hover_text(summary.feature.meaning)
                .clicked()
            {
                *chosen = place;
            }
        }
    });
    let (summary, height) = (&summaries[*chosen], ((ui.available_height() - 250.0) / 2.0).max(170.0));
    ui.horizontal_wrapped(|ui| {
        ui.label(strong(summary.feature.title));
        muted(ui, summary.feature.meaning);
    });
    scrolling(ui, "feature", |ui| {
        ui.columns_const(|[left, right]| {
            chart_card(left, exploring::by_condition(study, summary), height, true, actions);
            chart_card(right, exploring::distributions(study, summary), height - 17.0, true, actions);
        });
        ui.columns_const(|[left, right]| {
            match exploring::effects(study, summary) {
                Some(chart) => {
                    let height = height.max(44.0 + 13.0 * chart.y.ticks.len() as f32);
                    chart_card(left, chart, height, false, actions);
                }
                None => card(left, |ui| {
                    ui.label(strong("Effect in each person"));
                    muted(ui, format!("Nobody has both {rest} and {load} windows under the present labels."));
                    actions.extend(
                        button(ui, icons::LABELS, "Choose labels").clicked().then_some(Action::Show(Pane::Labels)),
                    );
                }),
            }
            chart_card(right, exploring::time_on_task(study, summary), height, true, actions);
        });
        survey.notes.iter().for_each(|note| remark(ui, Tone::Info, note));
    });
}
