//! Looking over a whole study: how its labels fall, and what its features do.

use rayon::prelude::*;

use super::study::StoredStudy;
use crate::evaluate::Study;
use crate::explore::{self, Exploration, FeatureSummary};
use crate::features::Windowing;
use crate::label::{LabelCounts, Labelling};
use crate::store::Catalogue;
use crate::{Progress, Result};

/// The windows that each strategy labels, and how far the strategies agree. Also says what was left out.
pub fn count_labels(
    catalogue: &Catalogue,
    labelling: &Labelling,
    windowing: Windowing,
    progress: &Progress,
) -> Result<(LabelCounts, Vec<String>)> {
    windowing.check()?;
    labelling.check()?;
    let study = StoredStudy::to_look_at(catalogue);
    progress.begin("Counting", study.people());
    let count =
        |person| progress.step().map(|()| LabelCounts::of_person(&study.sessions(person), labelling, windowing));
    let mut counts =
        (0..study.people()).into_par_iter().map(count).try_reduce(LabelCounts::default, |a, b| Ok(a.and(b)))?;
    counts.simulated = study.is_simulated();
    Ok((counts, study.notes().into_iter().collect()))
}

#[derive(Clone, Debug)]
pub struct Survey {
    pub exploration: Exploration,
    /// One for each of its features.
    pub summaries: Vec<FeatureSummary>,
    /// What was left out.
    pub notes: Vec<String>,
}

/// Each feature by condition, person and time on task.
pub fn survey(
    catalogue: &Catalogue,
    labelling: &Labelling,
    windowing: Windowing,
    progress: &Progress,
) -> Result<Survey> {
    labelling.check()?;
    let study = StoredStudy::to_look_at(catalogue);
    let exploration = explore::explore(&study, labelling, windowing, progress)?;
    progress.begin("Summarising", exploration.features.len());
    let summarise = |column: usize| progress.step().map(|()| exploration.summarise(column));
    let summaries = (0..exploration.features.len()).into_par_iter().map(summarise).collect::<Result<_>>()?;
    Ok(Survey { exploration, summaries, notes: study.notes().into_iter().collect() })
}
