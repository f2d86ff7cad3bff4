//! What every profile has, whether of typing or of keys and pointer.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{BehaviourProfile, Profile};
use crate::Result;
use crate::behaviour::BehaviourKind;
use crate::error::refusal;
use crate::identity::Kind;
use crate::timing::ParticipantId;
use crate::words::no_such;

/// What a profile is, apart from its numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileFacts {
    pub participant: ParticipantId,
    pub kind: String,
    pub created: jiff::Timestamp,
    /// The sessions that it was trained on, and can be trained on again.
    pub sessions: Vec<String>,
    /// How much they held, such as "1,500 keys".
    pub size: String,
    /// The other people whom it learnt from.
    pub cohort: Vec<ParticipantId>,
    pub simulated: bool,
    /// The computer that they were recorded on, where keylab recorded them.
    pub station: Option<String>,
    /// A word on its quality.
    pub remarks: Vec<String>,
}

impl ProfileFacts {
    pub fn is_of_behaviour(&self) -> bool {
        BehaviourKind::named(&self.kind).is_ok()
    }

    /// `station` is the computer of live input.
    pub fn station_mismatch(&self, station: Option<&str>) -> Option<String> {
        self.station.as_deref().zip(station).filter(|(then, now)| then != now).map(|_| {
            "The profile was recorded on another computer. If the keyboard or mouse differs, enrol again on this one.".to_owned()
        })
    }
}

#[derive(Clone)]
pub enum AnyProfile {
    Typing(Arc<Profile>),
    Behaviour(Arc<BehaviourProfile>),
}

impl AnyProfile {
    pub fn facts(&self) -> &ProfileFacts {
        match self {
            Self::Typing(profile) => &profile.facts,
            Self::Behaviour(profile) => &profile.facts,
        }
    }
}

/// The profile to train. Without a kind, it is the best that the project allows.
#[derive(Clone, Copy)]
pub enum Wanted {
    Typing(Option<Kind>),
    Behaviour(Option<BehaviourKind>),
}

impl Wanted {
    pub fn named(name: &str) -> Result<Self> {
        let typing = Kind::named(name).map(|kind| Self::Typing(Some(kind)));
        typing.or_else(|_| BehaviourKind::named(name).map(|kind| Self::Behaviour(Some(kind)))).map_err(|_| {
            let names = Kind::all().map(Kind::name).chain(BehaviourKind::ALL.map(BehaviourKind::name));
            refusal!("{}", no_such("model", name, names))
        })
    }

    pub fn best(is_of_behaviour: bool) -> Self {
        if is_of_behaviour { Self::Behaviour(None) } else { Self::Typing(None) }
    }

    pub fn is_of_behaviour(self) -> bool {
        matches!(self, Self::Behaviour(_))
    }

    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Typing(kind) => kind.map(Kind::name),
            Self::Behaviour(kind) => kind.map(BehaviourKind::name),
        }
    }
}
