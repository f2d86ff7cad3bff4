//! The child process that listens system-wide.
//!
//! rdev cannot be stopped and works out the typed text, so it lives apart: only times and what was
//! opted in to cross the pipe, and the process ends when its parent does.

use std::io::{self, Write};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use rdev::{EventType, Key};

use super::sampling::Sampler;
use super::{Down, HookMessage, Pairing};
use crate::platform::{now_us, take_any_core};
use crate::timing::{KeyClass, PointerEvent, Privacy};

/// rdev gives no sign that it has started. It fails well within this time or not at all.
const START_UP: Duration = Duration::from_millis(200);
/// Lets the last keys through after the parent has asked it to stop.
const WIND_DOWN: Duration = Duration::from_millis(30);

/// Pointer events cross the pipe together, so that the parent wakes seldom.
const POINTER_BATCH: Duration = Duration::from_millis(250);

/// Must be called on the main thread, as macOS requires.
pub fn run_hook_process(privacy: Privacy) -> ! {
    take_any_core();
    // Writing happens apart from listening, so that a full pipe never holds up the user's keyboard.
    let (sender, messages) = mpsc::channel::<HookMessage>();
    thread::spawn(move || {
        for message in messages {
            let written = ron::to_string(&message).is_ok_and(|line| writeln!(io::stdout(), "{line}").is_ok());
            if !written || matches!(message, HookMessage::Stopped(_)) {
                std::process::exit(0);
            }
        }
    });
    let lifeline = sender.clone();
    thread::spawn(move || {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        thread::sleep(WIND_DOWN + if privacy.keeps_pointer() { POINTER_BATCH } else { Duration::ZERO });
        _ = lifeline.send(HookMessage::Stopped("it was asked to stop".to_owned()));
    });
    _ = sender.send(HookMessage::Stopped(listen(privacy, &sender)));
    loop {
        thread::park();
    }
}

fn in_batches(sender: Sender<HookMessage>) -> Sender<PointerEvent> {
    let (pointer, events) = mpsc::channel::<PointerEvent>();
    thread::spawn(move || {
        for first in &events {
            thread::sleep(POINTER_BATCH);
            let mut batch: Vec<PointerEvent> = std::iter::once(first).chain(events.try_iter()).collect();
            batch.sort_by_key(|event| event.at_us);
            _ = sender.send(HookMessage::Pointer(batch));
        }
    });
    pointer
}

/// Listens for as long as it can, and then gives the cause.
fn listen(privacy: Privacy, sender: &Sender<HookMessage>) -> String {
    let pointer = privacy.keeps_pointer().then(|| in_batches(sender.clone()));
    #[cfg(target_os = "linux")]
    if let Ok(keys) = super::raw_x11::RawKeys::open() {
        if let Some(Err(error)) = pointer.as_ref().map(super::pointer_x11::follow) {
            return error.to_string();
        }
        _ = sender.send(HookMessage::Listening);
        let outcome = keys.listen(privacy, |event| _ = sender.send(HookMessage::Key(event)));
        return outcome.err().map(|error| error.to_string()).unwrap_or_default();
    }
    let (started, keys, mut pairing) = (sender.clone(), sender.clone(), Pairing::new(privacy));
    thread::spawn(move || {
        thread::sleep(START_UP);
        _ = started.send(HookMessage::Listening);
    });
    let mut sampler = Sampler::default();
    let outcome = rdev::listen(move |event| {
        // rdev's own stamp is by the wall clock.
        let at_us = now_us();
        let pointed = match event.event_type {
            EventType::MouseMove { x, y } => sampler.moved(at_us, [x, y]),
            EventType::ButtonPress(_) => Some(sampler.button(at_us, true)),
            EventType::ButtonRelease(_) => Some(sampler.button(at_us, false)),
            EventType::Wheel { delta_y, .. } => Sampler::scrolled(at_us, delta_y as f64),
            _ => None,
        };
        pointer.iter().zip(pointed).for_each(|(pointer, event)| _ = pointer.send(event));
        let paired = match event.event_type {
            EventType::KeyPress(key) => {
                pairing.down(at_us, Down { key, class: class_of(key), text: event.name.as_deref(), repeat: None })
            }
            EventType::KeyRelease(key) => pairing.up(at_us, &key),
            _ => None,
        };
        paired.into_iter().for_each(|event| _ = keys.send(HookMessage::Key(event)));
    });
    outcome.map_or_else(|error| format!("{error:?}"), |()| "the display closed".to_owned())
}

fn class_of(key: Key) -> Option<KeyClass> {
    use Key::*;
    match key {
        Backspace | Delete => Some(KeyClass::Correction),
        Alt | AltGr | CapsLock | ControlLeft | ControlRight | Function | MetaLeft | MetaRight | ShiftLeft
        | ShiftRight => Some(KeyClass::Modifier),
        DownArrow | End | Home | LeftArrow | PageDown | PageUp | RightArrow | UpArrow => Some(KeyClass::Navigation),
        Space => Some(KeyClass::Space),
        _ => None,
    }
}
