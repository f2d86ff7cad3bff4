//! The one step that applies an [`Action`].

use std::sync::Arc;

use super::dialog::Dialog;
use super::guarding::Protect;
use super::jobs::JobKind;
use super::opening::findings;
use super::panes::{FieldPane, Guard, Pane};
use super::run::{ActiveRun, Screen};
use super::widgets::Tone;
use super::workspace::Listing;
use super::{Action, App};
use crate::Result;
use crate::error::require;
use crate::protocol::Phrase;
use crate::store::Project;
use crate::words::count;
use crate::workflow::{self, Material, RunPlan};

impl App {
    pub(super) fn apply(&mut self, action: Action) {
        self.context.request_repaint();
        if let Err(error) = self.try_to(action) {
            self.notice = Some((Tone::Danger, error.to_string()));
        }
    }

    fn try_to(&mut self, action: Action) -> Result<()> {
        let moves_on = matches!(
            action,
            Action::OpenDemo
                | Action::Open(_)
                | Action::Create(..)
                | Action::UseProtocol(_)
                | Action::Guard(Guard::Score(_))
                | Action::Protect(_)
        );
        if moves_on && self.run.as_ref().is_some_and(ActiveRun::is_saved) && !self.quit_after_run {
            self.apply(Action::CloseRun);
        }
        if matches!(action, Action::OpenDemo | Action::Open(_) | Action::Create(..)) {
            require!(self.run.is_none(), "A recording is open. Finish it before you change project.");
            require!(!self.is_armed(), "The guard is armed. Disarm it before you change project.");
        }
        if matches!(
            action,
            Action::Guard(Guard::Score(_))
                | Action::Protect(Protect::Observe(..) | Protect::LookOut | Protect::AskToSignIn(_))
        ) {
            require!(self.run.is_none(), "A recording is open. Finish it first.");
        }
        if matches!(action, Action::Check(_) | Action::Start(..)) {
            self.change_project(Protect::Stop.into())?;
        }
        match action {
            Action::Several(actions) => actions.into_iter().for_each(|action| self.apply(action)),
            Action::Show(pane) => {
                self.notice.take_if(|_| self.pane != pane);
                self.pane = pane;
                self.run.iter().filter(|_| pane != Pane::Record).for_each(ActiveRun::leave_pane);
                if let Some(workspace) = &mut self.workspace {
                    workspace.save_edits();
                    workspace.record.stop_check();
                    workspace.guard.stop_listening();
                }
            }
            Action::Ask(dialog) => {
                self.dialog = Some(dialog.placed(self.workspace.as_ref().map(|it| it.project.root())))
            }
            Action::Tell(tone, text) => self.notice = Some((tone, text)),
            Action::Browsed(path) => self.dialog.iter_mut().for_each(|dialog| dialog.browsed(path.as_deref())),
            Action::OpenDemo => {
                let root = self.environment.home.join("demo");
                self.open(move |progress| workflow::open_demo(&root, progress), vec![Action::Show(Pane::Compare)]);
            }
            Action::Open(root) => self.open(move |_| Project::open(&root), Vec::new()),
            Action::Create(root, privacy) => self.open(move |_| Project::create(&root, privacy), Vec::new()),
            Action::Opened(opened) if !self.is_armed() => self.enter(*opened),
            Action::Import(request) => self.import(*request),
            Action::Previewed(preview) => {
                if let Some(Dialog::Import(form)) = &mut self.dialog {
                    form.previewed(*preview);
                }
            }
            Action::Quit => {
                self.quitting = true;
                self.run.iter_mut().for_each(ActiveRun::save);
            }
            Action::EndRun => self.run.iter().for_each(ActiveRun::end_early),
            Action::SaveRunIn(folder) => self.run.iter().for_each(|run| run.save_in(folder.clone())),
            Action::CloseRun => {
                self.quitting |= self.quit_after_run;
                let enrolled = self.run.as_ref().and_then(ActiveRun::enrolment).filter(|_| !self.quit_after_run);
                self.run.take().into_iter().for_each(|run| run.close(&self.context));
                if let Some((id, session)) = enrolled {
                    self.apply(Action::Several(vec![
                        Action::Show(Pane::Guard),
                        Action::Guard(Guard::Enrol(id, Material::Session(session))),
                    ]));
                }
            }
            Action::Start(plan, screen) => self.start(*plan, screen)?,
            action => self.change_project(action)?,
        }
        Ok(())
    }

    /// The actions that need an open project.
    fn change_project(&mut self, action: Action) -> Result<()> {
        let Some(workspace) = &mut self.workspace else { return Ok(()) };
        let (project, catalogue) = (workspace.project.clone(), Arc::clone(&workspace.listing.catalogue));
        let done = Action::done;
        match action {
            Action::Refresh => {
                self.jobs.spawn(JobKind::List, "", move |_| Ok(Action::Listed(Box::new(Listing::read(&project)?))))
            }
            Action::Listed(listing) => {
                if (&listing.catalogue.news, &listing.catalogue.problems) != (&catalogue.news, &catalogue.problems) {
                    self.notice = findings(&listing).or(self.notice.take());
                }
                workspace.relist(*listing);
            }
            Action::SetPrivacy(privacy) => workspace.project.update(|settings| settings.privacy = privacy)?,
            Action::Export(options, path) => self.jobs.spawn(JobKind::Change, "Exporting", move |progress| {
                let written = workflow::export(&project, &catalogue, options, &path, progress)?;
                Ok(done(format!(
                    "Wrote {} to {}. {}",
                    count(written.rows, "press"),
                    path.display(),
                    written.notes.join(" ")
                )))
            }),
            Action::Erase(id) => {
                project.require_disarmed(None, "nobody can be erased")?;
                (workspace.guarding, workspace.guard) = Default::default();
                self.jobs.abandon(|job| job.kind == JobKind::Compare);
                self.jobs
                    .spawn(JobKind::Change, "Erasing", move |_| workflow::erase_participant(&project, &id).map(done));
            }
            Action::Analyse(action) => {
                self.notice = None;
                action.apply(workspace, &mut self.jobs)?.into_iter().for_each(|next| self.apply(next));
            }
            Action::Guard(action) => action.apply(workspace, &mut self.jobs, &self.context, &self.environment)?,
            Action::Protect(action) => {
                self.notice = None;
                action
                    .apply(workspace, &mut self.jobs, &self.context, &self.environment)?
                    .into_iter()
                    .for_each(|next| self.apply(next));
            }
            Action::Deliver(change) => change(workspace),
            Action::CopyProtocol(protocol) => {
                workspace.save_edits();
                let path = project.add_protocol(&protocol)?;
                workspace.listing.protocols = project.protocols()?;
                workspace
                    .protocols
                    .select(workspace.listing.protocols.iter().find(|file| file.path.as_ref() == Some(&path)));
            }
            Action::RemoveProtocol(path) => {
                project.remove_protocol(&path)?;
                workspace.listing.protocols = project.protocols()?;
                workspace.protocols.select(workspace.listing.protocols.first());
            }
            Action::UseProtocol(name) => {
                workspace.record.choose_protocol(name);
                self.apply(Action::Show(Pane::Record));
            }
            Action::PrepareKit { participant, protocol, folder } => {
                let kit = workflow::prepare_field_kit(&project, &participant, &protocol, &folder)?;
                self.apply(done(format!(
                    "Give {} the folder {}. Opened in keylab, it goes straight to their page.",
                    participant.id,
                    kit.root().display()
                )));
            }
            Action::EraseLatest(length_us) => self.erase_latest(project, length_us),
            Action::Pack => {
                let protocol = workspace
                    .field
                    .as_ref()
                    .and_then(|field| field.protocol(&workspace.listing).ok())
                    .cloned()
                    .unwrap_or_default();
                self.jobs.spawn(JobKind::Change, "", move |_| {
                    Ok(done(protocol.say_with(Phrase::Packed, &[&workflow::pack_field_data(&project)?.display()])))
                });
            }
            Action::Select(id, name) => {
                workspace.sessions.go_to(catalogue.find_session(&id, Some(&name))?.folder.clone(), None)
            }
            Action::Check(plan) => {
                workspace.guard.stop_listening();
                workspace.record.start_check(&self.context, &project, &self.environment.devices, *plan, Screen::Shared);
                self.pane = Pane::Record;
            }
            Action::LeaveField => workspace.field = None,
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, plan: RunPlan, screen: Screen) -> Result<()> {
        require!(self.run.is_none(), "A recording is open. Finish it before you start another.");
        let Some(workspace) = &mut self.workspace else { return Ok(()) };
        workspace.record.stop_check();
        workspace.field.iter_mut().for_each(FieldPane::stop_check);
        // A gauge that cannot be had must not stop a recording.
        let chosen = workspace.record.gauge(workspace).map(|it| it.name.as_str());
        let gauge = chosen
            .map(|name| workflow::gauge_for(&workspace.project, &workspace.listing.catalogue, name, &plan))
            .transpose();
        let notice = gauge
            .as_ref()
            .err()
            .filter(|_| screen != Screen::Shared)
            .map(|error| (Tone::Caution, format!("There is no load gauge. {error}")));
        let (devices, gauge) = (&self.environment.devices, gauge.ok().flatten());
        self.run = Some(ActiveRun::start(&self.context, &workspace.project, plan, screen, devices, gauge)?);
        (self.pane, self.notice) = (Pane::Record, notice);
        Ok(())
    }

    fn erase_latest(&mut self, project: Project, length_us: crate::timing::Micros) {
        let Some(workspace) = &self.workspace else { return };
        let field = workspace
            .field
            .as_ref()
            .and_then(|field| Some((field.participant().clone(), field.protocol(&workspace.listing).ok()?)));
        let Some((id, protocol)) = self.run.as_ref().map(|run| (run.participant().clone(), run.protocol())).or(field)
        else {
            return;
        };
        let (protocol, in_run) = (protocol.clone(), self.run.as_ref().map(|run| run.erase_latest(length_us)));
        self.jobs.spawn(JobKind::Change, "", move |_| {
            let keys =
                workflow::erase_latest_typing(&project, &id, length_us, in_run.map_or(Ok(None), |outcome| outcome())?)?;
            Ok(Action::Several(vec![
                Action::Tell(Tone::Good, protocol.say_with(Phrase::Erased, &[&keys])),
                Action::Refresh,
            ]))
        });
    }
}
