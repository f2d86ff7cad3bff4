//! Projects on disk: RON, Parquet, the journal, and one file for each foreign format.
//!
//! It knows no window. Invariant: a file is either appended to or replaced whole, so a crash at any
//! moment leaves a project that opens.

mod accounts;
mod analysis;
mod archive;
mod catalogue;
mod content;
mod delimited;
mod detectors;
mod exclusions;
mod files;
pub mod formats;
mod journal;
mod json_lines;
mod keys;
mod mappings;
mod numbers;
mod panics;
mod participant;
mod pointer;
mod profiles;
mod project;
mod protocols;
mod recent;
mod scores;
mod session;
mod sources;
mod table;
mod table_writer;
mod transaction;
mod window_state;
mod workbook;

pub use analysis::{Analysis, AnalysisRecord};
pub use catalogue::{Catalogue, SessionEntry};
pub(crate) use files::{safe_name, unused_name, write_atomically};
pub use journal::{Journal, JournalRecord, replay};
pub use participant::Participant;
pub use project::{FieldKit, Project, ProjectSettings};
pub use protocols::ProtocolFile;
pub use recent::Recent;
pub use scores::ScoreRow;
pub(crate) use session::require_outside_sessions;
pub use session::{Incoming, Origin, RunRecord, SessionFile, SessionHeader, digest};
pub use sources::Sources;
pub use table::Table;
pub(crate) use table::sheet_title;
pub use table_writer::TableFormat;
pub use transaction::Transaction;
pub use window_state::WindowState;
