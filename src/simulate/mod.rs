//! Simulated people, for the demo and for checking that keylab finds nothing in noise.
//!
//! It knows no detector. The same plan always gives the same people.

mod injector;
mod typist;

use rand::prelude::*;
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::timing::{BlockKind, Entry, Instrument, Micros, Outcome, Prompt, Rating, Recording, SECOND, Session, Tlx};
use crate::{DEFAULT_SEED, Result};
pub use injector::{Beat, Family, improvise};
use typist::Typist;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effect {
    /// Load slows typing and adds pauses between words.
    Load,
    /// Conditions and ratings differ, but the typing does not.
    None,
}

impl Effect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Load => "load",
            Self::None => "none",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Simulation {
    pub people: usize,
    /// Keys for each person, shared out among their sessions.
    pub keys: usize,
    pub sessions: usize,
    pub effect: Effect,
    pub seed: u64,
}

impl Default for Simulation {
    fn default() -> Self {
        Self { people: 12, keys: 4000, sessions: 1, effect: Effect::Load, seed: DEFAULT_SEED }
    }
}

impl Simulation {
    pub fn check(&self) -> Result<()> {
        require!((1..=100_000).contains(&self.people), "Simulate between 1 and 100,000 people.");
        require!((2..=10_000_000).contains(&self.keys), "Simulate between 2 and 10,000,000 keys for each person.");
        require!(self.people * self.keys <= 200_000_000, "Simulate at most 200,000,000 keys in all.");
        require!(
            (1..=(self.keys / 2).min(100)).contains(&self.sessions),
            "Simulate between 1 and 100 sessions for each person, with at least two keys in each."
        );
        Ok(())
    }

    /// The sessions of one person, counted from 0. The id carries the seed, as another seed gives another person.
    pub fn person(&self, index: usize) -> Result<Vec<Session>> {
        let mut rng = Pcg64::seed_from_u64(crate::derive_seed(self.seed, index));
        let mut typist = Typist::draw(&mut rng, self.effect);
        let participant = format!("sim{}-{:02}", self.seed, index + 1).parse()?;
        let sessions = shares(self.keys, self.sessions).enumerate().map(|(session, keys)| {
            let recording = sitting(&mut typist, &mut rng, keys, (index + session) % 2 == 1);
            Session::new(Clone::clone(&participant), (session + 1).to_string(), recording)
        });
        Ok(sessions.collect())
    }
}

fn normal(rng: &mut Pcg64) -> f64 {
    rng.sample(StandardNormal)
}

fn shares(total: usize, parts: usize) -> impl Iterator<Item = usize> {
    (0..parts).map(move |part| total * (part + 1) / parts - total * part / parts)
}

/// Alternating blocks of rest and load, each followed by the two forms.
fn sitting(typist: &mut Typist, rng: &mut Pcg64, keys: usize, load_first: bool) -> Recording {
    let blocks = if keys < 2000 { 2 } else { 4 };
    let mut recording = Recording::default();
    let mut now_us = 0;
    for (block, keys) in shares(keys, blocks).enumerate() {
        let loaded = (block % 2 == 0) == load_first;
        let condition = Some(if loaded { "load" } else { "rest" }.to_owned());
        recording.apply(Entry::BlockBegan { at_us: now_us, condition, kind: BlockKind::Task });
        for _ in 0..keys {
            let key = typist.next_key(rng, now_us, loaded);
            now_us = key.press_us;
            recording.apply(Entry::Press(key));
        }
        let ticks = if loaded { 11..=18 } else { 3..=10 };
        let tlx = Tlx { ratings: std::array::from_fn(|_| 5 * rng.random_range(ticks.clone())), weights: None };
        let sleepiness = rng.random_range(if block < blocks / 2 { 2..=5 } else { 7..=9 });
        recording.apply(answered(Instrument::Tlx, Rating::Tlx(tlx), now_us + SECOND));
        recording.apply(answered(Instrument::Sleepiness, Rating::Sleepiness(sleepiness), now_us + 16 * SECOND));
        now_us += 35 * SECOND;
    }
    recording
}

fn answered(instrument: Instrument, rating: Rating, at_us: Micros) -> Entry {
    Entry::Prompt(Prompt {
        instrument,
        due_us: at_us,
        shown_us: Some(at_us),
        closed_us: at_us + 15 * SECOND,
        period_us: None,
        times_put_off: 0,
        outcome: Outcome::Answered(rating),
    })
}
