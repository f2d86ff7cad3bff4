//! The columns that every table of events has: names and times.

use polars::prelude::StringChunked;

use super::units::column_by_stem;
use crate::Result;
use crate::error::{refusal, require};
use crate::store::Table;
use crate::store::table_writer::from_spreadsheet_text;
use crate::timing::{Micros, ParticipantId};

/// Beyond this a float no longer holds every microsecond.
const LARGEST_TIME_US: f64 = (1_u64 << 53) as f64;
const LONGEST_NAME_BYTES: usize = 80;

pub(super) struct TextColumn(Option<StringChunked>);

impl TextColumn {
    pub fn find(table: &Table, name: &str) -> Result<Self> {
        Self::of_names(table, table.find(&[name])?)
    }

    /// A name that could not be decoded would make one person two.
    pub fn of_names(table: &Table, column: Option<usize>) -> Result<Self> {
        let cells = column.map(|column| table.text(column)).transpose()?;
        let garbled = cells.as_ref().and_then(|cells| {
            cells
                .iter()
                .position(|cell| cell.is_some_and(|it| !it.is_ascii() && it.contains(char::REPLACEMENT_CHARACTER)))
        });
        match garbled.zip(column) {
            Some((row, column)) => Err(refusal!(
                "{} is not UTF-8 text in the column `{}`. Save the file as CSV UTF-8.",
                table.place(row),
                table.names()[column]
            )),
            None => Ok(Self(cells)),
        }
    }

    pub fn exists(&self) -> bool {
        self.0.is_some()
    }

    pub fn cell(&self, row: usize) -> &str {
        from_spreadsheet_text(self.0.as_ref().and_then(|cells| cells.get(row)).unwrap_or_default().trim())
    }

    /// R writes a missing name as NA, and BIDS as n/a.
    pub fn name(&self, row: usize) -> Option<&str> {
        Some(self.cell(row)).filter(|cell| !matches!(*cell, "" | "NA" | "n/a"))
    }

    pub fn flag(&self, row: usize) -> bool {
        self.exists() && ["1", "1.0", "true", "yes"].iter().any(|word| word.eq_ignore_ascii_case(self.cell(row)))
    }
}

/// The column of times with this stem, and its unit.
pub(super) fn time_column(table: &Table, stem: &str) -> Result<Option<(usize, f64)>> {
    let found = column_by_stem(table, stem, |_, _| true)?;
    Ok(found.and_then(|(column, unit)| Some((column, unit?.micros()))))
}

pub(super) fn time_us(table: &Table, row: usize, value: f64, scale: f64) -> Result<Micros> {
    require!(
        (value * scale).abs() < LARGEST_TIME_US,
        "{} has a time too large for its unit. Check the unit in the header.",
        table.place(row)
    );
    Ok((value * scale).round() as Micros)
}

/// Checks the names of a row's participant and session.
pub(super) fn owner_of(table: &Table, row: usize, participant: &str, session: &str) -> Result<ParticipantId> {
    require!(
        session.len() <= LONGEST_NAME_BYTES,
        "{} has a session name of over {LONGEST_NAME_BYTES} bytes. Shorten it.",
        table.place(row)
    );
    participant.parse().map_err(|error| refusal!("{}: {error}", table.place(row)))
}
