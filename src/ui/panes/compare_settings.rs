//! The settings of a comparison.

use eframe::egui::{Checkbox, CollapsingHeader, DragValue, Ui};

use super::Pane;
use crate::behaviour::BehaviourKind;
use crate::detect::{DETECTORS, Detector};
use crate::evaluate::{CompareSettings, Question, Split};
use crate::features::Windowing;
use crate::identity::Kind;
use crate::injection::{BURST_KEYS, ScriptKind};
use crate::label::Strategy;
use crate::learn::{Setting, Tuning};
use crate::report::Ink;
use crate::timing::IntervalRule;
use crate::ui::analyse::Analyse;
use crate::ui::dialog::Dialog;
use crate::ui::plots::ink_sample;
use crate::ui::purpose::Purpose;
use crate::ui::widgets::{Tone, button, choice, icon_button, muted, number_field, remark, section};
use crate::ui::workspace::{Listing, SavedDetector};
use crate::ui::{Action, icons};
use crate::words::list;

pub fn show(ui: &mut Ui, settings: &mut CompareSettings, listing: &Listing, actions: &mut Vec<Action>) {
    let by_keys = match settings.question {
        chosen @ Question::Identity { .. } => chosen,
        _ => Question::Identity { enrol_keys: Question::USUAL_ENROL_KEYS },
    };
    let mut question = settings.question;
    ui.scope(|ui| {
        ui.spacing_mut().button_padding.x = 4.0;
        choice(
            ui,
            &mut question,
            [
                (Question::Load, "Load"),
                (by_keys, "Identity"),
                (Question::Pointer, "Pointer"),
                (Question::Injection, "Injection"),
            ],
        );
    });
    if question != settings.question {
        *settings = settings.asking(question);
    }
    match question {
        Question::Load => {}
        Question::Identity { .. } => return identity(ui, settings),
        Question::Pointer => return pointer(ui, settings),
        Question::Injection => return injection(ui, settings),
    }
    let (labelling, usual) = (&settings.labelling, CompareSettings::default());
    section(ui, "Labels");
    match labelling.strategy {
        Strategy::Condition if labelling.rest.is_empty() || labelling.load.is_empty() => {
            remark(ui, Tone::Caution, "Rest and load are not chosen yet.")
        }
        Strategy::Condition => _ = ui.label(format!("{} against {}", list(&labelling.rest), list(&labelling.load))),
        strategy => _ = ui.label(strategy.title()),
    }
    actions.extend(button(ui, icons::LABELS, "Change labels").clicked().then_some(Action::Show(Pane::Labels)));

    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (1.0, 21.0);
    ui.add_space(4.0);
    section(ui, "Split");
    split(ui, settings, listing, actions);
    if settings.saved_detector.is_some() {
        ui.add_space(6.0);
        muted(
            ui,
            "Nothing is trained. The detector brings its own window and baseline, and is not tested on sessions that it learnt from.",
        );
        return;
    }

    section(ui, "Baseline");
    let mut has_baseline = settings.baseline > 0;
    let meaning = "Each person's features are standardised by their calibration step or their first rest windows, which are then never tested.";
    if ui.checkbox(&mut has_baseline, "Use each person's baseline").on_hover_text(meaning).changed() {
        settings.baseline = if has_baseline { usual.baseline } else { 0 };
    }

    section(ui, "Detectors");
    let suited = usual.detectors_for(listing.has_classes);
    let (main, more): (Vec<_>, Vec<_>) =
        DETECTORS.iter().partition(|detector| suited.iter().any(|name| name == detector.name));
    main.into_iter().for_each(|detector| detector_row(ui, settings, listing, detector));
    CollapsingHeader::new("More detectors")
        .show_unindented(ui, |ui| more.into_iter().for_each(|detector| detector_row(ui, settings, listing, detector)));
    CollapsingHeader::new("Advanced").show_unindented(ui, |ui| advanced(ui, settings, listing));
}

fn identity(ui: &mut Ui, settings: &mut CompareSettings) {
    muted(
        ui,
        "Each person is enrolled on their first keys, and then tested against their later typing and other people's.",
    );
    if let Question::Identity { enrol_keys } = &mut settings.question {
        number_field(ui, "Keys to enrol on", DragValue::new(enrol_keys).range(100..=100_000).speed(10));
    }
    number_field(ui, "Keys in a window", DragValue::new(&mut settings.windowing.size).range(10..=1000));
    models(ui, settings, &Kind::all().map(|kind| (kind.name(), kind.summary(), kind.settings())).collect::<Vec<_>>());
}

fn pointer(ui: &mut Ui, settings: &mut CompareSettings) {
    muted(
        ui,
        "Is it the same person at the pointer? Sessions under the conditions owner and impostor are tested. Without any, each person's later half is.",
    );
    models(ui, settings, &BehaviourKind::ALL.map(|kind| (kind.name(), kind.summary(), &[][..])));
}

fn injection(ui: &mut Ui, settings: &mut CompareSettings) {
    muted(
        ui,
        "Is it a person at all? Detectors meet people whom they have never seen, and simulated scripts that type those people's keys.",
    );
    if number_field(ui, "Keys in a window", DragValue::new(&mut settings.windowing.size).range(BURST_KEYS..=1000))
        .changed()
    {
        settings.windowing.stride = settings.windowing.size;
    }
    models(
        ui,
        settings,
        &ScriptKind::all().map(|kind| (kind.name(), kind.summary(), kind.settings())).collect::<Vec<_>>(),
    );
}

/// A box for each name and summary, and the settings of those that are chosen.
fn models(ui: &mut Ui, settings: &mut CompareSettings, all: &[(&str, &str, &[Setting])]) {
    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (1.0, 21.0);
    section(ui, "Models");
    let names = settings.detectors_for(true);
    for &(own, summary, _) in all {
        let mut chosen = names.iter().any(|name| name == own);
        ui.horizontal(|ui| {
            ink_sample(ui, Ink::detector(own));
            if ui.checkbox(&mut chosen, own).on_hover_text(summary).changed() {
                let is_kept =
                    |&other: &&str| if other == own { chosen } else { names.iter().any(|name| name == other) };
                settings.detectors = all.iter().map(|it| it.0).filter(is_kept).map(String::from).collect();
            }
        });
    }
    CollapsingHeader::new("Advanced").show_unindented(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 4.0;
        rate_and_seed(ui, settings);
        for &(own, _, its_settings) in all.iter().filter(|it| names.iter().any(|name| name == it.0)) {
            let alone = CompareSettings { detectors: vec![own.to_owned()], ..settings.clone() };
            let values = alone.resolved().ok().and_then(|mut it| it.tuning.remove(own)).unwrap_or_default();
            tuning(ui, settings, own, its_settings, &values);
        }
    });
}

fn split(ui: &mut Ui, settings: &mut CompareSettings, listing: &Listing, actions: &mut Vec<Action>) {
    let trained = settings.split.filter(|&split| split != Split::Saved && settings.saved_detector.is_none());
    let before = (trained, settings.saved_detector.clone());
    let mut chosen = before.clone();
    ui.radio_value(&mut chosen, (None, None), "Automatic")
        .on_hover_text("By people from two people up, and personal for one.");
    for (split, title) in Split::ALL.into_iter().zip(["By people", "Personal", "By sessions"]) {
        ui.radio_value(&mut chosen, (Some(split), None), title).on_hover_text(split.meaning());
    }
    for SavedDetector { name, description, .. } in &listing.detectors {
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding = (2.0, 0.0).into();
            ui.radio_value(&mut chosen, (None, Some(name.clone())), format!("Saved: {name}"))
                .on_hover_text(description);
            if icon_button(ui, icons::ERASE, &format!("Remove {name}…")).clicked() {
                let question =
                    format!("Remove the saved detector {name}? Analyses that tested it can then not be run again.");
                actions.push(Action::Ask(Dialog::confirm(
                    question,
                    "Remove",
                    "Cancel",
                    Analyse::RemoveDetector(name.clone()).into(),
                )));
            }
        });
    }
    if chosen != before {
        // The analysis of a saved detector names that one alone.
        settings.detectors.retain(|_| before.1.is_none());
        (settings.split, settings.saved_detector) = chosen;
    }
    let add =
        ui.link("From another project…").on_hover_text("Adds a detector that was saved elsewhere, to test it here.");
    actions.extend(add.clicked().then(|| Dialog::path(Purpose::Detector, "".as_ref())));
}

fn detector_row(ui: &mut Ui, settings: &mut CompareSettings, listing: &Listing, detector: &Detector) {
    let (is_yardstick, mut names) =
        (detector.name == CompareSettings::YARDSTICK, settings.detectors_for(listing.has_classes));
    let mut chosen = is_yardstick || names.iter().any(|name| name == detector.name);
    ui.horizontal(|ui| {
        ink_sample(ui, Ink::detector(detector.name));
        let response = ui.add_enabled(!is_yardstick, Checkbox::new(&mut chosen, detector.name));
        if response.on_hover_text(detector.summary).on_disabled_hover_text(detector.summary).changed() {
            names.retain(|name| name != detector.name);
            names.extend(chosen.then(|| detector.name.to_owned()));
            // In one fixed order, so that the default is never picked by its result.
            let kept = DETECTORS
                .iter()
                .map(|it| it.name)
                .filter(|&it| it == CompareSettings::YARDSTICK || names.iter().any(|name| name == it));
            settings.detectors = kept.map(String::from).collect();
        }
    });
}

fn advanced(ui: &mut Ui, settings: &mut CompareSettings, listing: &Listing) {
    ui.spacing_mut().item_spacing.y = 4.0;
    let Windowing { size, stride, intervals } = &mut settings.windowing;
    number_field(ui, "Window", DragValue::new(size).range(Windowing::SIZES)).on_hover_text("Intervals in a window.");
    number_field(ui, "Stride", DragValue::new(stride).range(1..=5000))
        .on_hover_text("Intervals from one window to the next.");
    number_field(ui, "Break", DragValue::new(&mut intervals.break_ms).range(500.0..=600_000.0).speed(50).suffix(" ms"))
        .on_hover_text("A longer interval is dropped.");
    let mut trims = intervals.trim_ms.is_some();
    let (low, high) = intervals.trim_ms.unwrap_or(IntervalRule::USUAL_TRIM_MS);
    ui.checkbox(&mut trims, format!("Trim to {low}–{high} ms"))
        .on_hover_text("Common in published work, but it hides the pauses in which load shows.");
    intervals.trim_ms = trims.then_some((low, high));
    if settings.baseline > 0 {
        number_field(ui, "Baseline windows", DragValue::new(&mut settings.baseline).range(2..=100_000));
    }
    rate_and_seed(ui, settings);
    for detector in settings.detectors_for(listing.has_classes).iter().filter_map(|name| Detector::named(name).ok()) {
        let values = settings.tuning.get(detector.name).cloned().unwrap_or_default();
        tuning(ui, settings, detector.name, detector.settings, &values);
    }
    muted(ui, "Every setting is saved with the result.");
}

fn rate_and_seed(ui: &mut Ui, settings: &mut CompareSettings) {
    number_field(
        ui,
        "False-alarm rate",
        DragValue::new(&mut settings.false_alarm_rate).range(0.001..=0.5).speed(0.001),
    )
    .on_hover_text("The share of unseen normal windows that each threshold is set to flag.");
    number_field(ui, "Seed", DragValue::new(&mut settings.seed));
}

fn tuning(ui: &mut Ui, settings: &mut CompareSettings, owner: &str, all: &[Setting], values: &Tuning) {
    for setting in all {
        let mut value = setting.value(values);
        let number = DragValue::new(&mut value)
            .range(setting.least..=setting.most)
            .speed(setting.default / 100.0)
            .max_decimals(if setting.whole { 0 } else { 4 });
        if number_field(ui, &format!("{} {}", owner, setting.name), number).on_hover_text(setting.meaning).changed() {
            let value = if setting.whole { value.round() } else { value };
            settings.tuning.entry(owner.to_owned()).or_default().insert(setting.name.to_owned(), value);
        }
    }
}
