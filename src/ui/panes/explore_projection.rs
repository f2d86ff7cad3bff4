//! The windows in two dimensions, with their clusters. A point leads back to its moment.

use std::sync::Arc;

use eframe::egui::{CursorIcon, DragValue, Stroke, Ui};
use egui_plot::PlotPoint;

use crate::explore::{Clustering, Clusters, Projection};
use crate::report::{Ink, exploring};
use crate::timing::seconds;
use crate::ui::analyse::Analyse;
use crate::ui::derived::Derived;
use crate::ui::jobs::Jobs;
use crate::ui::layout::SideCard;
use crate::ui::plots::chart_card;
use crate::ui::theme::palette;
use crate::ui::widgets::{Tone, muted, number_field, remark, section};
use crate::ui::{Action, table};
use crate::words::clock;
use crate::workflow::Survey;

/// How near to a point the pointer must be, in pixels.
const REACH: f32 = 12.0;

/// It holds the survey that it was made from, whose moments its points are.
type Cloud = (Arc<Survey>, Projection, Option<Clusters>);

#[derive(Default)]
pub struct ProjectionView {
    between_people: bool,
    /// Without one, the points are coloured by condition.
    clustering: Option<Clustering>,
    cloud: Derived<(usize, bool, Option<Clustering>), Cloud>,
}

pub fn show(
    ui: &mut Ui,
    view: &mut ProjectionView,
    survey: &Arc<Survey>,
    seed: u64,
    jobs: &mut Jobs,
    actions: &mut Vec<Action>,
) {
    let (between_people, clustering) = (view.between_people, view.clustering);
    let key = (Arc::as_ptr(survey).addr(), between_people, clustering);
    view.cloud.want(key, jobs, ("cloud", |it| &mut it.explore.projection.cloud), || {
        let survey = Arc::clone(survey);
        move |_| {
            let projection = survey.exploration.project(!between_people)?;
            let clusters = clustering.map(|clustering| projection.cluster(clustering, seed)).transpose()?;
            Ok((survey, projection, clusters))
        }
    });
    let mut chosen = None;
    SideCard { title: "Colours and clusters", width: 350.0, folds: true }.show(ui, |ui| {
        settings(ui, view);
        if let Some((survey, projection, Some(clusters))) = &view.cloud.value {
            section(ui, "Clusters");
            let rows = exploring::cluster_table(&survey.exploration, projection, clusters);
            table::show_with(ui, &rows, 0.0, |ui, row| {
                let (name, cluster) = (rows.rows[row][0].shown(), Some(row).filter(|&row| row < clusters.count));
                let colour = palette(ui).ink(cluster.map_or(Ink::GUIDE, Ink::category));
                let link = ui.link(eframe::egui::RichText::new(name).color(colour));
                if link.on_hover_text("Show its most typical window on the timeline.").clicked() {
                    chosen = projection.most_typical(clusters, cluster);
                }
            });
            table::note(ui, &rows);
        }
    });
    view.cloud.problem.iter().for_each(|problem| remark(ui, Tone::Caution, problem));
    let Some((survey, projection, clusters)) = &view.cloud.value else { return };
    let (study, height) = (&survey.exploration, (ui.available_height() - 112.0).max(200.0));
    let plotted = chart_card(ui, exploring::projection(study, projection, clusters.as_ref()), height, true, actions);
    let place = |point: usize| {
        let at = PlotPoint::new(projection.points[[point, 0]], projection.points[[point, 1]]);
        plotted.transform.position_from_point(&at)
    };
    let locate = |point: usize| {
        let moment = study.moments[projection.moments[point]];
        (&study.people[moment.person].id, &study.people[moment.person].sessions[moment.session], moment)
    };
    let hovered = plotted.response.hover_pos().and_then(|pointer| {
        let distances = (0..projection.moments.len()).map(|point| (point, place(point).distance(pointer)));
        distances.filter(|it| it.1 < REACH).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    });
    if let Some(point) = hovered {
        let (id, session, moment) = locate(point);
        ui.painter().circle_stroke(place(point), 6.0, Stroke::new(1.5, palette(ui).text));
        let (at, condition) = (clock(seconds(moment.span_us.1)), &study.conditions[moment.condition]);
        let response = plotted.response.clone().on_hover_cursor(CursorIcon::PointingHand);
        let response = response.on_hover_text_at_pointer(format!(
            "{id} / {session} at {at}, {condition}\nClick to see it on the timeline."
        ));
        chosen = chosen.or(response.clicked().then_some(point));
    }
    actions.extend(
        chosen
            .map(locate)
            .map(|(id, session, moment)| Analyse::ShowMoment(id.clone(), session.clone(), moment.span_us).into()),
    );
}

fn settings(ui: &mut Ui, view: &mut ProjectionView) {
    let mut within_people = !view.between_people;
    ui.checkbox(&mut within_people, "Take away each person's mean")
        .on_hover_text("Otherwise the picture mostly shows who is typing.");
    view.between_people = !within_people;
    section(ui, "Colour by");
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.radio_value(&mut view.clustering, None, "Condition");
    for (method, title) in
        Clustering::ALL.into_iter().zip(["k-means clusters", "Gaussian mixture", "Density clusters (DBSCAN)"])
    {
        if ui.radio(view.clustering.is_some_and(|chosen| chosen.name() == method.name()), title).clicked() {
            view.clustering = Some(method);
        }
    }
    match &mut view.clustering {
        Some(Clustering::KMeans(count) | Clustering::Mixture(count)) => {
            number_field(ui, "Number of clusters", DragValue::new(count).range(Clustering::COUNTS).speed(0.05))
        }
        Some(Clustering::Density(radius)) => {
            number_field(ui, "Radius", DragValue::new(radius).range(Clustering::RADII).speed(0.005))
        }
        None => muted(ui, "Click a point to see its moment on the timeline."),
    };
}
