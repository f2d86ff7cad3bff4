//! What an analyst should look at before trusting a session. A flag excludes nothing by itself.

use super::{GapCause, Keystroke, Marks, Micros, millis, seconds};
use crate::stats::{median, share};
use crate::words::{clock, count, grouped};

/// Finer steps than this vanish among intervals of 100 ms and more.
const COARSE_CLOCK_MS: f64 = 4.0;
const COARSEST_CLOCK_MS: f64 = 130.0;
const POOR_ACCURACY: f64 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flag {
    FewKeys(usize),
    CoarseClock(Micros),
    /// Their number and total length. Forms are expected, and do not count.
    Gaps(usize, Micros),
    PoorSubtraction(f64),
    /// So many keys look like a script's.
    Scripted(usize),
}

impl Flag {
    /// A default baseline spends 200 keys, and each class then needs a few windows of its own.
    pub const FEW_KEYS: usize = 400;

    pub fn raise(keys: usize, clock_step_us: Option<Micros>, marks: &Marks) -> Vec<Self> {
        let gaps = || marks.gaps.iter().filter(|gap| gap.cause != GapCause::Prompt);
        let subtracted =
            marks.blocks.iter().filter(|block| block.kind.is_analysed() && !marks.answers_are_copied(block));
        let totals = subtracted.filter_map(|block| marks.answer_totals(block));
        let (correct, wrong) =
            totals.fold((0, 0), |sums, it| (sums.0 + it.correct as usize, sums.1 + it.wrong as usize));
        let flags = [
            (keys < Self::FEW_KEYS).then_some(Self::FewKeys(keys)),
            clock_step_us.map(Self::CoarseClock),
            gaps().next().map(|_| Self::Gaps(gaps().count(), gaps().map(|gap| gap.end_us - gap.start_us).sum())),
            share(correct, wrong).filter(|&accuracy| accuracy < POOR_ACCURACY).map(Self::PoorSubtraction),
        ];
        flags.into_iter().flatten().collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::FewKeys(_) => "few keys",
            Self::CoarseClock(_) => "coarse clock",
            Self::Gaps(..) => "gaps",
            Self::PoorSubtraction(_) => "poor subtraction",
            Self::Scripted(_) => "looks scripted",
        }
    }

    pub fn detail(self) -> String {
        match self {
            Self::FewKeys(keys) => {
                format!("It has {}, which is under {}.", count(keys, "key"), grouped(Self::FEW_KEYS))
            }
            Self::Scripted(keys) => format!(
                "The timing of {} lies outside the built-in human ranges. The timeline shows where, and why.",
                count(keys, "key")
            ),
            Self::CoarseClock(step_us) => format!("Its clock moves in steps of about {:.1} ms.", millis(step_us)),
            Self::Gaps(gaps, total_us) => {
                format!("Typing was not heard in {}, for {} in all.", count(gaps, "gap"), clock(seconds(total_us)))
            }
            Self::PoorSubtraction(accuracy) => format!(
                "{:.0}% of the subtraction answers were correct, which is under {:.0}%.",
                100.0 * accuracy,
                100.0 * POOR_ACCURACY
            ),
        }
    }
}

/// The step of a coarse clock: the longest on whose multiples the intervals gather. Loggers add a little
/// jitter, so a common divisor would miss it.
pub fn clock_step_us(keys: &[Keystroke]) -> Option<Micros> {
    const INTERVALS: std::ops::RangeInclusive<usize> = 60..=200;
    /// Whole milliseconds add a little noise of their own, and 1 is a perfect grid.
    const GATHERED: f64 = 0.6;
    const LONGEST_MS: f64 = 400.0;
    let intervals = keys.array_windows().map(|[from, to]| millis(to.press_us - from.press_us));
    let intervals: Vec<f64> = intervals.filter(|&ms| ms > 0.0 && ms <= LONGEST_MS).take(*INTERVALS.end()).collect();
    if !INTERVALS.contains(&intervals.len()) {
        return None;
    }
    // Each trial turns every interval's phase a little further, which takes no trigonometry.
    let (slowest, advance) = (1.0 / COARSEST_CLOCK_MS, 0.1 / LONGEST_MS);
    let turn = |rate: f64| intervals.iter().map(move |ms| (std::f64::consts::TAU * ms * rate).sin_cos());
    let (mut phases, advances): (Vec<_>, Vec<_>) = (turn(slowest).collect(), turn(advance).collect());
    let rates =
        (0..).map(|trial| slowest + advance * f64::from(trial)).take_while(|rate| 1.0 / rate > COARSE_CLOCK_MS - 0.1);
    let gatherings = rates.map(|rate| {
        let gathering = phases.iter().map(|(_, cos)| cos).sum::<f64>() / intervals.len() as f64;
        for ((sin, cos), (by_sin, by_cos)) in phases.iter_mut().zip(&advances) {
            (*sin, *cos) = (*sin * by_cos + *cos * by_sin, *cos * by_cos - *sin * by_sin);
        }
        (rate, gathering)
    });
    // Intervals far shorter than a step all lie near its multiple 0, on any clock.
    let longest_step_ms = 2.0 * median(&mut intervals.clone())?;
    let first_peak = gatherings
        .filter(|trial| 1.0 / trial.0 <= longest_step_ms)
        .skip_while(|trial| trial.1 < GATHERED)
        .take_while(|trial| trial.1 >= GATHERED);
    first_peak.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(rate, _)| (10.0 / rate).round() as Micros * 100)
}
