//! `keylab enroll` and `keylab score`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::Args;
use serde_json::json;

use super::analysis_args::Signal;
use super::args::duration;
use super::terminal::{cancel_on_interrupt, print, print_json, tell, with_progress};
use crate::error::refusal;
use crate::guard::{AnyProfile, Judged, Profile, Verification, Wanted};
use crate::platform::{SILENCE_ADVICE, hook_obstacle};
use crate::store::Project;
use crate::timing::ParticipantId;
use crate::words::{clock, count, figure, percent};
use crate::workflow::{self, Devices, Material, Watch};
use crate::{Progress, Result, ui};

const POLL: Duration = Duration::from_millis(50);

#[derive(Args)]
pub struct EnrollArgs {
    project: PathBuf,
    #[arg(long, value_name = "ID")]
    participant: String,
    /// [default: cohort for typing and gestures for the pointer, or habits and ensemble without other people]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// A profile of typing, or of keys and pointer [default: what the material suits, and keys when live]
    #[arg(long, value_enum, ignore_case = true, conflicts_with = "model")]
    signal: Option<Signal>,
    /// Enrol from an event table, which joins the project, in place of typing now
    #[arg(long, value_name = "FILE", group = "material")]
    replay: Option<PathBuf>,
    /// Enrol from a recorded session
    #[arg(long, value_name = "NAME", group = "material")]
    session: Option<String>,
    /// Train again on the sessions of their newest profile or, without one, on all of theirs
    #[arg(long, group = "material")]
    again: bool,
}

#[derive(Args)]
pub struct ScoreArgs {
    project: PathBuf,
    #[arg(long, value_name = "ID")]
    participant: String,
    /// [default: that of their newest profile]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Stop after this long. Without it, Ctrl-C stops
    #[arg(long, value_name = "SECONDS", value_parser = duration, conflicts_with = "replay")]
    duration: Option<Duration>,
    /// Judge an event table in place of live typing
    #[arg(long, value_name = "FILE")]
    pub replay: Option<PathBuf>,
    /// Print one JSON value
    #[arg(long, conflicts_with = "follow")]
    pub json: bool,
    /// Print a line of JSON for each window as it comes
    #[arg(long)]
    pub follow: bool,
}

pub fn enroll(args: EnrollArgs) -> Result<()> {
    let (id, kind): (ParticipantId, _) =
        (args.participant.parse()?, args.model.as_deref().map(Wanted::named).transpose()?);
    let kind = kind.or(args.signal.map(|signal| Wanted::best(signal == Signal::Pointer)));
    if args.session.is_none() && !args.again {
        Project::open_or_create(&args.project)?;
    }
    let (project, catalogue) = super::open(&args.project)?;
    let material = match (args.replay, args.session) {
        (Some(file), _) => Material::File(file),
        (_, Some(name)) => Material::Session(name),
        _ if args.again => Material::Again,
        _ => {
            let plan = Box::new(workflow::enrolment_plan(
                &project,
                &catalogue,
                id.clone(),
                kind.unwrap_or(Wanted::Typing(None)),
            )?);
            ui::run(ui::Launch::Run { project: project.clone(), plan, duration: None })?;
            let (before, after) = (catalogue.sessions_of(&id).len(), project.catalogue()?);
            let newest = after.sessions_of(&id).get(before..).and_then(<[_]>::last);
            Material::Session(
                newest.ok_or_else(|| refusal!("Nothing was recorded, so {id} was not enrolled."))?.name().to_owned(),
            )
        }
    };
    let facts =
        with_progress(|progress| workflow::enrol(&project, &id, &material, kind, progress, &|_| {}))?.facts().clone();
    let data = if facts.simulated { ", on simulated data" } else { "" };
    tell([format!("Enrolled {} with {}{data}.", facts.participant, facts.kind)].into_iter().chain(facts.remarks));
    Ok(())
}

impl ScoreArgs {
    fn show(&self, windows: &[Judged], keys: Option<usize>) -> Result<()> {
        for window in windows.iter().filter(|_| !self.json) {
            if self.follow {
                print_json(window)?;
            } else {
                let keys = keys.map(|keys| format!("  ({})", count(keys, "key"))).unwrap_or_default();
                print(format_args!(
                    "{:>8}  {:>9.3}  {}{keys}",
                    clock(window.end_ms / 1e3),
                    window.score,
                    window.verdict.name()
                ))?;
            }
        }
        Ok(())
    }

    fn conclude(&self, verification: &Verification, notes: &[String]) -> Result<()> {
        let (facts, speed) = (&verification.profile.facts, verification.words_per_minute());
        let verdict = verification.verdict().ok_or_else(|| {
            let advice = if verification.keys() == 0 { SILENCE_ADVICE } else { "" };
            refusal!("{} came, and a verdict needs {}. {advice}", count(verification.keys(), "key"), Profile::WINDOW)
        })?;

        let sentence = format!(
            "Verdict against {}'s {} profile: {}. {} at {} words a minute; {} of {} were anomalies.",
            facts.participant,
            facts.kind,
            verdict.name(),
            count(verification.keys(), "key"),
            figure(speed, 0),
            percent(verification.anomalous_share()),
            count(verification.windows.len(), "window")
        );
        self.finish(sentence, notes, || json!({
                "verdict": verdict, "model": facts.kind, "keys": verification.keys(), "words_per_minute": speed,
                "anomalous_share": verification.anomalous_share(), "bands": verification.profile.bands, "notes": notes, "windows": verification.windows,
            }))
    }

    pub(super) fn finish(
        &self,
        sentence: String,
        notes: &[String],
        value: impl FnOnce() -> serde_json::Value,
    ) -> Result<()> {
        tell(notes.iter().chain(self.follow.then_some(&sentence)));
        match (self.json, self.follow) {
            (true, _) => print_json(&value()),
            (_, true) => Ok(()),
            _ => print(sentence),
        }
    }
}

/// Calls `poll` at every `nth` tick until the time is up or Ctrl-C comes. It gives the hook's problem, if there is one.
pub(super) fn listen(
    args: &ScoreArgs,
    what: &str,
    nth: usize,
    mut poll: impl FnMut() -> Result<Option<String>>,
) -> Result<()> {
    let (stop, started) = (Progress::default(), Instant::now());
    cancel_on_interrupt(&stop);
    tell([format!("Judging the {what} in all programs. Nothing is stored. Press Ctrl-C to stop.")]);
    for tick in 0.. {
        let is_over = stop.check().is_err() || args.duration.is_some_and(|duration| started.elapsed() >= duration);
        match (is_over || tick % nth == 0).then(&mut poll).transpose()?.flatten() {
            _ if is_over => break,
            Some(problem) => return Err(refusal!("{problem}")),
            None => std::thread::sleep(POLL),
        }
    }
    Ok(())
}

pub fn score(args: ScoreArgs) -> Result<()> {
    let (project, kind) = (Project::open(&args.project)?, args.model.as_deref().map(Wanted::named).transpose()?);
    let profile = project.load_profile(&args.participant.parse()?, kind.and_then(Wanted::name))?;
    if let Some(obstacle) = hook_obstacle().filter(|_| args.replay.is_none()) {
        return Err(refusal!("{obstacle}"));
    }
    match profile {
        AnyProfile::Typing(profile) => score_typing(&args, &project, profile),
        AnyProfile::Behaviour(profile) => super::guard::score(&args, &project, profile),
    }
}

fn score_typing(args: &ScoreArgs, project: &Project, profile: Arc<Profile>) -> Result<()> {
    if let Some(file) = &args.replay {
        let (verification, notes) = with_progress(|progress| workflow::replay(project, profile, file, progress))?;
        args.show(&verification.windows, None)?;
        return args.conclude(&verification, &notes);
    }
    let (mut watch, mut shown) = (Watch::start(profile, &Devices::of_this_computer(), || {}), 0);
    listen(args, "typing", 1, || {
        watch.poll()?;
        let windows = &watch.verification.windows;
        args.show(&windows[std::mem::replace(&mut shown, windows.len())..], Some(watch.verification.keys()))?;
        Ok(watch.hook_problem().map(str::to_owned))
    })?;
    args.conclude(&watch.verification, &watch.mismatches())
}
