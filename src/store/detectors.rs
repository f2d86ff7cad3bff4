//! Saved load detectors: one RON file each, which can be taken to another project.

use std::path::{Path, PathBuf};

use super::files::{read_with_windowing, safe_name, subfolders, unused_name, visible_entries, write_atomically};
use super::session::KEYS_FILE;
use super::{Project, SessionEntry};
use crate::Result;
use crate::error::{FileContext, refusal, require};
use crate::evaluate::TrainedDetector;
use crate::timing::{ParticipantId, Session};
use crate::words::{did_you_mean, list, same_name};

const LONGEST_NAME: usize = 60;

fn name_of(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    percent_encoding::percent_decode_str(&stem).decode_utf8_lossy().into_owned()
}

fn read(path: &Path) -> Result<TrainedDetector> {
    read_with_windowing(path, |it: &TrainedDetector| it.settings.windowing)
}

fn encode(trained: &TrainedDetector) -> String {
    ron::to_string(trained).expect("a model is plain data") + "\n"
}

impl Project {
    pub fn detector_path(&self, name: &str) -> PathBuf {
        self.root().join("detectors").join(format!("{}.ron", safe_name(name)))
    }

    fn detector_files(&self) -> Result<Vec<PathBuf>> {
        let files = visible_entries(&self.root().join("detectors"))?.into_iter();
        Ok(files.filter(|path| path.extension().is_some_and(|extension| extension == "ron")).collect())
    }

    /// In order of name.
    pub fn detector_names(&self) -> Result<Vec<String>> {
        let mut names: Vec<String> = self.detector_files()?.iter().map(|path| name_of(path)).collect();
        alphanumeric_sort::sort_str_slice(&mut names);
        Ok(names)
    }

    pub fn load_detector(&self, name: &str) -> Result<TrainedDetector> {
        let path = self.detector_files()?.into_iter().find(|path| same_name(&name_of(path), name));
        let names = self.detector_names()?;
        let hint = did_you_mean(name, names.iter().map(String::as_str));
        read(
            &path.ok_or_else(|| {
                refusal!("The project has no saved detector `{name}`.{hint} It has {}.", list(&names))
            })?,
        )
    }

    /// Gives the name that it got. Nothing is overwritten, as saved analyses name their detector.
    pub fn save_detector(&self, name: &str, trained: &TrainedDetector) -> Result<String> {
        let _lock = self.begin()?;
        self.require_present(&trained.participants)?;
        self.add_detector(name, &encode(trained))
    }

    /// Copies a detector's file into the project, unless it is there already, and gives its name here.
    pub fn adopt_detector(&self, file: &Path) -> Result<String> {
        let text = encode(&read(file)?);
        let _lock = self.begin()?;
        let is_same = |path: &PathBuf| std::fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes());
        match self.detector_files()?.into_iter().find(is_same) {
            Some(path) => Ok(name_of(&path)),
            None => self.add_detector(&name_of(file), &text),
        }
    }

    pub fn remove_detector(&self, name: &str) -> Result<()> {
        let path = self.detector_path(name);
        std::fs::remove_file(&path).while_trying("remove", &path)
    }

    fn add_detector(&self, name: &str, text: &str) -> Result<String> {
        let (name, taken) = (name.trim(), self.detector_names()?);
        require!((1..=LONGEST_NAME).contains(&name.len()), "A detector's name takes 1 to {LONGEST_NAME} bytes.");
        let name = unused_name(name, |name| taken.iter().any(|taken| same_name(taken, name)));
        write_atomically(&self.detector_path(&name), text.as_bytes()).map(|()| name)
    }

    /// Removes each detector that was trained on this person's sessions, or may have been. Gives their number.
    /// A detector from another project has its own P01, so the id decides only where a session cannot be read.
    pub fn remove_detectors_of(&self, id: &ParticipantId, sessions: &[SessionEntry]) -> Result<usize> {
        let read_whole: Vec<Session> = sessions.iter().filter_map(|entry| entry.load().ok()).collect();
        let saved = subfolders(&self.participant_folder(id))?.into_iter().filter(|it| it.join(KEYS_FILE).exists());
        let has_damage = read_whole.len() < sessions.len().max(saved.count());
        let knows = |trained: TrainedDetector| {
            (has_damage && trained.participants.contains(id))
                || read_whole.iter().any(|session| trained.was_trained_on(&session.recording))
        };
        let mut files = self.detector_files()?;
        files.retain(|path| read(path).map_or(true, knows));
        files.iter().try_for_each(|path| std::fs::remove_file(path).while_trying("remove", path))?;
        Ok(files.len())
    }
}
