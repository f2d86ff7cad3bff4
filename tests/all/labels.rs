use keylab::features::Windowing;
use keylab::label::Label::{self, Load, Rest};
use keylab::label::{Labelling, Strategy};
use keylab::timing::{
    BlockKind, Entry, Instrument, IntervalRule, Intervals, Outcome, Prompt, Rating, Recording, SECOND, Tlx,
};

use crate::support::{assert_close, assert_says, recording, session};

/// Runs of equal labels, with their lengths, for windows of four intervals.
fn runs(labelling: &Labelling, typed: &Recording) -> Vec<(Option<Label>, usize)> {
    let windows =
        Windowing { size: 4, ..Windowing::default() }.windows(&Intervals::of(typed, &IntervalRule::default()));
    let labels = labelling.label(&[session("P1", typed.clone())], 0, &windows);
    labels.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect()
}

fn by(strategy: Strategy) -> Labelling {
    Labelling { strategy, ..Labelling::default() }
}

/// A key every second for 100 s, and forms at the given seconds.
fn rated(prompts: &[(i64, Option<Rating>)], period: Option<i64>) -> Recording {
    let mut typed = recording(&[("work", &[1000.0; 100])]);
    for &(second, rating) in prompts {
        let (at_us, outcome) = (second * SECOND + 1, rating.map_or(Outcome::Skipped, Outcome::Answered));
        let instrument =
            if matches!(rating, Some(Rating::Sleepiness(_))) { Instrument::Sleepiness } else { Instrument::Tlx };
        let period_us = period.map(|seconds| seconds * SECOND);
        typed.apply(Entry::Prompt(Prompt {
            instrument,
            due_us: at_us,
            shown_us: Some(at_us),
            closed_us: at_us,
            period_us,
            times_put_off: 0,
            outcome,
        }));
    }
    typed
}

fn workload(level: u8) -> Option<Rating> {
    Some(Rating::Tlx(Tlx { ratings: [level; 6], weights: None }))
}

#[test]
fn tlx_scores_match_their_check_values() {
    let form = Tlx { ratings: [10, 20, 30, 40, 50, 60], weights: Some([5, 4, 3, 2, 1, 0]) };
    assert_close(form.weighted().unwrap(), 23.33, 0.005);
    assert_eq!(form.raw(), 35.0);
}

#[test]
fn conditions_label_their_blocks_in_any_letter_case_but_never_practice() {
    let mut typed =
        recording(&[("Calm", &[100.0; 5]), ("other", &[100.0; 6]), ("busy", &[100.0; 7]), ("busy", &[100.0; 8])]);
    typed.marks.blocks[3].kind = BlockKind::Repeated;
    let labelling = Labelling { rest: vec!["calm".into()], load: vec!["BUSY".into()], ..Labelling::default() };
    assert_eq!(runs(&labelling, &typed), [(Some(Rest), 2), (None, 3), (Some(Load), 4), (None, 5)]);
}

#[test]
fn time_blocks_take_a_third_at_each_end() {
    assert_eq!(
        runs(&by(Strategy::TimeBlock), &recording(&[("a", &[100.0; 103])])),
        [(Some(Rest), 33), (None, 34), (Some(Load), 33)]
    );
}

#[test]
fn a_rating_labels_the_typing_before_it_back_to_the_previous_prompt() {
    let typed = rated(&[(20, workload(55)), (40, None), (60, workload(60))], None);
    assert_eq!(runs(&by(Strategy::Tlx), &typed), [(Some(Rest), 17), (None, 24), (Some(Load), 16), (None, 40)]);
}

#[test]
fn a_rating_reaches_back_one_period_at_most() {
    assert_eq!(
        runs(&by(Strategy::Tlx), &rated(&[(90, workload(80))], Some(30))),
        [(None, 61), (Some(Load), 26), (None, 10)]
    );
}

#[test]
fn the_median_cut_is_the_persons_own() {
    let typed = rated(&[(50, workload(10)), (100, workload(30))], None);
    assert_eq!(
        runs(&Labelling { cut_at_median: true, ..by(Strategy::Tlx) }, &typed),
        [(Some(Rest), 47), (None, 4), (Some(Load), 46)]
    );
}

#[test]
fn sleepiness_reads_its_own_forms_alone() {
    let typed =
        rated(&[(30, Some(Rating::Sleepiness(6))), (50, workload(90)), (100, Some(Rating::Sleepiness(7)))], None);
    assert_eq!(runs(&by(Strategy::Sleepiness), &typed), [(Some(Rest), 27), (None, 4), (Some(Load), 66)]);
}

#[test]
fn wrong_conditions_are_explained() {
    let present = ["normal".to_owned(), "count_backwards".to_owned()];
    let check = |rest: &str, load: &str| {
        Labelling { rest: vec![rest.into()], load: vec![load.into()], ..Labelling::default() }
            .check_conditions(&present)
    };
    assert!(check("Normal", "count_backwards").is_ok());
    assert_says(check("normal", "count_backward").unwrap_err(), &["Did you mean `count_backwards`?"]);
    assert_says(check("normal", "NORMAL").unwrap_err(), &["both rest and load"]);
}

#[test]
fn time_blocks_run_on_through_a_resumed_sitting() {
    let typed = recording(&[("rest", &[100.0; 53])]);
    let person =
        [session("A", typed.clone()), keylab::timing::Session { resumed: true, ..session("A", typed.clone()) }];
    let windows =
        Windowing { size: 4, ..Windowing::default() }.windows(&Intervals::of(&typed, &IntervalRule::default()));
    let count = |place, label| {
        by(Strategy::TimeBlock).label(&person, place, &windows).iter().filter(|it| **it == Some(label)).count()
    };
    assert_eq!(
        [count(0, Label::Rest), count(0, Label::Load), count(1, Label::Rest), count(1, Label::Load)],
        [33, 0, 0, 33]
    );
}

#[test]
fn counting_labels_says_which_session_could_not_be_read() {
    let lab = crate::support::Lab::new();
    lab.simulate(2, 900);
    let keys = lab.path("study/participants/sim42-02/1/keys.parquet");
    let mut bytes = std::fs::read(&keys).unwrap();
    bytes[500] ^= 1;
    std::fs::write(&keys, bytes).unwrap();
    let told = String::from_utf8(lab.succeed("labels study").stderr).unwrap();
    assert!(told.contains("sim42-02/1 was left out"), "{told}");
}
