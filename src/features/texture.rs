//! How a window's timings hang together, and the shape of their spread.
//!
//! A tie is a rank correlation times the root of its count. A script that draws each delay afresh has ties
//! near a standard normal, whatever it draws from and whatever the clock. A hand's are far from that.

use super::Stroke;
use crate::stats::{mean, sample_sd, sorted_quantile};
use crate::timing::KeyClass::{self, Alphanumeric, Correction, Modifier, Space};

/// Of intervals to classes, of holds to classes, and of timings to one another.
const TIE_GROUPS: [std::ops::Range<usize>; 3] = [0..8, 8..13, 13..18];
/// Added before a logarithm is taken, so that a coarse clock's zeros do no harm.
const SOFTENING_MS: f64 = 8.0;

/// What a window lacks the holds or the classes for is NaN.
#[derive(Clone, Copy, Debug)]
pub struct Texture {
    pub ties: [f64; 18],
    /// The first is the length of the longest pauses.
    pub shape: [f64; 16],
}

fn standardised(mut values: Vec<f64>) -> Vec<f64> {
    let (count, sum, squares) = values
        .iter()
        .filter(|it| !it.is_nan())
        .fold((0.0, 0.0, 0.0), |sums, it| (sums.0 + 1.0, sums.1 + it, sums.2 + it * it));
    let sd: f64 = f64::sqrt(squares / count - (sum / count) * (sum / count));
    values.iter_mut().for_each(|it| *it = (*it - sum / count) / if sd > 1e-6 { sd } else { 1.0 });
    values
}

/// The standardised ranks, with equal values sharing theirs, and the values in order.
fn ranked(strokes: &[Stroke], timing: fn(&Stroke) -> f64) -> (Vec<f64>, Vec<f64>) {
    let mut order: Vec<(f64, usize)> = strokes.iter().map(timing).zip(0..).filter(|it| !it.0.is_nan()).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ranks, mut below) = (vec![f64::NAN; strokes.len()], 0);
    for equal in order.chunk_by(|a, b| b.0 - a.0 < 1e-6) {
        equal.iter().for_each(|&(_, place)| ranks[place] = below as f64 + equal.len() as f64 / 2.0);
        below += equal.len();
    }
    (standardised(ranks), order.into_iter().map(|it| it.0).collect())
}

/// Of `later` to the value `lag` keys before it in `earlier`.
fn tie(later: &[f64], earlier: &[f64], lag: usize) -> f64 {
    let products = later.iter().skip(lag).zip(earlier).map(|(a, b)| a * b).filter(|it| !it.is_nan());
    let (count, sum) = products.fold((0.0, 0.0), |sums, product| (sums.0 + 1.0, sums.1 + product));
    sum / f64::sqrt(count)
}

/// The 3rd, 10th, 25th, 50th, 75th, 90th and 97th percentiles of the logarithms, and the SD and skew of those
/// from the 3rd to the 90th.
fn logarithms(sorted: &[f64]) -> ([f64; 7], f64, f64) {
    let logs: Vec<f64> = sorted.iter().map(|ms| (ms + SOFTENING_MS).ln()).collect();
    let at = [0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97].map(|share| sorted_quantile(&logs, share).unwrap_or(f64::NAN));
    let body: Vec<f64> = logs.into_iter().map(|log| log.max(at[0]).min(at[5])).collect();
    (at, sample_sd(&body).unwrap_or(f64::NAN), mean(&body).unwrap_or(f64::NAN) - at[3])
}

impl Texture {
    pub fn of(strokes: &[Stroke]) -> Self {
        let ((intervals, sorted_intervals), (holds, sorted_holds)) =
            (ranked(strokes, |it| it.interval), ranked(strokes, |it| it.hold));
        let (class, has_classes) =
            (|place: usize| strokes.get(place).map(|it| it.class), Stroke::have_classes(strokes));
        type Rule = fn(Option<KeyClass>, KeyClass, Option<KeyClass>) -> bool;
        let to_class = |ranks: &[f64], is: Rule| {
            // The tie to a standardised mark of 0 or 1, in one pass.
            let (mut marked, mut count, mut marked_sum) = (0.0, 0.0, 0.0);
            for (at, rank) in ranks.iter().enumerate() {
                let mark = f64::from(u8::from(is(class(at.wrapping_sub(1)), strokes[at].class, class(at + 1))));
                marked += mark;
                (count, marked_sum) =
                    if rank.is_nan() { (count, marked_sum) } else { (count + 1.0, marked_sum + mark * rank) };
            }
            let share = marked / strokes.len() as f64;
            let sd = if share > 0.0 && share < 1.0 { f64::sqrt(share * (1.0 - share)) } else { f64::INFINITY };
            if has_classes { marked_sum / sd / f64::sqrt(count) } else { f64::NAN }
        };
        fn is_rare(class: KeyClass) -> bool {
            !matches!(class, Alphanumeric | Space | Correction)
        }
        let starts_word: Rule = |before, own, _| (before, own) == (Some(Space), Alphanumeric);
        let ties = [
            to_class(&intervals, starts_word),
            to_class(&intervals, |before, own, _| (before, own) == (Some(Alphanumeric), Space)),
            to_class(&intervals, |before, own, _| (before, own) == (Some(Alphanumeric), Alphanumeric)),
            to_class(&intervals, |before, own, _| before != Some(Correction) && own == Correction),
            to_class(&intervals, |before, own, _| before == Some(Correction) && own == Correction),
            to_class(&intervals, |before, own, _| before == Some(Correction) && own != Correction),
            to_class(&intervals, |_, own, _| is_rare(own)),
            to_class(&intervals, |before, _, _| before.is_some_and(is_rare)),
            to_class(&holds, |_, own, _| own == Space),
            to_class(&holds, |_, own, _| own == Correction),
            to_class(&holds, |_, own, _| own == Modifier),
            to_class(&holds, starts_word),
            to_class(&holds, |_, own, after| (own, after) == (Alphanumeric, Some(Space))),
            tie(&intervals, &intervals, 1),
            tie(&intervals, &intervals, 2),
            tie(&holds, &holds, 1),
            tie(&holds, &intervals, 0),
            tie(&intervals, &holds, 1),
        ];
        let ([_, low, q1, middle, q3, high, top], sd, skew) = logarithms(&sorted_intervals);
        let ([held_least, _, held_q1, held, held_q3, _, held_most], held_sd, held_skew) = logarithms(&sorted_holds);
        let flights = Stroke::present(strokes, |it| it.flight);
        let shape = [
            top - middle,
            middle,
            q3 - q1,
            high - middle,
            middle - low,
            high + low - 2.0 * middle,
            (high - middle + 0.02) / (q3 - q1 + 0.02),
            sd,
            skew,
            held,
            held_q3 - held_q1,
            held_most - held,
            held - held_least,
            held_sd,
            held_skew,
            flights.iter().filter(|&&ms| ms < 0.0).count() as f64 / flights.len() as f64,
        ];
        Self { ties, shape }
    }

    /// The root mean square of each of the three groups of ties, which is about 1 by chance.
    pub fn strengths(&self) -> [f64; 3] {
        TIE_GROUPS.map(|group| {
            let squares: Vec<f64> = self.ties[group].iter().filter(|it| !it.is_nan()).map(|it| it * it).collect();
            mean(&squares).map_or(f64::NAN, f64::sqrt)
        })
    }
}
