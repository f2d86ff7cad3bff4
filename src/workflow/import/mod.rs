//! Importing files, folders and other projects. It succeeds whole or changes nothing.

mod annotate;
mod logs;
mod merge;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::add::{Added, stage_people};
use crate::error::refusal;
use crate::store::formats::{Hints, Mapping};
use crate::store::{Catalogue, Incoming, Project, Sources, unused_name};
use crate::timing::ParticipantId;
use crate::words::list;
use crate::{Progress, Result};
pub use logs::{NameFrom, Preview, preview};

#[derive(Clone, Debug, Default)]
pub struct ImportRequest {
    pub paths: Vec<PathBuf>,
    pub hints: Hints,
    /// Who typed the files that do not say.
    pub participant: Option<ParticipantId>,
    pub name_from: Option<NameFrom>,
    /// For ids that this project and another both have: whether each is one person.
    pub same_person: BTreeMap<ParticipantId, bool>,
    /// The name under which the columns are kept for the next files.
    pub keep_mapping: Option<String>,
    /// Whether columns that were guessed are shown before anything is imported.
    pub shows_guesses: bool,
}

/// What only the user can settle. The import is then run again with their answer.
#[derive(Clone, Debug)]
pub enum Query {
    Columns(Box<Preview>),
    /// Several files or sheets that do not say who typed share this name.
    Names(String),
    SamePerson(Vec<ParticipantId>),
}

impl Query {
    /// For a command line that cannot ask.
    pub fn into_error(self) -> crate::Error {
        match self {
            Self::Columns(preview) => refusal!("The columns of {} need a look.", preview.file.display()),
            Self::Names(name) => refusal!(
                "Several files or sheets are called `{name}`, and none says who typed. Say which name is the person's: --name-from file, folder or sheet."
            ),
            Self::SamePerson(ids) => refusal!(
                "Both projects have {}. Say for each whether it is the same person: --same ID or --different ID.",
                list(ids)
            ),
        }
    }
}

type People = BTreeMap<ParticipantId, Vec<Incoming>>;

/// With the mappings that the project at `root` keeps.
pub fn kept_hints(root: &Path, given: &Hints) -> Result<Hints> {
    Ok(Hints { mappings: [given.mappings.clone(), Mapping::all_kept(root)?].concat(), ..given.clone() })
}

/// With the usual answers, and an error where one is missing.
pub fn import(root: &Path, paths: &[PathBuf], progress: &Progress) -> Result<Added> {
    import_with(root, &ImportRequest { paths: paths.to_vec(), ..ImportRequest::default() }, progress)?
        .map_err(Query::into_error)
}

/// The project is created, if there is none, only once all has been read.
pub fn import_with(root: &Path, request: &ImportRequest, progress: &Progress) -> Result<Result<Added, Query>> {
    let sources = Sources::find(&request.paths, root, progress)?;
    let hints = kept_hints(root, &request.hints)?;
    let mut logs = match logs::read(&sources, request, &hints, progress)? {
        Ok(logs) => logs,
        Err(query) => return Ok(Err(query)),
    };
    let existing = Project::exists_at(root).then(|| Project::open(root)).transpose()?;
    let locked = existing.as_ref().map(Project::begin).transpose()?;
    let catalogue = existing.as_ref().map_or(Ok(Catalogue::default()), Project::catalogue)?;

    let (mut people, mut added) = (logs.people(&catalogue), logs.left_out());
    let participants = match merge::gather(&sources, &catalogue, request, &mut people, &mut added, progress)? {
        Ok(participants) => participants,
        Err(query) => return Ok(Err(query)),
    };
    let relabelled = annotate::apply(&logs.annotations, &catalogue, &mut people, &mut added)?;

    let is_new = existing.is_none();
    let project = existing.map_or_else(|| Project::open_or_create(root), Ok)?;
    let transaction = locked.map_or_else(|| project.begin(), Ok)?;
    // Another keylab made the project meanwhile, so what it holds has yet to be taken into account.
    if is_new && !project.catalogue()?.participants.is_empty() {
        drop(transaction);
        return import_with(root, request, progress);
    }
    let staged = stage_people(
        &project,
        &transaction,
        &catalogue,
        people.into_values().collect::<Vec<_>>().into_par_iter().map(Ok),
        progress,
    )?;
    participants.iter().try_for_each(|participant| project.stage_participant(&transaction, participant))?;
    for (entry, session) in relabelled {
        project.stage_session(&transaction, Some(&entry.folder), Incoming::stored(&entry.file, session))?;
    }
    sources.projects.iter().try_for_each(|(other, _)| project.stage_protocols_of(&transaction, other))?;
    let mut names: Vec<String> = Vec::new();
    for (name, mapping) in request.keep_mapping.iter().flat_map(|name| logs.mappings.iter().map(move |it| (name, it))) {
        let name = unused_name(name, |name| names.iter().any(|taken| taken == name));
        project.stage_mapping(&transaction, &name, mapping)?;
        added.notes.push(format!("Kept the mapping as {name}. Files with the same header will use it."));
        names.push(name);
    }
    progress.check()?;
    transaction.commit()?;
    Ok(Ok(staged.join(added)))
}
