//! Exporting a project: its events or features as one table, or all its tables as tidy CSV, Hive partitions or BIDS.

mod features;
mod files;
mod rows;
mod tables;

use std::path::Path;

use rand::seq::SliceRandom;

use crate::error::{FileContext, require};
use crate::store::formats::tidy::{self, ExtraColumns};
use crate::store::{Catalogue, Project, SessionEntry, TableFormat};
use crate::words::{count, list};
use crate::{Progress, Result};
pub use features::{export_behaviour, export_features};
use tables::{Export, Person, TABLES, newest_scores};

/// The presses or windows that an export wrote, and what the user should know of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Written {
    pub rows: usize,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ExportFormat {
    #[default]
    Csv,
    Tidy,
    Parquet,
    Bids,
}

impl ExportFormat {
    pub const ALL: [Self; 4] = [Self::Csv, Self::Tidy, Self::Parquet, Self::Bids];

    pub fn name(self) -> &'static str {
        ["csv", "tidy", "parquet", "bids"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExportOptions {
    pub format: ExportFormat,
    /// Adds absolute times.
    pub utc: bool,
    /// Replaces ids and the names of sessions, and drops dates and notes.
    pub anonymous: bool,
}

/// A name that ends in `.parquet` gets the events alone, as one file. A folder appears only once it is whole.
pub fn export(
    project: &Project,
    catalogue: &Catalogue,
    options: ExportOptions,
    path: &Path,
    progress: &Progress,
) -> Result<Written> {
    require!(
        !(options.utc && options.anonymous),
        "UTC times would give away the dates that an export for sharing drops. Choose one of the two."
    );
    let (entries, mut notes) = rows::readable(catalogue, progress)?;
    require!(
        entries.iter().any(|it| it.file.keys + it.file.pointer_events > 0),
        "The project has no keys to export. Record, import or simulate some first."
    );
    let mut people: Vec<Person<'_>> = entries
        .chunk_by(|a, b| a.participant == b.participant)
        .map(|own| Person { id: own[0].participant.to_string(), entries: own.to_vec() })
        .collect();
    if options.anonymous {
        people.shuffle(&mut rand::rng());
        people.iter_mut().zip(1..).for_each(|(person, number)| person.id = format!("S{number:03}"));
    }
    let counted = |is: fn(&SessionEntry) -> bool| {
        Some(entries.iter().filter(|it| is(it)).count())
            .filter(|&number| number > 0)
            .map(|number| count(number, "session"))
    };
    let remarks = [
        counted(|it| tidy::utc(it.file.header.started(), 0).is_none()).filter(|_| options.utc).map(|sessions| {
            format!("The UTC times are empty for {sessions}, whose start is unknown or has no time zone.")
        }),
        counted(|it| !it.file.marks.probes.is_empty())
            .map(|_| "The clicking task's targets are in no table. They stay in each session.ron.".to_owned()),
        options.anonymous.then(|| {
            "The ids were replaced at random, and no key to them was kept. Timing can still tell people apart."
                .to_owned()
        }),
    ];
    notes.extend(remarks.into_iter().flatten());
    let single = match (options.format, TableFormat::of(path)) {
        (ExportFormat::Csv | ExportFormat::Parquet, Ok(TableFormat::Parquet)) => Some(TableFormat::Parquet),
        (format, _) => (format == ExportFormat::Csv).then_some(TableFormat::Csv),
    };
    let is_free = !path.exists() || path.read_dir().is_ok_and(|mut inside| inside.next().is_none());
    require!(
        single.is_some() || is_free,
        "{} is not empty, and an export overwrites nothing. Name a new folder.",
        path.display()
    );
    if single.is_none() {
        tables::windowing(project).check()?;
    }
    let scores = single.is_none().then(|| newest_scores(project, catalogue, &mut notes)).transpose()?.flatten();
    progress.begin("Writing", people.len() * if single.is_some() { 2 } else { TABLES.len() });
    let export = Export {
        project,
        catalogue,
        options,
        people,
        extra: ExtraColumns::needed_by(entries.iter().copied(), options.utc),
        scores,
        progress,
    };
    if let Some(format) = single {
        return export.write_events(format, path, &mut notes).map(|rows| Written { rows, notes });
    }
    let path = std::path::absolute(path).while_trying("write", path)?;
    let parent = path.parent().unwrap_or(&path);
    let staging =
        std::fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent)).while_trying("write", &path)?;
    let tables = export.write_folder(&staging.path().join("export"))?;
    _ = std::fs::remove_dir(&path);
    std::fs::rename(staging.path().join("export"), &path).while_trying("write", &path)?;
    notes.insert(0, format!("The tables are {}.", list(tables.iter().map(|it| it.0))));
    Ok(Written { rows: tables.iter().find(|it| it.0 == "events").map_or(0, |it| it.1), notes })
}
