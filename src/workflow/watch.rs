//! Judging live typing against a profile.

use std::sync::Arc;

use super::Devices;
use super::listener::Listener;
use crate::Result;
use crate::guard::{Profile, Verification};
use crate::injection::Scanner;
use crate::platform::station;
use crate::timing::{KeySource, Privacy};
use crate::words::count;

/// Listens until it is dropped.
pub struct Watch {
    pub verification: Verification,
    listener: Listener,
}

impl Watch {
    /// `changed` is called when there is something to poll.
    pub fn start(profile: Arc<Profile>, devices: &Devices, changed: impl Fn() + Clone + Send + 'static) -> Self {
        let privacy = if profile.has_pairs { Privacy::CommonPairs } else { Privacy::HoldsAndClasses };
        Self { verification: Verification::new(profile), listener: Listener::start(privacy, devices, changed) }
    }

    /// Takes in the keys that have come, and judges the windows that they complete.
    pub fn poll(&mut self) -> Result<()> {
        let now_us = self.listener.poll()?;
        self.verification.catch_up(&self.listener.recording, now_us)
    }

    pub fn scanner(&mut self) -> &mut Scanner {
        &mut self.listener.scanner
    }

    /// Why the system-wide hook is not heard, if it is not.
    pub fn hook_problem(&self) -> Option<&str> {
        self.listener.hook_problem.as_deref()
    }

    /// How today's keyboard or clock differs from the enrolment's.
    pub fn mismatches(&self) -> Vec<String> {
        self.verification.profile.mismatches(&self.listener.recording.keys, Some(&station()))
    }

    /// Why the verdict may be wrong.
    pub fn cautions(&self) -> Vec<String> {
        // A script's even pace passes for a coarse clock, which must not serve as its excuse.
        let mut cautions = match self.listener.scanner.alerts.len() {
            0 => self.mismatches(),
            alerts => vec![format!("Some of this typing looks scripted: it raised {}.", count(alerts, "alert"))],
        };
        let is_coarse = self.listener.source() == KeySource::Window;
        cautions.extend(is_coarse.then(|| "Keys are timed by the window, which can be late by a frame.".to_owned()));
        cautions
    }
}
