use eframe::egui::{Event, Key, Role, pos2};
use egui_kittest::kittest::{NodeT, Queryable};
use keylab::protocol::{Phrase, Protocol, TLX_SCALES};
use keylab::store::Participant;
use keylab::timing::{Marks, Outcome, Privacy, Rating, Tlx, Totals};
use keylab::ui::Launch;
use keylab::workflow::RunPlan;

use crate::protocols::template;
use crate::support::window::Window;
use crate::support::{Lab, eventually, id};

fn launch(lab: &Lab, fields: &str) -> Launch {
    let (project, protocol) = (lab.project(), Protocol::from_ron(&format!("(name: \"test\", {fields})")).unwrap());
    let plan = RunPlan::new(&project.catalogue().unwrap(), id("P1"), protocol, Privacy::default());
    Launch::Run { project, plan: Box::new(plan), duration: None }
}

fn saved(window: &mut Window, lab: &Lab) -> Marks {
    eventually("the session is saved", || {
        window.harness.step();
        !lab.sessions().is_empty()
    });
    lab.sessions().remove(0).recording.marks
}

fn at_tlx(lab: &Lab, scoring: &str, size: [f32; 2]) -> Window {
    let mut window = Window::sized(
        lab,
        launch(lab, &format!("tlx: {scoring}, steps: [Free(condition: \"a\", seconds: 1), Tlx]")),
        size,
    );
    window.click("Start");
    window.wait_for("Mental Demand");
    window
}

fn form(marks: &Marks) -> Tlx {
    let Outcome::Answered(Rating::Tlx(form)) = marks.prompts[0].outcome else { panic!("{marks:?}") };
    form
}

fn rating(window: &Window, scale: &str) -> Option<f64> {
    window.harness.get_by_role_and_label(Role::Slider, scale).accesskit_node().numeric_value()
}

#[test]
fn an_untouched_scale_has_no_value_and_spilled_typing_answers_nothing() {
    let lab = Lab::new();
    let mut window = at_tlx(&lab, "Raw", [1280.0, 720.0]);
    window.type_keys(&"5\n".repeat(30));
    assert_eq!(rating(&window, "Mental Demand"), None);
    window.pause();
    window.type_keys("1\n2\n3\n4\n5\n\n\n");
    assert!(rating(&window, "Frustration").is_none() && !window.can_click("Continue"));
    window.harness.key_press(Key::End);
    window.harness.key_press(Key::ArrowLeft);
    window.type_keys("\n");
    assert_eq!(form(&saved(&mut window, &lab)), Tlx { ratings: [10, 20, 30, 40, 50, 95], weights: None });
}

#[test]
fn on_a_small_screen_both_ends_of_every_scale_can_be_clicked() {
    let lab = Lab::new();
    let mut window = at_tlx(&lab, "Raw", [640.0, 360.0]);
    for (title, _) in TLX_SCALES {
        window.harness.get_by_role_and_label(Role::Slider, title.english()).scroll_to_me();
        window.pause();
        let rect = window.harness.get_by_role_and_label(Role::Slider, title.english()).rect();
        assert!(rect.left() >= 0.0 && rect.right() <= 640.0);
        for (x, expected) in [(rect.left() + 14.0, 0.0), (rect.right() - 14.0, 100.0)] {
            window.harness.drag_at(pos2(x, rect.center().y));
            window.harness.drop_at(pos2(x, rect.center().y));
            window.settle();
            assert_eq!(rating(&window, title.english()), Some(expected));
        }
    }
}

#[test]
fn all_fifteen_pairs_are_asked_and_their_wins_are_the_weights() {
    let lab = Lab::new();
    let mut window = at_tlx(&lab, "WeightedOnce", [1280.0, 720.0]);
    window.pause();
    window.type_keys("1\n2\n3\n4\n5\n6\n");
    for number in 1..=15 {
        window.wait_for(&format!("Pair {number} of 15"));
        let earlier_scale = TLX_SCALES
            .iter()
            .map(|(title, _)| title.english())
            .find(|title| window.harness.query_by_role_and_label(Role::Button, title).is_some());
        window.click(earlier_scale.unwrap());
    }
    assert_eq!(form(&saved(&mut window, &lab)).weights, Some([5, 4, 3, 2, 1, 0]));
}

#[test]
fn a_copy_task_saves_its_error_as_a_number_and_takes_no_paste() {
    let lab = Lab::new();
    let mut window = Window::open(
        &lab,
        launch(
            &lab,
            "passages: [\"the quick brown fox.\", \"jumps over a lazy dog.\"], steps: [Copy(condition: \"a\", seconds: 600, subtraction: (mode: Spoken))]",
        ),
    );
    assert!(window.shows("count aloud backwards from"));
    window.click("Start");
    window.wait_for("the quick brown fox.");
    window.harness.event(Event::Paste("the quick brown fox.".into()));
    window.type_keys("the quack brown fox.");
    window.wait_for("jumps over");
    window.type_keys("jumps");
    for label in ["Experimenter", "Noise", "Skip step"] {
        window.click(label);
    }
    window.wait_for("Save totals");
    window.harness.get_by_role_and_label(Role::SpinButton, "Correct answers").set_value_accesskit(12.0);
    window.click("Save totals");
    let marks = saved(&mut window, &lab);
    assert_eq!((marks.blocks[0].copy_error, marks.blocks[0].keys.len()), (Some(1.0 / 25.0), 25));
    assert_eq!(
        (marks.blocks[0].totals, marks.notes[0].text.as_str()),
        (Some(Totals { correct: 12, wrong: 0 }), "Noise")
    );
    assert!(lab.files().iter().all(|(_, bytes)| !String::from_utf8_lossy(bytes).contains("quack")));
}

#[test]
fn a_number_prompt_takes_digits_alone_and_keeps_them_out_of_the_keys() {
    let lab = Lab::new();
    let mut window = Window::open(
        &lab,
        launch(&lab, "steps: [Free(condition: \"a\", seconds: 600, subtraction: (mode: Typed, every_seconds: 2))]"),
    );
    window.click("Start");
    window.wait_for("minus 7?");
    window.pause();
    window.type_keys("\nx12y3\n");
    window.wait_for("Write freely");
    window.click("Experimenter");
    window.click("Skip step");
    let marks = saved(&mut window, &lab);
    assert_eq!((marks.answers[0].given, marks.answers[0].correct, marks.blocks[0].keys.len()), (Some(123), false, 0));
}

#[test]
fn a_translated_protocol_shows_no_english() {
    let lab = Lab::new();
    let translated = |phrase: &Phrase| {
        format!("\"{}\": \"ü {} {}\"", phrase.key(), phrase.key().to_uppercase(), phrase.slots().collect::<String>())
    };
    let wording = Phrase::ALL.iter().map(translated).collect::<Vec<_>>().join(",");
    let questions =
        "Questionnaire(questions: [(id: \"q\", text: \"ü\", reply: Number(least: 1, most: 9), optional: true)])";
    let steps = format!(
        "Consent(text: \"ü\"), {questions}, Copy(condition: \"a\", seconds: 1), Rest(seconds: 1), Sleepiness, Tlx"
    );
    let mut window =
        Window::open(&lab, launch(&lab, &format!("wording: {{{wording}}}, passages: [\"ü\"], steps: [{steps}]")));
    let pages = [
        ("CONSENT_TITLE", "ü AGREE "),
        ("QUESTIONS_TITLE", "ü CONTINUE "),
        ("ü START", "ü START "),
        ("TYPE_HERE", ""),
        ("REST_TITLE", ""),
        ("SLEEPINESS_9", "9\n"),
        ("TLX_EFFORT", ""),
    ];
    for (page, answer) in pages {
        window.wait_for(page);
        for node in window
            .harness
            .root()
            .children_recursive()
            .map(|node| node.accesskit_node())
            .filter(|node| matches!(node.role(), Role::Label | Role::Button | Role::RadioButton))
        {
            let text = node.label().or(node.value()).unwrap_or_default();
            assert!(!text.contains(|letter: char| letter.is_ascii_lowercase()), "`{text}` is not translated");
        }
        match answer {
            "" => {}
            "9\n" => {
                window.pause();
                window.type_keys(answer);
            }
            button => window.click(button),
        }
    }
}

#[test]
fn a_field_kit_opens_straight_to_the_participants_page_even_with_no_path_given() {
    let lab = Lab::new();
    let kit = keylab::workflow::prepare_field_kit(
        &lab.project(),
        &Participant::new(id("F1")),
        &template("everyday"),
        &lab.path("kit"),
    )
    .unwrap();
    for launch in [Launch::Project(kit), Launch::Welcome] {
        let mut window = Window::open(&lab, launch);
        assert!(window.shows("Your typing study") && window.shows("Not recording") && !window.shows("Compare"));
        window.click("Start");
        assert!(window.shows("Keys cannot be heard") && window.shows("Not recording"));
    }
}
