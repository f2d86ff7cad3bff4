//! What a path is asked for: the words, the options, and what is then done with it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use eframe::egui::Ui;

use super::Action;
use super::analyse::Analyse;
use super::jobs::{JobKind, Jobs};
use super::panes::Guard;
use super::widgets::{choice, privacy_choice, section};
use crate::protocol::Protocol;
use crate::report::Chart;
use crate::store::Participant;
use crate::timing::{ParticipantId, Privacy};
use crate::workflow::{ExportFormat, ExportOptions, Material};

/// Without a desktop portal, the system's file dialog returns nothing at once.
const TOO_QUICK_FOR_A_PERSON: Duration = Duration::from_millis(400);

pub enum Purpose {
    NewProject(Privacy),
    Open,
    Import,
    Export(ExportOptions),
    FieldKit(Participant, Box<Protocol>),
    SaveRun,
    Report,
    Figure(Box<Chart>),
    Detector,
    Enrol(ParticipantId),
    Replay,
    Scan,
}

impl Purpose {
    /// The title, the field's name, the advice and the button.
    pub(super) fn words(&self) -> [&'static str; 4] {
        match self {
            Self::NewProject(_) => {
                ["New project", "Folder", "A project is a plain folder that you can copy, zip or sync.", "Create"]
            }
            Self::Open => [
                "Open a project",
                "Folder",
                "The folder that holds project.ron. You can also drop it on the window.",
                "Open",
            ],
            Self::Import => [
                "Import",
                "File or folder",
                "Inputlog, ScriptLog, KLiCKe, BB-MAS and Aalto logs; any table of keys, ratings or conditions in CSV, Excel, Parquet or JSON Lines; or another keylab project. It goes into the open project, or else into a new one. The keys and the text are never stored. You can also drop files and folders on the window.",
                "Import",
            ],
            Self::Export(options) if options.format == ExportFormat::Csv => {
                ["Export", "File", "One row for each press, as .csv or .parquet. keylab can import it again.", "Export"]
            }
            Self::Export(_) => [
                "Export",
                "Folder",
                "A new folder with events, ratings, answers, features, labels and scores, and what each column means.",
                "Export",
            ],
            Self::FieldKit(..) => [
                "Prepare a field study",
                "Folder",
                "A new folder for this participant alone, to take to their own computer.",
                "Prepare",
            ],
            Self::Report => [
                "Write the report",
                "Folder",
                "HTML and Markdown, with every table as CSV and LaTeX and every figure as SVG, PDF and PNG. The checks are run first if they are missing.",
                "Write",
            ],
            Self::Figure(_) => [
                "Save the figure",
                "File",
                "End the name in .pdf, .svg or .png. The figure is drawn for print, on white.",
                "Save",
            ],
            Self::Detector => [
                "Add a saved detector",
                "File",
                "A .ron file from the detectors folder of another project. It is copied into this one.",
                "Add",
            ],
            Self::Enrol(_) => [
                "Enrol from a file",
                "File",
                "A table of keys with release times and classes, or of pointer events. It joins the project as this person's sessions.",
                "Enrol",
            ],
            Self::Replay => [
                "Replay a file",
                "File",
                "A table of keys with release times and classes, or of pointer events. It is judged against the profile, and not stored.",
                "Replay",
            ],
            Self::Scan => [
                "Scan a file",
                "File",
                "A table of keys. Each of its sessions is searched for scripted typing, and none is stored.",
                "Scan",
            ],
            Self::SaveRun => [
                "Save the recording elsewhere",
                "Folder",
                "Any folder with room. Later, copy the session into the participant's folder.",
                "Save",
            ],
        }
    }

    pub(super) fn action(&self, path: PathBuf) -> Action {
        match self {
            Self::NewProject(privacy) => Action::Create(path, *privacy),
            Self::Open => Action::Open(path),
            Self::Import => Action::import(vec![path]),
            Self::Export(options) => Action::Export(*options, path),
            Self::FieldKit(participant, protocol) => {
                Action::PrepareKit { participant: participant.clone(), protocol: protocol.clone(), folder: path }
            }
            Self::SaveRun => Action::SaveRunIn(path),
            Self::Enrol(id) => Action::Guard(Guard::Enrol(id.clone(), Material::File(path))),
            Self::Replay => Action::Guard(Guard::Replay(path)),
            Self::Scan => Action::Guard(Guard::Scan(path)),
            Self::Report => Analyse::Report(path).into(),
            Self::Figure(chart) => Analyse::SaveFigure(chart.clone(), path).into(),
            Self::Detector => Analyse::AdoptDetector(path).into(),
        }
    }

    /// What else there is to choose. `path` is as it has been typed.
    pub(super) fn options(&mut self, ui: &mut Ui, path: &mut String) {
        match self {
            Self::NewProject(privacy) => {
                section(ui, "What recordings may keep. The text and the keys are never stored.");
                privacy_choice(ui, privacy);
            }
            Self::Export(options) => export_options(ui, options, path),
            _ => {}
        }
    }

    pub(super) fn browse(&self, jobs: &mut Jobs) {
        let pick: fn(rfd::FileDialog) -> Option<PathBuf> = match self {
            Self::Import | Self::Detector | Self::Enrol(_) | Self::Replay | Self::Scan => rfd::FileDialog::pick_file,
            Self::Figure(_) => |dialog| dialog.set_file_name("figure.pdf").save_file(),
            Self::Export(ExportOptions { format: ExportFormat::Csv, .. }) => {
                |dialog| dialog.set_file_name("events.csv").save_file()
            }
            _ => rfd::FileDialog::pick_folder,
        };
        let title = self.words()[0];
        jobs.spawn(JobKind::Browse, "", move |_| {
            let asked = Instant::now();
            Ok(match pick(rfd::FileDialog::new().set_title(title)) {
                None if asked.elapsed() > TOO_QUICK_FOR_A_PERSON => Action::Several(Vec::new()),
                path => Action::Browsed(path),
            })
        });
    }
}

/// The path follows the format, unless the user has given it another ending.
fn export_options(ui: &mut Ui, options: &mut ExportOptions, path: &mut String) {
    let ending = |format: ExportFormat| if format == ExportFormat::Csv { "events.csv" } else { format.name() };
    let before = options.format;
    section(ui, "Format");
    choice(
        ui,
        &mut options.format,
        ExportFormat::ALL.into_iter().zip(["Events alone", "Tidy CSV", "Partitioned Parquet", "BIDS"]),
    );
    if let Some(stem) = path.strip_suffix(ending(before)).filter(|_| before != options.format) {
        *path = format!("{stem}{}", ending(options.format));
    }
    ui.checkbox(&mut options.anonymous, "For sharing: replace the ids, and drop dates and notes");
    options.utc &= !options.anonymous;
    ui.add_enabled_ui(!options.anonymous, |ui| {
        ui.checkbox(&mut options.utc, "Add UTC times, to line up with EEG or eye tracking")
    });
}
