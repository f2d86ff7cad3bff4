//! A participant's folder and its `participant.ron`.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::files::{file_name, read_ron, safe_name, subfolders, to_ron, write_ron};
use super::{Project, Transaction};
use crate::Result;
use crate::error::FileContext;
use crate::timing::ParticipantId;

const PARTICIPANT_FILE: &str = "participant.ron";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Participant {
    pub id: ParticipantId,
    /// Sets their counterbalanced order. Given at their first run of a protocol.
    #[serde(default)]
    pub number: Option<u32>,
    #[serde(default)]
    pub group: Option<String>,
}

impl Participant {
    pub fn new(id: ParticipantId) -> Self {
        Self { id, number: None, group: None }
    }

    /// The folder's name stands in for a file that is missing or damaged, so that the sessions still open.
    pub(super) fn read(folder: &Path, problems: &mut Vec<String>) -> Result<Self> {
        let path = folder.join(PARTICIPANT_FILE);
        read_ron(&path).or_else(|error| {
            problems.extend(path.exists().then(|| error.to_string()));
            Ok(Self::new(percent_decode_str(&file_name(folder)).decode_utf8_lossy().parse()?))
        })
    }
}

impl Project {
    pub(super) fn participants_folder(&self) -> PathBuf {
        self.root().join("participants")
    }

    pub(super) fn participant_folder(&self, id: &ParticipantId) -> PathBuf {
        self.participants_folder().join(safe_name(id.as_str()))
    }

    pub fn save_participant(&self, participant: &Participant) -> Result<()> {
        write_ron(&self.participant_folder(&participant.id).join(PARTICIPANT_FILE), participant)
    }

    pub fn stage_participant(&self, transaction: &Transaction, participant: &Participant) -> Result<()> {
        transaction
            .write(&self.participant_folder(&participant.id).join(PARTICIPANT_FILE), to_ron(participant).as_bytes())
    }

    pub fn remove_participant_without_sessions(&self, id: &ParticipantId) -> Result<()> {
        let folder = self.participant_folder(id);
        if subfolders(&folder)?.is_empty() {
            std::fs::remove_dir_all(&folder).while_trying("remove", &folder)?;
        }
        Ok(())
    }

    /// Removes every folder of this person, under any spelling of their id.
    pub fn remove_participant(&self, transaction: &Transaction, id: &ParticipantId) -> Result<()> {
        for folder in subfolders(&self.participants_folder())? {
            if Participant::read(&folder, &mut Vec::new()).is_ok_and(|participant| participant.id == *id) {
                transaction.remove_now(&folder)?;
            }
        }
        Ok(())
    }
}
