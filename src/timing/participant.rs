//! A participant's id.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::Error;
use crate::error::require;

/// An id as it was spelled. Ids that differ only in letter case are equal, and `P2` sorts before `P10`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ParticipantId {
    spelled: String,
    folded: String,
}

impl ParticipantId {
    /// Short enough to make a folder name even when every byte needs escaping.
    const MAX_BYTES: usize = 80;

    pub fn as_str(&self) -> &str {
        &self.spelled
    }
}

impl FromStr for ParticipantId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let spelled: String = text.trim().nfc().collect();
        require!(!spelled.is_empty(), "The participant's id is empty. Give one, such as P01.");
        require!(
            spelled.len() <= Self::MAX_BYTES,
            "A participant's id is over {} bytes long. Shorten it.",
            Self::MAX_BYTES
        );
        require!(
            !spelled.contains(char::is_control),
            "A participant's id holds a line break or another control character. Remove it."
        );
        Ok(Self { folded: spelled.to_lowercase(), spelled })
    }
}

impl TryFrom<String> for ParticipantId {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<ParticipantId> for String {
    fn from(id: ParticipantId) -> Self {
        id.spelled
    }
}

impl fmt::Display for ParticipantId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.spelled)
    }
}

impl PartialEq for ParticipantId {
    fn eq(&self, other: &Self) -> bool {
        self.folded == other.folded
    }
}

impl Eq for ParticipantId {}

impl Hash for ParticipantId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.folded.hash(state);
    }
}

impl Ord for ParticipantId {
    fn cmp(&self, other: &Self) -> Ordering {
        alphanumeric_sort::compare_str(&self.folded, &other.folded).then_with(|| self.folded.cmp(&other.folded))
    }
}

impl PartialOrd for ParticipantId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
