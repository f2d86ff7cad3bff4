//! The sessions of a project that an analysis may draw on.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Mutex, PoisonError};

use sha2::{Digest, Sha256};

use crate::evaluate::Study;
use crate::store::{Catalogue, SessionEntry};
use crate::timing::{Flag, Marks, ParticipantId, Session};
use crate::words::{count, hex, list};

/// Some of a project's sessions, read a person at a time.
pub(super) struct StoredStudy<'a> {
    catalogue: &'a Catalogue,
    people: Vec<Vec<&'a SessionEntry>>,
    simulated: bool,
    notes: Mutex<BTreeSet<String>>,
}

impl<'a> StoredStudy<'a> {
    /// The real people, or the simulated ones where no real person has enough typing to look at.
    pub fn to_look_at(catalogue: &'a Catalogue) -> Self {
        let has = |simulated: bool| {
            catalogue.study_sessions().any(|it| {
                it.file.header.is_simulated() == simulated
                    && (simulated || it.file.keys >= Flag::FEW_KEYS)
                    && !it.is_excluded()
            })
        };
        Self::new(catalogue, !has(false) && has(true))
    }

    pub fn new(catalogue: &'a Catalogue, simulated: bool) -> Self {
        let mut notes = BTreeSet::new();
        let (mut entries, others): (Vec<_>, Vec<_>) =
            catalogue.study_sessions().partition(|entry| entry.file.header.is_simulated() == simulated);
        if !others.is_empty() {
            let kind = if simulated { "real" } else { "simulated" };
            notes.insert(format!(
                "Real and simulated typing are never mixed: {} left out.",
                count(others.len(), &format!("{kind} session"))
            ));
        }
        // Shared typing would be trained on and tested on at once. The longest session that has it stays.
        let mut longest_first: Vec<&SessionEntry> = entries.iter().copied().filter(|it| !it.is_excluded()).collect();
        longest_first.sort_by_key(|entry| std::cmp::Reverse((entry.file.keys, entry.file.pointer_events)));
        let (mut owners, mut copies) = (HashMap::<u64, &SessionEntry>::new(), BTreeMap::new());
        for entry in longest_first {
            match entry.file.sketch.hashes().find_map(|hash| owners.get(&hash)) {
                Some(original) => {
                    _ = copies.insert(&entry.folder, format!("{} (of {})", entry.title(), original.title()))
                }
                None => owners.extend(entry.file.sketch.hashes().map(|hash| (hash, entry))),
            }
        }
        entries.retain(|entry| !copies.contains_key(&entry.folder));
        if !copies.is_empty() {
            notes.insert(format!("Left out as whole or partial copies of other sessions: {}.", list(copies.values())));
        }
        if !catalogue.problems.is_empty() {
            notes.insert(format!("Left out, as they could not be read: {}.", count(catalogue.problems.len(), "file")));
        }
        let exclusions = || entries.iter().flat_map(|entry| &entry.exclusions);
        let (sessions, spans) =
            (entries.iter().filter(|it| it.is_excluded()).count(), exclusions().filter(|it| !it.is_whole()).count());
        if sessions + spans > 0 {
            let parts = [(sessions, "session"), (spans, "span")].into_iter().filter(|part| part.0 > 0);
            notes.insert(format!("The analyst excluded {}.", list(parts.map(|(number, noun)| count(number, noun)))));
        }
        let people = entries.chunk_by(|a, b| a.participant == b.participant).map(<[_]>::to_vec).collect();
        Self { catalogue, people, simulated, notes: Mutex::new(notes) }
    }

    pub fn participants(&self) -> Vec<ParticipantId> {
        self.people.iter().map(|sessions| sessions[0].participant.clone()).collect()
    }

    /// What was left out so far.
    pub fn notes(&self) -> BTreeSet<String> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Names the sessions that have quality flags and are used all the same.
    pub fn flag_note(&self) -> Option<String> {
        const MOST_NAMED: usize = 3;
        let mut by_flag: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for entry in self.kept() {
            entry.file.flags().iter().for_each(|flag| by_flag.entry(flag.name()).or_default().push(entry.title()));
        }
        let which = |all: &[String]| if all.len() > MOST_NAMED { count(all.len(), "session") } else { list(all) };
        let flags: Vec<String> =
            by_flag.iter().map(|(flag, sessions)| format!("{flag} ({})", which(sessions))).collect();
        (!flags.is_empty()).then(|| format!("Flagged, and not excluded: {}.", flags.join("; ")))
    }

    fn kept(&self) -> impl Iterator<Item = &&'a SessionEntry> {
        self.people.iter().flatten().filter(|entry| !entry.is_excluded())
    }
}

impl Study for StoredStudy<'_> {
    fn people(&self) -> usize {
        self.people.len()
    }

    fn sessions(&self, person: usize) -> Vec<Session> {
        let skip = |entry: &SessionEntry| {
            let note = format!("{} was left out, as its keys could not be read.", entry.title());
            self.notes.lock().unwrap_or_else(PoisonError::into_inner).insert(note);
        };
        let (kept, mut sessions, mut is_linked) = (&self.people[person], Vec::new(), false);
        let mut waiting = kept.iter().peekable();
        for entry in self.catalogue.sessions_of(&kept[0].participant) {
            let is_kept = waiting.next_if(|it| std::ptr::eq(**it, entry)).is_some();
            // A run whose beginning is left out does not resume whatever came before that.
            is_linked &= entry.file.header.is_resumed() || entry.file.header.is_rehearsal();
            if let Some(session) = is_kept.then(|| entry.load().inspect_err(|_| skip(entry)).ok()).flatten() {
                sessions.push(Session { resumed: std::mem::replace(&mut is_linked, true), ..session });
            }
        }
        sessions
    }

    fn group(&self, person: usize) -> Option<String> {
        self.catalogue.participant(&self.people[person][0].participant)?.group.clone()
    }

    fn keys(&self) -> usize {
        self.kept().map(|entry| entry.file.keys).sum()
    }

    fn classed_keys(&self) -> usize {
        self.kept().filter(|entry| entry.file.has_classes).map(|entry| entry.file.keys).sum()
    }

    fn is_simulated(&self) -> bool {
        self.simulated
    }
}

/// See [`Study::has_classes`].
pub fn has_classes(catalogue: &Catalogue) -> bool {
    StoredStudy::to_look_at(catalogue).has_classes()
}

/// Changes whenever a session that an analysis could draw on is added, erased, shortened or excluded, or is
/// given conditions or ratings.
pub fn inputs_digest(catalogue: &Catalogue) -> String {
    let parts = catalogue.study_sessions().map(|entry| {
        let spans: String = entry
            .exclusions
            .iter()
            .map(|it| it.span_us.map_or("all\n".to_owned(), |(from, to)| format!("{from} {to}\n")))
            .collect();
        let Marks { blocks, gaps, prompts, .. } = &entry.file.marks;
        let marks = ron::to_string(&(blocks, gaps, prompts)).expect("marks are plain data");
        format!("{}\n{}\n{}\n{marks}\n{spans}", entry.participant, entry.name(), entry.file.digest)
    });
    hex(&Sha256::digest(parts.collect::<String>())[..16])
}
