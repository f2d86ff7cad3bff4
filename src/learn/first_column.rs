//! The yardstick: a score that is just the first column.

use ndarray::{ArrayView2, ArrayViewMut1};
use serde::{Deserialize, Serialize};

use super::{Learner, Training};
use crate::Result;

#[derive(Serialize, Deserialize)]
pub struct FirstColumn;

impl Learner for FirstColumn {
    const RANKS_BY_TRAINING: bool = false;

    fn fit(_: Training<'_>) -> Result<Self> {
        Ok(Self)
    }

    fn score(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]) {
        ArrayViewMut1::from(scores).assign(&rows.column(0));
    }
}
