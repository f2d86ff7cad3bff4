//! A window as smooth histograms of its holds, intervals and flights, one for each kind of step between keys.
//!
//! A value is shared between its two nearest knots, so a coarse clock changes little.

use std::ops::Range;
use std::sync::LazyLock;

use ndarray::{Array1, ArrayView1, aview1};

use crate::features::Stroke;
use crate::timing::KeyClass::{self, Alphanumeric, Correction, Modifier, Space, Symbol};

const HOLDS: &[f64] = &[30.0, 45.0, 60.0, 72.0, 85.0, 100.0, 118.0, 140.0, 170.0, 220.0];
const INTERVALS: &[f64] = &[30.0, 55.0, 80.0, 105.0, 135.0, 170.0, 220.0, 300.0, 450.0, 800.0, 2000.0];
const FLIGHTS: &[f64] = &[-120.0, -70.0, -40.0, -15.0, 10.0, 35.0, 65.0, 110.0, 180.0, 350.0];
const FEW_HOLDS: &[f64] = &[45.0, 72.0, 100.0, 140.0, 220.0];
const FEW_INTERVALS: &[f64] = &[30.0, 80.0, 135.0, 220.0, 450.0];
const RARE_INTERVALS: &[f64] = &[30.0, 80.0, 135.0, 220.0, 450.0, 2000.0];
const FEW_FLIGHTS: &[f64] = &[-120.0, -40.0, 10.0, 65.0, 180.0];
/// How many usual keys are mixed into each histogram, so that an empty one says nothing.
const PRIOR_KEYS: f32 = 3.0;

/// The steps that have histograms of their own. The first that fits a key counts, and `None` fits any class.
const STEPS: [(Option<KeyClass>, Option<KeyClass>); 11] = [
    (Some(Alphanumeric), Some(Alphanumeric)),
    (Some(Alphanumeric), Some(Space)),
    (Some(Space), Some(Alphanumeric)),
    (Some(Correction), Some(Correction)),
    (None, Some(Correction)),
    (Some(Correction), None),
    (None, Some(Modifier)),
    (Some(Modifier), None),
    (None, Some(Symbol)),
    (Some(Symbol), None),
    (None, None),
];
const IN_WORD: usize = 0;
const WORD_END: usize = 1;
const WORD_START: usize = 2;
const CORRECTING: usize = 3;
/// The steps from here on are too rare for fine histograms.
const FIRST_RARE: usize = 6;

/// What is known of one key within its window.
#[derive(Clone, Copy)]
enum Value {
    Hold,
    Interval,
    Flight,
    PreviousHold,
    PreviousInterval,
    NextInterval,
    Step,
    Nothing,
}

#[derive(Clone, Copy, PartialEq)]
enum Keys {
    OfClass(KeyClass),
    AtStep(usize),
    All,
}

type Scale = (Value, &'static [f64]);

struct Histogram {
    keys: Keys,
    scales: [Scale; 2],
    cells: Range<usize>,
}

static HISTOGRAMS: LazyLock<Vec<Histogram>> = LazyLock::new(|| {
    use Keys::{All, AtStep, OfClass};
    use Value::{Flight, Hold, Interval, NextInterval, Nothing, PreviousHold, PreviousInterval, Step};
    let (mut all, flat): (Vec<Histogram>, Scale) = (Vec::new(), (Nothing, &[0.0]));
    let mut add = |keys: Keys, first: Scale, second: Scale| {
        let start = all.last().map_or(0, |last| last.cells.end);
        all.push(Histogram { keys, scales: [first, second], cells: start..start + first.1.len() * second.1.len() });
    };
    let held = [Alphanumeric, Space, Correction, Symbol, Modifier].map(OfClass);
    held.into_iter().chain([AtStep(WORD_START), AtStep(CORRECTING)]).for_each(|keys| add(keys, (Hold, HOLDS), flat));
    for step in 0..STEPS.len() - 1 {
        add(AtStep(step), (Interval, if step < FIRST_RARE { INTERVALS } else { RARE_INTERVALS }), flat);
        add(AtStep(step), (Flight, if step < FIRST_RARE { FLIGHTS } else { FEW_FLIGHTS }), flat);
    }
    let (hold, interval, flight) = ((Hold, FEW_HOLDS), (Interval, FEW_INTERVALS), (Flight, FEW_FLIGHTS));
    let previous_hold = (PreviousHold, FEW_HOLDS);
    [interval, flight, previous_hold].into_iter().for_each(|other| add(AtStep(IN_WORD), hold, other));
    [IN_WORD, WORD_END, WORD_START].into_iter().for_each(|step| add(AtStep(step), flight, previous_hold));
    add(AtStep(IN_WORD), interval, (PreviousInterval, FEW_INTERVALS));
    add(AtStep(WORD_END), hold, interval);
    add(OfClass(Alphanumeric), hold, (NextInterval, FEW_INTERVALS));
    add(All, (Step, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0]), flat);
    all
});

/// The histograms that a key counts in, by its class and its step.
static COUNTED_IN: LazyLock<[[Vec<&Histogram>; STEPS.len()]; KeyClass::ALL.len()]> = LazyLock::new(|| {
    KeyClass::ALL.map(|class| {
        let takes = |step: usize| [Keys::OfClass(class), Keys::AtStep(step), Keys::All];
        std::array::from_fn(|step| HISTOGRAMS.iter().filter(|it| takes(step).contains(&it.keys)).collect())
    })
});

pub(super) fn width() -> usize {
    HISTOGRAMS.last().map_or(0, |last| last.cells.end)
}

/// The two nearest knots, each with its share of the value.
fn locate(value: f64, knots: &[f64]) -> [(usize, f32); 2] {
    match knots.iter().filter(|&&knot| knot <= value).count() {
        0 => [(0, 1.0), (0, 0.0)],
        above if above == knots.len() => [(above - 1, 1.0), (0, 0.0)],
        above => {
            let share = ((value - knots[above - 1]) / (knots[above] - knots[above - 1])) as f32;
            [(above - 1, 1.0 - share), (above, share)]
        }
    }
}

/// All the histograms of a window, end to end.
pub(super) fn count(strokes: &[Stroke]) -> Array1<f32> {
    let mut counts = vec![0.0; width()];
    for (place, stroke) in strokes.iter().enumerate() {
        let previous = place.checked_sub(1).map(|place| &strokes[place]);
        let fits = |(from, to): &(Option<KeyClass>, Option<KeyClass>)| {
            from.is_none_or(|from| previous.is_some_and(|it| it.class == from))
                && to.is_none_or(|to| stroke.class == to)
        };
        let step = STEPS.iter().position(fits).unwrap_or(0);
        let read = |value: Value| match value {
            Value::Hold => stroke.hold,
            Value::Interval => stroke.interval,
            Value::Flight => stroke.flight,
            Value::PreviousHold => previous.map_or(f64::NAN, |it| it.hold),
            Value::PreviousInterval => previous.map_or(f64::NAN, |it| it.interval),
            Value::NextInterval => strokes.get(place + 1).map_or(f64::NAN, |it| it.interval),
            Value::Step => step as f64,
            Value::Nothing => 0.0,
        };
        for Histogram { scales: [first, second], cells, .. } in &COUNTED_IN[stroke.class as usize][step] {
            let (across, down) = (read(first.0), read(second.0));
            if !across.is_nan() && !down.is_nan() {
                let columns = locate(down, second.1);
                for (row, row_share) in locate(across, first.1) {
                    for (column, share) in columns {
                        counts[cells.start + row * second.1.len() + column] += row_share * share;
                    }
                }
            }
        }
    }
    counts.into()
}

/// The usual shape of each histogram, from the counts of many windows together.
pub(super) fn prior(mut totals: Array1<f32>) -> Array1<f32> {
    totals += 1.0;
    for histogram in HISTOGRAMS.iter() {
        let mut cells = totals.slice_mut(ndarray::s![histogram.cells.clone()]);
        cells /= cells.sum();
    }
    totals
}

/// The square root of each cell's share, under which every cell is about equally noisy.
pub(super) fn shape(counts: ArrayView1<'_, f32>, prior: &Array1<f32>) -> Array1<f32> {
    let mut shape = (&counts + prior * PRIOR_KEYS).to_vec();
    for histogram in HISTOGRAMS.iter() {
        let cells = &mut shape[histogram.cells.clone()];
        let total = aview1(cells).sum();
        cells.iter_mut().for_each(|count| *count = (*count / total).sqrt());
    }
    shape.into()
}
