//! A person's keys in the order typed, and windows on them.

use std::ops::Range;

use crate::features::Stroke;
use crate::timing::{IntervalRule, Intervals, Keystroke, Micros, Recording, Session};

/// Some corpora have a session for each sentence. Windows run on across sessions that are shorter than this.
const SHORT_SESSION_KEYS: usize = 200;

/// All of one person's usable keys, across their sessions.
pub struct Typing {
    pub sessions: Vec<Session>,
    /// Of every key that no exclusion touches.
    strokes: Vec<Stroke>,
    pieces: Vec<Piece>,
    /// The strokes that a window may run across.
    runs: Vec<Range<usize>>,
}

/// Keys in a row of one session.
struct Piece {
    session: usize,
    keys: Range<usize>,
    first_stroke: usize,
}

/// Keys in a row. It may run on across blocks and short sessions, but not across exclusions.
#[derive(Clone, Debug)]
pub struct KeyWindow {
    /// Its first key's place among all of the person's.
    pub first: usize,
    /// The session that it starts in, with its keys there.
    pub session: usize,
    pub keys: Range<usize>,
    pub span_us: (Micros, Micros),
    pub strokes: Vec<Stroke>,
}

impl Typing {
    /// Sessions without holds and classes give no keys.
    pub fn of(sessions: Vec<Session>) -> Self {
        Self::from(sessions, Recording::has_holds_and_classes, &IntervalRule::default())
    }

    /// Every key, whatever was recorded of it, and every pause.
    pub fn unabridged(sessions: Vec<Session>) -> Self {
        Self::from(sessions, |_| true, &IntervalRule::UNABRIDGED)
    }

    fn from(sessions: Vec<Session>, is_usable: fn(&Recording) -> bool, rule: &IntervalRule) -> Self {
        let (mut strokes, mut pieces, mut runs) = (Vec::new(), Vec::new(), Vec::<Range<usize>>::new());
        let mut follows_short = false;
        for (place, session) in sessions.iter().enumerate().filter(|(_, it)| is_usable(&it.recording)) {
            let (all, intervals) = (&session.recording.keys, Intervals::of(&session.recording, rule));
            let (is_kept, mut start) = (|key: &Keystroke| session.keeps((key.press_us, key.press_us)), 0);
            for run in all.chunk_by(|a, b| is_kept(a) == is_kept(b)) {
                let (keys, first_stroke) = (start..start + run.len(), strokes.len());
                let is_short = is_kept(&run[0]) && run.len() == all.len() && run.len() < SHORT_SESSION_KEYS;
                start = keys.end;
                if is_kept(&run[0]) {
                    strokes.extend(Stroke::of(all, &intervals, keys.clone()));
                    let joined = runs.pop_if(|_| follows_short && is_short);
                    runs.push(joined.map_or(first_stroke, |run| run.start)..strokes.len());
                    pieces.push(Piece { session: place, keys, first_stroke });
                }
                follows_short = is_short;
            }
        }
        Self { sessions, strokes, pieces, runs }
    }

    pub fn keys(&self) -> usize {
        self.strokes.len()
    }

    pub fn strokes(&self) -> &[Stroke] {
        &self.strokes
    }

    /// Every session's keys, end to end, each on its own clock.
    pub fn keystrokes(&self) -> Vec<Keystroke> {
        self.pieces.iter().flat_map(|it| &self.sessions[it.session].recording.keys[it.keys.clone()]).copied().collect()
    }

    /// How many of its keys come before this one.
    pub fn keys_before(&self, session: usize, key: usize) -> usize {
        let next = self.pieces.iter().find(|piece| (piece.session, piece.keys.end) > (session, key));
        next.map_or(self.keys(), |piece| {
            piece.first_stroke + if piece.session == session { key.saturating_sub(piece.keys.start) } else { 0 }
        })
    }

    /// Where the windows start that lie wholly in `part`. Both count keys from the person's first.
    pub fn starts(&self, part: Range<usize>, size: usize, stride: usize) -> impl Iterator<Item = usize> {
        self.runs.iter().flat_map(move |run| {
            (run.start.max(part.start)..(run.end.min(part.end) + 1).saturating_sub(size)).step_by(stride)
        })
    }

    pub fn windows(&self, part: Range<usize>, size: usize, stride: usize) -> Vec<KeyWindow> {
        self.starts(part, size, stride).map(|first| self.window(first, size)).collect()
    }

    pub fn window(&self, first: usize, size: usize) -> KeyWindow {
        let piece = &self.pieces[self.pieces.partition_point(|piece| piece.first_stroke <= first) - 1];
        let start = piece.keys.start + first - piece.first_stroke;
        let (keys, all) = (start..piece.keys.end.min(start + size), &self.sessions[piece.session].recording.keys);
        let strokes = Stroke::alone(&self.strokes[first..first + size]);
        let span_us = (all[keys.start].press_us, all[keys.end - 1].press_us);
        KeyWindow { first, session: piece.session, keys, span_us, strokes }
    }
}
