//! A comparison's result: the conclusion, the table, the curves and each person.

use eframe::egui::{self, Align, Grid, Layout, RichText, ScrollArea, Sense, Stroke, Ui, pos2, vec2};
use egui_extras::{Column, TableBuilder};

use crate::evaluate::{DetectorResult, LoadResult};
use crate::label::Strategy;
use crate::store::Analysis;
use crate::ui::plots::{CurveKind, curve_plot, line_sample};
use crate::ui::theme::{palette, strong_font};
use crate::ui::widgets::{Tone, badge, banner, card, muted, remark, strong};
use crate::words::{figure, grouped, interval, list, percent};

type Statistic = (&'static str, &'static str, fn(&DetectorResult) -> String);

const STATISTICS: [Statistic; 9] = [
    (
        "AUC",
        "The chance that a load window outscores a rest window of the same person, averaged over people. 0.5 is guessing.",
        |it| figure(it.auc, 3),
    ),
    ("95% interval", "A t interval over people, widened where folds share their training people.", |it| {
        interval(it.auc_low, it.auc_high, 2)
    }),
    (
        "Pooled",
        "The AUC of everyone's windows taken together, which also demands that scores agree between people.",
        |it| figure(it.pooled_auc, 3),
    ),
    ("AP", "Average precision: the area under the precision-recall curve.", |it| figure(it.average_precision, 2)),
    ("EER", "Equal error rate: the error where misses and false alarms are equally common. Lower is better.", |it| {
        figure(it.eer, 2)
    }),
    ("Precision", "The share of alarms that were load, at the threshold.", |it| figure(it.precision, 2)),
    ("Recall", "The share of load windows that raised an alarm, at the threshold.", |it| figure(it.recall, 2)),
    ("F1", "The harmonic mean of precision and recall.", |it| figure(it.f1, 2)),
    ("False alarms", "The share of unseen rest windows that raised an alarm.", |it| percent(it.false_alarm_rate)),
];

pub fn show(ui: &mut Ui, analysis: &Analysis, is_stale: bool, focus: &mut usize) {
    let result = &analysis.result;
    let Some(focused) = result.detectors.get(*focus) else { return };
    if is_stale {
        banner(ui, Tone::Caution, |ui| {
            remark(ui, Tone::Caution, "The sessions have changed since this was run. Run the comparison again.")
        });
    }
    card(ui, |ui| {
        ui.label(RichText::new(&result.conclusion).font(strong_font(14.5)));
        ui.horizontal_wrapped(|ui| {
            if result.simulated {
                badge(ui, "Simulated data", palette(ui).caution);
            }
            ui.label(RichText::new(describe(analysis)).weak());
        });
        ScrollArea::horizontal().id_salt("table").show(ui, |ui| table(ui, result, focus));
    });
    ui.add_space(4.0);
    let height = (ui.available_width() / 2.0 - 95.0).clamp(180.0, 460.0);
    ui.columns_const(|[left, right]| {
        for (ui, kind, title, detail) in [
            (left, CurveKind::Roc, "ROC", format!("mean over people; 95% band for {}", focused.name)),
            (right, CurveKind::PrecisionRecall, "Precision and recall", "mean over people".to_owned()),
        ] {
            card(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.label(strong(title));
                    ui.add(egui::Label::new(RichText::new(detail).small().weak()).truncate());
                });
                curve_plot(ui, kind, &result.detectors, *focus, height);
            });
        }
    });
    ui.add_space(4.0);
    if !result.notes.is_empty() || !result.left_out.is_empty() {
        card(ui, |ui| {
            ui.label(strong("Before you quote these numbers"));
            result.notes.iter().for_each(|note| remark(ui, Tone::Info, note));
            for group in result.left_out.chunk_by(|a, b| a.reason == b.reason).take(20) {
                remark(
                    ui,
                    Tone::Caution,
                    &format!("No AUC for {}: {}.", list(group.iter().map(|absent| &absent.id)), group[0].reason),
                );
            }
        });
        ui.add_space(4.0);
    }
    card(ui, |ui| people(ui, focused));
    if !result.differences.is_empty() {
        ui.add_space(4.0);
        card(ui, |ui| differences(ui, result));
    }
}

fn describe(analysis: &Analysis) -> String {
    let (settings, labelling) = (&analysis.record.settings, &analysis.record.settings.labelling);
    let labels = match labelling.strategy {
        Strategy::Condition => format!("{} against {}", list(&labelling.rest), list(&labelling.load)),
        strategy => format!("labels: {}", strategy.name()),
    };
    let baseline =
        if settings.baseline > 0 { format!("baseline {}", settings.baseline) } else { "no baseline".to_owned() };
    format!(
        "{labels}  ·  split: {}  ·  {baseline}  ·  window {}",
        analysis.result.split.name(),
        settings.windowing.size
    )
}

fn table(ui: &mut Ui, result: &LoadResult, focus: &mut usize) {
    ui.spacing_mut().button_padding.y = 2.0;
    ui.spacing_mut().interact_size.y = 22.0;
    Grid::new("detectors").spacing([17.0, 2.0]).min_col_width(30.0).show(ui, |ui| {
        ui.label(RichText::new("Detector").small().weak());
        for (title, meaning, _) in STATISTICS {
            ui.label(RichText::new(title).small().weak()).on_hover_text(meaning);
        }
        ui.end_row();
        for (place, detector) in result.detectors.iter().enumerate() {
            ui.horizontal(|ui| {
                line_sample(ui, palette(ui).detector(&detector.name));
                let name =
                    ui.selectable_label(*focus == place, &detector.name).on_hover_text("Show its band and its people.");
                if name.accessible_name(format!("{}: AUC {}", detector.name, figure(detector.auc, 3))).clicked() {
                    *focus = place;
                }
            });
            for (column, (.., value)) in STATISTICS.into_iter().enumerate() {
                ui.label(if column == 0 { strong(value(detector)) } else { RichText::new(value(detector)) });
            }
            ui.end_row();
        }
    });
}

fn people(ui: &mut Ui, detector: &DetectorResult) {
    ui.horizontal(|ui| {
        ui.label(strong(format!("Each person, by {}", detector.name)));
        muted(ui, format!("AUC {} ± {} (mean ± SD)", figure(detector.auc, 3), figure(detector.auc_sd, 3)));
    });
    let (colours, titles) = (
        palette(ui),
        ["Person", "AUC", "0 to 1, with chance marked", "EER", "F1", "False alarms", "Windows (rest, load)"],
    );
    let table = TableBuilder::new(ui)
        .striped(true)
        .cell_layout(Layout::left_to_right(Align::Center))
        .min_scrolled_height(440.0)
        .max_scroll_height(440.0);
    let table = table
        .column(Column::exact(100.0).clip(true))
        .column(Column::exact(56.0))
        .column(Column::remainder().at_least(40.0).clip(true));
    let table = table.columns(Column::exact(50.0), 2).column(Column::exact(86.0)).column(Column::exact(130.0));
    let table = table.header(20.0, |mut row| {
        titles.into_iter().for_each(|title| _ = row.col(|ui| _ = ui.label(RichText::new(title).small().weak())))
    });
    table.body(|body| {
        body.rows(18.0, detector.participants.len(), |mut row| {
            let person = &detector.participants[row.index()];
            for text in [person.id.to_string(), figure(Some(person.auc), 3)] {
                row.col(|ui| _ = ui.label(text));
            }
            row.col(|ui| {
                let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width() - 16.0, 14.0), Sense::hover());
                let (dot, colour) = (
                    pos2(rect.left() + 5.0 + person.auc as f32 * (rect.width() - 10.0), rect.center().y),
                    colours.detector(&detector.name).0,
                );
                ui.painter().hline(rect.x_range(), dot.y, Stroke::new(1.0, colours.border));
                ui.painter().vline(rect.center().x, rect.y_range(), Stroke::new(1.0, colours.muted));
                ui.painter().line_segment([rect.center(), dot], Stroke::new(2.0, colour));
                ui.painter().circle_filled(dot, 4.0, colour);
            });
            let windows = format!("{}, {}", grouped(person.rest_windows), grouped(person.load_windows));
            for text in [figure(Some(person.eer), 2), figure(person.f1, 2), percent(person.false_alarm_rate), windows] {
                row.col(|ui| _ = ui.label(text));
            }
        });
    });
}

fn differences(ui: &mut Ui, result: &LoadResult) {
    ui.label(strong("Differences in AUC, paired by person"));
    Grid::new("differences").spacing([24.0, 0.0]).show(ui, |ui| {
        for title in ["Detectors", "Difference", "95% interval", "p (Holm)"] {
            ui.label(RichText::new(title).small().weak());
        }
        ui.end_row();
        for pair in &result.differences {
            ui.label(format!("{} − {}", pair.first, pair.second));
            ui.label(format!("{:+.3}", pair.difference));
            ui.label(interval(pair.low, pair.high, 3));
            ui.label(if pair.p.is_some_and(|p| p < 0.001) { "< 0.001".to_owned() } else { figure(pair.p, 3) });
            ui.end_row();
        }
    });
}
