//! People's windows, and scripts that type the same keys on the same clock.

use std::cell::LazyCell;
use std::collections::HashMap;

use rand::prelude::*;
use rand_pcg::Pcg64;
use rayon::prelude::*;

use crate::features::Stroke;
use crate::identity::{KeyWindow, Typing};
use crate::simulate::{Beat, Family, improvise};
use crate::stats::spread;
use crate::timing::{Flag, ParticipantId, Session, clock_step_us, millis};
use crate::{Progress, Result, derive_seed};

/// More windows of one person would let them weigh more than the others.
const MOST_WINDOWS: usize = 40;
/// The steps of clocks that loggers have, by how often a lesson is put on each.
const CLOCKS_MS: [f64; 12] = [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 8.0, 8.0, 15.625, 15.625, 33.3, 100.0];
/// Faster scripts than these are outside any person's range, and teach nothing.
const TAUGHT_PACES_MS: (f64, f64) = (30.0, 350.0);

/// A person's window, with the step of the clock that timed it.
#[derive(Clone)]
pub struct Window {
    pub keys: KeyWindow,
    clock_ms: f64,
}

/// One person, as a detector learns from them or is tested on them.
pub struct Typist {
    pub id: ParticipantId,
    pub sessions: Vec<String>,
    /// Evenly spread over their typing.
    pub windows: Vec<Window>,
}

impl Typist {
    pub fn of(sessions: Vec<Session>, size: usize, stride: usize) -> Option<Self> {
        let (id, names) = (sessions.first()?.participant.clone(), sessions.iter().map(|it| it.name.clone()).collect());
        let typing = Typing::unabridged(sessions);
        let starts: Vec<usize> = typing.starts(0..usize::MAX, size, stride).collect();
        // A session that is too short to show its clock is taken to have that of them all.
        let mut steps_us = HashMap::new();
        let overall_us = LazyCell::new(|| clock_step_us(&typing.keystrokes()));
        let mut clock_ms = |session: usize| {
            let own = &typing.sessions[session].recording.keys;
            steps_us
                .entry(session)
                .or_insert_with(|| if own.len() < Flag::FEW_KEYS { *overall_us } else { clock_step_us(own) })
                .map_or(1.0, millis)
        };
        let windows = spread(starts.len(), MOST_WINDOWS)
            .map(|place| typing.window(starts[place], size))
            .map(|keys| Window { clock_ms: clock_ms(keys.session), keys });
        Some(Self { id, sessions: names, windows: windows.collect() })
    }
}

impl Window {
    fn beats(&self) -> Vec<Beat> {
        self.keys
            .strokes
            .iter()
            .map(|it| Beat { interval_ms: it.interval, hold_ms: it.hold, class: it.class })
            .collect()
    }

    /// A series as this window's logger would have recorded it, on its own clock or a coarser one.
    fn record(&self, beats: &[Beat], clock_ms: f64, rng: &mut Pcg64) -> Vec<Stroke> {
        let (step, has_classes) = (clock_ms.max(self.clock_ms), Stroke::have_classes(&self.keys.strokes));
        let (tick, mut at_ms, mut last_hold) =
            (|ms: f64| (ms / step).floor() * step, step * rng.random::<f64>(), f64::NAN);
        let stroke = |(own, beat): (&Stroke, &Beat)| {
            let before_ms = at_ms;
            at_ms += if beat.interval_ms.is_nan() { 0.0 } else { beat.interval_ms };
            let interval = if own.interval.is_nan() { f64::NAN } else { tick(at_ms) - tick(before_ms) };
            let hold = if own.hold.is_nan() { f64::NAN } else { tick(at_ms + beat.hold_ms) - tick(at_ms) };
            let flight = interval - std::mem::replace(&mut last_hold, hold);
            Stroke { interval, hold, flight, class: if has_classes { beat.class } else { own.class }, ..*own }
        };
        self.keys.strokes.iter().zip(beats).map(stroke).collect()
    }

    /// The same keys, as a script of this family would have typed them.
    pub fn injected(&self, family: Family, nominal_ms: f64, rng: &mut Pcg64) -> Vec<Stroke> {
        self.record(&family.inject(&self.beats(), nominal_ms, rng), 0.0, rng)
    }
}

/// Who types a lesson.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Person,
    /// The detectable families, less any that is left out.
    Families(Option<Family>),
    Improvised(Option<Family>),
}

impl Source {
    /// Gives `count` lessons as `describe` sees them, each with the place of the window that it came from.
    pub(super) fn lessons<T: Send>(
        self,
        windows: &[&Window],
        count: usize,
        seed: u64,
        describe: impl Fn(&[Stroke]) -> T + Sync,
        progress: &Progress,
    ) -> Result<Vec<(usize, T)>> {
        let lesson = |number: usize| {
            let (place, rng) = (number * windows.len() / count, &mut Pcg64::seed_from_u64(derive_seed(seed, number)));
            let (window, clock_ms) = (windows[place], CLOCKS_MS[rng.random_range(0..CLOCKS_MS.len())]);
            let beats = match self {
                Self::Person if clock_ms <= window.clock_ms => return (place, describe(&window.keys.strokes)),
                Self::Person => window.beats(),
                Self::Improvised(without) => improvise(&window.beats(), without, rng),
                Self::Families(without) => {
                    // The two that pass for people best get most of the lessons.
                    let weight = |it: &Family| {
                        if Some(*it) == without {
                            0
                        } else if matches!(it, Family::LogNormal | Family::Pausing) {
                            5
                        } else {
                            1
                        }
                    };
                    let family = *Family::DETECTABLE.choose_weighted(rng, weight).expect("some have weight");
                    family.inject(
                        &window.beats(),
                        rng.random_range(TAUGHT_PACES_MS.0.ln()..TAUGHT_PACES_MS.1.ln()).exp(),
                        rng,
                    )
                }
            };
            (place, describe(&window.record(&beats, clock_ms, rng)))
        };
        (0..count).into_par_iter().map(|number| progress.check().map(|()| lesson(number))).collect()
    }
}
