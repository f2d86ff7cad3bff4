//! Descriptive statistics. An undefined value is `None`, never 0.

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// The sample standard deviation, which divides by n − 1.
pub fn sample_sd(values: &[f64]) -> Option<f64> {
    let mean = mean(values).filter(|_| values.len() > 1)?;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    Some((squares / (values.len() - 1) as f64).sqrt())
}

/// Interpolates linearly at index q(n − 1). Reorders `values`.
pub fn quantile(values: &mut [f64], q: f64) -> Option<f64> {
    let position = q * values.len().checked_sub(1)? as f64;
    let (_, &mut below, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let next = above.iter().copied().reduce(f64::min).unwrap_or(below);
    Some(below + position.fract() * (next - below))
}

pub fn median(values: &mut [f64]) -> Option<f64> {
    quantile(values, 0.5)
}

/// At most `limit` indices below `len`, evenly spread and in order.
pub fn spread(len: usize, limit: usize) -> impl ExactSizeIterator<Item = usize> {
    let count = len.min(limit);
    (0..count).map(move |index| index * len / count)
}
