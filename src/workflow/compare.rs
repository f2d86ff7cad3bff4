//! Running a load comparison on a project, and saving it there.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use sha2::{Digest, Sha256};

use crate::error::{refusal, require};
use crate::evaluate::{self, Comparison, LoadSettings, Study};
use crate::label::Strategy;
use crate::simulate::Simulation;
use crate::store::{Analysis, AnalysisRecord, Catalogue, Project, SessionEntry};
use crate::timing::{Instrument, Session};
use crate::words::{count, hex, list};
use crate::{Error, Progress, Result, VERSION};

/// Some of a project's sessions, read a person at a time.
struct StoredStudy<'a> {
    people: Vec<Vec<&'a SessionEntry>>,
    simulated: bool,
    notes: Mutex<BTreeSet<String>>,
}

impl<'a> StoredStudy<'a> {
    fn new(catalogue: &'a Catalogue, simulated: bool) -> Self {
        let mut notes = BTreeSet::new();
        let (mut entries, others): (Vec<_>, Vec<_>) =
            catalogue.study_sessions().partition(|entry| entry.file.header.is_simulated() == simulated);
        if !others.is_empty() {
            let kind = if simulated { "real" } else { "simulated" };
            notes.insert(format!(
                "Real and simulated typing are never mixed: {} left out.",
                count(others.len(), &format!("{kind} session"))
            ));
        }
        // A copy of a session would be trained on and tested on at once.
        let (mut first_seen, mut copies) = (HashMap::new(), Vec::new());
        entries.retain(|entry| {
            let original: &SessionEntry = first_seen.entry(&entry.file.digest).or_insert(*entry);
            let is_copy = entry.file.keys > 1 && !std::ptr::eq(original, *entry);
            copies.extend(is_copy.then(|| {
                format!("{}/{} (of {}/{})", entry.participant, entry.name(), original.participant, original.name())
            }));
            !is_copy
        });
        if !copies.is_empty() {
            notes.insert(format!("Left out as exact copies of other sessions: {}.", list(copies)));
        }
        if !catalogue.problems.is_empty() {
            notes.insert(format!("Left out, as they could not be read: {}.", count(catalogue.problems.len(), "file")));
        }
        let people = entries.chunk_by(|a, b| a.participant == b.participant).map(<[_]>::to_vec).collect();
        Self { people, simulated, notes: Mutex::new(notes) }
    }
}

impl Study for StoredStudy<'_> {
    fn people(&self) -> usize {
        self.people.len()
    }

    fn sessions(&self, person: usize) -> Vec<Session> {
        let skip = |entry: &SessionEntry| {
            let note = format!("{}/{} was left out, as its keys could not be read.", entry.participant, entry.name());
            self.notes.lock().unwrap_or_else(PoisonError::into_inner).insert(note);
        };
        self.people[person].iter().filter_map(|entry| entry.load().inspect_err(|_| skip(entry)).ok()).collect()
    }

    fn keys(&self) -> usize {
        self.people.iter().flatten().map(|entry| entry.file.keys).sum()
    }

    fn is_simulated(&self) -> bool {
        self.simulated
    }
}

/// Changes whenever a session that an analysis could draw on is added, erased or shortened.
pub fn inputs_digest(catalogue: &Catalogue) -> String {
    let parts = catalogue
        .study_sessions()
        .map(|entry| format!("{}\n{}\n{}\n", entry.participant, entry.name(), entry.file.digest));
    hex(&Sha256::digest(parts.collect::<String>())[..16])
}

fn has_ratings(catalogue: &Catalogue, instrument: Instrument) -> bool {
    let mut prompts = catalogue.study_sessions().flat_map(|entry| &entry.file.marks.prompts);
    prompts.any(|prompt| prompt.instrument == instrument && prompt.score().is_some())
}

/// The defaults for this data: labels by condition, or by NASA-TLX where there are ratings and no conditions to tell apart.
pub fn default_settings(catalogue: &Catalogue) -> LoadSettings {
    let mut settings = LoadSettings::default();
    if catalogue.conditions().len() < 2 && has_ratings(catalogue, Instrument::Tlx) {
        settings.labelling.strategy = Strategy::Tlx;
    }
    settings
}

pub fn compare_load(
    project: &Project,
    catalogue: &Catalogue,
    settings: &LoadSettings,
    progress: &Progress,
) -> Result<Analysis> {
    let mut settings = settings.resolved()?;
    require!(
        catalogue.study_sessions().next().is_some(),
        "The project has no session to compare on. Record, import or simulate some first."
    );
    let strategy = settings.labelling.strategy;
    if strategy == Strategy::Condition {
        let conditions = catalogue.conditions();
        settings.labelling.assume_usual_conditions(&conditions);
        settings.labelling.check_conditions(&conditions)?;
    }
    require!(
        strategy.instrument().is_none_or(|instrument| has_ratings(catalogue, instrument)),
        "No session has a {} rating. Run a protocol that asks for one, or label by condition or time block.",
        strategy.title()
    );

    let compare = |simulated: bool| -> Option<Result<(Comparison, StoredStudy<'_>)>> {
        let study = StoredStudy::new(catalogue, simulated);
        (!study.people.is_empty())
            .then(|| evaluate::compare_load(&study, &settings, progress).map(|comparison| (comparison, study)))
    };
    // Simulated people stand in only where the real ones give no result, as after a trial recording in the demo.
    let (mut comparison, study) = match compare(false) {
        Some(Err(Error::Refused(cause))) => {
            compare(true).unwrap_or_else(|| Err(refusal!("{cause}"))).map(|(mut comparison, study)| {
                comparison.result.notes.insert(0, format!("The real sessions gave no result. {cause}"));
                (comparison, study)
            })
        }
        real => {
            real.or_else(|| compare(true)).unwrap_or_else(|| Err(refusal!("The project has no session to compare on.")))
        }
    }?;
    comparison.result.notes.extend(study.notes.into_inner().unwrap_or_else(PoisonError::into_inner));
    progress.check()?;
    progress.begin("Saving", 1);
    let record = AnalysisRecord {
        keylab_version: VERSION.to_owned(),
        created: jiff::Timestamp::now(),
        inputs: inputs_digest(catalogue),
        participants: study.people.iter().map(|sessions| sessions[0].participant.clone()).collect(),
        settings: comparison.settings.clone(),
    };
    project.save_analysis(record, comparison)
}

/// Makes sure that `root` holds a simulated study with one finished comparison.
pub fn open_demo(root: &Path, progress: &Progress) -> Result<Project> {
    super::simulate(root, &Simulation::default(), progress)?;
    let project = Project::open(root)?;
    if project.analysis_names()?.is_empty() {
        compare_load(&project, &project.catalogue()?, &LoadSettings::default(), progress)?;
    }
    Ok(project)
}
