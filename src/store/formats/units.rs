//! Units of time, and the headers that name them.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::store::Table;
use crate::store::table::folded;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    Millis,
    Seconds,
    Micros,
    Nanos,
    /// Never guessed, as it lies too near the second.
    Minutes,
}

const UNITS: [(f64, &str); 5] = [
    (1e3, "ms msec millis milliseconds"),
    (1e6, "s sec secs seconds"),
    (1.0, "us µs μs usec micros microseconds"),
    (1e-3, "ns nanos nanoseconds"),
    (6e7, "min mins minutes"),
];

impl Unit {
    pub const ALL: [Self; 5] = [Self::Millis, Self::Seconds, Self::Micros, Self::Nanos, Self::Minutes];

    pub fn name(self) -> &'static str {
        UNITS[self as usize].1.split(' ').next().unwrap_or_default()
    }

    pub(super) fn micros(self) -> f64 {
        UNITS[self as usize].0
    }

    /// The one in which `value` is so many microseconds. The range spans under a factor of 1,000.
    pub(super) fn fitting(value: f64, plausible_us: std::ops::Range<f64>) -> Option<Self> {
        Self::ALL[..4].iter().copied().find(|unit| plausible_us.contains(&(value * unit.micros())))
    }
}

/// Whether a header is this stem, and the unit that follows it, if one does.
pub(super) fn reads_as(header: &str, stem: &str) -> Option<Option<Unit>> {
    let name = folded(header);
    let ending = name.strip_prefix(stem)?;
    // The s of `timestamps` is no unit.
    let last_word = header.rsplit(|it: char| !it.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or_default();
    if ending.is_empty() || (ending == "s" && last_word.len() > 1 && !last_word.ends_with('S')) {
        return Some(None);
    }
    let ending = ending.strip_prefix("in").unwrap_or(ending);
    Unit::ALL.into_iter().find(|&unit| UNITS[unit as usize].1.split(' ').any(|word| word == ending)).map(Some)
}

/// The column that is the first of these stems to be there, with any unit in its name.
pub(super) fn column_by_stem(
    table: &Table,
    stems: &str,
    suits: impl Fn(usize, &str) -> bool,
) -> Result<Option<(usize, Option<Unit>)>> {
    for stem in stems.split(' ') {
        let named = table.names().iter().enumerate().filter_map(|(column, name)| Some((column, reads_as(name, stem)?)));
        let mut found: Vec<_> = named.filter(|it| suits(it.0, stem)).collect();
        found.sort_by_key(|it| it.1.map_or(Unit::ALL.len(), |unit| unit as usize));
        match found[..] {
            [first, second, ..] if first.1 == second.1 => return Err(table.has_both(first.0, second.0)),
            [first, ..] => return Ok(Some(first)),
            [] => {}
        }
    }
    Ok(None)
}
