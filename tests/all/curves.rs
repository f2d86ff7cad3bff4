use keylab::evaluate::{Curve, Decisions, Estimate, Ranking, holm};
use proptest::prelude::*;

use crate::support::{assert_close, seeded};

pub fn area(curve: &Curve) -> f64 {
    curve.points().array_windows().map(|[from, to]| (to[0] - from[0]) * (from[1] + to[1]) / 2.0).sum()
}

#[test]
fn the_numbers_match_scikit_learn_with_ties() {
    let scores = [0.1, 0.4, 0.35, 0.8, 0.4, 0.7, 0.2, 0.9, 0.4, 0.55, 0.05, 0.7];
    let ranking =
        Ranking::new(scores.into_iter().zip([0, 0, 1, 1, 1, 0, 0, 1, 0, 1, 0, 1].map(|label| label == 1))).unwrap();
    assert_close(ranking.auc(), 0.8194444444444444, 1e-12);
    assert_close(ranking.average_precision(), 0.8069444444444444, 1e-12);
    assert_close(ranking.equal_error_rate(), 0.2777777777777778, 1e-12);
}

#[test]
fn intervals_and_p_values_match_scipy() {
    let aucs = [0.91, 0.78, 0.85, 0.66, 0.97, 0.88];
    assert_close(Estimate::of(&aucs, 1.0).unwrap().low.unwrap(), 0.7272027886062175, 1e-7);
    assert_close(
        Estimate::of(&aucs, Estimate::shared_training_factor(6)).unwrap().high.unwrap(),
        1.011444034526468,
        1e-7,
    );
    assert_close(Estimate::of(&aucs.map(|auc| auc - 0.75), 1.0).unwrap().p_value().unwrap(), 0.09460019122080349, 1e-9);
    assert_eq!(Estimate::of(&[0.9], 1.0).unwrap().low, None);
    assert_eq!(holm(&[Some(0.04), None, Some(0.01), Some(0.03)]), [Some(0.06), None, Some(0.03), Some(0.06)]);
}

#[test]
fn what_is_undefined_is_missing_and_not_zero() {
    assert!(Ranking::new([(0.1, true), (0.2, true), (f64::NAN, false)]).is_none());
    let no_alarms = Decisions::count([(false, true), (false, false)]);
    assert_eq!((no_alarms.precision(), no_alarms.recall(), no_alarms.f1()), (None, Some(0.0), Some(0.0)));
    let mixed =
        Decisions::count([(true, true), (true, true), (true, false), (false, true), (false, true), (false, false)]);
    assert_eq!(
        [mixed.precision(), mixed.recall(), mixed.f1(), mixed.false_alarm_rate()],
        [2.0 / 3.0, 0.5, 4.0 / 7.0, 0.5].map(Some)
    );
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_drawn_curve_has_the_area_that_is_printed(mut scored in prop::collection::vec((0..30_u8, any::<bool>()), 0..400)) {
        scored.extend([(3, true), (5, false)]);
        let ranking = Ranking::new(scored.iter().map(|&(score, positive)| (f64::from(score), positive))).unwrap();
        let (positives, negatives): (Vec<&(u8, bool)>, Vec<_>) = scored.iter().partition(|(_, positive)| *positive);
        let wins: f64 = positives.iter().flat_map(|p| negatives.iter().map(|n| 0.5 + 0.5 * f64::from(p.0.cmp(&n.0) as i8))).sum();
        assert_close(ranking.auc(), wins / (positives.len() * negatives.len()) as f64, 1e-12);
        assert_close(area(&ranking.roc()), ranking.auc(), 1e-6);
        assert_close(area(&ranking.precision_recall()), ranking.average_precision(), 1e-6);
    }
}
