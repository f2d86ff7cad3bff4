//! Orders of parts and passages that follow from a participant's number alone.

use super::{Protocol, Step};

/// How many rows a Williams square of `size` has: odd sizes need each row reversed as well.
fn williams_rows(size: usize) -> usize {
    if size.is_multiple_of(2) || size == 1 { size.max(1) } else { 2 * size }
}

/// A row of the Williams square, in which each item follows every other equally often. Rows wrap round.
pub fn williams_row(size: usize, row: usize) -> Vec<usize> {
    let row = row % williams_rows(size);
    let first_row = (0..size).map(|place| if place % 2 == 1 { place.div_ceil(2) } else { size - place / 2 });
    let mut order: Vec<usize> = first_row.map(|item| (item + row) % size).collect();
    if row >= size {
        order.reverse();
    }
    order
}

impl Protocol {
    /// Each group of parts that change places: the parts, and then the fixed steps up to the next group.
    fn sections(&self) -> impl Iterator<Item = (&[Step], Vec<&[Step]>)> {
        self.steps.split(|step| *step == Step::EndOfParts).map(|section| {
            let first_part = section.iter().position(|step| matches!(step, Step::Part { .. })).unwrap_or(section.len());
            let (fixed, parts) = section.split_at(first_part);
            (fixed, parts.chunk_by(|_, next| !matches!(next, Step::Part { .. })).collect())
        })
    }

    fn ordered(&self, number: u32) -> impl Iterator<Item = &Step> {
        let mut row = number.saturating_sub(1) as usize;
        self.sections().flat_map(move |(fixed, parts)| {
            let order = williams_row(parts.len(), row);
            // Later groups move on more slowly, so that they are crossed with the earlier ones.
            row /= williams_rows(parts.len());
            fixed.iter().chain(order.into_iter().flat_map(move |part| parts[part]))
        })
    }

    /// The steps as participant `number`, counted from 1, meets them.
    pub fn plan(&self, number: u32) -> Vec<Step> {
        self.ordered(number).filter(|step| !matches!(step, Step::Part { .. })).cloned().collect()
    }

    /// The names of the parts in this participant's order.
    pub fn order(&self, number: u32) -> Vec<&str> {
        self.ordered(number)
            .filter_map(|step| if let Step::Part { name } = step { Some(name.as_str()) } else { None })
            .collect()
    }

    /// How many participants it takes to use every order once.
    pub fn order_count(&self) -> usize {
        self.sections().fold(1, |count, (_, parts)| count.saturating_mul(williams_rows(parts.len())))
    }

    /// Everyone in one full set of orders reads the same sequence, so each passage meets each condition.
    pub fn passage_order(&self, number: u32) -> Vec<usize> {
        williams_row(self.passages().len(), number.saturating_sub(1) as usize / self.order_count())
    }
}
