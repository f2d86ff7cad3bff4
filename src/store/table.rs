//! A file of any tabular kind as named columns, with errors that name the row and the column.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use polars::prelude::*;
use rayon::prelude::*;

use super::numbers;
use crate::error::{refusal, require};
use crate::{Error, Result};

pub(super) const LARGEST_FILE_BYTES: u64 = 2 << 30;
pub(super) const MOST_CELLS: usize = 200_000_000;
pub(super) const MOST_COLUMNS: usize = 5000;

pub struct Table {
    path: PathBuf,
    sheet: Option<String>,
    names: Vec<String>,
    columns: Vec<Column>,
    /// The number that each row has in a text file or a sheet.
    lines: Option<Vec<u32>>,
    is_text_file: bool,
    has_semicolons: bool,
    skipped_rows: usize,
}

/// Cells of text, as they are gathered.
pub(super) struct Grid {
    pub names: Vec<String>,
    builders: Vec<StringChunkedBuilder>,
    /// The builders of the parts that follow.
    later: Vec<Vec<StringChunkedBuilder>>,
    pub lines: Vec<u32>,
    pub has_semicolons: bool,
    pub skipped_rows: usize,
}

impl Grid {
    pub fn new(names: Vec<String>) -> Self {
        Self::with_room(names, 0)
    }

    /// Columns that grow by doubling would take up to twice the memory.
    pub fn with_room(names: Vec<String>, rows: usize) -> Self {
        Self {
            builders: names.iter().map(|_| StringChunkedBuilder::new(PlSmallStr::EMPTY, rows)).collect(),
            names,
            later: Vec::new(),
            lines: Vec::with_capacity(rows),
            has_semicolons: false,
            skipped_rows: 0,
        }
    }

    pub fn add_column(&mut self, name: String) {
        let mut builder = StringChunkedBuilder::new(PlSmallStr::EMPTY, 0);
        self.lines.iter().for_each(|_| builder.append_value(""));
        self.builders.push(builder);
        self.names.push(name);
    }

    /// Cells keep their spaces, as one may be the space bar.
    pub fn push<'a>(&mut self, line: u32, cells: impl Iterator<Item = &'a str>) {
        self.builders
            .iter_mut()
            .zip(cells.chain(std::iter::repeat("")))
            .for_each(|(builder, cell)| builder.append_value(cell));
        self.lines.push(line);
    }

    /// With the rows of the next part of its file.
    pub fn and(mut self, next: Self) -> Self {
        self.later.push(next.builders);
        self.lines.extend(next.lines);
        Self { skipped_rows: self.skipped_rows + next.skipped_rows, ..self }
    }

    pub fn into_table(self, path: &Path, sheet: Option<String>, is_text_file: bool) -> Table {
        let (Self { names, builders, later, lines, has_semicolons, skipped_rows }, path) = (self, path.to_owned());
        let mut columns: Vec<StringChunked> = builders.into_iter().map(StringChunkedBuilder::finish).collect();
        for part in later {
            columns
                .iter_mut()
                .zip(part)
                .for_each(|(column, builder)| column.append_owned(builder.finish()).expect("both are text"));
        }
        let columns = columns.into_par_iter().map(|column| column.rechunk().into_owned().into_column()).collect();
        Table { path, sheet, names, columns, lines: Some(lines), is_text_file, has_semicolons, skipped_rows }
    }
}

/// A file, and the sheet of a workbook, as messages name them.
pub(crate) fn sheet_title(path: &Path, sheet: Option<&str>) -> String {
    format!("{}{}", path.display(), sheet.map(|sheet| format!(" (sheet {sheet})")).unwrap_or_default())
}

/// Names compare without case, spaces or punctuation, so that `Press (ms)` is `press_ms`.
pub(super) fn folded(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Table {
    pub(super) fn of_frame(frame: DataFrame, path: &Path) -> Self {
        let columns = frame.into_columns();
        let names = columns.iter().map(|column| column.name().to_string()).collect();
        Self { names, columns, lines: None, ..Grid::new(Vec::new()).into_table(path, None, false) }
    }

    /// Hive partitions and BIDS keep the participant and the session in the path alone.
    pub(super) fn add_columns_of_path(&mut self) {
        let path = std::path::absolute(&self.path).unwrap_or_default();
        let file = super::files::file_name(&path);
        let folders: Vec<_> =
            path.parent().unwrap_or(&path).iter().rev().take(4).map(|it| it.to_string_lossy()).collect();
        for (name, entity) in [("participant", "sub-"), ("session", "ses-"), ("condition", "")] {
            let in_hive = folders.iter().find_map(|folder| folder.strip_prefix(name)?.strip_prefix('='));
            let in_bids = file
                .split('_')
                .filter(|_| file.starts_with("sub-") && file.contains("_task-") && !entity.is_empty())
                .find_map(|part| part.strip_prefix(entity));
            if let Some(value) = in_hive.or(in_bids).filter(|_| self.find(&[name]).is_ok_and(|it| it.is_none())) {
                self.columns.push(Column::new(
                    PlSmallStr::EMPTY,
                    vec![&*percent_decode_str(value).decode_utf8_lossy(); self.rows()],
                ));
                self.names.push(name.to_owned());
            }
        }
    }

    pub fn sheet(&self) -> Option<&str> {
        self.sheet.as_deref()
    }

    pub fn title(&self) -> String {
        sheet_title(&self.path, self.sheet())
    }

    pub fn skipped_rows(&self) -> usize {
        self.skipped_rows
    }

    /// The first cells of a column, to guess by.
    pub fn sample(&self, column: usize) -> Vec<String> {
        let first = self.columns[column].head(Some(2000)).cast(&DataType::String);
        first
            .iter()
            .flat_map(Column::str)
            .flat_map(|cells| cells.iter())
            .map(|cell| cell.unwrap_or_default().to_owned())
            .collect()
    }

    pub fn is_text(&self, column: usize) -> bool {
        self.columns[column].dtype().is_string()
    }

    /// A Parquet column of dates as microseconds since 1970, and whether they are in UTC.
    pub fn instants(&self, column: usize) -> Option<(Vec<f64>, bool)> {
        let DataType::Datetime(unit, zone) = self.columns[column].dtype() else { return None };
        let us = |time: i64| match unit {
            TimeUnit::Nanoseconds => (time / 1000) as f64,
            TimeUnit::Microseconds => time as f64,
            TimeUnit::Milliseconds => time as f64 * 1e3,
        };
        Some((
            self.columns[column].datetime().ok()?.physical().iter().map(|time| time.map_or(f64::NAN, us)).collect(),
            zone.is_some(),
        ))
    }

    pub fn has_both(&self, first: usize, second: usize) -> Error {
        refusal!(
            "{} has both `{}` and `{}`, and only one can be used. Remove or rename the other.",
            self.title(),
            self.names[first],
            self.names[second]
        )
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, Column::len)
    }

    /// The one column that has any of these names.
    pub fn find(&self, names: &[&str]) -> Result<Option<usize>> {
        let wanted: Vec<String> = names.iter().map(|name| folded(name)).collect();
        let exact: Vec<usize> =
            (0..self.names.len()).filter(|&column| names.contains(&self.names[column].as_str())).collect();
        let alike = || (0..self.names.len()).filter(|&column| wanted.contains(&folded(&self.names[column]))).collect();
        match (if exact.is_empty() { alike() } else { exact })[..] {
            [first, second, ..] => Err(self.has_both(first, second)),
            ref found => Ok(found.first().copied()),
        }
    }

    /// "Line 7 of events.csv", for the start of a sentence.
    pub fn place(&self, row: usize) -> String {
        let number = self.lines.as_ref().map_or(row + 1, |lines| lines[row] as usize);
        format!("{} {number} of {}", if self.is_text_file { "Line" } else { "Row" }, self.title())
    }

    /// A column as text, whatever its type. Nothing is lost of an id such as `007`.
    pub fn text(&self, column: usize) -> Result<StringChunked> {
        let text = self.columns[column].cast(&DataType::String).and_then(|text| Ok(text.str()?.rechunk().into_owned()));
        text.map_err(|_| self.wrong_type(column))
    }

    fn wrong_type(&self, column: usize) -> Error {
        let (name, kind) = (&self.names[column], self.columns[column].dtype());
        refusal!(
            "The column `{name}` of {} holds {kind} values, which keylab cannot use. Convert or remove it.",
            self.path.display()
        )
    }

    /// Columns as numbers, with NaN where a value is missing. They are read together, as a file has one decimal mark.
    pub fn numbers(&self, columns: &[usize]) -> Result<Vec<Vec<f64>>> {
        let texts = || columns.iter().filter_map(|&column| self.columns[column].str().ok());
        let shown = texts().flat_map(|cells| cells.iter().flatten()).find_map(numbers::decimal_mark);
        let usual = if self.has_semicolons && texts().any(|cells| cells.iter().flatten().any(|cell| cell.contains(',')))
        {
            ','
        } else {
            '.'
        };
        let read = |&column: &usize| match self.columns[column].str() {
            Ok(cells) => cells
                .iter()
                .enumerate()
                .map(|(row, cell)| self.number(cell.unwrap_or_default().trim(), shown, usual, row, column))
                .collect(),
            Err(_) if self.columns[column].dtype().is_temporal() => Err(self.wrong_type(column)),
            Err(_) => {
                let values = self.columns[column].cast(&DataType::Float64).map_err(|_| self.wrong_type(column))?;
                let values: Vec<f64> = values
                    .f64()
                    .map_err(|_| self.wrong_type(column))?
                    .iter()
                    .map(|value| value.unwrap_or(f64::NAN))
                    .collect();
                match values.iter().position(|value| value.is_infinite()) {
                    Some(row) => Err(refusal!(
                        "{} has an infinite `{}`. Correct it, or leave it empty.",
                        self.place(row),
                        self.names[column]
                    )),
                    None => Ok(values),
                }
            }
        };
        columns.par_iter().map(read).collect::<Vec<_>>().into_iter().collect()
    }

    fn number(&self, cell: &str, shown: Option<char>, usual: char, row: usize, column: usize) -> Result<f64> {
        if numbers::is_missing(cell) {
            return Ok(f64::NAN);
        }
        let name = &self.names[column];
        let number = numbers::parse(cell, shown.unwrap_or(usual)).ok_or_else(|| {
            // The cell is not quoted, as it might be what was typed.
            refusal!("{} has no number in the column `{name}`, where one belongs. Correct it.", self.place(row))
        })?;
        require!(
            shown.is_some() || usual == ',' || !cell.contains(','),
            "{} has `{cell}` in the column `{name}`, where the comma could mark decimals or thousands. Save the numbers with a decimal point and no thousands marks.",
            self.place(row)
        );
        Ok(number)
    }
}
