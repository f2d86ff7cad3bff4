//! Every feature of a study's windows, in its own units, with where each window lies.

use std::ops::Range;

use ndarray::{Array2, Axis};
use rayon::prelude::*;

use crate::error::require;
use crate::evaluate::Study;
use crate::features::{Feature, FeatureSet, Windowing};
use crate::label::{Label, Labelling, Strategy};
use crate::timing::{Intervals, Micros, ParticipantId, Session, seconds};
use crate::words::same_name;
use crate::{Progress, Result};

const MOST_WINDOWS: usize = 200_000;
/// Windows overlap by four fifths at most, as closer ones add nothing to a picture.
const STEPS_PER_WINDOW: usize = 5;
const NO_CONDITION: &str = "no condition";
const NO_GROUP: &str = "no group";

#[derive(Clone, Debug)]
pub struct Exploration {
    pub simulated: bool,
    pub strategy: Strategy,
    pub features: Vec<Feature>,
    /// Rest first and load last, and otherwise as they first occur.
    pub conditions: Vec<String>,
    pub groups: Vec<String>,
    pub people: Vec<Typist>,
    pub moments: Vec<Moment>,
    /// One row for each moment.
    pub values: Array2<f64>,
}

#[derive(Clone, Debug)]
pub struct Typist {
    pub id: ParticipantId,
    pub group: usize,
    pub sessions: Vec<String>,
    pub moments: Range<usize>,
}

/// A window. Its indices are into the lists of an [`Exploration`] and a [`Typist`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    pub person: usize,
    pub session: usize,
    pub condition: usize,
    pub label: Option<Label>,
    pub span_us: (Micros, Micros),
    /// Since the sitting's first task began.
    pub minutes: f64,
}

/// One person's part, whose moments still count conditions by its own list.
struct Part {
    typist: Typist,
    group: String,
    conditions: Vec<String>,
    moments: Vec<Moment>,
    values: Vec<f64>,
}

fn place_of(names: &mut Vec<String>, name: &str) -> usize {
    names.iter().position(|known| same_name(known, name)).unwrap_or_else(|| {
        names.push(name.to_owned());
        names.len() - 1
    })
}

/// Computes every load feature that the study allows, on windows that are thinned to suit a picture.
pub fn explore(
    study: &impl Study,
    labelling: &Labelling,
    windowing: Windowing,
    progress: &Progress,
) -> Result<Exploration> {
    windowing.check()?;
    let stride = windowing.size.div_ceil(STEPS_PER_WINDOW).max(study.keys().div_ceil(MOST_WINDOWS));
    let sets = FeatureSet::for_load().filter(|set| !set.needs_classes() || study.classed_keys() > 0);
    let (mut features, mut columns) = (Vec::<Feature>::new(), Vec::new());
    for set in sets {
        let new: Vec<usize> = (0..set.features().len()).filter(|&it| !features.contains(&set.features()[it])).collect();
        features.extend(new.iter().map(|&column| set.features()[column]));
        columns.push((set, new));
    }
    progress.begin("Computing features", study.people());
    let read = |person: usize| {
        let group = study.group(person).unwrap_or_else(|| NO_GROUP.to_owned());
        let part = part(&study.sessions(person), group, labelling, Windowing { stride, ..windowing }, &columns);
        progress.step().map(|()| part)
    };
    let parts: Vec<Option<Part>> = (0..study.people()).into_par_iter().map(read).collect::<Result<_>>()?;

    let mut conditions: Vec<String> = Vec::new();
    parts.iter().flatten().flat_map(|part| &part.conditions).for_each(|name| _ = place_of(&mut conditions, name));
    conditions.sort_by_key(|name| labelling.of_condition(name).map_or(1, |label| 2 * label as usize));
    let (mut groups, mut people, mut moments, mut values) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for part in parts.into_iter().flatten() {
        let places: Vec<usize> = part.conditions.iter().map(|name| place_of(&mut conditions, name)).collect();
        let (person, first) = (people.len(), moments.len());
        moments.extend(part.moments.iter().map(|&it| Moment { person, condition: places[it.condition], ..it }));
        values.extend(part.values);
        people.push(Typist { group: place_of(&mut groups, &part.group), moments: first..moments.len(), ..part.typist });
    }
    require!(
        !moments.is_empty(),
        "No block has {} intervals, so there is nothing to explore. Add longer typing, or use a shorter window.",
        windowing.size
    );
    let values = Array2::from_shape_vec((moments.len(), features.len()), values).expect("each moment has one row");
    let (simulated, strategy) = (study.is_simulated(), labelling.strategy);
    Ok(Exploration { simulated, strategy, features, conditions, groups, people, moments, values })
}

fn part(
    sessions: &[Session],
    group: String,
    labelling: &Labelling,
    windowing: Windowing,
    columns: &[(FeatureSet, Vec<usize>)],
) -> Option<Part> {
    let (mut conditions, mut moments, mut values, mut before_us) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for (place, session) in sessions.iter().enumerate() {
        let (keys, blocks) = (&session.recording.keys, &session.recording.marks.blocks);
        before_us *= Micros::from(session.resumed);
        let Some(start_us) = blocks.iter().find(|block| block.kind.is_analysed()).map(|it| it.start_us) else {
            continue;
        };
        let intervals = Intervals::of(&session.recording, &windowing.intervals);
        let all = Windowing { stride: 1, ..windowing }.windows(&intervals);
        let mut windows = Vec::new();
        for (window, label) in all.iter().zip(labelling.label(sessions, place, &all)) {
            let (block, span_us) = (&blocks[window.block], window.span_us(keys));
            if window.position % windowing.stride == 0 && block.kind.is_analysed() && session.keeps(span_us) {
                let condition = place_of(&mut conditions, block.condition.as_deref().unwrap_or(NO_CONDITION));
                let minutes = seconds(before_us + span_us.0.midpoint(span_us.1) - start_us) / 60.0;
                moments.push(Moment { person: 0, session: place, condition, label, span_us, minutes });
                windows.push(*window);
            }
        }
        let computed: Vec<Array2<f64>> =
            columns.iter().map(|(set, new)| set.compute(keys, &intervals, &windows).select(Axis(1), new)).collect();
        values.extend((0..windows.len()).flat_map(|row| computed.iter().flat_map(move |set| set.row(row))));
        before_us += session.recording.marks.span_us().1 - start_us;
    }
    let id = sessions.first().filter(|_| !moments.is_empty())?.participant.clone();
    let typist = Typist { id, group: 0, sessions: sessions.iter().map(|it| it.name.clone()).collect(), moments: 0..0 };
    Some(Part { typist, group, conditions, moments, values })
}
