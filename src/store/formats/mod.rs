//! Other programs' files, one format to a file. An importer gives timing alone, never a key or text.

mod annotations;
mod arrange;
pub mod bids;
mod columns;
mod corpora;
mod dates;
pub mod dictionary;
mod directions;
mod event_table;
pub mod feature_table;
mod idfx;
mod key_names;
mod mapping;
pub mod pointer_table;
mod presses;
pub mod tidy;
mod times;
mod units;

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Table;
use super::content::Content as FileContent;
use crate::error::refusal;
use crate::timing::{Micros, Session};
use crate::{Error, Progress, Result};
pub use annotations::{Annotation, Content, Moment};
use corpora::Corpus;
pub use mapping::{Mapping, Role};
pub use units::Unit;

/// When a session's clock read 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub unix_us: Micros,
    /// Otherwise it is a local time in an unknown zone.
    pub is_utc: bool,
}

impl Start {
    /// From 1995 to 2096.
    const CALENDAR_US: std::ops::Range<f64> = 7.9e14..4e15;

    /// Nothing for a time on some other clock.
    pub fn at(unix_us: Micros, is_utc: bool) -> Option<Self> {
        Self::CALENDAR_US.contains(&(unix_us as f64)).then_some(Self { unix_us, is_utc })
    }

    pub fn before(self, us: Micros) -> Self {
        Self { unix_us: self.unix_us - us, ..self }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Provenance {
    pub simulated: bool,
    pub started: Option<Start>,
}

/// Why a table was not read, or may have been misread.
#[derive(Clone, Debug)]
pub struct Problem {
    pub cause: String,
    /// The options that settle it on the command line.
    pub advice: Option<String>,
}

impl Problem {
    /// Any other error, such as a cancel, is no fault of the table.
    fn of(error: Error) -> Result<Self> {
        match error {
            Error::Refused(cause) => Ok(Self { cause, advice: None }),
            Error::NeedsOption { cause, advice } => Ok(Self { cause, advice: Some(advice) }),
            other => Err(other),
        }
    }

    pub fn to_error(&self) -> Error {
        match &self.advice {
            Some(advice) => Error::needs_option(self.cause.clone(), advice),
            None => Error::Refused(self.cause.clone()),
        }
    }
}

/// What one file held, or one sheet of it.
#[derive(Clone, Debug, Default)]
pub struct Imported {
    pub format: &'static str,
    pub sheet: Option<String>,
    pub sessions: Vec<(Session, Provenance)>,
    /// It does not say who typed, so the file's name stands for them.
    pub is_unnamed: bool,
    pub annotations: Vec<Annotation>,
    /// For a table of keys.
    pub layout: Option<Layout>,
    /// What was left out or changed, and why.
    pub notes: Vec<String>,
    /// Why nothing was read. In a folder, that is no error for what is no log at all.
    pub problem: Option<Problem>,
    pub is_no_log: bool,
    /// It was read, but only the user can say whether rightly.
    pub doubt: Option<Problem>,
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub columns: Vec<String>,
    pub mapping: Mapping,
    pub is_guessed: bool,
}

/// What a user has said about their tables.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// Each serves the tables with its header.
    pub mappings: Vec<Mapping>,
    /// They hold for every table of keys. A role without a column is not read.
    pub columns: Vec<(Role, Option<String>)>,
    pub units: Vec<(Role, Unit)>,
    /// The ends of the NASA-TLX scales.
    pub tlx_scale: Option<(f64, f64)>,
}

impl Imported {
    fn passed_over(cause: String) -> Self {
        Self { problem: Some(Problem { cause, advice: None }), is_no_log: true, ..Self::default() }
    }
}

/// Short enough for an id.
pub fn stem_of(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem[..stem.floor_char_boundary(80)].to_owned()
}

/// The content says which format it is.
pub fn read_parts(path: &Path, hints: &Hints, progress: &Progress) -> Result<Vec<Imported>> {
    match FileContent::read(path, progress)? {
        FileContent::Xml(text) => Ok(vec![idfx::read(&text, path, progress)?]),
        FileContent::Tables(tables) => tables
            .iter()
            .map(|table| Ok(Imported { sheet: table.sheet().map(str::to_owned), ..read_table(table, hints)? }))
            .collect(),
        FileContent::Other(problem) => Ok(vec![Imported::passed_over(problem)]),
    }
}

/// The sessions of a file.
pub fn read(path: &Path, hints: &Hints, progress: &Progress) -> Result<Vec<(Session, Provenance)>> {
    let parts = read_parts(path, hints, progress)?;
    let has_sessions = parts.iter().any(|part| !part.sessions.is_empty());
    match parts
        .iter()
        .filter(|part| !(part.is_no_log && has_sessions))
        .find_map(|part| part.problem.as_ref().or(part.doubt.as_ref()))
    {
        Some(problem) => Err(problem.to_error()),
        None if !has_sessions => Err(refusal!("{} has no keys or pointer events.", path.display())),
        None => Ok(parts.into_iter().flat_map(|part| part.sessions).collect()),
    }
}

fn read_table(table: &Table, hints: &Hints) -> Result<Imported> {
    let figures = table
        .names()
        .iter()
        .enumerate()
        .filter(|(place, name)| name.starts_with(|it: char| it.is_ascii_digit()) && **name != place.to_string());
    if 3 * figures.count() >= table.names().len() {
        // Its first row is not quoted, as it may hold a key.
        return Ok(Imported::passed_over(format!(
            "{} has no header. Add a first row that names its columns.",
            table.title()
        )));
    }
    let kept = hints.mappings.iter().find(|it| it.header == Mapping::header_of(table));
    let mut mapping = kept.cloned().map_or_else(|| Mapping::guess(table), Ok)?;
    if kept.is_none() && !mapping.has(Role::Key) && pointer_table::recognises(table)? {
        return Ok(Imported { format: "a pointer table", ..pointer_table::read(table)? });
    }
    let is_told = hints.columns.iter().any(|(role, name)| {
        role.has_unit() && name.as_ref().is_some_and(|name| table.find(&[name]).is_ok_and(|it| it.is_some()))
    });
    let unit = hints.units.iter().find(|it| it.0 == Role::Time).map(|it| it.1);
    if let Some(annotations) = (kept.is_none() && !is_told)
        .then(|| annotations::read(table, &mapping, unit, hints.tlx_scale))
        .transpose()?
        .flatten()
    {
        return Ok(Imported { format: "a table of ratings or conditions", annotations, ..Imported::default() });
    }
    let corpus = Corpus::recognise(table, &mut mapping)?;
    kept.into_iter().for_each(|kept| mapping.clone_from(kept));
    hints.columns.iter().for_each(|(role, name)| mapping.set(*role, name.as_deref()));
    mapping.units.extend(hints.units.iter().filter(|it| mapping.columns.contains_key(&it.0)).copied());
    let is_native = mapping.units.contains_key(&Role::Time)
        && columns::time_column(table, "press")?
            .is_some_and(|it| mapping.column(table, Role::Time).is_ok_and(|time| time == Some(it.0)));
    let is_guessed = kept.is_none() && corpus.is_none() && !(is_native && mapping.has(Role::Participant));
    let mut imported =
        match event_table::read(table, &mut mapping, corpus, is_native || corpus.is_some_and(|it| it.keeps_clock)) {
            Ok(imported) => imported,
            Err(error) => {
                Imported { problem: Some(Problem::of(error)?), is_no_log: !mapping.is_of_keys(), ..Imported::default() }
            }
        };
    let is_open = is_guessed && imported.is_unnamed && hints.columns.iter().all(|it| it.0 != Role::Participant);
    let doubt = |name: &String| Problem {
        cause: format!("No column of {} is known to say who typed, but `{name}` may.", table.title()),
        advice: Some(format!(
            "Say so with --column participant={name}, or with --column participant= if it is all one person."
        )),
    };
    imported.doubt = is_open.then(|| mapping.possible_people(table)).flatten().map(|it| doubt(&table.names()[it]));
    imported.format = corpus.map_or("a table of keys", |corpus| corpus.name);
    Ok(Imported { layout: Some(Layout { columns: table.names().to_vec(), mapping, is_guessed }), ..imported })
}
