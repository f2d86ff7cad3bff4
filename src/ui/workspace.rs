//! An open project, and what the panes hold about it.

use std::path::PathBuf;
use std::sync::Arc;

use super::Action;
use super::jobs::{JobKind, Jobs};
use super::panes::{ComparePane, FieldPane, ProtocolsPane, RecordPane};
use super::plots::SessionTimeline;
use crate::Result;
use crate::evaluate::LoadSettings;
use crate::features::Windowing;
use crate::label::Labelling;
use crate::store::{Catalogue, Project, ProtocolFile, SessionEntry};
use crate::workflow::{self, LabelCounts, SessionView};

/// What a project's folder held when it was last read.
pub struct Listing {
    pub catalogue: Arc<Catalogue>,
    pub conditions: Vec<String>,
    pub inputs: String,
    pub analyses: Vec<String>,
    pub protocols: Vec<ProtocolFile>,
    pub simulated: bool,
}

impl Listing {
    pub fn read(project: &Project) -> Result<Self> {
        let catalogue = project.catalogue()?;
        Ok(Self {
            conditions: catalogue.conditions(),
            inputs: workflow::inputs_digest(&catalogue),
            analyses: project.analysis_names()?,
            protocols: project.protocols()?,
            simulated: catalogue.sessions.iter().any(|entry| entry.file.header.is_simulated()),
            catalogue: Arc::new(catalogue),
        })
    }
}

pub struct Workspace {
    pub project: Project,
    pub listing: Listing,
    /// What the Labels and Compare panes edit.
    pub settings: LoadSettings,
    /// The folder of the session that Sessions and Labels show.
    pub selected: Option<PathBuf>,
    pub timeline: Option<SessionTimeline>,
    pub counts: Option<LabelCounts>,
    pub compare: ComparePane,
    pub protocols: ProtocolsPane,
    pub record: RecordPane,
    /// Present while the window shows only the participant's own page.
    pub field: Option<FieldPane>,
    viewed: Option<(PathBuf, Windowing, String)>,
    counted: Option<(Labelling, Windowing, String)>,
}

impl Workspace {
    pub fn new(project: Project, listing: Listing) -> Self {
        let mut workspace = Self {
            settings: project.settings.analysis.clone(),
            field: project.settings.field.clone().map(FieldPane::new),
            project,
            listing,
            selected: None,
            timeline: None,
            counts: None,
            compare: ComparePane::default(),
            protocols: ProtocolsPane::default(),
            record: RecordPane::default(),
            viewed: None,
            counted: None,
        };
        workspace.fit_to_listing();
        workspace
    }

    pub fn relist(&mut self, listing: Listing) {
        self.listing = listing;
        self.fit_to_listing();
    }

    fn fit_to_listing(&mut self) {
        let Listing { catalogue, conditions, analyses, .. } = &self.listing;
        if self.settings == LoadSettings::default() {
            self.settings = workflow::default_settings(catalogue);
        }
        let labelling = &mut self.settings.labelling;
        for names in [&mut labelling.rest, &mut labelling.load] {
            names.retain(|name| conditions.iter().any(|condition| crate::words::same_name(condition, name)));
        }
        labelling.assume_usual_conditions(conditions);
        self.compare.analysis.take_if(|analysis| !analyses.contains(&analysis.name));
        if self.selected_entry().is_none() {
            self.selected = catalogue.sessions.first().map(|entry| entry.folder.clone());
            self.timeline = None;
        }
        self.protocols.follow(&self.listing.protocols);
    }

    pub fn selected_entry(&self) -> Option<&SessionEntry> {
        self.listing.catalogue.sessions.iter().find(|entry| Some(&entry.folder) == self.selected.as_ref())
    }

    /// Starts loading the selected session, unless that has been done for these settings.
    pub fn want_timeline(&mut self, jobs: &mut Jobs) {
        let Some(entry) = self.selected_entry() else { return };
        let windowing = Windowing { stride: 1, ..self.settings.windowing };
        let wanted = Some((entry.folder.clone(), windowing, entry.file.digest.clone()));
        if self.viewed != wanted {
            let (catalogue, entry) = (Arc::clone(&self.listing.catalogue), entry.clone());
            self.timeline.take_if(|timeline| timeline.folder != entry.folder);
            self.viewed = wanted;
            jobs.spawn(JobKind::View, "", move |_| {
                Ok(Action::Viewed(Box::new(SessionTimeline::new(
                    entry.folder.clone(),
                    SessionView::load(&catalogue, &entry, windowing)?,
                ))))
            });
        }
    }

    /// Starts counting the labels, unless that has been done for these settings.
    pub fn want_counts(&mut self, jobs: &mut Jobs) {
        let (labelling, windowing) = (self.settings.labelling.clone(), self.settings.windowing);
        let wanted = Some((labelling.clone(), windowing, self.listing.inputs.clone()));
        if self.counted != wanted {
            self.counted = wanted;
            let catalogue = Arc::clone(&self.listing.catalogue);
            jobs.spawn(JobKind::Count, "", move |progress| {
                workflow::count_labels(&catalogue, &labelling, windowing, progress).map(Action::Counted)
            });
        }
    }

    /// Writes what the panes have changed. A folder that cannot be written still serves for looking.
    pub fn save_edits(&mut self) {
        if self.settings != self.project.settings.analysis
            && self.project.update(|stored| stored.analysis = self.settings.clone()).is_err()
        {
            self.project.settings.analysis = self.settings.clone();
        }
        if self.protocols.save(&self.project)
            && let Ok(protocols) = self.project.protocols()
        {
            self.listing.protocols = protocols;
        }
    }

    pub fn has_edits(&self) -> bool {
        self.settings != self.project.settings.analysis || self.protocols.has_edits()
    }
}
