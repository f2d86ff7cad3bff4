//! Each thing that a user does, joining the core to storage, with progress and cancel.
//!
//! It does not know who is calling: the window and the command line run the same code.

mod add;
mod compare;
mod detect;
mod erase;
mod export;
mod field;
mod key_check;
mod live;
mod live_worker;
mod recorder;
mod run_plan;
mod source;
mod view;

pub use add::{Added, import, simulate};
pub use compare::{compare_load, default_settings, inputs_digest, open_demo};
pub use detect::{Detection, DetectionRequest, detect};
pub use erase::{ErasedLive, erase_latest_typing, erase_participant};
pub use export::{Written, export_events, export_features};
pub use field::{pack_field_data, prepare_field_kit};
pub use key_check::{KeyCheck, KeyCheckState};
pub use live::{Devices, Live, LiveStatus, Saving};
pub use recorder::{Recorder, Saved};
pub use run_plan::{RunPlan, order_tally};
pub use view::{LabelCounts, SessionView, count_labels};
