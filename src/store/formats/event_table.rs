//! Any table of keys: a row for each press, a row for each down and up, or intervals alone.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::arrange::{Press, Tag, Trouble, arrange};
use super::columns::{TextColumn, owner_of, time_us};
use super::corpora::Corpus;
use super::directions::{self, Direction};
use super::key_names::{Key, KeyNames, code_of};
use super::mapping::{Mapping, Role};
use super::presses::{Dropped, Logged, presses};
use super::times::Times;
use super::{Imported, Provenance, Start, dates, stem_of};
use crate::error::{refusal, require};
use crate::store::Table;
use crate::timing::{BlockKind, Exclusion, KeyClass, Keystroke, ParticipantId, Session};
use crate::words::{count, list};
use crate::{Error, Result};

/// What a spreadsheet's closing row has where the participant belongs.
const SUMMARY_WORDS: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];
/// A sentence has at least this many different ones.
const FEWEST_TYPED_LETTERS: usize = 12;

struct Draft {
    participant: ParticipantId,
    name: String,
    /// Each with its place among the tags.
    rows: Vec<(usize, usize)>,
    tags: Vec<Tag>,
    tag_places: HashMap<(Option<String>, Option<String>), usize>,
    /// Whether its rows spell the id in more than one letter case.
    is_respelled: bool,
}

/// How many of the names are different single characters, other than figures.
fn letters<'a>(names: impl Iterator<Item = &'a str>) -> usize {
    let is_letter = |name: &&str| name.chars().count() == 1 && !name.starts_with(|it: char| it.is_ascii_digit());
    names.filter(is_letter).collect::<BTreeSet<_>>().len()
}

/// Sorts the rows into sessions and blocks.
fn drafts(table: &Table, mapping: &Mapping, is_wanted: impl Fn(usize) -> bool) -> Result<Vec<Draft>> {
    let [participants, sessions, blocks, conditions] = [Role::Participant, Role::Session, Role::Block, Role::Condition]
        .map(|role| TextColumn::of_names(table, mapping.column(table, role)?));
    let (participants, sessions, blocks, conditions, kinds) =
        (participants?, sessions?, blocks?, conditions?, TextColumn::find(table, "block_kind")?);
    let (mut drafts, mut places, mut current, stem) =
        (Vec::<Draft>::new(), HashMap::new(), None, stem_of(table.path()));
    for row in (0..table.rows()).filter(|&row| is_wanted(row)) {
        let person = if participants.exists() { participants.cell(row) } else { &stem };
        let names = (person, sessions.name(row).unwrap_or("1"), blocks.name(row), conditions.name(row));
        // Most rows repeat the names of the row before.
        let (draft, tag): (usize, usize) = match current {
            Some((known, places)) if known == names => places,
            _ => {
                let participant = owner_of(table, row, names.0, names.1)?;
                let spelling = participant.to_string();
                let draft = *places.entry((participant.clone(), names.1.to_lowercase())).or_insert_with(|| {
                    drafts.push(Draft {
                        participant,
                        name: names.1.to_owned(),
                        rows: Vec::new(),
                        tags: Vec::new(),
                        tag_places: HashMap::new(),
                        is_respelled: false,
                    });
                    drafts.len() - 1
                });
                let kind = kinds.name(row).map_or(Some(BlockKind::Task), |name| {
                    BlockKind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name))
                });
                let kind = kind.ok_or_else(|| {
                    refusal!(
                        "{} has a `block_kind` that is none of {}. Correct it.",
                        table.place(row),
                        list(BlockKind::ALL.map(BlockKind::name))
                    )
                })?;
                let Draft { tags, tag_places, is_respelled, participant, .. } = &mut drafts[draft];
                *is_respelled |= participant.as_str() != spelling;
                let tag = *tag_places
                    .entry((names.2.map(str::to_lowercase), names.3.map(str::to_lowercase)))
                    .or_insert_with(|| {
                        tags.push((names.2.map(str::to_owned), names.3.map(str::to_owned), kind));
                        tags.len() - 1
                    });
                current.insert((names, (draft, tag))).1
            }
        };
        drafts[draft].rows.push((row, tag));
    }
    // Names are stored, so a column of keys must never pass for one of them. People may well be called A to H.
    for (role, column, letters) in [
        ("participant", &participants, letters(drafts.iter().map(|draft| draft.participant.as_str()))),
        ("session", &sessions, letters(drafts.iter().map(|draft| draft.name.as_str()))),
    ] {
        let names = || (0..table.rows()).filter(|&row| is_wanted(row)).map(|row| column.cell(row));
        let changes = || names().zip(names().skip(1)).filter(|(a, b)| a != b).count();
        require!(
            letters < FEWEST_TYPED_LETTERS || 3 * changes() < names().count(),
            "In {}, the column for the {role} looks like the keys that were typed, which are never stored. Name another or, if it does hold names, sort the table by it.",
            table.title()
        );
    }
    for draft in &drafts {
        let names = draft.tags.iter().flat_map(|tag| [&tag.0, &tag.1]).flatten();
        let changes = draft.rows.array_windows().filter(|[a, b]| a.1 != b.1).count();
        require!(
            letters(names.map(String::as_str)) < 6 || 3 * changes < draft.rows.len(),
            "In {}, the column for the block or the condition looks like the keys that were typed, which are never stored. Name another.",
            table.title()
        );
    }
    Ok(drafts)
}

/// The keys, and whether their classes can be trusted.
fn keys(table: &Table, column: usize, has_phantoms: bool) -> Result<(Vec<Key>, bool)> {
    let (cells, mut names) = (table.text(column)?, KeyNames::default());
    let sample: Vec<Option<u32>> =
        cells.iter().flatten().filter(|cell| !cell.is_empty()).take(2000).map(code_of).collect();
    let share =
        |is: fn(u32) -> bool| sample.iter().flatten().filter(|code| is(**code)).count() as f64 / sample.len() as f64;
    names.are_codes = share(|_| true) > 0.9 && share(|code| code > 9) > 0.5;
    // Scan codes and character codes put the letters elsewhere.
    let are_known = !names.are_codes || share(|code| (65..=90).contains(&code)) > 0.3;
    // Spreadsheets and some loggers trim the space bar to nothing.
    let blanks = cells.iter().filter(|cell| cell.is_none_or(str::is_empty)).count() as f64 / cells.len() as f64;
    let has_no_space =
        || cells.iter().flatten().take(2000).all(|cell| KeyNames::default().key(cell).class != Some(KeyClass::Space));
    let blank =
        if (0.05..0.3).contains(&blanks) && !names.are_codes && !has_phantoms && has_no_space() { " " } else { "" };
    let key = |cell| {
        let key = names.key(if str::is_empty(cell) { blank } else { cell });
        if are_known { key } else { Key { class: Some(KeyClass::Other), ..key } }
    };
    Ok((cells.iter().map(Option::unwrap_or_default).map(key).collect(), are_known))
}

/// What every session of the table is read with.
struct Reading<'a> {
    table: &'a Table,
    corpus: Option<&'static Corpus>,
    times: Times,
    keys: Option<Vec<Key>>,
    keys_have_classes: bool,
    directions: Option<Vec<Direction>>,
    /// The times are keylab's own, and stay as they are.
    is_native: bool,
    utc: Option<dates::Instants>,
    columns: [TextColumn; 6],
}

#[derive(Clone, Copy, Default)]
struct Tally {
    dropped: Dropped,
    releases: usize,
    early_releases: usize,
    own_clocks: usize,
    gaps: usize,
}

/// Writes the units that it finds into `mapping`.
pub(super) fn read(
    table: &Table,
    mapping: &mut Mapping,
    corpus: Option<&'static Corpus>,
    is_native: bool,
) -> Result<Imported> {
    mapping.check(table)?;
    require!(table.rows() > 0, "{} has a header and no rows. Check that it is the right file.", table.title());
    let mut times = Times::read(table, mapping)?;
    let (keys, keys_have_classes) = mapping
        .column(table, Role::Key)?
        .map(|column| keys(table, column, corpus.is_some_and(|it| it.has_phantoms)))
        .transpose()?
        .unzip();
    let cells = mapping.column(table, Role::Direction)?.map(|column| table.text(column)).transpose()?;
    let directions = cells
        .zip(times.of(Role::Time))
        .map(|(cells, at)| directions::read(&cells, keys.as_deref(), at, corpus.and_then(|it| it.down)));
    let direction = |row: usize| directions.as_ref().map_or(Direction::Down, |all| all[row]);
    let mut drafts = drafts(table, mapping, |row| direction(row) != Direction::Neither)?;
    let other_events = table.rows() - drafts.iter().map(|draft| draft.rows.len()).sum::<usize>();
    let is_summary = |draft: &mut Draft| {
        draft.rows.len() == 1 && SUMMARY_WORDS.iter().any(|word| word.eq_ignore_ascii_case(draft.participant.as_str()))
    };
    let summaries: Vec<String> =
        drafts.extract_if(.., is_summary).map(|draft| format!("`{}`", draft.participant)).collect();
    let respelled: BTreeSet<String> =
        drafts.iter().filter(|it| it.is_respelled).map(|it| it.participant.to_string()).collect();
    let longest = drafts
        .iter()
        .max_by_key(|draft| draft.rows.len())
        .ok_or_else(|| refusal!("{} has no row of a key going down.", table.title()))?;
    let mut sizes = vec![0; longest.tags.len()];
    longest.rows.iter().for_each(|row| sizes[row.1] += 1);
    let fullest = (0..sizes.len()).max_by_key(|&tag| sizes[tag]);
    let sample: Vec<usize> = longest
        .rows
        .iter()
        .filter(|row| Some(row.1) == fullest && direction(row.0) == Direction::Down)
        .map(|row| row.0)
        .collect();
    times.scale(table, mapping, &sample)?;

    let [gaps, pairs, simulated, excluded, resumed] =
        ["after_gap", "common_pair", "simulated", "excluded", "resumed"].map(|name| TextColumn::find(table, name));
    let classes = TextColumn::of_names(table, mapping.column(table, Role::KeyClass)?)?;
    let columns = [classes, gaps?, pairs?, simulated?, excluded?, resumed?];
    let utc = table.find(&["press_utc"])?.map(|column| dates::read(table, column)).transpose()?.flatten();
    let reading = Reading {
        table,
        corpus,
        times,
        keys,
        keys_have_classes: keys_have_classes == Some(true),
        directions,
        is_native,
        utc,
        columns,
    };
    let read: Vec<_> = drafts.into_par_iter().map(|draft| reading.session(draft)).collect();
    let (sessions, tallies): (Vec<_>, Vec<Tally>) = read.into_iter().collect::<Result<Vec<_>>>()?.into_iter().unzip();
    let total = |part: fn(&Tally) -> usize| tallies.iter().map(part).sum::<usize>();
    let (early, own_clocks, gaps) = (total(|it| it.early_releases), total(|it| it.own_clocks), total(|it| it.gaps));
    if early >= 20 && early > total(|it| it.releases) {
        return Err(Error::needs_option(
            format!(
                "In {}, most releases come before their press. That column may be the length of the hold.",
                table.title()
            ),
            "If so, give it that role: --column hold=NAME.",
        ));
    }
    let notes = [
        tallies
            .iter()
            .fold(Dropped { clicks: other_events, ..Dropped::default() }, |all, it| all.and(it.dropped))
            .note(),
        (!summaries.is_empty()).then(|| format!("Left out {}, as a row of totals.", list(&summaries))),
        (!respelled.is_empty())
            .then(|| format!("Ids that differ only in letter case were taken as one person: {}.", list(&respelled))),
        (table.skipped_rows() > 0)
            .then(|| format!("Left out {} with too few or too many cells.", count(table.skipped_rows(), "line"))),
        (early > 0).then(|| {
            format!("Left out {} that came before the press. The presses were kept.", count(early, "release"))
        }),
        (own_clocks > 0).then(|| {
            format!(
                "In {}, time starts again in each block. The blocks were laid end to end.",
                count(own_clocks, "session")
            )
        }),
        (gaps > 0).then(|| {
            format!("Marked {} where the logger skipped keys, so that no false interval is made.", count(gaps, "gap"))
        }),
        (keys_have_classes == Some(false))
            .then(|| "Left out the key classes, as the codes are not those of JavaScript or Windows.".to_owned()),
        (reading.directions.is_some() && reading.keys.is_none()).then(|| {
            "Without a column of keys, no release can be paired with its press and auto-repeat cannot be told."
                .to_owned()
        }),
    ];
    let sessions: Vec<_> = sessions.into_iter().flatten().collect();
    require!(!sessions.is_empty(), "{} has no key presses.", table.title());
    Ok(Imported {
        sessions,
        is_unnamed: !mapping.has(Role::Participant),
        notes: notes.into_iter().flatten().collect(),
        ..Imported::default()
    })
}

impl Reading<'_> {
    fn session(
        &self,
        Draft { participant, name, rows, tags, .. }: Draft,
    ) -> Result<(Option<(Session, Provenance)>, Tally)> {
        let (table, [classes, gaps, pairs, simulated, excluded, resumed], mut tally) =
            (self.table, &self.columns, Tally::default());
        let rows_are_keys = self.keys.is_some() || classes.exists() || self.times.of(Role::Hold).is_some();
        let mut logged = Vec::with_capacity(rows.len());
        for (place, at, follows_skipped) in self.times.presses(table, &rows, rows_are_keys)? {
            let (row, tag) = rows[place];
            require!(!at.is_nan(), "{} has no press time. Fill it in, or remove the row.", table.place(row));
            let press_us = time_us(table, row, at, 1.0)?;
            let given_us = self.times.release(row, at).map(|at| time_us(table, row, at, 1.0)).transpose()?;
            let (release_us, key) = (given_us.filter(|&us| us >= press_us), self.keys.as_ref().map(|keys| keys[row]));
            tally.releases += usize::from(release_us.is_some());
            tally.early_releases += usize::from(given_us != release_us);
            tally.gaps += usize::from(follows_skipped);
            // The cell is not quoted, as it might be the key that was typed.
            let unknown = || {
                refusal!(
                    "{} has a `key_class` that is none of {}. Correct it, or remove the column.",
                    table.place(row),
                    list(KeyClass::ALL.map(KeyClass::name))
                )
            };
            let class = classes.name(row).map(|name| KeyClass::from_name(name).ok_or_else(unknown)).transpose()?;
            let class = class.or(key.filter(|_| self.keys_have_classes).and_then(|key| key.class));
            let stroke =
                Keystroke { press_us, release_us, class, common_pair: pairs.name(row).map(|_| pairs.flag(row)) };
            let is_up = self.directions.as_ref().is_some_and(|all| all[row] == Direction::Up);
            logged.push(Logged {
                press: Press { key: stroke, tag, after_gap: follows_skipped || gaps.flag(row), row },
                key,
                is_up,
            });
        }
        let (mut presses, dropped) =
            presses(logged, self.directions.is_some(), self.corpus.is_some_and(|it| it.has_phantoms));
        tally.dropped = dropped;
        let Some(first) = presses.iter().min_by_key(|press| press.key.press_us).copied() else {
            return Ok((None, tally));
        };

        let first_us = first.key.press_us;
        let on_calendar = Start::at(first_us, self.times.dates_are_utc != Some(false));
        let origin_us =
            if !self.is_native && (on_calendar.is_some() || self.times.dates_are_utc.is_some()) { first_us } else { 0 };
        let stated = self
            .utc
            .as_ref()
            .map(|utc| utc.us[first.row])
            .filter(|us| !us.is_nan())
            .and_then(|us| Start::at(us as i64, true));
        let started = stated.or(on_calendar).map(|start| start.before(first_us - origin_us));
        presses.iter_mut().for_each(|press| press.key = press.key.shifted(-origin_us));
        let mut marked: Vec<_> =
            presses.iter().filter(|_| excluded.exists()).map(|it| (it.key.press_us, excluded.flag(it.row))).collect();
        marked.sort_unstable();

        let (recording, own_clocks) = arrange(presses, &tags).map_err(|it| explain(it, table, &participant))?;
        tally.own_clocks = usize::from(own_clocks);
        require!(
            !own_clocks || marked.iter().all(|it| !it.1),
            "In {}, time starts again in each block, so the `excluded` rows cannot be placed. Remove that column.",
            table.title()
        );
        let exclusion = |run: &[(i64, bool)]| Exclusion {
            span_us: (run.len() < marked.len()).then(|| (run[0].0, run[run.len() - 1].0)),
            reason: "marked in the imported table".to_owned(),
        };
        let exclusions = marked.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1).map(exclusion).collect();
        let provenance = Provenance {
            simulated: simulated.exists() && rows.iter().any(|row| simulated.flag(row.0)),
            started: started.filter(|_| !own_clocks),
        };
        let resumed = resumed.flag(first.row);
        Ok((Some((Session { exclusions, resumed, ..Session::new(participant, name, recording) }, provenance)), tally))
    }
}

fn explain(trouble: Trouble, table: &Table, participant: &ParticipantId) -> Error {
    let file = table.title();
    match trouble {
        Trouble::ClockRestarts { row } => refusal!(
            "{} goes back in time and overlaps the rows before it. If it starts another recording, give it its own `participant`, `session` or `block`. If rows were repeated, remove them.",
            table.place(row)
        ),
        Trouble::AbsurdPause { row } => {
            refusal!("{} has a time that lies years before the next. Correct it, or remove the row.", table.place(row))
        }
        Trouble::AbsurdSpeed { median_ms: 0.0 } => refusal!(
            "In {file}, most presses of {participant} have the same time as the one before. The clock is too coarse, or the rows are repeated. keylab needs fractions of a second."
        ),
        Trouble::AbsurdSpeed { median_ms } => Error::needs_option(
            format!("In {file}, {participant} would type a key every {median_ms} ms, which is no typing speed."),
            "If the times are in another unit, say so with --unit, or in the header: `press_s` or `press_us`.",
        ),
    }
}
