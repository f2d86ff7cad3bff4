//! What an analyst looks at: one session's timeline, and how the labels fall across the study.

use rayon::prelude::*;

use crate::error::refusal;
use crate::features::{FeatureSet, Track, Windowing};
use crate::label::{Label, Labelling};
use crate::store::{Catalogue, SessionEntry};
use crate::timing::{Intervals, Micros, Session};
use crate::{Progress, Result};

/// One session with its rhythm features, and the person's other sessions, which some labels depend on.
#[derive(Clone, Debug)]
pub struct SessionView {
    pub track: Track,
    pub windowing: Windowing,
    person: Vec<Session>,
    place: usize,
}

impl SessionView {
    pub fn load(catalogue: &Catalogue, entry: &SessionEntry, windowing: Windowing) -> Result<Self> {
        windowing.check()?;
        let (mut person, mut place) = (Vec::new(), None);
        for other in catalogue.sessions_of(&entry.participant) {
            if other.folder == entry.folder {
                place = Some(person.len());
                person.push(other.load()?);
            } else {
                person.extend(other.load().ok());
            }
        }
        let place = place.ok_or_else(|| refusal!("That session is no longer in the project."))?;
        let track = Track::of(&person[place].recording, FeatureSet::Rhythm, Windowing { stride: 1, ..windowing });
        Ok(Self { track, windowing, person, place })
    }

    pub fn session(&self) -> &Session {
        &self.person[self.place]
    }

    /// The stretches of time that runs of equally labelled windows cover.
    pub fn label_spans(&self, labelling: &Labelling) -> Vec<(Micros, Micros, Label)> {
        let (recording, windows) = (&self.session().recording, &self.track.windows);
        let labelled: Vec<_> = windows.iter().zip(labelling.label(recording, windows, &self.person)).collect();
        let runs = labelled.chunk_by(|a, b| a.1 == b.1 && a.0.block == b.0.block);
        runs.filter_map(|run| {
            Some((run[0].0.span_us(&recording.keys).0, run[run.len() - 1].0.span_us(&recording.keys).1, run[0].1?))
        })
        .collect()
    }
}

/// Windows at stride 1, before any baseline is set aside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LabelCounts {
    pub rest: usize,
    pub load: usize,
    pub unlabelled: usize,
    pub people_with_both: usize,
    pub people: usize,
}

pub fn count_labels(
    catalogue: &Catalogue,
    labelling: &Labelling,
    windowing: Windowing,
    progress: &Progress,
) -> Result<LabelCounts> {
    windowing.check()?;
    let entries: Vec<&SessionEntry> = catalogue.study_sessions().collect();
    let count_person = |entries: &[&SessionEntry]| {
        let sessions: Vec<Session> = entries.iter().filter_map(|entry| entry.load().ok()).collect();
        let mut counts = LabelCounts { people: 1, ..LabelCounts::default() };
        for Session { recording, .. } in &sessions {
            let windows = Windowing { stride: 1, ..windowing }.windows(&Intervals::of(recording, &windowing.intervals));
            for label in labelling.label(recording, &windows, &sessions) {
                *match label {
                    Some(Label::Rest) => &mut counts.rest,
                    Some(Label::Load) => &mut counts.load,
                    None => &mut counts.unlabelled,
                } += 1;
            }
        }
        progress
            .check()
            .map(|()| LabelCounts { people_with_both: usize::from(counts.rest > 0 && counts.load > 0), ..counts })
    };
    entries.par_chunk_by(|a, b| a.participant == b.participant).map(count_person).try_reduce(
        LabelCounts::default,
        |a, b| {
            Ok(LabelCounts {
                rest: a.rest + b.rest,
                load: a.load + b.load,
                unlabelled: a.unlabelled + b.unlabelled,
                people_with_both: a.people_with_both + b.people_with_both,
                people: a.people + b.people,
            })
        },
    )
}
