//! What the judge made of each claim and sentence of a run.

use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::disclosure::disclose_verdicts;
use crate::domain::ids::SubmissionId;
use crate::scoring::Verdicts;
use crate::service::insight::errors::open_up;
use crate::service::runs::views::{self, SubmissionView};
use crate::service::{Context, Error, Result};

/// `examples`, each with its verdicts and their explanations.
#[derive(Serialize, ToSchema)]
#[schema(value_type = Object)]
pub struct VerdictsBody(Verdicts);

pub fn of(cx: &Context, run: &SubmissionView) -> Result<Verdicts> {
    let (vantage, _) = open_up(cx, run)?;
    let stored = cx.read(|db| Ok(db.verdicts(run.id, vantage.version.id)?))?;
    let shown = stored
        .and_then(|all| disclose_verdicts(all, vantage.visibility, |id| vantage.documents.has(id)));
    shown.ok_or_else(|| Error::refused("not-judged", "This run was scored without a judge."))
}

pub fn body(cx: &Context, id: SubmissionId) -> Result<VerdictsBody> {
    of(cx, &views::show(cx, id)?).map(VerdictsBody)
}
