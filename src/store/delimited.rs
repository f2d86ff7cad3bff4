//! Delimited text as people save it: any usual separator, a title above the header, empty rows.

use std::path::Path;

use csv::{ByteRecord, ReaderBuilder, StringRecord};
use rayon::prelude::*;

use super::table::{Grid, MOST_CELLS, MOST_COLUMNS};
use crate::error::{refusal, require};
use crate::{Progress, Result};

/// In order of preference: a comma also turns up inside numbers.
const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];
const SAMPLE_BYTES: usize = 1 << 20;
const PART_BYTES: usize = 4 << 20;
const SAMPLE_ROWS: usize = 60;
/// Aalto's files never quote, though their sentences have quotation marks, and a few of their lines are broken.
const NEVER_QUOTED: &[u8] = b"PARTICIPANT_ID\tTEST_SECTION_ID\t";

fn reader(text: &[u8], separator: u8) -> csv::Reader<&[u8]> {
    dialect(separator, !text.starts_with(NEVER_QUOTED)).from_reader(text)
}

fn dialect(separator: u8, has_quotes: bool) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).quoting(has_quotes).has_headers(false).flexible(true);
    builder
}

/// Whether most of its first lines have a figure, as those of any log do.
pub(super) fn has_numbers(text: &str) -> bool {
    let lines = || text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).take(SAMPLE_ROWS);
    2 * lines().filter(|line| line.contains(|it: char| it.is_ascii_digit())).count() >= lines().count()
}

fn filled(record: &ByteRecord) -> usize {
    record.iter().filter(|cell| !cell.trim_ascii().is_empty()).count()
}

/// Nothing, if the text is empty.
pub(super) fn read(text: &str, path: &Path, progress: &Progress) -> Result<Option<Grid>> {
    let (name, text) = (path.display(), text.as_bytes());
    let sample = &text[..text.len().min(SAMPLE_BYTES)];
    let Some((separator, header)) = single_column(sample).or_else(|| find_header(sample)) else { return Ok(None) };
    require!(header.len() <= MOST_COLUMNS, "{name} has over {MOST_COLUMNS} columns, which is more than keylab reads.");

    let is_aalto = text.starts_with(NEVER_QUOTED);
    let layout = Layout { path, header: &header, separator, skips_broken_lines: is_aalto, progress };
    if is_aalto || !text.contains(&b'"') {
        return layout.read_unquoted(text).map(Some);
    }
    // A logger that never quotes writes the quotation mark as it is, and that would swallow the rows up to the next.
    match layout.read(text, 0, 1, true) {
        Ok((grid, false)) => Ok(Some(grid)),
        quoted => layout.read_unquoted(text).or_else(|_| quoted.map(|it| it.0)).map(Some),
    }
}

struct Layout<'a> {
    path: &'a Path,
    header: &'a ByteRecord,
    separator: u8,
    skips_broken_lines: bool,
    progress: &'a Progress,
}

impl Layout<'_> {
    /// Without quotes every line break ends a row, so the parts can be read at once.
    fn read_unquoted(&self, text: &[u8]) -> Result<Grid> {
        let line_end =
            |at: usize| text[at..].iter().position(|&byte| byte == b'\n').map_or(text.len(), |it| at + it + 1);
        let starts: Vec<usize> = std::iter::successors(Some(0), |&start| {
            (start + PART_BYTES < text.len()).then(|| line_end(start + PART_BYTES))
        })
        .chain([text.len()])
        .collect();
        let breaks: Vec<u32> = starts
            .par_windows(2)
            .map(|it| text[it[0]..it[1]].iter().filter(|&&byte| byte == b'\n').count() as u32)
            .collect();
        let read = |(part, ends): (usize, &[usize])| {
            self.read(&text[ends[0]..ends[1]], ends[0], 1 + breaks[..part].iter().sum::<u32>(), false)
        };
        require!(
            breaks.iter().sum::<u32>() as usize * self.header.len() <= MOST_CELLS,
            "{} has more cells than keylab reads. Split it.",
            self.path.display()
        );
        let parts: Vec<_> = starts.par_windows(2).enumerate().map(read).collect();
        let grids = parts.into_iter().map(|part| part.map(|it| it.0)).collect::<Result<Vec<_>>>()?;
        Ok(grids.into_iter().reduce(Grid::and).expect("there is a first part"))
    }

    /// `text` lies at `offset` of the file, and starts at `line`. Also says whether a cell seems to hold rows.
    fn read(&self, text: &[u8], offset: usize, line: u32, has_quotes: bool) -> Result<(Grid, bool)> {
        let (name, header, mut swallows) = (self.path.display(), self.header, false);
        // A row takes a line, and a byte for each cell.
        let most_rows =
            text.iter().filter(|&&byte| byte == b'\n').count().min(text.len().min(MOST_CELLS) / header.len().max(1))
                + 1;
        let names = header.iter().map(|cell| String::from_utf8_lossy(cell).trim().to_owned()).collect();
        let mut grid = Grid::with_room(names, most_rows);
        grid.has_semicolons = self.separator == b';';
        let needed = header
            .iter()
            .collect::<Vec<_>>()
            .iter()
            .rposition(|cell| !cell.trim_ascii().is_empty())
            .map_or(0, |last| last + 1);
        let (mut records, mut row, mut counter) = (
            dialect(self.separator, has_quotes).from_reader(text),
            StringRecord::new(),
            LineCounter { text, offset: 0, line },
        );
        while records.read_record(&mut row).map_err(|_| refusal!("{name} could not be read as a table."))? {
            let record = row.as_byte_record();
            let is_header = record.as_slice() == header.as_slice() && record.iter().eq(header.iter());
            if offset + start(record) <= start(header) || is_header || record.as_slice().trim_ascii().is_empty() {
                continue;
            }
            let line = counter.line_at(start(record));
            let fits =
                record.len() >= needed && (header.len()..record.len()).all(|cell| record[cell].trim_ascii().is_empty());
            if !fits && self.skips_broken_lines {
                grid.skipped_rows += 1;
                continue;
            }
            require!(
                fits,
                "Line {line} of {name} has {}, and the header has {}. Correct or remove that line, or add a header if there is none.",
                crate::words::count(record.len(), "cell"),
                header.len()
            );
            swallows |= has_quotes && record.as_slice().contains(&b'\n') && record.as_slice().contains(&self.separator);
            grid.push(line, row.iter());
            if grid.lines.len().is_multiple_of(1 << 12) {
                self.progress.check()?;
                require!(
                    grid.lines.len() * header.len() <= MOST_CELLS,
                    "{name} has more cells than keylab reads. Split it."
                );
            }
        }
        Ok((grid, swallows))
    }
}

/// One name above numbers alone, in which a comma can only be a decimal mark.
fn single_column(sample: &[u8]) -> Option<(u8, ByteRecord)> {
    let rows: Vec<ByteRecord> =
        reader(sample, b';').into_byte_records().flatten().filter(|row| filled(row) > 0).take(SAMPLE_ROWS).collect();
    let is_number = |row: &ByteRecord| row.len() == 1 && row[0].iter().all(|byte| b"0123456789.,-NA ".contains(byte));
    let place = rows.iter().rposition(|row| !is_number(row)).filter(|place| place + 1 < rows.len())?;
    (rows[place].len() == 1 && !rows[place][0].iter().any(|byte| SEPARATORS.contains(byte)))
        .then(|| (b';', rows[place].clone()))
}

fn start(record: &ByteRecord) -> usize {
    record.position().map_or(0, |position| position.byte() as usize)
}

/// The separator is the first that cuts most rows to one width above 1. The header is the first row of
/// that width that is as full as any, which a title padded with separators is not.
fn find_header(sample: &[u8]) -> Option<(u8, ByteRecord)> {
    let cut = |separator: u8| {
        let mut rows: Vec<ByteRecord> = reader(sample, separator)
            .into_byte_records()
            .flatten()
            .filter(|row| filled(row) > 0)
            .take(SAMPLE_ROWS)
            .collect();
        let widths: Vec<usize> = rows.iter().map(ByteRecord::len).collect();
        let width = widths
            .iter()
            .copied()
            .max_by_key(|&width| (widths.iter().filter(|&&other| other == width).count(), width))?;
        // Rows that end in a separator are one cell wider than their header, and a column of row numbers has no name.
        let fullest = rows.iter().filter(|row| row.len() == width).map(filled).max()?;
        rows.retain(|row| {
            filled(row) + usize::from(row.len() >= fullest && (filled(row) > 1 || row[0].is_empty())) >= fullest
        });
        Some((separator, rows.into_iter().next()?))
    };
    SEPARATORS
        .into_iter()
        .filter_map(cut)
        .find(|(separator, header)| *separator == b',' || is_usual_width(sample, *separator, header))
}

fn is_usual_width(sample: &[u8], separator: u8, header: &ByteRecord) -> bool {
    let rows = reader(sample, separator).into_byte_records().flatten().filter(|row| filled(row) > 0).take(SAMPLE_ROWS);
    let (cut, whole): (Vec<_>, Vec<_>) = rows.filter(|row| start(row) >= start(header)).partition(|row| row.len() > 1);
    header.len() > 1 && cut.len() >= whole.len()
}

/// The reader places a record before the blank lines that lead up to it, so lines are counted here.
struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: u32,
}

impl LineCounter<'_> {
    fn line_at(&mut self, start: usize) -> u32 {
        let start = start + self.text[start..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        let ends_line =
            |at: usize| self.text[at] == b'\n' || (self.text[at] == b'\r' && self.text.get(at + 1) != Some(&b'\n'));
        self.line += (self.offset..start).filter(|&at| ends_line(at)).count() as u32;
        self.offset = start;
        self.line
    }
}
