//! A comparison's result: the conclusion and the curves, each person, and the threshold.

use std::sync::Arc;

use eframe::egui::{RichText, Slider, Ui};

use crate::evaluate::DetectorResult;
use crate::report::result_charts::{self, Series};
use crate::report::{Chart, Ink, Table, describe_settings, race, result_tables};
use crate::store::Analysis;
use crate::ui::layout::{Side, halves, is_stacked, split};
use crate::ui::plots::{chart_card, ink_sample};
use crate::ui::theme::{palette, strong_font};
use crate::ui::widgets::{Tone, badge, card, muted, remark, strong};
use crate::ui::{Action, table};
use crate::words::{figure, list, percent};

const FIGURES_WIDTH: f32 = 361.0;
const LETTER_WIDTH: f32 = 7.0;
const ROC_COLUMNS: [&str; 3] = ["auc", "pooled_auc", "eer"];

/// An analysis, with one of its detectors in focus.
pub struct View<'a> {
    pub analysis: &'a Arc<Analysis>,
    pub focus: usize,
}

/// The table of people, with the analysis and the detector that it is of. Thousands of rows are too many for each frame.
#[derive(Default)]
pub struct PeopleTable(Option<(Arc<Analysis>, usize, Table)>);

/// The height at which half of the width is about square.
pub fn square(ui: &Ui) -> f32 {
    (ui.available_width() / 2.0 - 70.0).clamp(180.0, 480.0)
}

/// The names, with the figures that go with the ROC curve or with the others.
fn part_of(figures: &Table, of_roc: bool) -> Table {
    let is_kept = |place: usize| place == 0 || ROC_COLUMNS.contains(&&*figures.columns[place].key) == of_roc;
    let kept: Vec<usize> = (0..figures.columns.len()).filter(|&place| is_kept(place)).collect();
    Table {
        name: format!("{} {of_roc}", figures.name),
        columns: kept.iter().map(|&place| figures.columns[place].clone()).collect(),
        rows: figures.rows.iter().map(|row| kept.iter().map(|&place| row[place].clone()).collect()).collect(),
        ..figures.clone()
    }
}

impl View<'_> {
    pub fn detector(&self) -> &DetectorResult {
        &self.analysis.result.detectors[self.focus]
    }

    pub fn chart(&self, ui: &mut Ui, chart: Chart, height: f32, with_legend: bool, actions: &mut Vec<Action>) {
        chart_card(ui, Chart { simulated: self.analysis.result.simulated, ..chart }, height, with_legend, actions);
    }

    pub fn result(&self, ui: &mut Ui, focus: &mut Option<String>, actions: &mut Vec<Action>) {
        let result = &self.analysis.result;
        card(ui, |ui| {
            ui.label(RichText::new(&result.conclusion).font(strong_font(14.5)));
            ui.horizontal_wrapped(|ui| {
                if result.simulated {
                    badge(ui, "Simulated data", palette(ui).caution);
                }
                ui.label(RichText::new(describe_settings(&self.analysis.record.settings)).weak());
            });
            result.confounds().for_each(|note| remark(ui, Tone::Caution, note));
        });
        let longest_name = result.detectors.iter().map(|it| it.name.len()).fold(11, usize::max);
        split(ui, FIGURES_WIDTH + LETTER_WIDTH * longest_name as f32, |ui, side| match side {
            Side::Left => self.curves(ui, actions),
            Side::Right => self.figures(ui, focus),
        });
        if !result.notes.is_empty() || !result.left_out.is_empty() {
            card(ui, |ui| {
                ui.label(strong("Before you quote these numbers"));
                result.notes.iter().for_each(|note| remark(ui, Tone::Info, note));
                for group in result.left_out.chunk_by(|a, b| a.reason == b.reason).take(20) {
                    let who = list(group.iter().map(|absent| &absent.id));
                    remark(ui, Tone::Caution, &format!("No AUC for {who}: {}.", group[0].reason));
                }
            });
        }
        if !result.differences.is_empty() {
            card(ui, |ui| table::titled(ui, &result_tables::differences(result)));
        }
    }

    fn curves(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let (result, question) = (&self.analysis.result, self.analysis.record.settings.question);
        let series: Vec<_> = result.detectors.iter().map(Series::of).collect();
        let (roc, second) = match &result.race {
            Some(arms) => (race::roc(result, arms, self.focus), race::sweep(arms, &self.detector().name)),
            None => {
                (result_charts::roc(&series, &[self.focus]), result_charts::beside_roc(&series, self.focus, question))
            }
        };
        let height = (ui.available_width() - 50.0).min(ui.ctx().content_rect().height() - 250.0).max(240.0);
        // The table beside them is their legend.
        self.chart(ui, roc, height, is_stacked(ui), actions);
        self.chart(ui, second, 0.8 * height, result.race.is_some(), actions);
    }

    fn figures(&self, ui: &mut Ui, focus: &mut Option<String>) {
        let (result, rate) = (&self.analysis.result, self.analysis.record.settings.false_alarm_rate);
        let all = result_tables::detectors(result, rate);
        card(ui, |ui| {
            ui.label(strong("How well the scores rank"));
            table::show_with(ui, &part_of(&all, true), 46.0, |ui, row| {
                let detector = &result.detectors[row];
                ink_sample(ui, Ink::detector(&detector.name));
                let name = ui.selectable_label(self.focus == row, &detector.name).on_hover_text("Put it in focus.");
                if name.accessible_name(format!("{}: AUC {}", detector.name, figure(detector.auc, 3))).clicked() {
                    *focus = Some(detector.name.clone());
                }
            });
        });
        card(ui, |ui| table::titled(ui, &Table { title: "Precision and alarms".to_owned(), ..part_of(&all, false) }));
    }

    pub fn people(&self, ui: &mut Ui, kept: &mut PeopleTable, actions: &mut Vec<Action>) {
        let result = &self.analysis.result;
        self.chart(
            ui,
            result_charts::people(result, self.analysis.record.settings.question),
            50.0 + 28.0 * result.detectors.len() as f32,
            false,
            actions,
        );
        kept.0.take_if(|(analysis, focus, _)| !Arc::ptr_eq(analysis, self.analysis) || *focus != self.focus);
        let rows = || result_tables::people([self.detector()], &self.analysis.record.settings);
        let (.., rows) = kept.0.get_or_insert_with(|| (Arc::clone(self.analysis), self.focus, rows()));
        card(ui, |ui| table::titled(ui, rows));
        card(ui, |ui| {
            table::titled(ui, &result_tables::spreads(result, self.analysis.record.settings.labelling.strategy))
        });
    }

    pub fn threshold(&self, ui: &mut Ui, nominal_rate: &mut Option<f64>, actions: &mut Vec<Action>) {
        let (detector, settings) = (self.detector(), &self.analysis.record.settings);
        let points = &detector.operating_points;
        if detector.false_alarm_rate.is_none() || points.is_empty() {
            return card(ui, |ui| {
                _ = muted(
                    ui,
                    format!("{} has no threshold, as too little rest typing could be held out.", detector.name),
                )
            });
        }
        let wanted = nominal_rate.unwrap_or(settings.false_alarm_rate);
        let mut place = points.partition_point(|point| point.nominal < wanted).min(points.len() - 1);
        card(ui, |ui| {
            ui.horizontal(|ui| {
                let name = ui.label(strong("Set the threshold for false alarms of"));
                ui.spacing_mut().slider_width = (ui.available_width() - 80.0).max(100.0);
                if ui
                    .add(Slider::new(&mut place, 0..=points.len() - 1).show_value(false))
                    .labelled_by(name.id)
                    .changed()
                {
                    *nominal_rate = Some(points[place].nominal);
                }
                ui.label(strong(percent(Some(points[place].nominal))));
            });
            muted(
                ui,
                format!(
                    "Each threshold comes from training data alone. Reports use the rate that was set beforehand, {}, as one picked here would flatter the result.",
                    percent(Some(settings.false_alarm_rate))
                ),
            );
        });
        let (point, height) = (&points[place], square(ui));
        halves(ui, |ui, side| match side {
            Side::Left => self.chart(ui, result_charts::threshold(detector, point), height, false, actions),
            Side::Right => {
                let rates = result_tables::operating_points(&detector.name, std::slice::from_ref(point));
                card(ui, |ui| table::titled(ui, &result_tables::confusion(&detector.name, point, settings)));
                card(ui, |ui| table::titled(ui, &rates));
            }
        });
    }
}
