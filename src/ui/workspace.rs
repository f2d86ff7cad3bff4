//! An open project, and what the panes hold about it.

use std::path::Path;
use std::sync::Arc;

use super::analyse::ExclusionChange;
use super::guarding::Guarding;
use super::panes::{
    ComparePane, ExplorePane, FieldPane, GuardPane, LabelsPane, ProtocolsPane, RecordPane, SessionsPane,
};
use crate::evaluate::{CompareSettings, Question};
use crate::report::describe_settings;
use crate::store::{Analysis, Catalogue, Project, ProtocolFile, SessionEntry};
use crate::{Result, workflow};

/// What a project's folder held when it was last read.
pub struct Listing {
    pub catalogue: Arc<Catalogue>,
    pub conditions: Vec<String>,
    /// Those who have sessions.
    pub people: usize,
    pub inputs: String,
    /// Changes whenever someone's group does.
    pub groups: u64,
    /// Each one's name and its settings in a line, oldest first.
    pub analyses: Vec<(String, String)>,
    pub detectors: Vec<SavedDetector>,
    /// Whether most of the typing has key classes.
    pub has_classes: bool,
    pub protocols: Vec<ProtocolFile>,
    /// Newest first.
    pub profiles: Vec<crate::guard::ProfileFacts>,
    /// Whose guards are armed, here or in another keylab, or were when one was killed.
    pub armed: Vec<crate::timing::ParticipantId>,
    pub simulated: bool,
}

pub struct SavedDetector {
    pub name: String,
    pub description: String,
    pub needs_classes: bool,
}

impl SavedDetector {
    fn read(project: &Project, name: String) -> Self {
        let (description, needs_classes) = project.load_detector(&name).map_or_else(
            |error| (error.to_string(), false),
            |it| (it.description(), it.detector().features.needs_classes()),
        );
        Self { name, description, needs_classes }
    }
}

impl Listing {
    pub fn read(project: &Project) -> Result<Self> {
        let catalogue = project.catalogue()?;
        let describe =
            |name: &str| project.load_record(name).map_or("damaged".to_owned(), |it| describe_settings(&it.settings));
        Ok(Self {
            conditions: catalogue.conditions(),
            people: catalogue.sessions.chunk_by(|a, b| a.participant == b.participant).count(),
            inputs: workflow::inputs_digest(&catalogue),
            groups: eframe::egui::util::hash(catalogue.participants.iter().map(|it| &it.group).collect::<Vec<_>>()),
            analyses: project.analysis_names()?.into_iter().map(|name| (name.clone(), describe(&name))).collect(),
            detectors: project.detector_names()?.into_iter().map(|name| SavedDetector::read(project, name)).collect(),
            has_classes: workflow::has_classes(&catalogue),
            protocols: project.protocols()?,
            profiles: project.profiles()?,
            armed: project.accounts()?.into_iter().filter(|it| it.is_armed).map(|it| it.id).collect(),
            simulated: catalogue.sessions.iter().any(|entry| entry.file.header.is_simulated()),
            catalogue: Arc::new(catalogue),
        })
    }

    pub fn entry(&self, folder: &Path) -> Option<&SessionEntry> {
        self.catalogue.sessions.iter().find(|entry| entry.folder == folder)
    }
}

pub struct Workspace {
    pub project: Project,
    pub listing: Listing,
    /// What the Labels and Compare panes edit.
    pub settings: CompareSettings,
    /// What can be undone, oldest first.
    pub changes: Vec<ExclusionChange>,
    pub sessions: SessionsPane,
    pub labels: LabelsPane,
    pub explore: ExplorePane,
    pub compare: ComparePane,
    pub guard: GuardPane,
    pub guarding: Guarding,
    pub protocols: ProtocolsPane,
    pub record: RecordPane,
    /// Present while the window shows only the participant's own page.
    pub field: Option<FieldPane>,
}

impl Workspace {
    pub fn new(project: Project, listing: Listing) -> Self {
        let mut workspace = Self {
            settings: project.settings.analysis.clone(),
            field: project.settings.field.clone().map(FieldPane::new),
            project,
            listing,
            changes: Vec::new(),
            sessions: SessionsPane::default(),
            labels: LabelsPane::default(),
            explore: ExplorePane::default(),
            compare: ComparePane::default(),
            guard: GuardPane::default(),
            guarding: Guarding::default(),
            protocols: ProtocolsPane::default(),
            record: RecordPane::default(),
        };
        workspace.fit_to_listing();
        workspace.compare.preview.settled = workspace.settings.clone();
        workspace
    }

    pub fn relist(&mut self, listing: Listing) {
        let was_settled = self.settings == self.compare.preview.settled;
        self.listing = listing;
        self.fit_to_listing();
        was_settled.then(|| self.compare.preview.settled = self.settings.clone());
    }

    fn fit_to_listing(&mut self) {
        let Listing { catalogue, conditions, analyses, detectors, .. } = &self.listing;
        if self.settings == CompareSettings::default() {
            self.settings = workflow::default_settings(catalogue);
        }
        let labelling = &mut self.settings.labelling;
        for names in [&mut labelling.rest, &mut labelling.load] {
            names.retain(|name| conditions.iter().any(|condition| crate::words::same_name(condition, name)));
        }
        labelling.assume_usual_conditions(conditions);
        let is_gone =
            |analysis: &Analysis| analysis.unsaved.is_none() && analyses.iter().all(|(name, _)| *name != analysis.name);
        self.compare.analysis.take_if(|analysis| is_gone(analysis));
        self.compare.beside.take_if(|analysis| is_gone(analysis));
        self.settings.saved_detector.take_if(|name| detectors.iter().all(|it| it.name != *name));
        self.sessions.follow(&self.listing);
        self.protocols.follow(&self.listing.protocols);
    }

    /// Its settings come along.
    pub fn show_analysis(&mut self, analysis: Analysis) {
        // An analysis of identity has no labels of its own.
        let labelling = if analysis.record.settings.question == Question::Load {
            &analysis.record.settings
        } else {
            &self.settings
        }
        .labelling
        .clone();
        self.settings = CompareSettings { labelling, ..analysis.record.settings.clone() };
        self.compare.preview.settled = self.settings.clone();
        self.compare.analysis = Some(Arc::new(analysis));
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
