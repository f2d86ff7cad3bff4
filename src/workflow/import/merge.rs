//! Taking in the sessions of other projects, whole.

use std::collections::{BTreeMap, HashMap, HashSet};

use rayon::prelude::*;

use super::{ImportRequest, People, Query};
use crate::error::require;
use crate::store::{Catalogue, Incoming, Participant, SessionEntry, Sources, unused_name};
use crate::timing::{ParticipantId, Session};
use crate::words::{count, list};
use crate::workflow::add::Added;
use crate::{Progress, Result};

/// Adds the sessions to `people`, and gives the participants whose numbers and groups are to be saved.
pub(super) fn gather(
    sources: &Sources,
    own: &Catalogue,
    request: &ImportRequest,
    people: &mut People,
    added: &mut Added,
    progress: &Progress,
) -> Result<Result<Vec<Participant>, Query>> {
    // A session's own id says whose it is here, whatever they are called elsewhere.
    let mut known: HashMap<String, (ParticipantId, String)> = own
        .sessions
        .iter()
        .map(|it| (it.file.header.id.clone(), (it.participant.clone(), it.file.digest.clone())))
        .collect();
    let mut digests: HashSet<(ParticipantId, String)> = known.values().cloned().collect();
    let (mut participants, mut in_doubt) = (BTreeMap::<ParticipantId, Participant>::new(), Vec::new());
    for (project, name) in &sources.projects {
        let other = project.catalogue()?;
        require!(other.problems.is_empty(), "{name} cannot be imported whole. {}", other.problems[0]);
        require!(
            other.recording_now.is_empty(),
            "{name} is recording {} now. Stop that first.",
            list(&other.recording_now)
        );
        progress.begin("Reading", other.sessions.len());
        for participant in &other.participants {
            let (id, sessions) = (&participant.id, other.sessions_of(&participant.id));
            let is_taken = |id: &ParticipantId| !own.sessions_of(id).is_empty() || people.contains_key(id);
            let recognised = sessions.iter().find_map(|it| known.get(&it.file.header.id)).map(|it| it.0.clone());
            let shares_typing = sessions.iter().any(|it| digests.contains(&(id.clone(), it.file.digest.clone())));
            let here = match (recognised, request.same_person.get(id)) {
                (Some(here), _) => here,
                _ if sessions.is_empty() || !is_taken(id) || shares_typing => id.clone(),
                (_, Some(true)) => id.clone(),
                (_, Some(false)) => {
                    let is_used = |name: &str| {
                        name.parse().is_ok_and(|id| {
                            is_taken(&id) || own.participant(&id).is_some() || other.participant(&id).is_some()
                        })
                    };
                    let new: ParticipantId = unused_name(id.as_str(), is_used).parse()?;
                    added.notes.push(format!("{id} of {name} is another person, and is now {new}."));
                    new
                }
                (_, None) => {
                    in_doubt.push(id.clone());
                    continue;
                }
            };
            let (seen, new): (Vec<&SessionEntry>, Vec<_>) =
                sessions.iter().partition(|it| known.contains_key(&it.file.header.id));
            for entry in seen {
                if known[&entry.file.header.id].1 == entry.file.digest {
                    added.known.push(entry.title());
                } else {
                    added.notes.push(format!("Left out {} of {name}, which differs from the copy here. To replace that, erase the participant first.", entry.title()));
                }
            }
            let load = |entry: &&SessionEntry| {
                let session = Session { participant: here.clone(), ..entry.load()? };
                progress.step().map(|()| Incoming::stored(&entry.file, session))
            };
            let loaded = new.par_iter().map(load).collect::<Result<Vec<_>>>()?;
            known.extend(new.iter().map(|it| (it.file.header.id.clone(), (here.clone(), it.file.digest.clone()))));
            digests.extend(new.iter().map(|it| (here.clone(), it.file.digest.clone())));
            if !loaded.is_empty() {
                people.entry(here.clone()).or_default().extend(loaded);
                let kept = participants
                    .entry(here.clone())
                    .or_insert_with(|| own.participant(&here).cloned().unwrap_or_else(|| Participant::new(here)));
                (kept.number, kept.group) =
                    (kept.number.or(participant.number), kept.group.take().or(participant.group.clone()));
            }
        }
        added.notes.push(format!(
            "{name}: Read as a keylab project of {}. Any analyses, detectors, profiles and accounts stay behind.",
            count(other.sessions.len(), "session")
        ));
    }
    Ok(if in_doubt.is_empty() { Ok(participants.into_values().collect()) } else { Err(Query::SamePerson(in_doubt)) })
}
