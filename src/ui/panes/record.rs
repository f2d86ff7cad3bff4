//! Setting up a recording: who, what, and on which screen.

use eframe::egui::{CollapsingHeader, Context, DragValue, Key, Ui};

use super::record_check::CheckPage;
use crate::platform::hook_obstacle;
use crate::protocol::Protocol;
use crate::store::{Participant, Project};
use crate::timing::ParticipantId;
use crate::ui::dialog::Dialog;
use crate::ui::layout::{SideCard, header, scrolling};
use crate::ui::purpose::Purpose;
use crate::ui::run::Screen;
use crate::ui::widgets::{
    Tone, banner, button, card, choice, clicked_if, muted, number_field, primary, privacy_choice, remark, section,
    strong, text_field,
};
use crate::ui::workspace::{SavedDetector, Workspace};
use crate::ui::{Action, Environment, icons};
use crate::words::{count, list};
use crate::workflow::{Devices, RunPlan, order_tally};

#[derive(Clone, Debug, Default, PartialEq)]
enum Activity {
    #[default]
    InThisWindow,
    InOtherPrograms,
    Protocol(String),
}

#[derive(Default)]
pub struct RecordPane {
    id: String,
    group: String,
    condition: String,
    /// Set where the experimenter overrides the number that the id would get.
    number: Option<u32>,
    activity: Activity,
    second_screen: bool,
    /// Set once the experimenter has chosen a saved detector for the gauge, or none.
    gauge: Option<Option<String>>,
    check: Option<CheckPage>,
    /// The id field has been offered the keyboard once.
    greeted: bool,
    /// Enter was pressed in the id field.
    submitted: bool,
}

impl RecordPane {
    pub fn choose_protocol(&mut self, name: String) {
        self.activity = Activity::Protocol(name);
    }

    /// The saved detector whose gauge a run shows. Unless one is chosen, it is one that the recording can feed.
    pub fn gauge<'a>(&self, workspace: &'a Workspace) -> Option<&'a SavedDetector> {
        let (mut all, has_classes) =
            (workspace.listing.detectors.iter(), workspace.project.settings.privacy.keeps_holds());
        match &self.gauge {
            Some(chosen) => all.find(|it| Some(&it.name) == chosen.as_ref()),
            None => all.max_by_key(|it| it.needs_classes == has_classes),
        }
    }

    pub fn start_check(
        &mut self,
        context: &Context,
        project: &Project,
        devices: &Devices,
        plan: RunPlan,
        screen: Screen,
    ) {
        self.check = Some(CheckPage::start(context, project, devices, plan, screen));
    }

    /// Nothing listens to the keyboard once the check is left.
    pub fn stop_check(&mut self) {
        self.check = None;
    }

    fn screen(&self) -> Screen {
        match self.activity {
            Activity::Protocol(_) if self.second_screen => Screen::Second,
            Activity::Protocol(_) => Screen::Shared,
            Activity::InThisWindow | Activity::InOtherPrograms => Screen::Experimenter,
        }
    }

    /// The run as it is set up, or why it cannot start.
    fn plan(&self, workspace: &Workspace) -> Result<RunPlan, String> {
        let id: ParticipantId = self
            .id
            .parse()
            .map_err(|error: crate::Error| if self.id.trim().is_empty() { String::new() } else { error.to_string() })?;
        let mut plan = RunPlan::new(
            &workspace.listing.catalogue,
            id,
            self.protocol(workspace)?,
            workspace.project.settings.privacy,
        );
        if let Activity::Protocol(_) = self.activity {
            let number = self.number.unwrap_or(plan.number);
            plan = plan.numbered(number);
        }
        plan.participant.group =
            Some(self.group.trim().to_owned()).filter(|group| !group.is_empty()).or(plan.participant.group);
        Ok(plan)
    }

    fn protocol(&self, workspace: &Workspace) -> Result<Protocol, String> {
        match &self.activity {
            Activity::InThisWindow => Ok(Protocol::free_typing(&self.condition)),
            Activity::InOtherPrograms => Ok(Protocol::system_wide(&self.condition)),
            Activity::Protocol(name) => {
                let file = workspace
                    .listing
                    .protocols
                    .iter()
                    .find(|file| file.name == *name)
                    .ok_or("That protocol is gone. Choose another.")?;
                file.checked().cloned().map_err(|error| error.to_string())
            }
        }
    }
}

pub fn show(ui: &mut Ui, workspace: &mut Workspace, environment: &Environment, actions: &mut Vec<Action>) {
    let mut pane = std::mem::take(&mut workspace.record);
    if let Some(check) = &mut pane.check {
        if !check.show(ui, actions) {
            pane.stop_check();
        }
    } else {
        set_up(ui, &mut pane, workspace, environment, actions);
    }
    workspace.record = pane;
}

fn set_up(
    ui: &mut Ui,
    pane: &mut RecordPane,
    workspace: &Workspace,
    environment: &Environment,
    actions: &mut Vec<Action>,
) {
    let (catalogue, privacy) = (&workspace.listing.catalogue, workspace.project.settings.privacy);
    let (plan, protocol, screen) = (pane.plan(workspace), pane.protocol(workspace), pane.screen());
    let (is_protocol, context) = (screen != Screen::Experimenter, ui.ctx().clone());
    let check = |pane: &mut RecordPane, plan: &RunPlan, screen: Screen| {
        pane.start_check(&context, &workspace.project, &environment.devices, plan.clone(), screen)
    };
    header(ui, "Record", |ui| {
        let is_direct = pane.activity == Activity::InThisWindow;
        let start = ui
            .add_enabled_ui(plan.is_ok(), |ui| {
                primary(ui, icons::RECORD, if is_direct { "Start recording" } else { "Check and start" })
            })
            .inner;
        if let (true, Ok(plan)) = (
            start.on_disabled_hover_text("Name the participant first.").clicked() | std::mem::take(&mut pane.submitted),
            &plan,
        ) {
            if is_direct {
                actions.push(Action::Start(Box::new(plan.clone()), screen))
            } else {
                check(pane, plan, screen)
            }
        }
        if let (true, Ok(protocol)) = (is_protocol, &protocol)
            && button(ui, icons::PLAY, "Rehearse")
                .on_hover_text("Runs it with short steps, and keeps it out of analyses.")
                .clicked()
        {
            let number = plan.as_ref().map_or(1, |plan| plan.number);
            actions.push(Action::Start(Box::new(RunPlan::rehearsal(catalogue, protocol, number, privacy)), screen));
        }
    });
    SideCard { title: "Who and what", width: 330.0, folds: false }
        .show(ui, |ui| form(ui, pane, workspace, plan.as_ref().ok()));
    scrolling(ui, "record details", |ui| {
        let obstacle = protocol.as_ref().ok().filter(|protocol| protocol.needs_hook()).and(hook_obstacle());
        let problem = protocol
            .as_ref()
            .err()
            .or(plan.as_ref().err())
            .map(String::as_str)
            .filter(|problem| !problem.is_empty())
            .or(obstacle);
        if let Some(problem) = problem {
            banner(ui, Tone::Danger, |ui| remark(ui, Tone::Danger, problem));
        }
        let last_cut_off = || {
            catalogue
                .sessions
                .iter()
                .filter(|entry| entry.file.interrupted || entry.file.ended_early())
                .find_map(|entry| RunPlan::resume(catalogue, &entry.participant, privacy))
        };
        if let Some(resumed) = plan
            .as_ref()
            .map_or_else(|_| last_cut_off(), |plan| RunPlan::resume(catalogue, &plan.participant.id, privacy))
        {
            let steps = resumed.protocol.plan(resumed.number);
            banner(ui, Tone::Caution, |ui| {
                let (id, name, step) = (&resumed.participant.id, &resumed.protocol.name, resumed.start.step);
                remark(
                    ui,
                    Tone::Caution,
                    &format!(
                        "{id} stopped in {name} at step {} of {} ({}).",
                        step + 1,
                        steps.len(),
                        steps[step].title()
                    ),
                );
                if button(ui, icons::PLAY, "Resume from there").clicked() {
                    let screen = if pane.second_screen { Screen::Second } else { Screen::Shared };
                    check(pane, &resumed, screen);
                }
            });
        }
        card(ui, |ui| match (&pane.activity, &protocol) {
            (Activity::Protocol(_), Ok(protocol)) => {
                describe_protocol(ui, protocol, plan.as_ref().ok(), workspace, actions)
            }
            (Activity::InOtherPrograms, _) => {
                ui.label(strong("Typing in other programs"));
                muted(
                    ui,
                    "keylab times the keys pressed anywhere on this computer, but in its own window, until you stop it. The trace shows here as it comes.",
                );
            }
            _ => {
                ui.label(strong("Free typing in this window"));
                muted(
                    ui,
                    "Type into a box and watch the intervals and the seven rhythm features. Nothing outside this window is kept. For a study with consent, tasks and ratings, choose a protocol.",
                );
            }
        });
        ui.add_space(6.0);
        card(ui, |ui| {
            ui.label(strong("What this project's recordings keep"));
            let mut chosen = privacy;
            privacy_choice(ui, &mut chosen);
            actions.extend((chosen != privacy).then_some(Action::SetPrivacy(chosen)));
        });
    });
}

fn form(ui: &mut Ui, pane: &mut RecordPane, workspace: &Workspace, plan: Option<&RunPlan>) {
    let catalogue = &workspace.listing.catalogue;
    let field = text_field(ui, "Participant", &mut pane.id, "An id, such as P01");
    if !std::mem::replace(&mut pane.greeted, true) {
        field.request_focus();
    }
    pane.submitted = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if field.changed() {
        pane.number = None;
    }
    match plan {
        Some(plan) if !catalogue.sessions_of(&plan.participant.id).is_empty() => {
            let id = &plan.participant.id;
            muted(ui, format!("{id} has {}. This adds another.", count(catalogue.sessions_of(id).len(), "session")))
        }
        Some(_) => muted(ui, "A new participant."),
        None => muted(ui, "Use a code, not a name."),
    };
    let known_group = plan.and_then(|plan| catalogue.participant(&plan.participant.id)?.group.as_deref());
    text_field(ui, "Group", &mut pane.group, known_group.unwrap_or("Optional"));

    section(ui, "What to run");
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.radio_value(&mut pane.activity, Activity::InThisWindow, "Free typing in this window");
    ui.radio_value(&mut pane.activity, Activity::InOtherPrograms, "Typing in other programs");
    for file in &workspace.listing.protocols {
        ui.radio_value(&mut pane.activity, Activity::Protocol(file.name.clone()), format!("Protocol: {}", file.name));
    }
    ui.spacing_mut().item_spacing.y = 6.0;
    if let Activity::Protocol(_) = pane.activity {
        section(ui, "The participant's page is on");
        choice(ui, &mut pane.second_screen, [(false, "This monitor"), (true, "A second monitor")]);
        if let Some(plan) = plan {
            let mut number = plan.number;
            let field = number_field(ui, "Participant number", DragValue::new(&mut number).range(1..=100_000));
            if field.on_hover_text("It sets the order of parts and passages. Give a replacement the number of the person whom they replace.").changed() {
                pane.number = Some(number);
            }
            let shares_it = |other: &&Participant| other.number == Some(number) && other.id != plan.participant.id;
            if let Some(other) = catalogue.participants.iter().find(shares_it) {
                remark(ui, Tone::Info, &format!("{} has this number too.", other.id));
            }
        }
    } else {
        text_field(ui, "Condition", &mut pane.condition, "Optional, such as rest or load");
    }
    section(ui, "Load gauge");
    if workspace.listing.detectors.is_empty() {
        muted(ui, "Save a detector in Compare, and its gauge shows here while you record.");
    } else {
        let detector = pane.gauge(workspace);
        let before = detector.map(|it| it.name.as_str());
        let (mut chosen, names) =
            (before, workspace.listing.detectors.iter().map(|it| (Some(it.name.as_str()), it.name.as_str())));
        choice(ui, &mut chosen, [(None, "None")].into_iter().chain(names));
        if chosen != before {
            pane.gauge = Some(chosen.map(str::to_owned));
        }
        match detector {
            Some(it) if it.needs_classes && !workspace.project.settings.privacy.keeps_holds() => remark(
                ui,
                Tone::Caution,
                "It needs key classes. Choose “Also holds and key classes” for this project, or there will be no gauge.",
            ),
            Some(it) => _ = muted(ui, &it.description),
            None => {}
        }
    }
}

fn describe_protocol(
    ui: &mut Ui,
    protocol: &Protocol,
    plan: Option<&RunPlan>,
    workspace: &Workspace,
    actions: &mut Vec<Action>,
) {
    ui.label(strong(&protocol.name));
    muted(ui, &protocol.description);
    let number = plan.map_or_else(|| workspace.listing.catalogue.free_number(), |plan| plan.number);
    super::step_list::overview(ui, &protocol.plan(number), None);
    if protocol.order_count() > 1 {
        CollapsingHeader::new(format!("Number {number} gets: {}", protocol.order(number).join(" → ")))
            .id_salt("tally")
            .default_open(true)
            .show(ui, |ui| {
                for (order, people) in order_tally(&workspace.listing.catalogue, protocol) {
                    let who = if people.is_empty() { String::new() } else { format!(" ({})", list(&people)) };
                    muted(ui, format!("{order}: {}{who}", count(people.len(), "person")));
                }
            });
    }
    if protocol.needs_hook()
        && clicked_if(ui, plan.is_some(), |ui| button(ui, icons::PACK, "Prepare for the participant's own computer…"))
    {
        actions.extend(plan.map(|plan| {
            let folder = workspace.project.root().with_file_name(format!(
                "{}-{}",
                workspace.project.settings.name,
                plan.participant.id.as_str().replace(|letter: char| !letter.is_alphanumeric(), "-")
            ));
            Dialog::path(Purpose::FieldKit(plan.participant.clone(), Box::new(protocol.clone())), &folder)
        }));
    }
}
