//! An analysis's `scores.parquet`: one row for each detector and test window, in the order of its result.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor};
use std::path::{Path, PathBuf};

use polars::io::mmap::MmapBytesReader;
use polars::prelude::*;
use rayon::prelude::*;

use super::panics::contained;
use super::{Analysis, Project};
use crate::error::{FileContext, refusal};
use crate::evaluate::{Comparison, PersonResult, Scored};
use crate::timing::{Micros, ParticipantId, millis};
use crate::{Error, Result};

pub(super) const SCORES_FILE: &str = "scores.parquet";
/// Small enough that one person's scores are read without the rest.
const PEOPLE_PER_ROW_GROUP: usize = 200;

/// One test window's score.
#[derive(Clone, Debug, PartialEq)]
pub struct ScoreRow {
    pub session: Arc<str>,
    pub span_us: (Micros, Micros),
    pub score: f64,
    pub threshold: Option<f64>,
}

pub(super) fn encode(comparison: &Comparison) -> PolarsResult<Vec<u8>> {
    let settings = &comparison.settings;
    let frame = |detector: &str, scored: &[Scored]| {
        let rows = || {
            scored.iter().flat_map(|part| {
                let person = &comparison.people[part.pick.person];
                part.pick.samples.iter().map(move |&sample| (person, &person.samples[sample]))
            })
        };
        let thresholds = scored.iter().flat_map(|part| {
            std::iter::repeat_n(part.held_out.threshold(settings.false_alarm_rate), part.scores.len())
        });
        df![
            "detector" => rows().map(|_| detector).collect::<Vec<_>>(),
            "participant" => rows().map(|(person, _)| person.id.as_str()).collect::<Vec<_>>(),
            "session" => rows().map(|(person, sample)| person.sessions[sample.session].as_str()).collect::<Vec<_>>(),
            "start_ms" => rows().map(|(_, sample)| millis(sample.start_us)).collect::<Vec<_>>(),
            "end_ms" => rows().map(|(_, sample)| millis(sample.end_us)).collect::<Vec<_>>(),
            "label" => rows().map(|(_, sample)| settings.class_name(sample.label)).collect::<Vec<_>>(),
            "score" => scored.iter().flat_map(|part| &part.scores).copied().collect::<Vec<_>>(),
            "threshold" => thresholds.collect::<Vec<_>>(),
        ]
    };
    let by_detector = settings.detectors.iter().zip(&comparison.scores);
    let groups: Vec<_> =
        by_detector.flat_map(|(name, scored)| scored.chunks(PEOPLE_PER_ROW_GROUP).map(move |it| (name, it))).collect();
    let mut bytes = Vec::new();
    let writer = ParquetWriter::new(&mut bytes).with_compression(ParquetCompression::Snappy);
    let mut writer = writer.batched(frame("", &[])?.schema())?;
    for groups in groups.chunks(2 * rayon::current_num_threads()) {
        let frames: Vec<_> = groups.par_iter().map(|(name, scored)| frame(name, scored)).collect();
        frames.into_iter().try_for_each(|frame| writer.write_batch(&frame?))?;
    }
    writer.finish()?;
    drop(writer);
    Ok(bytes)
}

fn damaged(path: &Path) -> Error {
    refusal!("{} is damaged. Run the analysis again.", path.display())
}

fn checksum(path: &Path) -> io::Result<u32> {
    let (mut file, mut hasher) = (BufReader::with_capacity(1 << 20, File::open(path)?), crc32fast::Hasher::new());
    while let bytes @ [_, ..] = file.fill_buf()? {
        let length = bytes.len();
        hasher.update(bytes);
        file.consume(length);
    }
    Ok(hasher.finalize())
}

fn read_rows(source: impl MmapBytesReader, rows: Option<(usize, usize)>) -> Option<DataFrame> {
    let mut frame = contained(|| ParquetReader::new(source).with_slice(rows).finish())?.ok()?;
    frame.rechunk_mut();
    Some(frame)
}

impl Project {
    fn scores_path(&self, analysis: &Analysis) -> PathBuf {
        self.analysis_folder(&analysis.name).join(SCORES_FILE)
    }

    /// `rows` are an offset and a length. Parquet notices little damage by itself, so the checksum comes first.
    fn read_scores(&self, analysis: &Analysis, rows: Option<(usize, usize)>) -> Result<DataFrame> {
        let path = self.scores_path(analysis);
        let frame = match (&analysis.scores, analysis.record.scores_checksum) {
            (Some(bytes), _) => read_rows(Cursor::new(Arc::clone(bytes)), rows),
            (None, Some(expected)) if checksum(&path).while_trying("read", &path)? != expected => None,
            (None, _) => read_rows(File::open(&path).while_trying("read", &path)?, rows),
        };
        frame.ok_or_else(|| damaged(&path))
    }

    /// The whole table, for an export.
    pub fn all_scores(&self, analysis: &Analysis) -> Result<DataFrame> {
        self.read_scores(analysis, None)
    }

    /// One detector's scores for one person, or for all who are in its result, in their order.
    pub fn load_scores(
        &self,
        analysis: &Analysis,
        detector: &str,
        of: Option<&ParticipantId>,
    ) -> Result<Vec<ScoreRow>> {
        let windows = |person: &PersonResult| person.rest_windows + person.load_windows;
        let all = analysis.result.detectors.iter().flat_map(|it| it.participants.iter().map(move |one| (it, one)));
        let (mut offset, mut people) = (0, Vec::new());
        for (result, person) in all {
            if result.name == detector && of.is_none_or(|id| *id == person.id) {
                people.push(person);
            } else if people.is_empty() {
                offset += windows(person);
            }
        }
        let ids: Vec<&ParticipantId> = people.iter().flat_map(|it| std::iter::repeat_n(&it.id, windows(it))).collect();
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let rows = decode(&self.read_scores(analysis, Some((offset, ids.len())))?, &ids).ok();
        rows.filter(|rows| rows.len() == ids.len()).ok_or_else(|| damaged(&self.scores_path(analysis)))
    }
}

/// Gives fewer rows than `ids` where the file holds something else.
fn decode(frame: &DataFrame, ids: &[&ParticipantId]) -> PolarsResult<Vec<ScoreRow>> {
    let (people, sessions) = (frame.column("participant")?.str()?, frame.column("session")?.str()?);
    let number = |name: &str| frame.column(name).and_then(Column::f64);
    let (starts, ends, scores, thresholds) =
        (number("start_ms")?, number("end_ms")?, number("score")?, number("threshold")?);
    let mut session: Arc<str> = Arc::default();
    let rows = ids.iter().take(frame.height()).enumerate().filter_map(|(row, &id)| {
        people.get(row).filter(|found| *found == id.as_str())?;
        if *session != *sessions.get(row)? {
            session = sessions.get(row)?.into();
        }
        let time_us = |column: &Float64Chunked| Some((column.get(row)? * 1e3).round() as Micros);
        Some(ScoreRow {
            session: Arc::clone(&session),
            span_us: (time_us(starts)?, time_us(ends)?),
            score: scores.get(row)?,
            threshold: thresholds.get(row),
        })
    });
    Ok(rows.collect())
}
