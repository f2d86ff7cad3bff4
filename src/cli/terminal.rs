//! Results go to standard output. Progress and notes go to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::error::FileContext;
use crate::platform::Threads;
use crate::report::{Cell, Table};
use crate::workflow::Devices;
use crate::{Progress, Result};

const BAR_STEPS: u64 = 1000;
const TICK: Duration = Duration::from_millis(250);

/// Names come from other people's files, and a control character in one would steer the terminal.
fn inert(text: impl Display) -> String {
    text.to_string().replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "\u{fffd}")
}

fn write_line(text: &str) -> Result<()> {
    match writeln!(io::stdout().lock(), "{text}") {
        // A reader such as `head` has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.while_trying("write to", Path::new("standard output")),
    }
}

pub fn print(text: impl Display) -> Result<()> {
    write_line(&inert(text))
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    write_line(&serde_json::to_string(value).expect("results are plain data"))
}

pub fn tell(notes: impl IntoIterator<Item = impl Display>) {
    for note in notes {
        _ = writeln!(io::stderr().lock(), "{}", inert(note));
    }
}

/// Calls `tick` four times a second while the work runs. So its bar shows only once the work proves slow, and like
/// any bar only on a terminal.
fn watched<T>(template: &str, tick: impl Fn(&ProgressBar) + Send, work: impl FnOnce() -> T) -> T {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let (done, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let bar = ProgressBar::new(BAR_STEPS).with_style(style);
            while finished.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                tick(&bar);
            }
            bar.finish_and_clear();
        });
        // It is dropped even by a panic, which would otherwise wait for the bar for ever.
        let _done = done;
        work()
    })
}

/// For work that cannot count its steps.
pub fn with_spinner<T>(stage: &'static str, work: impl FnOnce() -> T) -> T {
    let tick = |bar: &ProgressBar| {
        bar.set_message(stage);
        bar.tick();
    };
    watched("{spinner} {msg} {elapsed}", tick, work)
}

/// Runs work with a progress bar. It gives way to any recording, and Ctrl-C cancels it cleanly.
pub fn with_progress<T>(work: impl FnOnce(&Progress) -> Result<T>) -> Result<T> {
    let (progress, devices) = (&Progress::default(), Devices::of_this_computer());
    devices.give_way_to_any_recording(Threads::All);
    let tick = move |bar: &ProgressBar| {
        devices.give_way_to_any_recording(Threads::All);
        bar.set_message(progress.stage());
        bar.set_position((progress.fraction() * BAR_STEPS as f32) as u64);
    };
    cancel_on_interrupt(progress);
    let outcome = watched("{msg:24} {bar:40} {percent:>3}% {elapsed}", tick, || work(progress));
    // With nothing left to cancel, as at a question, the next signal ends the process.
    progress.cancel();
    outcome
}

/// Also covers a request to terminate, and a terminal that closes. A second signal ends the process at once.
pub fn cancel_on_interrupt(progress: &Progress) {
    // A process can set its handler only once.
    static CURRENT: Mutex<Option<Progress>> = Mutex::new(None);
    let current = || CURRENT.lock().unwrap_or_else(PoisonError::into_inner);
    if current().replace(progress.clone()).is_none() {
        _ = ctrlc::set_handler(move || match &*current() {
            Some(progress) if progress.check().is_ok() => progress.cancel(),
            _ => std::process::exit(1),
        });
    }
}

/// Those that have rows, with a line between them.
pub fn print_tables(simulated: bool, tables: impl IntoIterator<Item = Table>) -> Result<()> {
    let as_text = |shown: Table| {
        let header = shown.columns.iter().map(|column| column.title.clone()).collect();
        let rows = shown.rows.iter().map(|row| row.iter().map(Cell::shown).collect());
        table(&std::iter::once(header).chain(rows).collect::<Vec<_>>(), |column| shown.is_text(column))
    };
    let texts = tables.into_iter().filter(|table| !table.rows.is_empty()).map(as_text);
    print(simulated.then(|| "Simulated data.".to_owned()).into_iter().chain(texts).collect::<Vec<_>>().join("\n\n"))
}

/// Rows in columns: text to the left, and numbers to the right.
pub fn table(rows: &[Vec<String>], is_text: impl Fn(usize) -> bool) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate();
        let cells = cells.map(
            |(column, (cell, &width))| {
                if is_text(column) { format!("{cell:width$}") } else { format!("{cell:>width$}") }
            },
        );
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
