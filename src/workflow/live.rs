//! A recording in real time, on a thread of its own: a stalled or minimised window costs it nothing.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::source::SourceChoice;
use super::{ErasedLive, Recorder, RunPlan, Saved};
use crate::Result;
use crate::capture::{Hook, HookMessage, KeyEvent, WindowEvent, WindowKeys};
use crate::error::refusal;
use crate::platform::{SILENCE_ADVICE, now_us};
use crate::protocol::{Input, View};
use crate::store::Project;
use crate::timing::{Entry, KeySource, Micros, Privacy, SECOND};

const TICK_US: Micros = 100_000;
const HOOK_START: Duration = Duration::from_secs(5);
const HOOK_RETRY_US: Micros = 2 * SECOND;

/// Where keys can come from.
#[derive(Clone, Default)]
pub struct Devices {
    /// keylab's own binary, which serves as the system-wide hook.
    pub hook_program: Option<PathBuf>,
    pub window: WindowKeys,
}

impl Devices {
    pub(super) fn start_hook(&self, privacy: Privacy, deliver: impl Fn(HookMessage) + Send + 'static) -> Result<Hook> {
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

enum Message {
    Hook(HookMessage),
    Window(WindowEvent),
    Input(Micros, Option<u64>, Input),
    Erase(Micros, Sender<Result<Option<ErasedLive>>>),
    Save(Option<PathBuf>),
    Abandon,
}

struct Shared {
    status: LiveStatus,
    entries: Vec<Entry>,
}

/// Dropping it ends the run and saves what it can.
pub struct Live {
    messages: Sender<Message>,
    shared: Arc<Mutex<Shared>>,
    thread: Option<JoinHandle<()>>,
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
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
        Ok(Self { messages, shared, thread: Some(thread) })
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

fn start_hook(devices: &Devices, privacy: Privacy, messages: &Sender<Message>) -> Result<Hook> {
    let messages = messages.clone();
    devices.start_hook(privacy, move |message| _ = messages.send(Message::Hook(message)))
}

fn await_listening(inbox: &Receiver<Message>, early: &mut Vec<KeyEvent>) -> Result<()> {
    loop {
        match inbox.recv_timeout(HOOK_START) {
            Ok(Message::Hook(HookMessage::Listening)) => return Ok(()),
            Ok(Message::Hook(HookMessage::Key(event))) => early.push(event),
            Ok(Message::Hook(HookMessage::Stopped(cause))) => return Err(refusal!("{cause}")),
            _ => return Err(refusal!("The system-wide key listener did not start. {SILENCE_ADVICE}")),
        }
    }
}

struct Worker {
    recorder: Recorder,
    status: LiveStatus,
    choice: SourceChoice,
    hook: Option<Hook>,
    retry_hook_us: Option<Micros>,
    needs_hook: bool,
    privacy: Privacy,
    devices: Devices,
    messages: Sender<Message>,
}

impl Worker {
    fn run(mut self, inbox: &Receiver<Message>, shared: &Mutex<Shared>, changed: impl Fn(&LiveStatus, &LiveStatus)) {
        let mut last_tick_us = now_us();
        while !matches!(self.status.saving, Saving::Done(_)) {
            let message = inbox.recv_timeout(Duration::from_micros((last_tick_us + TICK_US - now_us()).max(0) as u64));
            let has_ticked = message.is_err();
            match message {
                Ok(Message::Abandon) | Err(RecvTimeoutError::Disconnected) => return,
                Ok(Message::Save(elsewhere)) => self.save(elsewhere, inbox),
                Ok(message) => self.receive(message),
                // A tick comes only when nothing is queued, so a slow disk never passes for sleep while keys flow.
                Err(RecvTimeoutError::Timeout) => {
                    last_tick_us = now_us();
                    self.tick(last_tick_us);
                }
            }
            (self.status.view, self.status.write_problem) =
                (self.recorder.view(), self.recorder.write_problem().map(str::to_owned));
            let (before, keys_wait) = {
                let mut shared = lock(shared);
                shared.entries.extend(self.recorder.take_entries());
                // A key that the window heard has drawn its own frame by the next tick, and needs no other.
                let keys_wait = has_ticked
                    && shared
                        .entries
                        .iter()
                        .rev()
                        .any(|entry| !matches!(entry, Entry::BlockReached(_) | Entry::Release { .. }));
                (std::mem::replace(&mut shared.status, self.status.clone()), keys_wait)
            };
            if keys_wait || before != self.status {
                changed(&before, &self.status);
            }
        }
    }

    fn handle(&mut self, at_us: Micros, serial: Option<u64>, input: Input) {
        self.recorder.handle(at_us - self.status.origin_us, serial, input);
    }

    fn key(&mut self, event: Option<KeyEvent>) {
        let origin_us = self.status.origin_us;
        match event {
            Some(KeyEvent::Press(key)) => self.handle(key.press_us, None, Input::Press(key.shifted(-origin_us))),
            Some(KeyEvent::Release { press_us, release_us }) => {
                self.handle(
                    release_us,
                    None,
                    Input::Release { press_us: press_us - origin_us, release_us: release_us - origin_us },
                );
            }
            None => {}
        }
    }

    fn receive(&mut self, message: Message) {
        match message {
            Message::Hook(HookMessage::Key(event)) => {
                let event = self.choice.on_hook(event);
                // Only a key proves that a hook works again.
                self.status.capture_problem.take_if(|_| event.is_some());
                self.key(event);
            }
            Message::Window(WindowEvent::Key(event)) => {
                let event = self.choice.on_window(event);
                self.key(event);
            }
            Message::Window(WindowEvent::Focus(at_us, focused)) => {
                self.choice.focus_changed();
                self.handle(at_us, None, Input::Focus(focused));
            }
            Message::Hook(HookMessage::Listening) if self.hook.is_some() => {
                self.choice.trust_hook();

                self.use_source();
            }
            Message::Hook(HookMessage::Stopped(cause)) if self.hook.is_some() => self.lose_hook(cause),
            Message::Input(at_us, serial, input) => self.handle(at_us, serial, input),
            Message::Erase(length_us, reply) => {
                _ = reply.send(self.recorder.erase_latest(now_us() - self.status.origin_us, length_us));
            }
            Message::Hook(_) | Message::Save(_) | Message::Abandon => {}
        }
    }

    fn tick(&mut self, now_us: Micros) {
        if self.choice.is_hook_deaf(now_us) {
            self.lose_hook(format!("The system-wide key listener hears nothing. {SILENCE_ADVICE}"));
        }
        if self.retry_hook_us.take_if(|retry_us| now_us >= *retry_us).is_some() {
            self.hook = start_hook(&self.devices, self.privacy, &self.messages).ok();
            self.retry_hook_us = self.hook.is_none().then_some(now_us + HOOK_RETRY_US);
        }
        self.handle(now_us, None, Input::Tick);
    }

    /// The window takes over where it can. Only typing in other programs needs the hook back.
    fn lose_hook(&mut self, cause: String) {
        // Dropping waits for the process, which must not hold up the keys behind this message.
        let hook = self.hook.take();
        thread::spawn(move || drop(hook));
        self.retry_hook_us = self.needs_hook.then(|| now_us() + HOOK_RETRY_US);
        self.status.capture_problem = Some(cause);
        self.choice.give_up_hook().into_iter().for_each(|event| self.key(Some(event)));
        if self.status.source != KeySource::Window {
            self.use_source();
        }
    }

    fn use_source(&mut self) {
        let source = self.choice.source();
        // The two sources differ in delay, so the interval across a change is not a true one.
        let changes = source != self.status.source;
        let at_us = if changes { now_us() } else { self.status.origin_us };
        if changes {
            self.handle(at_us - 1, None, Input::Capture { in_window: false, elsewhere: false });
        }
        self.status.source = source;
        self.recorder.note_source(at_us - self.status.origin_us, source);
        self.handle(at_us, None, Input::Capture { in_window: true, elsewhere: source == KeySource::Hook });
    }

    fn save(&mut self, elsewhere: Option<PathBuf>, inbox: &Receiver<Message>) {
        if self.status.saving == Saving::NotYet {
            let stop_us = now_us();
            self.devices.window.stop_listening();
            (self.hook, self.retry_hook_us) = (None, None);
            for message in inbox.try_iter().collect::<Vec<_>>() {
                match message {
                    Message::Hook(HookMessage::Key(event)) if event.at_us() > stop_us => {}
                    Message::Abandon => _ = self.messages.send(Message::Abandon),
                    message => self.receive(message),
                }
            }
            self.handle(stop_us, None, Input::Abort);
        }
        let saved = match elsewhere {
            Some(folder) => self.recorder.save_elsewhere(&folder),
            None => self.recorder.finish(now_us() - self.status.origin_us),
        };
        self.status.saving = saved.map_or_else(|error| Saving::Failed(error.to_string()), Saving::Done);
    }
}
