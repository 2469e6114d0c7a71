//! The arithmetic of the DrugProt evaluation library.
//!
//! It lays every chemical-gene pair of the corpus out in one row of slots and compares slots.
//! Each document starts on the slot where the one before it ends, so those two pairs are one.

use super::matching::Relation;
use crate::index::{Documents, Entities, Side};
use crate::tallies::Measure;

/// The first slot of each released document.
#[derive(Clone, Debug)]
pub(crate) struct Slots(Vec<u64>);

impl Slots {
    pub fn new(documents: &Documents, entities: &Entities) -> Self {
        let mut order: Vec<u32> = (0..documents.len()).collect();
        order.sort_unstable_by(|&a, &b| documents.id(a).cmp_as_text(&documents.id(b)));
        let mut first_slots = vec![0; order.len()];
        let mut slot = 0;
        for document in order {
            first_slots[document as usize] = slot;
            let count = |side| entities.on_side(document, side).count() as u64;
            slot += (count(Side::First) * count(Side::Second)).saturating_sub(1);
        }
        Self(first_slots)
    }

    /// A relation's slot and label. One that is no chemical-gene pair has none.
    pub fn key(&self, relation: &Relation, entities: &Entities) -> Option<(u64, u32)> {
        let document = relation.document;
        let [chemical, gene] = entities.pair(document, relation.entities)?;
        let row = entities
            .on_side(document, Side::First)
            .position(|id| id == chemical)?;
        let column = entities
            .on_side(document, Side::Second)
            .position(|id| id == gene)?;
        let genes = entities.on_side(document, Side::Second).count();
        Some((
            self.0[document as usize] + (row * genes + column) as u64,
            relation.label,
        ))
    }
}

/// What the library would print for a run, with the exact scores beside it.
#[derive(Clone, Debug)]
pub struct LibraryScores {
    pub official: Measure,
    pub exact: Measure,
    /// For each label, whether the library takes it to be in the gold.
    pub in_gold: Vec<bool>,
    pub in_run: Vec<bool>,
}

/// The library notes which labels occur after dropping rows without exactly one chemical, which
/// it only does if there are at least two of them.
pub(crate) fn labels_present(
    relations: &[Relation],
    entities: &Entities,
    labels: usize,
) -> Vec<bool> {
    let has_one_chemical = |relation: &&Relation| {
        let [a, b] = relation
            .entities
            .map(|id| entities.side_of(relation.document, id) == Some(Side::First));
        a != b
    };
    let drops = relations.len() - relations.iter().filter(has_one_chemical).count() > 1;
    let mut present = vec![false; labels];
    for relation in relations
        .iter()
        .filter(|relation| !drops || has_one_chemical(relation))
    {
        present[relation.label as usize] = true;
    }
    present
}
