//! The models of one detector for one view.
//!
//! The people are dealt into three parts, and a model is fitted without each. Each part's windows then give
//! held-out scores, and a new window gets the mean of the three.

use ndarray::Array2;
use rayon::prelude::*;

use super::lessons::Source;
use super::reader::{COLUMNS, RANGES_SCORE, Reader, Row, without_pauses};
use super::{HumanRanges, Schooling, ScriptKind, View, Window};
use crate::detect::Model;
use crate::features::Stroke;
use crate::learn::{Boosted, Training};
use crate::{Progress, Result, derive_seed};

pub(super) const PARTS: usize = 3;
/// Of each kind of script, for each window of a person, and between so many in all.
const SCRIPTS_PER_WINDOW: usize = 3;
const SCRIPTS: (usize, usize) = (3000, 9000);
/// The trees' log odds that weigh as much as 1 in the score of the ranges.
const ODDS_UNIT: f64 = 20.0;
/// The trees that know only the families are surer of those, and the others catch more that is new.
const IMPROVISED_WEIGHT: f64 = 2.0;
const LEAST_LEAF_WEIGHT: f32 = 0.5;

#[expect(clippy::large_enum_variant, reason = "there are a dozen at most")]
enum Scorer {
    Ranges,
    Speed,
    Trees(Boosted),
    /// One has learnt the families, and must not lean on their pauses. The other has learnt improvised scripts.
    Texture {
        families: Boosted,
        improvised: Boosted,
    },
    /// With the columns that the view has.
    OneClass(Model, Vec<usize>),
}

fn columns_of(rows: &[&Row], columns: &[usize]) -> Array2<f64> {
    Array2::from_shape_fn((rows.len(), columns.len()), |(row, column)| f64::from(rows[row][columns[column]]))
}

impl Scorer {
    fn score(&self, rows: &[&Row], progress: &Progress) -> Result<Vec<f64>> {
        Ok(match self {
            Self::Ranges => rows.iter().map(|row| row[0].into()).collect(),
            Self::Speed => rows.iter().map(|row| -f64::from(row[0].max(0.1)).ln()).collect(),
            Self::Trees(trees) => trees.score(rows),
            Self::Texture { families, improvised } => {
                let blind: Vec<Row> = rows.iter().map(|row| without_pauses(row)).collect();
                let odds = families.score(&blind.iter().collect::<Vec<_>>()).into_iter().zip(improvised.score(rows));
                odds.zip(rows)
                    .map(|((own, any), row)| {
                        ((own + IMPROVISED_WEIGHT * any) / ODDS_UNIT).max(row[RANGES_SCORE].into())
                    })
                    .collect()
            }
            Self::OneClass(model, columns) => model.score(columns_of(rows, columns).view(), progress)?,
        })
    }
}

pub(super) struct Fitted {
    pub view: View,
    /// The scores of people's windows under models that were fitted without them.
    pub held_out: Vec<f64>,
    reader: Reader,
    parts: Vec<Scorer>,
}

impl Fitted {
    pub(super) fn built_in(view: View) -> Self {
        Self { view, held_out: vec![0.0], reader: Reader::Ranges, parts: vec![Scorer::Ranges] }
    }

    pub(super) fn ranges(&self) -> &HumanRanges {
        if let Reader::Texture(own) = &self.reader { own } else { HumanRanges::built_in() }
    }

    pub(super) fn score<'a>(
        &self,
        windows: impl Iterator<Item = &'a [Stroke]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let rows: Vec<Row> = windows.map(|strokes| self.reader.read(&self.view.restrict(strokes))).collect();
        let (rows, mut sums) = (rows.iter().collect::<Vec<_>>(), vec![0.0; rows.len()]);
        for part in &self.parts {
            sums.iter_mut().zip(part.score(&rows, progress)?).for_each(|(sum, score)| *sum += score);
        }
        Ok(sums.into_iter().map(|sum| sum / self.parts.len() as f64).collect())
    }

    /// `parts` says which part each window's person is in.
    pub(super) fn new(
        kind: ScriptKind,
        view: View,
        windows: &[&Window],
        parts: &[usize],
        schooling: Schooling<'_>,
    ) -> Result<Self> {
        let Schooling { without, tuning, seed, progress, .. } = schooling;
        let reader = Reader::fit(kind, windows, seed, progress)?;
        let read = |strokes: &[Stroke]| reader.read(&view.restrict(strokes));
        let as_typed: Vec<(usize, Row)> =
            windows.par_iter().map(|window| read(&window.keys.strokes)).enumerate().collect();
        let scripts = (SCRIPTS_PER_WINDOW * windows.len()).clamp(SCRIPTS.0, SCRIPTS.1);
        let teach = |source: Source, count: usize, draw: usize| {
            source.lessons(windows, count, derive_seed(seed, draw), read, progress)
        };
        let taught = if kind.is_supervised() { scripts } else { 0 };
        let (people, families) = (teach(Source::Person, taught, 0)?, teach(Source::Families(without), taught, 1)?);
        let improvised =
            teach(Source::Improvised(without), if matches!(kind, ScriptKind::Texture) { 2 * scripts } else { 0 }, 2)?;
        let fit = |part: usize| {
            progress.check()?;
            fn outside<'a>(rows: &'a [(usize, Row)], parts: &[usize], part: usize) -> Vec<&'a Row> {
                rows.iter().filter(|it| parts[it.0] != part).map(|it| &it.1).collect()
            }
            let [as_typed_rows, people, families, improvised] =
                [&as_typed, &people, &families, &improvised].map(|rows| outside(rows, parts, part));
            let scorer = match kind {
                ScriptKind::Ranges => Scorer::Ranges,
                ScriptKind::Speed => Scorer::Speed,
                ScriptKind::Trees | ScriptKind::Lstm => {
                    Scorer::Trees(Boosted::fit(&people, &families, LEAST_LEAF_WEIGHT)?)
                }
                ScriptKind::Texture => {
                    let [blind_people, blind] =
                        [&people, &families].map(|rows| rows.iter().map(|row| without_pauses(row)).collect::<Vec<_>>());
                    let (families, improvised) = rayon::join(
                        || {
                            Boosted::fit(
                                &blind_people.iter().collect::<Vec<_>>(),
                                &blind.iter().collect::<Vec<_>>(),
                                LEAST_LEAF_WEIGHT,
                            )
                        },
                        || Boosted::fit(&people, &improvised, LEAST_LEAF_WEIGHT),
                    );
                    Scorer::Texture { families: families?, improvised: improvised? }
                }
                ScriptKind::OneClass(detector) => {
                    let columns: Vec<usize> =
                        (0..COLUMNS).filter(|&it| as_typed_rows.iter().any(|row| !row[it].is_nan())).collect();
                    let (rows, positive) = (columns_of(&as_typed_rows, &columns), vec![false; as_typed_rows.len()]);
                    Scorer::OneClass(
                        detector.fit(Training { rows: rows.view(), positive: &positive, tuning, seed, progress })?,
                        columns,
                    )
                }
            };
            let own: Vec<&Row> = as_typed.iter().filter(|it| parts[it.0] == part).map(|it| &it.1).collect();
            scorer.score(&own, progress).map(|held_out| (scorer, held_out))
        };
        let (scorers, held_out): (Vec<_>, Vec<_>) =
            (0..PARTS).into_par_iter().map(fit).collect::<Result<Vec<_>>>()?.into_iter().unzip();
        // However clean a few people look, what the built-in ranges allow is never flagged for less.
        let least = if matches!(kind, ScriptKind::Texture) { 0.0 } else { f64::MIN };
        let held_out =
            held_out.concat().into_iter().filter(|score| !score.is_nan()).map(|score| score.max(least)).collect();
        Ok(Self { view, held_out, reader, parts: scorers })
    }
}
