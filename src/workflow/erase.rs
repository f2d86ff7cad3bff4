//! Erasing what a participant takes back, with all that was derived from it.

use crate::Result;
use crate::error::{refusal, require};
use crate::store::Project;
use crate::timing::{Entry, Micros, ParticipantId};
use crate::words::{count, did_you_mean};

/// Removes their sessions and every analysis that drew on them, and says so.
pub fn erase_participant(project: &Project, id: &ParticipantId) -> Result<String> {
    let transaction = project.begin()?;
    let catalogue = project.catalogue()?;
    let participant = catalogue.participant(id).ok_or_else(|| {
        refusal!(
            "The project has no participant `{id}`.{}",
            did_you_mean(id.as_str(), catalogue.participants.iter().map(|it| it.id.as_str()))
        )
    })?;
    require!(!catalogue.recording_now.contains(id), "{id} is being recorded now. End the recording first.");
    // Analyses go first, so that a crash in between leaves a person who can be erased again.
    let analyses = project.remove_analyses_of(&transaction, id)?;
    project.remove_participant(&transaction, id)?;
    let sessions = count(catalogue.sessions_of(id).len(), "session");
    Ok(format!(
        "Erased {}: {sessions} and {}. Exports and backups outside the project are yours to remove.",
        participant.id,
        count(analyses, "analysis")
    ))
}

/// Removes the last `length_us` of a person's recorded time from their finished sessions, newest first.
pub fn erase_latest_typing(project: &Project, id: &ParticipantId, mut length_us: Micros) -> Result<()> {
    project.remove_analyses_of(&project.begin()?, id)?;
    for entry in project.catalogue()?.sessions_of(id).iter().rev() {
        if length_us <= 0 {
            break;
        }
        require!(
            !entry.is_unfinished(),
            "{id}/{} is unfinished, and can be changed only on the computer that recorded it.",
            entry.name()
        );
        let mut recording = entry.load()?.recording;
        let (start_us, end_us) = recording.marks.span_us();
        recording.apply(Entry::Erased((end_us - length_us).max(start_us), end_us));
        project.replace_session(entry, &recording)?;
        length_us -= end_us - start_us;
    }
    Ok(())
}
