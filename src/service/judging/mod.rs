//! Tasks that are scored by models: their judges, their jobs and their verdicts.

pub mod agreement;
pub mod completing;
mod session;
pub mod verdicts;

use serde::Serialize;
use utoipa::ToSchema;

pub(super) use self::session::{for_job, for_operator};
use super::access::Access;
use super::{App, Context, Result};
use crate::judge::JudgeInfo;
use crate::scoring::{JudgeKind, Settings, thousands};

/// What an organizer may know of a judge: never its address or its key.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct JudgeView {
    pub name: String,
    pub model: String,
    pub is_chat: bool,
    /// Whether the hidden texts and the runs are sent to another machine.
    pub leaves_machine: bool,
}

fn views(judges: Vec<JudgeInfo>) -> Vec<JudgeView> {
    let views = judges.into_iter().map(|judge| JudgeView {
        is_chat: judge.kind == JudgeKind::Chat,
        name: judge.name,
        model: judge.model,
        leaves_machine: judge.leaves_machine,
    });
    views.collect()
}

/// The judges that the operator offers, for organizers.
pub fn list(cx: &Context, competition: &str) -> Result<Vec<JudgeView>> {
    cx.require_organizer(competition)?;
    Ok(views(cx.app.config.judges.list_confirmed()))
}

/// Those of them that a task names.
pub(super) fn used_by(app: &App, settings: &Settings) -> Vec<JudgeView> {
    let (mut judges, names) = (views(app.config.judges.list()), settings.judge_names());
    judges.retain(|judge| names.contains(&judge.name));
    judges
}

/// What organizers should know about their phases' judges.
pub(super) fn warnings(app: &App, access: &Access) -> Vec<String> {
    let mut warnings = Vec::new();
    for (_, phase) in access.competition.phases() {
        let Some(material) = access
            .competition
            .active_version(phase)
            .map(|it| &it.material)
        else {
            continue;
        };
        let (name, budget) = (access.name_of(phase), phase.settings.judge_budget);
        for judge in used_by(app, &material.settings)
            .iter()
            .filter(|it| it.leaves_machine)
        {
            let unbounded = if budget.is_none() {
                " The phase has no budget of calls."
            } else {
                ""
            };
            warnings.push(format!(
                "“{name}” sends its hidden texts and every run to the judge {} ({}), on another machine.{unbounded}",
                judge.name, judge.model
            ));
        }
        let estimate = material
            .judged
            .as_ref()
            .and_then(|judged| judged.calls_per_run);
        if let Some((estimate, budget)) = estimate
            .zip(budget)
            .filter(|(estimate, budget)| estimate > budget)
        {
            warnings.push(format!(
                "A run of “{name}” takes about {} calls to its judge, and the budget is {}, so most will pause.",
                thousands(estimate),
                thousands(budget)
            ));
        }
    }
    warnings
}
