//! The report of a comparison: what it says, and in which order.

use std::collections::HashMap;

use super::document::Block;
use super::references::References;
use super::result_charts::{self, Series};
use super::study::{self, Manipulation};
use super::{Cell, Document, Table, command, methods, race, result_tables};
use crate::evaluate::{CompareResult, CompareSettings, Question, Race, Split};
use crate::explore::Description;
use crate::features::Windowing;
use crate::label::Strategy;
use crate::store::{Analysis, ScoreRow};
use crate::words::{count, list};

/// All that a report is made from.
pub struct Report<'a> {
    pub project_name: &'a str,
    pub project_folder: &'a str,
    pub analysis: &'a Analysis,
    pub study: &'a Description,
    /// The first detector's, for all of its people.
    pub scores: &'a [ScoreRow],
}

/// An analysis in one line.
pub fn describe_settings(settings: &CompareSettings) -> String {
    let detectors = count(settings.detectors.len(), "detector");
    if settings.question == Question::Injection {
        return format!("injection  ·  simulated scripts  ·  window {}  ·  {detectors}", settings.windowing.size);
    }
    if settings.question == Question::Pointer {
        return format!("identity by the pointer  ·  one score for each session  ·  {detectors}");
    }
    if let Question::Identity { enrol_keys } = settings.question {
        return format!(
            "identity  ·  enrolled on {}  ·  window {}  ·  {detectors}",
            count(enrol_keys, "key"),
            settings.windowing.size
        );
    }
    let labels = settings.labelling.in_words();
    let split = match &settings.saved_detector {
        Some(name) => format!("saved detector: {name}"),
        None => format!("split: {}", settings.split.map_or("automatic", Split::name)),
    };
    let baseline =
        if settings.baseline > 0 { format!("baseline {}", settings.baseline) } else { "no baseline".to_owned() };
    let Windowing { size, stride, .. } = settings.windowing;
    let stride = if stride > 1 { format!(", stride {stride}") } else { String::new() };
    format!("{labels}  ·  {split}  ·  {baseline}  ·  window {size}{stride}  ·  {detectors}")
}

impl Analysis {
    /// Its name under a letter, with the command-line options that it has and `other` lacks.
    pub fn beside(&self, letter: &str, other: &Self) -> String {
        let (mut own, others) = (command::options(&self.record.settings), command::options(&other.record.settings));
        own.retain(|option| !others.contains(option));
        own.extend((self.record.inputs != other.record.inputs).then(|| "(other sessions or exclusions)".to_owned()));
        format!("{letter} is {}  {}", self.name, own.join("  ")).trim_end().to_owned()
    }
}

impl Report<'_> {
    pub fn document(&self) -> Document {
        let Analysis { name, record, result, .. } = self.analysis;
        let mut document = Document {
            title: format!("Keystroke timing and {}: {}", record.settings.question.name(), self.project_name),
            byline: format!("{}  ·  {name}  ·  keylab {}", describe_settings(&record.settings), record.keylab_version),
            simulated: result.simulated,
            blocks: vec![Block::Lead(result.conclusion.clone())],
            attachments: Vec::new(),
        };
        if !result.notes.is_empty() {
            document.heading("Before you quote these numbers");
            document.list(result.notes.clone());
        }
        self.participants(&mut document);
        if record.settings.question == Question::Load {
            self.manipulation(&mut document);
            self.detection(&mut document);
            self.checks(&mut document);
        } else {
            self.detection(&mut document);
            document.attach(study::block_table(self.study, record.settings.labelling.strategy, &HashMap::new()));
        }

        let mut references = References::default();
        document.heading("Methods");
        methods::paragraphs(self.analysis, self.study, &mut references)
            .into_iter()
            .for_each(|it| document.paragraph(it));
        if !references.entries().is_empty() {
            document.heading("References");
            document.list(references.entries());
        }
        document.heading("Reproducing this report");
        document.paragraph(format!(
            "Run these beside the project's folder. The digest of its sessions and exclusions was {}.",
            record.inputs
        ));
        document.blocks.push(Block::Commands(command::reproducing(self.project_folder, self.analysis)));
        document.paragraph("The folder figures holds each figure as SVG, PDF and PNG (600 dpi), and tables holds each table as CSV and, but for the blocks, as LaTeX. For statistics elsewhere, tables/blocks.csv has one row for each participant and block, and tables/people.csv one for each participant and detector.");
        document
    }

    fn participants(&self, document: &mut Document) {
        let result = &self.analysis.result;
        let tested = result.detectors.iter().map(|it| it.participants.len()).max().unwrap_or(0);
        let (sentence, lines) = study::participants(self.study, tested);
        document.heading("Participants");
        document.paragraph(sentence);
        document.list(lines);
        document.attach(study::participant_table(self.study));

        let exclusions = self.study.people.iter().flat_map(|person| {
            let each = person.exclusions.iter();
            each.map(|(session, it)| {
                (&person.id, format!("session {session}, {}", it.extent()), format!("Excluded: {}", it.reason))
            })
        });
        let untested = result.left_out.iter().filter(|it| self.study.included().any(|person| person.id == it.id));
        let untested = untested.map(|it| (&it.id, "testing".to_owned(), crate::words::capitalised(&it.reason)));
        let left_out = Table::of(
            "left-out",
            "Who was left out, and why",
            exclusions.chain(untested),
            &[
                ("participant", "Person", "", &|it| Cell::text(it.0)),
                ("what", "Left out", "", &|it| Cell::text(&it.1)),
                ("reason", "Reason", "", &|it| Cell::text(&it.2)),
            ],
        );
        let unusable = "Single sessions that could not be used, if any, are named in the notes at the top.";
        if left_out.rows.is_empty() {
            document.paragraph(format!("Everyone was tested, and the analyst excluded nothing. {unusable}"));
        }
        document.table(left_out.noting(unusable));
        let prompts = study::prompt_table(self.study);
        if prompts.rows.is_empty() && self.analysis.record.settings.question == Question::Load {
            document.paragraph("The sessions hold no prompts for ratings.");
        }
        document.table(prompts);
    }

    fn manipulation(&self, document: &mut Document) {
        let strategy = self.analysis.record.settings.labelling.strategy;
        let checks = Manipulation::all(self.study, strategy);
        document.heading("Manipulation check");
        let table = Manipulation::table(&checks, strategy);
        let has = |word: &str| table.rows.iter().any(|row| row[0].shown().contains(word));
        let wanted = [
            ("workload ratings", has("workload") || strategy == Strategy::Tlx),
            ("typing errors", has("errors") || has("Corrections")),
            ("subtraction answers", has("Subtractions")),
        ];
        let missing: Vec<&str> = wanted.into_iter().filter(|(_, present)| !present).map(|(name, _)| name).collect();
        document.table(table);
        if !missing.is_empty() {
            document.paragraph(format!("Not available under these labels: {}.", list(missing)));
        }
        if strategy.instrument().is_some() {
            document
                .paragraph("The rating that gives the labels differs between them by construction, and is not listed.");
        }
        checks.iter().filter_map(|check| check.chart(strategy)).for_each(|chart| document.figure(chart));

        let mut scores: HashMap<(&str, &str), Vec<(i64, f64)>> = HashMap::new();
        let people = self.analysis.result.detectors.iter().take(1).flat_map(|it| &it.participants);
        let ids = people.flat_map(|it| std::iter::repeat_n(it.id.as_str(), it.rest_windows + it.load_windows));
        for (id, row) in ids.zip(self.scores) {
            scores.entry((id, &row.session)).or_default().push((row.span_us.0, row.score));
        }
        document.attach(study::block_table(self.study, strategy, &scores));
    }

    fn detection(&self, document: &mut Document) {
        let (result, settings) = (&self.analysis.result, &self.analysis.record.settings);
        let series: Vec<Series<'_>> = result.detectors.iter().map(Series::of).collect();
        document.heading("Detection");
        document.table(result_tables::detectors(result, settings.false_alarm_rate));
        if let Some(race) = &result.race {
            arms_race(document, result, race);
        } else {
            document.figure(result_charts::roc(&series, &[0]));
            document.figure(result_charts::beside_roc(&series, 0, settings.question));
            document.figure(result_charts::people(result, settings.question));
        }
        result_charts::keys_seen(result).into_iter().for_each(|chart| document.figure(chart));
        document.table(result_tables::keys_seen(result));
        document.table(result_tables::locking(result));
        document.table(result_tables::spreads(result, settings.labelling.strategy));
        document.table(result_tables::differences(result));
        document.attach(result_tables::people(&result.detectors, settings));
        for first in result.detectors.iter().take(1).filter(|first| first.recall.is_some()) {
            let points = first.operating_points.iter().filter(|point| point.nominal == settings.false_alarm_rate);
            points.for_each(|point| document.table(result_tables::confusion(&first.name, point, settings)));
            document.attach(result_tables::operating_points(&first.name, &first.operating_points));
        }
    }

    fn checks(&self, document: &mut Document) {
        let result = &self.analysis.result;
        document.heading("Checks");
        if result.checks.is_empty() {
            document.paragraph(
                "The null check, feature importance and other window lengths were not run for this analysis.",
            );
        }
        for (checks, detector) in result.detectors.iter().filter_map(|it| Some((result.checks_of(&it.name)?, it))) {
            document.figure(result_charts::null(checks, detector));
            document.figure(result_charts::importance(checks));
            result_charts::window_lengths(checks).into_iter().for_each(|chart| document.figure(chart));
            document.attach(result_tables::importance(checks));
            document.attach(result_tables::window_lengths(checks));
        }
    }
}

fn arms_race(document: &mut Document, result: &CompareResult, arms: &Race) {
    document.figure(race::roc(result, arms, 0));
    for (place, name) in result.detectors.iter().map(|it| &it.name).enumerate() {
        if place == 0 || name == "speed" {
            document.figure(race::sweep(arms, name));
            document.table(race::sweep_table(arms, name));
            document.figure(race::evasion_cost(arms, name));
        } else {
            document.attach(race::sweep_table(arms, name));
        }
    }
    race::unseen(arms).into_iter().for_each(|chart| document.figure(chart));
    document.table(race::unseen_table(arms));
}
