//! A person's enrolled typing: a fitted model, and the scores at which its verdict changes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ProfileFacts;
use crate::error::require;
use crate::evaluate::TRAINING_SHARE;
use crate::identity::{Cohort, Kind, Lesson, Plane, Reader, Typing, Verifier};
use crate::learn::Tuning;
use crate::stats::{median, quantile, sample_sd, share};
use crate::timing::{BlockKind, Keystroke, Micros, clock_step_us, millis};
use crate::words::{count, grouped, percent};
use crate::{DEFAULT_SEED, Progress, Result};

/// A model without a cohort is tried on this many other people, and on this many keys of each.
const STRANGERS: usize = 30;
const STRANGER_KEYS: usize = 400;

/// A window up to the first score is legitimate, and one above the second is an anomaly.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bands {
    pub legitimate: f64,
    pub anomaly: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Profile {
    pub facts: ProfileFacts,
    pub has_pairs: bool,
    clock_step_us: Option<Micros>,
    pub bands: Bands,
    /// After each epoch, for a model that has epochs.
    pub losses: Vec<f32>,
    pub(super) reader: Reader,
    pub(super) verifier: Verifier,
    pub(super) plane: Plane,
    /// The enrolled windows on that plane.
    pub cloud: Vec<[f64; 2]>,
}

pub struct Enrolment<'a> {
    pub typing: &'a Typing,
    /// Without one, `cohort` where there are enough others, and else `habits`.
    pub kind: Option<Kind>,
    pub others: &'a [Typing],
    pub simulated: bool,
    pub station: Option<String>,
    pub now: jiff::Timestamp,
}

impl Profile {
    pub const WINDOW: usize = 50;
    pub const STRIDE: usize = crate::features::Windowing::KEY_STRIDE;
    pub const FEWEST_KEYS: usize = 375;
    /// Below this, errors rise markedly.
    const AMPLE_KEYS: usize = 1000;
    const FEWEST_CALIBRATING: usize = 2;

    /// `on_epoch` hears the loss of a model that has epochs.
    pub fn train(enrolment: Enrolment<'_>, progress: &Progress, on_epoch: &(dyn Fn(f32) + Sync)) -> Result<Self> {
        let Enrolment { typing, others, .. } = enrolment;
        let keys = typing.keys();
        require!(
            keys > 0 || typing.sessions.iter().all(|session| session.exclusions.is_empty()),
            "All of that typing is excluded. Restore it, or enrol on other typing."
        );
        require!(
            keys > 0,
            "The enrolment has no holds or key classes, which identity needs. Record them, or use a file with release times and classes."
        );
        let divide = calibration_start(typing).unwrap_or((TRAINING_SHARE * keys as f64) as usize);
        let [training, calibrating] =
            [0..divide, divide..keys].map(|part| typing.windows(part, Self::WINDOW, Self::STRIDE));
        require!(
            keys >= Self::FEWEST_KEYS
                && training.len() >= Verifier::FEWEST_WINDOWS
                && calibrating.len() >= Self::FEWEST_CALIBRATING,
            "The enrolment has {}, which is too little typing. A profile needs at least {} in long stretches, and does best from {}.",
            count(keys, "key"),
            Self::FEWEST_KEYS,
            grouped(Self::AMPLE_KEYS)
        );
        let others: Vec<&Typing> = others.iter().filter(|other| Cohort::can_learn_from(other, Self::WINDOW)).collect();
        let has_cohort = others.len() >= Cohort::FEWEST_PEOPLE;
        let kind = enrolment.kind.unwrap_or(if has_cohort { Kind::Cohort } else { Kind::Habits });
        let teachers = if matches!(kind, Kind::Cohort) && has_cohort { &others[..] } else { &[] };
        let cohort =
            (!teachers.is_empty()).then(|| Cohort::fit(teachers, Self::WINDOW, divide, progress).map(Arc::new));
        let reader = Reader::new(kind, cohort.transpose()?.as_ref())?;

        let (rows, held_out) = (reader.read(&training), reader.read(&calibrating));
        let (tuning, losses) = (kind.resolve(&Tuning::new())?, std::sync::Mutex::new(Vec::new()));
        let on_epoch = &|loss: f32| {
            losses.lock().into_iter().for_each(|mut losses| losses.push(loss));
            on_epoch(loss);
        };
        let verifier = Verifier::fit(
            kind,
            &Lesson { rows: rows.view(), tuning: &tuning, seed: DEFAULT_SEED, progress, on_epoch },
        )?;
        let strangers = reader.strangers().map(|rows| verifier.score(rows.view(), progress)).transpose()?;
        let bands = Bands::place(verifier.score(held_out.view(), progress)?, strangers.clone());
        let fingerprints = verifier.fingerprints(ndarray::concatenate![ndarray::Axis(0), rows, held_out].view());
        let plane = Plane::fit(fingerprints.view());

        let sample = |other: &&Typing| other.windows(0..STRANGER_KEYS, Self::WINDOW, Self::WINDOW);
        let of_others = || reader.read(&others.iter().take(STRANGERS).flat_map(sample).collect::<Vec<_>>());
        let strangers = strangers.map_or_else(|| verifier.score(of_others().view(), progress), Ok)?;
        let anomalies = strangers.iter().filter(|&&score| score > bands.anomaly).count();
        let passing = share(strangers.len() - anomalies, anomalies);
        let remarks = [
            Some(if keys >= Self::AMPLE_KEYS {
                format!("{} are ample: more would change little.", count(keys, "key"))
            } else {
                format!("{} are enough to start, but errors fall markedly up to {}.", count(keys, "key"), grouped(Self::AMPLE_KEYS))
            }),
            (enrolment.kind.is_none() && !has_cohort).then(|| format!(
                "The project has fewer than {} other people with holds and classes, so this is habits, the best model that needs no cohort. Train again once it has more.",
                Cohort::FEWEST_PEOPLE
            )),
            passing.map(|share| {
                let upshot = match share {
                    _ if share > 0.4 && keys >= Self::AMPLE_KEYS => " Many impostors would go uncaught, as these people type much alike.",
                    _ if share > 0.4 => " Many impostors would go uncaught. Enrol on more typing, or with another model.",
                    _ if teachers.is_empty() => "",
                    _ => " It learnt from these people, so strangers may pass more often.",
                };
                format!("Of other people's windows, {} would not count as anomalies.{upshot}", percent(Some(share)))
            }),
            (passing.is_none() && !matches!(kind, Kind::Habits)).then(|| format!(
                "{} is here for comparison. On real typing it errs far more often than the default does.", kind.name()
            )),
        ];
        let (first, keystrokes) = (&typing.sessions[training[0].session], typing.keystrokes());
        let facts = ProfileFacts {
            participant: first.participant.clone(),
            kind: kind.name().to_owned(),
            created: enrolment.now,
            sessions: typing.sessions.iter().map(|session| session.name.clone()).collect(),
            size: count(keys, "key"),
            cohort: teachers.iter().map(|other| other.sessions[0].participant.clone()).collect(),
            simulated: enrolment.simulated,
            station: enrolment.station,
            remarks: remarks.into_iter().flatten().collect(),
        };
        Ok(Self {
            facts,
            has_pairs: keystrokes.iter().any(|key| key.common_pair.is_some()),
            clock_step_us: clock_step_us(&keystrokes),
            bands,
            losses: losses.into_inner().unwrap_or_default(),
            cloud: plane.place(fingerprints.view()),
            reader,
            verifier,
            plane,
        })
    }

    pub fn is_sound(&self) -> bool {
        self.verifier.fits(&self.reader)
    }
}

/// Where the enrolment protocol's last step begins, if that step has enough keys to set a threshold.
fn calibration_start(typing: &Typing) -> Option<usize> {
    let block = typing.sessions.last()?.recording.marks.blocks.last().filter(|it| it.kind == BlockKind::Calibration)?;
    let start = typing.keys_before(typing.sessions.len() - 1, block.keys.start);
    (typing.keys() - start >= Profile::WINDOW + Profile::STRIDE && 2 * start >= typing.keys()).then_some(start)
}

impl Bands {
    /// The usual bands lie at 0.6 and 1.4 times T, the 95th percentile of the calibration scores. Here the
    /// distance to T counts from their median and not from 0, so that every verdict is reachable whatever a
    /// model's scores start from. Where a cohort shows what strangers score, anomalies start most of the way to the nearest of them.
    fn place(mut own: Vec<f64>, strangers: Option<Vec<f64>>) -> Self {
        const TOWARD_STRANGERS: f64 = 0.7;
        const LEAST_ANOMALOUS_MARGIN: f64 = -0.02;
        let (usual, top) = (median(&mut own).unwrap_or(0.0), quantile(&mut own, 0.95).unwrap_or(0.0));
        // A few overlapping windows vary less than later typing will.
        let reach = (top - usual).max(1.645 * sample_sd(&own).unwrap_or(0.0)).max(0.1 * usual.abs()).max(1e-6);
        match strangers.and_then(|mut it| quantile(&mut it, 0.15)).filter(|&near| near > usual) {
            Some(near) => {
                // A small cohort fits its own people too well, and so puts strangers nearer than they are.
                let anomaly = (usual + TOWARD_STRANGERS * (near - usual)).max(LEAST_ANOMALOUS_MARGIN);
                Self { legitimate: (usual + reach).min(usual.midpoint(anomaly)), anomaly }
            }
            None => Self { legitimate: usual + 0.6 * reach, anomaly: usual + 1.4 * reach },
        }
    }
}

impl Profile {
    /// Why today's typing may not compare with the enrolment. `station` is the computer of live typing.
    pub fn mismatches(&self, today: &[Keystroke], station: Option<&str>) -> Vec<String> {
        const KEYS_TO_TELL: usize = 150;
        /// USB keyboards report every 8 ms or sooner, which leaves the timing much as it was.
        const HARMLESS_STEP_US: Micros = 9000;
        let steps = [self.clock_step_us, clock_step_us(today)];
        let [enrolled, now] = steps.map(|step| step.unwrap_or(0).max(HARMLESS_STEP_US));
        let [before, after] = steps.map(|step| {
            step.map_or("a fine clock".to_owned(), |us| format!("a clock with steps of {:.1} ms", millis(us)))
        });
        let mismatches = [
            (today.len() >= KEYS_TO_TELL && 4 * enrolled.abs_diff(now) as Micros > enrolled.min(now)).then(|| {
                format!("The profile was timed by {before}, and this typing by {after}. The verdict may be wrong: enrol again on this keyboard.")
            }),
            self.facts.station_mismatch(station),
        ];
        mismatches.into_iter().flatten().collect()
    }
}
