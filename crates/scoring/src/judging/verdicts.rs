//! What the judge said of each claim and sentence, and the counts that follow.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::assessment::{Assessment, OutputVerdicts, Texts};
use crate::judging::{Answer, Unresolved};
use crate::rules::Rules;

/// An entailment model supports a claim if it finds that more likely than not.
pub const SUPPORTED_FROM: f64 = 0.5;

/// A run, judgement by judgement. All of it shows the gold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdicts {
    /// In the order of the scored documents.
    pub examples: Vec<ExampleVerdicts>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExampleVerdicts {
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
pub struct SectionVerdicts {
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
pub struct ClaimVerdict {
    pub claim: String,
    #[serde(flatten)]
    pub judgement: Judgement,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SentenceVerdict {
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
pub struct Judgement {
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
pub enum Verdict {
    Supported,
    Unsupported,
    Unresolved,
}

impl Verdicts {
    /// For each claim, sentence and assessment, why it has no verdict, if it has none.
    pub(crate) fn failures(&self) -> impl Iterator<Item = Option<&str>> {
        let sections = self.examples.iter().flat_map(|it| &it.sections);
        let outputs = self.examples.iter().flat_map(|it| &it.outputs);
        let judgements = sections.flat_map(SectionVerdicts::judgements);
        let assessments = outputs.flat_map(|it| &it.aspects);
        (judgements.map(Judgement::failure)).chain(assessments.map(Assessment::failure))
    }
}

impl SectionVerdicts {
    pub(crate) fn judgements(&self) -> impl Iterator<Item = &Judgement> {
        let claims = self.recall.iter().chain(&self.precision);
        (claims.map(|it| &it.judgement)).chain(self.sentences.iter().map(|it| &it.judgement))
    }
}

impl Assessment {
    /// Why it has no score, if it has none.
    pub(crate) fn failure(&self) -> Option<&str> {
        let reason = self.annotators.first().map_or("", |it| &it.explanation);
        self.score.is_none().then_some(reason)
    }
}

impl Judgement {
    /// Why it has no verdict, if it has none.
    pub fn failure(&self) -> Option<&str> {
        self.is_unresolved().then_some(&self.explanation)
    }

    pub fn new(is_supported: bool, explanation: impl Into<String>) -> Self {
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

    pub fn is_unresolved(&self) -> bool {
        self.verdict == Verdict::Unresolved
    }

    /// Supported if either is, and unsupported only if both are.
    pub fn or(self, other: Self) -> Self {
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
    pub fn for_no_output() -> Self {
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
pub type Count = (u64, u64);

/// An unresolved item earns nothing. Under exact rules it stays in the denominator, so that a run
/// gains nothing by confusing the judge; under official rules it leaves.
pub(crate) fn counts(judgement: &Judgement, rules: Rules) -> bool {
    rules == Rules::Exact || !judgement.is_unresolved()
}

pub(crate) fn supported<'a>(
    judgements: impl Iterator<Item = &'a Judgement>,
    rules: Rules,
) -> Count {
    let counted = judgements.filter(|judgement| counts(judgement, rules));
    count(counted.map(Judgement::is_supported))
}

pub(crate) fn count(items: impl Iterator<Item = bool>) -> Count {
    items.fold((0, 0), |(right, total), is_right| {
        (right + u64::from(is_right), total + 1)
    })
}

/// The claims of one reference, or of one section of it, for an organizer to review.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReferenceClaims {
    pub example: String,
    /// `full` if references are not divided.
    pub section: String,
    pub claims: Vec<String>,
}
