//! Saved analyses: `settings.ron`, `result.ron` and `scores.parquet` in a folder each.

use std::path::PathBuf;

use polars::prelude::*;
use serde::{Deserialize, Serialize};

use super::files::{file_name, read_ron, subfolders, time_name, to_ron, unused_name};
use super::{Project, Transaction};
use crate::Result;
use crate::error::refusal;
use crate::evaluate::{Comparison, LoadResult, LoadSettings};
use crate::timing::{ParticipantId, millis};

const SETTINGS_FILE: &str = "settings.ron";
const RESULT_FILE: &str = "result.ron";
const SCORES_FILE: &str = "scores.parquet";

/// All that it takes to run an analysis again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnalysisRecord {
    pub keylab_version: String,
    pub created: jiff::Timestamp,
    /// A digest of the sessions that it could draw on.
    pub inputs: String,
    /// Everyone whose typing went into it.
    pub participants: Vec<ParticipantId>,
    pub settings: LoadSettings,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    pub name: String,
    pub record: AnalysisRecord,
    pub result: LoadResult,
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
        alphanumeric_sort::sort_str_slice(&mut names);
        Ok(names)
    }

    pub fn load_analysis(&self, name: &str) -> Result<Analysis> {
        let folder = self.analysis_folder(name);
        Ok(Analysis {
            name: name.to_owned(),
            record: read_ron(&folder.join(SETTINGS_FILE))?,
            result: read_ron(&folder.join(RESULT_FILE))?,
        })
    }

    pub fn save_analysis(&self, record: AnalysisRecord, comparison: Comparison) -> Result<Analysis> {
        let scores =
            encode_scores(&comparison).map_err(|error| refusal!("The scores could not be encoded: {error}."))?;
        let transaction = self.begin()?;
        let is_gone = |id: &&ParticipantId| {
            !self.participant_folder(id).exists() && self.catalogue().is_ok_and(|it| it.participant(id).is_none())
        };
        if let Some(id) = record.participants.iter().find(is_gone) {
            return Err(refusal!("{id} was erased while the comparison ran, so it was not saved. Run it again."));
        }
        let name =
            unused_name(&format!("load-{}", time_name(record.created)), |name| self.analysis_folder(name).exists());
        let folder = self.analysis_folder(&name);
        transaction.write(&folder.join(SETTINGS_FILE), to_ron(&record).as_bytes())?;
        transaction.write(&folder.join(RESULT_FILE), to_ron(&comparison.result).as_bytes())?;
        transaction.write(&folder.join(SCORES_FILE), &scores)?;
        transaction.commit()?;
        Ok(Analysis { name, record, result: comparison.result })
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

/// One row for each detector and test window, written a detector at a time.
fn encode_scores(comparison: &Comparison) -> PolarsResult<Vec<u8>> {
    let strategy = comparison.settings.labelling.strategy;
    let frames = comparison.settings.detectors.iter().zip(&comparison.scores).map(|(detector, scored)| {
        let rows = || {
            scored.iter().flat_map(|part| {
                let person = &comparison.people[part.pick.person];
                part.pick.samples.iter().zip(&part.scores).map(move |(&sample, &score)| (person, &person.samples[sample], score, part.threshold))
            })
        };
        df![
            "detector" => rows().map(|_| detector.as_str()).collect::<Vec<_>>(),
            "participant" => rows().map(|(person, ..)| person.id.as_str()).collect::<Vec<_>>(),
            "session" => rows().map(|(person, sample, ..)| person.sessions[sample.session].as_str()).collect::<Vec<_>>(),
            "start_ms" => rows().map(|(_, sample, ..)| millis(sample.start_us)).collect::<Vec<_>>(),
            "end_ms" => rows().map(|(_, sample, ..)| millis(sample.end_us)).collect::<Vec<_>>(),
            "label" => rows().map(|(_, sample, ..)| strategy.class_name(sample.label)).collect::<Vec<_>>(),
            "score" => rows().map(|(.., score, _)| (!score.is_nan()).then_some(score)).collect::<Vec<_>>(),
            "threshold" => rows().map(|(.., threshold)| threshold).collect::<Vec<_>>(),
        ]
    });
    let mut frames = frames.peekable();
    let schema =
        frames.peek().and_then(|frame| frame.as_ref().ok()).map(|frame| frame.schema().clone()).unwrap_or_default();
    let mut bytes = Vec::new();
    let mut writer = ParquetWriter::new(&mut bytes).with_compression(ParquetCompression::Snappy).batched(&schema)?;
    for frame in frames {
        writer.write_batch(&frame?)?;
    }
    writer.finish()?;
    drop(writer);
    Ok(bytes)
}
