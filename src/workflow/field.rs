//! A study that one participant runs alone: handing it out, and getting it back.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::error::require;
use crate::protocol::Protocol;
use crate::store::{FieldKit, Participant, Project};

/// Makes a project that opens straight to this participant's page, and holds nobody else's data.
pub fn prepare_field_kit(
    study: &Project,
    participant: &Participant,
    protocol: &Protocol,
    root: &Path,
) -> Result<Project> {
    require!(
        protocol.needs_hook(),
        "`{}` has no everyday-typing step, so it cannot run in the field. Choose another protocol.",
        protocol.name
    );
    require!(
        !std::path::absolute(root).is_ok_and(|root| root.starts_with(study.root())),
        "The participant's folder must lie outside this project. Choose another place."
    );
    let mut kit = Project::create(root, study.settings.privacy)?;
    kit.add_protocol(protocol)?;
    kit.save_participant(participant)?;
    kit.update(|settings| {
        settings.field = Some(FieldKit { participant: participant.id.clone(), protocol: protocol.name.clone() })
    })?;
    // The study remembers any number, so that nobody else is given it.
    study.save_participant(participant)?;
    Ok(kit)
}

/// Packs the kit into one zip file inside it, and gives that file's path.
pub fn pack_field_data(kit: &Project) -> Result<PathBuf> {
    require!(kit.catalogue()?.recording_now.is_empty(), "Stop the recording first.");
    kit.pack()
}
