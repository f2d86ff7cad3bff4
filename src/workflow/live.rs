//! A recording in real time, on a thread of its own: a stalled or minimised window costs it nothing.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::live_worker::{Message, Shared, Worker, lock, start_hook};
use super::source::SourceChoice;
use super::{ErasedLive, Recorder, RunPlan, Saved};
use crate::Result;
use crate::capture::{Hook, HookMessage, KeyEvent, WindowKeys};
use crate::error::refusal;
use crate::platform::{LOCK_VARIABLE, Notice, SILENCE_ADVICE, Threads, give_way, now_us};
use crate::protocol::{Input, View};
use crate::store::Project;
use crate::timing::{Entry, KeySource, Micros, Privacy};

const HOOK_START: Duration = Duration::from_secs(5);

/// Where input can come from, and how the desktop is locked.
#[derive(Clone, Default)]
pub struct Devices {
    /// keylab's own binary, which serves as the system-wide hook.
    pub hook_program: Option<PathBuf>,
    /// Why no hook can work on this desktop.
    pub hook_obstacle: Option<&'static str>,
    pub window: WindowKeys,
    /// It locks the desktop in place of the system's own.
    pub lock_command: Option<String>,
    /// The files of two [`Notice`]s.
    pub password_notice: Option<PathBuf>,
    pub recording_notice: Option<PathBuf>,
}

impl Devices {
    pub fn of_this_computer() -> Self {
        let lock_command = std::env::var(LOCK_VARIABLE).ok().filter(|command| !command.trim().is_empty());
        Self {
            hook_program: std::env::current_exe().ok(),
            hook_obstacle: crate::platform::hook_obstacle(),
            window: WindowKeys::default(),
            lock_command,
            password_notice: Some(crate::platform::data_folder().join("password.lock")),
            recording_notice: Some(crate::platform::data_folder().join("recording.lock")),
        }
    }

    /// For slow work to call now and then.
    pub fn give_way_to_any_recording(&self, threads: Threads) {
        give_way(threads, self.recording_notice.as_deref().is_some_and(Notice::is_posted));
    }

    pub(super) fn start_hook(&self, privacy: Privacy, deliver: impl Fn(HookMessage) + Send + 'static) -> Result<Hook> {
        if let Some(obstacle) = self.hook_obstacle {
            return Err(refusal!("{obstacle}"));
        }
        let program = self
            .hook_program
            .as_ref()
            .ok_or_else(|| refusal!("The system-wide key listener is not available here."))?;
        Hook::start(program, privacy, deliver)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct LiveStatus {
    pub view: View,
    pub source: KeySource,
    /// The recording's time 0 on [`now_us`]'s clock.
    pub origin_us: Micros,
    /// What the experimenter must hear about at once.
    pub write_problem: Option<String>,
    pub capture_problem: Option<String>,
    pub saving: Saving,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Saving {
    NotYet,
    /// The recording is whole in memory, and saving can be tried again.
    Failed(String),
    Done(Saved),
}

/// Dropping it ends the run and saves what it can.
pub struct Live {
    messages: Sender<Message>,
    shared: Arc<Mutex<Shared>>,
    thread: Option<JoinHandle<()>>,
    _notice: Option<Notice>,
}

impl Live {
    /// Returns once keys are being heard. `changed` is then called after each change, with the status
    /// before and after it. The two are equal where entries are waiting to be polled.
    pub fn start(
        project: &Project,
        plan: RunPlan,
        devices: &Devices,
        changed: impl Fn(&LiveStatus, &LiveStatus) + Send + 'static,
    ) -> Result<Self> {
        let (messages, inbox) = mpsc::channel();
        let (privacy, needs_hook) = (plan.privacy, plan.protocol.needs_hook());
        let mut early = Vec::new();
        let hook =
            start_hook(devices, privacy, &messages).and_then(|hook| await_listening(&inbox, &mut early).map(|()| hook));
        let hook = if needs_hook { Some(hook?) } else { hook.ok() };
        // The hook may have heard keys while it started, and they belong to the recording.
        let origin_us = early.first().map_or_else(now_us, KeyEvent::at_us);
        let recorder = Recorder::begin(project, plan)?;

        let choice = SourceChoice::new(hook.is_some());
        let status = LiveStatus {
            view: recorder.view(),
            source: choice.source(),
            origin_us,
            write_problem: None,
            capture_problem: None,
            saving: Saving::NotYet,
        };
        let shared = Arc::new(Mutex::new(Shared { status: status.clone(), entries: Vec::new() }));
        let mut worker = Worker {
            recorder,
            status,
            choice,
            hook,
            retry_hook_us: None,
            awaits_password: false,
            needs_hook,
            privacy,
            devices: devices.clone(),
            messages: messages.clone(),
        };
        worker.handle(origin_us, None, Input::Focus(devices.window.is_focused()));
        worker.use_source();
        let from_window = messages.clone();
        devices.window.listen(privacy, move |event| _ = from_window.send(Message::Window(event)));
        early.into_iter().for_each(|event| _ = messages.send(Message::Hook(HookMessage::Key(event))));
        let published = Arc::clone(&shared);
        let thread = thread::spawn(move || worker.run(&inbox, &published, changed));
        Ok(Self {
            _notice: devices.recording_notice.as_deref().and_then(Notice::post),
            messages,
            shared,
            thread: Some(thread),
        })
    }

    /// With a `serial`, the input counts only if that page is still up.
    pub fn send(&self, serial: Option<u64>, input: Input) {
        _ = self.messages.send(Message::Input(now_us(), serial, input));
    }

    /// See [`Recorder::erase_latest`]. The function that it gives waits for the outcome.
    pub fn erase_latest(&self, length_us: Micros) -> impl FnOnce() -> Result<Option<ErasedLive>> + Send + use<> {
        let (reply, outcome) = mpsc::channel();
        _ = self.messages.send(Message::Erase(length_us, reply));
        move || outcome.recv().unwrap_or(Ok(None))
    }

    /// Ends the run and saves it: in the project, or else inside the given folder.
    pub fn save(&self, elsewhere: Option<PathBuf>) {
        _ = self.messages.send(Message::Save(elsewhere));
    }

    /// The status, and the entries made since the last call.
    pub fn poll(&self) -> (LiveStatus, Vec<Entry>) {
        let mut shared = lock(&self.shared);
        (shared.status.clone(), std::mem::take(&mut shared.entries))
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.save(None);
        _ = self.messages.send(Message::Abandon);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

fn await_listening(inbox: &Receiver<Message>, early: &mut Vec<KeyEvent>) -> Result<()> {
    loop {
        match inbox.recv_timeout(HOOK_START) {
            Ok(Message::Hook(HookMessage::Listening)) => return Ok(()),
            Ok(Message::Hook(HookMessage::Key(event))) => early.push(event),
            Ok(Message::Hook(HookMessage::Pointer(_))) => {}
            Ok(Message::Hook(HookMessage::Stopped(cause))) => return Err(refusal!("{cause}")),
            _ => return Err(refusal!("The system-wide key listener did not start. {SILENCE_ADVICE}")),
        }
    }
}
