//! A CSV or Parquet file as named columns, with errors that name the row and the column.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use polars::prelude::*;

use super::{delimited, numbers};
use crate::error::{FileContext, refusal, require};
use crate::{Error, Progress, Result};

const LARGEST_FILE_BYTES: u64 = 2 << 30;
const MOST_CELLS: usize = 500_000_000;

pub struct Table {
    path: PathBuf,
    names: Vec<String>,
    columns: Vec<Column>,
    /// For a text file, the line of each row and the separator.
    text: Option<(Vec<u32>, u8)>,
}

/// Names compare without case, spaces or punctuation, so that `Press (ms)` is `press_ms`.
fn folded(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Table {
    /// The content, not the extension, says which format it is.
    pub fn read(path: &Path, progress: &Progress) -> Result<Self> {
        require!(!path.is_dir(), "{} is a folder. Name the files in it.", path.display());
        let mut magic = Vec::new();
        let length = File::open(path)
            .and_then(|file| (&file).take(4).read_to_end(&mut magic).and(file.metadata()))
            .while_trying("read", path)?
            .len();
        require!(
            length <= LARGEST_FILE_BYTES,
            "{} is over 2 GB, which is more than keylab reads at once. Split it.",
            path.display()
        );
        let table = if magic == b"PAR1" {
            let columns = read_parquet(path)?.into_columns();
            Self {
                path: path.to_owned(),
                names: columns.iter().map(|column| column.name().to_string()).collect(),
                columns,
                text: None,
            }
        } else {
            let delimited::Delimited { names, columns, lines, separator } = delimited::read(path, progress)?;
            Self { path: path.to_owned(), names, columns, text: Some((lines, separator)) }
        };
        Ok(table)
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
            [first, second, ..] => Err(refusal!(
                "{} has both `{}` and `{}`, and only one can be used. Remove or rename the other.",
                self.path.display(),
                self.names[first],
                self.names[second]
            )),
            ref found => Ok(found.first().copied()),
        }
    }

    /// "Line 7 of events.csv", for the start of a sentence.
    pub fn place(&self, row: usize) -> String {
        match &self.text {
            Some((lines, _)) => format!("Line {} of {}", lines[row], self.path.display()),
            None => format!("Row {} of {}", row + 1, self.path.display()),
        }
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
        let usual = if matches!(self.text, Some((_, b';')))
            && texts().any(|cells| cells.iter().flatten().any(|cell| cell.contains(',')))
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
        columns.iter().map(read).collect()
    }

    fn number(&self, cell: &str, shown: Option<char>, usual: char, row: usize, column: usize) -> Result<f64> {
        if numbers::is_missing(cell) {
            return Ok(f64::NAN);
        }
        let name = &self.names[column];
        let number = numbers::parse(cell, shown.unwrap_or(usual)).ok_or_else(|| {
            let shown: String = cell.chars().take(24).collect();
            refusal!("{} has `{shown}` in the column `{name}`, where a number belongs. Correct it.", self.place(row))
        })?;
        require!(
            shown.is_some() || usual == ',' || !cell.contains(','),
            "{} has `{cell}` in the column `{name}`, where the comma could mark decimals or thousands. Save the numbers with a decimal point and no thousands marks.",
            self.place(row)
        );
        Ok(number)
    }
}

fn read_parquet(path: &Path) -> Result<DataFrame> {
    let mut reader = ParquetReader::new(File::open(path).while_trying("read", path)?);
    // polars panics on some damaged files.
    let frame = std::panic::catch_unwind(std::panic::AssertUnwindSafe(move || {
        let cells = reader.num_rows()?.saturating_mul(reader.schema()?.len());
        polars_ensure!(cells <= MOST_CELLS, ComputeError: "it holds over {} cells", MOST_CELLS);
        reader.finish()
    }));
    let cause = match frame {
        Ok(Ok(frame)) => return Ok(frame),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "it is damaged, or uses a type that keylab does not read".to_owned(),
    };
    Err(refusal!("{} cannot be read as Parquet: {cause}. Write it again, or save it as CSV.", path.display()))
}
