//! Other programs' files, one format to a file. An importer gives timing alone, never a key or text.

mod arrange;
pub mod event_table;
pub mod feature_table;

use crate::timing::Session;

/// What one file held.
#[derive(Clone, Debug, Default)]
pub struct Imported {
    /// Each session, and whether the file marks it as simulated.
    pub sessions: Vec<(Session, bool)>,
    /// What was left out or changed, and why.
    pub notes: Vec<String>,
}
