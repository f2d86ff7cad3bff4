//! Erasing what a participant takes back, with all that was derived from it.

use jiff::Timestamp;

use crate::Result;
use crate::error::require;
use crate::store::Project;
use crate::timing::{Entry, Micros, ParticipantId};
use crate::words::{count, list};

/// Removes their sessions and every analysis, saved detector and profile that drew on them, and says so.
pub fn erase_participant(project: &Project, id: &ParticipantId) -> Result<String> {
    project.require_disarmed(None, "nobody can be erased")?;
    let transaction = project.begin()?;
    let catalogue = project.catalogue()?;
    let participant = catalogue.find_participant(id)?;
    require!(!catalogue.recording_now.contains(id), "{id} is being recorded now. End the recording first.");
    // What was derived goes first, so that a crash in between leaves a person who can be erased again.
    project.remove_pack()?;
    let analyses = project.remove_analyses_of(&transaction, id)?;
    let profiles = project.remove_profiles_of(&transaction, id)?;
    let detectors = project.remove_detectors_of(id, catalogue.sessions_of(id))?;
    project.remove_account(id)?;
    project.remove_participant(&transaction, id)?;
    let sessions = count(catalogue.sessions_of(id).len(), "session");
    Ok(format!(
        "Erased {}: {}. Exports, reports and backups outside the project are yours to remove.",
        participant.id,
        list(
            [sessions, count(analyses, "analysis")]
                .into_iter()
                .chain((detectors > 0).then(|| count(detectors, "saved detector")))
                .chain((profiles > 0).then(|| count(profiles, "profile")))
        )
    ))
}

/// What a recording in progress has already erased of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ErasedLive {
    pub last_key: Timestamp,
    pub keys: usize,
}

/// Removes the keys that a person pressed within `length_us` of their last one, and gives their number.
/// It reaches into an earlier session only if that lies so close in time.
pub fn erase_latest_typing(
    project: &Project,
    id: &ParticipantId,
    length_us: Micros,
    live: Option<ErasedLive>,
) -> Result<usize> {
    project.require_disarmed(None, "nothing can be erased")?;
    project.remove_pack()?;
    project.remove_analyses_of(&project.begin()?, id)?;
    project.remove_profiles_of(&project.begin()?, id)?;
    let catalogue = project.catalogue()?;
    project.remove_detectors_of(id, catalogue.sessions_of(id))?;
    let (mut last_key_us, mut erased) =
        (live.map(|live| live.last_key.as_microsecond()), live.map_or(0, |live| live.keys));
    for entry in catalogue.sessions_of(id).iter().rev().filter(|entry| entry.file.keys + entry.file.pointer_events > 0)
    {
        let Some(started_us) = entry.file.header.run().map(|run| run.started.as_microsecond()) else { break };
        let mut recording = entry.load()?.recording;
        let own_last_us = recording.last_event_us().unwrap_or(0);
        let since_start_us = *last_key_us.get_or_insert(started_us + own_last_us) - started_us;
        // A session that seems to start after the last key was recorded before the date was set back.
        if !(0..=own_last_us + length_us).contains(&since_start_us) {
            break;
        }
        require!(
            !entry.is_unfinished(),
            "{id}/{} is unfinished, and can be changed only on the computer that recorded it.",
            entry.name()
        );
        recording.apply(Entry::Erased((since_start_us - length_us).max(0), recording.marks.span_us().1));
        project.replace_session(entry, &recording)?;
        erased += entry.file.keys - recording.keys.len();
    }
    Ok(erased)
}
