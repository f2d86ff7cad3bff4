//! Simulated scripts. They yield timing series, and keylab never sends a key.

use rand::prelude::*;
use rand_distr::Exp1;
use rand_pcg::Pcg64;

use super::normal;
use crate::stats::median;
use crate::timing::KeyClass;

const TOOL_HOLD_MS: f64 = 5.0;
const CORRECTION_SHARE: f64 = 0.04;

/// One key: the time since the one before, how long it is held, and its class.
#[derive(Clone, Copy, Debug)]
pub struct Beat {
    pub interval_ms: f64,
    pub hold_ms: f64,
    pub class: KeyClass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Constant,
    Uniform,
    Gaussian,
    LogNormal,
    /// Log-normal, with pauses and corrections.
    Pausing,
    /// A person's own timing, made faster or slower.
    Replay,
}

impl Family {
    pub const ALL: [Self; 6] =
        [Self::Constant, Self::Uniform, Self::Gaussian, Self::LogNormal, Self::Pausing, Self::Replay];
    /// All but replay, which no timing detector can tell from a person.
    pub const DETECTABLE: [Self; 5] = [Self::Constant, Self::Uniform, Self::Gaussian, Self::LogNormal, Self::Pausing];

    pub fn name(self) -> &'static str {
        ["constant", "uniform", "gaussian", "log-normal", "pausing", "replay"][self as usize]
    }

    /// The share of its keys that stay in the text. A correction wastes itself and the key before it.
    pub fn useful_share(self) -> f64 {
        if self == Self::Pausing { 1.0 - 2.0 * CORRECTION_SHARE } else { 1.0 }
    }

    /// Types the keys of `person` with a nominal interval, so that classes alone give nothing away.
    pub fn inject(self, person: &[Beat], nominal_ms: f64, rng: &mut Pcg64) -> Vec<Beat> {
        let mut intervals: Vec<f64> = person.iter().map(|it| it.interval_ms).filter(|ms| !ms.is_nan()).collect();
        let own_pace_ms = median(&mut intervals).unwrap_or(nominal_ms).max(1.0);
        let beat = |own: &Beat| {
            let (share, hold_ms) = match self {
                Self::Constant => (1.0, TOOL_HOLD_MS),
                Self::Uniform => (rng.random_range(0.5..1.5), TOOL_HOLD_MS),
                Self::Gaussian => ((1.0 + 0.25 * normal(rng)).max(0.0), TOOL_HOLD_MS),
                Self::LogNormal | Self::Pausing => ((0.5 * normal(rng)).exp(), 90.0 * (0.2 * normal(rng)).exp()),
                Self::Replay => (own.interval_ms / own_pace_ms, own.hold_ms),
            };
            let beat = Beat { interval_ms: share * nominal_ms, hold_ms, ..*own };
            if self == Self::Pausing { hesitate(beat, 0.03, CORRECTION_SHARE, rng) } else { beat }
        };
        person.iter().map(beat).collect()
    }
}

fn hesitate(beat: Beat, pause_chance: f64, correction_chance: f64, rng: &mut Pcg64) -> Beat {
    let pause_ms = if rng.random_bool(pause_chance) { rng.random_range(500.0..2000.0) } else { 0.0 };
    let class = if rng.random_bool(correction_chance) { KeyClass::Correction } else { beat.class };
    Beat { interval_ms: beat.interval_ms + pause_ms, class, ..beat }
}

/// A script of a recipe drawn at random, so that a detector meets more than five kinds. It has nothing of
/// what sets the family `without` apart.
pub fn improvise(person: &[Beat], without: Option<Family>, rng: &mut Pcg64) -> Vec<Beat> {
    let shapes = [Some(Family::LogNormal), Some(Family::Gaussian), Some(Family::Uniform), None];
    let shapes: Vec<_> = shapes.into_iter().filter(|shape| shape.is_none() || *shape != without).collect();
    let [interval_shape, hold_shape] = [(); 2].map(|()| shapes[rng.random_range(0..shapes.len())]);
    let draw = |shape: Option<Family>, spread: f64, rng: &mut Pcg64| -> f64 {
        let share = match shape {
            Some(Family::LogNormal) => (spread * normal(rng)).exp(),
            Some(Family::Gaussian) => 1.0 + spread * normal(rng),
            Some(_) => 1.0 + spread * 3.0_f64.sqrt() * rng.random_range(-1.0..1.0),
            None => 1.0 + spread * (rng.sample::<f64, _>(Exp1) - 1.0),
        };
        share.max(0.05)
    };
    let mut sometimes =
        |chance: f64, most: f64| if rng.random_bool(chance) { rng.random_range(0.0..most) } else { 0.0 };
    let may_hesitate = f64::from(u8::from(without != Some(Family::Pausing)));
    let (pauses, corrections) = (sometimes(0.4 * may_hesitate, 0.08), sometimes(0.3 * may_hesitate, 0.06));
    let (wander, between_words, waits_for_release) =
        (sometimes(0.2, 0.15), sometimes(0.2, 1.0), sometimes(0.25, 1.0) > 0.0);
    let (pace_ms, spread) = (rng.random_range(50.0_f64.ln()..350.0_f64.ln()).exp(), rng.random_range(0.1..0.8));
    let (hold_ms, hold_spread) = (rng.random_range(30.0..150.0), rng.random_range(0.0..0.42));
    let (mut tempo, mut last) = (0.0, Beat { interval_ms: 0.0, hold_ms, class: KeyClass::Other });
    let beat = |own: &Beat| {
        tempo = 0.8 * tempo + wander * normal(rng);
        let wait_ms = pace_ms * f64::exp(tempo) * draw(interval_shape, spread, rng);
        let wait_ms = wait_ms * if last.class == KeyClass::Space { 1.0 + between_words } else { 1.0 };
        let interval_ms = if waits_for_release { last.hold_ms + 0.6 * wait_ms } else { wait_ms };
        last = hesitate(
            Beat { interval_ms, hold_ms: hold_ms * draw(hold_shape, hold_spread, rng), ..*own },
            pauses,
            corrections,
            rng,
        );
        last
    };
    person.iter().map(beat).collect()
}
