//! Laying an export's tables out as files.

use std::path::{Path, PathBuf};

use polars::prelude::*;

use super::ExportFormat;
use super::rows::{unbuilt, write_table};
use super::tables::{Export, Person, RECORDED, TABLES};
use crate::Result;
use crate::store::formats::{bids, dictionary};
use crate::store::{TableFormat, safe_name};
use crate::words::count;
use crate::workflow::batches::in_batches;

impl Export<'_> {
    /// Gives its rows and its columns, unless it is empty.
    fn write_file(&self, table: &str, format: TableFormat, path: &Path) -> Result<Option<(usize, SchemaRef)>> {
        let frames = |person: &Person<'_>| Ok(self.frames(table, person)?.into_iter().map(|it| it.1).collect());
        write_table(&self.people, frames, format, path)
    }

    /// `write` gets the place of each person who has rows, and gives the columns as it wrote them.
    fn write_by_person(
        &self,
        table: &str,
        write: impl Fn(usize, Vec<(usize, DataFrame)>) -> Result<SchemaRef> + Sync,
    ) -> Result<Option<(usize, SchemaRef)>> {
        let one = |&place: &usize| {
            let frames = self.frames(table, &self.people[place])?;
            let rows: usize = frames.iter().map(|it| it.1.height()).sum();
            (rows > 0).then(|| write(place, frames).map(|schema| (rows, schema))).transpose()
        };
        let places: Vec<usize> = (0..self.people.len()).collect();
        let written = in_batches(&places, one).collect::<Result<Vec<_>>>()?;
        Ok(written.into_iter().flatten().reduce(|a, b| (a.0 + b.0, a.1)))
    }

    fn write_partitions(&self, root: &Path, table: &str) -> Result<Option<(usize, SchemaRef)>> {
        self.write_by_person(table, |place, frames| {
            let folder = root.join(table).join(format!("participant={}", safe_name(&self.people[place].id)));
            let schema = frames[0].1.schema().clone();
            let frames = frames.into_iter().map(|it| Ok(it.1.drop_many(["participant"])));
            TableFormat::Parquet.write_draft(&folder.join("data.parquet"), frames).map(|_| schema)
        })
    }

    fn write_bids_sessions(&self, root: &Path, table: &str, subjects: &[String]) -> Result<Option<(usize, SchemaRef)>> {
        self.write_by_person(table, |place, frames| {
            let (person, subject, ending) = (&self.people[place], &subjects[place], bids::ending(table));
            let names: Vec<String> = (0..person.entries.len()).map(|it| self.session_name(person, it)).collect();
            let (labels, mut schema) = (bids::labels(names.iter().map(String::as_str)), SchemaRef::default());
            for (session, frame) in frames {
                let (session, frame) = (&labels[session], bids::rows(&frame).map_err(unbuilt)?);
                let path = format!("sub-{subject}/ses-{session}/beh/sub-{subject}_ses-{session}_{ending}.tsv");
                schema = frame.schema().clone();
                TableFormat::Tsv.write_draft(&root.join(path), std::iter::once(Ok(frame)))?;
            }
            Ok(schema)
        })
    }

    /// Gives the rows of each table.
    pub fn write_folder(&self, root: &Path) -> Result<Vec<(&'static str, usize)>> {
        let (format, subjects) = (self.options.format, bids::labels(self.people.iter().map(|it| it.id.as_str())));
        let tidy_folder = if format == ExportFormat::Bids { root.join("derivatives/keylab") } else { root.to_owned() };
        let (mut rows, mut schemas) = (Vec::new(), Vec::new());
        for (place, table) in TABLES.into_iter().enumerate() {
            let is_raw = format == ExportFormat::Bids && place < RECORDED;
            let written = match format {
                ExportFormat::Parquet => self.write_partitions(root, table),
                _ if is_raw => self.write_bids_sessions(root, table, &subjects),
                _ => self.write_file(table, TableFormat::Csv, &tidy_folder.join(format!("{table}.csv"))),
            }?;
            if let Some((number, schema)) = written {
                rows.push((table, number));
                if is_raw { bids::write_sidecar(root, table, &schema)? } else { schemas.push((table, schema)) }
            }
        }
        TableFormat::Csv.write(
            &tidy_folder.join(dictionary::FILE),
            std::iter::once(dictionary::to_frame(&schemas).map_err(unbuilt)),
        )?;
        if format == ExportFormat::Bids {
            let participants = df![
                "participant_id" => subjects.iter().map(|label| format!("sub-{label}")).collect::<Vec<_>>(),
                "keylab_id" => self.people.iter().map(|it| it.id.as_str()).collect::<Vec<_>>(),
                "group" => self.people.iter().map(|it| self.group(it.entries[0])).collect::<Vec<_>>(),
            ];
            TableFormat::Tsv.write(&root.join("participants.tsv"), std::iter::once(participants.map_err(unbuilt)))?;
            bids::write_description(
                root,
                if self.options.anonymous { "Keystroke timing" } else { &self.project.settings.name },
                self.extra.simulated,
            )?;
        }
        Ok(rows)
    }

    /// Pointer events go into a second table beside it, or alone into this one.
    pub fn write_events(&self, format: TableFormat, path: &Path, notes: &mut Vec<String>) -> Result<usize> {
        let rows = self.write_file("events", format, path)?.map_or(0, |it| it.0);
        let beside: PathBuf = path
            .with_file_name(format!("{}-pointer", path.file_stem().unwrap_or_default().display()))
            .with_added_extension(path.extension().unwrap_or_default());
        let pointer_path = if rows > 0 { &beside } else { path };
        notes.extend(
            self.write_file("pointer", format, pointer_path)?
                .map(|it| format!("Wrote {} to {}.", count(it.0, "pointer event"), pointer_path.display())),
        );
        let has_more =
            self.catalogue.study_sessions().any(|entry| self.has("ratings", entry) || self.has("answers", entry));
        notes.extend(
            has_more.then(|| "Ratings and answers are not in an event table. The other formats have them.".to_owned()),
        );
        Ok(rows)
    }
}
