//! The identity comparison on the pointer: enrol each person, give each later session one score, and replay the guard.

use rand::prelude::*;
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::{
    CompareResult, CompareSettings, Comparison, DetectorResult, Estimate, HeldOut, LeftOut, Locking, Person, Pick,
    Sample, Scored, Split, Study, summary,
};
use crate::behaviour::{BehaviourKind, BehaviourModel, Outlook, Part, Reading, Sensitivity, Teacher, good_windows};
use crate::error::require;
use crate::features::BehaviourWindow;
use crate::label::Label;
use crate::stats::{mean, spread};
use crate::timing::{Micros, ParticipantId, Session};
use crate::words::{count, figure, uncapitalised};
use crate::{Error, Progress, Result};

/// Five minutes. Where no session is named for testing, a trial is this long. Thresholds come from such stretches too.
const TRIAL_WINDOWS: usize = 30;
const MOST_TRIALS_AS_IMPOSTOR: usize = 10;

/// Windows that get one score.
#[derive(Clone)]
struct Trial {
    session: String,
    label: Label,
    windows: Vec<BehaviourWindow>,
}

/// One person's sessions, parted into enrolment and trials.
struct Account {
    id: ParticipantId,
    enrolment: Vec<Vec<BehaviourWindow>>,
    trials: Vec<Trial>,
    /// Sessions for testing in which the pointer hardly moved.
    idle: usize,
}

impl Account {
    fn new(sessions: &[Session], by_name: bool) -> Option<Self> {
        let mut account =
            Self { id: sessions.first()?.participant.clone(), enrolment: Vec::new(), trials: Vec::new(), idle: 0 };
        let used = sessions.iter().filter(|it| !it.recording.pointer.is_empty() && !it.is_excluded());
        let mut cut = Vec::new();
        for session in used {
            let part = |at_us: Micros| Part::of_blocks(session.recording.marks.block_at(at_us));
            let mut windows = BehaviourWindow::all(session);
            windows.retain(|it| part(it.span_us.0) == part(it.span_us.1 - 1));
            account.idle += usize::from(windows.is_empty() && Part::of(&session.recording.marks).is_for_testing());
            cut.extend(
                windows
                    .chunk_by(|a, b| part(a.span_us.0) == part(b.span_us.0))
                    .map(|own| (session, own.to_vec(), part(own[0].span_us.0))),
            );
        }
        let mut still_to_enrol = cut.iter().map(|it| it.1.len()).sum::<usize>().div_ceil(2);
        for (session, mut windows, part) in cut {
            let trial =
                |label: Label, windows: Vec<BehaviourWindow>| Trial { session: session.name.clone(), label, windows };
            match part {
                Part::Owner => account.trials.push(trial(Label::Rest, windows)),
                Part::Impostor => account.trials.push(trial(Label::Load, windows)),
                _ if by_name => account.enrolment.push(windows),
                _ => {
                    let later = windows.split_off(still_to_enrol.min(windows.len()));
                    still_to_enrol -= windows.len();
                    account.enrolment.push(windows);
                    account.trials.extend(later.chunks(TRIAL_WINDOWS).map(|some| trial(Label::Rest, some.to_vec())));
                }
            }
        }
        let is_idle = |trial: &mut Trial| trial.windows.iter().all(|window| window.gestures.is_empty());
        account.idle += account.trials.extract_if(.., is_idle).count();
        Some(account)
    }
}

/// Someone else, as a teacher or as an impostor.
struct Other {
    teacher: Teacher,
    trials: Vec<Trial>,
}

impl Other {
    fn new(account: Account) -> Option<Self> {
        let (id, trials) = (&account.id, &account.trials);
        let as_impostor = |place: usize| Trial {
            session: format!("{id}/{}", trials[place].session),
            label: Label::Load,
            windows: trials[place].windows.clone(),
        };
        let trials = spread(trials.len(), MOST_TRIALS_AS_IMPOSTOR).map(as_impostor).collect();
        Some(Self { teacher: Teacher::new(id, account.enrolment.iter().flatten())?, trials })
    }
}

/// For each model: the trials' scores, the enrolment's, and what its guard did.
type Tested = (Person, Vec<(Vec<f64>, HeldOut, Outlook)>);

/// Enrols each person on their use of keys and pointer, and tests on later sessions of theirs and of impostors.
pub fn compare_pointer(study: &impl Study, settings: &CompareSettings, progress: &Progress) -> Result<Comparison> {
    settings.resolved()?;
    progress.begin("Reading", study.people());
    let look = |person: usize| {
        let sessions = study.sessions(person);
        let mut used = sessions.iter().filter(|it| !it.recording.pointer.is_empty()).peekable();
        progress.step().map(|()| {
            used.peek().is_some().then(|| (person, used.any(|it| Part::of(&it.recording.marks).is_for_testing())))
        })
    };
    let looked = (0..study.people()).into_par_iter().map(look).collect::<Result<Vec<_>>>()?;
    let (people, named): (Vec<usize>, Vec<bool>) = looked.into_iter().flatten().unzip();
    require!(
        !people.is_empty(),
        "No session has pointer events. Import a pointer table, or opt in to the pointer and record some."
    );
    let by_name = named.contains(&true);
    let account = |person: usize| Account::new(&study.sessions(person), by_name);

    let mut shuffled = people.clone();
    shuffled.shuffle(&mut Pcg64::seed_from_u64(settings.seed));
    let mut others = Vec::new();
    for some in shuffled.chunks(Teacher::MOST + 1) {
        let read = |&person: &usize| progress.check().map(|()| account(person).and_then(Other::new));
        others.extend(some.par_iter().map(read).collect::<Result<Vec<_>>>()?.into_iter().flatten());
        if others.len() > Teacher::MOST {
            others.truncate(Teacher::MOST + 1);
            break;
        }
    }
    // Without named sessions, every second other person is an impostor and teaches nothing.
    let has_teachers = others.len() >= if by_name { 2 } else { 3 };
    let settings = CompareSettings {
        detectors: settings.detectors_for(has_teachers),
        split: Some(Split::People),
        ..settings.clone()
    }
    .resolved()?;
    let kinds = settings.detectors.iter().map(|name| BehaviourKind::named(name)).collect::<Result<Vec<_>>>()?;
    let wants_teachers = kinds.contains(&BehaviourKind::Gestures);
    require!(
        has_teachers || !wants_teachers,
        "`gestures` learns from other people, and too few have used the pointer. Add people, or use `ensemble`."
    );

    progress.begin("Enrolling and testing", people.len() * (1 + usize::from(wants_teachers) * BehaviourModel::STEPS));
    let test = |mut account: Account| -> Result<(usize, Result<Tested, LeftOut>)> {
        let mut teachers = Vec::new();
        for (place, other) in others.iter().filter(|other| other.teacher.id != account.id).enumerate() {
            if by_name || place % 2 == 1 {
                teachers.extend(wants_teachers.then_some(&other.teacher));
            } else {
                account.trials.extend_from_slice(&other.trials);
            }
        }
        let tested = match obstacle(&account) {
            Some(reason) => Err(reason),
            None => match test(&account, &teachers, &kinds, settings.seed, progress) {
                Err(Error::Refused(cause)) => Err(format!("no model: {}", uncapitalised(cause.trim_end_matches('.')))),
                tested => Ok(tested?),
            },
        };
        let tested = tested.map_err(|reason| LeftOut { id: account.id.clone(), reason });
        progress.step().map(|()| (account.idle, tested))
    };
    // A few at a time, which bounds the memory.
    let (mut tested, mut left_out, mut idle) = (Vec::new(), Vec::new(), 0);
    for some in people.chunks(4 * rayon::current_num_threads()) {
        for (own_idle, outcome) in
            some.par_iter().filter_map(|&it| account(it).map(test)).collect::<Result<Vec<_>>>()?
        {
            idle += own_idle;
            outcome.map_or_else(|absent| left_out.push(absent), |it| tested.push(it));
        }
    }
    let why = left_out.first().map(|it| format!(" {} has {}.", it.id, it.reason));
    require!(!tested.is_empty(), "Nobody can be tested on the pointer.{}", why.unwrap_or_default());

    let (people, mut by_person): (Vec<Person>, Vec<_>) = tested.into_iter().unzip();
    let (mut detectors, mut scores, mut locking) = (Vec::new(), Vec::new(), Vec::new());
    for (place, kind) in kinds.iter().enumerate() {
        let (mut scored, mut outlook) = (Vec::new(), Outlook::default());
        for (person, (scores, held_out, own)) in
            by_person.iter_mut().map(|it| std::mem::take(&mut it[place])).enumerate()
        {
            scored.push(Scored { pick: Pick { person, samples: (0..scores.len()).collect() }, scores, held_out });
            outlook = outlook.and(own);
        }
        let factor = Estimate::shared_training_factor(people.len());
        let (result, scored) = summary::summarise(kind.name(), &people, scored, settings.false_alarm_rate, factor);
        detectors.push(result);
        scores.push(scored);
        locking.push(Locking { detector: kind.name().to_owned(), outlook });
    }
    let result = CompareResult {
        simulated: study.is_simulated(),
        split: Split::People,
        conclusion: conclusion(&detectors[0]),
        notes: notes(by_name, wants_teachers, has_teachers, idle),
        left_out,
        differences: summary::differences(&detectors),
        detectors,
        checks: Vec::new(),
        race: None,
        keys_seen: Vec::new(),
        locking,
    };
    Ok(Comparison { settings, result, people, scores })
}

fn obstacle(account: &Account) -> Option<String> {
    let (good, has) = (good_windows(account.enrolment.iter().flatten()), |label: Label| {
        account.trials.iter().any(|it| it.label == label)
    });
    let obstacles = [
        (
            good < BehaviourModel::FEWEST_WINDOWS,
            format!("{} to enrol on, of {} needed", count(good, "good window"), BehaviourModel::FEWEST_WINDOWS),
        ),
        (
            Teacher::new(&account.id, account.enrolment.iter().flatten()).is_none(),
            "too little use of the pointer to enrol on".to_owned(),
        ),
        (!has(Label::Rest), "no later session of their own".to_owned()),
        (!has(Label::Load), "no impostor to be tested against".to_owned()),
    ];
    obstacles.into_iter().find(|it| it.0).map(|it| it.1)
}

fn score(kind: BehaviourKind, readings: &[Reading]) -> Option<f64> {
    let excesses =
        || readings.iter().flat_map(|it| it.excess).filter(|it| !it.is_nan()).map(f64::from).collect::<Vec<_>>();
    match kind {
        BehaviourKind::Gestures => Reading::mean_odds(readings).map(f64::from),
        BehaviourKind::Ensemble => mean(&excesses()),
    }
}

fn test(
    account: &Account,
    teachers: &[&Teacher],
    kinds: &[BehaviourKind],
    seed: u64,
    progress: &Progress,
) -> Result<Tested> {
    let model = BehaviourModel::fit(&account.enrolment, teachers, seed, progress)?;
    let read =
        account.trials.par_iter().map(|trial| model.read(&trial.windows, progress)).collect::<Result<Vec<_>>>()?;
    let judge = |&kind: &BehaviourKind| {
        let is_whole = kind == model.kind();
        let [owner, impostors] = [Label::Rest, Label::Load].map(|label| {
            let own = account.trials.iter().zip(&read).filter(|it| it.0.label == label).map(|it| it.1);
            own.map(|it| if is_whole { it.clone() } else { Reading::without_gestures(it) }).collect::<Vec<_>>()
        });
        let limits = if is_whole { model.limits } else { model.limits_without_gestures(seed) };
        let stretches = model.held_out.iter().flat_map(|session| session.chunks(TRIAL_WINDOWS));
        (
            read.iter().map(|readings| score(kind, readings).unwrap_or(0.0)).collect(),
            HeldOut::new(stretches.filter_map(|readings| score(kind, readings)).collect()),
            Outlook::of(&owner, &impostors, &limits, &Sensitivity::default()),
        )
    };
    let sample = |(session, trial): (usize, &Trial)| {
        let (start_us, end_us) = (trial.windows[0].span_us.0, trial.windows[trial.windows.len() - 1].span_us.1);
        Sample { session, first_key: 0, last_key: 0, start_us, end_us, label: trial.label }
    };
    let sessions = account.trials.iter().map(|trial| trial.session.clone()).collect();
    let person =
        Person::of_samples(account.id.clone(), sessions, account.trials.iter().enumerate().map(sample).collect());
    Ok((person, kinds.iter().map(judge).collect()))
}

fn conclusion(first: &DetectorResult) -> String {
    let verdict = match first.auc_low {
        Some(low) if low > 0.5 => " better than chance",
        Some(_) => " no better than chance",
        None => ", with no interval,",
    };
    format!(
        "{} tells owners' sessions from impostors'{verdict} for {}: pooled AUC {}, mean AUC {}.",
        first.name,
        count(first.participants.len(), "person"),
        figure(first.pooled_auc, 3),
        figure(first.auc, 3)
    )
}

fn notes(by_name: bool, learns: bool, has_teachers: bool, idle: usize) -> Vec<String> {
    let split = if by_name {
        "Sessions under the conditions owner and impostor were tested, with one score each. All others enrolled, and nothing was fitted on a tested one."
    } else {
        "No session has the condition owner or impostor. So each person was enrolled on the first half of their activity, and tested on the rest in trials of five active minutes, beside trials of people whom their model did not learn from."
    };
    let notes = [
        (true, split),
        (
            by_name && learns,
            "gestures learnt from the other accounts' enrolment. If the impostors are among those people, strangers will be caught less often.",
        ),
        (!has_teachers, "Too few people have used the pointer to learn from others, so the default is ensemble."),
        (
            true,
            "Where people used different mice, screens or connections, those helped to tell them apart. Errors will be higher on one shared computer.",
        ),
    ];
    let idle = (idle > 0).then(|| format!("Left out, as the pointer hardly moved: {}.", count(idle, "test session")));
    notes.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()).chain(idle).collect()
}
