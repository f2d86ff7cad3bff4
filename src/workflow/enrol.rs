//! Enrolling a person, and replaying a file against their profile of typing.

use std::path::Path;
use std::sync::Arc;

use rand::prelude::*;
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::RunPlan;
use super::add::add_people;
use super::study::StoredStudy;
use crate::behaviour::{BehaviourKind, BehaviourModel, Part, Teacher};
use crate::error::{refusal, require};
use crate::evaluate::Study;
use crate::guard::{
    AnyProfile, BehaviourEnrolment, BehaviourProfile, Enrolment, Profile, ProfileFacts, Verification, Wanted,
};
use crate::identity::{Cohort, Typing};
use crate::protocol::Protocol;
use crate::store::{Catalogue, Incoming, Origin, Project, SessionEntry, formats};
use crate::timing::{Fingerprints, ParticipantId, Session};
use crate::words::list;
use crate::{DEFAULT_SEED, Progress, Result};

/// What a profile is trained on.
#[derive(Clone, Debug)]
pub enum Material {
    /// A table of keys or of pointer events, which joins the project as the person's sessions.
    File(std::path::PathBuf),
    /// The session of this name, with any that it resumes or adds to.
    Session(String),
    /// What their newest profile was trained on or, without one, all their sessions.
    Again,
}

/// The run that enrols someone. It needs the project's opt-in.
pub fn enrolment_plan(project: &Project, catalogue: &Catalogue, id: ParticipantId, wanted: Wanted) -> Result<RunPlan> {
    project.require_recordable()?;
    let privacy = project.settings.privacy;
    require!(
        privacy.keeps_pointer() || !wanted.is_of_behaviour(),
        "This enrolment needs the pointer, with holds and key classes, and this project does not record it. To opt in, run `keylab privacy PROJECT pointer`."
    );
    require!(
        privacy.keeps_holds(),
        "Enrolment needs how long keys are held and their classes, and this project records press times only. Classes reveal word lengths. To opt in, run `keylab privacy PROJECT holds-and-classes`."
    );
    let protocol = if wanted.is_of_behaviour() { Protocol::GUARD_ENROLMENT } else { Protocol::ENROLMENT };
    Ok(RunPlan::new(catalogue, id, project.protocol(protocol)?, privacy))
}

/// One person's sessions in a file, and whether any is simulated: those under this id, or else those of the only person in it.
pub(super) fn person_in(file: &Path, id: &ParticipantId, progress: &Progress) -> Result<(Vec<Session>, bool)> {
    let mut sessions = formats::read(file, &Default::default(), progress)?;
    let ids: std::collections::BTreeSet<ParticipantId> = sessions.iter().map(|it| it.0.participant.clone()).collect();
    require!(
        ids.len() == 1 || ids.contains(id),
        "{} holds {}, and not {id}. Give a file of one person.",
        file.display(),
        list(&ids)
    );
    sessions.retain(|(session, _)| ids.len() == 1 || session.participant == *id);
    let simulated = sessions.iter().any(|it| it.1.simulated);
    Ok((sessions.into_iter().map(|it| it.0).collect(), simulated))
}

fn require_typing(file: &Path, sessions: &[Session]) -> Result<()> {
    require!(
        sessions.iter().any(|session| session.recording.has_holds_and_classes()),
        "{} has too few release times or key classes, which a profile of typing needs. Give it the columns release_ms and key_class.",
        file.display()
    );
    Ok(())
}

fn was_run_by(entry: &SessionEntry, protocol: &str) -> bool {
    entry.file.header.run().is_some_and(|run| run.protocol.name == protocol && !run.rehearsal)
}

/// The stored sessions to train on, and the profile that they are for where none is asked for.
fn recorded<'a>(
    project: &Project,
    catalogue: &'a Catalogue,
    id: &ParticipantId,
    name: Option<&str>,
    wanted: Option<Wanted>,
) -> Result<(Vec<&'a SessionEntry>, Wanted)> {
    let all = catalogue.sessions_of(&catalogue.find_participant(id)?.id);
    let is_pointer_alone = |entry: &SessionEntry| entry.file.pointer_events > 0 && !entry.file.has_classes;
    if let Some(name) = name {
        let named = catalogue.find_session(id, Some(name))?;
        let end = 1 + all.iter().position(|entry| entry.folder == named.folder).unwrap_or(0);
        let station = |entry: &'a SessionEntry| entry.file.header.run().map(|run| &run.station);
        // An enrolment of keys and pointer that stopped short is added to, and not begun again.
        if was_run_by(named, Protocol::GUARD_ENROLMENT) {
            let alike = all[..end]
                .iter()
                .filter(|it| was_run_by(it, Protocol::GUARD_ENROLMENT) && station(it) == station(named));
            return Ok((alike.collect(), wanted.unwrap_or(Wanted::Behaviour(None))));
        }
        let start = all[..end].iter().rposition(|entry| !entry.file.header.is_resumed());
        return Ok((
            all[start.unwrap_or(0)..end].iter().collect(),
            wanted.unwrap_or(Wanted::best(is_pointer_alone(named))),
        ));
    }
    let is_alike = |facts: &ProfileFacts| {
        facts.participant == *id && wanted.is_none_or(|it| it.is_of_behaviour() == facts.is_of_behaviour())
    };
    let newest = project.profiles()?.into_iter().find(is_alike);
    let usual =
        Wanted::best(newest.as_ref().map_or_else(|| all.iter().all(is_pointer_alone), ProfileFacts::is_of_behaviour));
    let entries =
        all.iter().filter(|entry| newest.as_ref().is_none_or(|it| it.sessions.iter().any(|name| name == entry.name())));
    Ok((entries.collect(), wanted.unwrap_or(usual)))
}

/// Trains and saves a profile: the one that is `wanted`, or else the one that suits the material. If it cannot
/// be trained, a file is not added either.
pub fn enrol(
    project: &Project,
    id: &ParticipantId,
    material: &Material,
    wanted: Option<Wanted>,
    progress: &Progress,
    on_epoch: &(dyn Fn(f32) + Sync),
) -> Result<AnyProfile> {
    project.require_disarmed(Some(id), "their profiles cannot change")?;
    progress.begin("Reading", 1);
    let catalogue = project.catalogue()?;
    let id = catalogue.participant(id).map_or(id, |known| &known.id);
    let (mut sessions, simulated, station, wanted) = match material {
        Material::File(file) => {
            let (sessions, simulated) = person_in(file, id, progress)?;
            let named = &sessions[0].participant;
            require!(
                named == id || [id, named].iter().any(|it| catalogue.participant(it).is_none()),
                "{} holds the sessions of {named}, who is another person in this project. Give a file of {id}'s.",
                file.display()
            );
            let wanted = wanted.unwrap_or(Wanted::best(sessions.iter().any(|it| !it.recording.pointer.is_empty())));
            (!wanted.is_of_behaviour()).then(|| require_typing(file, &sessions)).transpose()?;
            let own = sessions.into_iter().map(|session| Session { participant: id.clone(), ..session });
            (own.collect::<Vec<_>>(), simulated, None, wanted)
        }
        Material::Session(_) | Material::Again => {
            let name = if let Material::Session(name) = material { Some(name.as_str()) } else { None };
            let (entries, wanted) = recorded(project, &catalogue, id, name, wanted)?;
            let station = entries.last().and_then(|entry| entry.file.header.run()).map(|run| run.station.clone());
            let sessions = entries.par_iter().map(|entry| entry.load()).collect::<Result<Vec<_>>>()?;
            (sessions, entries.iter().any(|entry| entry.file.header.is_simulated()), station, wanted)
        }
    };
    let (cohort, now) = (Others::new(&catalogue, id, &sessions, simulated), jiff::Timestamp::now());
    let store = |sessions: &[Session], facts: &mut ProfileFacts| match material {
        Material::File(file) => {
            add_file(project, file, sessions, simulated, progress).map(|names| facts.sessions = names)
        }
        _ => Ok(()),
    };
    let profile = match wanted {
        Wanted::Typing(kind) => {
            let can_teach =
                |sessions| Some(Typing::of(sessions)).filter(|it| Cohort::can_learn_from(it, Profile::WINDOW));
            let (typing, others) = (&Typing::of(sessions), &cohort.take(Cohort::MOST_PEOPLE, can_teach));
            progress.begin("Training", 1);
            let mut profile =
                Profile::train(Enrolment { typing, kind, others, simulated, station, now }, progress, on_epoch)?;
            store(&typing.sessions, &mut profile.facts)?;
            AnyProfile::Typing(Arc::new(profile))
        }
        Wanted::Behaviour(kind) => {
            sessions.retain(|session| !Part::of(&session.recording.marks).is_for_testing());
            require!(
                !sessions.is_empty(),
                "Those sessions have the condition owner or impostor, and are kept for testing. Enrol on others."
            );
            if sessions.iter().any(|session| !session.recording.pointer.is_empty()) {
                sessions.retain(|session| !session.recording.pointer.is_empty());
            }
            let most = if kind == Some(BehaviourKind::Ensemble) { 0 } else { Teacher::MOST };
            let (sessions, others) = (&sessions, &cohort.take(most, |sessions| Teacher::of(&sessions)));
            progress.begin("Training", BehaviourModel::STEPS);
            let mut profile = BehaviourProfile::train(
                BehaviourEnrolment { sessions, kind, others, simulated, station, now },
                progress,
            )?;
            store(sessions, &mut profile.facts)?;
            AnyProfile::Behaviour(Arc::new(profile))
        }
    };
    project.save_profile(&profile).map(|()| profile)
}

/// Gives the names that the sessions have in the project.
fn add_file(
    project: &Project,
    file: &Path,
    sessions: &[Session],
    simulated: bool,
    progress: &Progress,
) -> Result<Vec<String>> {
    let file = file.file_name().unwrap_or_default().to_string_lossy();
    let origin = |resumed| Origin::Imported { file: file.to_string(), simulated, started: None, resumed };
    let own: Vec<_> = sessions.iter().map(|session| Incoming::new(session.clone(), origin(session.resumed))).collect();
    let digests: Vec<String> = own.iter().map(|it| it.digest.clone()).collect();
    add_people(project, vec![own].into_par_iter().map(Ok), progress)?;
    let catalogue = project.catalogue()?;
    let stored =
        catalogue.sessions_of(&sessions[0].participant).iter().filter(|entry| digests.contains(&entry.file.digest));
    Ok(stored.map(|entry| entry.name().to_owned()).collect())
}

/// The project's other people, real or simulated as the person is. The same sessions under another id are no other person.
struct Others<'a> {
    study: StoredStudy<'a>,
    people: Vec<usize>,
    own: Fingerprints,
}

impl<'a> Others<'a> {
    fn new(catalogue: &'a Catalogue, id: &ParticipantId, sessions: &[Session], simulated: bool) -> Self {
        let (study, mut own) = (StoredStudy::new(catalogue, simulated), Fingerprints::default());
        sessions.iter().for_each(|session| own.add(&session.recording));
        let ids = study.participants();
        let mut people: Vec<usize> = (0..study.people()).filter(|&person| ids[person] != *id).collect();
        people.shuffle(&mut Pcg64::seed_from_u64(DEFAULT_SEED));
        Self { study, people, own }
    }

    fn take<T: Send>(&self, most: usize, read: impl Fn(Vec<Session>) -> Option<T> + Sync) -> Vec<T> {
        let read = |&person: &usize| {
            Some(self.study.sessions(person))
                .filter(|all| all.iter().all(|it| !self.own.recognise(&it.recording)))
                .and_then(&read)
        };
        self.people
            .chunks(most.max(1))
            .flat_map(|some| some.par_iter().filter_map(read).collect::<Vec<_>>())
            .take(most)
            .collect()
    }
}

/// Judges a file's typing, and stores none of it. Also gives what the user should know of the verdict.
pub fn replay(
    project: &Project,
    profile: Arc<Profile>,
    file: &Path,
    progress: &Progress,
) -> Result<(Verification, Vec<String>)> {
    let (sessions, simulated) = person_in(file, &profile.facts.participant, progress)?;
    require_typing(file, &sessions)?;
    let typing = Typing::of(sessions);
    let verification = Verification::of(Arc::clone(&profile), &typing, progress)?;
    verification.verdict().ok_or_else(|| {
        refusal!("{} has no {} keys in a row, so there is no window to judge.", file.display(), Profile::WINDOW)
    })?;
    let mut notes = profile.mismatches(&typing.keystrokes(), None);
    notes.extend(replay_cautions(project, &profile.facts, &typing.sessions, simulated)?);
    Ok((verification, notes))
}

/// Why a verdict on these sessions would flatter the profile.
pub(super) fn replay_cautions(
    project: &Project,
    facts: &ProfileFacts,
    sessions: &[Session],
    simulated: bool,
) -> Result<Vec<String>> {
    let (catalogue, mut enrolled) = (project.catalogue()?, Fingerprints::default());
    let entries = catalogue
        .sessions_of(&facts.participant)
        .iter()
        .filter(|it| facts.sessions.iter().any(|name| name == it.name()));
    entries.filter_map(|entry| entry.load().ok()).for_each(|session| enrolled.add(&session.recording));
    let taught: Fingerprints =
        facts.cohort.iter().flat_map(|id| catalogue.sessions_of(id)).flat_map(|it| it.file.sketch.hashes()).collect();
    let is_in = |prints: &Fingerprints| sessions.iter().any(|session| prints.recognise(&session.recording));
    let cautions = [
        (is_in(&enrolled), "The file shares sessions with the enrolment, so this is no test of the profile."),
        (is_in(&taught), "The profile learnt from this person, so it catches them more easily than a stranger."),
        (facts.simulated || simulated, "The profile or the file is simulated data."),
    ];
    Ok(cautions.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()).collect())
}
