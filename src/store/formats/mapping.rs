//! Which column of a table of keys holds what, and in which unit.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::directions;
use super::units::{Unit, column_by_stem, reads_as};
use crate::error::{refusal, require};
use crate::store::Table;
use crate::store::table::folded;
use crate::words::{did_you_mean, list};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    Participant,
    Session,
    Block,
    Condition,
    Time,
    Release,
    Hold,
    Interval,
    Flight,
    Direction,
    Key,
    KeyClass,
}

/// Each role's name, its meaning, and what tables call it, the likeliest first.
const ROLES: [(Role, &str, &str, &str); 12] = [
    (
        Role::Participant,
        "participant",
        "Who typed. Without it, the file's name.",
        "participant participantid subject subjectid subjectnr subj sub user userid username person personid pid proband workerid prolificpid prolificid participantcode ppt pp vp typist writer student respondent id",
    ),
    (Role::Session, "session", "One sitting.", "session sessionid sessionindex sessionnumber ses sitting visit"),
    (
        Role::Block,
        "block",
        "A stretch that no window crosses.",
        "block blockid blocknumber testsectionid trial trialid trialnumber trialindex sentenceid",
    ),
    (Role::Condition, "condition", "What a block is labelled by.", "condition cond trialtype"),
    (
        Role::Time,
        "time",
        "When the key went down or, with a direction, when the event happened.",
        "press presstime presstimestamp pressedat pressed downtime tdown keydown keydowntime down timedown onset timestamp time eventtime datetime ts t elapsed elapsedtime timeelapsed unixtime starttime start",
    ),
    (
        Role::Release,
        "release",
        "When the key came up.",
        "release releasetime releasetimestamp releasedat released uptime tup keyup keyuptime up timeup offset endtime end",
    ),
    (Role::Hold, "hold", "How long the key was down.", "hold holdtime holdduration dwell dwelltime duration"),
    (
        Role::Interval,
        "interval",
        "The time since the previous press.",
        "iki ikis interval intervals interkeyinterval interkeystrokeinterval ddtime downdown",
    ),
    (Role::Flight, "flight", "The time since the previous release.", "flight flighttime udtime updown"),
    (
        Role::Direction,
        "direction",
        "Whether the row is a key going down or up.",
        "direction eventtype event action type state keystate isdown ispressed pressed",
    ),
    (
        Role::Key,
        "key",
        "Gives the key's class, pairs downs with ups and shows auto-repeat. It is never stored.",
        "key keyname downevent keysym keycode code which vk char character letter",
    ),
    (Role::KeyClass, "key-class", "One of keylab's seven classes.", "keyclass"),
];

impl Role {
    pub const ALL: [Self; 12] = {
        let (mut all, mut place) = ([Self::Time; 12], 0);
        while place < all.len() {
            all[place] = ROLES[place].0;
            place += 1;
        }
        all
    };

    pub fn name(self) -> &'static str {
        ROLES[self as usize].1
    }

    pub fn meaning(self) -> &'static str {
        ROLES[self as usize].2
    }

    pub fn has_unit(self) -> bool {
        (Self::Time..=Self::Flight).contains(&self)
    }
}

/// A unit that is missing is found from the values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mapping {
    /// A checksum of the header that it was made for. It is used by itself on tables with the same.
    pub header: u32,
    pub columns: BTreeMap<Role, String>,
    pub units: BTreeMap<Role, Unit>,
}

impl Mapping {
    pub(super) fn header_of(table: &Table) -> u32 {
        let mut names: Vec<String> =
            table.names().iter().map(|name| folded(name)).filter(|name| !name.is_empty()).collect();
        names.sort();
        crc32fast::hash(names.join(",").as_bytes())
    }

    pub(super) fn guess(table: &Table) -> Result<Self> {
        let mut mapping = Self { header: Self::header_of(table), ..Self::default() };
        // The direction goes first, as `pressed` can be that or a time.
        for (role, _, _, stems) in std::iter::once(ROLES[Role::Direction as usize]).chain(ROLES) {
            let suits = |column: usize, stem: &str| {
                let is_free = !mapping.columns.values().any(|name| *name == table.names()[column]);
                let is_rare = |most: usize| {
                    let cells = table.sample(column);
                    cells.iter().collect::<BTreeSet<_>>().len() * most <= cells.len().max(most)
                };
                is_free
                    && match (role, stem) {
                        (Role::Direction, _) => directions::are_in(
                            table,
                            column,
                            stem != "type" || table.sample(column).iter().all(|it| it.len() > 1),
                            None,
                        ),
                        // These may number the rows.
                        (Role::Participant, "id") => is_rare(10),
                        (Role::Block, _) if stem.starts_with("trial") => is_rare(3),
                        _ => true,
                    }
            };
            if let Some((column, unit)) = column_by_stem(table, stems, suits)?.filter(|_| !mapping.has(role)) {
                mapping.columns.insert(role, table.names()[column].clone());
                mapping.units.extend(unit.filter(|_| role.has_unit()).map(|unit| (role, unit)));
            }
        }
        mapping.guess_by_values(table)?;
        let is_used = |role: Role| match role {
            Role::Release => !mapping.has(Role::Direction),
            Role::Hold => !mapping.has(Role::Direction) && !mapping.has(Role::Release),
            Role::Flight => !mapping.has(Role::Interval),
            _ => true,
        };
        let unused: Vec<Role> = Role::ALL.into_iter().filter(|&role| !is_used(role)).collect();
        unused.into_iter().for_each(|role| mapping.set(role, None));
        Ok(mapping)
    }

    fn unused<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = usize> + 'a {
        (0..table.names().len().min(100))
            .filter(|&column| !self.columns.values().any(|name| *name == table.names()[column]))
    }

    /// Ups that were taken for presses would double the speed, so keys and directions are found under any name.
    fn guess_by_values(&mut self, table: &Table) -> Result<()> {
        let holds_keys = |&column: &usize| {
            let cells = table.sample(column);
            let letters: Vec<&String> =
                cells.iter().filter(|it| it.chars().count() == 1 && it.starts_with(char::is_alphabetic)).collect();
            3 * letters.len() > cells.len() && letters.into_iter().collect::<BTreeSet<_>>().len() >= 8
        };
        if let Some(column) =
            (!self.has(Role::Key) && !self.has(Role::KeyClass)).then(|| self.unused(table).find(holds_keys)).flatten()
        {
            self.set(Role::Key, Some(&table.names()[column]));
        }
        let (keys, is_open) = (
            self.column(table, Role::Key)?,
            [Role::Direction, Role::Release, Role::Hold, Role::KeyClass].iter().all(|&role| !self.has(role)),
        );
        if let Some(column) =
            is_open.then(|| self.unused(table).find(|&column| directions::are_in(table, column, false, keys))).flatten()
        {
            self.set(Role::Direction, Some(&table.names()[column]));
        }
        Ok(())
    }

    /// An unused column with one value after another for many rows, as one of people has.
    pub(super) fn possible_people(&self, table: &Table) -> Option<usize> {
        self.unused(table).find(|&column| {
            let Ok(cells) = table.text(column) else { return false };
            let mut runs: Vec<&str> = Vec::new();
            let is_calm = cells.iter().flatten().all(|cell| {
                runs.extend((runs.last() != Some(&cell)).then_some(cell));
                50 * runs.len() <= cells.len()
            });
            is_calm
                && runs.len() > 1
                && runs.iter().collect::<BTreeSet<_>>().len() == runs.len()
                && runs.iter().all(|it| !it.trim().is_empty())
        })
    }

    pub fn has(&self, role: Role) -> bool {
        self.columns.contains_key(&role)
    }

    /// Takes the unit from the column's name, where that ends in one.
    pub fn set(&mut self, role: Role, column: Option<&str>) {
        self.columns.remove(&role);
        self.units.remove(&role);
        if let Some(name) = column {
            let stem =
                name.trim_end_matches([')', ']']).rsplit_once(|it: char| !it.is_alphanumeric()).map(|it| folded(it.0));
            self.units.extend(
                stem.and_then(|stem| reads_as(name, &stem)?).filter(|_| role.has_unit()).map(|unit| (role, unit)),
            );
            self.columns.insert(role, name.to_owned());
        }
    }

    pub(super) fn column(&self, table: &Table, role: Role) -> Result<Option<usize>> {
        let find = |name: &String| {
            table.find(&[name])?.ok_or_else(|| {
                let hint = did_you_mean(name, table.names().iter().map(String::as_str));
                refusal!(
                    "{} has no column `{name}` for the {}.{hint} Its columns are {}.",
                    table.title(),
                    role.name(),
                    list(table.names())
                )
            })
        };
        self.columns.get(&role).map(find).transpose()
    }

    pub(super) fn is_of_keys(&self) -> bool {
        [Role::Time, Role::Interval, Role::Flight].into_iter().any(|role| self.has(role))
    }

    pub(super) fn check(&self, table: &Table) -> Result<()> {
        let file = table.title();
        let lacks = |what: &str, advice: &str| Err(Error::needs_option(format!("{file} has {what}."), advice));
        if !self.is_of_keys() {
            return lacks(
                "no column that keylab knows for the time of a press, such as `press_ms`, or for intervals, nor the `start` and `end` of conditions",
                "Name one: --column time=NAME.",
            );
        }
        if !self.has(Role::Time) && self.has(Role::Direction) {
            return lacks("a row for each down and up, and no column for their time", "Name one: --column time=NAME.");
        }
        if ![Role::Time, Role::Interval, Role::Hold].into_iter().any(|role| self.has(role)) {
            return lacks(
                "flight times alone, which may run from the previous release or the previous press",
                &format!("If from the press, say so: --column interval={}.", self.columns[&Role::Flight]),
            );
        }
        let key = self.columns.get(&Role::Key);
        require!(
            key.is_none() || self.columns.values().filter(|name| Some(*name) == key).count() == 1,
            "In {file}, the column of keys was given a second role. It is never stored, so it can have no other."
        );
        Ok(())
    }

    /// "time from `t` in ms, key from `k`".
    pub fn in_words(&self) -> String {
        let part = |(role, name): (&Role, &String)| {
            format!(
                "{} from `{name}`{}",
                role.name(),
                self.units.get(role).map(|unit| format!(" in {}", unit.name())).unwrap_or_default()
            )
        };
        list(self.columns.iter().map(part))
    }
}
