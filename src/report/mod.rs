//! Tables, figures and whole reports, made from results.
//!
//! It knows no window. A [`Table`] or a [`Chart`] is described once here, and the window, the terminal
//! and the report's files each draw it in their own way.

mod chart;
mod command;
mod comparison;
mod document;
pub mod exploring;
mod folder;
pub mod guarding;
mod html;
mod image;
mod ink;
mod latex;
mod markdown;
mod methods;
pub mod race;
mod references;
pub mod result_charts;
pub mod result_tables;
mod study;
mod svg;
mod table;

pub use chart::{Axis, Chart, Mark, Shape, round_ticks};
pub use comparison::{Report, describe_settings};
pub use document::Document;
pub use image::{FONTS, save_chart};
pub use ink::{Dash, Ink, Marker, SERIES_ON_WHITE};
pub use table::{Cell, Column, Table};
