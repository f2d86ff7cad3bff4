//! Each thing that a user does, joining the core to storage, with progress and cancel.
//!
//! It does not know who is calling: the window and the command line run the same code.

mod accounts;
mod add;
mod batches;
mod compare;
mod detect;
mod enrol;
mod erase;
mod exclude;
mod export;
mod field;
mod guard_replay;
mod import;
mod key_check;
mod listener;
mod live;
mod live_worker;
mod recorder;
mod report;
mod run_plan;
mod scan;
mod sentry;
mod source;
mod study;
mod survey;
mod view;
mod watch;

pub use accounts::{check_password, create_account, set_armed};
pub use add::{Added, simulate};
pub use compare::{
    check_analysis, compare, compare_again, default_settings, open_demo, preview_comparison, save_detector,
};
pub use detect::{Detection, DetectionRequest, detect};
pub use enrol::{Material, enrol, enrolment_plan, replay};
pub use erase::{ErasedLive, erase_latest_typing, erase_participant};
pub use exclude::{exclude, restore};
pub use export::{ExportFormat, ExportOptions, Written, export, export_behaviour, export_features};
pub use field::{pack_field_data, prepare_field_kit};
pub use guard_replay::{Recorded, replay_behaviour};
pub use import::{ImportRequest, NameFrom, Preview, Query, import, import_with, kept_hints, preview};
pub use key_check::{KeyCheck, KeyCheckState};
pub use live::{Devices, Live, LiveStatus, Saving};
pub use recorder::{Recorder, Saved};
pub use report::{Reported, write_report};
pub use run_plan::{RunPlan, order_tally};
pub use scan::{Lookout, Scanned, alarm, scan};
pub use sentry::Sentry;
pub use study::{has_classes, inputs_digest};
pub use survey::{Survey, count_labels, survey};
pub use view::{SessionView, gauge_for, replay_gauge};
pub use watch::Watch;
