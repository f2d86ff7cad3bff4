//! What each exported column means.

use polars::prelude::*;

use crate::features::FeatureSet;
use crate::timing::Tlx;

pub const FILE: &str = "data-dictionary.csv";

const COLUMNS: [(&str, &str, &str); 47] = [
    ("participant", "", "The person's id. Read it as text."),
    ("session", "", "The name of one sitting. Read it as text."),
    ("block", "", "The name of a stretch of typing under one condition."),
    ("condition", "", "The block's condition."),
    ("trial_type", "", "The block's condition."),
    ("block_kind", "", "task or everyday; or practice, calibration or repeated, which take no label."),
    ("group", "", "The person's group."),
    ("keys", "", "The number of presses."),
    ("seconds", "s", "From the start of the first block to the end of the last."),
    ("interrupted", "", "Whether the recording was cut off and recovered."),
    ("resumed", "", "Whether the session goes on with the person's previous one, whose calibration still holds."),
    ("started_utc", "", "The start of the first block, in ISO 8601."),
    ("press_ms", "ms", "When the key went down, on the session's clock."),
    ("release_ms", "ms", "When the key came up, on the session's clock."),
    ("onset", "s", "When the key went down, on the session's clock."),
    ("duration", "s", "How long the key was down."),
    (
        "press_utc",
        "",
        "When the key went down, in ISO 8601. It is as right as the computer's clock was at the session's start.",
    ),
    ("key_class", "", "alphanumeric, symbol, space, correction, modifier, navigation or other."),
    ("after_gap", "", "Whether typing went unheard before this press, so that its interval must be dropped."),
    ("common_pair", "", "Whether the press completes one of 25 common English pairs of letters."),
    ("excluded", "", "Whether the analyst set it aside."),
    ("simulated", "", "Whether it was simulated, and is of no real person."),
    ("time_ms", "ms", "When it happened, on the session's clock."),
    ("start_ms", "ms", "Its start, on the session's clock."),
    ("end_ms", "ms", "Its end, on the session's clock."),
    ("event", "", "move, press, release, scroll_up or scroll_down."),
    ("x", "px", "The pointer's distance from the left."),
    ("y", "px", "The pointer's distance from the top."),
    ("period_ms", "ms", "The time between prompts, where they ran on a timer. A rating reaches back no further."),
    ("instrument", "", "tlx or sleepiness."),
    ("outcome", "", "answered, skipped or missed."),
    ("workload", "", "NASA-TLX from 0 to 100: weighted where there are weights, and otherwise the mean of the scales."),
    ("sleepiness", "", "The Karolinska scale, from 1 (extremely alert) to 9 (fighting sleep)."),
    ("asked_ms", "ms", "When the prompt appeared, on the session's clock."),
    ("kind", "", "spoken or typed subtraction, or a number that was only copied."),
    ("expected", "", "The right answer."),
    ("given", "", "The answer that was given."),
    ("correct", "", "Whether it was right."),
    ("copy_error", "", "The edit distance between the passage and its copy, over the longer length."),
    ("correct_answers", "", "Right answers in the block."),
    ("wrong_answers", "", "Wrong answers in the block."),
    ("question", "", "The question's id in the protocol."),
    ("response", "", "The choice or number that was given."),
    ("note", "", "The experimenter's remark."),
    ("strategy", "", "How the label was made: condition, tlx, sleepiness or time-block."),
    ("label", "", "The class that the typing was given."),
    ("detector", "", "The detector of the newest analysis that gave the score."),
];

/// Its unit and its meaning.
pub fn describe(column: &str) -> (&'static str, String) {
    let listed = COLUMNS.iter().find(|it| it.0 == column).map(|it| (it.1, it.2));
    let feature = FeatureSet::Rhythm.features().iter().find(|it| it.name == column).map(|it| (it.unit, it.meaning));
    match (listed.or(feature), column) {
        (Some((unit, meaning)), _) => (unit, meaning.to_owned()),
        (_, "score") => {
            ("", "The window's score under a model that was not trained on it. Higher is more suspect.".to_owned())
        }
        (_, "threshold") => ("", "A score above it raises an alarm.".to_owned()),
        (_, scale) if Tlx::SCALES.contains(&scale) => {
            ("", format!("The {scale} scale of NASA-TLX, from 0 to 100. Higher is more load."))
        }
        (_, weight) => (
            "",
            weight
                .strip_suffix("_weight")
                .map(|scale| format!("How many of the 15 pairs the {scale} scale won."))
                .unwrap_or_default(),
        ),
    }
}

/// A row for each column of each table.
pub fn to_frame(tables: &[(&str, SchemaRef)]) -> PolarsResult<DataFrame> {
    let columns = || {
        tables.iter().flat_map(|(table, schema)| schema.iter().map(move |(name, kind)| (*table, name.as_str(), kind)))
    };
    let kind = |kind: &DataType| match kind {
        DataType::String => "text",
        DataType::Boolean => "true or false",
        DataType::Float64 => "number",
        _ => "whole number",
    };
    df![
        "table" => columns().map(|it| it.0).collect::<Vec<_>>(),
        "column" => columns().map(|it| it.1).collect::<Vec<_>>(),
        "type" => columns().map(|it| kind(it.2)).collect::<Vec<_>>(),
        "unit" => columns().map(|it| describe(it.1).0).collect::<Vec<_>>(),
        "meaning" => columns().map(|it| describe(it.1).1).collect::<Vec<_>>(),
    ]
}
