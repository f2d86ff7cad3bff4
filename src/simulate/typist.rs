//! One simulated person: log-normal intervals, a tempo that wanders, and pauses between words.

use rand::prelude::*;
use rand_pcg::Pcg64;

use super::{Effect, normal};
use crate::timing::{KeyClass, Keystroke, Micros};

/// How much of the tempo carries over from one key to the next.
const TEMPO_MEMORY: f64 = 0.9;
const TEMPO_SD: f64 = 0.14;

pub(super) struct Typist {
    median_interval_ms: f64,
    log_interval_sd: f64,
    median_hold_ms: f64,
    /// The chance of a pause before a word.
    pause_chance: f64,
    slip_chance: f64,
    /// How strongly load tells on this person. 0 where the study has no effect.
    susceptibility: f64,
    tempo: f64,
    letters_left: u32,
    previous: KeyClass,
}

impl Typist {
    pub(super) fn draw(rng: &mut Pcg64, effect: Effect) -> Self {
        let susceptibility = log_normal(rng, 1.0, 0.35);
        Self {
            median_interval_ms: log_normal(rng, 160.0, 0.22),
            log_interval_sd: rng.random_range(0.3..0.48),
            median_hold_ms: log_normal(rng, 95.0, 0.18),
            pause_chance: rng.random_range(0.04..0.12),
            slip_chance: rng.random_range(0.01..0.05),
            susceptibility: if effect == Effect::Load { susceptibility } else { 0.0 },
            tempo: TEMPO_SD * normal(rng),
            letters_left: rng.random_range(2..=8),
            previous: KeyClass::Space,
        }
    }

    pub(super) fn next_key(&mut self, rng: &mut Pcg64, after_us: Micros, loaded: bool) -> Keystroke {
        let strain = if loaded { self.susceptibility } else { 0.0 };
        let starts_word = self.previous == KeyClass::Space;
        self.previous = self.next_class(rng);
        self.tempo = TEMPO_MEMORY * self.tempo + TEMPO_SD * (1.0 - TEMPO_MEMORY.powi(2)).sqrt() * normal(rng);

        let slowing = self.tempo + strain * if starts_word { 0.35 } else { 0.08 };
        let median_ms = self.median_interval_ms * slowing.exp() * if starts_word { 1.3 } else { 1.0 };
        let mut interval_ms = log_normal(rng, median_ms, self.log_interval_sd);
        if starts_word && rng.random_bool((self.pause_chance + 0.2 * strain).min(0.9)) {
            interval_ms += log_normal(rng, 550.0 * (0.35 * strain).exp(), 0.55);
        }
        let press_us = after_us + (interval_ms * 1e3) as Micros;
        let hold_us = (log_normal(rng, self.median_hold_ms, 0.22) * 1e3) as Micros;
        Keystroke { press_us, release_us: Some(press_us + hold_us), class: Some(self.previous), common_pair: None }
    }

    fn next_class(&mut self, rng: &mut Pcg64) -> KeyClass {
        if self.previous == KeyClass::Alphanumeric && rng.random_bool(self.slip_chance) {
            KeyClass::Correction
        } else if self.letters_left > 0 {
            self.letters_left -= 1;
            KeyClass::Alphanumeric
        } else if self.previous != KeyClass::Symbol && rng.random_bool(0.1) {
            KeyClass::Symbol
        } else {
            self.letters_left = rng.random_range(2..=8);
            KeyClass::Space
        }
    }
}

fn log_normal(rng: &mut Pcg64, median: f64, log_sd: f64) -> f64 {
    median * (log_sd * normal(rng)).exp()
}
