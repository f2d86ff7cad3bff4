//! Asking for a password: to sign in, to disarm, or on the screen that covers a locked keylab.

use eframe::egui::{self, Frame, Id, Key, Modal, RichText, TextEdit, Ui, vec2};

use super::guarding::Protect;
use super::layout::column;
use super::theme::strong_font;
use super::widgets::{Tone, button, card, clicked_if, list_row, muted, primary, remark, section, text_field};
use super::{Action, icons};
use crate::guard::Account;
use crate::timing::ParticipantId;
use crate::words::count;

const WIDTH: f32 = 420.0;
const NOT_A_LOGIN: &str = "The guard adds to your computer's login, and does not replace it. Anyone who can end keylab or change its files can get past it.";

pub enum Reason {
    SignIn(Vec<Account>),
    Disarm,
    Unlock,
}

pub struct PasswordForm {
    pub reason: Reason,
    pub problem: Option<String>,
    id: String,
    /// The password and, for a new account, its repetition.
    typed: [String; 2],
    wants_focus: bool,
}

fn password_field(ui: &mut Ui, name: &str, text: &mut String) -> egui::Response {
    section(ui, name);
    let mut output =
        TextEdit::singleline(text).password(true).margin(vec2(8.0, 5.0)).desired_width(f32::INFINITY).show(ui);
    // Undo would bring a password back.
    output.state.clear_undoer();
    output.state.store(ui.ctx(), output.response.id);
    output.response.response.accessible_name(name)
}

impl PasswordForm {
    pub fn of(reason: Reason, id: ParticipantId) -> Self {
        Self { reason, problem: None, id: id.to_string(), typed: Default::default(), wants_focus: true }
    }

    /// `account` is that of the person who is signed in.
    pub fn show(&mut self, ui: &mut Ui, account: Option<&Account>, actions: &mut Vec<Action>) {
        if matches!(self.reason, Reason::Unlock) {
            ui.add_space(0.22 * ui.available_height());
            return column(ui, WIDTH, |ui| card(ui, |ui| self.contents(ui, account, actions)));
        }
        let modal = Modal::new(Id::unique("password")).frame(Frame::window(ui.style())).show(ui.ctx(), |ui| {
            ui.set_width(WIDTH);
            self.contents(ui, account, actions);
        });
        actions.extend(modal.should_close().then(|| Protect::CloseForm.into()));
    }

    fn choose_account(&mut self, ui: &mut Ui) {
        let Reason::SignIn(accounts) = &self.reason else { return };
        if !accounts.is_empty() {
            section(ui, "Accounts");
        }
        egui::ScrollArea::vertical().max_height(130.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for account in accounts {
                let is_chosen = self.id.parse().ok().as_ref() == Some(&account.id);
                if list_row(ui, is_chosen, account.id.as_str(), if account.is_armed { "armed" } else { "" }).clicked() {
                    (self.id, self.wants_focus, self.problem) = (account.id.to_string(), true, None);
                }
            }
        });
        text_field(ui, "Person", &mut self.id, "An id. A new one makes an account");
    }

    fn contents(&mut self, ui: &mut Ui, signed_in: Option<&Account>, actions: &mut Vec<Action>) {
        let (title, advice) = match self.reason {
            Reason::SignIn(_) => ("Sign in".to_owned(), NOT_A_LOGIN.to_owned()),
            Reason::Disarm => ("Disarm the guard".to_owned(), format!("That needs the password of {}.", self.id)),
            Reason::Unlock => (
                format!("{}  keylab is locked", icons::GUARD),
                format!(
                    "The keys and the pointer did not look like {}'s, or could no longer be heard. Their password opens it.",
                    self.id
                ),
            ),
        };
        ui.label(RichText::new(title).font(strong_font(17.0)));
        muted(ui, advice);
        self.choose_account(ui);
        let id: Option<ParticipantId> = self.id.parse().ok();
        let (account, verb) = match &self.reason {
            Reason::SignIn(all) => all
                .iter()
                .find(|it| Some(&it.id) == id.as_ref())
                .map_or((None, "Create the account"), |it| (Some(it), "Sign in")),
            Reason::Disarm => (signed_in, "Disarm"),
            Reason::Unlock => (signed_in, "Unlock"),
        };
        let [password, again] = &mut self.typed;
        let first = password_field(ui, "Password", password);
        let last = if account.is_none() { password_field(ui, "Password again", again) } else { first.clone() };
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            first.request_focus();
        }
        let wait = account.map_or(0, |account| account.seconds_to_wait(jiff::Timestamp::now()));
        let waiting = (wait > 0).then(|| format!("Try again in {}.", count(wait as usize, "second")));
        waiting.iter().for_each(|_| ui.ctx().request_repaint_after_secs(0.5));
        let problems: Vec<&str> = self.problem.iter().chain(&waiting).map(String::as_str).collect();
        if !problems.is_empty() {
            remark(ui, Tone::Danger, &problems.join(" "));
        }
        let is_ready = id.is_some() && wait == 0 && !password.is_empty();
        let is_entered = last.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        ui.add_space(8.0);
        let row = ui.horizontal(|ui| {
            let is_clicked = clicked_if(ui, is_ready, |ui| primary(ui, "", verb));
            actions.extend(
                (!matches!(self.reason, Reason::Unlock) && button(ui, "", "Cancel").clicked())
                    .then(|| Protect::CloseForm.into()),
            );
            is_clicked
        });
        self.wants_focus |= row.inner || is_entered;
        if let Some(id) = id.filter(|_| row.inner || (is_entered && is_ready)) {
            let [password, again] = std::mem::take(&mut self.typed);
            let differs = account.is_none() && password != again;
            self.problem = differs.then(|| "The two passwords differ.".to_owned());
            actions.extend((!differs).then(|| Protect::Password(id, password).into()));
        }
    }
}
