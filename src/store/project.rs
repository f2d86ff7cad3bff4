//! A project's folder and its `project.ron`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use serde::{Deserialize, Serialize};

use super::files::{file_name, read_ron, remove_if_present, visible_entries, write_ron};
use crate::Result;
use crate::error::{FileContext, refusal, require};
use crate::evaluate::CompareSettings;
use crate::timing::{ParticipantId, Privacy};

const FORMAT: u32 = 1;
const PACK_FILE: &str = "send-back.zip";
pub(super) const PROJECT_FILE: &str = "project.ron";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProjectSettings {
    format: u32,
    pub name: String,
    /// What new recordings may keep.
    #[serde(default)]
    pub privacy: Privacy,
    #[serde(default)]
    pub field: Option<FieldKit>,
    /// What the Labels and Compare panes were last set to.
    #[serde(default)]
    pub analysis: CompareSettings,
}

/// Marks a project that one participant runs alone. It opens straight to their page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldKit {
    pub participant: ParticipantId,
    pub protocol: String,
}

/// Read first, as a newer format may differ in everything else.
#[derive(Deserialize)]
struct FormatOnly {
    format: u32,
}

/// A study's folder. It holds no data in memory: [`Self::catalogue`] lists what is there now.
#[derive(Clone, Debug)]
pub struct Project {
    root: PathBuf,
    pub settings: ProjectSettings,
}

impl Project {
    pub fn exists_at(root: &Path) -> bool {
        root.join(PROJECT_FILE).exists()
    }

    /// Creates a project named after its folder.
    pub fn create(root: &Path, privacy: Privacy) -> Result<Self> {
        require!(
            !Self::exists_at(root),
            "{} already holds a project. Open it, or choose another folder.",
            root.display()
        );
        require!(
            !root.is_file(),
            "{} is a file, and a project is a folder. Name the project first, and any files after it.",
            root.display()
        );
        let root = std::path::absolute(root).while_trying("find", root)?;
        let settings = ProjectSettings {
            format: FORMAT,
            name: file_name(&root),
            privacy,
            field: None,
            analysis: CompareSettings::default(),
        };
        write_ron(&root.join(PROJECT_FILE), &settings)?;
        Ok(Self { root, settings })
    }

    /// Opens a project's folder, or its `project.ron`.
    pub fn open(root: &Path) -> Result<Self> {
        let root = std::path::absolute(root).while_trying("find", root)?;
        let root = root.parent().filter(|_| root.ends_with(PROJECT_FILE)).unwrap_or(&root).to_owned();
        require!(
            Self::exists_at(&root),
            "There is no project at {}. Check the path, or make one by importing, simulating or recording.",
            root.display()
        );
        let path = root.join(PROJECT_FILE);
        let FormatOnly { format } = read_ron(&path)?;
        require!(
            format <= FORMAT,
            "{} has format {format}, and this keylab reads up to {FORMAT}. It was left untouched: install a newer keylab.",
            root.display()
        );
        Ok(Self { settings: read_ron(&path)?, root })
    }

    pub fn open_or_create(root: &Path) -> Result<Self> {
        if Self::exists_at(root) { Self::open(root) } else { Self::create(root, Privacy::default()) }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Changes the settings as they now stand on disk, where another process may have been.
    pub fn update(&mut self, change: impl FnOnce(&mut ProjectSettings)) -> Result<()> {
        let mut settings = Self::open(&self.root)?.settings;
        change(&mut settings);
        write_ron(&self.root.join(PROJECT_FILE), &settings)?;
        self.settings = settings;
        Ok(())
    }

    /// Writes `project.ron` again if the folder has gone, so that what is then saved there opens.
    pub fn restore_if_gone(&self) -> Result<()> {
        if Self::exists_at(&self.root) { Ok(()) } else { write_ron(&self.root.join(PROJECT_FILE), &self.settings) }
    }

    /// Refuses before a participant sits down, where the project would not take their recording.
    pub fn require_recordable(&self) -> Result<()> {
        let root = self.root.display();
        require!(Self::exists_at(&self.root), "The project is no longer at {root}. Open it where it now is.");
        match tempfile::tempfile_in(&self.root).while_trying("write to", &self.root) {
            Err(error) if error.is_read_only() => Err(refusal!(
                "{root} is read-only, so nothing can be recorded in it. Change its permissions, or record in a copy."
            )),
            outcome => outcome.map(drop),
        }
    }

    pub fn free_bytes(&self) -> Result<u64> {
        fs4::available_space(&self.root).while_trying("measure the free space at", &self.root)
    }

    /// A packed copy would still hold what has been erased since.
    pub fn remove_pack(&self) -> Result<()> {
        remove_if_present(&self.root.join(PACK_FILE))
    }

    /// Writes the project, less its passwords' hashes, into one zip file inside it, and gives that file's path.
    pub fn pack(&self) -> Result<PathBuf> {
        let to = self.root.join(PACK_FILE);
        let mut files = Vec::new();
        let mut waiting = vec![self.root.clone()];
        while let Some(path) = waiting.pop() {
            if path == self.root.join(super::accounts::ACCOUNTS_FOLDER) {
                continue;
            }
            if path.is_dir() {
                waiting.extend(visible_entries(&path)?);
            } else if path != to {
                files.push(path);
            }
        }
        let write = || -> io::Result<()> {
            let mut archive = zip::ZipWriter::new(AtomicWriteFile::open(&to)?);
            for path in &files {
                let inside = self.root.parent().and_then(|parent| path.strip_prefix(parent).ok()).unwrap_or(path);
                archive.start_file_from_path(inside, zip::write::SimpleFileOptions::default())?;
                archive.write_all(&fs::read(path)?)?;
            }
            archive.finish()?.commit()
        };
        write().while_trying("write", &to).map(|()| to)
    }
}
