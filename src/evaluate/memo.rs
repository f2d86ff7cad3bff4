//! Scores kept from one comparison to the next, so that a changed setting trains only the detectors that it touches.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::{CompareSettings, Scored};
use crate::Result;
use crate::detect::Detector;

/// The study's digest, and the settings that a detector's scores depend on.
type Key = (String, CompareSettings);

/// Each detector's latest scores.
#[derive(Default)]
pub struct ScoreMemo(Mutex<HashMap<&'static str, (Key, Vec<Scored>)>>);

/// A memo, with a digest that differs whenever the study does.
#[derive(Clone, Copy)]
pub struct Recall<'a> {
    pub memo: &'a ScoreMemo,
    pub study: &'a str,
}

impl Recall<'_> {
    /// `settings` are resolved. Thresholds are set afterwards, from the held-out scores that are kept too.
    pub(super) fn scores(
        self,
        detector: &'static Detector,
        settings: &CompareSettings,
        train_and_test: impl FnOnce() -> Result<Vec<Scored>>,
    ) -> Result<Vec<Scored>> {
        let mut own = CompareSettings { detectors: Vec::new(), false_alarm_rate: 0.0, ..settings.clone() };
        own.tuning.retain(|name, _| name == detector.name);
        let (key, kept) = ((self.study.to_owned(), own), || self.memo.0.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some((_, scored)) = kept().get(detector.name).filter(|(known, _)| *known == key) {
            return Ok(scored.clone());
        }
        let scored = train_and_test()?;
        kept().insert(detector.name, (key, scored.clone()));
        Ok(scored)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_that_touches_a_detector_trains_it_again() {
        let (memo, forest) = (ScoreMemo::default(), Detector::named("forest").unwrap());
        let trains = |study: &str, settings: &CompareSettings| {
            let mut has_trained = false;
            let train = || {
                has_trained = true;
                Ok(Vec::new())
            };
            Recall { memo: &memo, study }.scores(forest, settings, train).unwrap();
            has_trained
        };
        let mut settings = CompareSettings::default();
        assert!(trains("a", &settings));
        (settings.false_alarm_rate, settings.detectors) = (0.2, vec!["lof".into(), "forest".into()]);
        settings.tuning.insert("lof".into(), [("neighbours".into(), 5.0)].into());
        assert!(!trains("a", &settings));
        settings.tuning.insert("forest".into(), [("trees".into(), 5.0)].into());
        assert!(trains("a", &settings) && trains("b", &settings));
        settings.labelling.time_block_share = 0.1;
        assert!(trains("b", &settings));
    }
}
