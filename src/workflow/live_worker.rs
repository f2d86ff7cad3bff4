//! The thread behind a [`super::Live`]: it takes in keys, inputs and ticks, and publishes what changed.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use super::source::{SourceChoice, deaf_hook_problem};
use super::{Devices, ErasedLive, LiveStatus, Recorder, Saving};
use crate::Result;
use crate::capture::{Hook, HookMessage, KeyEvent, WindowEvent};
use crate::platform::{Notice, now_us};
use crate::protocol::Input;
use crate::timing::{Entry, KeySource, Micros, PointerEvent, Privacy, SECOND};

const TICK_US: Micros = 100_000;
const HOOK_RETRY_US: Micros = 2 * SECOND;

pub(super) enum Message {
    Hook(HookMessage),
    Window(WindowEvent),
    Input(Micros, Option<u64>, Input),
    Erase(Micros, Sender<Result<Option<ErasedLive>>>),
    Save(Option<PathBuf>),
    Abandon,
}

pub(super) struct Shared {
    pub status: LiveStatus,
    pub entries: Vec<Entry>,
}

pub(super) fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn start_hook(devices: &Devices, privacy: Privacy, messages: &Sender<Message>) -> Result<Hook> {
    let messages = messages.clone();
    devices.start_hook(privacy, move |message| _ = messages.send(Message::Hook(message)))
}

pub(super) struct Worker {
    pub recorder: Recorder,
    pub status: LiveStatus,
    pub choice: SourceChoice,
    pub hook: Option<Hook>,
    pub retry_hook_us: Option<Micros>,
    pub needs_hook: bool,
    /// Whether some keylab is asking for a password.
    pub awaits_password: bool,
    pub privacy: Privacy,
    pub devices: Devices,
    pub messages: Sender<Message>,
}

impl Worker {
    pub(super) fn run(
        mut self,
        inbox: &Receiver<Message>,
        shared: &Mutex<Shared>,
        changed: impl Fn(&LiveStatus, &LiveStatus),
    ) {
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
                    && shared.entries.iter().rev().any(|entry| {
                        !matches!(entry, Entry::BlockReached(_) | Entry::Release { .. } | Entry::Pointer(_))
                    });
                (std::mem::replace(&mut shared.status, self.status.clone()), keys_wait)
            };
            if keys_wait || before != self.status {
                changed(&before, &self.status);
            }
        }
    }

    pub(super) fn handle(&mut self, at_us: Micros, serial: Option<u64>, input: Input) {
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

    fn point(&mut self, source: KeySource, events: Vec<PointerEvent>) {
        let events = self.choice.pointer_from(source, events);
        if let Some(last) = events.last() {
            let shifted = events.iter().map(|event| event.shifted(-self.status.origin_us));
            self.handle(last.at_us, None, Input::Pointer(shifted.collect()));
        }
    }

    fn receive(&mut self, message: Message) {
        match message {
            Message::Hook(HookMessage::Key(event)) => {
                self.mind_passwords(event.at_us());
                let event = self.choice.on_hook(event);
                // Only a key proves that a hook works again.
                self.status.capture_problem.take_if(|_| event.is_some());
                self.key(event);
            }
            Message::Hook(HookMessage::Pointer(events)) => self.point(KeySource::Hook, events),
            Message::Window(WindowEvent::Pointer(event)) => self.point(KeySource::Window, vec![event]),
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
            self.lose_hook(deaf_hook_problem());
        }
        if self.retry_hook_us.take_if(|retry_us| now_us >= *retry_us).is_some() {
            self.hook = start_hook(&self.devices, self.privacy, &self.messages).ok();
            self.retry_hook_us = self.hook.is_none().then_some(now_us + HOOK_RETRY_US);
        }
        self.mind_passwords(now_us);
        self.handle(now_us, None, Input::Tick);
    }

    fn mind_passwords(&mut self, at_us: Micros) {
        let awaits = self.needs_hook && self.devices.password_notice.as_deref().is_some_and(Notice::is_posted);
        if std::mem::replace(&mut self.awaits_password, awaits) != awaits {
            self.tell_capture(at_us);
        }
    }

    fn tell_capture(&mut self, at_us: Micros) {
        let elsewhere = self.status.source == KeySource::Hook && !self.awaits_password;
        self.handle(at_us, None, Input::Capture { in_window: true, elsewhere });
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

    pub(super) fn use_source(&mut self) {
        let source = self.choice.source();
        // The two sources differ in delay, so the interval across a change is not a true one.
        let changes = source != self.status.source;
        let at_us = if changes { now_us() } else { self.status.origin_us };
        if changes {
            self.handle(at_us - 1, None, Input::Capture { in_window: false, elsewhere: false });
        }
        self.status.source = source;
        self.recorder.note_source(at_us - self.status.origin_us, source);
        self.tell_capture(at_us);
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
