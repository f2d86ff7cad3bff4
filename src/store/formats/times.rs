//! The times of a table of keys in microseconds, whichever columns and units they come in.

use std::collections::BTreeMap;
use std::ops::Range;

use super::mapping::{Mapping, Role};
use super::units::Unit;
use super::{Start, dates};
use crate::error::require;
use crate::stats::median;
use crate::store::Table;
use crate::timing::SECOND;
use crate::{Error, Result};

/// The medians that people have, by which a unit is known.
const USUAL_INTERVAL_US: Range<f64> = 25e3..5e6;
const USUAL_HOLD_US: Range<f64> = 2e3..1.9e6;
const SAMPLE_ROWS: usize = 5000;
/// A logged interval this near to the difference of two times is that difference.
const SAME_US: f64 = 5e3;

/// A value for each row, and NaN where it has none.
pub(super) struct Times {
    columns: BTreeMap<Role, Vec<f64>>,
    /// Missing where the times are numbers, and otherwise whether they are in UTC.
    pub dates_are_utc: Option<bool>,
}

impl Times {
    /// As they stand in the table.
    pub fn read(table: &Table, mapping: &Mapping) -> Result<Self> {
        let (mut times, mut numeric) = (Self { columns: BTreeMap::new(), dates_are_utc: None }, Vec::new());
        for role in Role::ALL.into_iter().filter(|role| role.has_unit()) {
            // Beside times and releases, intervals add nothing.
            let is_spare = role >= Role::Interval
                && mapping.has(Role::Time)
                && (mapping.has(Role::Release) || mapping.has(Role::Direction));
            let Some(column) = mapping.column(table, role)?.filter(|_| !is_spare) else { continue };
            match (role <= Role::Release).then(|| dates::read(table, column)).transpose()?.flatten() {
                Some(instants) => {
                    times.dates_are_utc = Some(instants.are_utc);
                    times.columns.insert(role, instants.us);
                }
                None => numeric.push((role, column)),
            }
        }
        let values = table.numbers(&numeric.iter().map(|it| it.1).collect::<Vec<_>>())?;
        times.columns.extend(numeric.into_iter().map(|it| it.0).zip(values));
        Ok(times)
    }

    pub fn of(&self, role: Role) -> Option<&[f64]> {
        self.columns.get(&role).map(Vec::as_slice)
    }

    /// Writes the units that it finds into `mapping`. `presses` are the rows of one block's presses.
    pub fn scale(&mut self, table: &Table, mapping: &mut Mapping, presses: &[usize]) -> Result<()> {
        for (&role, values) in &mut self.columns {
            if role <= Role::Release && self.dates_are_utc.is_some() {
                mapping.units.remove(&role);
                continue;
            }
            let mut sample: Vec<f64> = presses.iter().map(|&row| values[row]).filter(|it| !it.is_nan()).collect();
            if role == Role::Time {
                sample.sort_unstable_by(f64::total_cmp);
                sample = sample.array_windows().map(|[a, b]| b - a).collect();
            }
            sample.truncate(SAMPLE_ROWS);
            let (is_whole, usual) = (
                sample.iter().all(|it| it.fract() == 0.0),
                median(&mut sample.iter().map(|it| it.abs()).collect::<Vec<_>>()),
            );
            let found = match role {
                Role::Release => mapping.units.get(&Role::Time).copied(),
                _ if values.iter().all(|it| it.is_nan()) => Some(Unit::Millis),
                Role::Hold | Role::Flight => usual.and_then(|it| Unit::fitting(it, USUAL_HOLD_US)),
                _ => usual.and_then(|it| Unit::fitting(it, USUAL_INTERVAL_US)),
            };
            // Whole seconds time no typing, so those are a script's milliseconds or nothing usable.
            let found = found.filter(|&unit| role == Role::Release || !(is_whole && unit == Unit::Seconds));
            // A script's speed shows nothing, but a date still does.
            let by_date = presses
                .first()
                .filter(|_| role == Role::Time)
                .and_then(|&row| Unit::fitting(values[row], Start::CALENDAR_US));
            let found = if found == Some(Unit::Seconds) { by_date.or(found) } else { found.or(by_date) };
            let unit = mapping.units.get(&role).copied().or(found);
            let unit = unit.ok_or_else(|| {
                let (file, name) = (table.title(), &mapping.columns[&role]);
                Error::needs_option(
                    format!("In {file}, neither the name nor the values of `{name}` show its unit."),
                    format!("Name it: --unit {}=ms.", role.name()),
                )
            })?;
            mapping.units.insert(role, unit);
            values.iter_mut().for_each(|value| *value *= unit.micros());
        }
        Ok(())
    }

    /// For the rows of one session, each with its block: the time of each press, and whether keys before it
    /// went unlogged. With intervals alone, a block may also get a first press, which has no row of its own.
    pub fn presses(
        &self,
        table: &Table,
        rows: &[(usize, usize)],
        rows_are_keys: bool,
    ) -> Result<Vec<(usize, f64, bool)>> {
        let logged = self.of(Role::Interval).or(self.of(Role::Flight));
        let is_coarse = |times: &&[f64]| {
            self.of(Role::Interval).is_some() && rows.len() > 2 && rows.iter().all(|row| times[row.0] % 1e6 == 0.0)
        };
        let Some(times) = self.of(Role::Time).filter(|times| !is_coarse(times)) else {
            return self.add_up(table, rows, rows_are_keys);
        };
        let mut presses: Vec<_> = rows.iter().enumerate().map(|(place, row)| (place, times[row.0], false)).collect();
        if let Some(logged) = logged {
            // Such loggers skip the keys whose interval they find too long or too short.
            let mut order: Vec<usize> = (0..rows.len()).collect();
            order.sort_by(|&a, &b| rows[a].1.cmp(&rows[b].1).then(presses[a].1.total_cmp(&presses[b].1)));
            let excess: Vec<f64> =
                order.array_windows().map(|&[a, b]| presses[b].1 - presses[a].1 - logged[rows[b].0]).collect();
            let is_press_to_press =
                median(&mut excess.iter().filter(|it| !it.is_nan()).map(|it| it.abs()).collect::<Vec<_>>())
                    <= Some(SAME_US);
            let most_us = if is_press_to_press {
                SAME_US
            } else if self.of(Role::Flight).is_some() {
                SECOND as f64
            } else {
                f64::MAX
            };
            order.iter().skip(1).zip(excess).for_each(|(&place, excess)| presses[place].2 = excess > most_us);
        }
        Ok(presses)
    }

    fn add_up(&self, table: &Table, rows: &[(usize, usize)], rows_are_keys: bool) -> Result<Vec<(usize, f64, bool)>> {
        let (mut presses, mut now_us) = (Vec::with_capacity(rows.len() + 1), 0.0);
        for (place, &(row, block)) in rows.iter().enumerate() {
            let before = place.checked_sub(1).map(|it| rows[it]).filter(|it| it.1 == block);
            let by_flight = || Some(self.of(Role::Flight)?[row] + self.of(Role::Hold)?[before?.0]);
            let interval = self.of(Role::Interval).map(|it| it[row]).or_else(by_flight).unwrap_or(f64::NAN);
            require!(
                interval.is_nan() || interval >= 0.0,
                "{} has a negative interval. If the column runs from the previous release, give it the role `flight`.",
                table.place(row)
            );
            if before.is_none() {
                now_us += if place > 0 { 30e6 } else { 0.0 };
                presses.push((place, now_us, false));
            }
            if before.is_some() || (!rows_are_keys && interval > 0.0) {
                now_us += if interval.is_nan() { 1e6 } else { interval };
                presses.push((place, now_us, interval.is_nan()));
            }
        }
        Ok(presses)
    }

    pub fn release(&self, row: usize, press_us: f64) -> Option<f64> {
        self.of(Role::Release)
            .map(|it| it[row])
            .or(self.of(Role::Hold).map(|it| press_us + it[row]))
            .filter(|it| !it.is_nan())
    }
}
