//! The command line. It parses, calls a workflow and prints, and computes nothing itself.
//!
//! An error exits 1 with a sentence, and wrong usage exits 2.

mod analysis_args;
mod args;
mod compare;
mod guard;
mod identity;
mod import;
mod look;
mod record;
mod scan;
mod sessions;
mod terminal;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::simulate::Simulation;
use crate::store::{Catalogue, Project};
use crate::words::{count, did_you_mean};
use crate::workflow::{self, DetectionRequest, ExportOptions, Written};
use crate::{Result, capture, ui};
use args::{Cli, Command, DetectArgs, Question, SimulateArgs};
use terminal::{print, print_json, tell, with_progress, with_spinner};

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    match cli.command.map_or_else(|| open_window(cli.project.as_deref()), run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tell([format!("keylab: {error}")]);
            ExitCode::FAILURE
        }
    }
}

fn open_window(project: Option<&Path>) -> Result<()> {
    if let Some(word) =
        project.filter(|path| !path.exists() && path.components().count() == 1).map(Path::to_string_lossy)
    {
        let mut grammar = Cli::command();
        let hint = did_you_mean(
            &word,
            grammar.get_subcommands().filter(|command| !command.is_hide_set()).map(clap::Command::get_name),
        );
        grammar
            .error(
                clap::error::ErrorKind::InvalidSubcommand,
                format!("`{word}` is neither a command nor a project.{hint}"),
            )
            .exit();
    }
    ui::run(project.map(Project::open).transpose()?.map_or(ui::Launch::Welcome, ui::Launch::Project))
}

/// Opens a project, and tells what was recovered or skipped.
fn open(root: &Path) -> Result<(Project, Catalogue)> {
    let project = Project::open(root)?;
    let catalogue = with_spinner("Opening the project", || project.catalogue())?;
    tell(catalogue.news.iter().chain(&catalogue.problems));
    Ok((project, catalogue))
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Simulate(SimulateArgs { project, people, keys, sessions, effect, seed }) => {
            let simulation = Simulation { people, keys, sessions, effect, seed };
            tell(with_progress(|progress| workflow::simulate(&project, &simulation, progress))?.sentences("Simulated"));
        }
        Command::Import(args) => import::run(args)?,
        Command::Record(args) => record::run(args)?,
        Command::Sessions { project, json } => sessions::run(&open(&project)?.1, json)?,
        Command::Features { project, set: args::SetChoice(set), out, windows } => {
            let (_, catalogue) = open(&project)?;
            tell_written(
                with_progress(|progress| match set {
                    Some(set) => workflow::export_features(&catalogue, set, windows.for_set(set), &out, progress),
                    None => workflow::export_behaviour(&catalogue, &out, progress),
                })?,
                "window",
                &out,
            );
        }
        Command::Compare(Question::Load(args)) => compare::load(*args)?,
        Command::Compare(Question::Identity(args)) => compare::identity(args)?,
        Command::Compare(Question::Injection(args)) => compare::injection(args)?,
        Command::Scan { project, files, columns, json } => scan::run(&project, &files, columns, json)?,
        Command::Enroll(args) => identity::enroll(args)?,
        Command::Score(args) => identity::score(args)?,
        Command::Analyses(args) => compare::analyses(args)?,
        Command::Check(args) => compare::check(args)?,
        Command::Report(args) => compare::report(args)?,
        Command::Train(args) => compare::train(args)?,
        Command::Exclude(args) => look::exclude(args)?,
        Command::Labels(args) => look::labels(args)?,
        Command::Explore(args) => look::explore(args)?,
        Command::Gauge(args) => look::gauge(args)?,
        Command::Detect(args) => detect(args)?,
        Command::Export { project, format, out, utc, anonymise } => {
            let ((project, catalogue), options) =
                (open(&project)?, ExportOptions { format, utc, anonymous: anonymise });
            tell_written(
                with_progress(|progress| workflow::export(&project, &catalogue, options, &out, progress))?,
                "press",
                &out,
            );
        }
        Command::Erase { project, participant, .. } => {
            let (project, id) = (Project::open(&project)?, participant.parse()?);
            tell([with_spinner("Erasing", || workflow::erase_participant(&project, &id))?]);
        }
        Command::Privacy { project, level } => {
            let mut project =
                if level.is_some() { Project::open_or_create(&project) } else { Project::open(&project) }?;
            if let Some(level) = level {
                project.update(|settings| settings.privacy = level)?;
            }
            print(project.settings.privacy.name())?;
            tell([project.settings.privacy.allows()]);
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "keylab", &mut script);
            print(String::from_utf8_lossy(&script))?;
        }
        Command::Hook { privacy } => capture::run_hook_process(privacy),
    }
    Ok(())
}

fn tell_written(written: Written, noun: &str, path: &Path) {
    let wrote = (written.rows > 0).then(|| format!("Wrote {} to {}.", count(written.rows, noun), path.display()));
    tell(written.notes.into_iter().chain(wrote));
}

fn detect(DetectArgs { train, score, detector, tuning, ignore, label, seed, json }: DetectArgs) -> Result<()> {
    let request =
        DetectionRequest { train, score, detector, tuning: tuning.into_iter().collect(), ignore, label, seed };
    let detection = with_progress(|progress| workflow::detect(&request, progress))?;
    tell(&detection.notes);
    if json {
        return print_json(&detection);
    }
    tell([format!(
        "Fitted on {} in {:.3} s, and scored in {:.3} s.",
        count(detection.columns.len(), "column"),
        detection.fit_seconds,
        detection.score_seconds
    )]);
    let lines = detection.scores.iter().map(|score| score.map_or_else(|| "NA".to_owned(), |score| score.to_string()));
    print(std::iter::once("score".to_owned()).chain(lines).collect::<Vec<_>>().join("\n"))
}
