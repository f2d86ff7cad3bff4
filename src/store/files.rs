//! Reading and replacing whole files, and turning users' names into safe ones.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::error::{FileContext, refusal};
use crate::features::Windowing;

pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        path.parent().map(fs::create_dir_all).transpose()?;
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().while_trying("write", path)
}

pub(super) fn remove_if_present(path: &Path) -> Result<()> {
    if path.exists() { fs::remove_file(path).while_trying("remove", path) } else { Ok(()) }
}

pub(super) fn to_ron<T: Serialize>(value: &T) -> String {
    let layout = ron::ser::PrettyConfig::new().depth_limit(3).new_line("\n");
    ron::ser::to_string_pretty(value, layout).expect("stored types are plain data") + "\n"
}

pub(super) fn write_ron<T: Serialize>(path: &Path, value: &T) -> Result<()> {
    write_atomically(path, to_ron(value).as_bytes())
}

/// Text as editors save it: UTF-8, or whatever its byte-order mark says.
pub(super) fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).while_trying("read", path)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        Err(refusal!("{} is not UTF-8 text. Save it as UTF-8.", path.display()))
    } else {
        Ok(text.into_owned())
    }
}

pub(super) fn read_ron<T: DeserializeOwned>(path: &Path) -> Result<T> {
    ron::from_str(&read_text(path)?).map_err(|error| {
        refusal!(
            "{} is damaged at line {}: {}. Correct it, or restore it from a backup.",
            path.display(),
            error.span.end.line,
            error.code
        )
    })
}

/// Reads a file that holds windows' settings, which nothing checks later.
pub(super) fn read_with_windowing<T: DeserializeOwned>(path: &Path, windowing: fn(&T) -> Windowing) -> Result<T> {
    let value = read_ron(path)?;
    windowing(&value).check().map_err(|error| refusal!("{} is damaged. {error}", path.display()))?;
    Ok(value)
}

/// What a folder holds, by name, less hidden entries. A missing folder holds nothing.
pub(super) fn visible_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.and_then(Iterator::collect::<io::Result<Vec<_>>>).while_trying("list", folder)?,
    };
    let visible = entries.into_iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<PathBuf> = visible.map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}

pub(super) fn subfolders(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(visible_entries(folder)?.into_iter().filter(|path| path.is_dir()).collect())
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether the path still leads to this open file.
pub(super) fn is_still_at(file: &fs::File, path: &Path) -> bool {
    let open = file.try_clone().and_then(same_file::Handle::from_file);
    open.is_ok_and(|open| same_file::Handle::from_path(path).is_ok_and(|named| named == open))
}

/// Makes a rename inside the folder survive a power cut, where the system can.
pub(super) fn sync_folder(folder: &Path) {
    _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
}

/// Makes all that lies in the folder survive a power cut.
pub(super) fn sync_tree(root: &Path) -> io::Result<()> {
    // A disk takes many syncs at once in little more time than one.
    const THREADS: usize = 16;
    let (mut paths, mut waiting) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = waiting.pop() {
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() { waiting.push(entry.path()) } else { paths.push((entry.path(), true)) }
        }
        paths.push((folder, false));
    }
    let sync = |(path, is_file): &(PathBuf, bool)| {
        if *is_file {
            // Windows syncs only a file that is open for writing.
            return fs::File::options().write(true).open(path)?.sync_all();
        }
        sync_folder(path);
        Ok(())
    };
    std::thread::scope(|scope| {
        let shares = paths.chunks(paths.len().div_ceil(THREADS));
        let threads: Vec<_> = shares.map(|share| scope.spawn(move || share.iter().try_for_each(sync))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("syncing does not panic"))
    })
}

/// A name that stays inside its folder, and is legal on every system.
pub(crate) fn safe_name(name: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    let upper = name.to_ascii_uppercase();
    let is_windows_device = matches!(upper.as_bytes(), b"CON" | b"PRN" | b"AUX" | b"NUL")
        || matches!(upper.as_bytes(), [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']);
    if is_windows_device {
        format!("%{:02X}{}", name.as_bytes()[0], &name[1..])
    } else {
        utf8_percent_encode(name, ESCAPED).to_string()
    }
}

/// `name`, or else `name-2`, `name-3` and so on.
pub(crate) fn unused_name(name: &str, mut is_taken: impl FnMut(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|name| !is_taken(name)).expect("there is no last number")
}

/// The local time in a form that suits a folder's name.
pub(super) fn time_name(time: jiff::Timestamp) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%dT%H-%M-%S").to_string()
}
