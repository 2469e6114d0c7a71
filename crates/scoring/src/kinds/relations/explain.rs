//! Puts matched relations into words, and pairs a missed one with the prediction meant for it.

use foldhash::HashSet;

use super::entities::Mentions;
use super::matching::{Matched, Relation};
use super::scheme::Relations;
use crate::engine::{Corpus, Item, Outcome, OutcomeKind};
use crate::index::{DocumentId, EntityId};
use crate::tallies::MatchResult;

pub(super) struct Explainer<'a> {
    pub corpus: &'a Corpus<Relations>,
    pub mentions: &'a Mentions,
}

impl Explainer<'_> {
    /// The outcomes of one document, in the order of its text. `unscored` is its own id if it
    /// is tallied under another.
    pub fn document(
        &self,
        document: &str,
        unscored: Option<&DocumentId<'_>>,
        matched: &[Matched],
    ) -> Vec<Outcome> {
        let mut matched = matched.to_vec();
        // Stable, so that a repeat stays behind the row that it repeats.
        matched.sort_by_cached_key(|outcome| (self.place(&outcome.item), outcome.item.label));
        let in_gold = matched
            .iter()
            .filter(|it| it.result != MatchResult::Spurious);
        let in_gold: HashSet<Relation> = in_gold.map(|outcome| outcome.item).collect();
        let mut outcomes = Vec::new();
        let mut push = |kind, gold: Option<&Relation>, predicted: Option<&Relation>, reason| {
            let item = |relation| self.item(relation, unscored);
            outcomes.push(Outcome {
                document: document.to_owned(),
                kind,
                gold: gold.map(item),
                predicted: predicted.map(item),
                differences: Vec::new(),
                reason,
            });
        };
        for pair in matched.chunk_by(|a, b| a.item.entities == b.item.entities) {
            let (mut missed, mut spurious) = (Vec::new(), Vec::new());
            for (position, Matched { item, result }) in pair.iter().enumerate() {
                if position > 0 && pair[position - 1].item == *item {
                    let reason = "The run has this relation more than once.".to_owned();
                    push(OutcomeKind::Spurious, None, Some(item), Some(reason));
                } else if *result == MatchResult::Missed {
                    missed.push(item);
                } else if *result == MatchResult::Spurious {
                    spurious.push(item);
                } else {
                    push(OutcomeKind::Right, Some(item), Some(item), None);
                }
            }
            for position in 0..missed.len().max(spurious.len()) {
                match [&missed, &spurious].map(|items| items.get(position).copied()) {
                    [gold, None] => push(OutcomeKind::Missed, gold, None, None),
                    [None, Some(item)] => {
                        let reason = self.why_spurious(item, unscored, &in_gold);
                        push(OutcomeKind::Spurious, None, Some(item), reason);
                    }
                    [gold, predicted] => push(OutcomeKind::WrongType, gold, predicted, None),
                }
            }
        }
        outcomes
    }

    fn why_spurious(
        &self,
        item: &Relation,
        unscored: Option<&DocumentId<'_>>,
        in_gold: &HashSet<Relation>,
    ) -> Option<String> {
        let [a, b] = item.entities;
        let reversed = Relation {
            entities: [b, a],
            ..*item
        };
        if let Some(id) = unscored {
            Some(format!("Document {id} is not scored."))
        } else if in_gold.contains(&reversed) {
            Some("The gold has this relation the other way round.".to_owned())
        } else {
            (!self.corpus.is_possible(item))
                .then(|| "No relation can join these two entities.".to_owned())
        }
    }

    fn place(&self, item: &Relation) -> [(u32, EntityId); 2] {
        self.corpus.in_order(item).map(|id| {
            let mention = self.mentions.get(&(item.document, id));
            (mention.map_or(u32::MAX, |it| it.mark.span.start), id)
        })
    }

    fn item(&self, relation: &Relation, unscored: Option<&DocumentId<'_>>) -> Item {
        let ends = (self.corpus.in_order(relation))
            .map(|id| (id, self.mentions.get(&(relation.document, id))));
        let [a, b] = ends.map(|(id, mention)| match mention {
            Some(mention) if !mention.text.is_empty() => format!("{} ({id})", mention.text),
            _ => id.to_string(),
        });
        let key = self.corpus.key(relation);
        Item {
            key: match unscored {
                Some(id) => format!("{id}\t{key}"),
                None => key,
            },
            label: self.corpus.label(relation).to_owned(),
            text: format!("{a} → {b}"),
            marks: (ends.iter())
                .filter_map(|(_, mention)| Some(mention.as_ref()?.mark.clone()))
                .collect(),
        }
    }
}
