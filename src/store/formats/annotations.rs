//! Tables about sessions: the spans of conditions, and ratings.

use super::columns::{TextColumn, owner_of};
use super::mapping::{Mapping, Role};
use super::units::{Unit, column_by_stem};
use super::{Start, dates};
use crate::Result;
use crate::error::{refusal, require};
use crate::store::Table;
use crate::store::table::folded;
use crate::timing::{Instrument, Micros, Outcome, ParticipantId, Rating, Tlx};
use crate::words::read_clock;

const WORKLOAD: [&str; 10] = [
    "workload",
    "tlx",
    "nasa_tlx",
    "tlx_score",
    "tlx_total",
    "raw_tlx",
    "rtlx",
    "weighted_tlx",
    "overall_workload",
    "tlx_overall",
];
const SLEEPINESS: [&str; 2] = ["sleepiness", "kss"];
const STARTS: &str = "start starttime tstart timestart from begin onset";
const ENDS: &str = "end endtime tend timeend to until stop finish offset";

/// A time as its table gives it.
#[derive(Clone, Copy, Debug)]
pub enum Moment {
    /// On the session's clock, or since 1970.
    Micros(f64),
    /// In a unit that the length of the session must show.
    Number(f64),
    /// Since 1970, and whether in UTC.
    Date(f64, bool),
}

#[derive(Clone, Debug)]
pub enum Content {
    /// Without a span, of the named block or the whole session.
    Condition(Option<(Moment, Moment)>),
    /// Without a moment, of the named block or condition, or the whole session. It may have a period.
    Rating(Option<Moment>, Instrument, Outcome, Option<Micros>),
}

impl Moment {
    pub fn value(self) -> f64 {
        match self {
            Self::Micros(value) | Self::Number(value) | Self::Date(value, _) => value,
        }
    }

    /// On the clock of a session that ends at `end_us`. `latest` gives the table's greatest time for that
    /// session. It fails with the end of a sentence.
    pub fn on_clock(
        self,
        latest: impl Fn() -> f64,
        end_us: Micros,
        started: Option<Start>,
    ) -> Result<Micros, &'static str> {
        let (us, is_utc) = match self {
            Self::Micros(us) => (us, true),
            Self::Date(us, is_utc) => (us, is_utc),
            Self::Number(number) => {
                let unit = Unit::fitting(latest(), Start::CALENDAR_US)
                    .or_else(|| Unit::fitting(latest(), end_us as f64 / 20.0..20.0 * end_us as f64));
                (
                    number
                        * unit
                            .ok_or("has a time whose unit is not clear. Put it in the header, as in `start_s`.")?
                            .micros(),
                    true,
                )
            }
        };
        let us = us.clamp(-1e17, 1e17).round() as Micros;
        match (Start::at(us, is_utc), started) {
            (None, _) => Ok(us),
            (Some(_), Some(start)) if start.is_utc == is_utc => Ok(us - start.unix_us),
            (Some(_), Some(_)) => Err(
                "and its session cannot be lined up, as only one of them has a time zone. Give its times from the session's start, or in the same way as the keys'.",
            ),
            (Some(_), None) => Err("has a date, and its session has none. Give its times from the session's start."),
        }
    }
}

impl Content {
    pub fn last_moment(&self) -> Option<Moment> {
        match self {
            Self::Condition(span) => span.map(|it| it.1),
            Self::Rating(moment, ..) => *moment,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Annotation {
    /// "Line 7 of ratings.csv".
    pub place: String,
    pub participant: ParticipantId,
    pub session: Option<String>,
    pub block: Option<String>,
    pub condition: Option<String>,
    pub content: Content,
}

/// The columns of the six scales or of their weights, where all are there.
fn scales(table: &Table, are_weights: bool) -> Option<Vec<usize>> {
    let find = |scale: &str| {
        table
            .names()
            .iter()
            .map(|name| folded(name))
            .position(|name| name.contains(scale) && name.contains("weight") == are_weights)
    };
    Tlx::SCALES.into_iter().map(find).collect()
}

fn moments(table: &Table, stems: &str, unit: Option<Unit>) -> Result<Option<Vec<Option<Moment>>>> {
    let Some((column, named)) = column_by_stem(table, stems, |_, _| true)? else { return Ok(None) };
    let cells = table.is_text(column).then(|| table.text(column)).transpose()?;
    let clocks =
        cells.filter(|cells| cells.iter().flatten().any(|cell| cell.contains(':') && read_clock(cell).is_some()));
    if let Some(cells) = clocks {
        let read = |(row, cell): (usize, Option<&str>)| {
            let seconds = cell.map(str::trim).filter(|it| !it.is_empty()).map(|it| {
                read_clock(it).ok_or_else(|| {
                    refusal!(
                        "{} has no time such as 1:30 in `{}`. Correct it.",
                        table.place(row),
                        table.names()[column]
                    )
                })
            });
            Ok(seconds.transpose()?.map(|seconds| Moment::Micros(1e6 * seconds)))
        };
        return cells.iter().enumerate().map(read).collect::<Result<_>>().map(Some);
    }
    let present = |values: &[f64], moment: &dyn Fn(f64) -> Moment| {
        values.iter().map(|&it| (!it.is_nan()).then(|| moment(it))).collect()
    };
    Ok(Some(match (dates::read(table, column)?, named.or(unit)) {
        (Some(instants), _) => present(&instants.us, &|us| Moment::Date(us, instants.are_utc)),
        (None, Some(unit)) => present(&table.numbers(&[column])?[0], &|it| Moment::Micros(it * unit.micros())),
        (None, None) => present(&table.numbers(&[column])?[0], &Moment::Number),
    }))
}

/// Nothing, for a table of another kind. `scale` gives the ends of the NASA-TLX scales.
pub(super) fn read(
    table: &Table,
    guessed: &Mapping,
    unit: Option<Unit>,
    scale: Option<(f64, f64)>,
) -> Result<Option<Vec<Annotation>>> {
    let is_of_keys = [Role::Key, Role::KeyClass, Role::Interval, Role::Flight, Role::Direction]
        .into_iter()
        .any(|role| guessed.has(role))
        || column_by_stem(table, "press presstime downtime", |_, _| true)?.is_some();
    let has = |stems: &str| column_by_stem(table, stems, |_, _| true).map(|it| it.is_some());
    let has_ratings = scales(table, false).is_some()
        || WORKLOAD.iter().chain(&SLEEPINESS).any(|name| table.find(&[name]).is_ok_and(|it| it.is_some()));
    let has_spans = guessed.has(Role::Condition) && has(STARTS)? && has(ENDS)?;
    // With columns of numbers that are not understood, the condition may not be of the whole session.
    let is_number = |column: usize| table.sample(column).first().is_some_and(|cell| read_clock(cell).is_some());
    let mut others = table.names().iter().enumerate().filter(|(_, name)| {
        !guessed.columns.values().any(|it| it == *name)
            && !["", "id", "age", "order", "year"].contains(&folded(name).as_str())
    });
    let has_conditions = has_spans
        || (guessed.has(Role::Condition)
            && !guessed.has(Role::Time)
            && !has_ratings
            && !others.any(|it| is_number(it.0)));
    if is_of_keys || !(has_ratings || has_conditions) {
        return Ok(None);
    }
    let people = guessed.column(table, Role::Participant)?.or(table.find(&["id"])?);
    require!(
        people.is_some(),
        "{} has ratings or conditions, and no `participant` column to say whose they are.",
        table.title()
    );
    let [sessions, blocks, conditions] = [Role::Session, Role::Block, Role::Condition]
        .map(|role| TextColumn::of_names(table, guessed.column(table, role)?));
    let (people, sessions, blocks, conditions) =
        (TextColumn::of_names(table, people)?, sessions?, blocks?, conditions?);
    let (starts, ends) = (
        moments(table, STARTS, unit)?,
        moments(table, if has_spans { ENDS } else { "time timestamp at end endtime" }, unit)?,
    );
    let (ratings, periods) = (ratings(table, scale)?, moments(table, "period", Some(Unit::Millis))?);
    let mut all = Vec::new();
    for (row, ratings) in ratings.into_iter().enumerate() {
        let participant = owner_of(table, row, people.cell(row), sessions.cell(row))?;
        let [session, block, condition] =
            [&sessions, &blocks, &conditions].map(|column| column.name(row).map(str::to_owned));
        let [start, end, period] = [&starts, &ends, &periods].map(|moments| moments.as_ref().and_then(|it| it[row]));
        require!(
            !has_conditions || (condition.is_some() && (!has_spans || start.zip(end).is_some())),
            "{} lacks its condition, its start or its end. Fill it in, or remove the row.",
            table.place(row)
        );
        let period_us = if let Some(Moment::Micros(us)) = period { Some(us as Micros) } else { None };
        let rated =
            ratings.into_iter().map(|(instrument, outcome)| Content::Rating(end, instrument, outcome, period_us));
        let contents = has_conditions.then(|| Content::Condition(start.zip(end))).into_iter().chain(rated);
        all.extend(contents.map(|content| Annotation {
            place: table.place(row),
            participant: participant.clone(),
            session: session.clone(),
            block: block.clone(),
            condition: condition.clone(),
            content,
        }));
    }
    require!(
        !all.is_empty(),
        "{} has no rating or condition in any row. Check that it is the right file.",
        table.title()
    );
    Ok(Some(all))
}

/// Those of each row.
fn ratings(table: &Table, scale: Option<(f64, f64)>) -> Result<Vec<Vec<(Instrument, Outcome)>>> {
    let named = |names: &[&str]| table.find(names).map(|column| column.map(|column| vec![column]));
    let groups = [scales(table, false), scales(table, true), named(&WORKLOAD)?, named(&SLEEPINESS)?]
        .map(Option::unwrap_or_default);
    let mut values = table.numbers(&groups.concat())?.into_iter();
    let [marks, weights, workloads, sleepiness] =
        groups.each_ref().map(|group| values.by_ref().take(group.len()).collect::<Vec<_>>());
    let highest = if marks.is_empty() { &workloads } else { &marks }.iter().flatten().copied().fold(f64::NAN, f64::max);
    // keylab's own table has outcomes.
    let [instruments, outcomes] = ["instrument", "outcome"].map(|name| TextColumn::find(table, name));
    let (instruments, outcomes) = (instruments?, outcomes?);
    require!(
        scale.is_some() || outcomes.exists() || highest.is_nan() || highest > 21.0,
        "No NASA-TLX rating in {} is above {highest}, so its scale may not run from 0 to 100. Give its ends, such as --tlx-scale 1,21 or --tlx-scale 0,100.",
        table.title()
    );
    let scale = scale.unwrap_or((0.0, 100.0));
    let of_row = |row: usize| {
        // The values of a group, each as a share of its range, where all are there.
        let within = |group: usize, values: &[Vec<f64>], (low, high): (f64, f64)| {
            let filled = values.iter().filter(|column| !column[row].is_nan()).count();
            for (column, values) in groups[group].iter().zip(values).filter(|_| filled > 0) {
                require!(
                    (low..=high).contains(&values[row]),
                    "{} has no number from {low} to {high} in `{}`. Correct it, or empty all of that form.",
                    table.place(row),
                    table.names()[*column]
                );
            }
            Ok((filled > 0)
                .then(|| values.iter().map(|column| (column[row] - low) / (high - low)).collect::<Vec<f64>>()))
        };
        let six = |shares: Vec<f64>, top: f64| -> [u8; 6] {
            std::array::from_fn(|place| (top * shares[place]).round() as u8)
        };
        let weights = within(1, &weights, (0.0, 5.0))?.map(|it| six(it, 5.0));
        require!(
            weights.is_none_or(|it| it.iter().sum::<u8>() == 15),
            "{} has weights that do not add up to the 15 pairs. Correct them.",
            table.place(row)
        );
        let form = within(0, &marks, scale)?.map(|it| Rating::Tlx(Tlx { ratings: six(it, 100.0), weights }));
        // A workload that the scales do not give was weighted elsewhere.
        let stated = within(2, &workloads, scale)?
            .map(|it| 100.0 * it[0])
            .filter(|it| form.is_none_or(|form| (form.score() - it).abs() > 1.0));
        let tired = within(3, &sleepiness, (1.0, 9.0))?.map(|it| Rating::Sleepiness(1 + (8.0 * it[0]).round() as u8));
        let unanswered = [("skipped", Outcome::Skipped), ("missed", Outcome::Missed)]
            .into_iter()
            .find(|it| it.0.eq_ignore_ascii_case(outcomes.cell(row)));
        let asked = if instruments.cell(row).eq_ignore_ascii_case("sleepiness") {
            Instrument::Sleepiness
        } else {
            Instrument::Tlx
        };
        let answered = [(Instrument::Tlx, stated.map(Rating::Workload).or(form)), (Instrument::Sleepiness, tired)]
            .into_iter()
            .filter_map(|it| Some((it.0, Outcome::Answered(it.1?))));
        Ok(answered.chain(unanswered.map(|it| (asked, it.1))).collect())
    };
    (0..table.rows()).map(of_row).collect()
}
