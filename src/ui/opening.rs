//! Entering a project, or one that an import makes.

use std::sync::Arc;

use super::dialog::Dialog;
use super::import_form::ImportForm;
use super::jobs::JobKind;
use super::panes::Pane;
use super::widgets::Tone;
use super::workspace::{Listing, Workspace};
use super::{Action, App};
use crate::evaluate::CompareSettings;
use crate::store::{Analysis, Catalogue, Project};
use crate::{Progress, Result, workflow};

/// All that is read before a project shows.
pub struct Opened {
    project: Project,
    listing: Listing,
    latest: Result<Option<Analysis>>,
}

impl App {
    /// Gets a project in the background, enters it, and then applies `afterwards`.
    pub(super) fn open(
        &mut self,
        get: impl FnOnce(&Progress) -> Result<Project> + Send + 'static,
        afterwards: Vec<Action>,
    ) {
        self.notice = None;
        self.jobs.spawn(JobKind::Open, "Opening", move |progress| {
            let opened = opened(get(progress)?)?;
            Ok(Action::Several(std::iter::once(opened).chain(afterwards).collect()))
        });
    }

    pub(super) fn enter(&mut self, Opened { project, listing, latest }: Opened) {
        self.jobs.abandon(|job| job.kind != JobKind::Change);
        self.workspace.iter_mut().for_each(Workspace::save_edits);
        self.recent.note(project.root());
        self.context
            .send_viewport_cmd(eframe::egui::ViewportCommand::Title(format!("{} – keylab", project.settings.name)));
        self.notice = findings(&listing).filter(|_| project.settings.field.is_none());
        let (latest, untouched) = (latest.transpose(), project.settings.analysis == CompareSettings::default());
        self.pane = match (&latest, listing.catalogue.sessions.is_empty()) {
            // A run that was cut off is resumed from there.
            _ if listing.catalogue.news.iter().any(|news| news.contains(Catalogue::RESUMABLE)) => Pane::Record,
            (Some(_), _) => Pane::Compare,
            (None, false) => Pane::Sessions,
            (None, true) => Pane::Record,
        };
        let workspace = self.workspace.insert(Workspace::new(project, listing));
        match latest {
            // An analysis from the command line brings its settings along, unless the window has its own.
            Some(Ok(analysis)) if untouched => workspace.show_analysis(analysis),
            Some(Ok(analysis)) => workspace.compare.analysis = Some(Arc::new(analysis)),
            Some(Err(error)) => self.notice = Some((Tone::Caution, error.to_string())),
            None => {}
        }
    }

    /// Without an open project, the files go into a new one named after the first.
    pub(super) fn import(&mut self, request: workflow::ImportRequest) {
        let open_root = self.workspace.as_ref().map(|workspace| workspace.project.root().to_owned());
        let new_root =
            self.environment.projects.join(request.paths.first().and_then(|file| file.file_stem()).unwrap_or_default());
        self.notice = None;
        self.jobs.spawn(JobKind::Change, "Importing", move |progress| {
            let root = open_root.as_ref().unwrap_or(&new_root);
            let (mut sentences, first) = match workflow::import_with(root, &request, progress)? {
                Ok(added) => (added.sentences("Imported"), added.first),
                Err(query) => {
                    return Ok(Action::Ask(Dialog::Import(Box::new(ImportForm::new(root.clone(), request, query)))));
                }
            };
            sentences.extend(open_root.is_none().then(|| format!("The project is {}.", new_root.display())));
            let project = Project::open(root)?;
            let update = if open_root.is_some() {
                let listing = Listing::read(&project)?;
                let folder = first
                    .and_then(|(id, name)| Some(listing.catalogue.find_session(&id, Some(&name)).ok()?.folder.clone()));
                // Another project may have been opened meanwhile.
                Action::deliver(move |workspace| {
                    if workspace.project.root() == project.root() {
                        workspace.relist(listing);
                        folder.into_iter().for_each(|folder| workspace.sessions.go_to(folder, None));
                    }
                })
            } else {
                opened(project)?
            };
            Ok(Action::Several(vec![
                update,
                Action::Show(Pane::Sessions),
                Action::Tell(Tone::Good, sentences.join("\n").replace('`', "")),
            ]))
        });
    }
}

fn opened(project: Project) -> Result<Action> {
    let (listing, latest) = (Listing::read(&project)?, project.find_analysis(None));
    Ok(Action::Opened(Box::new(Opened { project, listing, latest })))
}

/// What opening the project recovered or had to skip.
pub(super) fn findings(listing: &Listing) -> Option<(Tone, String)> {
    const MOST_SHOWN: usize = 3;
    let all: Vec<&str> = listing.catalogue.problems.iter().chain(&listing.catalogue.news).map(String::as_str).collect();
    let more = (all.len() > MOST_SHOWN).then(|| format!(" `keylab sessions` lists {} more.", all.len() - MOST_SHOWN));
    (!all.is_empty()).then(|| (Tone::Caution, all[..all.len().min(MOST_SHOWN)].join(" ") + &more.unwrap_or_default()))
}
