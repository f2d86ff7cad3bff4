//! Choosing whose profile to judge against, and what is done with one.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use eframe::egui::Ui;

use super::guard_dashboard::{self, Dashboard};
use super::guard_enrolment::{self, EnrolmentForm};
use super::guard_scoring::{self, Scoring};
use super::guard_scripts::{self, Findings};
use crate::Result;
use crate::behaviour::Sensitivity;
use crate::guard::{AnyProfile, Profile, ProfileFacts};
use crate::injection::Scanner;
use crate::report::guarding;
use crate::timing::ParticipantId;
use crate::ui::derived::Derived;
use crate::ui::guarding::Protect;
use crate::ui::jobs::{JobKind, Jobs};
use crate::ui::layout::{SideCard, scrolling, two_ends};
use crate::ui::plots::chart_card;
use crate::ui::widgets::{Tone, banner, button, empty_state, list_row, muted, remark, section, tabs};
use crate::ui::workspace::Workspace;
use crate::ui::{Action, Environment, alerts, icons};
use crate::workflow::{self, Material, Recorded};

#[derive(Default)]
pub struct GuardPane {
    pub(super) form: EnrolmentForm,
    /// The person and kind of the profile on show. Without them, the newest.
    chosen: Option<(ParticipantId, String)>,
    profile: Derived<jiff::Timestamp, (AnyProfile, Sensitivity)>,
    /// Of the training that is under way.
    losses: Arc<Mutex<Vec<f32>>>,
    scoring: Scoring,
    pub dashboard: Dashboard,
    shows_scripts: bool,
    findings: Findings,
}

pub enum Guard {
    Enrol(ParticipantId, Material),
    Replay(PathBuf),
    Scan(PathBuf),
    Score(Arc<Profile>),
    SaveSensitivity(ProfileFacts, Sensitivity),
}

impl GuardPane {
    /// Typing is judged only while its pane is on show.
    pub fn stop_listening(&mut self) {
        self.scoring.stop();
    }

    pub fn scanner(&mut self) -> Option<&mut Scanner> {
        if let Scoring::Live(watch, ..) = &mut self.scoring { Some(watch.scanner()) } else { None }
    }

    /// They stay on show once the listening has stopped.
    pub fn keep_alerts(&mut self, scanner: &mut Scanner) {
        let blank = Scanner::new(Arc::clone(&scanner.alarm));
        self.findings = Findings::Live(Box::new(std::mem::replace(scanner, blank)));
    }
}

impl Guard {
    pub fn apply(
        self,
        workspace: &mut Workspace,
        jobs: &mut Jobs,
        context: &eframe::egui::Context,
        environment: &Environment,
    ) -> Result<()> {
        let (project, pane) = (workspace.project.clone(), &mut workspace.guard);
        match self {
            Self::Enrol(id, material) => {
                let wanted = pane.form.wanted(&material);
                (pane.losses, pane.scoring) = Default::default();
                let losses = Arc::clone(&pane.losses);
                jobs.spawn(JobKind::Enrol, "Training", move |progress| {
                    let on_epoch = &|loss: f32| losses.lock().into_iter().for_each(|mut losses| losses.push(loss));
                    let profile = workflow::enrol(&project, &id, &material, wanted, progress, on_epoch)?;
                    let told = Action::done(format!(
                        "Enrolled {} with {}.",
                        profile.facts().participant,
                        profile.facts().kind
                    ));
                    Ok(Action::Several(vec![Action::deliver(|workspace| workspace.guard.chosen = None), told]))
                });
            }
            Self::Replay(file) => {
                let Some((profile, _)) = pane.profile.value.clone() else { return Ok(()) };
                jobs.spawn(JobKind::Enrol, "Replaying", move |progress| {
                    Ok(match profile {
                        AnyProfile::Typing(profile) => {
                            let (verification, notes) = workflow::replay(&project, profile, &file, progress)?;
                            Action::deliver(move |it| it.guard.scoring = Scoring::Done(Box::new(verification), notes))
                        }
                        AnyProfile::Behaviour(profile) => {
                            let (vigil, _, notes) = workflow::replay_behaviour(&project, profile, &file, progress)?;
                            Action::deliver(move |it| it.guard.dashboard.keep(vigil, notes))
                        }
                    })
                });
            }
            Self::Scan(file) => {
                let catalogue = Arc::clone(&workspace.listing.catalogue);
                jobs.spawn(JobKind::Enrol, "Scanning", move |progress| {
                    let name = file.file_name().unwrap_or_default().display().to_string();
                    let (sessions, source) = workflow::scan(
                        &catalogue,
                        &[file],
                        &workflow::kept_hints(project.root(), &Default::default())?,
                        progress,
                    )?;
                    Ok(Action::deliver(move |it| {
                        it.guard.findings = Findings::Files(sessions, format!("{name}: {source}"))
                    }))
                });
            }
            Self::Score(profile) => {
                workspace.guarding.lookout = None;
                pane.scoring = Scoring::start(profile, context, &environment.devices);
            }
            Self::SaveSensitivity(facts, sensitivity) => project.save_sensitivity(&facts, &sensitivity)?,
        }
        Ok(())
    }
}

/// The facts of the profile to show. A guard that is running keeps its own on show.
fn want_profile(workspace: &mut Workspace, jobs: &mut Jobs) -> Option<ProfileFacts> {
    let (pane, project, listing) = (&mut workspace.guard, &workspace.project, &workspace.listing);
    let is_chosen =
        |it: &&ProfileFacts| pane.chosen.as_ref().is_some_and(|(id, kind)| (id, kind) == (&it.participant, &it.kind));
    let guarded = workspace.guarding.sentry.as_ref().map(|sentry| &sentry.vigil.profile.facts);
    let shown = guarded.or(listing.profiles.iter().find(is_chosen)).or(listing.profiles.first())?.clone();
    pane.profile.want(shown.created, jobs, ("profile", |it| &mut it.guard.profile), || {
        let (project, facts) = (project.clone(), shown.clone());
        move |_| Ok((project.load_profile(&facts.participant, Some(&facts.kind))?, project.sensitivity(&facts)))
    });
    pane.profile.value.take_if(|(profile, _)| *profile.facts() != shown);
    if let Some((AnyProfile::Behaviour(profile), _)) = &pane.profile.value {
        let (recorded, key) = (&mut pane.dashboard.recorded, (shown.created, listing.inputs.clone()));
        recorded.forget_unless(&key);
        recorded.want(key, jobs, ("recorded", |it| &mut it.guard.dashboard.recorded), || {
            let (catalogue, profile) = (Arc::clone(&listing.catalogue), Arc::clone(profile));
            move |progress| Recorded::read(&catalogue, profile, progress)
        });
    }
    Some(shown)
}

pub fn show(ui: &mut Ui, workspace: &mut Workspace, jobs: &mut Jobs, actions: &mut Vec<Action>) {
    let (shown, is_training) = (want_profile(workspace, jobs), jobs.find(JobKind::Enrol).is_some());
    let pane = &mut workspace.guard;
    pane.scoring.follow(if let Some((AnyProfile::Typing(profile), _)) = &pane.profile.value {
        Some(profile)
    } else {
        None
    });
    let shows_scripts = pane.shows_scripts;
    let title = |ui: &mut Ui| {
        ui.heading("Guard");
        ui.add_space(12.0);
        tabs(ui, &mut pane.shows_scripts, [(false, "Identity"), (true, "Scripts")]);
    };
    two_ends(ui, title, |ui| match &pane.profile.value {
        _ if shows_scripts => guard_scripts::controls(ui, &workspace.guarding, actions),
        Some((AnyProfile::Typing(profile), _)) if !is_training => {
            guard_scoring::controls(ui, &mut pane.scoring, profile, actions)
        }
        Some((AnyProfile::Behaviour(profile), it)) if !is_training => {
            guard_dashboard::controls(ui, &workspace.guarding, (profile, *it), actions)
        }
        _ => {}
    });
    ui.add_space(4.0);
    if pane.shows_scripts {
        pane.stop_listening();
        return guard_scripts::show(ui, &pane.findings, &mut workspace.guarding);
    }
    workspace.guarding.scanner().or(pane.scanner()).into_iter().for_each(|scanner| alerts::latest(ui, &scanner.alerts));
    // A guard that is running has the whole pane.
    if workspace.guarding.sentry.is_none() {
        for id in workspace.listing.armed.iter().filter(|_| workspace.guarding.account.is_none()) {
            banner(ui, Tone::Caution, |ui| {
                ui.horizontal_wrapped(|ui| {
                    actions.extend(
                        button(ui, "", "Sign in to disarm…").clicked().then(|| Protect::AskToSignIn(id.clone()).into()),
                    );
                    ui.label(format!("The guard of {id} was left armed, and is not running in this window."));
                })
            });
        }
        SideCard { title: "Enrol or choose a profile", width: 290.0, folds: shown.is_some() }.show(ui, |ui| {
            guard_enrolment::show(ui, workspace, actions);
            profiles(ui, workspace, shown.as_ref());
        });
    }
    let GuardPane { profile, losses, scoring, dashboard, .. } = &mut workspace.guard;
    let losses = losses.lock().map(|losses| losses.clone()).unwrap_or_default();
    match (&mut profile.value, &profile.problem) {
        _ if is_training && !losses.is_empty() => _ = chart_card(ui, guarding::losses(&losses), 300.0, false, actions),
        (Some((AnyProfile::Typing(profile), _)), _) => {
            scrolling(ui, "profile", |ui| guard_scoring::show(ui, scoring, profile, actions))
        }
        (Some((AnyProfile::Behaviour(profile), sensitivity)), _) => scrolling(ui, "dashboard", |ui| {
            guard_dashboard::show(ui, dashboard, &mut workspace.guarding, (profile, sensitivity), actions)
        }),
        (None, Some(problem)) if shown.is_some() => remark(ui, Tone::Danger, problem),
        (None, _) if shown.is_some() || is_training => {}
        (None, _) => {
            let advice = "Name a person and enrol them. keylab then judges typing, or keys and pointer together, against their profile.";
            empty_state(ui, icons::GUARD, "Is it the same person?", advice, |_| {});
        }
    }
}

fn profiles(ui: &mut Ui, workspace: &mut Workspace, shown: Option<&ProfileFacts>) {
    section(ui, "Profiles");
    ui.spacing_mut().item_spacing.y = 1.0;
    for facts in workspace.listing.profiles.iter().take(200) {
        if list_row(ui, Some(facts) == shown, &format!("{}: {}", facts.participant, facts.kind), &facts.size).clicked()
        {
            workspace.guard.chosen = Some((facts.participant.clone(), facts.kind.clone()));
        }
    }
    if shown.is_none() {
        muted(ui, "None yet.");
    }
}
