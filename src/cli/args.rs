//! The command line's grammar. Defaults come from the settings that they fill, so each lives in one place.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};

use super::analysis_args::{
    AnalysesArgs, CheckArgs, ExcludeArgs, ExploreArgs, GaugeArgs, IdentityArgs, InjectionArgs, LoadArgs, ReportArgs,
    SurveyArgs, TrainArgs,
};
use super::identity::{EnrollArgs, ScoreArgs};
use crate::DEFAULT_SEED;
use crate::capture::HOOK_COMMAND;
use crate::features::{FeatureSet, Windowing};
use crate::injection::WINDOW_KEYS;
use crate::simulate::{Effect, Simulation};
use crate::timing::{IntervalRule, Privacy};
use crate::workflow::ExportFormat;

/// A lab workbench for keystroke timing. Without a command, it opens the window.
#[derive(Parser)]
#[command(name = "keylab", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    /// The project to open in the window
    pub project: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Add simulated people to a project, creating it if need be
    Simulate(SimulateArgs),
    /// Add key logs, tables of ratings or conditions, or another project, creating this one if need be
    Import(super::import::ImportArgs),
    /// Record typing in all programs, or run a protocol in the window
    Record(RecordArgs),
    /// List a project's sessions, recovering any that were interrupted
    Sessions {
        project: PathBuf,
        /// Print one JSON value
        #[arg(long)]
        json: bool,
    },
    /// Keep a session or a span out of analyses, with a reason, or bring it back
    Exclude(ExcludeArgs),
    /// Count the windows that each strategy labels, and how far the strategies agree
    Labels(SurveyArgs),
    /// Describe each feature under load and over time, and find clusters
    Explore(ExploreArgs),
    /// Write one row of features for each window
    Features {
        project: PathBuf,
        #[arg(long, default_value = "rhythm", ignore_case = true, value_parser = one_of(&SetChoice::ALL, SetChoice::name))]
        set: SetChoice,
        /// A .csv or .parquet file
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        #[command(flatten)]
        windows: WindowArgs,
    },
    /// Train and compare detectors, and save the analysis in the project
    #[command(subcommand)]
    Compare(Question),
    /// List the saved analyses, show one, or set two side by side
    Analyses(AnalysesArgs),
    /// Add the null check, feature importance and other window lengths to an analysis
    Check(CheckArgs),
    /// Write an analysis as HTML and Markdown, with its tables and figures
    Report(ReportArgs),
    /// Train a detector on all of an analysis's typing, and save it for the gauge or another project
    Train(TrainArgs),
    /// Print the load gauge's score for each window of a saved session
    Gauge(GaugeArgs),
    /// Make a profile of the way a person types, or uses keys and pointer
    Enroll(EnrollArgs),
    /// Judge live or replayed input against a profile
    Score(ScoreArgs),
    /// Look for scripted typing in files, and import nothing
    Scan {
        /// Its people teach what is human. With fewer than six, built-in ranges do
        project: PathBuf,
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        columns: super::import::ColumnArgs,
        /// Print one JSON value
        #[arg(long)]
        json: bool,
    },
    /// Fit one detector on a numeric table and score another
    Detect(DetectArgs),
    /// Write the events, or all of the project's tables, for other tools
    Export {
        project: PathBuf,
        /// csv is one event table. The others are folders of all tables: tidy CSV, Hive-partitioned Parquet, or BIDS
        #[arg(long, ignore_case = true, value_parser = one_of(&ExportFormat::ALL, ExportFormat::name))]
        format: ExportFormat,
        #[arg(long, value_name = "PATH")]
        out: PathBuf,
        /// Add each press's absolute time
        #[arg(long)]
        utc: bool,
        /// For sharing: replace the ids, and drop dates and notes
        #[arg(long, alias = "anonymize", conflicts_with = "utc")]
        anonymise: bool,
    },
    /// Erase a participant who has withdrawn, with every analysis that drew on them
    Erase {
        project: PathBuf,
        #[arg(long, value_name = "ID")]
        participant: String,
        /// Confirm that this cannot be undone
        #[arg(long, required = true)]
        yes: bool,
    },
    /// Show or set what new recordings may keep, creating the project if need be
    Privacy {
        project: PathBuf,
        #[arg(ignore_case = true, value_parser = one_of(&Privacy::ALL, Privacy::name))]
        level: Option<Privacy>,
    },
    /// Print the script that completes keylab's commands in a shell
    Completions { shell: clap_complete::Shell },
    #[command(name = HOOK_COMMAND, hide = true)]
    Hook {
        #[arg(value_parser = one_of(&Privacy::ALL, Privacy::name))]
        privacy: Privacy,
    },
}

/// A set on windows of keys or, without one, the behaviour features, whose windows are of time.
#[derive(Clone, Copy)]
pub struct SetChoice(pub Option<FeatureSet>);

impl SetChoice {
    const ALL: [Self; FeatureSet::ALL.len() + 1] = {
        let (mut all, mut place) = ([Self(None); FeatureSet::ALL.len() + 1], 0);
        while place < FeatureSet::ALL.len() {
            all[place] = Self(Some(FeatureSet::ALL[place]));
            place += 1;
        }
        all
    };

    fn name(self) -> &'static str {
        self.0.map_or("behaviour", FeatureSet::name)
    }
}

#[derive(Subcommand)]
pub enum Question {
    /// Is this person under load?
    Load(Box<LoadArgs>),
    /// Is it the same person?
    Identity(IdentityArgs),
    /// Is it a person at all?
    Injection(InjectionArgs),
}

#[derive(Args)]
pub struct SimulateArgs {
    pub project: PathBuf,
    #[arg(long, value_name = "N", default_value_t = Simulation::default().people)]
    pub people: usize,
    /// Keys for each person
    #[arg(long, value_name = "N", default_value_t = Simulation::default().keys)]
    pub keys: usize,
    /// Sessions that each person's keys are shared among
    #[arg(long, value_name = "N", default_value_t = Simulation::default().sessions)]
    pub sessions: usize,
    /// Whether load changes the typing
    #[arg(long, default_value = "load", ignore_case = true, value_parser = one_of(&[Effect::Load, Effect::None], Effect::name))]
    pub effect: Effect,
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    pub seed: u64,
}

#[derive(Args)]
pub struct RecordArgs {
    pub project: PathBuf,
    #[arg(long, value_name = "ID")]
    pub participant: String,
    /// Stop after this long. Without it, Ctrl-C stops
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    pub duration: Option<std::time::Duration>,
    /// A protocol's name or file, to run in the window
    #[arg(long, value_name = "NAME")]
    pub protocol: Option<String>,
    /// The condition of a recording without a protocol
    #[arg(long, value_name = "NAME", conflicts_with = "protocol")]
    pub condition: Option<String>,
}

#[derive(Args)]
pub struct WindowArgs {
    /// Intervals in a window [default: 50, or 100 keys for the cadence features]
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// Intervals from one window to the next [default: 1, or 25 keys for dynamics and a whole window for cadence]
    #[arg(long, value_name = "N")]
    stride: Option<usize>,
    /// Drop longer intervals as breaks [default: 10000, or none for the cadence features]
    #[arg(long, value_name = "MS")]
    break_ms: Option<f64>,
    /// Keep only intervals in this range, such as 30,2000. This hides the pauses in which load shows
    #[arg(long, value_name = "LOW,HIGH", value_parser = range)]
    trim_ms: Option<(f64, f64)>,
}

impl WindowArgs {
    pub fn for_set(&self, set: FeatureSet) -> Windowing {
        let usual = match set {
            FeatureSet::Dynamics => Windowing { stride: Windowing::KEY_STRIDE, ..Windowing::default() },
            FeatureSet::Cadence => Windowing {
                size: WINDOW_KEYS,
                stride: self.window.unwrap_or(WINDOW_KEYS),
                intervals: IntervalRule::UNABRIDGED,
            },
            _ => Windowing::default(),
        };
        Windowing {
            size: self.window.unwrap_or(usual.size),
            stride: self.stride.unwrap_or(usual.stride),
            intervals: IntervalRule {
                break_ms: self.break_ms.unwrap_or(usual.intervals.break_ms),
                trim_ms: self.trim_ms,
            },
        }
    }

    pub fn windowing(&self) -> Windowing {
        self.for_set(FeatureSet::Rhythm)
    }
}

#[derive(Args)]
pub struct DetectArgs {
    /// A table of normal rows, CSV or Parquet
    #[arg(long, value_name = "FILE")]
    pub train: PathBuf,
    /// A table with the same columns
    #[arg(long, value_name = "FILE")]
    pub score: PathBuf,
    #[arg(long, value_name = "NAME")]
    pub detector: String,
    /// Change a setting of the detector, such as trees=500
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    pub tuning: Vec<(String, f64)>,
    /// Columns that are not features
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// The training column that holds 0 for normal rows and 1 for the others
    #[arg(long, value_name = "COLUMN")]
    pub label: Option<String>,
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    pub seed: u64,
    /// Print one JSON value
    #[arg(long)]
    pub json: bool,
}

pub fn one_of<T: Copy + Send + Sync>(
    choices: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&choice| name(choice))).try_map(move |given| {
        choices.iter().copied().find(|&choice| name(choice).eq_ignore_ascii_case(&given)).ok_or("no such choice")
    })
}

pub fn duration(text: &str) -> Result<std::time::Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds < 1e9);
    seconds.map(std::time::Duration::from_secs_f64).ok_or("give a number of seconds above 0")
}

pub fn range(text: &str) -> Result<(f64, f64), &'static str> {
    let (low, high) = text.split_once(',').unwrap_or_default();
    low.trim().parse().ok().zip(high.trim().parse().ok()).ok_or("give two numbers, such as 30,2000")
}

pub fn assignment(text: &str) -> Result<(String, f64), &'static str> {
    let (name, value) = text.split_once('=').unwrap_or_default();
    value.trim().parse().map(|value| (name.trim().to_lowercase(), value)).map_err(|_| "give a name, = and a number")
}
