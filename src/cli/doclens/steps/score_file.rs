//! The original's score files, and their records to and from verdicts.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Map, Value, json};

use super::files::{derived, read_if_there, read_json};
use crate::domain::commitment::sha256_hex;
use crate::scoring::Rules;
use crate::scoring::judging::{ClaimVerdict, Judgement, SentenceVerdict, Unresolved};
use crate::scoring::kinds::doclens::attribution::provenance_in;
use crate::scoring::kinds::doclens::records::Record;
use crate::scoring::kinds::doclens::text::citations::cited;

pub(super) type Scored = Map<String, Value>;

/// Records by section and example.
pub(super) type ScoreFile = BTreeMap<String, BTreeMap<String, Vec<Scored>>>;

/// Our own key in a record. It tells our verdicts from those of the original.
pub(super) const JUDGE: &str = "judge";
/// Our own too: a hash of the output that was judged.
pub(super) const OUTPUT_HASH: &str = "output_hash";
const VERDICT: &str = "entailment_prediction";

pub(super) fn read_scores(path: &Path) -> anyhow::Result<ScoreFile> {
    read_json(
        path,
        "a score file, which is {section: {example id: [records]}}",
    )
}

/// By example. Empty where the result file is not at hand.
pub(super) fn output_hashes(result_file: &Path) -> anyhow::Result<BTreeMap<String, Value>> {
    let records = read_if_there(&derived(result_file, ".json"))?.into_iter();
    let hash = |record: &Record| json!(sha256_hex(record.text("output").unwrap_or_default())[..12]);
    Ok(records.map(|(id, record)| (id, hash(&record))).collect())
}

pub(super) fn claim_record(verdict: &ClaimVerdict) -> Scored {
    record(&verdict.judgement, [("claim", json!(verdict.claim))])
}

pub(super) fn sentence_record(position: usize, verdict: &SentenceVerdict, shown: Value) -> Scored {
    let fields = [
        ("sent_id", json!(position)),
        ("output", json!(verdict.sentence)),
        ("citations", json!(verdict.citations)),
        ("cited_sents", shown),
        ("provenance", json!(verdict.provenance)),
    ];
    record(&verdict.judgement, fields)
}

fn record<const N: usize>(judgement: &Judgement, fields: [(&str, Value); N]) -> Scored {
    let outcome = match judgement.is_unresolved() {
        true => ("response", json!(judgement.reply)),
        false => (VERDICT, json!(u8::from(judgement.is_supported()))),
    };
    let explanation = Some(&judgement.explanation).filter(|words| !words.is_empty());
    let optional = [
        explanation.map(|words| ("explanation", json!(words))),
        judgement
            .probability
            .map(|probability| ("probability", json!(probability))),
    ];
    let all = fields
        .into_iter()
        .chain([outcome])
        .chain(optional.into_iter().flatten());
    all.map(|(key, value)| (key.to_owned(), value)).collect()
}

/// The original takes `1`, `1.0` and `true` for support, but not `"1"`.
pub(super) fn judgement_in(record: &Scored, rules: Rules) -> Judgement {
    match record.get(VERDICT).or(record.get("prediction")) {
        None | Some(Value::Null) => Unresolved::default().into(),
        Some(value) => {
            let is_one = *value == true || value.as_f64() == Some(1.0);
            Judgement::new(is_one || rules == Rules::Exact && value == "1", "")
        }
    }
}

pub(super) fn sentence_in(record: &Scored, rules: Rules) -> SentenceVerdict {
    let list = |key, rules| {
        record
            .get(key)
            .map_or(Vec::new(), |list| provenance_in(list, rules))
    };
    let sentence = record
        .get("output")
        .and_then(Value::as_str)
        .unwrap_or_default();
    let citations = list("citations", Rules::Exact);
    let has_own = sentence.is_empty() || !cited(sentence, Rules::Exact).is_empty();
    SentenceVerdict {
        sentence: sentence.to_owned(),
        is_borrowed: !has_own && !citations.is_empty(),
        citations,
        provenance: list("provenance", rules),
        judgement: judgement_in(record, rules),
    }
}
