//! Every fixed text that a participant sees, so that a protocol can replace it.

use super::{Protocol, Step};
use crate::timing::Privacy;

macro_rules! phrases {
    ($($variant:ident $key:literal $english:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Phrase { $($variant),* }

        impl Phrase {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in a protocol's `wording`.
            pub fn key(self) -> &'static str {
                match self { $(Self::$variant => $key),* }
            }

            pub fn english(self) -> &'static str {
                match self { $(Self::$variant => $english),* }
            }
        }
    };
}

phrases! {
    Continue "continue" "Continue";
    Start "start" "Start";
    Finish "finish" "Finish";
    Cancel "cancel" "Cancel";
    Recording "recording" "Recording";
    NotRecording "not_recording" "Not recording";
    Experimenter "experimenter" "Experimenter";
    Paused "paused" "Paused. Nothing is being recorded.";
    ClickToGoOn "click_to_go_on" "Click this page to go on typing.";
    WaitForExperimenter "wait_for_experimenter" "This part is over. Please call the experimenter.";
    Finished "finished" "That is all. Thank you.";
    Declined "declined" "Nothing has been kept. Thank you for your time.";
    NotSaving "not_saving" "The recording cannot be saved just now. Please keep this window open and tell the researcher.";

    ConsentTitle "consent_title" "Your consent";
    Agree "agree" "I agree to take part";
    Decline "decline" "I do not agree";
    KeptTitle "kept_title" "What is recorded";
    KeptPressTimes "kept_press_times" "The time at which you press each key.";
    KeptHolds "kept_holds" "How long you hold each key, and its kind (such as letter, space or correction). This shows how long your words are.";
    KeptPairs "kept_pairs" "Whether two letters in a row form a common English pair. This tells a little about the text.";
    KeptPointer "kept_pointer" "Where the pointer moves, and when you click and scroll. Do not use an on-screen keyboard: the clicks would show your text.";
    KeptElsewhere "kept_elsewhere" "This covers typing in all your other programs, passwords too, while recording is on.";
    KeptCopyError "kept_copy_error" "How accurately you copy, as one number for each part.";
    KeptAnswers "kept_answers" "The ratings and other answers that you give.";
    NeverKept "never_kept" "The text that you type, and which keys you press, are never stored.";

    QuestionsTitle "questions_title" "A few questions";
    Optional "optional" "optional";
    NumberRange "number_range" "A whole number from {least} to {most}";
    RestTitle "rest_title" "Take a short rest";
    TimeLeft "time_left" "{time} left";
    CopyTask "copy_task" "Copy the text as you would normally type.";
    FreeTask "free_task" "Write freely, as you would normally type.";
    ClickTask "click_task" "Click each target as you normally would. It jumps when you come near.";
    Target "target" "Target {number} of {targets}";
    EnrolledKeys "enrolled_keys" "Keys so far: {keys}";
    EnrolledWindows "enrolled_windows" "Good windows: {good} of {needed}";
    TypeHere "type_here" "Type here";
    CountAloud "count_aloud" "While you type, count aloud backwards from {start} in steps of {by}. Near zero, start again from the number shown.";
    KeepCounting "keep_counting" "Keep counting aloud backwards in steps of {by}.";
    CountSilently "count_silently" "Keep the number {start} in mind. Each time you are asked, subtract {by} from your last number.";
    ExpectCopyPrompts "expect_copy_prompts" "Now and then you will be asked to copy a number.";
    SubtractFrom "subtract_from" "What is {start} minus {by}?";
    SubtractNext "subtract_next" "Subtract {by} from your last number.";
    CopyNumber "copy_number" "Type the number {number}.";
    ThenEnter "then_enter" "Then press Enter.";

    TlxTitle "tlx_title" "How was the typing that you just did?";
    TlxHelp "tlx_help" "Click a mark on each line. Or use the keyboard: 0 to 9 jump, the arrows adjust, and Enter moves on.";
    TlxLow "tlx_low" "Very Low";
    TlxHigh "tlx_high" "Very High";
    TlxPerfect "tlx_perfect" "Perfect";
    TlxFailure "tlx_failure" "Failure";
    Mental "tlx_mental" "Mental Demand";
    MentalMeaning "tlx_mental_meaning" "How mentally demanding was the task?";
    Physical "tlx_physical" "Physical Demand";
    PhysicalMeaning "tlx_physical_meaning" "How physically demanding was the task?";
    Temporal "tlx_temporal" "Temporal Demand";
    TemporalMeaning "tlx_temporal_meaning" "How hurried or rushed was the pace of the task?";
    Performance "tlx_performance" "Performance";
    PerformanceMeaning "tlx_performance_meaning" "How successful were you in accomplishing what you were asked to do?";
    Effort "tlx_effort" "Effort";
    EffortMeaning "tlx_effort_meaning" "How hard did you have to work to accomplish your level of performance?";
    Frustration "tlx_frustration" "Frustration";
    FrustrationMeaning "tlx_frustration_meaning" "How insecure, discouraged, irritated, stressed, and annoyed were you?";
    PairTitle "tlx_pair_title" "Which added more to your workload?";
    PairHelp "tlx_pair_help" "Pair {number} of 15. Click one, or press the left or right arrow.";
    PutOff "put_off" "Ask me in a minute";
    SkipForm "skip_form" "Skip";

    UnlockKeyboard "unlock_keyboard" "Answer with the mouse, or press F8 first to use the keyboard.";

    SleepinessHelp "sleepiness_help" "Click a line, or type its number and press Enter.";
    SleepinessTitle "sleepiness_title" "How sleepy have you felt in the last few minutes?";
    Sleepiness1 "sleepiness_1" "Extremely alert";
    Sleepiness2 "sleepiness_2" "Very alert";
    Sleepiness3 "sleepiness_3" "Alert";
    Sleepiness4 "sleepiness_4" "Rather alert";
    Sleepiness5 "sleepiness_5" "Neither alert nor sleepy";
    Sleepiness6 "sleepiness_6" "Some signs of sleepiness";
    Sleepiness7 "sleepiness_7" "Sleepy, but no effort to keep awake";
    Sleepiness8 "sleepiness_8" "Sleepy, some effort to keep awake";
    Sleepiness9 "sleepiness_9" "Very sleepy, great effort to keep awake, fighting sleep";

    FieldTitle "field_title" "Your typing study";
    FieldIdle "field_idle" "Nothing is being recorded. Press Start when you begin work.";
    FieldCheck "field_check" "Press any three letter keys, to check that they are heard.";
    FieldRunning "field_running" "Work as usual in your other programs. You can minimise this window. Pause before you type a password.";
    FieldNoCapture "field_no_capture" "Keys cannot be heard on this computer just now. Please tell the researcher.";
    FieldSummary "field_summary" "Key presses so far: {keys}. Ratings: {ratings}.";
    Pause "pause" "Pause";
    Resume "resume" "Resume";
    Stop "stop" "Stop";
    EraseTitle "erase_title" "Erase my latest typing";
    EraseMinutes "erase_minutes" "Last {minutes} min";
    EraseQuestion "erase_question" "Erase, for good, the {minutes} min of typing up to your last recorded key?";
    Erase "erase" "Erase";
    Erased "erased" "Erased {keys} key presses.";
    Pack "pack" "Pack my data to send back";
    Packed "packed" "Please send this file to the researcher: {file}";
    QuitQuestion "quit_question" "A recording is running. Stop it and quit?";
    Quit "quit" "Save and quit";
}

/// Each scale's title and meaning, in the order of [`crate::timing::Tlx::ratings`].
pub const TLX_SCALES: [(Phrase, Phrase); 6] = [
    (Phrase::Mental, Phrase::MentalMeaning),
    (Phrase::Physical, Phrase::PhysicalMeaning),
    (Phrase::Temporal, Phrase::TemporalMeaning),
    (Phrase::Performance, Phrase::PerformanceMeaning),
    (Phrase::Effort, Phrase::EffortMeaning),
    (Phrase::Frustration, Phrase::FrustrationMeaning),
];

impl Phrase {
    pub const SLEEPINESS: [Self; 9] = [
        Self::Sleepiness1,
        Self::Sleepiness2,
        Self::Sleepiness3,
        Self::Sleepiness4,
        Self::Sleepiness5,
        Self::Sleepiness6,
        Self::Sleepiness7,
        Self::Sleepiness8,
        Self::Sleepiness9,
    ];

    /// The places where keylab fills in a value, such as `{start}`, in order.
    pub fn slots(self) -> impl Iterator<Item = &'static str> {
        let english = self.english();
        english.match_indices('{').zip(english.match_indices('}')).map(|((open, _), (close, _))| &english[open..=close])
    }
}

impl Protocol {
    /// The consent page's list: exactly what this protocol records at this level.
    pub fn what_is_kept(&self, privacy: Privacy) -> Vec<Phrase> {
        let asks = |step: &Step| match step {
            Step::Everyday(everyday) => !everyday.forms.is_empty(),
            _ => matches!(step, Step::Questionnaire { .. } | Step::Tlx | Step::Sleepiness),
        };
        let kept = [
            (true, Phrase::KeptPressTimes),
            (privacy.keeps_holds(), Phrase::KeptHolds),
            (privacy.keeps_pairs(), Phrase::KeptPairs),
            (privacy.keeps_pointer(), Phrase::KeptPointer),
            (self.needs_hook(), Phrase::KeptElsewhere),
            (self.steps.iter().any(Step::shows_passages), Phrase::KeptCopyError),
            (self.steps.iter().any(asks) || self.subtractions().next().is_some(), Phrase::KeptAnswers),
        ];
        kept.into_iter().filter_map(|(is_kept, phrase)| is_kept.then_some(phrase)).collect()
    }

    pub fn say(&self, phrase: Phrase) -> &str {
        self.wording.get(phrase.key()).map_or(phrase.english(), String::as_str)
    }

    /// The phrase with its slots filled, given in the order of [`Phrase::slots`].
    pub fn say_with(&self, phrase: Phrase, values: &[&dyn ToString]) -> String {
        phrase
            .slots()
            .zip(values)
            .fold(self.say(phrase).to_owned(), |text, (slot, value)| text.replace(slot, &value.to_string()))
    }
}
