//! Delimited text as people save it: any usual separator, a title above the header, empty rows.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use csv::{ByteRecord, ReaderBuilder};
use encoding_rs_io::DecodeReaderBytesBuilder;
use polars::prelude::*;

use crate::error::{FileContext, refusal, require};
use crate::{Progress, Result};

/// In order of preference: a comma also turns up inside numbers.
const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];
const SAMPLE_BYTES: usize = 1 << 20;
const SAMPLE_ROWS: usize = 60;
const MOST_COLUMNS: usize = 5000;

pub(super) struct Delimited {
    pub names: Vec<String>,
    pub columns: Vec<Column>,
    /// The line of the file on which each row starts.
    pub lines: Vec<u32>,
    pub separator: u8,
}

fn reader(text: &[u8], separator: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

fn filled(record: &ByteRecord) -> usize {
    record.iter().filter(|cell| !cell.trim_ascii().is_empty()).count()
}

pub(super) fn read(path: &Path, progress: &Progress) -> Result<Delimited> {
    let name = path.display();
    let mut text = Vec::new();
    let decoder = |file: File| DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    File::open(path).and_then(|file| decoder(file).read_to_end(&mut text)).while_trying("read", path)?;
    let sample = &text[..text.len().min(SAMPLE_BYTES)];
    require!(!sample.contains(&0), "{name} is not a text table. Save it as CSV or Parquet.");
    let (separator, header) =
        find_header(sample).ok_or_else(|| refusal!("{name} is empty. Check that it is the right file."))?;
    require!(header.len() <= MOST_COLUMNS, "{name} has over {MOST_COLUMNS} columns, which is more than keylab reads.");

    let mut builders: Vec<_> = (0..header.len()).map(|_| StringChunkedBuilder::new(PlSmallStr::EMPTY, 0)).collect();
    let (mut lines, mut counter) = (Vec::new(), LineCounter { text: &text, offset: 0, line: 1 });
    let (mut records, mut record) = (reader(&text, separator), ByteRecord::new());
    while records.read_byte_record(&mut record).map_err(|error| refusal!("{name} could not be read: {error}."))? {
        let is_header = record.iter().eq(header.iter());
        if start(&record) <= start(&header) || is_header || filled(&record) == 0 {
            continue;
        }
        let line = counter.line_at(start(&record));
        let spills = record.iter().skip(header.len()).any(|cell| !cell.trim_ascii().is_empty());
        let is_short = header.iter().skip(record.len()).any(|cell| !cell.trim_ascii().is_empty());
        require!(
            !spills && !is_short,
            "Line {line} of {name} has {} cells, and the header has {}. Correct or remove that line.",
            record.len(),
            header.len()
        );
        for (column, builder) in builders.iter_mut().enumerate() {
            let cell = str::from_utf8(record.get(column).unwrap_or_default());
            builder.append_value(
                cell.map_err(|_| refusal!("Line {line} of {name} is not UTF-8 text. Save the file as CSV UTF-8."))?
                    .trim(),
            );
        }
        lines.push(line);
        if lines.len().is_multiple_of(1 << 16) {
            progress.check()?;
        }
    }
    Ok(Delimited {
        names: header.iter().map(|cell| String::from_utf8_lossy(cell).trim().to_owned()).collect(),
        columns: builders.into_iter().map(|builder| builder.finish().into_column()).collect(),
        lines,
        separator,
    })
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
        // Rows that end in a separator are one cell wider than their header.
        let fullest = rows.iter().filter(|row| row.len() == width).map(filled).max()?;
        rows.retain(|row| filled(row) + usize::from(row[0].is_empty()) >= fullest);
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
