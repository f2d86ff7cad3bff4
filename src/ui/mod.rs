//! The window.
//!
//! A pane draws its state and returns [`Action`]s. One update step applies them, and finished jobs
//! come in through the same door. Nothing here computes a result, and nothing slow runs in a frame.

mod action;
mod alerts;
mod analyse;
mod app;
mod derived;
mod dialog;
mod exclusion_form;
mod guarding;
mod icons;
mod import_form;
mod jobs;
mod layout;
mod native;
mod opening;
mod panes;
mod participant;
mod password;
mod plots;
mod purpose;
mod rail;
mod run;
mod shell;
mod table;
mod target;
mod theme;
mod update;
mod widgets;
mod workspace;

use action::Action;
pub use app::{App, Environment, Launch};
pub use native::run;
