//! Giving sessions the conditions and ratings of a table, whether they come with it or are in the project.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::People;
use crate::Result;
use crate::error::{refusal, require};
use crate::store::formats::{Annotation, Content, Moment, Start};
use crate::store::{Catalogue, SessionEntry, unused_name};
use crate::timing::{Block, Micros, ParticipantId, Prompt, Recording, SECOND, Session};
use crate::words::{count, list, same_name};
use crate::workflow::add::Added;

/// How long before and after the typing a form may come: one that follows a block, and one on a timer.
const RATING_REACH_US: [(Micros, Micros); 2] =
    [(1800 * SECOND, 420 * SECOND), (7 * 86_400 * SECOND, 7 * 86_400 * SECOND)];

/// Gives the project's sessions that have changed.
pub(super) fn apply<'a>(
    annotations: &[Annotation],
    catalogue: &'a Catalogue,
    people: &mut People,
    added: &mut Added,
) -> Result<Vec<(&'a SessionEntry, Session)>> {
    let mut by_person = BTreeMap::<&ParticipantId, Vec<&Annotation>>::new();
    annotations.iter().for_each(|it| by_person.entry(&it.participant).or_default().push(it));
    let (mut changed, mut absent, mut new, mut placed) = (Vec::new(), BTreeSet::new(), [0, 0], 0);
    for (id, mut own) in by_person {
        let entries: Vec<&SessionEntry> = catalogue
            .sessions_of(id)
            .iter()
            .filter(|it| !it.is_unfinished() && !it.file.header.is_rehearsal())
            .collect();
        let mut stored = entries.iter().map(|entry| entry.load()).collect::<Result<Vec<_>>>()?;
        let digests: HashSet<&str> = entries.iter().map(|it| it.file.digest.as_str()).collect();
        let incoming = people.get_mut(id).into_iter().flatten().filter(|it| !digests.contains(it.digest.as_str()));
        let kept = stored.iter_mut().zip(&entries).map(|(session, entry)| (session, entry.file.header.started()));
        let mut targets: Vec<(&mut Session, Option<Start>)> =
            incoming.map(|it| (&mut it.session, it.header.started())).chain(kept).collect();
        // A rating may name a condition that another row gives.
        own.sort_by_key(|it| matches!(it.content, Content::Rating(..)));
        for annotation in &own {
            let mut named: Vec<usize> = (0..targets.len())
                .filter(|&it| annotation.session.as_ref().is_none_or(|name| same_name(name, &targets[it].0.name)))
                .collect();
            named.truncate(if annotation.session.is_some() { 1 } else { usize::MAX });
            if named.is_empty() {
                absent
                    .insert(annotation.session.as_ref().map_or_else(|| id.to_string(), |name| format!("{id}/{name}")));
                continue;
            }
            let found = named
                .into_iter()
                .map(|it| Ok((it, spans(annotation, &own, &targets[it].0.recording, targets[it].1)?)))
                .collect::<Result<Vec<_>>>()?;
            let mut found = found.into_iter().filter(|it| !it.1.is_empty());
            let (target, spans) = found.next().ok_or_else(|| refusal!("{} matches no typing of {id}. Check its block, condition and times: they count on the session's clock, as the timeline shows.", annotation.place))?;
            require!(
                found.next().is_none(),
                "{} fits several sessions of {id}. Add a `session` column.",
                annotation.place
            );
            let is_new = spans.into_iter().try_fold(false, |any, span| {
                Ok::<_, crate::Error>(mark(&mut targets[target].0.recording, annotation, span)? || any)
            })?;
            new[usize::from(matches!(annotation.content, Content::Rating(..)))] += usize::from(is_new);
            placed += 1;
        }
        changed.extend(
            entries.into_iter().zip(stored).filter(|(entry, session)| entry.file.marks != session.recording.marks),
        );
    }
    require!(
        annotations.is_empty() || placed > 0,
        "The project has no typing of {}, whom the table is about. Import their typing first, or with it, and check that the ids agree.",
        list(absent)
    );
    added.annotations = new;
    added.notes.extend((placed > new[0] + new[1]).then(|| {
        format!("Left out {} that the project already has.", count(placed - new[0] - new[1], "rating or condition"))
    }));
    added.notes.extend(
        (!absent.is_empty())
            .then(|| format!("Left out the rows about {}, as the project has no such typing.", list(absent))),
    );
    Ok(changed)
}

/// What it speaks of in this recording, with both ends included.
fn spans(
    annotation: &Annotation,
    all: &[&Annotation],
    recording: &Recording,
    started: Option<Start>,
) -> Result<Vec<(Micros, Micros)>> {
    let (whole_us, keys) = (recording.marks.span_us(), &recording.keys);
    let latest = || {
        all.iter()
            .filter(|it| it.session == annotation.session)
            .filter_map(|it| it.content.last_moment())
            .map(Moment::value)
            .fold(0.0, f64::max)
    };
    let on_clock = |moment: Moment| {
        moment.on_clock(latest, whole_us.1, started).map_err(|cause| refusal!("{} {cause}", annotation.place))
    };
    let is_named = |wanted: &Option<String>, name: Option<&str>| {
        wanted.as_ref().is_none_or(|wanted| name.is_some_and(|name| same_name(wanted, name)))
    };
    let blocks = recording.marks.blocks.iter().filter(|block| is_named(&annotation.block, Some(&block.name)));
    Ok(match annotation.content {
        Content::Condition(Some((start, end))) => {
            // A key on the edge of two spans belongs to the later.
            let is_followed = all.iter().any(|it| {
                it.session == annotation.session
                    && matches!(it.content, Content::Condition(Some((next, _))) if next.value() == end.value())
            });
            let (from_us, to_us) = (on_clock(start)?, on_clock(end)? - Micros::from(is_followed));
            require!(from_us <= to_us, "{} ends before it starts. Correct it.", annotation.place);
            let has_keys =
                keys.get(keys.partition_point(|key| key.press_us < from_us)).is_some_and(|key| key.press_us <= to_us);
            Vec::from_iter((has_keys || (from_us < whole_us.1 && to_us > whole_us.0)).then_some((from_us, to_us)))
        }
        Content::Rating(Some(moment), .., period_us) => {
            let (at_us, (before_us, after_us)) = (on_clock(moment)?, RATING_REACH_US[usize::from(period_us.is_some())]);
            Vec::from_iter((whole_us.0 - before_us..=whole_us.1 + after_us).contains(&at_us).then_some((at_us, at_us)))
        }
        Content::Condition(None) => blocks.map(|block| (block.start_us, block.end_us)).collect(),
        Content::Rating(None, ..) => blocks
            .filter(|block| is_named(&annotation.condition, block.condition.as_deref()))
            .map(|block| (block.start_us, block.end_us))
            .collect(),
    })
}

/// Says whether that changed anything.
fn mark(recording: &mut Recording, annotation: &Annotation, (from_us, to_us): (Micros, Micros)) -> Result<bool> {
    let Recording { keys, marks, .. } = recording;
    if let Content::Rating(_, instrument, outcome, period_us) = annotation.content {
        let earlier = marks.prompts.iter().find(|it| (it.instrument, it.at_us()) == (instrument, to_us));
        require!(
            earlier.is_none_or(|it| it.outcome == outcome),
            "{} rates typing that already has another rating. Say which typing each row rates, in a `block` or `time_s` column.",
            annotation.place
        );
        let prompt = earlier.is_none().then_some(Prompt {
            instrument,
            due_us: to_us,
            shown_us: Some(to_us),
            closed_us: to_us,
            period_us,
            times_put_off: 0,
            outcome,
        });
        marks.prompts.extend(prompt);
        marks.prompts.sort_by_key(Prompt::at_us);
        return Ok(prompt.is_some());
    }
    let inside = keys.partition_point(|key| key.press_us < from_us)..keys.partition_point(|key| key.press_us <= to_us);
    let (mut names, mut is_new): (HashSet<String>, _) =
        (marks.blocks.iter().map(|block| block.name.clone()).collect(), false);
    for block in std::mem::take(&mut marks.blocks) {
        let own = inside.start.max(block.keys.start)..inside.end.min(block.keys.end);
        let is_covered =
            !own.is_empty() || (block.keys.is_empty() && from_us <= block.start_us && block.end_us <= to_us);
        let agrees = block.condition.as_ref().zip(annotation.condition.as_ref()).map(|(old, new)| same_name(old, new));
        require!(
            !is_covered || agrees != Some(false),
            "{} covers typing whose condition is already `{}`. Correct the row: a condition is never overwritten.",
            annotation.place,
            block.condition.unwrap_or_default()
        );
        is_new |= is_covered && agrees.is_none();
        if !is_covered || agrees.is_some() {
            marks.blocks.push(block);
        } else if own == block.keys || block.keys.is_empty() {
            marks.blocks.push(Block { condition: annotation.condition.clone(), ..block });
        } else {
            let pieces = [
                (block.keys.start..own.start, None),
                (own.clone(), annotation.condition.clone()),
                (own.end..block.keys.end, None),
            ];
            let stem =
                Some(block.name.split('-').next().unwrap_or_default()).filter(|it| !it.is_empty()).unwrap_or("1");
            names.remove(&block.name);
            for (piece, condition) in pieces.into_iter().filter(|piece| !piece.0.is_empty()) {
                let start_us =
                    if piece.start == block.keys.start { block.start_us } else { keys[piece.start].press_us };
                let end_us = if piece.end == block.keys.end { block.end_us } else { keys[piece.end - 1].press_us };
                let name = unused_name(stem, |name| !names.insert(name.to_owned()));
                marks.blocks.push(Block {
                    name,
                    condition,
                    kind: block.kind,
                    start_us,
                    end_us,
                    keys: piece,
                    ..Block::default()
                });
            }
        }
    }
    Ok(is_new)
}
