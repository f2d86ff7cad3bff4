//! Adding finished sessions to a project, by import or simulation. Either succeeds whole or changes nothing.

use std::collections::HashSet;
use std::path::Path;

use rayon::prelude::*;

use crate::error::require;
use crate::simulate::Simulation;
use crate::store::{Catalogue, Incoming, Origin, Participant, Project, SessionEntry, Transaction};
use crate::timing::{Keystroke, ParticipantId, Recording, Session, micros};
use crate::words::{amount, count, list};
use crate::{Progress, Result};

/// What an import or a simulation brought into a project, and what it left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Added {
    pub people: usize,
    pub sessions: usize,
    pub keys: usize,
    pub pointer_events: usize,
    /// Sessions whose typing the same person already had in the project.
    pub known: Vec<String>,
    /// The first session that was added.
    pub first: Option<(ParticipantId, String)>,
    /// Spans of conditions, and ratings.
    pub annotations: [usize; 2],
    /// Sessions whose name was taken, by the name that they got.
    pub renamed: Vec<String>,
    pub notes: Vec<String>,
}

impl Added {
    /// What was read, and what was left out and why.
    pub fn sentences(&self, verb: &str) -> Vec<String> {
        let added = match self.sessions {
            0 if self.annotations != [0, 0] => String::new(),
            0 => "Nothing was added.".to_owned(),
            _ => format!(
                "{verb} {} in {} of {}.",
                amount(self.keys, self.pointer_events, "press"),
                count(self.sessions, "session"),
                count(self.people, "person")
            ),
        };
        let known = (!self.known.is_empty()).then(|| {
            format!(
                "Left out {} whose presses the project already has: {}.",
                count(self.known.len(), "session"),
                list(&self.known)
            )
        });
        let annotations: Vec<String> = self
            .annotations
            .into_iter()
            .zip(["condition", "rating"])
            .filter(|it| it.0 > 0)
            .map(|(number, noun)| count(number, noun))
            .collect();
        let annotations = (!annotations.is_empty()).then(|| format!("{verb} {}.", list(annotations)));
        let renamed = (!self.renamed.is_empty()).then(|| format!("Where a person already had another session of that name, a number was added: {}. Where two of them share typing, analyses use the longer. If they are of different people, erase the person and import each under an id of their own.", list(&self.renamed)));
        [Some(added).filter(|it| !it.is_empty()), annotations, known, renamed]
            .into_iter()
            .flatten()
            .chain(self.notes.clone())
            .collect()
    }

    pub(super) fn join(mut self, other: Self) -> Self {
        (self.people, self.sessions, self.keys) =
            (self.people + other.people, self.sessions + other.sessions, self.keys + other.keys);
        self.pointer_events += other.pointer_events;
        self.annotations = [0, 1].map(|it| self.annotations[it] + other.annotations[it]);
        self.first = self.first.or(other.first);
        self.known.extend(other.known);
        self.renamed.extend(other.renamed);
        self.notes.extend(other.notes);
        self
    }
}

/// Adds simulated people to the project at `root`, creating it if need be.
pub fn simulate(root: &Path, simulation: &Simulation, progress: &Progress) -> Result<Added> {
    simulation.check()?;
    let project = Project::open_or_create(root)?;
    let catalogue = project.catalogue()?;
    let clashes = |origin: &Origin| matches!(origin, Origin::Simulated(other) if other.seed == simulation.seed && Simulation { people: simulation.people, ..*other } != *simulation);
    require!(
        !catalogue.sessions.iter().any(|entry| clashes(&entry.file.header.origin)),
        "This project already holds a different simulation with seed {}. Use another seed, or another project.",
        simulation.seed
    );
    let person = |index: usize| {
        Ok(simulation
            .person(index)?
            .into_iter()
            .map(|session| Incoming::new(session, Origin::Simulated(*simulation)))
            .collect())
    };
    add_people(&project, (0..simulation.people).into_par_iter().map(person), progress)
}

pub(super) fn add_people(
    project: &Project,
    people: impl IndexedParallelIterator<Item = Result<Vec<Incoming>>>,
    progress: &Progress,
) -> Result<Added> {
    let transaction = project.begin()?;
    let added = stage_people(project, &transaction, &project.catalogue()?, people, progress)?;
    transaction.commit().map(|()| added)
}

pub(super) fn stage_people(
    project: &Project,
    transaction: &Transaction,
    catalogue: &Catalogue,
    people: impl IndexedParallelIterator<Item = Result<Vec<Incoming>>>,
    progress: &Progress,
) -> Result<Added> {
    progress.begin("Saving", people.len());
    let stage = |sessions: Result<Vec<_>>| {
        let added = stage_person(project, transaction, catalogue, sessions?)?;
        progress.step().map(|()| added)
    };
    people.map(stage).try_reduce(Added::default, |a, b| Ok(a.join(b)))
}

/// Whether they are the same presses, though a spreadsheet may have rounded their times.
pub(super) fn is_copy(entry: &SessionEntry, recording: &Recording) -> bool {
    const ROUNDING_US: i64 = 1000;
    let (keys, (start_us, end_us)) = (&recording.keys, recording.marks.span_us());
    let are_alike = |other: &[Keystroke]| {
        other
            .iter()
            .zip(keys)
            .all(|(a, b)| ((a.press_us - other[0].press_us) - (b.press_us - keys[0].press_us)).abs() <= ROUNDING_US)
    };
    let is_as_long = (micros(entry.file.seconds()) - (end_us - start_us)).abs() <= ROUNDING_US;
    keys.len() > 1
        && entry.file.keys == keys.len()
        && entry.file.pointer_events == recording.pointer.len()
        && is_as_long
        && entry.load().is_ok_and(|it| are_alike(&it.recording.keys))
}

fn stage_person(
    project: &Project,
    transaction: &Transaction,
    catalogue: &Catalogue,
    sessions: Vec<Incoming>,
) -> Result<Added> {
    let mut added = Added::default();
    let Some(first) = sessions.first().map(|it| it.session.participant.clone()) else { return Ok(added) };
    let known = catalogue.participant(&first);
    let id = known.map_or(&first, |participant| &participant.id);
    let earlier = catalogue.sessions_of(id);
    let mut digests: HashSet<String> = earlier.iter().map(|entry| entry.file.digest.clone()).collect();
    let mut names: Vec<String> = earlier.iter().map(|entry| entry.name().to_owned()).collect();
    for mut incoming in sessions {
        let Session { recording, name: wanted, .. } = &incoming.session;
        let is_rounded_copy = || {
            recording.keys.iter().any(|key| key.press_us % 1000 != 0)
                && earlier.iter().any(|entry| is_copy(entry, recording))
        };
        // Runs without a key are all alike, and may still hold ratings.
        if (!digests.insert(incoming.digest.clone()) || is_rounded_copy()) && recording.last_event_us().is_some() {
            added.known.push(format!("{id}/{wanted}"));
            continue;
        }
        let name = project.unused_session_name(id, wanted, &names);
        added.renamed.extend((name != *wanted).then(|| format!("{id}/{name}")));
        added.first.get_or_insert_with(|| (id.clone(), name.clone()));
        added.sessions += 1;
        added.keys += recording.keys.len();
        added.pointer_events += recording.pointer.len();
        (incoming.session.participant, incoming.header.name) = (id.clone(), name.clone());
        project.stage_session(transaction, None, incoming)?;
        names.push(name);
    }
    if known.is_none() {
        project.stage_participant(transaction, &Participant::new(id.clone()))?;
    }
    Ok(Added { people: added.sessions.min(1), ..added })
}
