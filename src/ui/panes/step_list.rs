//! A protocol's steps, as a list to rearrange and as a bar of time.

use eframe::egui::{self, Align2, FontId, Rect, Role, Sense, Stroke, Ui, WidgetInfo, vec2};

use crate::label::Label;
use crate::protocol::{Everyday, Step, Typing};
use crate::timing::Instrument;
use crate::ui::icons;
use crate::ui::theme::palette;
use crate::ui::widgets::{clicked_if, icon_button, list_row};
use crate::words::clock;

/// The width given to a step that takes as long as the participant does.
const UNTIMED_SECONDS: u32 = 30;

fn new_steps() -> [Step; 15] {
    let typing = |condition: &str, seconds: u32| Typing {
        condition: condition.to_owned(),
        seconds: Some(seconds),
        ..Typing::default()
    };
    [
        Step::Consent { text: String::new() },
        Step::Instructions { text: String::new() },
        Step::Questionnaire { questions: Vec::new() },
        Step::Practice(typing("", 60)),
        Step::Calibration(typing("", 90)),
        Step::Copy(typing("baseline", 300)),
        Step::Free(typing("baseline", 300)),
        Step::Everyday(Everyday {
            condition: "everyday".to_owned(),
            forms: vec![Instrument::Tlx],
            ..Everyday::default()
        }),
        Step::Clicking { targets: 60 },
        Step::Rest { seconds: 30, text: String::new() },
        Step::Tlx,
        Step::Sleepiness,
        Step::Debrief { text: String::new() },
        Step::Part { name: String::new() },
        Step::EndOfParts,
    ]
}

pub fn show(ui: &mut Ui, steps: &mut Vec<Step>, selected: &mut usize, is_editable: bool) {
    *selected = (*selected).min(steps.len().saturating_sub(1));
    ui.add_enabled_ui(is_editable, |ui| ui.horizontal(|ui| tools(ui, steps, selected)));
    ui.spacing_mut().item_spacing.y = 1.0;
    let mut in_part = false;
    for (place, step) in steps.iter().enumerate() {
        let indent = if in_part && !step.is_marker() { "      " } else { "" };
        in_part = (in_part || matches!(step, Step::Part { .. })) && *step != Step::EndOfParts;
        let length = step.seconds().map(|seconds| clock(f64::from(seconds))).unwrap_or_default();
        let text = format!("{}. {}", place + 1, step.summary());
        if list_row(ui, *selected == place, &format!("{indent}{text}"), &length).accessible_name(text).clicked() {
            *selected = place;
        }
    }
}

fn tools(ui: &mut Ui, steps: &mut Vec<Step>, selected: &mut usize) {
    let menu = ui.menu_button(format!("{}  Add a step", icons::ADD), |ui| {
        egui::ScrollArea::vertical().show(ui, |ui| {
            for step in new_steps() {
                if ui.button(step.title()).clicked() {
                    *selected = (*selected + 1).min(steps.len());
                    steps.insert(*selected, step);
                }
            }
        });
    });
    menu.response.accessible_name("Add a step");
    for (icon, name, other) in
        [(icons::UP, "Move up", selected.wrapping_sub(1)), (icons::DOWN, "Move down", *selected + 1)]
    {
        if clicked_if(ui, other < steps.len(), |ui| icon_button(ui, icon, name)) {
            steps.swap(*selected, other);
            *selected = other;
        }
    }
    if clicked_if(ui, !steps.is_empty(), |ui| icon_button(ui, icons::COPY, "Duplicate the step")) {
        steps.insert(*selected, steps[*selected].clone());
        *selected += 1;
    }
    if clicked_if(ui, !steps.is_empty(), |ui| icon_button(ui, icons::ERASE, "Remove the step")) {
        steps.remove(*selected);
    }
}

/// The steps side by side, each as wide as it is long.
pub fn overview(ui: &mut Ui, steps: &[Step], current: Option<usize>) {
    let length = |step: &Step| match step {
        _ if step.is_marker() => 0,
        Step::Everyday(everyday) => everyday.seconds.unwrap_or(20 * UNTIMED_SECONDS),
        _ => step.seconds().unwrap_or(UNTIMED_SECONDS),
    };
    let (colours, total) = (palette(ui), steps.iter().map(|step| length(step) as f32).sum::<f32>().max(1.0));
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 26.0), Sense::hover());
    let mut left = rect.left();
    for (place, step) in steps.iter().enumerate().filter(|(_, step)| length(step) > 0) {
        let width = rect.width() * length(step) as f32 / total;
        let bar = Rect::from_x_y_ranges(left..=left + (width - 2.0).max(1.0), rect.y_range());
        left += width;
        let colour = match (step.block(), step.typing().and_then(|typing| typing.subtraction)) {
            (None, _) => colours.muted,
            (_, Some(_)) => colours.label(Label::Load),
            _ => colours.label(Label::Rest),
        };
        ui.painter().rect_filled(bar, 3, colour.gamma_multiply(0.3));
        if current == Some(place) {
            ui.painter().rect_stroke(bar, 3, Stroke::new(1.5, colours.text), egui::StrokeKind::Inside);
        }
        let name = step.block().map_or(step.title(), |(_, condition)| condition);
        if ui.painter().layout_no_wrap(name.to_owned(), FontId::proportional(11.5), colours.text).size().x
            < bar.width() - 4.0
        {
            ui.painter().text(bar.center(), Align2::CENTER_CENTER, name, FontId::proportional(11.5), colours.text);
        }
        if response.hover_pos().is_some_and(|pointer| bar.contains(pointer)) {
            response.clone().on_hover_text_at_pointer(step.summary());
        }
    }
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "The steps over time"));
}
