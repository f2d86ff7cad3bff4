pub enum Launch {
    Welcome,
    Project(crate::store::Project),
    Run { project: crate::store::Project, plan: Box<crate::workflow::RunPlan>, duration: Option<std::time::Duration> },
}
pub fn run(_: Launch) -> crate::Result<()> {
    Ok(())
}
