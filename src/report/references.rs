//! The works that a report can cite.

use std::collections::BTreeSet;

/// How the text names a work, and its entry among the references.
pub(super) type Work = (&'static str, &'static str);

pub(super) const TLX: Work = (
    "Hart & Staveland, 1988",
    "Hart, S. G., & Staveland, L. E. (1988). Development of NASA-TLX (Task Load Index): Results of empirical and theoretical research. Advances in Psychology, 52, 139–183.",
);
pub(super) const KSS: Work = (
    "Åkerstedt & Gillberg, 1990",
    "Åkerstedt, T., & Gillberg, M. (1990). Subjective and objective sleepiness in the active individual. International Journal of Neuroscience, 52(1–2), 29–37.",
);
pub(super) const HJORTH: Work = (
    "Hjorth, 1970",
    "Hjorth, B. (1970). EEG analysis based on time domain properties. Electroencephalography and Clinical Neurophysiology, 29(3), 306–310.",
);
pub(super) const FOREST: Work = (
    "Liu et al., 2008",
    "Liu, F. T., Ting, K. M., & Zhou, Z.-H. (2008). Isolation forest. Proceedings of the Eighth IEEE International Conference on Data Mining, 413–422.",
);
pub(super) const SVM: Work = (
    "Schölkopf et al., 2001",
    "Schölkopf, B., Platt, J. C., Shawe-Taylor, J., Smola, A. J., & Williamson, R. C. (2001). Estimating the support of a high-dimensional distribution. Neural Computation, 13(7), 1443–1471.",
);
pub(super) const LOF: Work = (
    "Breunig et al., 2000",
    "Breunig, M. M., Kriegel, H.-P., Ng, R. T., & Sander, J. (2000). LOF: Identifying density-based local outliers. Proceedings of the ACM SIGMOD International Conference on Management of Data, 93–104.",
);
pub(super) const DISTANCES: Work = (
    "Killourhy & Maxion, 2009",
    "Killourhy, K. S., & Maxion, R. A. (2009). Comparing anomaly-detection algorithms for keystroke dynamics. Proceedings of the IEEE/IFIP International Conference on Dependable Systems and Networks, 125–134.",
);
pub(super) const BOOSTING: Work = (
    "Friedman, 2001",
    "Friedman, J. H. (2001). Greedy function approximation: A gradient boosting machine. The Annals of Statistics, 29(5), 1189–1232.",
);
pub(super) const FOLDS: Work = (
    "Nadeau & Bengio, 2003",
    "Nadeau, C., & Bengio, Y. (2003). Inference for the generalization error. Machine Learning, 52, 239–281.",
);
pub(super) const HOLM: Work = (
    "Holm, 1979",
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics, 6(2), 65–70.",
);
pub(super) const PERMUTATION: Work = (
    "Ojala & Garriga, 2010",
    "Ojala, M., & Garriga, G. C. (2010). Permutation tests for studying classifier performance. Journal of Machine Learning Research, 11, 1833–1863.",
);

/// The works cited so far.
#[derive(Default)]
pub(super) struct References(BTreeSet<&'static str>);

impl References {
    /// Gives the name to use in the text.
    pub fn cite(&mut self, (name, entry): Work) -> &'static str {
        self.0.insert(entry);
        name
    }

    pub fn entries(&self) -> Vec<String> {
        let mut entries: Vec<String> = self.0.iter().map(|&entry| entry.to_owned()).collect();
        entries.sort_by_cached_key(|entry| entry.replace('Å', "A"));
        entries
    }
}
