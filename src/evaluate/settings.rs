//! Everything that decides a comparison. The window, the command line and RON all resolve into it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Split;
use crate::behaviour::BehaviourKind;
use crate::detect::Detector;
use crate::error::require;
use crate::features::Windowing;
use crate::identity::Kind;
use crate::injection::{FALSE_ALARM_RATE, ScriptKind, WINDOW_KEYS};
use crate::label::{Label, Labelling};
use crate::learn::{Tuning, resolve_tuning};
use crate::{DEFAULT_SEED, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Question {
    #[default]
    Load,
    /// It has no labelling, split or baseline. Its windows are of keys, and the stride is that of the enrolment.
    Identity { enrol_keys: usize },
    /// Identity by the pointer. Its windows are fixed, at ten seconds.
    Pointer,
    /// A person or a script. Its windows are of keys.
    Injection,
}

impl Question {
    pub const USUAL_ENROL_KEYS: usize = 1500;

    pub fn name(self) -> &'static str {
        match self {
            Self::Load => "load",
            Self::Identity { .. } | Self::Pointer => "identity",
            Self::Injection => "injection",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CompareSettings {
    pub question: Question,
    pub labelling: Labelling,
    /// Without one: by people from two people up, else personal.
    pub split: Option<Split>,
    /// Rest windows that standardise each person, counted at stride 1. 0 turns the baseline off.
    pub baseline: usize,
    pub windowing: Windowing,
    /// In the order shown. The first is the default: fixed beforehand, never picked by its result.
    /// Without any, those that suit the data.
    pub detectors: Vec<String>,
    /// The name of a saved detector to test, in place of training any.
    pub saved_detector: Option<String>,
    /// Settings by detector name.
    pub tuning: BTreeMap<String, Tuning>,
    /// The share of unseen rest windows that a threshold is set to flag.
    pub false_alarm_rate: f64,
    pub seed: u64,
}

impl Default for CompareSettings {
    fn default() -> Self {
        Self {
            question: Question::default(),
            labelling: Labelling::default(),
            split: None,
            baseline: 150,
            windowing: Windowing::default(),
            detectors: Vec::new(),
            saved_detector: None,
            tuning: BTreeMap::new(),
            false_alarm_rate: 0.05,
            seed: DEFAULT_SEED,
        }
    }
}

impl CompareSettings {
    /// It stands in every load comparison, since a detector that cannot beat it adds nothing.
    pub const YARDSTICK: &str = "mean-iki";

    pub const DEFAULT_FOR_PRESS_TIMES: &str = "pauses";

    const USUAL_FOR_LOAD: [&str; 9] = [
        "word-pauses",
        Self::DEFAULT_FOR_PRESS_TIMES,
        Self::YARDSTICK,
        "forest",
        "svm",
        "lof",
        "kmeans",
        "logistic",
        "words",
    ];

    /// The usual settings for another question. The labels and the seed stay.
    pub fn asking(&self, question: Question) -> Self {
        let mut usual = Self { question, labelling: self.labelling.clone(), seed: self.seed, ..Self::default() };
        match question {
            Question::Load => {}
            Question::Identity { .. } | Question::Pointer => usual.windowing.stride = Windowing::KEY_STRIDE,
            Question::Injection => {
                (usual.windowing.size, usual.windowing.stride, usual.false_alarm_rate) =
                    (WINDOW_KEYS, WINDOW_KEYS, FALSE_ALARM_RATE)
            }
        }
        usual
    }

    /// What this comparison calls a label. The class to detect is [`Label::Load`] under every question.
    pub fn class_name(&self, label: Label) -> &'static str {
        match self.question {
            Question::Load => self.labelling.strategy.class_name(label),
            Question::Identity { .. } | Question::Pointer => ["owner", "impostor"][label as usize],
            Question::Injection => ["person", "script"][label as usize],
        }
    }

    /// The chosen detectors, or else those that suit the data. It `is_rich` if it has what the best one needs:
    /// key classes for load, a cohort for identity, and people to learn from for injection.
    pub fn detectors_for(&self, is_rich: bool) -> Vec<String> {
        if !self.detectors.is_empty() {
            return self.detectors.clone();
        }
        // The networks are slow, and so wait to be asked for.
        let names: Vec<&str> = match self.question {
            Question::Load => {
                let suits = |name: &&str| is_rich || Detector::named(name).is_ok_and(|it| !it.features.needs_classes());
                Self::USUAL_FOR_LOAD.into_iter().filter(suits).collect()
            }
            Question::Identity { .. } => {
                let suits = |kind: &Kind| !matches!(kind, Kind::Lstm) && (is_rich || !matches!(kind, Kind::Cohort));
                Kind::all().filter(suits).map(Kind::name).collect()
            }
            Question::Pointer if is_rich => BehaviourKind::ALL.map(BehaviourKind::name).into(),
            Question::Pointer => vec![BehaviourKind::Ensemble.name()],
            Question::Injection if is_rich => {
                ScriptKind::all().filter(|kind| !matches!(kind, ScriptKind::Lstm)).map(ScriptKind::name).collect()
            }
            Question::Injection => vec![ScriptKind::Ranges.name()],
        };
        names.into_iter().map(String::from).collect()
    }

    /// The chosen detectors of a load comparison.
    pub fn chosen(&self) -> Result<Vec<&'static Detector>> {
        self.detectors.iter().map(|name| Detector::named(name)).collect()
    }

    /// These settings checked, with each detector named once and every one of its settings spelled out.
    pub fn resolved(&self) -> Result<Self> {
        self.labelling.check()?;
        self.windowing.check()?;
        require!(self.baseline != 1, "A baseline of one window has no spread. Use 0 for none, or at least 2.");
        require!(
            self.false_alarm_rate > 0.0 && self.false_alarm_rate < 1.0,
            "The false-alarm rate must lie between 0 and 1."
        );
        let resolve = |name: &str| -> Result<(&'static str, Tuning)> {
            let given = |name: &str| self.tuning.get(name).cloned().unwrap_or_default();
            match self.question {
                Question::Load => Detector::named(name).and_then(|it| Ok((it.name, it.resolve(&given(it.name))?))),
                Question::Pointer => BehaviourKind::named(name)
                    .and_then(|it| Ok((it.name(), resolve_tuning(it.name(), &[], &given(it.name()))?))),
                Question::Injection => {
                    ScriptKind::named(name).and_then(|it| Ok((it.name(), it.resolve(&given(it.name()))?)))
                }
                Question::Identity { .. } => {
                    Kind::named(name).and_then(|it| Ok((it.name(), it.resolve(&given(it.name()))?)))
                }
            }
        };
        self.tuning.keys().try_for_each(|name| resolve(name).map(drop))?;
        let mut resolved = Self { detectors: Vec::new(), tuning: BTreeMap::new(), ..self.clone() };
        for name in self
            .detectors
            .iter()
            .map(String::as_str)
            .chain((self.question == Question::Load).then_some(Self::YARDSTICK))
        {
            let (name, tuning) = resolve(name)?;
            if resolved.tuning.insert(name.to_owned(), tuning).is_none() {
                resolved.detectors.push(name.to_owned());
            }
        }
        Ok(resolved)
    }
}
