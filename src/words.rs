//! Small pieces of the sentences that keylab shows.

/// "1 key", "1,204 keys".
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "person") => format!("{} people", grouped(number)),
        (_, "press") => format!("{} presses", grouped(number)),
        (_, "analysis") => format!("{} analyses", grouped(number)),
        _ => format!("{} {noun}s", grouped(number)),
    }
}

/// "12 keys", "300 pointer events", or both. `noun` names the keys.
pub fn amount(keys: usize, pointer_events: usize, noun: &str) -> String {
    let keys = (keys > 0 || pointer_events == 0).then(|| count(keys, noun));
    list(keys.into_iter().chain((pointer_events > 0).then(|| count(pointer_events, "pointer event"))))
}

/// "1,204".
pub fn grouped(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// "a, b and c", cut short after a dozen.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 12;
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > MOST {
        let more = items.split_off(MOST - 1).len();
        items.push(format!("{} more", grouped(more)));
    }
    joined(&items)
}

fn joined(items: &[String]) -> String {
    match items.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => "none".to_owned(),
    }
}

/// " Did you mean `svm`?" when a choice is spelled much like `given`, else nothing.
pub fn did_you_mean<'a>(given: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let likeness = |choice: &str| strsim::jaro_winkler(&given.to_lowercase(), &choice.to_lowercase());
    let nearest = choices.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    nearest
        .filter(|choice| likeness(choice) > 0.8)
        .map(|choice| format!(" Did you mean `{choice}`?"))
        .unwrap_or_default()
}

/// Why `given` names no `thing`, with every name that does.
pub fn no_such<'a>(thing: &str, given: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<String> = names.into_iter().map(String::from).collect();
    let hint = did_you_mean(given, names.iter().map(String::as_str));
    format!("There is no {thing} called `{given}`.{hint} They are {}.", joined(&names))
}

/// "m:ss", or "h:mm:ss" from an hour up.
pub fn clock(seconds: f64) -> String {
    let whole = seconds.abs() as u64;
    let sign = if seconds <= -1.0 { "−" } else { "" };
    match whole / 3600 {
        0 => format!("{sign}{}:{:02}", whole / 60, whole % 60),
        hours => format!("{sign}{hours}:{:02}:{:02}", whole / 60 % 60, whole % 60),
    }
}

/// A statistic to the given number of decimals, or a dash where it is undefined.
pub fn figure(value: Option<f64>, decimals: usize) -> String {
    value.filter(|value| value.is_finite()).map_or_else(|| "–".to_owned(), |value| format!("{value:.decimals$}"))
}

/// A share as "4.6%", or a dash where it is undefined. Nearly all never reads as all.
pub fn percent(share: Option<f64>) -> String {
    share.map_or_else(
        || figure(None, 0),
        |share| format!("{:.1}%", if (0.999..1.0).contains(&share) { 99.9 } else { 100.0 * share }),
    )
}

/// Whether two names differ in letter case at most.
pub fn same_name(a: &str, b: &str) -> bool {
    a == b || a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// "0.81 to 0.93", or a dash where there is no interval.
pub fn interval(low: Option<f64>, high: Option<f64>, decimals: usize) -> String {
    low.zip(high).map_or_else(|| figure(None, decimals), |(low, high)| format!("{low:.decimals$} to {high:.decimals$}"))
}

/// Numbers with a true minus sign, and none on a zero.
pub fn minus(numbers: String) -> String {
    let signed = |word: &str| match word.strip_prefix('-') {
        Some(size) if size.contains(|digit| matches!(digit, '1'..='9')) => format!("−{size}"),
        Some(zero) => zero.to_owned(),
        None => word.to_owned(),
    };
    numbers.split(' ').map(signed).collect::<Vec<_>>().join(" ")
}

pub fn capitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

pub fn uncapitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_lowercase).chain(text.chars().skip(1)).collect()
}

/// Seconds from what [`clock`] writes, or from a plain number of them.
pub fn read_clock(text: &str) -> Option<f64> {
    let parts: Vec<f64> =
        text.split(':').map(|part| part.trim().replace(',', ".").parse().ok()).collect::<Option<_>>()?;
    let is_sound =
        parts.len() <= 3 && parts[0] < 1e9 && parts[0] >= 0.0 && parts[1..].iter().all(|it| (0.0..60.0).contains(it));
    is_sound.then(|| parts.iter().fold(0.0, |seconds, part| 60.0 * seconds + part))
}
