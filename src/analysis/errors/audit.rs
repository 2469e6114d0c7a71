//! Where the teams agree with each other and not with the gold.

use std::io;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::documents::PAGE_DOCUMENTS;
use super::table::csv;
use super::{DocumentView, ErrorRow, OutcomeName, identity};
use crate::scoring::{Outcome, OutcomeKind, Outcomes};

const LACKING: OutcomeName =
    OutcomeName::new("lacking", "+", "Most teams predict this; the gold lacks it");
const DISPUTED: OutcomeName =
    OutcomeName::new("disputed", "≠", "Most teams agree on another answer");
const UNFOUND: OutcomeName = OutcomeName::new("unfound", "−", "No team finds this");

/// Likely annotation errors, the likeliest first. It takes two teams to find any.
#[derive(Serialize, Deserialize)]
pub(crate) struct GoldAudit {
    pub teams: usize,
    /// What more than half of the teams predict and the gold lacks, by the number of teams.
    pub lacking: Vec<Finding>,
    /// Other gold items that no team finds, by how well the teams find their type otherwise.
    pub unfound: Vec<Finding>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Finding {
    /// How many predict it.
    pub teams: usize,
    pub outcome: Outcome,
}

/// Each item with an outcome that shows it, and the number of teams that have it.
type Votes<'a> = IndexMap<(&'a str, &'a str), (&'a Outcome, usize)>;

impl GoldAudit {
    /// Takes one run of each team.
    pub fn new(runs: &[Outcomes]) -> Self {
        let teams = runs.len();
        let (mut predicted, mut found) = (Votes::new(), Votes::new());
        for run in runs.iter().filter(|_| teams > 1) {
            // Some rules count a repeated prediction again.
            let mut seen = HashSet::default();
            for outcome in &run.items {
                let is_right = outcome.kind == OutcomeKind::Right;
                if let Some(item) = &outcome.gold {
                    let votes = found.entry(identity(outcome, item));
                    votes.or_insert((outcome, 0)).1 += usize::from(is_right);
                }
                let wrong = outcome.predicted.iter().filter(|_| !is_right);
                for key in wrong
                    .map(|item| identity(outcome, item))
                    .filter(|&key| seen.insert(key))
                {
                    predicted.entry(key).or_insert((outcome, 0)).1 += 1;
                }
            }
        }
        predicted.retain(|key, (_, votes)| 2 * *votes > teams && !found.contains_key(key));
        predicted.sort_by(|_, a, _, b| b.1.cmp(&a.1));
        let lacking = predicted.values().map(|&(outcome, votes)| Finding {
            teams: votes,
            outcome: Outcome {
                reason: Some(format!("{votes} of {teams} teams predict it.")),
                ..outcome.clone()
            },
        });
        Self {
            teams,
            lacking: lacking.collect(),
            unfound: unfound(&found, &predicted, teams),
        }
    }

    /// Documents come in the order of their likeliest errors. `page` is from 1.
    pub fn view<'a>(
        findings: &'a [Finding],
        page: usize,
        text: impl Fn(&str) -> io::Result<Option<String>>,
    ) -> io::Result<DocumentView<'a>> {
        let notes = findings.iter().map(|it| (it.verdict(), &it.outcome));
        DocumentView::of_notes(notes, page, PAGE_DOCUMENTS, text)
    }

    /// Both lists as CSV.
    pub fn table(&self) -> Vec<u8> {
        let rows = self.lacking.iter().chain(&self.unfound).map(|finding| {
            let row = ErrorRow {
                kind: finding.verdict().name,
                ..ErrorRow::new(&finding.outcome)
            };
            (vec![finding.teams.to_string()], row)
        });
        csv(&["teams"], rows, b',')
    }
}

impl Finding {
    fn verdict(&self) -> OutcomeName {
        match (&self.outcome.gold, &self.outcome.predicted) {
            (Some(_), Some(_)) => DISPUTED,
            (Some(_), None) => UNFOUND,
            (None, _) => LACKING,
        }
    }
}

fn unfound(found: &Votes, predicted: &Votes, teams: usize) -> Vec<Finding> {
    let gold = found
        .values()
        .filter_map(|&(outcome, votes)| Some((outcome, outcome.gold.as_ref()?, votes)));
    let mut by_label = HashMap::<&str, [usize; 2]>::default();
    for (_, item, votes) in gold.clone() {
        let [finds, chances] = by_label.entry(&item.label).or_default();
        *finds += votes;
        *chances += teams;
    }
    let disputed = predicted
        .values()
        .filter_map(|(it, _)| Some(identity(it, it.gold.as_ref()?)));
    let disputed: HashSet<_> = disputed.collect();
    let mut unfound: Vec<_> = gold
        .filter(|&(outcome, item, votes)| {
            votes == 0 && !disputed.contains(&identity(outcome, item))
        })
        .map(|(outcome, item, _)| {
            let [finds, chances] = by_label[item.label.as_str()];
            (finds as f64 / chances as f64, outcome, item)
        })
        .collect();
    unfound.sort_by(|a, b| b.0.total_cmp(&a.0));
    let findings = unfound.into_iter().map(|(recall, outcome, item)| Finding {
        teams: 0,
        outcome: Outcome {
            document: outcome.document.clone(),
            kind: OutcomeKind::Missed,
            gold: Some(item.clone()),
            predicted: None,
            differences: Vec::new(),
            reason: Some(format!(
                "On average a team finds {:.0}% of such items.",
                100.0 * recall
            )),
        },
    });
    findings.collect()
}
