//! The child process that listens system-wide.
//!
//! rdev cannot be stopped and works out the typed text, so it lives apart: only times and what was
//! opted in to cross the pipe, and the process ends when its parent does.

use std::io::{self, Write};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use rdev::{EventType, Key};

use super::{Down, HookMessage, Pairing};
use crate::platform::now_us;
use crate::timing::{KeyClass, Privacy};

/// rdev gives no sign that it has started. It fails well within this time or not at all.
const START_UP: Duration = Duration::from_millis(200);
/// Lets the last keys through after the parent has asked it to stop.
const WIND_DOWN: Duration = Duration::from_millis(30);

/// Must be called on the main thread, as macOS requires.
pub fn run_hook_process(privacy: Privacy) -> ! {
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
        thread::sleep(WIND_DOWN);
        _ = lifeline.send(HookMessage::Stopped("it was asked to stop".to_owned()));
    });
    _ = sender.send(HookMessage::Stopped(listen(privacy, &sender)));
    loop {
        thread::park();
    }
}

/// Listens for as long as it can, and then gives the cause.
fn listen(privacy: Privacy, sender: &Sender<HookMessage>) -> String {
    #[cfg(target_os = "linux")]
    if let Ok(keys) = super::raw_x11::RawKeys::open() {
        _ = sender.send(HookMessage::Listening);
        let outcome = keys.listen(privacy, |event| _ = sender.send(HookMessage::Key(event)));
        return outcome.err().map(|error| error.to_string()).unwrap_or_default();
    }
    let (started, keys, mut pairing) = (sender.clone(), sender.clone(), Pairing::new(privacy));
    thread::spawn(move || {
        thread::sleep(START_UP);
        _ = started.send(HookMessage::Listening);
    });
    let outcome = rdev::listen(move |event| {
        // rdev's own stamp is by the wall clock.
        let at_us = now_us();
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
