//! Writing a project's features as one table.

use std::path::Path;

use polars::prelude::{DataFrame, PolarsResult};

use super::Written;
use super::rows::{readable, unbuilt, write_table};
use crate::error::require;
use crate::features::{BehaviourWindow, FeatureSet, Windowing};
use crate::store::formats::feature_table;
use crate::store::{Catalogue, SessionEntry, TableFormat};
use crate::timing::Session;
use crate::{Progress, Result};

fn has_exclusions(catalogue: &Catalogue) -> bool {
    catalogue.study_sessions().any(|entry| !entry.exclusions.is_empty())
}

/// One row for each window of keys, as CSV or Parquet by the extension.
pub fn export_features(
    catalogue: &Catalogue,
    set: FeatureSet,
    windowing: Windowing,
    path: &Path,
    progress: &Progress,
) -> Result<Written> {
    windowing.check()?;
    require!(
        !set.needs_classes() || catalogue.study_sessions().any(|entry| entry.file.has_classes),
        "The {} features need key classes, and no session has them. Use the rhythm features, or opt in to classes before recording.",
        set.name()
    );
    let describe = |session: &Session| feature_table::of_keys(session, set, windowing);
    let mut written = write(catalogue, TableFormat::of(path)?, path, progress, describe)?;
    written.notes.extend(has_exclusions(catalogue).then(|| "Excluded windows are left out.".to_owned()));
    require!(
        written.rows > 0,
        "No block has {} intervals, so there is no window. Add longer typing, or use a smaller --window.",
        windowing.size
    );
    Ok(written)
}

/// The twelve features of keys and pointer, for every ten seconds that were active.
pub fn export_behaviour(catalogue: &Catalogue, path: &Path, progress: &Progress) -> Result<Written> {
    let describe = |session: &Session| {
        let (all, marks) = (BehaviourWindow::all(session), &session.recording.marks);
        let windows: Vec<_> =
            all.iter().map(|it| (marks.block_at(it.span_us.0).unwrap_or(&marks.blocks[0]), it.span_us)).collect();
        let values: Vec<[f64; 12]> = all.iter().map(|window| window.values).collect();
        feature_table::to_frame(session, &BehaviourWindow::FEATURES, &windows, ndarray::aview2(&values))
    };
    let written = write(catalogue, TableFormat::of(path)?, path, progress, describe)?;
    require!(written.rows > 0, "No session has ten seconds of activity, so there is no window.");
    Ok(written)
}

fn write(
    catalogue: &Catalogue,
    format: TableFormat,
    path: &Path,
    progress: &Progress,
    to_frame: impl Fn(&Session) -> PolarsResult<DataFrame> + Sync,
) -> Result<Written> {
    let (entries, notes) = readable(catalogue, progress)?;
    progress.begin("Writing", entries.len());
    let frames = |entry: &&SessionEntry| {
        progress.step()?;
        Ok(vec![to_frame(&entry.load()?).map_err(unbuilt)?])
    };
    Ok(Written { rows: write_table(&entries, frames, format, path)?.map_or(0, |it| it.0), notes })
}
