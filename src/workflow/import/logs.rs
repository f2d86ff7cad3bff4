//! Reading an import's files, and finding whose they are.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{ImportRequest, People, Query};
use crate::error::{refusal, require};
use crate::features::words_per_minute;
use crate::stats::median;
use crate::store::formats::{self, Annotation, Hints, Imported, Layout, Mapping, Problem, Provenance, stem_of};
use crate::store::{Catalogue, Incoming, Origin, Sources, digest, sheet_title};
use crate::timing::{Recording, Session, millis};
use crate::words::{amount, count, figure, list, same_name};
use crate::workflow::add::{Added, is_copy};
use crate::workflow::batches::in_batches;
use crate::{Progress, Result};

/// With more files than this, what they say is summed up.
const MOST_DESCRIBED: usize = 8;
/// Shorter sessions can be alike by chance.
const FEWEST_KEYS_OF_A_COPY: usize = 20;

/// Which name is the person's, where a table has no column for it. Another names the session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameFrom {
    File,
    Folder,
    Sheet,
}

impl NameFrom {
    pub const ALL: [Self; 3] = [Self::File, Self::Folder, Self::Sheet];

    pub fn name(self) -> &'static str {
        ["file", "folder", "sheet"][self as usize]
    }
}

/// How a table would be read.
#[derive(Clone, Debug)]
pub struct Preview {
    pub file: PathBuf,
    pub layout: Option<Layout>,
    /// What comes of it, or why nothing does.
    pub outcome: Result<Vec<String>, Problem>,
    /// What only the user can settle, though the table was read.
    pub doubt: Option<Problem>,
}

fn summary(part: &Imported) -> String {
    let sessions = || part.sessions.iter().map(|it| &it.0);
    let [keys, pointer] = [|it: &Session| it.recording.keys.len(), |it: &Session| it.recording.pointer.len()]
        .map(|size| sessions().map(size).sum());
    let intervals =
        sessions().flat_map(|it| it.recording.keys.array_windows().map(|[a, b]| millis(b.press_us - a.press_us)));
    let speed = median(&mut intervals.take(100_000).collect::<Vec<_>>()).filter(|&ms| ms > 0.0).map(|ms| {
        format!(
            " The median interval is {} ms, or {} words a minute.",
            figure(Some(ms), 0),
            figure(Some(words_per_minute(ms)), 0)
        )
    });
    let size = if part.annotations.is_empty() {
        amount(keys, pointer, "press")
    } else {
        count(part.annotations.len(), "item")
    };
    format!("Read as {}: {size}.{}", part.format, speed.unwrap_or_default())
}

impl Preview {
    fn of(file: &Path, part: &Imported) -> Self {
        let people: BTreeSet<_> = part.sessions.iter().map(|it| &it.0.participant).collect();
        let who =
            (!people.is_empty()).then(|| format!("{} of {}.", count(part.sessions.len(), "session"), list(people)));
        let lines = || [summary(part)].into_iter().chain(who).chain(part.notes.clone()).collect();
        let outcome = part.problem.clone().map_or_else(|| Ok(lines()), Err);
        Self { file: file.to_owned(), layout: part.layout.clone(), outcome, doubt: part.doubt.clone() }
    }
}

/// Changes nothing. There is one for each table among the paths.
pub fn preview(root: &Path, request: &ImportRequest, progress: &Progress) -> Result<Vec<Preview>> {
    let hints = super::kept_hints(root, &request.hints)?;
    let sources = Sources::find(&request.paths, root, progress)?;
    Ok(parts(&sources, &hints, progress)?.iter().map(|(path, _, part)| Preview::of(path, part)).collect())
}

/// Each with its file, and whether the user named that.
fn parts<'a>(sources: &'a Sources, hints: &Hints, progress: &Progress) -> Result<Vec<(&'a Path, bool, Imported)>> {
    progress.begin("Reading", sources.files.len());
    let read = |(path, is_named): &'a (PathBuf, bool)| {
        let parts = formats::read_parts(path, hints, progress)?;
        // A workbook may have a sheet of notes beside its data.
        let is_needed = *is_named && parts.iter().all(|part| part.is_no_log);
        progress.step().map(|()| parts.into_iter().map(|part| (path.as_path(), is_needed, part)).collect::<Vec<_>>())
    };
    Ok(in_batches(&sources.files, read).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

#[derive(Default)]
pub(super) struct Logs {
    /// Each with whether its file left its person unnamed.
    sessions: Vec<(Incoming, bool)>,
    pub annotations: Vec<Annotation>,
    /// One for each header.
    pub mappings: Vec<Mapping>,
    added: Added,
}

pub(super) fn read(
    sources: &Sources,
    request: &ImportRequest,
    hints: &Hints,
    progress: &Progress,
) -> Result<Result<Logs, Query>> {
    let mut parts = parts(sources, hints, progress)?;
    let passed_over: Vec<String> =
        parts.extract_if(.., |it| it.2.is_no_log && !it.1).map(|(path, _, part)| title(path, &part)).collect();
    let is_guessed = |part: &Imported| part.layout.as_ref().is_some_and(|layout| layout.is_guessed);
    if let Some((path, _, part)) = parts.iter().find(|it| request.shows_guesses && is_guessed(&it.2)) {
        return Ok(Err(Query::Columns(Box::new(Preview::of(path, part)))));
    }
    if let Some(problem) = parts
        .iter()
        .find_map(|it| it.2.problem.as_ref().or(it.2.doubt.as_ref().filter(|_| request.participant.is_none())))
    {
        return Err(problem.to_error());
    }
    require!(
        !parts.is_empty() || !sources.projects.is_empty(),
        "No key log or project was found in {}. If its tables have unusual columns, import one by itself and keep its mapping.",
        list(request.paths.iter().map(|it| it.display()))
    );
    let mut stems = BTreeMap::new();
    parts
        .iter()
        .filter(|it| it.2.is_unnamed)
        .for_each(|it| *stems.entry(stem_of(it.0).to_lowercase()).or_insert(0) += 1);
    if let Some((name, _)) =
        stems.iter().find(|it| *it.1 > 1 && request.name_from.is_none() && request.participant.is_none())
    {
        return Ok(Err(Query::Names(name.clone())));
    }

    let (mut logs, mut notes, files) = (Logs::default(), BTreeMap::<String, Vec<String>>::new(), parts.len());
    for (path, _, mut part) in parts {
        let guess =
            part.layout.as_ref().filter(|it| it.is_guessed).map(|it| format!("Took {}.", it.mapping.in_words()));
        let naming = (part.is_unnamed && request.participant.is_none()).then(|| {
            format!(
                "No column says who typed, so the {}'s name does.",
                request.name_from.unwrap_or(NameFrom::File).name()
            )
        });
        let read_as = if files > MOST_DESCRIBED { format!("Read as {}.", part.format) } else { summary(&part) };
        let own = std::iter::once(read_as).chain(guess).chain(naming).chain(std::mem::take(&mut part.notes));
        if files > MOST_DESCRIBED {
            own.enumerate().for_each(|(place, note)| {
                notes.entry(format!("{place:02}{note}")).or_default().push(title(path, &part))
            });
        } else {
            logs.added.notes.push(format!("{}: {}", title(path, &part), own.collect::<Vec<_>>().join(" ")));
        }
        let mapping = part.layout.take().map(|layout| layout.mapping);
        logs.mappings.extend(mapping.filter(|new| logs.mappings.iter().all(|it| it.header != new.header)));
        logs.annotations.append(&mut part.annotations);
        for (mut session, provenance) in std::mem::take(&mut part.sessions) {
            if part.is_unnamed {
                name(&mut session, path, &part, request, stems[&stem_of(path).to_lowercase()] > 1)?;
            }
            let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let Provenance { simulated, started } = provenance;
            let origin = Origin::Imported { file, simulated, started, resumed: session.resumed };
            logs.sessions.push((Incoming::new(session, origin), part.is_unnamed));
        }
    }
    let sentence = |(note, files): (&String, &Vec<String>)| {
        format!("{}: {}", if files.len() > 3 { count(files.len(), "file") } else { list(files) }, &note[2..])
    };
    logs.added.notes.extend(notes.iter().take(5 * MOST_DESCRIBED).map(sentence));
    logs.added.notes.extend(
        (notes.len() > 5 * MOST_DESCRIBED)
            .then(|| "There are more such notes. `keylab import --preview` lists those of each file.".to_owned()),
    );
    logs.added.notes.extend(
        (!passed_over.is_empty())
            .then(|| format!("Left out, as keylab finds no key log in them: {}.", list(passed_over))),
    );
    Ok(Ok(logs))
}

fn title(path: &Path, part: &Imported) -> String {
    sheet_title(path.file_name().unwrap_or_default().as_ref(), part.sheet.as_deref())
}

/// `is_shared` where other files or sheets have the same name.
fn name(session: &mut Session, path: &Path, part: &Imported, request: &ImportRequest, is_shared: bool) -> Result<()> {
    let (stem, absolute) = (stem_of(path), std::path::absolute(path).unwrap_or_default());
    let folder = stem_of(&absolute.parent().unwrap_or(path).with_added_extension("x"));
    let (person, sitting) = match (&request.participant, request.name_from) {
        (Some(id), _) => (id.to_string(), Some(stem)),
        (_, Some(NameFrom::Folder)) => (folder, Some(stem)),
        (_, Some(NameFrom::Sheet)) => (
            part.sheet.clone().ok_or_else(|| refusal!("{} has no sheets to take a name from.", path.display()))?,
            Some(stem),
        ),
        // BB-MAS has a file for each person and device.
        _ => match stem.split_once('_').filter(|it| it.1.to_lowercase().ends_with("_keyboard")) {
            Some((person, device)) => (person.to_owned(), Some(device.to_owned())),
            None => (stem, is_shared.then(|| part.sheet.clone().unwrap_or(folder))),
        },
    };
    session.participant = person.parse()?;
    sitting.filter(|_| session.name == "1").into_iter().for_each(|name| session.name = name);
    Ok(())
}

impl Logs {
    /// A log that does not say whose it is would otherwise come in again under each name that its file is given.
    pub fn people(&mut self, catalogue: &Catalogue) -> People {
        let (mut people, mut digests, mut by_size) = (People::new(), HashSet::new(), HashMap::<usize, Vec<_>>::new());
        catalogue.sessions.iter().for_each(|entry| by_size.entry(entry.file.keys).or_default().push(entry));
        let is_stored = |keys: &Recording| {
            by_size.get(&keys.keys.len()).is_some_and(|alike| alike.iter().any(|entry| is_copy(entry, keys)))
        };
        for (incoming, is_unnamed) in std::mem::take(&mut self.sessions) {
            let session = &incoming.session;
            if is_unnamed
                && session.recording.keys.len() >= FEWEST_KEYS_OF_A_COPY
                && (!digests.insert(incoming.digest.clone()) || is_stored(&session.recording))
            {
                self.added.known.push(format!("{}/{}", session.participant, session.name));
                continue;
            }
            let own = people.entry(session.participant.clone()).or_default();
            match own.iter_mut().find(|earlier| are_halves(&earlier.session, session)) {
                Some(earlier) => join_halves(earlier, incoming),
                None => own.push(incoming),
            }
        }
        people
    }

    pub fn left_out(&mut self) -> Added {
        std::mem::take(&mut self.added)
    }
}

/// Whether one has the keys of a session and the other its pointer, on one clock and under no conflicting conditions.
fn are_halves(a: &Session, b: &Session) -> bool {
    let is_pair =
        |keys: &Session, pointer: &Session| keys.recording.pointer.is_empty() && pointer.recording.keys.is_empty();
    let (first, second) = (a.recording.marks.span_us(), b.recording.marks.span_us());
    let conditions = |it: &Session| {
        it.recording.marks.blocks.iter().filter_map(|block| block.condition.clone()).collect::<BTreeSet<_>>()
    };
    let agree = || {
        let (own, other) = (conditions(a), conditions(b));
        own == other || ((own.is_empty() || other.is_empty()) && own.len() + other.len() == 1)
    };
    (is_pair(a, b) || is_pair(b, a))
        && same_name(&a.name, &b.name)
        && first.0 <= second.1
        && second.0 <= first.1
        && agree()
}

/// The session is that of the keys, with its blocks stretched over the pointer's time.
fn join_halves(earlier: &mut Incoming, later: Incoming) {
    let pointer = if earlier.session.recording.keys.is_empty() { std::mem::replace(earlier, later) } else { later };
    if let Origin::Imported { simulated, .. } = &mut earlier.header.origin {
        *simulated |= pointer.header.is_simulated();
    }
    let (whole, pointer) = (&mut earlier.session.recording, pointer.session.recording);
    let ((start_us, end_us), blocks) = (pointer.marks.span_us(), &mut whole.marks.blocks);
    blocks.first_mut().into_iter().for_each(|block| block.start_us = block.start_us.min(start_us));
    blocks.last_mut().into_iter().for_each(|block| block.end_us = block.end_us.max(end_us));
    if blocks.iter().all(|block| block.condition.is_none()) {
        let condition = pointer.marks.blocks.into_iter().find_map(|block| block.condition);
        blocks.iter_mut().for_each(|block| block.condition.clone_from(&condition));
    }
    whole.pointer = pointer.pointer;
    earlier.digest = digest(whole);
}
