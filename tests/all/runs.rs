//! The state machine, on a simulated clock.

use keylab::features::Windowing;
use keylab::label::{Label, Labelling, Strategy};
use keylab::protocol::{Input, NumberPrompt, Page, Protocol, Run, RunSettings, StartingPoint, TlxScoring};
use keylab::timing::Session;
use keylab::timing::{
    AnswerKind, BlockKind, GapCause, IntervalRule, Intervals, Keystroke, Outcome, Rating, Recording, SECOND, StepEnd,
    Tlx, Totals,
};
use proptest::prelude::*;

use crate::protocols::template;
use crate::support::{seeded, session};

pub const RATING: Input = Input::Rated(Rating::Tlx(Tlx { ratings: [50; 6], weights: None }));

struct Sitting {
    run: Run,
    recording: Recording,
    now_us: i64,
}

impl Sitting {
    fn with(protocol: Protocol, settings: RunSettings) -> Self {
        let mut sitting = Self { run: Run::new(protocol, settings), recording: Recording::default(), now_us: 0 };
        sitting.act(Input::Focus(true));
        sitting
    }

    fn of(steps: &str) -> Self {
        Self::with(protocol(steps), RunSettings { scored_live: true, ..RunSettings::default() })
    }

    fn act(&mut self, input: Input) -> &mut Self {
        self.run.handle(self.now_us, None, input);
        self.run.take_entries().into_iter().for_each(|entry| self.recording.apply(entry));
        self
    }

    fn wait_ms(&mut self, ms: i64) -> &mut Self {
        for _ in 0..ms / 100 {
            self.now_us += 100_000;
            self.act(Input::Tick);
        }
        self
    }

    fn keys(&mut self, count: usize) -> &mut Self {
        for _ in 0..count {
            self.now_us += 100_000;
            self.act(Input::Press(Keystroke::at(self.now_us)));
        }
        self
    }

    fn page(&self) -> Page {
        self.run.view().page
    }

    fn longest_interval_ms(&self) -> f64 {
        Intervals::of(&self.recording, &IntervalRule { break_ms: 1e12, trim_ms: None })
            .lengths_us
            .into_iter()
            .fold(0.0, f64::max)
            / 1e3
    }

    fn gaps(&self) -> Vec<GapCause> {
        self.recording.marks.gaps.iter().map(|gap| gap.cause).collect()
    }
}

fn protocol(steps: &str) -> Protocol {
    Protocol::from_ron(&format!("(name: \"test\", steps: [{steps}])")).unwrap()
}

const PLAIN: &str = "Copy(condition: \"a\", seconds: 60), Tlx";
const SPOKEN: &str = "Copy(condition: \"load\", seconds: 60, subtraction: (mode: Spoken)), Tlx";
const TYPED: &str = "Copy(condition: \"rest\", seconds: 30), Copy(condition: \"load\", seconds: 30, subtraction: (mode: Typed, every_seconds: 5))";

#[test]
fn a_block_holds_the_keys_of_its_own_time_and_ends_on_the_dot() {
    let mut sitting = Sitting::of(PLAIN);
    sitting.keys(5).act(Input::Continue).keys(700);
    let block = &sitting.recording.marks.blocks[0];
    assert_eq!(
        (block.start_us, block.end_us, block.keys.len(), block.condition.as_deref()),
        (500_000, 60_500_000, 599, Some("a"))
    );
    sitting.act(RATING);
    assert_eq!(
        (sitting.page(), sitting.recording.marks.prompts[0].score()),
        (Page::Finished { declined: false }, Some(50.0))
    );
}

#[test]
fn a_pause_stops_the_clock_drops_keys_and_leaves_a_gap() {
    let mut sitting = Sitting::of(PLAIN);
    sitting.act(Input::Continue).keys(10).act(Input::Pause).keys(40).act(Input::Resume).keys(10);
    assert_eq!((sitting.recording.keys.len(), sitting.run.view().seconds_left), (20, Some(58)));
    assert_eq!((sitting.gaps(), sitting.longest_interval_ms()), (vec![GapCause::Pause], 100.0));
}

#[test]
fn sleep_is_a_gap_that_uses_up_none_of_the_step() {
    let mut sitting = Sitting::of(PLAIN);
    sitting.act(Input::Continue).keys(10).now_us += 3600 * SECOND;
    sitting.keys(10);
    assert_eq!(
        (sitting.gaps(), sitting.longest_interval_ms(), sitting.recording.keys.len()),
        (vec![GapCause::Sleep], 100.0, 20)
    );
    assert_eq!(sitting.run.view().seconds_left, Some(59));
}

#[test]
fn time_that_runs_backwards_gives_no_negative_interval() {
    let mut sitting = Sitting::of(PLAIN);
    sitting.act(Input::Continue).keys(10).now_us -= 300_000;
    sitting.keys(10);
    assert!(sitting.recording.keys.is_sorted_by_key(|key| key.press_us));
}

#[test]
fn keys_typed_in_another_program_are_dropped_but_a_hop_between_our_windows_costs_nothing() {
    let mut sitting = Sitting::of(PLAIN);
    sitting.act(Input::Continue).keys(5).act(Input::Focus(false)).keys(2).act(Input::Focus(true)).keys(5);
    assert_eq!((sitting.recording.keys.len(), sitting.gaps()), (12, vec![]));
    sitting.act(Input::Focus(false)).keys(30).act(Input::Focus(true)).keys(5);
    assert_eq!(
        (sitting.recording.keys.len(), sitting.gaps(), sitting.longest_interval_ms()),
        (17, vec![GapCause::LostFocus], 100.0)
    );
}

#[test]
fn one_slip_is_one_error_and_scoring_leaves_no_gap() {
    let mut sitting = Sitting::of(SPOKEN);
    let start = sitting.run.view().counting.unwrap().start.unwrap();
    assert!((800..=999).contains(&start));
    sitting.act(Input::Continue);
    for said in [Some(start - 7), Some(start - 15), Some(start - 22), None, Some(1)] {
        sitting.keys(3).act(Input::Said(said));
    }
    sitting.act(Input::UndoSaid).act(Input::NoteNow("noise".into())).keys(3).act(Input::Said(Some(start - 36)));
    assert_eq!(
        sitting.recording.marks.answers.iter().map(|it| it.correct).collect::<Vec<_>>(),
        [true, false, true, false, true]
    );
    assert_eq!(
        (sitting.recording.keys.len(), sitting.gaps(), sitting.recording.marks.notes[0].at_us),
        (18, vec![], 1_500_000)
    );
}

#[test]
fn counting_starts_again_before_zero() {
    let mut sitting = Sitting::of(SPOKEN);
    sitting.act(Input::Continue).act(Input::Said(Some(8)));
    assert_eq!(sitting.run.view().counting.map(|it| (it.start, it.expected)), Some((None, 1)));
    assert!(sitting.act(Input::Said(Some(1))).run.view().counting.unwrap().start.unwrap() >= 800);
}

#[test]
fn with_one_monitor_totals_follow_the_block() {
    let mut sitting = Sitting::with(protocol(SPOKEN), RunSettings::default());
    assert_eq!(sitting.act(Input::Continue).wait_ms(60_000).page(), Page::Totals);
    sitting.keys(5).act(Input::Totals(Some(Totals { correct: 20, wrong: 2 })));
    assert!(matches!(sitting.page(), Page::Form { .. }) && sitting.recording.keys.is_empty());
    assert_eq!(
        sitting.recording.marks.answer_totals(&sitting.recording.marks.blocks[0]),
        Some(Totals { correct: 20, wrong: 2 })
    );
}

#[test]
fn ending_early_still_asks_for_totals_and_a_finished_block_is_not_resumed() {
    let mut early = Sitting::with(protocol(SPOKEN), RunSettings::default());
    assert_eq!(early.act(Input::Continue).keys(5).act(Input::End).page(), Page::Totals);
    assert_eq!(early.act(Input::Totals(None)).page(), Page::Finished { declined: false });
    let mut crashed = Sitting::with(protocol(SPOKEN), RunSettings::default());
    crashed.act(Input::Continue).wait_ms(60_000);
    assert_eq!(StartingPoint::default().after(&crashed.recording.marks, crashed.run.plan()).unwrap().step, 1);
}

#[test]
fn skipping_the_totals_changes_nothing_of_how_the_block_ended() {
    let mut early = Sitting::with(protocol(SPOKEN), RunSettings::default());
    early.act(Input::Continue).keys(5).act(Input::End).act(Input::Skip);
    assert_eq!(early.page(), Page::Finished { declined: false });
    let mut whole = Sitting::with(protocol(SPOKEN), RunSettings::default());
    whole.act(Input::Continue).wait_ms(60_000).act(Input::Skip);
    assert_eq!(
        [early, whole].map(|it| it.recording.marks.steps[0].end.unwrap().1),
        [StepEnd::EndedEarly, StepEnd::Completed]
    );
}

#[test]
fn a_rating_given_after_resuming_labels_both_parts_of_its_block() {
    let mut first = Sitting::of(PLAIN);
    first.act(Input::Continue).keys(100);
    let start = StartingPoint::default().after(&first.recording.marks, first.run.plan()).unwrap();
    let mut second = Sitting::with(protocol(PLAIN), RunSettings { start, ..RunSettings::default() });
    second.act(Input::Continue).keys(100).wait_ms(50_000).act(RATING);
    for (resumed, expected) in [(true, Some(Label::Rest)), (false, None)] {
        let person =
            [session("A", first.recording.clone()), Session { resumed, ..session("A", second.recording.clone()) }];
        let windows = Windowing::default().windows(&Intervals::of(&person[0].recording, &IntervalRule::default()));
        assert_eq!(
            Labelling { strategy: Strategy::Tlx, ..Labelling::default() }.label(&person, 0, &windows),
            [expected; 50]
        );
    }
}

#[test]
fn baseline_steps_are_interrupted_as_often_and_answer_keys_stay_out_of_the_rhythm() {
    let mut sitting = Sitting::of(TYPED);
    while !matches!(sitting.page(), Page::Finished { .. }) {
        match sitting.page() {
            Page::Typing { prompt: Some(prompt), .. } => {
                let expected = sitting.run.view().counting.unwrap().expected;
                assert!(
                    matches!(prompt, NumberPrompt::Copy(shown) if shown == expected)
                        || matches!(prompt, NumberPrompt::Subtract { by: 7, .. })
                );
                let keys = sitting.recording.keys.len();
                sitting.wait_ms(600).keys(4).act(Input::Number(expected));
                assert_eq!(sitting.recording.keys.len(), keys);
            }
            Page::Typing { .. } => _ = sitting.keys(1),
            _ => _ = sitting.act(Input::Continue),
        }
    }
    let answers = &sitting.recording.marks.answers;
    assert_eq!(
        [AnswerKind::Copied, AnswerKind::Typed]
            .map(|kind| answers.iter().filter(|it| it.kind == kind && it.correct).count()),
        [4, 4]
    );
    assert!(answers.iter().all(|answer| answer.at_us - answer.asked_us.unwrap() == SECOND));
    assert_eq!(sitting.longest_interval_ms(), 100.0);
}

#[test]
fn an_answer_meant_for_an_earlier_page_does_nothing() {
    let mut sitting =
        Sitting::of("Instructions(text: \"1\"), Instructions(text: \"2\"), Copy(condition: \"a\", seconds: 9)");
    let serial = sitting.run.view().serial;
    (0..2).for_each(|_| sitting.run.handle(0, Some(serial), Input::Continue));
    assert_eq!(sitting.run.view().step, 1);
}

#[test]
fn consent_cannot_be_skipped_and_a_questionnaire_takes_no_free_text() {
    let mut sitting = Sitting::with(template("pilot"), RunSettings::default());
    assert_eq!(sitting.act(Input::Skip).run.view().step, 0);
    sitting.act(Input::Continue).act(Input::Responses(vec![
        Some("my secret".into()),
        Some("Left".into()),
        Some("9".into()),
    ]));
    assert_eq!(
        sitting
            .recording
            .marks
            .responses
            .iter()
            .map(|it| (it.question.as_str(), it.value.as_str()))
            .collect::<Vec<_>>(),
        [("hand", "Left")]
    );
}

#[test]
fn a_repeated_step_keeps_its_first_attempt_apart_and_shows_a_new_passage() {
    let mut sitting = Sitting::of(PLAIN);
    sitting
        .act(Input::Continue)
        .keys(5)
        .act(Input::NextPassage)
        .act(Input::Repeat)
        .act(Input::Continue)
        .keys(7)
        .act(Input::Skip)
        .act(Input::Skip);
    let marks = &sitting.recording.marks;
    assert_eq!(
        marks.blocks.iter().map(|it| (it.kind, it.keys.len())).collect::<Vec<_>>(),
        [(BlockKind::Repeated, 5), (BlockKind::Task, 7)]
    );
    assert_eq!(
        marks.steps.iter().map(|it| it.end.unwrap().1).collect::<Vec<_>>(),
        [StepEnd::Repeated, StepEnd::Skipped, StepEnd::Skipped]
    );
    assert_eq!((&marks.passages[..2], marks.prompts[0].outcome), (&[0, 1][..], Outcome::Skipped));
    assert!(marks.passages[2] > 1);
}

#[test]
fn the_pairs_are_asked_once_or_each_time() {
    for (tlx, asks_again) in [(TlxScoring::WeightedOnce, false), (TlxScoring::WeightedEachTime, true)] {
        let mut sitting = Sitting::with(Protocol { tlx, ..protocol(&format!("{PLAIN}, Tlx")) }, RunSettings::default());
        assert!(matches!(sitting.act(Input::Skip).page(), Page::Form { ask_pairs: true, .. }));
        sitting.act(Input::Rated(Rating::Tlx(Tlx { ratings: [0; 6], weights: Some([5, 4, 3, 2, 1, 0]) })));
        assert!(matches!(sitting.page(), Page::Form { ask_pairs, .. } if ask_pairs == asks_again));
        sitting.act(Input::Rated(Rating::Tlx(Tlx { ratings: [90, 0, 0, 0, 0, 0], weights: None })));
        assert_eq!(sitting.recording.marks.prompts[1].score(), Some(if asks_again { 15.0 } else { 30.0 }));
    }
}

#[test]
fn a_run_that_was_cut_off_resumes_with_the_time_that_is_left() {
    let mut first = Sitting::of(PLAIN);
    first.act(Input::Continue).keys(100).act(Input::Pause).wait_ms(4000).act(Input::Resume).keys(100);
    let start = StartingPoint::default().after(&first.recording.marks, first.run.plan()).unwrap();
    let mut second = Sitting::with(protocol(PLAIN), RunSettings { start, ..RunSettings::default() });
    assert_eq!(second.act(Input::Continue).run.view().seconds_left, Some(40));
    second.keys(100);
    assert_eq!(
        start.after(&second.recording.marks, second.run.plan()),
        Some(StartingPoint { step: 0, elapsed_us: 30 * SECOND })
    );
    second.wait_ms(30_000).act(RATING);
    assert_eq!(start.after(&second.recording.marks, second.run.plan()), None);
}

fn at_work() -> Sitting {
    let mut sitting = Sitting::of("Everyday(condition: \"work\", forms: [Tlx], every_seconds: 600)");
    sitting.act(Input::Focus(false)).wait_ms(400);
    sitting
}

#[test]
fn a_timed_form_waits_for_a_pause_and_can_be_put_off() {
    let mut sitting = at_work();
    assert_eq!(sitting.keys(6100).wait_ms(1900).page(), Page::Everyday);
    assert!(matches!(sitting.wait_ms(100).page(), Page::Form { timed: true, .. }));
    assert_eq!(sitting.act(Input::PutOffForm).wait_ms(59_000).page(), Page::Everyday);
    sitting.wait_ms(1000).act(Input::Focus(true)).keys(12).act(RATING);
    let prompt = sitting.recording.marks.prompts[0];
    assert_eq!(
        (prompt.due_us, prompt.shown_us, prompt.closed_us, prompt.times_put_off),
        (600 * SECOND, Some(672_400_000), 673_600_000, 1)
    );
    assert_eq!(sitting.recording.keys.len(), 6100);
}

#[test]
fn a_wrong_report_of_focus_costs_no_everyday_typing() {
    let mut sitting = at_work();
    sitting.keys(6000).wait_ms(2000).act(Input::Focus(true)).act(RATING).keys(60).act(Input::Focus(false)).keys(10);
    assert_eq!((sitting.recording.keys.len(), sitting.gaps()), (6070, vec![]));
    let mut plain = Sitting::with(
        Protocol::system_wide(""),
        RunSettings { experimenter_has_window: true, ..RunSettings::default() },
    );
    assert_eq!(plain.keys(5).act(Input::Focus(false)).keys(7).recording.keys.len(), 7);
}

#[test]
fn a_timed_form_needs_recent_typing_expires_and_never_stacks() {
    let mut sitting = at_work();
    sitting.keys(200).wait_ms(3_600_000);
    assert_eq!((sitting.page(), sitting.recording.marks.prompts.len()), (Page::Everyday, 0));
    sitting.keys(6000).wait_ms(7_200_000);
    assert_eq!(
        (sitting.page(), sitting.recording.marks.prompts.iter().map(|it| it.outcome).collect::<Vec<_>>()),
        (Page::Everyday, vec![Outcome::Missed])
    );
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_sequence_of_inputs_leaves_a_consistent_recording(protocol in 0..4_usize, moves in prop::collection::vec((0..17_usize, 0..7_000_000_i64), 0..150)) {
        let mut sitting = Sitting::with(Protocol::templates()[protocol].for_rehearsal(), RunSettings { number: 2, ..RunSettings::default() });
        for (input, passed_us) in moves {
            sitting.now_us += passed_us / (1 + input as i64 % 3 * 20);
            let inputs = [
                Input::Continue, Input::Continue, Input::Skip, Input::Repeat, Input::Pause, Input::Resume, Input::Focus(true), Input::Focus(false), RATING,
                Input::Number(3), Input::Said(None), Input::UndoSaid, Input::Totals(None), Input::PutOffForm, Input::NextPassage,
            ];
            sitting.act(inputs.get(input).cloned().unwrap_or(Input::Press(Keystroke::at(sitting.now_us))));
        }
        let Recording { keys, marks, .. } = &sitting.act(Input::Abort).recording;
        prop_assert_eq!(marks.blocks.iter().map(|block| block.keys.len()).sum::<usize>(), keys.len());
        prop_assert!(marks.blocks.iter().all(|block| keys[block.keys.clone()].iter().all(|key| (block.start_us..=block.end_us).contains(&key.press_us))));
        prop_assert!(marks.gaps.array_windows().all(|[a, b]| a.end_us <= b.start_us));
        prop_assert!(keys.iter().all(|key| !marks.gaps.iter().any(|gap| gap.start_us < key.press_us && key.press_us < gap.end_us)));
    }
}

#[test]
fn ending_the_run_on_a_form_is_no_skipped_form_and_resuming_asks_it_again() {
    let mut sitting = Sitting::of(r#"Copy(condition: "a", seconds: 10), Tlx, Sleepiness"#);
    sitting.act(Input::Continue).keys(5).wait_ms(10_000);
    assert!(matches!(sitting.page(), Page::Form { .. }));
    sitting.act(Input::Abort);
    assert_eq!(sitting.recording.marks.prompts, []);
    let again = StartingPoint::default().after(&sitting.recording.marks, sitting.run.plan());
    assert_eq!(again, Some(StartingPoint { step: 1, elapsed_us: 0 }));
}
