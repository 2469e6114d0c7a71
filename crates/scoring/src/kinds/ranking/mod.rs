//! Tasks in which a run ranks pairs of identifiers for each document, as in BioCreative II.5.

mod order;
mod read;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::io;
use std::io::Write;

use order::Pair;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::engine::{
    Aligned, Configuration, Counting, Inputs, ItemKind, ItemRules, LabelOf, Listing, Lists, Parsed,
    Prediction, Reading, RunFormat, WriteVotes,
};
use crate::formats::Schema;
use crate::formats::{is_plausible, tables};
use crate::input::Leaf;
use crate::metrics;
use crate::metrics::{Matches, Metric, MetricInfo, Request};
use crate::problems::TaskError;
use crate::rules::Rules;
use crate::tallies::Averaging;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    /// Whether the order of a pair's two identifiers matters.
    directed: bool,
    empty_documents: Counting,
    unanswered_documents: Counting,
}

#[derive(Debug)]
pub(crate) struct Ranking {
    options: Options,
    rules: Rules,
}

impl ItemKind for Ranking {
    const NAME: &'static str = "ranking";
    const VERSION: u32 = 2;
    const SCHEMA: Schema = tables::PAIRS;
    const METRICS: &'static [Metric<Matches>] = metrics::OF_RANKINGS;
    const VOTES: Option<WriteVotes<Self>> = Some(Self::write_run);
    const HAS_ABSTRACTS: bool = true;

    type Options = Options;
    type Item = Pair;
    type Compared = Matches;

    fn new(
        Configuration { options, rules, .. }: Configuration<Options>,
    ) -> Result<Self, TaskError> {
        Ok(Self { options, rules })
    }

    fn fingerprint(&self) -> String {
        let Options {
            directed,
            empty_documents,
            unanswered_documents,
        } = self.options;
        format!(
            "directed={directed} empty={} unanswered={}",
            empty_documents.counts(),
            unanswered_documents.counts()
        )
    }

    fn rules(&self) -> ItemRules {
        ItemRules {
            is_ranked: true,
            empty_documents: self.options.empty_documents,
            unanswered_documents: self.options.unanswered_documents,
            ..ItemRules::new("pair", "a document's id and two identifiers")
        }
    }

    fn label(&self, _: &Pair) -> Option<LabelOf<'_>> {
        None
    }

    fn key(&self, pair: &Pair) -> String {
        pair.to_string()
    }

    fn text(&self, pair: &Pair) -> String {
        pair.replace(
            '\t',
            if self.options.directed {
                " → "
            } else {
                " – "
            },
        )
    }

    fn line(&self, pair: &Pair) -> String {
        pair.replace('\t', " ")
    }

    fn holds_items(&self, leaf: &Leaf<'_>) -> bool {
        is_plausible(leaf, tables::PAIRS)
    }

    /// A row of entities also starts with an id, two words and two numbers.
    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        self.holds_items(leaf) && !is_plausible(leaf, tables::ENTITIES)
    }

    fn read(&self, reading: Reading<'_>, _: &Inputs) -> io::Result<Parsed<Lists<Pair>>> {
        read::pairs(reading, self.options.directed, self.rules)
    }

    fn compare(&self, aligned: &Aligned<'_, Self>) -> Matches {
        aligned.matches(Averaging::default())
    }

    fn listing(&self, _: &MetricInfo, _: Request<'_>, _: &Aligned<'_, Self>) -> Option<Listing> {
        Some(Listing::Ranks(usize::MAX))
    }

    fn run_format(&self, ids: &[String], _: &Inputs) -> RunFormat {
        let description = format!(
            "A run has one row for each pair that you predict: the document's id (`pmid`), the two \
             identifiers (`arg1`, `arg2`), and then the pair's `rank` within its document, from 1, or a \
             `confidence` above 0 and up to 1, or both. The order of the two identifiers {}. Give each \
             pair of a document once.\n\n\
             Send TSV, CSV, xlsx, JSON or JSON Lines, as it is or packed with gzip, zip or tar. A header \
             row is allowed.\n",
            if self.options.directed {
                "matters"
            } else {
                "does not matter"
            },
        );
        let rows = ids
            .iter()
            .flat_map(|id| [(id, "ID2", 1, 0.9), (id, "ID3", 2, 0.4)]);
        let table = (rows.clone())
            .map(|(id, b, rank, confidence)| format!("{id}\tID1\t{b}\t{rank}\t{confidence}\n"));
        let objects = rows.map(|(id, b, rank, confidence)| json!({"pmid": id, "arg1": "ID1", "arg2": b, "rank": rank, "confidence": confidence}));
        RunFormat::of_table(description, ("TSV", table.collect()), objects)
    }
}

impl Ranking {
    /// The pairs with the most votes rank first.
    fn write_run(
        &self,
        votes: &[(Prediction, u32)],
        out: &mut dyn Write,
    ) -> io::Result<&'static str> {
        writeln!(out, "pmid\targ1\targ2\trank")?;
        for claims in votes.chunk_by(|a, b| a.0.document == b.0.document) {
            let mut claims = Vec::from_iter(claims);
            claims.sort_by_key(|(_, votes)| Reverse(*votes));
            for (rank, (Prediction { document, key }, _)) in (1..).zip(claims) {
                writeln!(out, "{document}\t{key}\t{rank}")?;
            }
        }
        Ok("tsv")
    }
}
