//! What every export does: finding the sessions that can be read, and streaming their rows into one file.

use std::path::Path;

use polars::prelude::{DataFrame, PolarsError, SchemaRef};
use rayon::prelude::*;

use crate::error::refusal;
use crate::store::{Catalogue, SessionEntry, TableFormat, require_outside_sessions};
use crate::words::count;
use crate::workflow::batches::in_batches;
use crate::{Error, Progress, Result};

pub(super) fn unbuilt(error: PolarsError) -> Error {
    refusal!("The table could not be built: {error}.")
}

/// The study's whole sessions, and notes on them and on the rest.
///
/// Damage is found beforehand, so that a session is in all tables or in none. One that fails after this, as when
/// the project is moved, stops the export.
pub(super) fn readable<'a>(
    catalogue: &'a Catalogue,
    progress: &Progress,
) -> Result<(Vec<&'a SessionEntry>, Vec<String>)> {
    let all: Vec<&SessionEntry> = catalogue.study_sessions().collect();
    progress.begin("Checking", all.len());
    let verdicts = all.par_iter().map(|entry| progress.step().map(|()| entry.verify())).collect::<Result<Vec<_>>>()?;
    let (mut entries, mut notes) = (Vec::new(), Vec::new());
    for (entry, verdict) in all.into_iter().zip(verdicts) {
        match verdict {
            Ok(()) => entries.push(entry),
            Err(error) => notes.push(format!("{} was skipped. {error}", entry.title())),
        }
    }
    if let ([], [first, ..]) = (&entries[..], &notes[..]) {
        return Err(refusal!("No session can be read. {first}"));
    }
    let (simulated, unread) = (entries.iter().filter(|it| it.file.header.is_simulated()).count(), &catalogue.problems);
    notes.extend((simulated > 0).then(|| format!("Simulated data: {}.", count(simulated, "session"))));
    notes.extend(
        (!unread.is_empty()).then(|| format!("Left out, as they could not be read: {}.", count(unread.len(), "file"))),
    );
    Ok((entries, notes))
}

/// Writes the frames of all the items as one table, and gives its rows and columns. An empty one is not written.
pub(super) fn write_table<T: Sync>(
    items: &[T],
    frames_of: impl Fn(&T) -> Result<Vec<DataFrame>> + Sync,
    format: TableFormat,
    path: &Path,
) -> Result<Option<(usize, SchemaRef)>> {
    require_outside_sessions(path)?;
    let mut schema = None;
    let frames = in_batches(items, frames_of).flat_map(|frames| match frames {
        Ok(frames) => frames.into_iter().filter(|frame| frame.height() > 0).map(Ok).collect(),
        Err(error) => vec![Err(error)],
    });
    let frames = frames.map(|frame| frame.inspect(|frame| _ = schema.get_or_insert_with(|| frame.schema().clone())));
    let rows = format.write(path, frames)?;
    Ok(schema.map(|schema| (rows, schema)))
}
