//! The detectors of scripts, by name.

use crate::Result;
use crate::detect::Detector;
use crate::error::refusal;
use crate::learn::{Setting, Tuning, resolve_tuning};
use crate::words::{no_such, same_name};

#[derive(Clone, Copy)]
pub enum ScriptKind {
    Texture,
    Ranges,
    Speed,
    Trees,
    /// On the cadence features of people alone.
    OneClass(&'static Detector),
    Lstm,
}

impl ScriptKind {
    pub fn all() -> impl Iterator<Item = Self> {
        let one_class =
            ["forest", "svm", "lof"].into_iter().filter_map(|name| Detector::named(name).ok().map(Self::OneClass));
        [Self::Texture, Self::Ranges, Self::Speed, Self::Trees].into_iter().chain(one_class).chain([Self::Lstm])
    }

    pub fn named(name: &str) -> Result<Self> {
        Self::all()
            .find(|kind| same_name(kind.name(), name.trim()))
            .ok_or_else(|| refusal!("{}", no_such("detector of scripts", name, Self::all().map(Self::name))))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Texture => "texture",
            Self::Ranges => "ranges",
            Self::Speed => "speed",
            Self::Trees => "trees",
            Self::OneClass(detector) => detector.name,
            Self::Lstm => "lstm",
        }
    }

    pub fn summary(self) -> &'static str {
        match self {
            Self::Texture => {
                "Boosted trees on how timings are tied to the keys and to one another, and on their shape, beside the human ranges."
            }
            Self::Ranges => "The built-in human ranges alone, as in an empty project.",
            Self::Speed => "The mean interval alone: the baseline that a script passes by slowing down.",
            Self::Trees => {
                "Boosted trees on the 19 cadence features, which learn from people and from the families of scripts."
            }
            Self::OneClass(detector) => detector.summary,
            Self::Lstm => {
                "Boosted trees on what an LSTM autoencoder makes of the raw intervals. It takes about a minute."
            }
        }
    }

    /// Whether it learns from scripts too.
    pub fn is_supervised(self) -> bool {
        matches!(self, Self::Texture | Self::Trees | Self::Lstm)
    }

    pub fn settings(self) -> &'static [Setting] {
        if let Self::OneClass(detector) = self { detector.settings } else { &[] }
    }

    pub fn resolve(self, tuning: &Tuning) -> Result<Tuning> {
        resolve_tuning(self.name(), self.settings(), tuning)
    }
}
