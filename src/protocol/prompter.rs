//! Forms on a timer during everyday typing. One is open at most, so they never stack.

use super::Everyday;
use crate::timing::{Instrument, Micros, Outcome, Prompt, SECOND};

/// A period with fewer keys than this has nothing to rate.
const FEWEST_KEYS: usize = 50;
/// Nor has one whose typing stopped this long before its end.
const RECENT_US: Micros = 180 * SECOND;
/// A form waits for a pause in typing of this length.
const PAUSE_US: Micros = 2 * SECOND;
const PUT_OFF_US: Micros = 60 * SECOND;
const EXPIRY_US: Micros = 300 * SECOND;
/// A form that comes up just before it expires still gets this long.
const TIME_TO_ANSWER_US: Micros = 120 * SECOND;

#[derive(Clone, Debug)]
pub(super) struct Prompter {
    forms: Vec<Instrument>,
    period_us: Micros,
    /// The step's own clock, which stands still in pauses, at which the period ends.
    next_due_us: Micros,
    keys_in_period: usize,
    last_key_us: Micros,
    open: Option<Open>,
}

#[derive(Clone, Copy, Debug)]
struct Open {
    /// Its place in `forms`.
    form: usize,
    due_us: Micros,
    shown_us: Option<Micros>,
    showing: bool,
    not_before_us: Micros,
    expires_us: Micros,
    times_put_off: u32,
}

impl Prompter {
    pub(super) fn new(step: &Everyday, elapsed_us: Micros) -> Self {
        let period_us = Micros::from(step.every_seconds) * SECOND;
        Self {
            forms: step.forms.clone(),
            period_us,
            next_due_us: elapsed_us + period_us,
            keys_in_period: 0,
            last_key_us: 0,
            open: None,
        }
    }

    pub(super) fn heard_key(&mut self, at_us: Micros) {
        self.keys_in_period += 1;
        self.last_key_us = at_us;
    }

    pub(super) fn showing(&self) -> Option<Instrument> {
        self.open.filter(|open| open.showing).map(|open| self.forms[open.form])
    }

    /// Lets time pass, and gives the prompts that expired.
    pub(super) fn advance(&mut self, now_us: Micros, elapsed_us: Micros, paused: bool) -> Vec<Prompt> {
        if self.open.is_some_and(|open| now_us >= open.expires_us) {
            return self.abandon(now_us, elapsed_us);
        }
        if self.open.is_none() && elapsed_us >= self.next_due_us {
            if !self.forms.is_empty() && self.keys_in_period >= FEWEST_KEYS && now_us - self.last_key_us <= RECENT_US {
                let expires_us = now_us + EXPIRY_US;
                self.open = Some(Open {
                    form: 0,
                    due_us: now_us,
                    shown_us: None,
                    showing: false,
                    not_before_us: now_us,
                    expires_us,
                    times_put_off: 0,
                });
            }
            self.restart(elapsed_us);
        }
        if let Some(open) = &mut self.open
            && !open.showing
            && !paused
            && now_us >= open.not_before_us.max(self.last_key_us + PAUSE_US)
        {
            open.show(now_us);
        }
        Vec::new()
    }

    pub(super) fn put_off(&mut self, now_us: Micros) {
        if let Some(open) = self.open.as_mut().filter(|open| open.showing) {
            *open = Open {
                showing: false,
                not_before_us: now_us + PUT_OFF_US,
                times_put_off: open.times_put_off + 1,
                ..*open
            };
            open.expires_us = open.due_us + EXPIRY_US;
        }
    }

    /// Closes the open form, and opens the next one of the same round.
    pub(super) fn close(&mut self, now_us: Micros, elapsed_us: Micros, outcome: Outcome) -> Option<Prompt> {
        let open = self.open.take()?;
        if open.form + 1 < self.forms.len() {
            let next = self.open.insert(Open {
                form: open.form + 1,
                shown_us: None,
                showing: false,
                times_put_off: 0,
                ..open
            });
            if outcome != Outcome::Missed {
                next.show(now_us);
            }
        }
        self.restart(elapsed_us);
        let Open { due_us, shown_us, times_put_off, .. } = open;
        let (instrument, period_us) = (self.forms[open.form], Some(self.period_us));
        Some(Prompt { instrument, due_us, shown_us, closed_us: now_us, period_us, times_put_off, outcome })
    }

    /// Counts what is left of the round as missed.
    pub(super) fn abandon(&mut self, now_us: Micros, elapsed_us: Micros) -> Vec<Prompt> {
        std::iter::from_fn(|| self.close(now_us, elapsed_us, Outcome::Missed)).collect()
    }

    fn restart(&mut self, elapsed_us: Micros) {
        (self.next_due_us, self.keys_in_period) = (elapsed_us + self.period_us, 0);
    }
}

impl Open {
    fn show(&mut self, now_us: Micros) {
        (self.showing, self.shown_us) = (true, Some(now_us));
        self.expires_us = self.expires_us.max(now_us + TIME_TO_ANSWER_US);
    }
}
