//! The child process that listens system-wide.
//!
//! rdev cannot be stopped and works out the typed text, so it lives apart: only times and what was
//! opted in to cross the pipe, and the process ends when its parent does.

use std::io::{self, Write};
use std::sync::mpsc;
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
    #[cfg(target_os = "linux")]
    thread::spawn(keep_x_server_prompt);
    let lifeline = sender.clone();
    thread::spawn(move || {
        thread::sleep(START_UP);
        _ = lifeline.send(HookMessage::Listening);
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        thread::sleep(WIND_DOWN);
        _ = lifeline.send(HookMessage::Stopped("it was asked to stop".to_owned()));
    });

    let (keys, mut pairing) = (sender.clone(), Pairing::new(privacy));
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
        if let Some(event) = paired {
            _ = keys.send(HookMessage::Key(event));
        }
    });
    _ = sender.send(HookMessage::Stopped(
        outcome.map_or_else(|error| format!("{error:?}"), |()| "the display closed".to_owned()),
    ));
    loop {
        thread::park();
    }
}

/// rdev listens through XRecord, which holds events back until the server has something to send to any
/// client. A key that no window listens for would be stamped up to seconds late. Asking for raw key
/// events, only to drop them, gives the server something to send each time.
#[cfg(target_os = "linux")]
fn keep_x_server_prompt() -> Option<()> {
    use x11rb::connection::Connection;
    use x11rb::protocol::xinput::{ConnectionExt, Device, EventMask, XIEventMask};
    use x11rb::protocol::xproto::ConnectionExt as _;

    let (connection, screen) = x11rb::connect(None).ok()?;
    connection.xinput_xi_query_version(2, 2).ok()?.reply().ok()?;
    let keys = EventMask {
        deviceid: Device::ALL_MASTER.into(),
        mask: vec![XIEventMask::RAW_KEY_PRESS | XIEventMask::RAW_KEY_RELEASE],
    };
    connection.xinput_xi_select_events(connection.setup().roots[screen].root, &[keys]).ok()?.check().ok()?;
    loop {
        connection.wait_for_event().ok()?;
        // The first sending only queues the recorded event, and this reply takes it out.
        connection.get_input_focus().ok()?.reply().ok()?;
    }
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
