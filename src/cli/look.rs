//! The commands that look at data: `labels`, `explore`, `exclude` and `gauge`.

use serde_json::{Value, json};

use super::analysis_args::{ChosenSession, ExcludeArgs, ExploreArgs, GaugeArgs, SurveyArgs};
use super::terminal::{print, print_json, print_tables, tell, with_progress, with_spinner};
use crate::error::{refusal, require};
use crate::label::Labelling;
use crate::report::exploring;
use crate::store::{Catalogue, SessionEntry};
use crate::timing::{Exclusion, millis};
use crate::words::list;
use crate::{DEFAULT_SEED, Result, workflow};

/// Conditions need not be chosen here, but those that are must exist.
fn open(args: &SurveyArgs) -> Result<(Catalogue, Labelling)> {
    let (_, catalogue) = super::open(&args.project)?;
    let (mut labelling, conditions) = (args.labels.labelling(&catalogue)?, catalogue.conditions());
    let has_chosen = !labelling.rest.is_empty() || !labelling.load.is_empty();
    labelling.assume_usual_conditions(&conditions);
    match labelling.check_conditions(&conditions) {
        Err(error) if has_chosen => return Err(error),
        unchosen => tell(unchosen.err().filter(|_| conditions.len() > 1)),
    }
    Ok((catalogue, labelling))
}

pub fn labels(args: SurveyArgs) -> Result<()> {
    let (catalogue, labelling) = open(&args)?;
    let (counts, notes) =
        with_progress(|progress| workflow::count_labels(&catalogue, &labelling, args.windows.windowing(), progress))?;
    tell(notes);
    let (classes, agreement) = (exploring::label_table(&counts), exploring::agreement_table(&counts));
    if args.json {
        return print_json(&json!({"strategies": classes.to_json(), "agreement": agreement.to_json()}));
    }
    print_tables(counts.simulated, [classes, agreement])
}

pub fn explore(args: ExploreArgs) -> Result<()> {
    let (catalogue, labelling) = open(&args.survey)?;
    let survey =
        with_progress(|progress| workflow::survey(&catalogue, &labelling, args.survey.windows.windowing(), progress))?;
    tell(&survey.notes);
    let (study, summaries) = (&survey.exploration, &survey.summaries);
    let mut tables = vec![exploring::feature_table(study, summaries)];
    let mut details = vec![exploring::condition_table(study, summaries), exploring::effect_table(study, summaries)];
    if let Some(clustering) = args.clusters {
        let projection = with_spinner("Projecting", || study.project(!args.between_people))?;
        let clusters = with_spinner("Clustering", || projection.cluster(clustering, DEFAULT_SEED))?;
        tables.push(exploring::cluster_table(study, &projection, &clusters));
        details.push(exploring::point_table(study, &projection, &clusters));
    }
    if args.survey.json {
        return print_json(&Value::from_iter(tables.iter().chain(&details).map(|it| (it.name.as_str(), it.to_json()))));
    }
    print_tables(study.simulated, tables)
}

fn find<'a>(catalogue: &'a Catalogue, chosen: &ChosenSession) -> Result<&'a SessionEntry> {
    catalogue.find_session(&chosen.participant.parse()?, chosen.session.as_deref())
}

pub fn exclude(args: ExcludeArgs) -> Result<()> {
    let (project, catalogue) = super::open(&args.of.project)?;
    let (entry, span_us) = (find(&catalogue, &args.of)?, args.from.zip(args.to));
    if let Some(reason) = args.reason {
        let exclusion = workflow::exclude(&project, entry, &Exclusion { span_us, reason })?;
        tell([format!("Excluded from {}: {}. The recording itself is unchanged.", entry.title(), exclusion.extent())]);
        return Ok(());
    }
    let is_meant = |it: &&Exclusion| span_us.is_none_or(|span_us| !it.is_whole() && it.touches(span_us));
    let undone: Vec<&Exclusion> = entry.exclusions.iter().filter(is_meant).collect();
    require!(!undone.is_empty(), "{} has no such exclusion. `keylab sessions` lists them.", entry.title());
    undone.iter().try_for_each(|exclusion| workflow::restore(&project, entry, exclusion))?;
    tell([format!("Brought back in {}: {}.", entry.title(), list(undone.iter().map(|it| it.extent())))]);
    Ok(())
}

pub fn gauge(args: GaugeArgs) -> Result<()> {
    let (project, catalogue) = super::open(&args.of.project)?;
    let (entry, names) = (find(&catalogue, &args.of)?, project.detector_names()?);
    let name = match (&args.saved, &names[..]) {
        (Some(name), _) | (None, [name]) => name,
        (None, []) => return Err(refusal!("The project has no saved detector. Make one with `keylab train`.")),
        (None, _) => return Err(refusal!("Choose a saved detector with --saved. They are {}.", list(&names))),
    };
    let gauge = with_spinner("Scoring", || workflow::replay_gauge(&project, &catalogue, name, entry))?;
    require!(
        gauge.awaited_baseline().is_none(),
        "{} has too little rest typing for a baseline, so it has no scores.",
        entry.title()
    );
    let trained_on = gauge.trained().was_trained_on(&entry.load()?.recording);
    let simulated = gauge.trained().simulated || entry.file.header.is_simulated();
    tell(trained_on.then_some("The detector was trained on this session, so these scores are no test of it."));
    tell(simulated.then_some("The session or the detector's training is simulated data."));
    let rows = gauge.readings().iter().map(|it| (millis(it.span_us.0), millis(it.span_us.1), it.score, it.level));
    if args.json {
        let windows: Value =
            rows.map(|it| json!({"start_ms": it.0, "end_ms": it.1, "score": it.2, "level": it.3})).collect();
        return print_json(
            &json!({"detector": name, "trained_on": trained_on, "simulated": simulated, "windows": windows}),
        );
    }
    let lines = rows.map(|(start, end, score, level)| format!("\n{start},{end},{score},{level}"));
    print(format_args!("start_ms,end_ms,score,level{}", lines.collect::<String>()))
}
