//! What the participant sees: one calm page with one thing to do, and no scores or traces.
//!
//! Every word comes from the protocol. Invariant: typed text lives in [`TypingBox`] alone, in memory.

mod clicking;
mod everyday;
mod keyboard;
mod layout;
mod questionnaire;
mod reading;
mod sleepiness;
mod tlx;
mod typing;

use eframe::egui::Ui;

use super::Action;
use crate::protocol::{Input, Page, Phrase, Protocol, Step, View};
use crate::timing::{Instrument, Privacy};
pub use everyday::erase_buttons;
use keyboard::SpillGuard;
pub use keyboard::is_keyboard;
pub use layout::{footer, page};
pub use typing::TypingBox;

/// The moment of a run that a page shows.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub protocol: &'a Protocol,
    /// Missing once the run is over.
    pub step: Option<&'a Step>,
    pub view: &'a View,
    pub privacy: Privacy,
}

/// What has been filled in on the current page. A new page starts blank.
#[derive(Default)]
struct Draft {
    replies: Vec<Option<String>>,
    tlx: tlx::TlxDraft,
    sleepiness: Option<u8>,
    number: String,
    target: super::target::Target,
}

#[derive(Default)]
pub struct ParticipantPage {
    pub typing: TypingBox,
    serial: Option<u64>,
    draft: Draft,
    guard: SpillGuard,
}

impl ParticipantPage {
    /// Gives what the participant did, each with the serial of the page that it answers.
    pub fn show(&mut self, ui: &mut Ui, scene: Scene<'_>, actions: &mut Vec<Action>) -> Vec<(Option<u64>, Input)> {
        let Scene { protocol, view, .. } = scene;
        if self.serial.replace(view.serial) != Some(view.serial) {
            self.draft = Draft::default();
            self.guard = SpillGuard::for_page(ui, view.page);
        }
        let keyboard_is_locked = self.guard.filter(ui);
        let mut inputs = Vec::new();
        let message = |ui: &mut Ui, phrase: Phrase| {
            layout::centred(ui, protocol.say(phrase));
            None
        };
        let answer = match (view.page, scene.step) {
            (Page::Everyday, _) => everyday::show(ui, scene, actions),
            (Page::Finished { declined }, _) => message(ui, if declined { Phrase::Declined } else { Phrase::Finished }),
            _ if view.paused => message(ui, Phrase::Paused),
            (Page::Totals, _) | (_, None) => message(ui, Phrase::WaitForExperimenter),
            (Page::Clicking(done), Some(&Step::Clicking { targets })) => {
                clicking::show(ui, scene, (done, targets), &mut self.draft.target)
            }
            (Page::Clicking(_), _) => None,
            (Page::Typing { prompt: Some(prompt), .. }, _) => {
                typing::number_prompt(ui, protocol, prompt, &mut self.draft.number)
            }
            (Page::Typing { .. }, _) => {
                inputs.extend(self.typing.show_task(ui, scene).map(|input| (None, input)));
                None
            }
            (Page::Form { instrument, ask_pairs, timed }, _) => {
                let form = layout::Form { protocol, timed, keyboard_is_locked };
                match instrument {
                    Instrument::Tlx => self.draft.tlx.show(ui, form, ask_pairs),
                    Instrument::Sleepiness => sleepiness::show(ui, form, &mut self.draft.sleepiness),
                }
            }
            (Page::Reading, Some(Step::Questionnaire { questions })) => {
                questionnaire::show(ui, protocol, questions, &mut self.draft.replies)
            }
            (Page::Reading, Some(step)) => reading::show(ui, scene, step),
        };
        inputs.extend(answer.map(|input| (Some(view.serial), input)));
        inputs
    }
}
