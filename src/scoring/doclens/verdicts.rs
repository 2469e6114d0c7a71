//! What the judge said of each claim and sentence, and the counts that follow.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::scoring::Rules;
use crate::scoring::gauge::{OutputVerdicts, Texts};
use crate::scoring::judging::{Answer, Unresolved};

/// An entailment model supports a claim if it finds that more likely than not.
const SUPPORTED_FROM: f64 = 0.5;

/// A run, judgement by judgement. All of it shows the gold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Verdicts {
    /// In the order of the scored documents.
    pub examples: Vec<ExampleVerdicts>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ExampleVerdicts {
    pub id: String,
    /// Whether the run leaves it out.
    pub is_missing: bool,
    pub sections: Vec<SectionVerdicts>,
    /// The units of the input that the output cites, by number.
    pub sources: BTreeMap<u32, String>,
    /// Where outputs are judged on aspects, these two take the place of the two above.
    #[serde(default, skip_serializing_if = "Texts::is_empty")]
    pub inputs: Texts,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<OutputVerdicts>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SectionVerdicts {
    /// `full` if the text is not divided.
    pub name: String,
    /// The reference's claims, against the output.
    pub recall: Vec<ClaimVerdict>,
    /// The output's claims, against the reference.
    pub precision: Vec<ClaimVerdict>,
    /// The output's sentences, against what they cite.
    pub sentences: Vec<SentenceVerdict>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ClaimVerdict {
    pub claim: String,
    #[serde(flatten)]
    pub judgement: Judgement,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SentenceVerdict {
    /// As the output has it, citations included.
    pub sentence: String,
    pub citations: Vec<u32>,
    /// Whether those are a later sentence's, since it has none.
    pub is_borrowed: bool,
    /// The citations that earn credit if the sentence is supported.
    pub provenance: Vec<u32>,
    #[serde(flatten)]
    pub judgement: Judgement,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Judgement {
    pub verdict: Verdict,
    /// The judge's words, or ours where it was not asked or not understood.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub explanation: String,
    /// From an entailment model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
    /// The sentences that bore most on that probability.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
    /// The reply that could not be used.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reply: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Supported,
    Unsupported,
    Unresolved,
}

impl Judgement {
    pub(super) fn new(is_supported: bool, explanation: impl Into<String>) -> Self {
        Self {
            verdict: match is_supported {
                true => Verdict::Supported,
                false => Verdict::Unsupported,
            },
            explanation: explanation.into(),
            probability: None,
            evidence: Vec::new(),
            reply: String::new(),
        }
    }

    pub fn is_supported(&self) -> bool {
        self.verdict == Verdict::Supported
    }

    pub(super) fn is_unresolved(&self) -> bool {
        self.verdict == Verdict::Unresolved
    }

    /// Supported if either is, and unsupported only if both are.
    pub(super) fn or(self, other: Self) -> Self {
        match (self.verdict, other.verdict) {
            (Verdict::Supported, _) | (_, Verdict::Unsupported) => self,
            _ => other,
        }
    }
}

impl From<Unresolved> for Judgement {
    fn from(Unresolved { reason, reply }: Unresolved) -> Self {
        Self {
            verdict: Verdict::Unresolved,
            reply,
            ..Self::new(false, reason)
        }
    }
}

impl From<Answer> for Judgement {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::Entailment {
                probability,
                evidence,
            } => Self {
                probability: Some(probability),
                evidence,
                ..Self::new(probability > SUPPORTED_FROM, "")
            },
            other => Unresolved::from(other).into(),
        }
    }
}

impl SentenceVerdict {
    /// Under exact rules, saying nothing costs as much as one unsupported sentence.
    pub(super) fn for_no_output() -> Self {
        Self {
            sentence: String::new(),
            citations: Vec::new(),
            is_borrowed: false,
            provenance: Vec::new(),
            judgement: Judgement::new(false, "There is no output, which counts as one sentence."),
        }
    }

    pub fn credits(&self, citation: u32) -> bool {
        self.judgement.is_supported() && self.provenance.contains(&citation)
    }
}

/// How many items are right, and how many count.
pub(super) type Count = (u64, u64);

/// An unresolved item earns nothing. Under exact rules it stays in the denominator, so that a run
/// gains nothing by confusing the judge; under official rules it leaves.
impl SectionVerdicts {
    pub(super) fn claim_recall(&self, rules: Rules) -> Count {
        supported(self.recall.iter().map(|claim| &claim.judgement), rules)
    }

    pub(super) fn claim_precision(&self, rules: Rules) -> Count {
        supported(self.precision.iter().map(|claim| &claim.judgement), rules)
    }

    pub(super) fn citation_recall(&self, rules: Rules) -> Count {
        supported(self.sentences.iter().map(|one| &one.judgement), rules)
    }

    /// Under exact rules a borrowed citation counts once, and is right if any sentence needs it.
    pub(super) fn citation_precision(&self, rules: Rules) -> Count {
        let sharing =
            |one: &SentenceVerdict, _: &SentenceVerdict| rules == Rules::Exact && one.is_borrowed;
        let (mut right, mut total) = (0, 0);
        for group in self.sentences.chunk_by(sharing) {
            let owner = &group[group.len() - 1];
            if counts(&owner.judgement, rules) {
                total += owner.citations.len() as u64;
                let is_needed = |&&citation: &&u32| group.iter().any(|one| one.credits(citation));
                right += owner.citations.iter().filter(is_needed).count() as u64;
            }
        }
        (right, total)
    }

    /// Those with no verdict, among all claims and sentences.
    pub(super) fn unresolved(&self) -> Count {
        let claims = self.recall.iter().chain(&self.precision);
        let all = claims
            .map(|claim| &claim.judgement)
            .chain(self.sentences.iter().map(|one| &one.judgement));
        count(all.map(Judgement::is_unresolved))
    }
}

fn counts(judgement: &Judgement, rules: Rules) -> bool {
    rules == Rules::Exact || !judgement.is_unresolved()
}

fn supported<'a>(judgements: impl Iterator<Item = &'a Judgement>, rules: Rules) -> Count {
    let counted = judgements.filter(|judgement| counts(judgement, rules));
    count(counted.map(Judgement::is_supported))
}

fn count(items: impl Iterator<Item = bool>) -> Count {
    items.fold((0, 0), |(right, total), is_right| {
        (right + u64::from(is_right), total + 1)
    })
}
