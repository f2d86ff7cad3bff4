//! How well passages were copied, as one number that tells nothing of the text.

/// Edits over length, summed over the passages of one block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CopyTally {
    edits: usize,
    length: usize,
}

impl CopyTally {
    /// Whether the copy has reached the end of the passage, errors and all.
    pub fn is_finished(passage: &str, typed: &str) -> bool {
        let (length, typed_length) = (passage.chars().count(), typed.chars().count());
        let nearly_there = 10 * typed_length >= 9 * length;
        let last_word = passage.split_whitespace().next_back().unwrap_or(passage);
        (nearly_there && (typed.ends_with(last_word) || typed.ends_with('\n'))) || 5 * typed_length >= 6 * length
    }

    pub fn add_finished(&mut self, passage: &str, typed: &str) {
        let typed = typed.trim();
        self.add(strsim::levenshtein(passage, typed), passage.chars().count(), typed);
    }

    /// For a passage that time cut short: it is judged against the beginning that it matches best.
    pub fn add_unfinished(&mut self, passage: &str, typed: &str) {
        let (typed, letters): (&str, Vec<char>) = (typed.trim(), passage.chars().collect());
        let mut edits: Vec<usize> = (0..=letters.len()).collect();
        for (row, key) in typed.chars().enumerate() {
            let mut diagonal = std::mem::replace(&mut edits[0], row + 1);
            for (column, &letter) in letters.iter().enumerate() {
                let best = (diagonal + usize::from(letter != key)).min(edits[column] + 1).min(edits[column + 1] + 1);
                diagonal = std::mem::replace(&mut edits[column + 1], best);
            }
        }
        if let Some((reached, &edits)) = edits.iter().enumerate().min_by_key(|(_, edits)| **edits) {
            self.add(edits, reached, typed);
        }
    }

    fn add(&mut self, edits: usize, passage_length: usize, typed: &str) {
        self.edits += edits;
        self.length += passage_length.max(typed.chars().count());
    }

    pub fn error(&self) -> Option<f64> {
        (self.length > 0).then(|| self.edits as f64 / self.length as f64)
    }
}
