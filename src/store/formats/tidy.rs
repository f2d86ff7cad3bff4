//! One session as rows of the tables that keylab exports. `import` reads the events and the ratings back.

use polars::prelude::*;

use super::Start;
use crate::label::{LabelledSpan, Strategy};
use crate::store::SessionEntry;
use crate::timing::{
    AnswerKind, Block, BlockKind, Instrument, KeyClass, Micros, Outcome, Prompt, Rating, Session, Tlx, millis,
};

/// Columns beyond the usual seven, written only for projects that need them.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExtraColumns {
    after_gap: bool,
    block_kind: bool,
    common_pair: bool,
    excluded: bool,
    resumed: bool,
    pub simulated: bool,
    pub utc: bool,
}

impl ExtraColumns {
    pub fn needed_by<'a>(entries: impl Iterator<Item = &'a SessionEntry> + Clone, utc: bool) -> Self {
        let any = |is: fn(&SessionEntry) -> bool| entries.clone().any(is);
        Self {
            after_gap: any(|entry| !entry.file.marks.gaps.is_empty()),
            block_kind: any(|entry| entry.file.marks.blocks.iter().any(|block| block.kind != BlockKind::Task)),
            common_pair: any(|entry| entry.file.has_pairs),
            excluded: any(|entry| !entry.exclusions.is_empty()),
            resumed: any(|entry| entry.file.header.is_resumed()),
            simulated: any(|entry| entry.file.header.is_simulated()),
            utc,
        }
    }
}

fn column<T, V>(name: &str, rows: impl IntoIterator<Item = T>, cell: impl FnMut(T) -> V) -> Column
where
    Series: NamedFrom<Vec<V>, [V]>,
{
    Column::new(name.into(), rows.into_iter().map(cell).collect::<Vec<V>>())
}

/// Puts the participant and the session before the columns.
fn frame(session: &Session, columns: Vec<Column>) -> PolarsResult<DataFrame> {
    let rows = columns[0].len();
    let names = [("participant", session.participant.as_str()), ("session", &session.name)]
        .map(|(name, value)| column(name, 0..rows, |_| value));
    DataFrame::new(rows, names.into_iter().chain(columns).collect())
}

/// Nothing where the start is unknown, or is a local time.
pub fn utc(started: Option<Start>, at_us: Micros) -> Option<String> {
    let start = started.filter(|start| start.is_utc)?;
    jiff::Timestamp::from_microsecond(start.unix_us + at_us).ok().map(|time| format!("{time:.6}"))
}

pub fn events(entry: &SessionEntry, session: &Session, resumed: bool, extra: ExtraColumns) -> PolarsResult<DataFrame> {
    let (keys, marks, header) = (&session.recording.keys, &session.recording.marks, &entry.file.header);
    let blocks: Vec<&Block> = marks.blocks.iter().flat_map(|block| block.keys.clone().map(move |_| block)).collect();
    let after_gap = |key: usize| key > 0 && marks.has_gap_between(keys[key - 1].press_us, keys[key].press_us);
    let columns = [
        Some(column("block", &blocks, |block| Some(block.name.as_str()).filter(|name| !name.is_empty()))),
        Some(column("condition", &blocks, |block| block.condition.as_deref())),
        Some(column("press_ms", keys, |key| millis(key.press_us))),
        Some(column("release_ms", keys, |key| key.release_us.map(millis))),
        Some(column("key_class", keys, |key| key.class.map(KeyClass::name))),
        extra.after_gap.then(|| column("after_gap", 0..keys.len(), after_gap)),
        extra.block_kind.then(|| column("block_kind", &blocks, |block| block.kind.name())),
        extra.common_pair.then(|| column("common_pair", keys, |key| key.common_pair)),
        extra.excluded.then(|| column("excluded", keys, |key| !session.keeps((key.press_us, key.press_us)))),
        extra.resumed.then(|| column("resumed", keys, |_| resumed)),
        extra.utc.then(|| column("press_utc", keys, |key| utc(header.started(), key.press_us))),
        extra.simulated.then(|| column("simulated", keys, |_| header.is_simulated())),
    ];
    frame(session, columns.into_iter().flatten().collect())
}

pub fn sessions(
    entry: &SessionEntry,
    session: &Session,
    group: Option<&str>,
    with_utc: bool,
) -> PolarsResult<DataFrame> {
    let file = [&entry.file];
    let mut columns = vec![
        column("group", file, |_| group),
        column("keys", file, |it| it.keys as i64),
        column("seconds", file, |it| it.seconds()),
        column("interrupted", file, |it| it.interrupted),
        column("resumed", file, |it| it.header.is_resumed()),
        column("excluded", file, |_| entry.is_excluded()),
    ];
    columns.extend(with_utc.then(|| column("started_utc", file, |it| utc(it.header.started(), it.marks.span_us().0))));
    frame(session, columns)
}

pub fn ratings(session: &Session) -> PolarsResult<DataFrame> {
    let prompts = &session.recording.marks.prompts;
    let form = |it: &Prompt| if let Some(Rating::Tlx(form)) = it.rating() { Some(form) } else { None };
    let score = |instrument: Instrument| move |it: &Prompt| it.score().filter(|_| it.instrument == instrument);
    let outcome = |it: &Prompt| match it.outcome {
        Outcome::Answered(_) => "answered",
        Outcome::Skipped => "skipped",
        Outcome::Missed => "missed",
    };
    let mut columns = vec![
        column("time_ms", prompts, |it| millis(it.at_us())),
        column("period_ms", prompts, |it| it.period_us.map(millis)),
        column("instrument", prompts, |it| if it.instrument == Instrument::Tlx { "tlx" } else { "sleepiness" }),
        column("outcome", prompts, outcome),
        column("workload", prompts, score(Instrument::Tlx)),
        column("sleepiness", prompts, score(Instrument::Sleepiness)),
    ];
    let scales = || Tlx::SCALES.into_iter().enumerate();
    columns.extend(scales().map(|(place, name)| column(name, prompts, |it| Some(i64::from(form(it)?.ratings[place])))));
    columns.extend(scales().map(|(place, name)| {
        column(&format!("{name}_weight"), prompts, |it| Some(i64::from(form(it)?.weights?[place])))
    }));
    frame(session, columns)
}

pub fn answers(session: &Session) -> PolarsResult<DataFrame> {
    let answers = &session.recording.marks.answers;
    let kind = |kind: AnswerKind| match kind {
        AnswerKind::Spoken => "spoken",
        AnswerKind::Typed => "typed",
        AnswerKind::Copied => "copied",
    };
    let columns = vec![
        column("time_ms", answers, |it| millis(it.at_us)),
        column("asked_ms", answers, |it| it.asked_us.map(millis)),
        column("kind", answers, |it| kind(it.kind)),
        column("expected", answers, |it| i64::from(it.expected)),
        column("given", answers, |it| it.given.map(i64::from)),
        column("correct", answers, |it| it.correct),
    ];
    frame(session, columns)
}

pub fn blocks(session: &Session) -> PolarsResult<DataFrame> {
    let marks = &session.recording.marks;
    let columns = vec![
        column("block", &marks.blocks, |it| Some(it.name.as_str()).filter(|name| !name.is_empty())),
        column("condition", &marks.blocks, |it| it.condition.as_deref()),
        column("block_kind", &marks.blocks, |it| it.kind.name()),
        column("start_ms", &marks.blocks, |it| millis(it.start_us)),
        column("end_ms", &marks.blocks, |it| millis(it.end_us)),
        column("copy_error", &marks.blocks, |it| it.copy_error),
        column("correct_answers", &marks.blocks, |it| marks.answer_totals(it).map(|it| i64::from(it.correct))),
        column("wrong_answers", &marks.blocks, |it| marks.answer_totals(it).map(|it| i64::from(it.wrong))),
    ];
    frame(session, columns)
}

pub fn questionnaire(session: &Session) -> PolarsResult<DataFrame> {
    let all = &session.recording.marks.responses;
    frame(
        session,
        vec![
            column("time_ms", all, |it| millis(it.at_us)),
            column("question", all, |it| it.question.as_str()),
            column("response", all, |it| it.value.as_str()),
        ],
    )
}

pub fn notes(session: &Session) -> PolarsResult<DataFrame> {
    let all = &session.recording.marks.notes;
    frame(session, vec![column("time_ms", all, |it| millis(it.at_us)), column("note", all, |it| it.text.as_str())])
}

/// Each span with its strategy.
pub fn labels(session: &Session, spans: &[(Strategy, LabelledSpan)]) -> PolarsResult<DataFrame> {
    let columns = vec![
        column("strategy", spans, |it| it.0.name()),
        column("start_ms", spans, |it| millis(it.1.span_us.0)),
        column("end_ms", spans, |it| millis(it.1.span_us.1)),
        column("label", spans, |it| it.0.class_name(it.1.label)),
    ];
    frame(session, columns)
}

pub fn mark_simulated(frame: &mut DataFrame, is_simulated: bool) -> PolarsResult<()> {
    frame.with_column(column("simulated", 0..frame.height(), |_| is_simulated)).map(drop)
}

/// Gives the rows other names, and moves their times back by `origin_us`.
pub fn disguise(frame: &mut DataFrame, names: [&str; 2], origin_us: Micros) -> PolarsResult<()> {
    for (name, value) in ["participant", "session"].into_iter().zip(names) {
        frame.with_column(column(name, 0..frame.height(), |_| value))?;
    }
    for name in ["press_ms", "release_ms", "time_ms", "asked_ms", "start_ms", "end_ms"] {
        if let Ok(times) = frame.column(name).and_then(Column::f64) {
            let moved = column(name, times.iter(), |ms| ms.map(|ms| millis((ms * 1e3).round() as Micros - origin_us)));
            frame.with_column(moved)?;
        }
    }
    Ok(())
}
