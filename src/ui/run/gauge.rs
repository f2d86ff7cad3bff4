//! The load gauge beside a live trace. Only the experimenter sees it.

use eframe::egui::{self, RichText, Role, Sense, Stroke, Ui, WidgetInfo, vec2};

use crate::guard::Gauge;
use crate::timing::Recording;
use crate::ui::plots::ScoreTrace;
use crate::ui::theme::{palette, strong_font};
use crate::ui::widgets::{badge, strong};
use crate::words::uncapitalised;

pub struct LiveGauge {
    gauge: Gauge,
    pub trace: ScoreTrace,
    problem: Option<String>,
}

impl LiveGauge {
    pub fn new(gauge: Gauge) -> Self {
        Self { trace: ScoreTrace::of_gauge(&gauge), gauge, problem: None }
    }

    pub fn catch_up(&mut self, recording: &Recording, was_erased: bool) {
        if was_erased {
            self.gauge.reset();
        }
        self.problem = self.gauge.catch_up(recording).err().map(|error| error.to_string()).or(self.problem.take());
        self.trace.catch_up(&self.gauge);
    }

    fn words(&self, level: Option<f64>) -> String {
        let reasons = self.gauge.reasons();
        match (&self.problem, self.gauge.awaited_baseline(), level) {
            (Some(problem), ..) => problem.clone(),
            (_, Some(0.0), _) if let Some(names) = self.gauge.rest_conditions() => {
                format!("Waiting for a baseline, from a rest condition: {}.", names.join(", "))
            }
            (_, Some(share), _) => format!("Waiting for the baseline of rest typing: {:.0}% is in.", 100.0 * share),
            (.., None) => "The baseline is in. The gauge starts with the first window after it.".to_owned(),
            _ if self.gauge.trained().settings.baseline == 0 => {
                "This detector has no baseline to compare with.".to_owned()
            }
            _ if reasons.is_empty() && level > Some(Gauge::ALARM_LEVEL) => {
                "Several features are a little above baseline.".to_owned()
            }
            _ if reasons.is_empty() => "Typing is much as it was at baseline.".to_owned(),
            _ => {
                [reasons[0].clone()]
                    .into_iter()
                    .chain(reasons[1..].iter().map(|it| uncapitalised(it)))
                    .collect::<Vec<_>>()
                    .join("; ")
                    + "."
            }
        }
    }

    /// While `is_idle`, the level is that of typing which has stopped.
    pub fn show(&self, ui: &mut Ui, is_idle: bool) {
        let (colours, level) = (palette(ui), self.gauge.readings().last().map(|reading| reading.level));
        let is_high = !is_idle && level.is_some_and(|level| level > Gauge::ALARM_LEVEL);
        let colour = if is_high {
            colours.caution
        } else if is_idle {
            colours.muted
        } else {
            colours.accent
        };
        let name = self.gauge.trained().detector().name;
        ui.horizontal(|ui| {
            ui.label(strong("Load")).on_hover_text(format!(
                "The score of {name} against this person's baseline, smoothed. 0 is usual rest typing, and {} is the detector's threshold.",
                Gauge::ALARM_LEVEL
            ));
            let (bar, response) = ui.allocate_exact_size(vec2(140.0, 12.0), Sense::hover());
            let x = |level: f64| bar.left() + level as f32 / 100.0 * bar.width();
            ui.painter().rect_filled(bar, 6, colours.control);
            level.into_iter().for_each(|level| _ = ui.painter().rect_filled(bar.with_max_x(x(level.max(4.0))), 6, colour));
            ui.painter().vline(x(Gauge::ALARM_LEVEL), bar.y_range().expand(3.0), Stroke::new(1.5, colours.text));
            let number = crate::words::figure(level, 0);
            response.widget_info(|| WidgetInfo::labeled(Role::Meter, true, format!("Load gauge at {number}")));
            ui.add_sized(vec2(32.0, 20.0), egui::Label::new(RichText::new(&number).font(strong_font(17.0)).color(colour)));
            let remark = if is_high { Some("High") } else { level.filter(|_| is_idle).map(|_| "Not typing") };
            remark.into_iter().for_each(|remark| _ = badge(ui, remark, colour));
            if self.gauge.trained().simulated {
                badge(ui, "Trained on simulated data", colours.caution);
            }
        });
        ui.add(egui::Label::new(self.words(level)).truncate());
    }
}
