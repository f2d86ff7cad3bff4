//! Saved analyses: `settings.ron`, `result.ron` and `scores.parquet` in a folder each.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::files::{file_name, read_ron, read_with_windowing, subfolders, time_name, to_ron, unused_name};
use super::scores::{self, SCORES_FILE};
use super::{Project, Transaction};
use crate::error::{refusal, require};
use crate::evaluate::{Checks, CompareResult, CompareSettings, Comparison};
use crate::timing::ParticipantId;
use crate::words::{did_you_mean, list};
use crate::{Error, Result};

const SETTINGS_FILE: &str = "settings.ron";
const RESULT_FILE: &str = "result.ron";
const ANALYSIS_UNSAVED: &str = "The project is read-only, so the analysis was not saved.";
const CHECKS_UNSAVED: &str = "The project is read-only, so the checks were not saved.";

/// All that it takes to run an analysis again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnalysisRecord {
    pub keylab_version: String,
    pub created: jiff::Timestamp,
    /// A digest of the sessions that it could draw on, and of their exclusions.
    pub inputs: String,
    /// Everyone whose typing went into it.
    pub participants: Vec<ParticipantId>,
    pub settings: CompareSettings,
    /// The CRC-32 of `scores.parquet`, which saving fills in.
    #[serde(default)]
    pub scores_checksum: Option<u32>,
}

/// A finished comparison. Its scores are read when they are needed.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    pub name: String,
    pub record: AnalysisRecord,
    pub result: CompareResult,
    /// A note for the user, where the project is read-only and does not hold it as it stands here.
    pub unsaved: Option<&'static str>,
    /// What `scores.parquet` would hold, where that could not be written.
    pub(super) scores: Option<Arc<[u8]>>,
}

impl Analysis {
    /// A result to look at, which has no folder and no scores.
    pub fn preview(record: AnalysisRecord, result: CompareResult) -> Self {
        Self { name: "preview".to_owned(), record, result, unsaved: None, scores: None }
    }
}

impl Project {
    fn analyses_folder(&self) -> PathBuf {
        self.root().join("analyses")
    }

    pub fn analysis_folder(&self, name: &str) -> PathBuf {
        self.analyses_folder().join(name)
    }

    /// Oldest first.
    pub fn analysis_names(&self) -> Result<Vec<String>> {
        let mut names: Vec<String> =
            subfolders(&self.analyses_folder())?.iter().map(|folder| file_name(folder)).collect();
        // A name is a question and then a time.
        let time = |name: &str| name.split_once('-').map_or(name, |it| it.1).to_owned();
        names.sort_by(|a, b| alphanumeric_sort::compare_str(time(a), time(b)));
        Ok(names)
    }

    /// The analysis that a user has named, or else the newest, if there is one.
    pub fn find_analysis(&self, name: Option<&str>) -> Result<Option<Analysis>> {
        let names = self.analysis_names()?;
        let Some(given) = name.map(|name| file_name(name.as_ref())) else {
            return names.last().map(|name| self.load_analysis(name)).transpose();
        };
        let hint = did_you_mean(&given, names.iter().map(String::as_str));
        require!(
            names.contains(&given),
            "The project has no analysis `{given}`.{hint} It has {}.",
            list(names.iter().rev())
        );
        self.load_analysis(&given).map(Some)
    }

    pub fn load_record(&self, name: &str) -> Result<AnalysisRecord> {
        read_with_windowing(&self.analysis_folder(name).join(SETTINGS_FILE), |it: &AnalysisRecord| {
            it.settings.windowing
        })
    }

    pub fn load_analysis(&self, name: &str) -> Result<Analysis> {
        let folder = self.analysis_folder(name);
        Ok(Analysis {
            name: name.to_owned(),
            record: self.load_record(name)?,
            result: read_ron(&folder.join(RESULT_FILE))?,
            unsaved: None,
            scores: None,
        })
    }

    /// In a read-only project, it gives the analysis all the same, as [`Analysis::unsaved`].
    pub fn save_analysis(&self, record: AnalysisRecord, comparison: Comparison) -> Result<Analysis> {
        let bytes =
            scores::encode(&comparison).map_err(|error| refusal!("The scores could not be encoded: {error}."))?;
        let record = AnalysisRecord { scores_checksum: Some(crc32fast::hash(&bytes)), ..record };
        let (question, time) = (record.settings.question.name(), time_name(record.created));
        let write = || -> Result<String> {
            let transaction = self.begin()?;
            self.require_present(&record.participants)?;
            let taken = self.analysis_names()?;
            let name = format!("{question}-{}", unused_name(&time, |time| taken.iter().any(|it| it.ends_with(time))));
            let folder = self.analysis_folder(&name);
            transaction.write(&folder.join(SETTINGS_FILE), to_ron(&record).as_bytes())?;
            transaction.write(&folder.join(RESULT_FILE), to_ron(&comparison.result).as_bytes())?;
            transaction.write(&folder.join(SCORES_FILE), &bytes)?;
            transaction.commit().map(|()| name)
        };
        let (name, unsaved, scores) = match write() {
            Err(error) if error.is_read_only() => {
                (format!("{question}-{time}-unsaved"), Some(ANALYSIS_UNSAVED), Some(bytes.into()))
            }
            name => (name?, None, None),
        };
        Ok(Analysis { name, record, result: comparison.result, unsaved, scores })
    }

    /// Something derived from a person must not outlive their erasure, even if it was under way by then.
    pub(super) fn require_present(&self, participants: &[ParticipantId]) -> Result<()> {
        let is_gone = |id: &&ParticipantId| {
            !self.participant_folder(id).exists() && self.catalogue().is_ok_and(|it| it.participant(id).is_none())
        };
        participants
            .iter()
            .find(is_gone)
            .map_or(Ok(()), |id| Err(refusal!("{id} was erased meanwhile, so nothing was saved. Run it again.")))
    }

    /// Adds one detector's checks to a result as it now stands on disk, in place of any earlier ones.
    pub fn save_checks(&self, analysis: &Analysis, checks: Checks) -> Result<Analysis> {
        let write = || -> Result<Analysis> {
            let transaction = self.begin()?;
            let mut stored = self.load_analysis(&analysis.name)?;
            stored.result.add_checks(checks.clone());
            let path = self.analysis_folder(&stored.name).join(RESULT_FILE);
            transaction.write(&path, to_ron(&stored.result).as_bytes())?;
            transaction.commit().map(|()| stored)
        };
        match analysis.scores.is_none().then(write) {
            Some(outcome) if !outcome.as_ref().is_err_and(Error::is_read_only) => outcome,
            _ => {
                let mut kept = Analysis { unsaved: analysis.unsaved.or(Some(CHECKS_UNSAVED)), ..analysis.clone() };
                kept.result.add_checks(checks);
                Ok(kept)
            }
        }
    }

    /// Removes each analysis that drew on this person, or is too damaged to tell. Gives their number.
    pub fn remove_analyses_of(&self, transaction: &Transaction, id: &ParticipantId) -> Result<usize> {
        let mut folders = subfolders(&self.analyses_folder())?;
        folders.retain(|folder| {
            read_ron(&folder.join(SETTINGS_FILE))
                .map_or(true, |record: AnalysisRecord| record.participants.contains(id))
        });
        folders.iter().try_for_each(|folder| transaction.remove_now(folder))?;
        Ok(folders.len())
    }
}
