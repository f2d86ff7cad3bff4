//! One detector on any two numeric tables.

use std::path::PathBuf;
use std::time::Instant;

use serde::Serialize;

use crate::detect::Detector;
use crate::error::{refusal, require};
use crate::evaluate::CompareSettings;
use crate::learn::{Training, Tuning};
use crate::store::Table;
use crate::store::formats::feature_table::{feature_names, read_columns};
use crate::words::{count, list};
use crate::{Error, Progress, Result};

#[derive(Clone, Debug)]
pub struct DetectionRequest {
    pub train: PathBuf,
    pub score: PathBuf,
    pub detector: String,
    pub tuning: Tuning,
    /// Columns that are not features.
    pub ignore: Vec<String>,
    /// A column of the training table with 0 for normal rows and 1 for the others.
    pub label: Option<String>,
    pub seed: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Detection {
    /// Missing for a row with a missing value.
    pub scores: Vec<Option<f64>>,
    pub fit_seconds: f64,
    pub score_seconds: f64,
    /// The columns that served as features.
    pub columns: Vec<String>,
    pub notes: Vec<String>,
}

/// Fits the detector on one table and scores the other, matching their columns by name.
pub fn detect(request: &DetectionRequest, progress: &Progress) -> Result<Detection> {
    let detector = Detector::named(&request.detector)?;
    require!(
        !detector.needs_positives || request.label.is_some(),
        "`{}` learns from both classes. Name the training table's column of 0s and 1s with --label.",
        detector.name
    );
    progress.begin("Reading", 2);
    let (train, score) = (Table::read(&request.train, progress)?, Table::read(&request.score, progress)?);
    let ignore: Vec<String> = request.ignore.iter().chain(&request.label).cloned().collect();
    let mut columns = feature_names(&train, &ignore)?;
    let scored_columns = feature_names(&score, &ignore)?;
    require!(
        scored_columns.len() == columns.len(),
        "The tables have different features: {} in the first, and {} in the second. Leave the odd ones out with --ignore.",
        list(&columns),
        list(&scored_columns)
    );
    if detector.name == CompareSettings::YARDSTICK {
        columns = vec![train.find(&["mean_iki"])?.map_or(&columns[0], |column| &train.names()[column]).clone()];
    }
    let with_hint = |error: Error| refusal!("{error} If the column is not a feature, leave it out with --ignore.");
    let (train_rows, score_rows) =
        (read_columns(&train, &columns).map_err(with_hint)?, read_columns(&score, &columns).map_err(with_hint)?);
    if let Some((name, _)) = columns
        .iter()
        .zip(train_rows.columns())
        .find(|(_, values)| !values.is_empty() && values.iter().all(|value| value.is_nan()))
    {
        return Err(with_hint(refusal!("The column `{name}` of {} is empty.", request.train.display())));
    }
    let positive =
        request.label.as_ref().map_or_else(|| Ok(vec![false; train.rows()]), |label| read_labels(&train, label))?;

    progress.begin("Fitting", 1);
    let started = Instant::now();
    let model = detector.fit(Training {
        rows: train_rows.view(),
        positive: &positive,
        tuning: &request.tuning,
        seed: request.seed,
        progress,
    })?;
    let fit_seconds = started.elapsed().as_secs_f64();
    progress.begin("Scoring", 1);
    let started = Instant::now();
    let scores = model.score(score_rows.view(), progress)?;
    let score_seconds = started.elapsed().as_secs_f64();

    let incomplete = train_rows.rows().into_iter().filter(|row| !detector.takes(*row)).count();
    let unscored = scores.iter().filter(|score| score.is_nan()).count();
    let notes = [
        (incomplete > 0).then(|| format!("Left out of training, for a missing value: {}.", count(incomplete, "row"))),
        (unscored > 0).then(|| format!("Without a score, for a missing value: {}.", count(unscored, "row"))),
    ];
    let scores = scores.into_iter().map(|score| (!score.is_nan()).then_some(score)).collect();
    Ok(Detection { scores, fit_seconds, score_seconds, columns, notes: notes.into_iter().flatten().collect() })
}

fn read_labels(table: &Table, column: &String) -> Result<Vec<bool>> {
    let labels = read_columns(table, std::slice::from_ref(column))?;
    match labels.iter().position(|&label| label != 0.0 && label != 1.0) {
        Some(row) => Err(refusal!("{} has a `{column}` that is neither 0 nor 1. Correct it.", table.place(row))),
        None => Ok(labels.iter().map(|&label| label == 1.0).collect()),
    }
}
