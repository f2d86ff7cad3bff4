//! Numbers as people write them: a decimal point or comma, and marks between thousands.

/// How other programs write that a value is missing.
const MISSING: [&str; 7] = ["", "na", "nan", "n/a", "#n/a", "null", "none"];
const THOUSANDS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

pub(super) fn is_missing(cell: &str) -> bool {
    cell.len() <= 4 && MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// The decimal mark that a cell shows beyond doubt. `1,234` shows none.
pub(super) fn decimal_mark(cell: &str) -> Option<char> {
    let place = cell.rfind(['.', ','])?;
    if !cell.bytes().all(|byte| !byte.is_ascii_alphabetic() || byte.eq_ignore_ascii_case(&b'e')) {
        return None;
    }
    let (mark, other) = if cell[place..].starts_with('.') { ('.', ',') } else { (',', '.') };
    let (before, after) = (cell[..place].trim_start_matches(['-', '+', '−']), &cell[place + 1..]);
    let could_group = after.len() == 3 && (1..=3).contains(&before.len()) && !before.starts_with('0');
    if before.contains(mark) { Some(other) } else { (!could_group).then_some(mark) }
}

/// A finite number, if the cell holds one with this decimal mark.
pub(super) fn parse(cell: &str, decimal: char) -> Option<f64> {
    let plain = (decimal == '.' || !cell.contains('.')).then(|| cell.parse().ok()).flatten();
    plain.or_else(|| parse_marked(cell, decimal)).filter(|number: &f64| number.is_finite())
}

fn parse_marked(cell: &str, decimal: char) -> Option<f64> {
    let (whole, fraction) = cell.split_once(decimal).unwrap_or((cell, ""));
    let mut groups = whole.split(|mark: char| mark == '.' || mark == ',' || THOUSANDS.contains(&mark));
    let mut digits = groups.next()?.replace('−', "-");
    for group in groups {
        digits.push_str(Some(group).filter(|group| group.len() == 3)?);
    }
    format!("{digits}.{fraction}").parse().ok()
}
