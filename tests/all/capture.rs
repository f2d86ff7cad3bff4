use keylab::capture::{Down, KeyEvent, Pairing};
use keylab::timing::{KeyClass, Privacy, Recording};

/// Plays `(ms, key, is down)`. `^` stands for Shift.
fn play(privacy: Privacy, events: &[(i64, char, bool)]) -> Vec<keylab::timing::Keystroke> {
    let (mut pairing, mut recording) = (Pairing::new(privacy), Recording::default());
    for &(ms, key, is_down) in events {
        let down =
            Down { key, class: (key == '^').then_some(KeyClass::Modifier), text: Some(&key.to_string()), repeat: None };
        match if is_down { pairing.down(1000 * ms, down) } else { pairing.up(1000 * ms, &key) } {
            Some(KeyEvent::Press(key)) => recording.apply(keylab::timing::Entry::Press(key)),
            Some(KeyEvent::Release { press_us, release_us }) => {
                recording.apply(keylab::timing::Entry::Release { press_us, release_us })
            }
            None => {}
        }
    }
    recording.keys
}

fn times(events: &[(i64, char, bool)]) -> Vec<(i64, Option<i64>)> {
    play(Privacy::HoldsAndClasses, events)
        .iter()
        .map(|key| (key.press_us / 1000, key.release_us.map(|us| us / 1000)))
        .collect()
}

fn typing(text: &str) -> Vec<(i64, char, bool)> {
    text.chars()
        .zip(0..)
        .flat_map(|(key, at)| [(100 * at, key, true), (100 * at + 30 + key as i64 % 7, key, false)])
        .collect()
}

#[test]
fn a_held_key_is_one_press_however_long() {
    let repeats = (0..300).map(|at| (660 + 40 * at, 'a', true));
    let events: Vec<_> =
        [(0, 'a', true)].into_iter().chain(repeats).chain([(12_640, 'a', false), (12_700, 'a', true)]).collect();
    assert_eq!(times(&events), [(0, Some(12_640)), (12_700, None)]);
}

#[test]
fn a_held_key_goes_on_repeating_under_shift() {
    assert_eq!(
        times(&[(0, 'a', true), (500, 'a', true), (510, '^', true), (540, 'a', true), (600, 'a', false)]),
        [(0, Some(600)), (510, None)]
    );
}

#[test]
fn overlapping_keys_keep_their_own_holds() {
    assert_eq!(
        times(&[(0, 'a', true), (50, 'b', true), (90, 'b', false), (120, 'a', false), (130, 'c', false)]),
        [(0, Some(120)), (50, Some(90))]
    );
}

#[test]
fn a_lost_release_costs_its_hold_and_not_the_next_press() {
    assert_eq!(
        times(&[(0, 'a', true), (100, 'b', true), (200, 'a', true), (260, 'a', false)]),
        [(0, None), (100, None), (200, Some(260))]
    );
    assert_eq!(times(&[(0, 'a', true), (5000, 'a', true)]).len(), 2);
}

#[test]
fn at_the_default_level_two_texts_with_one_timing_leave_the_same_data() {
    assert_eq!(play(Privacy::default(), &typing("the secret")), play(Privacy::default(), &typing("x9!^ q,,zé")));
    assert_ne!(
        play(Privacy::HoldsAndClasses, &typing("the secret")),
        play(Privacy::HoldsAndClasses, &typing("x9!^ q,,zé"))
    );
}

#[test]
fn classes_follow_the_character_and_the_pair_bit_needs_its_own_level() {
    use KeyClass::*;
    let keys = play(Privacy::CommonPairs, &typing("t^Hö ß;\r"));
    assert_eq!(
        keys.iter().map(|key| key.class.unwrap()).collect::<Vec<_>>(),
        [Alphanumeric, Modifier, Alphanumeric, Alphanumeric, Space, Alphanumeric, Symbol, Other]
    );
    assert_eq!(keys.iter().map(|key| u8::from(key.common_pair.unwrap())).collect::<Vec<_>>(), [0, 0, 1, 0, 0, 0, 0, 0]);
    assert!(play(Privacy::HoldsAndClasses, &typing("the")).iter().all(|key| key.common_pair.is_none()));
}
