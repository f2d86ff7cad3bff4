//! The tables whose layout is known, so that nothing about them needs to be guessed.

use super::mapping::{Mapping, Role};
use super::units::Unit::{self, Millis, Seconds};
use crate::Result;
use crate::store::Table;

pub(super) struct Corpus {
    pub name: &'static str,
    /// Columns that it has beside those that are read.
    marks: &'static [&'static str],
    columns: &'static [(Role, &'static str, Option<Unit>)],
    /// What its column of directions has for a down.
    pub down: Option<&'static str>,
    pub has_phantoms: bool,
    /// Its times already count from the start of a session.
    pub keeps_clock: bool,
}

const PLAIN: Corpus =
    Corpus { name: "", marks: &[], columns: &[], down: None, has_phantoms: false, keeps_clock: false };

static CORPORA: &[Corpus] = &[
    Corpus {
        name: "a raw KLiCKe log",
        marks: &["UpEvent"],
        columns: &[
            (Role::Time, "DownTime", Some(Millis)),
            (Role::Release, "UpTime", Some(Millis)),
            (Role::Key, "DownEvent", None),
        ],
        ..PLAIN
    },
    Corpus {
        name: "a raw BB-MAS log",
        marks: &["EID"],
        columns: &[(Role::Time, "time", Some(Millis)), (Role::Direction, "direction", None), (Role::Key, "key", None)],
        down: Some("0"),
        has_phantoms: true,
        ..PLAIN
    },
    Corpus {
        name: "an Aalto log",
        marks: &["PARTICIPANT_ID", "TEST_SECTION_ID"],
        columns: &[
            (Role::Time, "PRESS_TIME", Some(Millis)),
            (Role::Release, "RELEASE_TIME", Some(Millis)),
            (Role::Key, "KEYCODE", None),
        ],
        ..PLAIN
    },
    Corpus {
        name: "a log of flight times",
        columns: &[(Role::Time, "timestamp", None), (Role::Flight, "flight_time", None)],
        ..PLAIN
    },
    Corpus {
        name: "a log of intervals",
        columns: &[(Role::Time, "timestamp_s", Some(Seconds)), (Role::Interval, "iki_ms", Some(Millis))],
        ..PLAIN
    },
    Corpus {
        name: "BIDS events",
        keeps_clock: true,
        columns: &[
            (Role::Time, "onset", Some(Seconds)),
            (Role::Hold, "duration", Some(Seconds)),
            (Role::KeyClass, "key_class", None),
        ],
        ..PLAIN
    },
];

impl Corpus {
    /// Sets its columns in `mapping`, and leaves the others as they were guessed.
    pub fn recognise(table: &Table, mapping: &mut Mapping) -> Result<Option<&'static Self>> {
        let has = |name: &str| table.find(&[name]).is_ok_and(|column| column.is_some());
        let Some(corpus) =
            CORPORA.iter().find(|it| it.marks.iter().chain(it.columns.iter().map(|it| &it.1)).all(|name| has(name)))
        else {
            return Ok(None);
        };
        for &(role, name, unit) in corpus.columns {
            mapping.set(role, table.find(&[name])?.map(|column| table.names()[column].as_str()));
            mapping.units.extend(unit.map(|unit| (role, unit)));
        }
        Ok(Some(corpus))
    }
}
