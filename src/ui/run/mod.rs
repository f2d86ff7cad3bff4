//! A recording in progress, as the window follows it. The recording itself runs on its own thread.

mod enrolling;
mod experimenter;
mod gauge;
mod notes;
mod scoring;
mod screens;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use eframe::egui::{self, ViewportId};

use super::Action;
use super::dialog::Dialog;
use super::participant::ParticipantPage;
use super::plots::Timeline;
use crate::Result;
use crate::features::{FeatureSet, Track, Windowing};
use crate::guard::Gauge;
use crate::injection::{Alarm, Scanner};
use crate::platform::now_us;
use crate::protocol::{Input, Page, Phrase, Protocol, Step, View};
use crate::store::Project;
use crate::timing::{Entry, KeySource, Micros, ParticipantId, Recording, Totals};
use crate::workflow::{Devices, ErasedLive, Live, LiveStatus, RunPlan, Saving};
use gauge::LiveGauge;
use screens::Windows;

/// Where the participant's page is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    /// There is none: a plain recording in the Record pane.
    Experimenter,
    /// It takes over the experimenter's window.
    Shared,
    /// It has a full-screen window of its own.
    Second,
}

pub struct ActiveRun {
    live: Live,
    plan: RunPlan,
    steps: Vec<Step>,
    screen: Screen,
    status: LiveStatus,
    recording: Recording,
    track: Track,
    timeline: Timeline,
    /// The seconds on show, where the finished trace has been zoomed.
    zoom: Option<(f64, f64)>,
    gauge: Option<LiveGauge>,
    pub scanner: Scanner,
    good_windows: enrolling::GoodWindows,
    page: ParticipantPage,
    windows: Windows,
    /// On a shared screen, the experimenter has called up their controls.
    shows_controls: bool,
    /// Whether the trace is on show, so that each key is worth a frame.
    is_watched: Arc<AtomicBool>,
    asked_to_save: bool,
    number_said: String,
    totals: Totals,
    note: String,
    /// The moment of the note that is being reworded.
    rewording: Option<Micros>,
}

/// Whether a change of status shows, apart from the clocks.
fn differs_beyond_time(before: &LiveStatus, after: &LiveStatus) -> bool {
    let timeless = |status: &LiveStatus| LiveStatus {
        view: View { elapsed_seconds: 0, seconds_left: None, ..status.view },
        ..status.clone()
    };
    timeless(before) != timeless(after)
}

impl ActiveRun {
    pub fn start(
        context: &egui::Context,
        project: &Project,
        plan: RunPlan,
        screen: Screen,
        devices: &Devices,
        gauge: Option<Gauge>,
    ) -> Result<Self> {
        let plan = RunPlan {
            scored_live: screen == Screen::Second,
            experimenter_has_window: screen == Screen::Experimenter,
            ..plan
        };
        let is_watched = Arc::new(AtomicBool::new(false));
        let (context, watched) = (context.clone(), Arc::clone(&is_watched));
        let live = Live::start(project, plan.clone(), devices, move |before, after| {
            let only_keys = before == after;
            let counts_down = after.view.page == Page::Reading && after.view.seconds_left.is_some();
            if differs_beyond_time(before, after) || counts_down || (only_keys && watched.load(Relaxed)) {
                // Without a delay, egui would draw two frames.
                context.request_repaint_after_for(Duration::from_millis(1), ViewportId::ROOT);
            }
        })?;
        let (status, entries) = live.poll();
        let mut recording = Recording::default();
        entries.into_iter().for_each(|entry| recording.apply(entry));
        Ok(Self {
            track: Track::of(&recording, FeatureSet::Rhythm, Windowing::default()),
            steps: plan.protocol.plan(plan.number),
            live,
            plan,
            screen,
            status,
            recording,
            timeline: Timeline::default(),
            zoom: None,
            gauge: gauge.map(LiveGauge::new),
            scanner: Scanner::new(Alarm::built_in()),
            good_windows: enrolling::GoodWindows::default(),
            page: ParticipantPage::default(),
            windows: Windows::default(),
            shows_controls: false,
            is_watched,
            asked_to_save: false,
            number_said: String::new(),
            totals: Totals::default(),
            note: String::new(),
            rewording: None,
        })
    }

    /// Takes in what the recording has done since the last frame.
    pub fn follow(&mut self, context: &egui::Context) -> Vec<Action> {
        let (status, entries) = self.live.poll();
        let was_saved = self.is_saved();
        let was_erased = entries.iter().any(|entry| matches!(entry, Entry::Erased(..)));
        self.status = status;
        entries.into_iter().for_each(|entry| self.recording.apply(entry));
        if was_erased {
            self.scanner = Scanner::new(Arc::clone(&self.scanner.alarm));
            (self.track, self.timeline) =
                (Track::of(&self.recording, FeatureSet::Rhythm, Windowing::default()), Timeline::default());
        }
        self.track.catch_up(&self.recording);
        self.timeline.catch_up(&self.recording, &self.track);
        self.gauge.iter_mut().for_each(|gauge| gauge.catch_up(&self.recording, was_erased));
        // An alert is never worth a recording.
        let now_us = self.elapsed().as_micros() as Micros;
        _ = self.scanner.catch_up(&self.recording, now_us);
        self.is_watched.store(false, Relaxed);

        let page = self.status.view.page;
        self.page.typing.follow(context, &self.plan.protocol, page).into_iter().for_each(|input| self.send(input));
        if matches!(page, Page::Finished { .. }) && !std::mem::replace(&mut self.asked_to_save, true) {
            self.live.save(None);
        }
        self.arrange_window(context);
        if self.is_saved() && !was_saved { vec![Action::Refresh] } else { Vec::new() }
    }

    fn send(&self, input: Input) {
        self.live.send(None, input);
    }

    pub fn participant(&self) -> &ParticipantId {
        &self.plan.participant.id
    }

    pub fn protocol(&self) -> &Protocol {
        &self.plan.protocol
    }

    pub fn elapsed(&self) -> Duration {
        Duration::from_micros((now_us() - self.status.origin_us).max(0) as u64)
    }

    pub fn is_paused(&self) -> bool {
        self.status.view.paused
    }

    pub fn is_timed_by_window(&self) -> bool {
        self.status.source == KeySource::Window
    }

    pub fn is_saved(&self) -> bool {
        matches!(self.status.saving, Saving::Done(_))
    }

    /// Ends the run. It is saved as soon as the last block's copy error is in.
    pub fn save(&mut self) {
        self.asked_to_save = false;
        self.send(Input::Abort);
    }

    /// Ends the run, once any totals for the block have been entered.
    pub fn end_early(&self) {
        self.send(Input::End);
    }

    /// What is typed into keylab's other panes is not the participant's.
    pub fn leave_pane(&self) {
        if self.screen == Screen::Experimenter && self.participant_is_typing() {
            self.send(Input::Pause);
        }
    }

    pub fn save_in(&self, folder: PathBuf) {
        self.live.save(Some(folder));
    }

    /// See [`Live::erase_latest`].
    pub fn erase_latest(&self, length_us: Micros) -> impl FnOnce() -> Result<Option<ErasedLive>> + Send + use<> {
        self.live.erase_latest(length_us)
    }

    pub fn quit_dialog(&self) -> Dialog {
        let protocol = self.protocol();
        Dialog::confirm(
            protocol.say(Phrase::QuitQuestion),
            protocol.say(Phrase::Quit),
            protocol.say(Phrase::Cancel),
            Action::Quit,
        )
    }
}
