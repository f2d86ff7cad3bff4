//! `keylab import`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::Args;

use super::args::{one_of, range};
use super::terminal::{print, tell, with_progress};
use crate::Result;
use crate::store::formats::{Hints, Mapping, Role, Unit};
use crate::timing::ParticipantId;
use crate::words::list;
use crate::workflow::{self, ImportRequest, NameFrom, Query};

#[derive(Args)]
pub struct ImportArgs {
    project: PathBuf,
    /// Logs, tables, folders of them, or other projects
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Show how each file would be read, and import nothing
    #[arg(long)]
    preview: bool,
    #[command(flatten)]
    columns: ColumnArgs,
    /// Keep the columns and units for the next files with the same header
    #[arg(long, value_name = "NAME", conflicts_with = "preview")]
    keep_mapping: Option<String>,
    /// Who typed the files that do not say [default: each file's name]
    #[arg(long, value_name = "ID")]
    participant: Option<ParticipantId>,
    /// Which name is the person's, where several such files or sheets share one
    #[arg(long, conflicts_with = "participant", ignore_case = true, value_parser = one_of(&NameFrom::ALL, NameFrom::name))]
    name_from: Option<NameFrom>,
    /// The ends of the NASA-TLX scales in a table of ratings [default: 0,100]
    #[arg(long, value_name = "LOW,HIGH", value_parser = scale)]
    tlx_scale: Option<(f64, f64)>,
    /// Ids that are the same person in this project and in another
    #[arg(long, value_name = "ID", num_args = 1..)]
    same: Vec<ParticipantId>,
    /// Ids that are two people. The incoming one gets a new id
    #[arg(long, value_name = "ID", num_args = 1..)]
    different: Vec<ParticipantId>,
}

#[derive(Args)]
pub struct ColumnArgs {
    /// Say what a column holds, such as time=t0. Nothing after the = leaves a role out
    #[arg(long, value_name = "ROLE=NAME", value_parser = column)]
    column: Vec<(Role, Option<String>)>,
    /// The unit of the times, or of one role, such as ms or hold=s
    #[arg(long, value_name = "[ROLE=]UNIT", value_parser = unit)]
    unit: Vec<(Role, Unit)>,
    /// Read every table of keys with a mapping that was kept
    #[arg(long, value_name = "NAME|FILE")]
    mapping: Option<String>,
}

impl ColumnArgs {
    pub fn hints(self, project: &Path) -> Result<Hints> {
        let kept = self.mapping.as_deref().map(|name| Mapping::kept(project, name)).transpose()?;
        let columns = kept
            .iter()
            .flat_map(|kept| Role::ALL.map(|role| (role, kept.columns.get(&role).cloned())))
            .chain(self.column)
            .collect();
        Ok(Hints {
            columns,
            units: kept.into_iter().flat_map(|kept| kept.units).chain(self.unit).collect(),
            ..Hints::default()
        })
    }
}

fn role(name: &str) -> Result<Role, String> {
    let name = name.trim().to_lowercase().replace('_', "-").replace("press", "time");
    Role::ALL
        .into_iter()
        .find(|role| role.name() == name)
        .ok_or_else(|| format!("the roles are {}", list(Role::ALL.map(Role::name))))
}

fn column(text: &str) -> Result<(Role, Option<String>), String> {
    let (name, column) = text.split_once('=').ok_or("give a role, = and a column")?;
    Ok((role(name)?, Some(column.trim().to_owned()).filter(|it| !it.is_empty())))
}

fn unit(text: &str) -> Result<(Role, Unit), String> {
    let (name, unit) = text.split_once('=').unwrap_or(("time", text));
    let unit = Unit::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(unit.trim()));
    Ok((role(name)?, unit.ok_or_else(|| format!("the units are {}", list(Unit::ALL.map(Unit::name))))?))
}

fn scale(text: &str) -> Result<(f64, f64), &'static str> {
    range(text)
        .ok()
        .filter(|(low, high)| low < high && (high - low).is_finite())
        .ok_or("give the lower end and then the upper, such as 1,21")
}

/// Nothing, where nobody is there to answer.
fn is_same_person(id: &ParticipantId) -> Option<bool> {
    let mut answers = std::io::stdin().is_terminal().then(|| std::io::stdin().lines())?;
    loop {
        tell([format!("Both projects have {id}. Is it the same person? Answer y or n, or nothing to stop.")]);
        match answers.next()?.ok()?.trim().to_lowercase().as_str() {
            "y" | "yes" => return Some(true),
            "n" | "no" => return Some(false),
            "" => return None,
            _ => {}
        }
    }
}

pub fn run(args: ImportArgs) -> Result<()> {
    let mut request = ImportRequest {
        paths: args.files,
        hints: Hints { tlx_scale: args.tlx_scale, ..args.columns.hints(&args.project)? },
        participant: args.participant,
        name_from: args.name_from,
        same_person: args
            .same
            .into_iter()
            .map(|id| (id, true))
            .chain(args.different.into_iter().map(|id| (id, false)))
            .collect(),
        keep_mapping: args.keep_mapping,
        shows_guesses: false,
    };
    if args.preview {
        for preview in with_progress(|progress| workflow::preview(&args.project, &request, progress))? {
            let columns = preview
                .layout
                .filter(|it| !it.mapping.columns.is_empty())
                .map(|it| format!("Takes {}.", it.mapping.in_words()));
            let outcome = preview.outcome.unwrap_or_else(|problem| vec![problem.to_error().to_string()]);
            let doubt = preview.doubt.map(|doubt| doubt.to_error().to_string());
            let lines: Vec<String> = columns.into_iter().chain(outcome).chain(doubt).collect();
            print(format_args!("{}\n  {}", preview.file.display(), lines.join("\n  ")))?;
        }
        return Ok(());
    }
    loop {
        match with_progress(|progress| workflow::import_with(&args.project, &request, progress))? {
            Ok(added) => {
                tell(added.sentences("Imported"));
                return Ok(());
            }
            Err(Query::SamePerson(ids)) => {
                let answers: Option<Vec<_>> = ids.iter().map(|id| Some((id.clone(), is_same_person(id)?))).collect();
                request.same_person.extend(answers.ok_or_else(|| Query::SamePerson(ids).into_error())?);
            }
            Err(query) => return Err(query.into_error()),
        }
    }
}
