//! A detector of scripts: models for each view that the data has, and the choice among them for a window.

use rayon::prelude::*;

use super::fitted::{Fitted, PARTS};
use super::{HumanRanges, ScriptKind, Typist, View, Window};
use crate::features::Stroke;
use crate::learn::Tuning;
use crate::simulate::Family;
use crate::stats::spread;
use crate::{Progress, Result};

const MOST_WINDOWS: usize = 6000;
const ROWS_PER_TASK: usize = 500;

/// Scores windows of keys. A higher score is more like a script.
pub struct ScriptDetector {
    /// The richest view first.
    fitted: Vec<Fitted>,
}

/// What a detector is fitted on, and how.
#[derive(Clone, Copy)]
pub struct Schooling<'a> {
    pub people: &'a [&'a Typist],
    /// The views that it will be asked about.
    pub views: &'a [View],
    /// A family that it must not learn from.
    pub without: Option<Family>,
    pub tuning: &'a Tuning,
    pub seed: u64,
    pub progress: &'a Progress,
}

impl ScriptDetector {
    /// With fewer people than this who have a view, nothing is fitted for it.
    pub const FEWEST_PEOPLE: usize = 2 * PARTS;

    /// It flags what scores above 0.
    pub fn built_in() -> Self {
        Self { fitted: View::ALL.map(Fitted::built_in).into() }
    }

    /// A view that too few people have is left to the next poorer one that enough of them do.
    pub fn fit(kind: ScriptKind, schooling: Schooling<'_>) -> Result<Self> {
        if matches!(kind, ScriptKind::Ranges) {
            return Ok(Self::built_in());
        }
        let all = schooling
            .people
            .iter()
            .enumerate()
            .flat_map(|(person, it)| it.windows.iter().map(move |window| (person, window)));
        let all: Vec<(usize, &Window, View)> =
            all.map(|(person, window)| (person, window, View::of(&window.keys.strokes))).collect();
        let having = |view: View| all.iter().filter(move |it| it.2.covers(view));
        let is_known = |view: &View| {
            having(*view).map(|it| it.0).collect::<std::collections::BTreeSet<_>>().len() >= Self::FEWEST_PEOPLE
        };
        let serving = |asked: &View| View::ALL.into_iter().filter(|view| asked.covers(*view)).find(is_known);
        let views: Vec<View> = View::ALL
            .into_iter()
            .filter(|view| schooling.views.iter().any(|asked| serving(asked) == Some(*view)))
            .collect();
        let fit = |&view: &View| {
            let own: Vec<_> = having(view).collect();
            let mut people: Vec<usize> = own.iter().map(|it| it.0).collect();
            people.dedup();
            let thinned = spread(own.len(), MOST_WINDOWS)
                .map(|place| (people.partition_point(|&it| it < own[place].0) % PARTS, own[place].1));
            let (parts, windows): (Vec<usize>, Vec<&Window>) = thinned.unzip();
            Fitted::new(kind, view, &windows, &parts, schooling)
        };
        Ok(Self { fitted: views.par_iter().map(fit).collect::<Result<_>>()? })
    }

    fn serving(&self, view: View) -> Option<&Fitted> {
        self.fitted.iter().find(|fitted| view.covers(fitted.view))
    }

    /// The view whose models score windows with this one. Scores from two such views do not compare.
    pub fn judges_as(&self, view: View) -> Option<View> {
        self.serving(view).map(|fitted| fitted.view)
    }

    /// They set the threshold for windows with this view.
    pub fn held_out(&self, view: View) -> &[f64] {
        self.serving(view).map_or(&[], |fitted| &fitted.held_out)
    }

    /// Of the people whom windows with this view are judged against.
    pub(super) fn ranges(&self, view: View) -> &HumanRanges {
        self.serving(view).map_or(HumanRanges::built_in(), Fitted::ranges)
    }

    /// Each score depends on its own window alone. It is NaN for a view that was not fitted.
    pub fn score(&self, windows: &[&[Stroke]], progress: &Progress) -> Result<Vec<f64>> {
        let score_some = |windows: &[&[Stroke]]| {
            let views: Vec<_> = windows.iter().map(|it| self.judges_as(View::of(it))).collect();
            let mut scores = vec![f64::NAN; windows.len()];
            for fitted in &self.fitted {
                let places = || (0..windows.len()).filter(|&place| views[place] == Some(fitted.view));
                let found = fitted.score(places().map(|place| windows[place]), progress)?;
                places().zip(found).for_each(|(place, score)| scores[place] = score);
            }
            progress.check().map(|()| scores)
        };
        Ok(windows.par_chunks(ROWS_PER_TASK).map(score_some).collect::<Result<Vec<_>>>()?.concat())
    }
}
