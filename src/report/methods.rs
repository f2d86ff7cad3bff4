//! The methods section, built from the settings that an analysis really used.

use std::collections::BTreeSet;

use super::references::{
    BOOSTING, DISTANCES, FOLDS, FOREST, HJORTH, HOLM, KSS, LOF, PERMUTATION, References, SVM, TLX,
};
use crate::behaviour::BehaviourKind;
use crate::detect::Detector;
use crate::evaluate::{CompareSettings, Question, SWEEP_MS, Split};
use crate::explore::{Description, PersonRow};
use crate::features::FeatureSet;
use crate::identity::Kind;
use crate::injection::ScriptKind;
use crate::label::{Labelling, Strategy};
use crate::store::Analysis;
use crate::timing::{BlockKind, Instrument};
use crate::words::{count, grouped, list, percent, uncapitalised};

pub(super) fn paragraphs(analysis: &Analysis, study: &Description, references: &mut References) -> Vec<String> {
    let settings = &analysis.record.settings;
    match settings.question {
        Question::Load => load(analysis, study, references),
        Question::Identity { enrol_keys } => identity(analysis, enrol_keys, references),
        Question::Pointer => pointer(analysis, references),
        Question::Injection => injection(analysis, references),
    }
}

fn load(analysis: &Analysis, study: &Description, references: &mut References) -> Vec<String> {
    let settings = &analysis.record.settings;
    let detectors = settings.chosen().unwrap_or_default();
    let data = [
        windows(analysis),
        forms(study, references),
        labels(&settings.labelling),
        baseline(settings, &detectors, study),
    ];
    let sets: BTreeSet<FeatureSet> =
        detectors.iter().filter(|it| it.name != CompareSettings::YARDSTICK).map(|detector| detector.features).collect();
    let mut models: Vec<String> = sets.into_iter().map(|set| features(set, references)).collect();
    let described: Vec<String> = detectors.iter().map(|it| detector(it, it.features, settings, references)).collect();
    models.push(format!("The detectors were: {}.", described.join("; ")));
    let judging =
        [split(analysis), thresholds(analysis), uncertainty(analysis, references), checks(analysis, references)];
    let join =
        |sentences: &[String]| sentences.iter().filter(|it| !it.is_empty()).cloned().collect::<Vec<_>>().join(" ");
    vec![join(&data), join(&models), join(&judging)]
}

fn identity(analysis: &Analysis, enrol_keys: usize, references: &mut References) -> Vec<String> {
    let (settings, version) = (&analysis.record.settings, &analysis.record.keylab_version);
    let protocol = format!(
        "{} timing was analysed with keylab {version} (seed {}), from press times, release times and key classes, and never from which key was pressed. Each person was enrolled on their first {}, in windows of {} at a stride of {}. They were tested on up to 200 of their later windows, which did not overlap, and on those of the other people in their fold (in groups of at most 30). A cohort, where a model used one, came from the other folds alone. Each score rested on one window.",
        if analysis.result.simulated { "Simulated keystroke" } else { "Keystroke" },
        settings.seed,
        count(enrol_keys, "key"),
        count(settings.windowing.size, "key"),
        settings.windowing.stride
    );
    let model = |kind: Kind| {
        match kind {
        Kind::Cohort => "cohort, smooth histograms of holds, intervals and flights for each kind of step between keys, whitened by a cohort's within-person covariance, and scored by the cosine with the enrolment relative to that with the nearest cohort members".to_owned(),
        Kind::Habits => "habits, the variance-scaled distance from the enrolment's mean histograms of holds, intervals and flights".to_owned(),
        Kind::Lstm => "lstm, an LSTM autoencoder (64, 32 and 16 units) of seven channels for each key, scored by its reconstruction error and latent distance".to_owned(),
        Kind::Dynamics(it) => detector(it, FeatureSet::Dynamics, settings, references),
    }
    };
    let models: Vec<String> = settings.detectors.iter().filter_map(|name| Kind::named(name).ok()).map(model).collect();
    let features = if models.iter().any(|it| it.contains("dynamics")) {
        " The 43 dynamics features were four moments of nine series of holds, flights and intervals, and seven shares and rates."
    } else {
        ""
    };
    let judging = format!(
        "Each threshold was set for {} false alarms: for the cohort model on the cohort's own later typing where there was enough of it, and otherwise on the last fifth of the enrolment, by a model fitted on the keys before it. The equal error rate was found for each person, and averaged as the AUC was. {}",
        percent(Some(settings.false_alarm_rate)),
        uncertainty(analysis, references)
    );
    vec![protocol, format!("The models were: {}.{features}", models.join("; ")), judging]
}

fn pointer(analysis: &Analysis, references: &mut References) -> Vec<String> {
    let (settings, version) = (&analysis.record.settings, &analysis.record.keylab_version);
    let protocol = format!(
        "{} events were analysed with keylab {version} (seed {}), in windows of ten seconds that did not overlap. A window with under a second of activity and under three presses, clicks or scrolls was idle, and was left out. {}",
        if analysis.result.simulated { "Simulated pointer" } else { "Pointer" },
        settings.seed,
        analysis
            .result
            .notes
            .iter()
            .find(|note| note.contains("owner and impostor") || note.contains("owner or impostor"))
            .map_or("", String::as_str)
    );
    let model = |kind: BehaviourKind| match kind {
        BehaviourKind::Gestures => format!(
            "gestures, the mean of three sets of 100 gradient-boosted trees of depth 5 ({}) that told the person's single strokes, clicks and bursts of scrolling from other people's, by 58 measures of timing and shape; a session's score was the mean log odds of its gestures, each cut at ±2",
            references.cite(BOOSTING)
        ),
        BehaviourKind::Ensemble => format!(
            "ensemble, isolation forests of 100 trees ({}) on twelve features of each window, singly, by channel and together; a session's score was the forests' mean excess over their median in the enrolment",
            references.cite(FOREST)
        ),
    };
    let models: Vec<String> =
        settings.detectors.iter().filter_map(|name| BehaviourKind::named(name).ok()).map(model).collect();
    let judging = format!(
        "An enrolment was dealt into three parts, and each was scored by models of the other two. Those scores set the thresholds for {} false alarms, and the guard's limits for one false lock in eight active hours. The guard was replayed on each tested session from its start. {}",
        percent(Some(settings.false_alarm_rate)),
        uncertainty(analysis, references)
    );
    vec![protocol, format!("The models were: {}.", models.join("; ")), judging]
}

fn injection(analysis: &Analysis, references: &mut References) -> Vec<String> {
    let (settings, version) = (&analysis.record.settings, &analysis.record.keylab_version);
    let protocol = format!(
        "{} timing was analysed with keylab {version} (seed {}), in up to 40 windows of {} for each person, at a stride of {} and with no interval dropped. Simulated scripts typed the same key classes on the same clock: at a constant interval, with uniform (±50%) or Gaussian (25%) jitter, all with holds of 5 ms; log-normally (σ = 0.5) with holds near 90 ms; and so with pauses (3% of keys) and corrections (4%). A replay of the person's own timing was scaled to each speed, and counted in the sweep alone. The nominal intervals were {} ms.",
        if analysis.result.simulated { "Simulated keystroke" } else { "Keystroke" },
        settings.seed,
        count(settings.windowing.size, "key"),
        settings.windowing.stride,
        list(SWEEP_MS)
    );
    let model = |kind: ScriptKind| {
        match kind {
        ScriptKind::Texture => format!("texture, gradient-boosted trees ({}) on 18 rank correlations of timings with key classes and with one another and on 16 measures of their spread, trained on the families and on scripts of random recipes, and joined with limits on speed, variation and holds", references.cite(BOOSTING)),
        ScriptKind::Ranges => "ranges, fixed limits on speed, variation and holds, and the likelihood of those rank correlations under chance and under built-in human figures".to_owned(),
        ScriptKind::Speed => "speed, the mean interval alone".to_owned(),
        ScriptKind::Trees => format!("trees, gradient-boosted trees ({}) on 19 cadence features", references.cite(BOOSTING)),
        ScriptKind::OneClass(it) => detector(it, FeatureSet::Cadence, settings, references),
        ScriptKind::Lstm => "lstm, gradient-boosted trees on the 16 latent values and the reconstruction error of an LSTM autoencoder of the log intervals".to_owned(),
    }
    };
    let models: Vec<String> =
        settings.detectors.iter().filter_map(|name| ScriptKind::named(name).ok()).map(model).collect();
    let judging = format!(
        "People were dealt into three folds, and each was tested with detectors trained on the others. Thresholds were set for {} false alarms on training people whom an inner split had held out. {}",
        percent(Some(settings.false_alarm_rate)),
        uncertainty(analysis, references)
    );
    vec![protocol, format!("The detectors were: {}.", models.join("; ")), judging]
}

fn windows(analysis: &Analysis) -> String {
    let (windowing, version) = (analysis.record.settings.windowing, &analysis.record.keylab_version);
    let trimming = match windowing.intervals.trim_ms {
        Some((low, high)) => format!("and so were those outside {low} to {high} ms"),
        None => "and all other pauses were kept".to_owned(),
    };
    format!(
        "{}eystroke timing was analysed with keylab {version} (seed {}). Intervals ran from press to press. Those over {} s or across a gap in the recording were dropped, {trimming}. Windows of {} advanced by {} at a time, and never crossed a block.",
        if analysis.result.simulated { "Simulated k" } else { "K" },
        analysis.record.settings.seed,
        windowing.intervals.break_ms / 1e3,
        count(windowing.size, "interval"),
        grouped(windowing.stride),
    )
}

fn forms(study: &Description, references: &mut References) -> String {
    let mut forms = Vec::new();
    if study.has_prompts(Instrument::Tlx) {
        let weighted =
            || study.included().flat_map(|person| &person.blocks).flat_map(|row| row.measures.weighted_forms());
        let scoring = match (weighted().any(|it| it), weighted().any(|it| !it)) {
            (true, true) => "weighted where they gave weights, and otherwise the mean of its scales",
            (true, false) => "weighted by its 15 pairs",
            (false, _) => "as the mean of its six scales",
        };
        forms.push(format!("their workload on the NASA-TLX ({}), {scoring}", references.cite(TLX)));
    }
    if study.has_prompts(Instrument::Sleepiness) {
        forms.push(format!("their sleepiness on the Karolinska scale ({})", references.cite(KSS)));
    }
    if forms.is_empty() { String::new() } else { format!("Participants rated {}.", forms.join(", and ")) }
}

fn labels(labelling: &Labelling) -> String {
    let rated = "A rating labelled the windows that lay wholly in the typing before it";
    match labelling.strategy {
        Strategy::Condition => {
            let quoted = |names: &[String]| list(names.iter().map(|name| format!("“{name}”")));
            format!(
                "Windows were labelled by condition: {} as rest, and {} as load.",
                quoted(&labelling.rest),
                quoted(&labelling.load)
            )
        }
        Strategy::Tlx if labelling.cut_at_median => {
            format!("{rated}: load where the workload was above the person's own median, and otherwise rest.")
        }
        Strategy::Tlx => format!("{rated}: load from a workload of {}, and otherwise rest.", labelling.workload_cut),
        Strategy::Sleepiness => format!(
            "{rated}: fatigued (load) from a sleepiness of {}, and otherwise rested (rest).",
            labelling.sleepiness_cut
        ),
        Strategy::TimeBlock => format!(
            "As pseudo-labels, the first {share:.0}% of each session's windows counted as rested (rest) and the last {share:.0}% as fatigued (load).",
            share = 100.0 * labelling.time_block_share
        ),
    }
}

fn baseline(settings: &CompareSettings, detectors: &[&Detector], study: &Description) -> String {
    if settings.baseline == 0 {
        return "No personal baseline was used.".to_owned();
    }
    let keys = grouped(settings.baseline + settings.windowing.size);
    let first = match settings.labelling.strategy.instrument() {
        Some(_) => format!("the first {keys} or so keys of the session"),
        None => format!("the first {keys} or so keys that they typed at rest"),
    };
    let calibrates = |person: &PersonRow| person.blocks.iter().any(|row| row.block.kind == BlockKind::Calibration);
    let source = match study.included().filter(|person| calibrates(person)).count() {
        0 => first,
        people => {
            format!("the session's calibration step ({} had one), or failing that {first}", count(people, "person"))
        }
    };
    let centred = detectors.iter().any(|detector| detector.features.is_logarithmic());
    format!(
        "Each person's features were standardised by a baseline{}: {source}. No window that shared a key with a baseline was trained or tested on.",
        if centred { " (the pause features by its mean alone)" } else { "" }
    )
}

fn features(set: FeatureSet, references: &mut References) -> String {
    match set {
        FeatureSet::Rhythm => format!(
            "The rhythm features were the mean, SD, coefficient of variation, skewness, excess kurtosis, ten-bin entropy and mobility ({}) of a window's intervals.",
            references.cite(HJORTH)
        ),
        _ => {
            let define = |it: &crate::features::Feature| {
                format!("“{}”, {}", it.title, uncapitalised(it.meaning.trim_end_matches('.')))
            };
            format!(
                "The {} features were: {}.",
                set.name(),
                set.features().iter().map(define).collect::<Vec<_>>().join("; ")
            )
        }
    }
}

fn detector(detector: &Detector, set: FeatureSet, settings: &CompareSettings, references: &mut References) -> String {
    let summary = detector.summary.trim_end_matches('.');
    let (kind, work) = match detector.name {
        CompareSettings::YARDSTICK => return format!("{}, the mean interval alone", detector.name),
        "word-pauses" | "pauses" | "words" => {
            ("a one-sided, class-balanced logistic regression shrunk toward equal weights", None)
        }
        "logistic" => ("a class-balanced, L2-regularised logistic regression", None),
        "forest" => ("an isolation forest", Some(FOREST)),
        "svm" => ("a one-class SVM with an RBF kernel", Some(SVM)),
        "lof" => ("the local outlier factor", Some(LOF)),
        "kmeans" => ("the distance to the nearest k-means centre", None),
        "scaled-manhattan" | "mahalanobis" | "nearest-mahalanobis" | "outlier-count" => (summary, Some(DISTANCES)),
        _ => (summary, None),
    };
    let tuning =
        settings.tuning.get(detector.name).into_iter().flatten().map(|(name, value)| format!("{name} {value}"));
    let details = Vec::from_iter(Some(tuning.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty()));
    let details =
        details.into_iter().chain(work.map(|work| references.cite(work).to_owned())).collect::<Vec<_>>().join("; ");
    let details = if details.is_empty() { details } else { format!(" ({details})") };
    format!("{}, {} on the {} features{details}", detector.name, uncapitalised(kind), set.name())
}

fn split(analysis: &Analysis) -> String {
    let (result, settings) = (&analysis.result, &analysis.record.settings);
    let tested = result.detectors.iter().map(|it| it.participants.len()).max().unwrap_or(0);
    let rule = match result.split {
        Split::People if tested > Split::MOST_PEOPLE_ONE_BY_ONE => format!("People were dealt into {} folds, and each fold was tested on models of the other people.", Split::FOLDS_OF_PEOPLE),
        Split::People => "Each person was tested on models of all the other people.".to_owned(),
        Split::Personal => "Each person was tested on models of the first 75% of their own windows of each class that was trained on, less any test window that shared a key with those.".to_owned(),
        Split::Sessions => "Each session was tested on models of that person's other sessions. Sessions of one class were held out together with one of the other class, and but for the pooled AUC, windows were ranked only against those scored by the same model.".to_owned(),
        Split::Saved => format!("The detector had been trained and saved beforehand (as {}), and was applied unchanged to sessions that it was not trained on.", settings.saved_detector.as_deref().unwrap_or_default()),
    };
    let supervised: Vec<&str> = settings
        .chosen()
        .unwrap_or_default()
        .iter()
        .filter(|it| result.split.trains_on_load(it))
        .map(|it| it.name)
        .collect();
    let learning = if supervised.is_empty() {
        "The detectors learnt from rest windows alone.".to_owned()
    } else {
        format!(
            "Training used both classes for {}, on at most {} evenly spread windows, and rest windows alone for any other detector.",
            list(supervised),
            grouped(<crate::learn::Logistic as crate::learn::Learner>::ENOUGH_ROWS)
        )
    };
    format!(
        "{rule} {learning} No keystroke lay both in a test window and in one used for fitting, scaling or a threshold."
    )
}

fn thresholds(analysis: &Analysis) -> String {
    format!(
        "Thresholds were set for {} false alarms on rest windows held out in up to three inner folds of the training data.",
        percent(Some(analysis.record.settings.false_alarm_rate))
    )
}

fn uncertainty(analysis: &Analysis, references: &mut References) -> String {
    let result = &analysis.result;
    let mut text = "The area under the ROC curve (AUC) was computed for each person".to_owned();
    if result.detectors.iter().all(|it| it.auc_low.is_none()) {
        return text + ". One person gives no interval.";
    }
    text += " and averaged, with 95% t intervals over people.";
    if result.detectors.iter().any(|it| it.variance_factor > 1.0) {
        text += &format!(
            " As folds share people, the variance of every fitted detector was multiplied by 1 + k/(k − 1) for k folds (after {}).",
            references.cite(FOLDS)
        );
    }
    text + &format!(
        " Differences were tested by paired t tests, with p values corrected within each table ({}).",
        references.cite(HOLM)
    )
}

fn checks(analysis: &Analysis, references: &mut References) -> String {
    let Some(first) = analysis.result.checks.first() else { return String::new() };
    let how = if analysis.record.settings.labelling.strategy == Strategy::TimeBlock {
        "each session's labels shifted in a circle"
    } else {
        "the labels of whole blocks or rated spans permuted within each person"
    };
    format!(
        "As a null check, the whole analysis was repeated {} times with {how} ({}).",
        grouped(first.null.shuffles),
        references.cite(PERMUTATION)
    )
}
