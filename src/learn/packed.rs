//! Points laid out so that the distances to a whole group come from a few vector instructions.

use serde::{Deserialize, Serialize};

/// Points in a group.
pub(super) const LANES: usize = 32;

pub(super) type Lanes = [f32; LANES];

/// Fills the last group. Its squared distance to anything real is infinite.
const NOWHERE: f32 = 1e30;

/// One column of a group. A vector load that straddles two cache lines costs double.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[repr(align(64))]
#[serde(transparent)]
pub(super) struct Column(pub Lanes);

/// For each group of [`LANES`] points, one [`Column`] after another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Packed {
    columns: Vec<Column>,
    width: usize,
}

impl Packed {
    /// Packs the chosen rows of a table that is `width` columns wide.
    pub(super) fn new(table: &[f32], width: usize, rows: impl ExactSizeIterator<Item = usize>) -> Self {
        let mut columns = vec![Column([NOWHERE; LANES]); rows.len().div_ceil(LANES) * width];
        for (place, row) in rows.enumerate() {
            for (column, &value) in table[row * width..][..width].iter().enumerate() {
                columns[place / LANES * width + column].0[place % LANES] = value;
            }
        }
        Self { columns, width }
    }

    pub(super) fn groups(&self) -> std::slice::ChunksExact<'_, Column> {
        self.columns.chunks_exact(self.width)
    }

    #[inline(always)]
    pub(super) fn group(&self, index: usize) -> &[Column] {
        &self.columns[index * self.width..][..self.width]
    }
}

#[inline(always)]
pub(super) fn squared_distances(group: &[Column], point: &[f32]) -> Lanes {
    let mut sums = [0.0; LANES];
    for (Column(column), &value) in group.iter().zip(point) {
        for lane in 0..LANES {
            let difference = column[lane] - value;
            sums[lane] += difference * difference;
        }
    }
    sums
}

/// One value for each point, padded with zeros to whole groups.
pub(super) fn in_lanes(values: impl ExactSizeIterator<Item = f32>) -> Vec<Lanes> {
    let mut groups = vec![[0.0; LANES]; values.len().div_ceil(LANES)];
    for (slot, value) in groups.as_flattened_mut().iter_mut().zip(values) {
        *slot = value;
    }
    groups
}
