//! A protocol as RON, with each mistake traced to its line.

use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use ron::value::RawValue;
use serde::Deserialize;

use super::{Mistake, Protocol};

const EXTENSIONS: Extensions = Extensions::IMPLICIT_SOME.union(Extensions::UNWRAP_VARIANT_NEWTYPES);

/// The steps as slices of the source, which tell where each one stands.
#[derive(Deserialize)]
#[serde(rename = "Protocol")]
struct Outline<'a> {
    #[serde(borrow)]
    steps: Vec<&'a RawValue>,
}

fn options() -> ron::Options {
    ron::Options::default().with_default_extension(EXTENSIONS)
}

impl Protocol {
    pub const LARGEST_FILE_BYTES: usize = 1 << 20;

    /// Reads a protocol that is fit to run.
    pub fn from_ron(text: &str) -> Result<Self, Vec<Mistake>> {
        let protocol = Self::draft_from_ron(text).map_err(|mistake| vec![mistake])?;
        let mistakes = protocol.mistakes_in(text);
        if mistakes.is_empty() { Ok(protocol) } else { Err(mistakes) }
    }

    /// Reads a protocol that may still hold mistakes, for editing.
    pub fn draft_from_ron(text: &str) -> Result<Self, Mistake> {
        if text.len() > Self::LARGEST_FILE_BYTES {
            return Err(Mistake { step: None, line: None, cause: "A protocol is at most 1 MB long.".to_owned() });
        }
        options().from_str(text).map_err(|error| Mistake {
            step: None,
            line: Some(error.span.end.line),
            cause: format!("{}.", error.code),
        })
    }

    /// Its mistakes, with their lines in the `text` that it was read from.
    pub fn mistakes_in(&self, text: &str) -> Vec<Mistake> {
        let steps = options().from_str::<Outline<'_>>(text).map(|outline| outline.steps).unwrap_or_default();
        let locate = |mistake: Mistake| {
            let offset = match mistake.step {
                Some(step) => steps.get(step).map(|step| step.trim().get_ron().as_ptr().addr() - text.as_ptr().addr()),
                // A mistake in the whole protocol quotes the field or key that it concerns.
                None => mistake
                    .cause
                    .split('`')
                    .nth(1)
                    .and_then(|name| text.find(&format!("\"{name}\"")).or_else(|| text.find(&format!("{name}:")))),
            };
            Mistake { line: offset.map(|offset| 1 + text[..offset].matches('\n').count()), ..mistake }
        };
        self.mistakes().into_iter().map(locate).collect()
    }

    pub fn to_ron(&self) -> String {
        let layout = PrettyConfig::new().depth_limit(2).extensions(EXTENSIONS).new_line("\n");
        ron::ser::to_string_pretty(self, layout).expect("a protocol is plain data") + "\n"
    }
}
