//! The rows of each table that an export has, person by person.

use std::collections::HashMap;

use polars::prelude::*;

use super::ExportOptions;
use super::rows::unbuilt;
use crate::evaluate::Question;
use crate::features::{FeatureSet, Windowing};
use crate::label::Strategy;
use crate::store::formats::tidy::{self, ExtraColumns};
use crate::store::formats::{feature_table, pointer_table};
use crate::store::{Catalogue, Project, SessionEntry};
use crate::timing::{Intervals, Recording, Session};
use crate::workflow::inputs_digest;
use crate::{Progress, Result};

/// All of an analysis's, and the rows of each person's session.
type Scores = (DataFrame, HashMap<(String, String), Vec<IdxSize>>);

/// Those from `sessions` on are worked out, or span sessions.
pub(super) const TABLES: [&str; 11] = [
    "events",
    "pointer",
    "ratings",
    "answers",
    "questionnaire",
    "blocks",
    "notes",
    "sessions",
    "features",
    "labels",
    "scores",
];
pub(super) const RECORDED: usize = 7;

pub(super) struct Person<'a> {
    /// As it is written.
    pub id: String,
    pub entries: Vec<&'a SessionEntry>,
}

impl Person<'_> {
    /// Whether the session resumes the one before it in the table of events, where a session without keys has no row.
    fn resumes_typing(&self, place: usize) -> bool {
        let previous = self.entries[..place].iter().rposition(|it| it.file.keys > 0);
        previous.is_some_and(|it| self.entries[it + 1..=place].iter().all(|it| it.file.header.is_resumed()))
    }
}

pub(super) struct Export<'a> {
    pub project: &'a Project,
    pub catalogue: &'a Catalogue,
    pub options: ExportOptions,
    pub people: Vec<Person<'a>>,
    pub extra: ExtraColumns,
    pub scores: Option<Scores>,
    pub progress: &'a Progress,
}

/// That of the features and the labels: the Labels pane's.
pub(super) fn windowing(project: &Project) -> Windowing {
    let settings = &project.settings.analysis;
    if settings.question == Question::Load { settings.windowing } else { Windowing::default() }
}

impl Export<'_> {
    pub fn has(&self, table: &str, entry: &SessionEntry) -> bool {
        let marks = &entry.file.marks;
        match table {
            "events" | "features" | "labels" => entry.file.keys > 0,
            "pointer" => entry.file.pointer_events > 0,
            "ratings" => !marks.prompts.is_empty(),
            "answers" => !marks.answers.is_empty(),
            "questionnaire" => !marks.responses.is_empty(),
            "notes" => !marks.notes.is_empty() && !self.options.anonymous,
            "scores" => self.scores.is_some(),
            _ => true,
        }
    }

    pub fn session_name(&self, person: &Person<'_>, place: usize) -> String {
        if self.options.anonymous { (place + 1).to_string() } else { person.entries[place].name().to_owned() }
    }

    /// The rows of each session that has any, with its place.
    pub fn frames(&self, table: &str, person: &Person<'_>) -> Result<Vec<(usize, DataFrame)>> {
        self.progress.step()?;
        let needs_events = ["events", "pointer", "features", "labels"].contains(&table)
            && person.entries.iter().any(|it| self.has(table, it));
        let marks_alone = |it: &SessionEntry| {
            Session::new(
                it.participant.clone(),
                it.name().to_owned(),
                Recording { marks: it.file.marks.clone(), ..Recording::default() },
            )
        };
        let sessions = person
            .entries
            .iter()
            .map(|it| if needs_events { it.load() } else { Ok(marks_alone(it)) })
            .collect::<Result<Vec<_>>>()?;
        let frame = |place: usize| {
            let (entry, mut frame) = (person.entries[place], self.frame(table, person, &sessions, place)?);
            if self.extra.simulated {
                tidy::mark_simulated(&mut frame, entry.file.header.is_simulated())?;
            }
            if self.options.anonymous {
                tidy::disguise(
                    &mut frame,
                    [&person.id, &self.session_name(person, place)],
                    entry.file.marks.span_us().0,
                )?;
            }
            Ok((place, frame))
        };
        let frames = (0..sessions.len())
            .filter(|&place| self.has(table, person.entries[place]))
            .map(frame)
            .collect::<PolarsResult<Vec<_>>>();
        Ok(frames.map_err(unbuilt)?.into_iter().filter(|it| it.1.height() > 0).collect())
    }

    fn frame(&self, table: &str, person: &Person<'_>, sessions: &[Session], place: usize) -> PolarsResult<DataFrame> {
        let (entry, session, settings) = (person.entries[place], &sessions[place], &self.project.settings.analysis);
        let windowing = windowing(self.project);
        match (table, &self.scores) {
            ("events", _) => tidy::events(entry, session, person.resumes_typing(place), self.extra),
            ("pointer", _) => pointer_table::to_frame(session),
            ("ratings", _) => tidy::ratings(session),
            ("answers", _) => tidy::answers(session),
            ("questionnaire", _) => tidy::questionnaire(session),
            ("blocks", _) => tidy::blocks(session),
            ("notes", _) => tidy::notes(session),
            ("features", _) => feature_table::of_keys(session, FeatureSet::Rhythm, windowing),
            ("labels", _) => {
                let (windows, mut labelling) = (
                    windowing.windows(&Intervals::of(&session.recording, &windowing.intervals)),
                    settings.labelling.clone(),
                );
                labelling.assume_usual_conditions(
                    &entry.file.marks.blocks.iter().filter_map(|it| it.condition.clone()).collect::<Vec<_>>(),
                );
                let spans = Strategy::ALL.into_iter().flat_map(|strategy| {
                    labelling
                        .by(strategy)
                        .spans(sessions, place, &windows)
                        .into_iter()
                        .map(move |span| (strategy, span))
                });
                tidy::labels(session, &spans.collect::<Vec<_>>())
            }
            ("scores", Some((all, rows))) => {
                let own =
                    rows.get(&(entry.participant.to_string(), entry.name().to_owned())).map_or(&[][..], Vec::as_slice);
                all.take(&IdxCa::from_slice(PlSmallStr::EMPTY, own))
            }
            _ => tidy::sessions(entry, session, self.group(entry), self.options.utc),
        }
    }

    pub fn group(&self, entry: &SessionEntry) -> Option<&str> {
        self.catalogue.participant(&entry.participant)?.group.as_deref()
    }
}

/// Scores of load, as those of the other questions are of other people's typing too.
pub(super) fn newest_scores(
    project: &Project,
    catalogue: &Catalogue,
    notes: &mut Vec<String>,
) -> Result<Option<Scores>> {
    let (names, inputs) = (project.analysis_names()?, inputs_digest(catalogue));
    let suits = |name: &&String| {
        project.load_record(name).is_ok_and(|it| it.inputs == inputs && it.settings.question == Question::Load)
    };
    let Some(name) = names.iter().rfind(suits) else {
        notes.push("There are no scores, as no analysis of load is of the sessions as they now are.".to_owned());
        return Ok(None);
    };
    let frame = match project.load_analysis(name).and_then(|analysis| project.all_scores(&analysis)) {
        Ok(frame) => frame,
        Err(error) => {
            notes.push(format!("There are no scores. {error}"));
            return Ok(None);
        }
    };
    notes.push(format!("The scores are those of {name}."));
    let [people, sessions] =
        ["participant", "session"].map(|name| frame.column(name).and_then(Column::str).map_err(unbuilt));
    let mut own = HashMap::<_, Vec<IdxSize>>::new();
    people?.iter().zip(sessions?.iter()).zip(0..).for_each(|(names, row)| own.entry(names).or_default().push(row));
    let rows =
        own.into_iter().filter_map(|((person, session), own)| Some(((person?.to_owned(), session?.to_owned()), own)));
    let rows = rows.collect();
    Ok(Some((frame, rows)))
}
