//! `keylab record`: system-wide in the terminal, or a protocol in the window.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::args::RecordArgs;
use super::terminal::{cancel_on_interrupt, tell};
use crate::error::refusal;
use crate::platform::{SILENCE_ADVICE, hook_obstacle};
use crate::protocol::Protocol;
use crate::store::Project;
use crate::timing::{Entry, ParticipantId};
use crate::words::{amount, clock, count};
use crate::workflow::{Devices, Live, RunPlan, Saved, Saving};
use crate::{Progress, Result, ui};

const POLL: Duration = Duration::from_millis(100);
const SUSPICIOUS_SILENCE: Duration = Duration::from_secs(15);
const SAVE_RETRY: Duration = Duration::from_secs(1);
/// With nobody at a terminal to free the disk, waiting longer would only hang a script.
const UNATTENDED_RETRIES: usize = 2;

pub fn run(args: RecordArgs) -> Result<()> {
    let id: ParticipantId = args.participant.parse()?;
    if let Some(obstacle) = hook_obstacle().filter(|_| args.protocol.is_none()) {
        return Err(refusal!("{obstacle}"));
    }
    Project::open_or_create(&args.project)?;
    let (project, catalogue) = super::open(&args.project)?;
    project.require_recordable()?;
    let plan = |protocol: Protocol| RunPlan::new(&catalogue, id.clone(), protocol, project.settings.privacy);
    match &args.protocol {
        Some(name) => {
            let plan = plan(project.protocol(name)?);
            let number = plan.number;
            ui::run(ui::Launch::Run { project, plan: Box::new(plan.numbered(number)), duration: args.duration })
        }
        None => record_system_wide(
            &project,
            plan(Protocol::system_wide(args.condition.as_deref().unwrap_or_default())),
            args.duration,
        ),
    }
}

fn record_system_wide(project: &Project, plan: RunPlan, duration: Option<Duration>) -> Result<()> {
    let (id, privacy, stop) = (plan.participant.id.clone(), plan.privacy, Progress::default());
    cancel_on_interrupt(&stop);
    let (wake, woken) = mpsc::sync_channel(1);
    let devices = Devices::of_this_computer();
    let live = Live::start(project, plan, &devices, move |before, after| {
        if before.saving != after.saving {
            _ = wake.try_send(());
        }
    })?;
    tell([format!("Recording {id} in all programs ({}). Press Ctrl-C to stop.", privacy.title().to_lowercase())]);

    let (started, line) = (Instant::now(), ProgressBar::new_spinner());
    let (mut keys, mut told) = (0, Vec::new());
    while stop.check().is_ok() && duration.is_none_or(|duration| started.elapsed() < duration) {
        std::thread::sleep(duration.map_or(POLL, |duration| duration.saturating_sub(started.elapsed()).min(POLL)));
        let (status, entries) = live.poll();
        keys += entries.iter().filter(|entry| matches!(entry, Entry::Press(_))).count();
        line.set_message(format!("{}, {}", clock(started.elapsed().as_secs_f64()), count(keys, "key")));
        let silence = (keys == 0 && started.elapsed() > SUSPICIOUS_SILENCE)
            .then(|| format!("No key has been heard yet. {SILENCE_ADVICE}"));
        let unsaved = status.write_problem.map(|problem| format!("{problem} Until then, new keys wait in memory."));
        let problems: Vec<String> = [unsaved, status.capture_problem, silence].into_iter().flatten().collect();
        line.suspend(|| tell(problems.iter().filter(|problem| !told.contains(*problem))));
        told = problems;
    }
    line.finish_and_clear();

    let mut failures = 0;
    loop {
        let last_resort = failures > UNATTENDED_RETRIES && !std::io::IsTerminal::is_terminal(&std::io::stderr());
        live.save(last_resort.then(std::env::temp_dir));
        while woken.recv_timeout(SAVE_RETRY).is_err() && live.poll().0.saving == Saving::NotYet {}
        match live.poll().0.saving {
            Saving::Done(Saved::Session { name, keys, pointer_events }) => {
                tell([format!("Saved {id}/{name} with {}.", amount(keys, pointer_events, "key"))]);
                return Ok(());
            }
            Saving::Done(Saved::Nothing) => {
                return Err(refusal!("No key was heard, so no session was saved. {SILENCE_ADVICE}"));
            }
            Saving::Done(Saved::Elsewhere(folder)) => {
                return Err(refusal!(
                    "The project could not take the recording, so it was saved whole in {}. Copy that folder into the participant's.",
                    folder.display()
                ));
            }
            Saving::Failed(cause) if last_resort => {
                return Err(refusal!("{cause} What reached the journal opens with the project."));
            }
            Saving::Failed(cause) if failures == 0 => {
                tell([format!("{cause} The recording waits in memory, and keylab keeps trying.")])
            }
            Saving::Failed(_) | Saving::NotYet => {}
        }
        failures += 1;
    }
}
