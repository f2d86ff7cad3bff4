//! Writing a table a piece at a time, as CSV or Parquet. The file appears only once it is whole.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use polars::prelude::*;
use rayon::prelude::*;

use crate::Result;
use crate::error::{FileContext, refusal};

/// A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
const FORMULA_STARTS: [char; 7] = ['=', '+', '-', '@', '\t', '\r', '\''];
const ROWS_PER_TASK: usize = 1024;
const ROWS_PER_BATCH: usize = 1 << 18;

fn as_spreadsheet_text(cell: &str) -> Cow<'_, str> {
    if cell.starts_with(FORMULA_STARTS) { format!("'{cell}").into() } else { cell.into() }
}

/// Undoes what keeps users' text from running as a formula.
pub(super) fn from_spreadsheet_text(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| text.starts_with(FORMULA_STARTS)).unwrap_or(cell)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    Csv,
    /// As BIDS wants it.
    Tsv,
    Parquet,
}

impl TableFormat {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("csv") => Ok(Self::Csv),
            Some("parquet") => Ok(Self::Parquet),
            _ => Err(refusal!(
                "The name {} does not say which format to write. End it in .csv or .parquet.",
                path.display()
            )),
        }
    }

    /// Writes frames that share their columns, and gives the number of rows. Without any frame it writes nothing.
    pub fn write(self, path: &Path, frames: impl Iterator<Item = Result<DataFrame>>) -> Result<usize> {
        self.write_with(path, frames, || AtomicWriteFile::open(path), AtomicWriteFile::commit)
    }

    /// For one of many files in a folder that appears only once it is whole. It does not wait for the disk.
    pub fn write_draft(self, path: &Path, frames: impl Iterator<Item = Result<DataFrame>>) -> Result<usize> {
        self.write_with(path, frames, || File::create(path), |_| Ok(()))
    }

    fn write_with<W: Write>(
        self,
        path: &Path,
        frames: impl Iterator<Item = Result<DataFrame>>,
        open: impl FnOnce() -> io::Result<W>,
        finish: impl FnOnce(W) -> io::Result<()>,
    ) -> Result<usize> {
        let mut batches = Batches(frames.fuse());
        let Some(first) = batches.next().transpose()? else { return Ok(0) };
        let folder = path.parent().map(std::fs::create_dir_all).transpose();
        let mut file = folder.and_then(|_| open()).while_trying("write", path)?;
        // Handing a small table to polars' threads takes longer than writing it.
        let (schema, is_large, mut rows) = (first.schema().clone(), first.height() >= ROWS_PER_BATCH, 0);
        let batches = std::iter::once(Ok(first))
            .chain(batches)
            .inspect(|batch| rows += batch.as_ref().map_or(0, DataFrame::height));
        match self {
            Self::Csv | Self::Tsv => {
                let (separator, missing) = if self == Self::Csv { (",", "") } else { ("\t", "n/a") };
                let header: Vec<&str> = schema.iter_names().map(PlSmallStr::as_str).collect();
                writeln!(file, "{}", header.join(separator)).while_trying("write", path)?;
                for batch in batches {
                    write_text(&mut file, &batch?, separator.as_bytes()[0], missing).while_trying("write", path)?;
                }
            }
            Self::Parquet => {
                let failure = &Cell::new(None);
                let io_error = |error: PolarsError| failure.take().unwrap_or_else(|| io::Error::other(error));
                let mut buffered = io::BufWriter::new(Witness { file: &mut file, failure });
                let writer = ParquetWriter::new(&mut buffered).set_parallel(is_large).batched(&schema);
                let mut writer = writer.map_err(io_error).while_trying("write", path)?;
                for batch in batches {
                    writer.write_batch(&batch?).map_err(io_error).while_trying("write", path)?;
                }
                writer.finish().map_err(io_error).while_trying("write", path)?;
                drop(writer);
                buffered.flush().map_err(|error| failure.take().unwrap_or(error)).while_trying("write", path)?;
            }
        }
        finish(file).while_trying("write", path)?;
        Ok(rows)
    }
}

/// Keeps the error of a failed write. polars turns it into text, and a full disk would get the wrong advice.
struct Witness<'a, W> {
    file: W,
    failure: &'a Cell<Option<io::Error>>,
}

impl<W: Write> Write for Witness<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| {
            let kind = error.kind();
            self.failure.set(Some(error));
            kind.into()
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Joins small frames, as Parquet reads poorly in tiny row groups.
struct Batches<I>(I);

impl<I: Iterator<Item = Result<DataFrame>>> Iterator for Batches<I> {
    type Item = Result<DataFrame>;

    fn next(&mut self) -> Option<Self::Item> {
        let first = self.0.next()?;
        let join = |mut batch: DataFrame| {
            while batch.height() < ROWS_PER_BATCH
                && let Some(frame) = self.0.next()
            {
                batch.vstack_mut_owned(frame?).expect("the frames share their columns");
            }
            batch.rechunk_mut();
            Ok(batch)
        };
        Some(first.and_then(join))
    }
}

fn write_text(file: &mut impl Write, batch: &DataFrame, separator: u8, missing: &str) -> io::Result<()> {
    let render = |start: usize| -> io::Result<Vec<u8>> {
        let (mut writer, mut number) =
            (csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new()), String::new());
        for row in start..batch.height().min(start + ROWS_PER_TASK) {
            for column in batch.columns() {
                number.clear();
                match column.get(row).map_err(io::Error::other)? {
                    AnyValue::String(text) => writer.write_field(as_spreadsheet_text(text).as_bytes()),
                    AnyValue::Null => writer.write_field(missing),
                    AnyValue::Float64(value) => writer.write_field(write!(number, "{value}").map_or("", |()| &number)),
                    other => writer.write_field(other.to_string()),
                }?;
            }
            writer.write_record(None::<&[u8]>)?;
        }
        writer.into_inner().map_err(csv::IntoInnerError::into_error)
    };
    let parts: Vec<_> = (0..batch.height()).into_par_iter().step_by(ROWS_PER_TASK).map(render).collect();
    parts.into_iter().try_for_each(|part| file.write_all(&part?))
}
