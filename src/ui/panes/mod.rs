//! The panes, one to a file. Each draws its own state, and asks for anything else with an [`Action`].

mod compare;
mod compare_checks;
mod compare_preview;
mod compare_result;
mod compare_settings;
mod explore;
mod explore_projection;
mod field;
mod guard;
mod guard_dashboard;
mod guard_enrolment;
mod guard_scoring;
mod guard_scripts;
mod labels;
mod protocols;
mod record;
mod record_check;
mod session_detail;
mod session_table;
mod sessions;
mod step_editor;
mod step_list;
mod welcome;

use eframe::egui::Ui;

use super::jobs::Jobs;
use super::workspace::Workspace;
use super::{Action, Environment, icons};
pub use compare::ComparePane;
pub use explore::ExplorePane;
pub use field::{FieldPane, show as show_field};
pub use guard::{Guard, GuardPane};
pub use labels::LabelsPane;
pub use protocols::ProtocolsPane;
pub use record::RecordPane;
pub use sessions::SessionsPane;
pub use step_list::overview;
pub use welcome::show as show_welcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Welcome,
    Protocols,
    Record,
    Sessions,
    Labels,
    Explore,
    Compare,
    Guard,
}

impl Pane {
    pub const ALL: [Self; 8] = [
        Self::Welcome,
        Self::Protocols,
        Self::Record,
        Self::Sessions,
        Self::Labels,
        Self::Explore,
        Self::Compare,
        Self::Guard,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Welcome => "Welcome",
            Self::Protocols => "Protocols",
            Self::Record => "Record",
            Self::Sessions => "Sessions",
            Self::Labels => "Labels",
            Self::Explore => "Explore",
            Self::Compare => "Compare",
            Self::Guard => "Guard",
        }
    }

    pub fn icon(self) -> &'static str {
        match self {
            Self::Welcome => icons::HOME,
            Self::Protocols => icons::PROTOCOLS,
            Self::Record => icons::RECORD,
            Self::Sessions => icons::SESSIONS,
            Self::Labels => icons::LABELS,
            Self::Explore => icons::EXPLORE,
            Self::Compare => icons::COMPARE,
            Self::Guard => icons::GUARD,
        }
    }

    /// Draws one of the panes that need a project.
    pub fn show(
        self,
        ui: &mut Ui,
        workspace: &mut Workspace,
        jobs: &mut Jobs,
        environment: &Environment,
        actions: &mut Vec<Action>,
    ) {
        match self {
            Self::Welcome => {}
            Self::Protocols => protocols::show(ui, workspace, actions),
            Self::Record => record::show(ui, workspace, environment, actions),
            Self::Guard => guard::show(ui, workspace, jobs, actions),
            _ if workspace.listing.catalogue.sessions.is_empty() => sessions::show_empty(ui, self, actions),
            Self::Sessions => sessions::show(ui, workspace, jobs, actions),
            Self::Labels => labels::show(ui, workspace, jobs, actions),
            Self::Explore => explore::show(ui, workspace, jobs, actions),
            Self::Compare => compare::show(ui, workspace, jobs, actions),
        }
    }
}
