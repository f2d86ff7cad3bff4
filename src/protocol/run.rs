//! One participant's way through a protocol.

use super::gate::Gate;
use super::prompter::Prompter;
use super::typing::Task;
use super::{History, Input, Page, Protocol, StartingPoint, Step, TlxScoring, View};
use crate::derive_seed;
use crate::timing::{
    Entry, GapCause, Instrument, Micros, Note, Outcome, Probe, Prompt, Rating, Response, SECOND, StepEnd,
};

/// A run is told the time at least every second. After this long without, the machine was asleep.
const ASLEEP_AFTER_US: Micros = 5 * SECOND;
/// How often a block's length is journalled while no key does it.
const HEARTBEAT_US: Micros = 10 * SECOND;

#[derive(Clone, Debug, Default)]
pub struct RunSettings {
    /// The participant's number, from 1, which sets their order and passages.
    pub number: u32,
    pub start: StartingPoint,
    pub history: History,
    /// Whether the experimenter scores spoken answers as they come. If not, totals follow the block.
    pub scored_live: bool,
    /// Whether keylab's own window is the experimenter's during everyday typing, so that its keys must be dropped.
    pub experimenter_has_window: bool,
    pub seed: u64,
}

/// Times count from the start of the run.
#[derive(Clone, Debug)]
pub struct Run {
    protocol: Protocol,
    plan: Vec<Step>,
    settings: RunSettings,
    entries: Vec<Entry>,
    gate: Gate,
    step: usize,
    phase: Phase,
    serial: u64,
    now_us: Micros,
    /// The step's own clock, which stands still in a pause and in sleep.
    elapsed_us: Micros,
    step_began_us: Micros,
    last_heartbeat_us: Micros,
    blocks: usize,
    paused: bool,
    capture_in_window: bool,
    capture_elsewhere: bool,
}

#[derive(Clone, Debug)]
enum Phase {
    /// A page with no block: text, questions, rest, a form, or the instructions for a task.
    Reading(Option<Task>),
    Typing(Task),
    Everyday(Prompter),
    Clicking(u32),
    Totals(StepEnd),
    Finished {
        declined: bool,
    },
}

impl Run {
    pub fn new(protocol: Protocol, settings: RunSettings) -> Self {
        let start = settings.start;
        let mut run = Self {
            plan: protocol.plan(settings.number),
            protocol,
            settings,
            entries: Vec::new(),
            gate: Gate::new(),
            step: 0,
            phase: Phase::Reading(None),
            serial: 0,
            now_us: 0,
            elapsed_us: 0,
            step_began_us: 0,
            last_heartbeat_us: 0,
            blocks: 0,
            paused: false,
            capture_in_window: true,
            capture_elsewhere: true,
        };
        run.begin_step(start);
        run.set_gate();
        run
    }

    /// What has happened since the last call, for the journal.
    pub fn take_entries(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.entries)
    }

    /// The steps in this participant's order.
    pub fn plan(&self) -> &[Step] {
        &self.plan
    }

    pub fn view(&self) -> View {
        let task = match &self.phase {
            Phase::Reading(task) => task.as_ref(),
            Phase::Typing(task) => Some(task),
            _ => None,
        };
        let whole_seconds = |time_us: Micros| (time_us.max(0) / SECOND) as u32;
        View {
            serial: self.serial,
            step: self.step,
            page: self.page(),
            elapsed_seconds: whole_seconds(self.elapsed_us),
            seconds_left: self.time_left_us().map(|left_us| whole_seconds(left_us + SECOND - 1)),
            paused: self.paused,
            deaf: self.gate.closed_by(),
            counting: task.and_then(Task::counting),
        }
    }

    fn page(&self) -> Page {
        let form = |instrument: Instrument, timed: bool| {
            let ask_pairs = match self.protocol.tlx {
                TlxScoring::Raw => false,
                TlxScoring::WeightedOnce => self.settings.history.tlx_weights.is_none(),
                TlxScoring::WeightedEachTime => true,
            };
            Page::Form { instrument, ask_pairs: ask_pairs && instrument == Instrument::Tlx, timed }
        };
        match &self.phase {
            Phase::Reading(_) => match self.plan[self.step] {
                Step::Tlx => form(Instrument::Tlx, false),
                Step::Sleepiness => form(Instrument::Sleepiness, false),
                _ => Page::Reading,
            },
            Phase::Typing(task) => {
                Page::Typing { block: self.blocks - 1, passage: task.passage, prompt: task.prompt() }
            }
            Phase::Everyday(prompter) => prompter.showing().map_or(Page::Everyday, |instrument| form(instrument, true)),
            Phase::Clicking(done) => Page::Clicking(*done),
            Phase::Totals(_) => Page::Totals,
            Phase::Finished { declined } => Page::Finished { declined: *declined },
        }
    }

    /// Lets time pass until `at_us`, then acts on the input. With a `serial`, it acts only if that page is still up.
    pub fn handle(&mut self, at_us: Micros, serial: Option<u64>, input: Input) {
        self.changing_page(|run| run.advance(at_us));
        if serial.is_none_or(|serial| serial == self.serial) {
            self.changing_page(|run| run.act(input));
        }
    }

    fn changing_page(&mut self, change: impl FnOnce(&mut Self)) {
        let before = self.page();
        change(self);
        self.serial += u64::from(self.page() != before);
        self.set_gate();
    }

    fn in_block(&self) -> bool {
        matches!(self.phase, Phase::Typing(_) | Phase::Everyday(_) | Phase::Clicking(_))
    }

    fn is_timed(&self) -> bool {
        self.in_block()
            || matches!((&self.phase, self.plan.get(self.step)), (Phase::Reading(_), Some(Step::Rest { .. })))
    }

    fn time_left_us(&self) -> Option<Micros> {
        let seconds = self.plan.get(self.step)?.seconds().filter(|_| self.is_timed())?;
        Some(Micros::from(seconds) * SECOND - self.elapsed_us)
    }

    fn advance(&mut self, at_us: Micros) {
        let mut passed_us = (at_us - self.now_us).max(0);
        if passed_us > ASLEEP_AFTER_US {
            if self.in_block() {
                self.gate.set(Some(GapCause::Sleep), self.now_us, &mut self.entries);
            }
            (self.now_us, passed_us) = (at_us, 0);
        }
        self.gate.advance(self.now_us + passed_us, &mut self.entries);
        if let Some(left_us) = self.time_left_us().filter(|&left_us| !self.paused && left_us <= passed_us) {
            self.now_us += left_us.max(0);
            self.end_step(StepEnd::Completed);
            return self.advance(at_us);
        }
        self.now_us += passed_us;
        if self.is_timed() && !self.paused {
            self.elapsed_us += passed_us;
        }
        match &mut self.phase {
            Phase::Typing(task) => task.advance(self.now_us, self.elapsed_us),
            Phase::Everyday(prompter) => {
                self.entries
                    .extend(prompter.advance(self.now_us, self.elapsed_us, self.paused).into_iter().map(Entry::Prompt));
            }
            _ => return,
        }
        if !self.paused && self.now_us - self.last_heartbeat_us >= HEARTBEAT_US {
            self.last_heartbeat_us = self.now_us;
            self.entries.push(Entry::BlockReached(self.now_us));
        }
    }

    fn set_gate(&mut self) {
        let focused = self.gate.is_focused();
        let (capturing, prompting, elsewhere) = match &self.phase {
            Phase::Typing(task) => (self.capture_in_window, task.prompt().is_some(), !focused),
            Phase::Clicking(_) => (self.capture_in_window, false, !focused),
            // Window managers can report focus wrongly, so a day's work hangs on it only where it must.
            Phase::Everyday(prompter) => (
                self.capture_elsewhere,
                focused && prompter.showing().is_some(),
                focused && self.settings.experimenter_has_window,
            ),
            _ => return,
        };
        let causes = [
            (self.paused, GapCause::Pause),
            (!capturing, GapCause::NoCapture),
            (prompting, GapCause::Prompt),
            (elsewhere, GapCause::LostFocus),
        ];
        self.gate.set(causes.into_iter().find(|cause| cause.0).map(|cause| cause.1), self.now_us, &mut self.entries);
    }

    fn act(&mut self, input: Input) {
        let (now_us, elapsed_us) = (self.now_us, self.elapsed_us);
        match (input, &mut self.phase) {
            (Input::Press(key), phase) => {
                if self.gate.offer(Entry::Press(key), &mut self.entries)
                    && let Phase::Everyday(prompter) = phase
                {
                    prompter.heard_key(now_us);
                }
            }
            (Input::Release { press_us, release_us }, _) => {
                _ = self.gate.offer(Entry::Release { press_us, release_us }, &mut self.entries)
            }
            (Input::Pointer(events), _) => self.gate.offer_pointer(events, &mut self.entries),
            (Input::Focus(focused), phase) => {
                self.gate.set_focus(focused, matches!(phase, Phase::Typing(_)), now_us, &mut self.entries)
            }
            (Input::Capture { in_window, elsewhere }, _) => {
                (self.capture_in_window, self.capture_elsewhere) = (in_window, elsewhere)
            }
            (Input::CopyError { block, error }, _) => self.entries.push(Entry::CopyError { block, error }),
            (Input::NoteNow(text), _) => self.entries.push(Entry::Note(Note { at_us: now_us, text })),
            (Input::Reword(note), _) => self.entries.push(Entry::Note(note)),
            (_, Phase::Finished { .. }) => {}

            (Input::Pause, phase) => {
                self.paused = true;
                if let Phase::Everyday(prompter) = phase {
                    prompter.put_off(now_us);
                }
            }
            (Input::Resume, _) => self.paused = false,
            (Input::End, _) => self.end_step(StepEnd::EndedEarly),
            (Input::Abort, _) => {
                self.act(Input::End);
                self.act(Input::Totals(None));
            }
            (Input::Repeat, _) => self.end_step(StepEnd::Repeated),
            (Input::Totals(totals), &mut Phase::Totals(how)) => {
                self.entries.extend(totals.map(Entry::Totals));
                self.end_step(how);
            }
            // The block is over, so only its totals are left to skip.
            (Input::Skip, &mut Phase::Totals(how)) => self.end_step(how),
            // Nobody can consent for the participant.
            (Input::Skip, _) if !matches!(self.plan[self.step], Step::Consent { .. }) => {
                self.end_step(StepEnd::Skipped)
            }

            (Input::Continue, Phase::Reading(task)) => match (task.take(), &self.plan[self.step]) {
                (Some(task), _) => self.begin_typing(task),
                (None, Step::Clicking { .. }) => {
                    self.phase = Phase::Clicking(0);
                    self.begin_block();
                }
                (None, Step::Consent { .. } | Step::Instructions { .. } | Step::Debrief { .. }) => {
                    self.end_step(StepEnd::Completed)
                }
                _ => {}
            },
            (Input::Continue, Phase::Everyday(_)) => {
                self.paused = false;
                self.end_step(StepEnd::Completed);
            }
            (Input::Decline, _) if matches!(self.plan[self.step], Step::Consent { .. }) => {
                self.end_step(StepEnd::Declined)
            }
            (Input::Responses(values), _) => self.take_responses(values),
            (Input::Rated(rating), _) => self.close_form(Outcome::Answered(rating)),
            (Input::SkipForm, _) => self.close_form(Outcome::Skipped),
            (Input::PutOffForm, Phase::Everyday(prompter)) => prompter.put_off(now_us),
            (Input::Probe(probe), Phase::Clicking(done)) => {
                *done += 1;
                self.entries.push(Entry::Probe(Probe { at_us: now_us, ..probe }));
                if self.plan[self.step] == (Step::Clicking { targets: *done }) {
                    self.end_step(StepEnd::Completed);
                }
            }
            (Input::NextPassage, Phase::Typing(_)) => self.next_passage(),
            (Input::Number(given), Phase::Typing(task)) => {
                self.entries.extend(task.answer(given, now_us, elapsed_us).map(Entry::Answer))
            }
            (Input::Said(given), Phase::Typing(task)) => {
                self.entries.extend(task.spoken().map(|counter| Entry::Answer(counter.judge(given, None, now_us))));
            }
            (Input::UndoSaid, Phase::Typing(task)) => {
                self.entries.extend(task.spoken().is_some_and(|counter| counter.undo()).then_some(Entry::AnswerUndone));
            }
            _ => {}
        }
    }

    fn take_responses(&mut self, values: Vec<Option<String>>) {
        let Step::Questionnaire { questions } = &self.plan[self.step] else { return };
        for (question, value) in questions.iter().zip(values) {
            if let Some(value) = value.filter(|value| question.reply.accepts(value)) {
                self.entries.push(Entry::Response(Response {
                    at_us: self.now_us,
                    question: question.id.clone(),
                    value,
                }));
            }
        }
        self.end_step(StepEnd::Completed);
    }

    fn close_form(&mut self, mut outcome: Outcome) {
        let Page::Form { instrument, .. } = self.page() else { return };
        if let Outcome::Answered(Rating::Tlx(form)) = &mut outcome
            && self.protocol.tlx == TlxScoring::WeightedOnce
        {
            form.weights = form.weights.or(self.settings.history.tlx_weights);
            self.settings.history.tlx_weights = form.weights;
        }
        if let Phase::Everyday(prompter) = &mut self.phase {
            self.entries.extend(prompter.close(self.now_us, self.elapsed_us, outcome).map(Entry::Prompt));
        } else {
            self.save_form(instrument, outcome);
            self.leave_step(StepEnd::Completed);
        }
    }

    fn save_form(&mut self, instrument: Instrument, outcome: Outcome) {
        let (due_us, closed_us) = (self.step_began_us, self.now_us);
        let prompt = Prompt {
            instrument,
            due_us,
            shown_us: Some(due_us),
            closed_us,
            period_us: None,
            times_put_off: 0,
            outcome,
        };
        self.entries.push(Entry::Prompt(prompt));
    }

    fn begin_step(&mut self, StartingPoint { step, elapsed_us }: StartingPoint) {
        (self.step, self.elapsed_us, self.step_began_us) = (step, elapsed_us, self.now_us);
        self.serial += 1;
        let Some(planned) = self.plan.get(step) else {
            self.phase = Phase::Finished { declined: false };
            return;
        };
        self.entries.push(Entry::StepBegan(self.now_us, step));
        match (planned, Task::new(&self.protocol, planned, derive_seed(self.settings.seed, self.serial as usize))) {
            (Step::Everyday(everyday), _) => {
                self.phase = Phase::Everyday(Prompter::new(everyday, elapsed_us));
                self.begin_block();
            }
            // A step with no length is a plain recording, which has nothing to read first.
            (_, Some(task)) if planned.seconds().is_none() => self.begin_typing(task),
            (_, task) => self.phase = Phase::Reading(task),
        }
    }

    fn begin_typing(&mut self, mut task: Task) {
        task.type_on(self.elapsed_us);
        self.phase = Phase::Typing(task);
        self.begin_block();
        self.next_passage();
    }

    fn begin_block(&mut self) {
        if let Some((kind, condition)) = self.plan[self.step].block() {
            let condition = (!condition.is_empty()).then(|| condition.to_owned());
            self.entries.push(Entry::BlockBegan { at_us: self.now_us, condition, kind });
            (self.blocks, self.last_heartbeat_us) = (self.blocks + 1, self.now_us);
        }
    }

    /// The first passage in this participant's order that they have seen least often.
    fn next_passage(&mut self) {
        if let Phase::Typing(task) = &mut self.phase
            && self.plan[self.step].shows_passages()
        {
            let seen = &mut self.settings.history.passages_seen;
            let order = self.protocol.passage_order(self.settings.number);
            task.passage = order.into_iter().min_by_key(|passage| seen.iter().filter(|it| *it == passage).count());
            seen.extend(task.passage);
            self.entries.extend(task.passage.map(Entry::Passage));
            self.serial += 1;
        }
    }

    /// Closes whatever the step has open, then leaves it unless totals are still to be entered.
    fn end_step(&mut self, how: StepEnd) {
        let mut needs_totals = false;
        match (self.page(), &mut self.phase) {
            (_, Phase::Typing(task)) => needs_totals = task.spoken().is_some() && !self.settings.scored_live,
            (_, Phase::Everyday(prompter)) => {
                self.entries.extend(prompter.abandon(self.now_us, self.elapsed_us).into_iter().map(Entry::Prompt))
            }
            // A form that is repeated, or that a resumed run asks again, was not skipped.
            (Page::Form { instrument, .. }, _) if how == StepEnd::Skipped => {
                self.save_form(instrument, Outcome::Skipped)
            }
            _ => {}
        }
        if self.in_block() {
            self.gate.leave_block(self.now_us, &mut self.entries);
            self.entries.push(Entry::BlockReached(self.now_us));
        }
        if how == StepEnd::Repeated && (self.in_block() || matches!(self.phase, Phase::Totals(_))) {
            self.entries.push(Entry::BlockRepeated);
        }
        if needs_totals && how != StepEnd::Repeated {
            self.phase = Phase::Totals(how);
        } else {
            self.leave_step(how);
        }
    }

    fn leave_step(&mut self, how: StepEnd) {
        self.entries.push(Entry::StepEnded(self.now_us, how));
        match how {
            StepEnd::Completed | StepEnd::Skipped => {
                self.begin_step(StartingPoint { step: self.step + 1, elapsed_us: 0 })
            }
            StepEnd::Repeated => self.begin_step(StartingPoint { step: self.step, elapsed_us: 0 }),
            StepEnd::EndedEarly | StepEnd::Declined => {
                self.phase = Phase::Finished { declined: how == StepEnd::Declined }
            }
        }
    }
}
