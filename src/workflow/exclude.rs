//! Setting typing aside, and bringing it back.

use crate::Result;
use crate::error::require;
use crate::store::{Project, SessionEntry};
use crate::timing::{Exclusion, seconds};
use crate::words::clock;

/// Gives the exclusion as it was stored.
pub fn exclude(project: &Project, entry: &SessionEntry, exclusion: &Exclusion) -> Result<Exclusion> {
    let reason = exclusion.reason.split_whitespace().collect::<Vec<_>>().join(" ");
    require!(!reason.is_empty(), "Give a reason. Every report states what was excluded, and why.");
    let (start_us, end_us) = entry.file.marks.span_us();
    require!(exclusion.span_us.is_none_or(|(from, to)| from < to), "The span must end after it starts.");
    require!(
        exclusion.touches((start_us, end_us)),
        "{} runs from {} to {}, so that span holds none of it.",
        entry.title(),
        clock(seconds(start_us)),
        clock(seconds(end_us))
    );
    let exclusion = Exclusion { span_us: exclusion.span_us.map(|(from, to)| (from, to.min(end_us.max(from)))), reason };
    let is_new = entry.exclusions.iter().all(|other| other.span_us != exclusion.span_us);
    require!(is_new, "That part of {} is excluded already. To change the reason, bring it back first.", entry.title());
    project.change_exclusions(entry, |all| all.push(exclusion.clone()))?;
    Ok(exclusion)
}

/// Takes an exclusion back.
pub fn restore(project: &Project, entry: &SessionEntry, exclusion: &Exclusion) -> Result<()> {
    project.change_exclusions(entry, |all| all.retain(|other| other != exclusion))
}
