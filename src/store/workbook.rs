//! The sheets of an Excel workbook, as cells of text.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use calamine::{Data, Reader, Xls, Xlsx};

use super::panics::contained;
use super::table::{Grid, MOST_CELLS, MOST_COLUMNS};
use crate::error::{refusal, require};
use crate::{Progress, Result};

const SAMPLE_ROWS: usize = 60;

/// By row and then column. Only filled cells take room, however far apart they lie.
type Cells = BTreeMap<u32, Vec<(u32, String)>>;

fn add(cells: &mut Cells, (row, column): (u32, u32), value: &Data) {
    let text = match value {
        Data::DateTime(time) if time.as_f64() < 1.0 || time.is_duration() => {
            let ms = (time.as_f64() * 86_400_000.0).round() as i64;
            format!("{:02}:{:02}:{:02}.{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000)
        }
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, ms) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{ms:03}")
        }
        other => other.to_string(),
    };
    if !text.is_empty() {
        cells.entry(row).or_default().push((column, text));
    }
}

/// Each sheet that has any cell, with its name.
pub(super) fn read(bytes: &[u8], path: &Path, progress: &Progress) -> Result<Vec<(String, Grid)>> {
    let sheets = || -> Result<Vec<(String, Cells)>, calamine::Error> {
        let mut all = Vec::new();
        if bytes.starts_with(b"PK") {
            let mut book = Xlsx::new(Cursor::new(bytes))?;
            for name in book.sheet_names() {
                let (mut reader, mut cells) = match book.worksheet_cells_reader(&name) {
                    Err(calamine::XlsxError::NotAWorksheet(_)) => continue,
                    reader => (reader?, Cells::new()),
                };
                while let Some(cell) = reader.next_cell()?.filter(|_| progress.check().is_ok()) {
                    add(&mut cells, cell.get_position(), &cell.get_value().clone().into());
                }
                all.push((name, cells));
            }
        } else {
            for (name, range) in Xls::new(Cursor::new(bytes))?.worksheets() {
                let (mut cells, (top, left)) = (Cells::new(), range.start().unwrap_or_default());
                range
                    .used_cells()
                    .for_each(|(row, column, value)| add(&mut cells, (top + row as u32, left + column as u32), value));
                all.push((name, cells));
            }
        }
        Ok(all)
    };
    // The library's errors can quote a cell.
    let sheets = contained(sheets).and_then(Result::ok);
    progress.check()?;
    let sheets = sheets.ok_or_else(|| {
        refusal!(
            "{} is damaged, or has a password. Open it in Excel, and save it as .xlsx without one.",
            path.display()
        )
    })?;
    sheets.into_iter().filter(|sheet| !sheet.1.is_empty()).map(|(name, cells)| Ok((name, grid(cells, path)?))).collect()
}

/// The header is the first row that is about as full as any, which a title is not.
fn grid(mut cells: Cells, path: &Path) -> Result<Grid> {
    let fullest = cells.values().take(SAMPLE_ROWS).map(Vec::len).max().unwrap_or(0);
    let is_number = |row: &[(u32, String)]| row.iter().all(|cell| cell.1.parse::<f64>().is_ok());
    let mut rows = cells.iter().take(SAMPLE_ROWS).peekable();
    let mut header = 0;
    while let Some((&row, own)) = rows.next() {
        header = row;
        // Above a single column, only the numbers that follow show which is its name.
        let is_header = match fullest {
            0 | 1 => rows.peek().is_none_or(|next| is_number(next.1)),
            _ => own.len() > 1 && own.len() + 1 >= fullest,
        };
        if is_header {
            break;
        }
    }
    let (body, header) = (cells.split_off(&header.saturating_add(1)), cells.remove(&header).unwrap_or_default());
    require!(
        header.len() <= MOST_COLUMNS && header.len() * body.len() <= MOST_CELLS,
        "{} has more columns or cells than keylab reads. Split it.",
        path.display()
    );
    let mut grid = Grid::new(header.iter().map(|cell| cell.1.trim().to_owned()).collect());
    for (row, own) in body.into_iter().filter(|row| row.1 != header) {
        let cell = |column: u32| own.binary_search_by_key(&column, |cell| cell.0).map_or("", |place| &own[place].1);
        grid.push(row.saturating_add(1), header.iter().map(|it| cell(it.0)));
    }
    Ok(grid)
}
