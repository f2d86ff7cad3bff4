//! The application's state, and its place in eframe's loop.

use std::path::PathBuf;
use std::time::Duration;

use eframe::egui::{self, ViewportCommand};

use super::dialog::Dialog;
use super::guarding::{Guarding, Protect};
use super::jobs::{JobKind, Jobs};
use super::panes::Pane;
use super::run::{ActiveRun, Screen};
use super::widgets::Tone;
use super::workspace::Workspace;
use super::{Action, theme};
use crate::platform::{Threads, lock_desktop};
use crate::store::{Project, Recent, WindowState};
use crate::workflow::{Devices, RunPlan};

/// Edits are written once they have rested this long.
const SAVE_AFTER_SECONDS: f64 = 0.6;

/// What the window needs of the computer that it runs on.
#[derive(Clone)]
pub struct Environment {
    pub devices: Devices,
    /// Holds the demo and the list of recent projects.
    pub home: PathBuf,
    /// Where a new project goes unless the user says otherwise.
    pub projects: PathBuf,
}

pub enum Launch {
    Welcome,
    Project(Project),
    /// Starts a protocol at once, and quits when it is over.
    Run {
        project: Project,
        plan: Box<RunPlan>,
        duration: Option<Duration>,
    },
}

pub struct App {
    pub(super) context: egui::Context,
    pub(super) environment: Environment,
    pub(super) recent: Recent,
    pub(super) jobs: Jobs,
    pub(super) workspace: Option<Workspace>,
    pub(super) pane: Pane,
    pub(super) dialog: Option<Dialog>,
    pub(super) notice: Option<(Tone, String)>,
    pub(super) run: Option<ActiveRun>,
    /// Quit as soon as no recording is left to save.
    pub(super) quitting: bool,
    pub(super) quit_after_run: bool,
    run_duration: Option<Duration>,
    edited_at: Option<f64>,
    was_focused: bool,
    window: WindowState,
}

impl App {
    pub fn new(context: &egui::Context, environment: Environment, launch: Launch) -> Self {
        theme::install(context);
        let window = WindowState::read(&environment.home);
        context.set_zoom_factor(window.zoom);
        window.is_dark.into_iter().for_each(|is_dark| context.set_theme(egui::Theme::from_dark_mode(is_dark)));
        let mut app = Self {
            context: context.clone(),
            recent: Recent::read(&environment.home),
            environment,
            jobs: Jobs::new(context),
            workspace: None,
            pane: Pane::Welcome,
            dialog: None,
            notice: None,
            run: None,
            quitting: false,
            quit_after_run: false,
            run_duration: None,
            edited_at: None,
            was_focused: true,
            window,
        };
        match launch {
            Launch::Welcome => {
                let last = app.recent.projects.first().and_then(|root| Project::open(root).ok());
                if let Some(kit) = last.filter(|project| project.settings.field.is_some()) {
                    app.open(move |_| Ok(kit), Vec::new());
                }
            }
            Launch::Project(project) => app.open(move |_| Ok(project), Vec::new()),
            Launch::Run { project, plan, duration } => {
                (app.quit_after_run, app.run_duration) = (true, duration);
                // In other programs a deaf hook would go unnoticed, so it must be heard to work first.
                let start =
                    if plan.protocol.needs_hook() { Action::Check(plan) } else { Action::Start(plan, Screen::Shared) };
                app.open(move |_| Ok(project), vec![start]);
            }
        }
        app
    }

    /// Whether any background work is still under way.
    pub fn is_busy(&self) -> bool {
        !self.jobs.running().is_empty()
    }

    /// Whether a run is open that has not been saved.
    pub(super) fn is_recording(&self) -> bool {
        self.run.as_ref().is_some_and(|run| !run.is_saved())
    }

    pub(super) fn guarding(&self) -> Option<&Guarding> {
        self.workspace.as_ref().map(|workspace| &workspace.guarding)
    }

    pub(super) fn is_armed(&self) -> bool {
        self.guarding().is_some_and(Guarding::is_armed)
    }

    fn follow_guard(&mut self) -> Option<Action> {
        let guarding = &mut self.workspace.as_mut()?.guarding;
        let outcome = guarding.follow(&self.context, &mut self.jobs, &self.environment.devices);
        self.dialog.take_if(|_| guarding.is_locked());
        outcome.err().map(|error| Action::Tell(Tone::Danger, error.to_string()))
    }

    /// Whatever is listening starts on the built-in ranges, and gets the project's alarm once that is learnt.
    fn share_alarm(&mut self) {
        let Some(Workspace { guarding, guard, listing, field: None, .. }) = &mut self.workspace else { return };
        let (learnt, recording) = (guarding.alarm.value.clone(), self.run.as_mut().filter(|run| !run.is_saved()));
        let Some(scanner) = recording.map(|run| &mut run.scanner).or(guarding.scanner()).or(guard.scanner()) else {
            return;
        };
        learnt.into_iter().for_each(|alarm| scanner.alarm = alarm);
        guarding.alarm.want(listing.inputs.clone(), &mut self.jobs, ("alarm", |it| &mut it.guarding.alarm), || {
            let catalogue = std::sync::Arc::clone(&listing.catalogue);
            move |progress| crate::workflow::alarm(&catalogue, progress)
        });
    }

    fn follow_run(&mut self) -> Vec<Action> {
        let Some(run) = &mut self.run else { return Vec::new() };
        let mut actions = run.follow(&self.context);
        // Whoever enrols has no experimenter to call.
        actions.extend(run.enrolment().map(|_| Action::CloseRun));
        if let Some(left) = self.run_duration.map(|duration| duration.saturating_sub(run.elapsed())) {
            if left.is_zero() {
                self.run_duration = None;
                actions.push(Action::Quit);
            }
            self.context.request_repaint_after(left);
        }
        actions
    }

    fn give_way(&self) {
        if self.is_busy() || self.run.is_some() {
            let times_keys = self.run.as_ref().is_some_and(ActiveRun::is_timed_by_window);
            self.environment.devices.give_way_to_any_recording(if times_keys {
                Threads::Workers
            } else {
                Threads::All
            });
        }
    }

    fn guard_closing(&mut self) {
        let is_recording = self.is_recording();
        if self.context.input(|input| input.viewport().close_requested()) && is_recording {
            self.context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.context.send_viewport_cmd(ViewportCommand::Minimized(false));
            self.dialog = self.run.as_ref().map(ActiveRun::quit_dialog);
        }
        if self.context.input(|input| input.viewport().close_requested()) && self.is_armed() {
            self.context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.apply(Protect::AskToDisarm.into());
        }
        if self.quitting && !is_recording {
            self.context.send_viewport_cmd(ViewportCommand::Close);
        }
    }

    fn save_rested_edits(&mut self) {
        let Some(workspace) = self.workspace.as_mut().filter(|workspace| workspace.has_edits()) else { return };
        let now = self.context.input(|input| input.time);
        if now - *self.edited_at.get_or_insert(now) >= SAVE_AFTER_SECONDS {
            workspace.save_edits();
            self.edited_at = None;
        }
        self.context.request_repaint_after_secs(SAVE_AFTER_SECONDS as f32);
    }

    /// A participant's page and the lock fill the screen, which is not the user's choice.
    fn note_window(&mut self) {
        let (context, window) = (&self.context, &mut self.window);
        let (is_fullscreen, is_maximised) =
            context.input(|it| (it.viewport().fullscreen == Some(true), it.viewport().maximized == Some(true)));
        let looks = (window.zoom, window.is_dark);
        window.zoom = context.zoom_factor();
        window.is_dark = (context.options(|it| it.theme_preference) != egui::ThemePreference::System)
            .then(|| context.theme() == egui::Theme::Dark);
        if !is_fullscreen {
            window.is_maximised = is_maximised;
            window.size =
                if is_maximised { window.size } else { (context.viewport_rect().size() * window.zoom).into() };
        }
        // These outlast a crash too. The size changes too often to be written at once.
        (looks != (window.zoom, window.is_dark)).then(|| window.save(&self.environment.home));
    }

    /// Another process may have added to the project while the user was elsewhere.
    fn refresh_on_return(&mut self) {
        let focused = self.context.input(|input| input.focused);
        if focused && !self.was_focused && self.run.is_none() && self.jobs.find(JobKind::List).is_none() {
            self.apply(Action::Refresh);
        }
        self.was_focused = focused;
    }
}

impl eframe::App for App {
    /// Also runs while the window is minimised, which is when a form must raise it.
    fn logic(&mut self, context: &egui::Context, frame: &mut eframe::Frame) {
        // X11 can report focus on a window that has just been minimised.
        if let Some(window) =
            frame.winit_window().filter(|_| context.input(|input| input.viewport().minimized == Some(true)))
        {
            self.environment.devices.window.focus(window.id().into(), false);
        }
        let mut actions = self.jobs.take_finished();
        actions.extend(self.follow_run());
        actions.extend(self.follow_guard());
        actions.into_iter().for_each(|action| self.apply(action));
        self.share_alarm();
        self.give_way();
        self.guard_closing();
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        let mut actions = Vec::new();
        self.draw(ui, frame, &mut actions);
        let dropped: Vec<PathBuf> =
            ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        match &dropped[..] {
            [] => {}
            _ if self.guarding().is_some_and(Guarding::is_locked) => {}
            [folder] if Project::exists_at(folder) && self.workspace.is_none() => {
                actions.push(Action::Open(folder.clone()))
            }
            [folder] if Project::exists_at(folder) => actions.push(Action::Ask(Dialog::Dropped(folder.clone()))),
            _ => actions.push(Action::import(dropped)),
        }
        actions.into_iter().for_each(|action| self.apply(action));
        self.refresh_on_return();
        self.save_rested_edits();
        self.note_window();
    }

    fn raw_input_hook(&mut self, _: &egui::Context, input: &mut egui::RawInput) {
        if let Some(run) = self.run.as_mut().filter(|_| self.dialog.is_none()) {
            run.claim_keyboard(input);
        }
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        // Some ways of quitting cannot be refused, such as the menu on macOS.
        _ = self.is_armed().then(|| lock_desktop(self.environment.devices.lock_command.as_deref()));
        self.run = None;
        self.window.save(&self.environment.home);
        self.workspace.iter_mut().for_each(Workspace::save_edits);
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }
}
