//! Telling from a file's bytes what it is, and handing it to the reader of that kind.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use polars::prelude::*;

use super::panics::contained;
use super::table::{LARGEST_FILE_BYTES, MOST_CELLS};
use super::{Table, archive, delimited, json_lines, workbook};
use crate::error::{FileContext, refusal, require};
use crate::{Error, Progress, Result};

pub(super) enum Content {
    /// A workbook has one for each sheet.
    Tables(Vec<Table>),
    Xml(String),
    /// With a sentence on why it is no table.
    Other(String),
}

impl Content {
    /// The content, not the extension, says which format it is.
    pub fn read(path: &Path, progress: &Progress) -> Result<Self> {
        let name = path.display();
        require!(!path.is_dir(), "{name} is a folder. Name the files in it.");
        let length = path.metadata().while_trying("read", path)?.len();
        require!(
            length <= LARGEST_FILE_BYTES,
            "{name} is over 2 GB, which is more than keylab reads at once. Split it."
        );
        let mut bytes = Vec::with_capacity(length as usize);
        File::open(path)
            .and_then(|file| file.take(LARGEST_FILE_BYTES).read_to_end(&mut bytes))
            .while_trying("read", path)?;
        let other = |what: &str| Ok(Self::Other(format!("{name} is {what}")));
        let mut tables = match &bytes[..] {
            [b'P', b'A', b'R', b'1', ..] => vec![read_parquet(bytes, path)?],
            [b'P', b'K', 3, 4, ..] if !archive::has(&archive::open(Cursor::new(&bytes), path)?, "xl/workbook.xml") => {
                return other("a zip file that holds neither a workbook nor a keylab project. Unpack it first.");
            }
            [0xD0, 0xCF, 0x11, 0xE0, ..] if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("doc")) => {
                return other("a Word document.");
            }
            [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => workbook::read(&bytes, path, progress)?
                .into_iter()
                .map(|(sheet, grid)| grid.into_table(path, Some(sheet), false))
                .collect(),
            _ => {
                let text = encoding_rs::UTF_8.decode(&bytes).0;
                let start = text.trim_start();
                let grid = if text.bytes().take(1 << 20).any(|byte| byte == 0) {
                    return other("not a text table. Save it as CSV, Excel or Parquet.");
                } else if start.starts_with("<?xml") || start.starts_with("<log") {
                    return Ok(Self::Xml(text.into_owned()));
                } else if start.trim_start_matches(['[', ' ', '\t', '\r', '\n']).starts_with('{')
                    || start.starts_with("[[")
                {
                    let Some(grid) = json_lines::read(&text, path, progress)? else {
                        return other(
                            "JSON, but neither a line for each event nor a list of events, nested at most 128 deep.",
                        );
                    };
                    Some(grid)
                } else {
                    match delimited::read(&text, path, progress) {
                        // Notes and other prose have no columns to speak of.
                        Err(Error::Refused(problem)) if !delimited::has_numbers(&text) => {
                            return Ok(Self::Other(problem));
                        }
                        grid => grid?,
                    }
                };
                let is_text_file = !start.starts_with('[');
                // The file goes before its columns are joined, which needs room of its own.
                drop(text);
                drop(bytes);
                Vec::from_iter(grid.map(|grid| grid.into_table(path, None, is_text_file)))
            }
        };
        tables.iter_mut().for_each(Table::add_columns_of_path);
        if tables.is_empty() { other("empty. Check that it is the right file.") } else { Ok(Self::Tables(tables)) }
    }
}

impl Table {
    /// Of a file that holds one table.
    pub fn read(path: &Path, progress: &Progress) -> Result<Self> {
        match Content::read(path, progress)? {
            Content::Tables(mut tables) if tables.len() == 1 => Ok(tables.remove(0)),
            Content::Other(problem) => Err(refusal!("{problem}")),
            _ => {
                Err(refusal!("{} is not a single table. Save the one that you mean as CSV or Parquet.", path.display()))
            }
        }
    }
}

fn read_parquet(bytes: Vec<u8>, path: &Path) -> Result<Table> {
    let mut reader = ParquetReader::new(Cursor::new(bytes));
    let frame = contained(move || {
        let rows = reader.num_rows()?;
        let cells = rows.saturating_mul(reader.schema()?.len());
        polars_ensure!(cells <= MOST_CELLS, ComputeError: "it holds over {} cells", MOST_CELLS);
        let frame = reader.finish()?;
        let is_whole = frame.columns().iter().all(|column| column.len() == rows);
        polars_ensure!(is_whole, ComputeError: "a column is not as long as the table");
        Ok(frame)
    });
    let cause = match frame {
        Some(Ok(frame)) => return Ok(Table::of_frame(frame, path)),
        Some(Err(error)) => error.to_string(),
        None => "it is damaged, or uses a type that keylab does not read".to_owned(),
    };
    Err(refusal!("{} cannot be read as Parquet: {cause}. Write it again, or save it as CSV.", path.display()))
}
