//! Who is about to run what, and from where.

use crate::protocol::{History, Protocol, StartingPoint, Step};
use crate::store::{Catalogue, Participant, RunRecord, SessionEntry};
use crate::timing::{ParticipantId, Privacy, StepEnd};

/// Rehearsals are filed under this id, so that they use up nobody's number or passages.
const REHEARSAL_ID: &str = "rehearsal";

#[derive(Clone, Debug)]
pub struct RunPlan {
    pub participant: Participant,
    pub protocol: Protocol,
    /// Sets the order of parts and passages.
    pub number: u32,
    pub privacy: Privacy,
    pub rehearsal: bool,
    /// Whether the experimenter has a screen of their own to score on.
    pub scored_live: bool,
    /// See [`crate::protocol::RunSettings`].
    pub experimenter_has_window: bool,
    pub start: StartingPoint,
    pub resumed: bool,
    pub history: History,
    /// How many sessions come before it.
    pub ordinal: usize,
    /// Whether the project has yet to hear of this person.
    pub is_new: bool,
}

impl RunPlan {
    /// A run from the first step. A known id, in any letter case, is the same person.
    pub fn new(catalogue: &Catalogue, id: ParticipantId, protocol: Protocol, privacy: Privacy) -> Self {
        let earlier = catalogue.sessions_of(&id);
        let known = catalogue.participant(&id);
        let participant = known.cloned().unwrap_or_else(|| Participant::new(id));
        let same_passages = |entry: &&SessionEntry| {
            entry.file.header.run().is_some_and(|run| run.protocol.passages == protocol.passages)
        };
        let history = History {
            passages_seen: History::of(earlier.iter().filter(same_passages).map(|entry| &entry.file.marks))
                .passages_seen,
            ..History::of(earlier.iter().map(|entry| &entry.file.marks))
        };
        Self {
            number: participant.number.unwrap_or_else(|| catalogue.free_number()),
            ordinal: earlier
                .iter()
                .filter_map(|entry| entry.file.header.run())
                .map(|run| run.ordinal + 1)
                .max()
                .unwrap_or(0),
            is_new: known.is_none(),
            participant,
            protocol,
            privacy,
            rehearsal: false,
            scored_live: false,
            experimenter_has_window: false,
            start: StartingPoint::default(),
            resumed: false,
            history,
        }
    }

    /// Keeps the number with the participant, so that their later sessions follow the same order. A protocol with
    /// nothing to order takes none, which would unbalance the project's other protocols.
    pub fn numbered(mut self, number: u32) -> Self {
        let has_order = self.protocol.order_count() > 1 || self.protocol.steps.iter().any(Step::shows_passages);
        (self.number, self.participant.number) = (number, has_order.then_some(number).or(self.participant.number));
        self
    }

    /// A quick run in the order of participant `number`, which stays out of analyses.
    pub fn rehearsal(catalogue: &Catalogue, protocol: &Protocol, number: u32, privacy: Privacy) -> Self {
        let id = REHEARSAL_ID.parse().expect("it is a valid id");
        Self {
            number,
            rehearsal: true,
            history: History::default(),
            ..Self::new(catalogue, id, protocol.for_rehearsal(), privacy)
        }
    }

    /// Goes on from the participant's last session, if that stopped short of its protocol's end.
    pub fn resume(catalogue: &Catalogue, id: &ParticipantId, privacy: Privacy) -> Option<Self> {
        let last = catalogue.sessions_of(id).last()?;
        let run = last.file.header.run().filter(|run| !run.rehearsal)?;
        let plan = run.protocol.plan(run.participant_number);
        // A step with no length has no end to reach.
        let start = run.start.after(&last.file.marks, &plan).filter(|start| {
            plan[start.step].block().is_none()
                || plan[start.step].seconds().is_some()
                || matches!(plan[start.step], Step::Clicking { .. })
        })?;
        // They consented to the earlier level, and to no more.
        let privacy = privacy.within(run.privacy);
        Some(Self {
            number: run.participant_number,
            start,
            resumed: true,
            ..Self::new(catalogue, id.clone(), run.protocol.clone(), privacy)
        })
    }

    /// In the field, what comes before the everyday step is done once, and holds across days and restarts.
    pub fn skipping_what_is_done(mut self, catalogue: &Catalogue) -> Self {
        let plan = self.protocol.plan(self.number);
        let same_terms =
            |run: &RunRecord| run.protocol == self.protocol && self.privacy.within(run.privacy) == self.privacy;
        let earlier = catalogue
            .sessions_of(&self.participant.id)
            .iter()
            .filter(|entry| entry.file.header.run().is_some_and(same_terms));
        let steps = earlier.flat_map(|entry| &entry.file.marks.steps);
        let done: Vec<usize> = steps
            .filter(|mark| matches!(mark.end, Some((_, StepEnd::Completed | StepEnd::Skipped))))
            .map(|mark| mark.step)
            .collect();
        self.start.step =
            (0..plan.len()).find(|step| matches!(plan[*step], Step::Everyday(_)) || !done.contains(step)).unwrap_or(0);
        self
    }
}

/// Each order of the protocol's parts, with the people who have run it.
pub fn order_tally(catalogue: &Catalogue, protocol: &Protocol) -> Vec<(String, Vec<ParticipantId>)> {
    const MOST_ORDERS: usize = 48;
    let orders = protocol.order_count();
    let mut tally: Vec<_> =
        (1..=orders.min(MOST_ORDERS) as u32).map(|number| (protocol.order(number).join(" → "), Vec::new())).collect();
    for entry in catalogue.study_sessions() {
        if let Some(run) = entry.file.header.run().filter(|run| run.protocol.name == protocol.name)
            && let Some((_, people)) = tally.get_mut(run.participant_number.saturating_sub(1) as usize % orders)
            && !people.contains(&entry.participant)
        {
            people.push(entry.participant.clone());
        }
    }
    tally
}
