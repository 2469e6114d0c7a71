//! Tasks in which a run ranks pairs of identifiers for each document, as in BioCreative II.5.

mod gold;
mod order;
mod presets;
mod read;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::io::{self, Write};
use std::sync::Arc;

use serde_json::json;

use gold::Gold;
pub(super) use presets::PRESETS;
use read::read;

use super::collection::{Collection, Purpose};
use super::index::Documents;
use super::task::switches::Counting;
use super::task::{HiddenHalf, Loader, ReleasedHalf};
use super::{
    Prediction, Problem, ReadOptions, Rules, RunFormat, Settings, Source, TaskError, TaskSpec,
};

/// The primary one first.
const MEASURES: &[&str] = &[
    "auc_ipr",
    "average_precision",
    "pairs",
    "mean_auc_ipr",
    "mean_average_precision",
];

/// Two identifiers in capitals, with a tab between them. They are in ascending order unless the
/// task's pairs are directed.
type Pair = Box<str>;

/// What the rules and settings come to.
#[derive(Clone, Copy, Debug)]
struct Scheme {
    rules: Rules,
    directed: bool,
    empty_documents: Counting,
    unanswered_documents: Counting,
}

impl Scheme {
    fn new(settings: &Settings) -> Self {
        Self {
            rules: settings.rules,
            directed: settings.directed.unwrap_or(false),
            empty_documents: settings.empty_documents.unwrap_or(match settings.rules {
                Rules::Exact => Counting::Count,
                Rules::Official => Counting::Ignore,
            }),
            unanswered_documents: settings.unanswered_documents.unwrap_or(Counting::Count),
        }
    }
}

/// The released half.
#[derive(Debug)]
struct Ranking {
    scheme: Scheme,
    collection: Collection,
}

impl ReleasedHalf for Ranking {
    fn validate(&self, run: &Source, options: &ReadOptions) -> io::Result<Vec<Problem>> {
        Ok(read(run, Purpose::Run, self, Documents::default(), options)?.problems)
    }

    fn document_count(&self) -> Option<u64> {
        self.collection.count()
    }

    fn document_ids(&self) -> Vec<String> {
        self.collection.ids()
    }

    fn measures(&self) -> Vec<String> {
        MEASURES.iter().map(|&name| name.to_owned()).collect()
    }

    fn run_format(&self) -> RunFormat {
        let description = format!(
            "A run has one row for each pair that you predict: the document's id (`pmid`), the two \
             identifiers (`arg1`, `arg2`), and then the pair's `rank` within its document, from 1, or a \
             `confidence` above 0 and up to 1, or both. The order of the two identifiers {}. Give each \
             pair of a document once.\n\n\
             Send TSV, CSV, xlsx, JSON or JSON Lines, as it is or packed with gzip, zip or tar. A header \
             row is allowed.\n",
            if self.scheme.directed {
                "matters"
            } else {
                "does not matter"
            },
        );
        let ids = self.collection.example_ids();
        let rows = ids
            .iter()
            .flat_map(|id| [(id, "ID2", 1, 0.9), (id, "ID3", 2, 0.4)]);
        let table = (rows.clone())
            .map(|(id, b, rank, confidence)| format!("{id}\tID1\t{b}\t{rank}\t{confidence}\n"));
        let objects = rows.map(|(id, b, rank, confidence)| {
            json!({"pmid": id, "arg1": "ID1", "arg2": b, "rank": rank, "confidence": confidence})
        });
        RunFormat::of_table(description, ("TSV", table.collect()), objects)
    }

    fn text(&self, document: &str) -> io::Result<Option<String>> {
        self.collection.text(document)
    }

    fn predictions(
        &self,
        run: &Source,
        options: &ReadOptions,
        sink: &mut dyn FnMut(Prediction),
    ) -> io::Result<()> {
        let read = read(run, Purpose::Run, self, Documents::default(), options)?;
        if read.problems.iter().any(Problem::is_error) {
            return Ok(());
        }
        for (document, pairs) in read.lists {
            for pair in pairs
                .into_iter()
                .filter(|_| self.collection.checks(document))
            {
                sink(Prediction {
                    document: self.collection.id(&read.others, document).to_string(),
                    key: pair.into(),
                });
            }
        }
        Ok(())
    }

    /// The pairs with the most votes rank first.
    fn write_run(
        &self,
        votes: &[(Prediction, u32)],
        out: &mut dyn Write,
    ) -> io::Result<&'static str> {
        writeln!(out, "pmid\targ1\targ2\trank")?;
        for claims in votes.chunk_by(|a, b| a.0.document == b.0.document) {
            let mut claims: Vec<_> = claims.iter().collect();
            claims.sort_by_key(|(_, votes)| Reverse(*votes));
            for (rank, (Prediction { document, key }, _)) in (1..).zip(claims) {
                writeln!(out, "{document}\t{key}\t{rank}")?;
            }
        }
        Ok("tsv")
    }

    fn with_gold(
        self: Arc<Self>,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn HiddenHalf>, TaskError> {
        Ok(Arc::new(Gold::load(self, spec, loader)?))
    }
}
