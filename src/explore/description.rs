//! Who took part, what they did in each block, and how they answered the forms.

use rayon::prelude::*;

use super::Measures;
use super::measures::Measurer;
use crate::evaluate::{CompareSettings, Study};
use crate::features::Windowing;
use crate::label::{Label, Strategy};
use crate::timing::{Block, Exclusion, Instrument, Outcome, ParticipantId, Response, Session, seconds};
use crate::{Progress, Result};

#[derive(Clone, Debug)]
pub struct Description {
    pub people: Vec<PersonRow>,
}

/// Excluded sessions count only among the exclusions.
#[derive(Clone, Debug)]
pub struct PersonRow {
    pub id: ParticipantId,
    pub group: Option<String>,
    pub sessions: usize,
    pub minutes: f64,
    pub blocks: Vec<BlockRow>,
    /// By [`Label`].
    pub by_label: [Measures; 2],
    /// By [`Instrument`].
    pub prompts: [PromptTally; 2],
    /// Their last answer to each question.
    pub responses: Vec<Response>,
    pub exclusions: Vec<(String, Exclusion)>,
}

#[derive(Clone, Debug)]
pub struct BlockRow {
    pub session: String,
    pub block: Block,
    /// Where all of its labelled windows agree.
    pub label: Option<Label>,
    pub measures: Measures,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PromptTally {
    pub answered: usize,
    pub skipped: usize,
    pub missed: usize,
}

/// Measures every block of every person, and sums them by label.
pub fn describe(study: &impl Study, settings: &CompareSettings, progress: &Progress) -> Result<Description> {
    settings.windowing.check()?;
    progress.begin("Describing the study", study.people());
    let read = |person: usize| progress.step().map(|()| row(&study.sessions(person), study.group(person), settings));
    let people: Vec<Option<PersonRow>> = (0..study.people()).into_par_iter().map(read).collect::<Result<_>>()?;
    Ok(Description { people: people.into_iter().flatten().collect() })
}

fn row(sessions: &[Session], group: Option<String>, settings: &CompareSettings) -> Option<PersonRow> {
    let exclusions = sessions.iter().flat_map(|it| it.exclusions.iter().map(|one| (it.name.clone(), one.clone())));
    let mut row = PersonRow {
        id: sessions.first()?.participant.clone(),
        group,
        sessions: 0,
        minutes: 0.0,
        blocks: Vec::new(),
        by_label: Default::default(),
        prompts: Default::default(),
        responses: Vec::new(),
        exclusions: exclusions.collect(),
    };
    for (place, session) in sessions.iter().enumerate().filter(|(_, session)| !session.is_excluded()) {
        let (marks, measurer) =
            (&session.recording.marks, Measurer::new(sessions, place, &settings.windowing.intervals));
        let windows = Windowing { stride: 1, ..settings.windowing }.windows(&measurer.intervals);
        let spans = settings.labelling.spans(sessions, place, &windows);
        for (index, block) in marks.blocks.iter().enumerate() {
            let own =
                &spans[spans.partition_point(|it| it.block < index)..spans.partition_point(|it| it.block <= index)];
            let label = own.first().map(|span| span.label).filter(|&label| own.iter().all(|span| span.label == label));
            let (whole_us, mut measures) = ((block.start_us, block.end_us), Measures::default());
            measurer.add(&mut measures, index, whole_us);
            match label {
                Some(label) if settings.labelling.strategy == Strategy::Condition => {
                    measurer.add(&mut row.by_label[label as usize], index, whole_us)
                }
                _ => own.iter().for_each(|it| measurer.add(&mut row.by_label[it.label as usize], index, it.span_us)),
            }
            row.minutes += seconds(block.end_us - block.start_us) / 60.0;
            row.blocks.push(BlockRow { session: session.name.clone(), block: block.clone(), label, measures });
        }
        for prompt in &marks.prompts {
            let tally = &mut row.prompts[prompt.instrument as usize];
            *match prompt.outcome {
                Outcome::Answered(_) => &mut tally.answered,
                Outcome::Skipped => &mut tally.skipped,
                Outcome::Missed => &mut tally.missed,
            } += 1;
        }
        for response in &marks.responses {
            row.responses.retain(|earlier| earlier.question != response.question);
            row.responses.push(response.clone());
        }
        row.sessions += 1;
    }
    Some(row)
}

impl Description {
    /// The people who have a session that is not excluded.
    pub fn included(&self) -> impl Iterator<Item = &PersonRow> {
        self.people.iter().filter(|person| person.sessions > 0)
    }

    pub fn has_prompts(&self, instrument: Instrument) -> bool {
        self.people.iter().any(|person| person.prompts[instrument as usize] != PromptTally::default())
    }
}
