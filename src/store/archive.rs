//! Zip files: telling a workbook from a packed project, and unpacking the latter.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use zip::ZipArchive;

use super::project::PROJECT_FILE;
use super::table::LARGEST_FILE_BYTES;
use crate::Result;
use crate::error::{FileContext, refusal, require};

/// Refuses one that would unpack to more than a file may hold.
pub(super) fn open<R: Read + Seek>(source: R, path: &Path) -> Result<ZipArchive<R>> {
    let mut archive = ZipArchive::new(source).map_err(|_| {
        refusal!("{} is a zip file or workbook that is cut off or damaged. Get a whole copy.", path.display())
    })?;

    let sizes =
        (0..archive.len()).filter_map(|place| archive.by_index_raw(place).ok().map(|file| u128::from(file.size())));
    require!(
        sizes.sum::<u128>() <= u128::from(LARGEST_FILE_BYTES),
        "{} unpacks to over 2 GB, which is more than keylab reads at once. Split it.",
        path.display()
    );
    Ok(archive)
}

pub(super) fn has<R: Read + Seek>(archive: &ZipArchive<R>, ending: &str) -> bool {
    archive.file_names().flatten().any(|name| Path::new(&*name).ends_with(ending))
}

/// A packed project, in a folder that is removed with this value.
pub struct Unpacked(TempDir);

impl Unpacked {
    /// Nothing, if the file is no packed project. Only keylab's own kinds of file are written out.
    pub fn of(path: &Path) -> Result<Option<Self>> {
        // A pipe would lose the bytes that are read here.
        if !path.is_file() {
            return Ok(None);
        }
        let (mut file, mut magic) = (File::open(path).while_trying("read", path)?, [0; 4]);
        if file.read_exact(&mut magic).is_err() || magic != *b"PK\x03\x04" {
            return Ok(None);
        }
        let mut archive = open(file, path)?;
        if !has(&archive, PROJECT_FILE) {
            return Ok(None);
        }
        let mut unpack = || -> io::Result<Self> {
            let folder = tempfile::tempdir()?;
            for place in 0..archive.len() {
                let mut file = archive.by_index(place)?;
                let is_own = |name: &PathBuf| {
                    name.ends_with("journal") || name.extension().is_some_and(|it| it == "ron" || it == "parquet")
                };
                if let Some(name) = file.enclosed_name().filter(|name| file.is_file() && is_own(name)) {
                    let (target, size) = (folder.path().join(name), file.size());
                    target.parent().map(fs::create_dir_all).transpose()?;
                    io::copy(&mut (&mut file).take(size), &mut File::create(target)?)?;
                }
            }
            Ok(Self(folder))
        };
        unpack().while_trying("unpack", path).map(Some)
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }
}
