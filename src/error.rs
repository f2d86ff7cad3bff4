//! The one error type. Its message is a sentence for the user: the cause, then the next step.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Cancelled. Nothing was changed.")]
    Cancelled,
    /// The input or the request cannot be used, and the sentence says why.
    #[error("{0}")]
    Refused(String),
    /// A refusal whose next step is an option of the command line. The window has controls for it, and shows the cause.
    #[error("{cause} {advice}")]
    NeedsOption { cause: String, advice: String },
    #[error("Could not {action} {}: {source}. {}", path.display(), next_step(source))]
    File { action: &'static str, path: PathBuf, source: io::Error },
}

impl Error {
    /// Whether the system forbade a change, as in a folder that may only be read.
    pub(crate) fn is_read_only(&self) -> bool {
        use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
        matches!(self, Self::File { source, .. } if matches!(source.kind(), PermissionDenied | ReadOnlyFilesystem))
    }

    pub(crate) fn needs_option(cause: String, advice: impl Into<String>) -> Self {
        Self::NeedsOption { cause, advice: advice.into() }
    }
}

fn next_step(error: &io::Error) -> &'static str {
    match error.kind() {
        io::ErrorKind::NotFound => "Check the path.",
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
            "Free some disk space."
        }
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
            "Check the permissions, or use another folder."
        }
        _ => "Check the path and the disk, then try again.",
    }
}

/// Names the file and the action in an I/O error.
pub(crate) trait FileContext<T> {
    fn while_trying(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> FileContext<T> for io::Result<T> {
    fn while_trying(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|source| Error::File { action, path: path.to_owned(), source })
    }
}

/// Builds an [`Error::Refused`] from a format string.
macro_rules! refusal {
    ($($sentence:tt)*) => { $crate::Error::Refused(format!($($sentence)*)) };
}

/// Returns an [`Error::Refused`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($sentence:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::refusal!($($sentence)*));
        }
    };
}

pub(crate) use {refusal, require};
