//! Whom to enrol, on what, and with which model.

use eframe::egui::{CollapsingHeader, ComboBox, Ui};

use super::Guard;
use crate::behaviour::BehaviourKind;
use crate::guard::Wanted;
use crate::identity::Kind;
use crate::timing::{ParticipantId, Privacy};
use crate::ui::dialog::Dialog;
use crate::ui::purpose::Purpose;
use crate::ui::widgets::{Tone, button, choice, clicked_if, muted, primary, text_field};
use crate::ui::workspace::Workspace;
use crate::ui::{Action, icons};
use crate::workflow::{self, Material};

const MOST_LISTED: usize = 200;

#[derive(Default)]
pub struct EnrolmentForm {
    id: String,
    is_of_behaviour: bool,
    /// The model to train. Without one, the best that the project allows.
    kind: Option<&'static str>,
}

impl EnrolmentForm {
    /// A file or a session says for itself which kind of profile it is for.
    pub(super) fn wanted(&self, material: &Material) -> Option<Wanted> {
        let named = self.kind.and_then(|name| Wanted::named(name).ok());
        named.or(matches!(material, Material::Again).then(|| Wanted::best(self.is_of_behaviour)))
    }
}

pub fn show(ui: &mut Ui, workspace: &mut Workspace, actions: &mut Vec<Action>) {
    let (form, project, listing) = (&mut workspace.guard.form, &workspace.project, &workspace.listing);
    text_field(ui, "Person to enrol", &mut form.id, "An id, such as P01");
    if listing.people > 0 {
        let menu = ComboBox::from_id_salt("people").selected_text("Or choose from the project").show_ui(ui, |ui| {
            for person in listing.catalogue.participants.iter().take(MOST_LISTED) {
                ui.selectable_value(&mut form.id, person.id.to_string(), person.id.as_str());
            }
        });
        menu.response.accessible_name("People in the project");
    }
    choice(ui, &mut form.is_of_behaviour, [(false, "Typing"), (true, "Keys and pointer")]);
    let (id, is_of_behaviour, privacy) =
        (form.id.parse::<ParticipantId>().ok(), form.is_of_behaviour, project.settings.privacy);
    let needed = Privacy::with(true, privacy.keeps_pairs(), privacy.keeps_pointer() || is_of_behaviour);
    let [start, need, opt_in] = if is_of_behaviour {
        [
            "Enrol by working (10 minutes)",
            "That needs the pointer's moves, clicks and scrolling, with holds and key classes. This project does not record them.",
            "Record the pointer too",
        ]
    } else {
        [
            "Enrol by typing (5 minutes)",
            "That needs how long keys are held, and their classes, which reveal word lengths. This project records press times only.",
            "Record holds and classes too",
        ]
    };
    if clicked_if(ui, id.is_some() && privacy == needed, |ui| primary(ui, icons::KEYBOARD, start)) {
        let plan = id
            .clone()
            .map(|id| workflow::enrolment_plan(project, &listing.catalogue, id, Wanted::best(is_of_behaviour)));
        actions.extend(plan.map(|plan| {
            plan.map_or_else(|error| Action::Tell(Tone::Danger, error.to_string()), |it| Action::Check(Box::new(it)))
        }));
    }
    if privacy != needed {
        muted(ui, need);
        actions.extend(button(ui, "", opt_in).clicked().then_some(Action::SetPrivacy(needed)));
    }
    let sessions = id.as_ref().map_or(&[][..], |id| listing.catalogue.sessions_of(id));
    let has_sessions =
        sessions.iter().any(|it| if is_of_behaviour { it.file.pointer_events > 0 } else { it.file.has_classes });
    let has_profile = listing
        .profiles
        .iter()
        .any(|it| Some(&it.participant) == id.as_ref() && it.is_of_behaviour() == is_of_behaviour);
    if clicked_if(ui, has_sessions, |ui| {
        button(ui, icons::REPEAT, if has_profile { "Train again" } else { "Enrol from their sessions" })
    }) {
        actions.extend(id.clone().map(|id| Action::Guard(Guard::Enrol(id, Material::Again))));
    }
    if clicked_if(ui, id.is_some(), |ui| button(ui, icons::IMPORT, "Enrol from a file…")) {
        actions.extend(id.map(|id| Dialog::path(Purpose::Enrol(id), "".as_ref())));
    }
    let kinds: Vec<(&str, &str)> = match is_of_behaviour {
        true => BehaviourKind::ALL.map(|kind| (kind.name(), kind.summary())).into(),
        false => Kind::all().map(|kind| (kind.name(), kind.summary())).collect(),
    };
    form.kind.take_if(|chosen| kinds.iter().all(|kind| kind.0 != *chosen));
    CollapsingHeader::new(format!("Model: {}", form.kind.unwrap_or("automatic"))).id_salt("model").show_unindented(
        ui,
        |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.radio_value(&mut form.kind, None, "Automatic").on_hover_text(format!(
                "{}, or {} where the project has too few other people.",
                kinds[0].0, kinds[1].0
            ));
            kinds.iter().for_each(|&(name, summary)| {
                _ = ui.radio_value(&mut form.kind, Some(name), name).on_hover_text(summary)
            });
        },
    );
}
