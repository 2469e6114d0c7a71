//! The gold audit: where the teams agree with each other and not with the gold.

use serde::Serialize;
use utoipa::ToSchema;

use super::errors::ItemOutcome;
use super::{Vantage, leading_runs, note_access};
use crate::analysis::GoldAudit;
use crate::service::reading::errands::AuditGold;
use crate::service::{Contents, Context, Download, PhasePath, Result};

/// The teams further down add more noise than evidence.
pub const MAX_TEAMS: usize = 50;

pub struct Audited {
    pub audit: GoldAudit,
    pub measure: String,
    pub vantage: Vantage,
}

#[derive(Serialize, ToSchema)]
pub struct AuditBody {
    pub measure: String,
    /// How many teams' counted runs were consulted.
    pub teams: usize,
    /// What most teams predict and the gold lacks, the likeliest error first.
    pub lacking: Vec<Suspect>,
    /// Gold items that no team finds, the likeliest error first.
    pub unfound: Vec<Suspect>,
}

#[derive(Serialize, ToSchema)]
pub struct Suspect {
    /// How many predict it.
    pub teams: usize,
    pub item: ItemOutcome,
}

impl Audited {
    pub fn into_body(self) -> AuditBody {
        let GoldAudit {
            teams,
            lacking,
            unfound,
        } = self.audit;
        let [lacking, unfound] = [lacking, unfound].map(|findings| {
            let findings = findings.into_iter();
            findings
                .map(|it| Suspect {
                    teams: it.teams,
                    item: ItemOutcome(it.outcome),
                })
                .collect()
        });
        AuditBody {
            measure: self.measure,
            teams,
            lacking,
            unfound,
        }
    }
}

pub fn show(cx: &Context, path: &PhasePath, measure: &str) -> Result<Audited> {
    let (vantage, measure, runs) = cx.inspect(&path.competition, |db, access| {
        let phase = access.phase(path)?;
        let vantage = Vantage::new(cx, access, phase)?;
        let measure = vantage.measure(measure, phase.settings.measure.as_deref())?;
        Ok((
            vantage,
            measure,
            leading_runs(db, cx, access, phase, MAX_TEAMS)?,
        ))
    })?;
    note_access(cx, path, "gold.audit")?;
    let audit = vantage.read(&runs, &AuditGold(vantage.items(&measure)))?;
    Ok(Audited {
        audit,
        measure,
        vantage,
    })
}

pub fn table(cx: &Context, path: &PhasePath, measure: &str) -> Result<Download> {
    Ok(Download {
        name: path.file_name("gold-audit.csv"),
        contents: Contents::Bytes(show(cx, path, measure)?.audit.table()),
    })
}
