//! Keeping typing that spills onto a new page from answering it.

use eframe::egui::{Event, Key, Ui};

use crate::protocol::Page;

pub fn is_keyboard(event: &Event) -> bool {
    matches!(event, Event::Key { .. } | Event::Text(_) | Event::Ime(_))
}

/// A new page takes keys only after the keyboard has been quiet for a moment.
#[derive(Default)]
pub(super) struct SpillGuard {
    quiet_seconds: f64,
    open_at: f64,
    /// The page came up over another program, where someone who is not looking may type digits and
    /// Enter at any time. It takes no key until it is unlocked on purpose.
    locked: bool,
}

impl SpillGuard {
    pub(super) fn for_page(ui: &Ui, page: Page) -> Self {
        let quiet_seconds = match page {
            Page::Typing { prompt: None, .. } => 0.0,
            Page::Typing { .. } => 0.35,
            _ => 0.7,
        };
        // A button that kept the focus would be pressed by the next space.
        ui.memory_mut(|memory| memory.focused().into_iter().for_each(|id| memory.surrender_focus(id)));
        Self {
            quiet_seconds,
            open_at: ui.input(|input| input.time) + quiet_seconds,
            locked: matches!(page, Page::Form { timed: true, .. }),
        }
    }

    /// Removes the events that must not reach the page, and says whether it is still locked.
    pub(super) fn filter(&mut self, ui: &Ui) -> bool {
        ui.input_mut(|input| {
            // Pasting would be typing without keys, and copying would take the text out of keylab.
            input.events.retain(|event| {
                !matches!(event, Event::Copy | Event::Cut | Event::Paste(_) | Event::MiddleClickPaste { .. })
            });
            if self.locked && (input.pointer.any_pressed() || input.key_pressed(Key::F8)) {
                (self.locked, self.open_at) = (false, input.time);
            }
            if self.locked || input.time < self.open_at {
                if input.events.iter().any(|event| matches!(event, Event::Text(_) | Event::Key { pressed: true, .. })) {
                    self.open_at = input.time + self.quiet_seconds;
                }
                input.events.retain(|event| !is_keyboard(event));
            }
        });
        self.locked
    }
}
