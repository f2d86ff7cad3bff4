//! Guarding a workstation: live keys and pointer, judged every ten seconds.

use std::sync::Arc;
use std::time::Duration;

use super::Devices;
use super::listener::Listener;
use crate::Result;
use crate::behaviour::{Risk, Sensitivity};
use crate::features::{BehaviourTrack, BehaviourWindow};
use crate::guard::{BehaviourProfile, Vigil};
use crate::injection::Scanner;
use crate::platform::station;
use crate::timing::{Entry, KeySource, Privacy, Probe};

pub struct Sentry {
    pub vigil: Vigil,
    /// Missing while it is locked, so that no password is heard.
    listener: Option<Listener>,
    pace_mismatch: Option<String>,
    devices: Devices,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Sentry {
    /// It starts by observing. `wake` is called where it must be polled before [`Self::next_poll`].
    pub fn start(
        profile: Arc<BehaviourProfile>,
        sensitivity: Sensitivity,
        devices: &Devices,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let vigil = Vigil::new(profile, sensitivity);
        let mut sentry =
            Self { vigil, listener: None, pace_mismatch: None, devices: devices.clone(), wake: Arc::new(wake) };
        sentry.listen();
        sentry
    }

    fn listen(&mut self) {
        // The old one must let go of the window first.
        self.listener = None;
        let wake = Arc::clone(&self.wake);
        self.listener = Some(Listener::start(Privacy::Pointer, &self.devices, move || wake()));
    }

    /// From OK. This is also what the password does to a lock. Where other programs cannot be heard, it only observes.
    pub fn start_afresh(&mut self, is_armed: bool) {
        self.vigil.start_afresh();
        self.listen();
        self.vigil.is_armed = is_armed && self.hook_problem().is_none();
    }

    pub fn is_locked(&self) -> bool {
        self.listener.is_none()
    }

    /// Judges the windows that have ended, and says whether an armed guard has just locked. It also locks if it goes deaf.
    pub fn poll(&mut self) -> Result<bool> {
        let Some(listener) = &mut self.listener else { return Ok(false) };
        let (now_us, judged) = (listener.poll()?, self.vigil.windows.len());
        let done_us = self.vigil.catch_up(&listener.recording, now_us)?;
        if self.vigil.windows.len() > judged {
            self.pace_mismatch = self.vigil.profile.pace_mismatch([&listener.recording.pointer[..]]);
            listener.recording.forget_pointer_before(done_us);
        }
        let locks = self.vigil.is_armed && (self.vigil.state() == Risk::Lock || listener.hook_problem.is_some());
        self.listener.take_if(|_| locks);
        Ok(locks)
    }

    /// The time until the next window can be judged. Nothing needs to wake sooner.
    pub fn next_poll(&self) -> Option<Duration> {
        let into_us =
            (self.listener.as_ref()?.elapsed_us() - BehaviourTrack::SETTLING_US).rem_euclid(BehaviourWindow::LENGTH_US);
        Some(Duration::from_micros((BehaviourWindow::LENGTH_US - into_us) as u64))
    }

    /// See [`Listener::await_password`].
    pub fn await_password(&self, awaits: bool) {
        self.listener.iter().for_each(|listener| listener.await_password(awaits));
    }

    /// A target that was clicked just now.
    pub fn add_probe(&mut self, probe: Probe) {
        if let Some(listener) = &mut self.listener {
            listener.recording.apply(Entry::Probe(Probe { at_us: listener.elapsed_us(), ..probe }));
        }
    }

    pub fn scanner(&mut self) -> Option<&mut Scanner> {
        self.listener.as_mut().map(|listener| &mut listener.scanner)
    }

    pub fn hook_problem(&self) -> Option<&str> {
        self.listener.as_ref()?.hook_problem.as_deref()
    }

    /// Why the state may be wrong.
    pub fn cautions(&self) -> Vec<String> {
        let is_confined = self.listener.as_ref().is_some_and(|it| it.source() == KeySource::Window);
        let confined = is_confined.then(|| {
            format!(
                "Only keylab's own window is heard, so other programs are not guarded. {}",
                self.hook_problem().unwrap_or_default()
            )
        });
        [confined, self.vigil.profile.facts.station_mismatch(Some(&station())), self.pace_mismatch.clone()]
            .into_iter()
            .flatten()
            .collect()
    }
}
