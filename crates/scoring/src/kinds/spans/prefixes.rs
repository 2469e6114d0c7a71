//! Makes `OMIM:100200` and `100200` one id. Ids that name different vocabularies stay apart.

use std::sync::Arc;

use foldhash::HashMap;

use super::few::Few;
use super::identifiers::Id;
use super::records::{Argument, Collection, Mention};

/// In capitals, as ids are kept. MeSH's prefix is dropped when an id is read.
const VOCABULARIES: &[&str] = &[
    "ICD10",
    "ICD10CM",
    "ICD10PCS",
    "ICD9",
    "ICD9CM",
    "ICDO",
    "LOINC",
    "DECS",
    "ATC",
    "OMIM",
    "MIM",
    "CHEBI",
    "UMLS",
    "CUI",
    "GENE",
    "NCBIGENE",
    "ENTREZ",
    "TAXON",
    "TAXONOMY",
    "NCBITAXON",
    "SPECIES",
    "SNOMED",
    "SNOMEDCT",
    "SCTID",
    "HP",
    "GO",
    "DOID",
    "MONDO",
    "MEDDRA",
    "RXNORM",
    "DBSNP",
    "CELLOSAURUS",
    "UNIPROT",
];

/// How the gold spells each id, by the id without its prefix. None where it has several prefixes.
#[derive(Debug, Default)]
pub(super) struct Prefixes {
    spellings: HashMap<Id, Option<Id>>,
    /// Whether any of them has a prefix.
    has_any: bool,
}

fn without_prefix(id: &str) -> Option<&str> {
    let colon = id.bytes().position(|byte| byte == b':')?;
    VOCABULARIES
        .contains(&&id[..colon])
        .then(|| &id[colon + 1..])
}

impl Prefixes {
    pub fn of(gold: &Collection) -> Self {
        let ends = gold
            .relations
            .iter()
            .flat_map(|relation| &relation.ends)
            .filter_map(|end| match end {
                Argument::Concept(id) => Some(id),
                _ => None,
            });
        let mut spellings = HashMap::<Id, Option<Id>>::default();
        for id in gold.mentions.iter().flat_map(Mention::ids).chain(ends) {
            let bare = without_prefix(id).unwrap_or(id);
            match spellings.get_mut(bare) {
                None => drop(spellings.insert(bare.into(), Some(id.clone()))),
                Some(Some(known)) if **known == *bare => known.clone_from(id),
                Some(known) if **id != *bare && known.as_ref() != Some(id) => *known = None,
                Some(_) => {}
            }
        }
        let has_any = (spellings.iter()).any(|(bare, id)| id.as_ref().is_some_and(|id| id != bare));
        Self { spellings, has_any }
    }

    /// The gold's spelling, if that is another.
    fn respelled(&self, id: &Id) -> Option<&Id> {
        let bare = without_prefix(id).unwrap_or(id);
        if !self.has_any && bare.len() == id.len() {
            return None;
        }
        let gold = self.spellings.get(bare)?.as_ref()?;
        (gold != id && (**gold == *bare || **id == *bare)).then_some(gold)
    }

    pub fn apply(&self, collection: &mut Collection) {
        if self.spellings.is_empty() {
            return;
        }
        for mention in &mut collection.mentions {
            if mention.ids().iter().any(|id| self.respelled(id).is_some()) {
                let ids = mention.ids().iter();
                let ids = Few::distinct(ids.map(|id| self.respelled(id).unwrap_or(id).clone()));
                Arc::make_mut(&mut mention.wording).ids = ids;
            }
        }
        for end in collection
            .relations
            .iter_mut()
            .flat_map(|relation| &mut relation.ends)
        {
            if let Argument::Concept(id) = end
                && let Some(gold) = self.respelled(id)
            {
                id.clone_from(gold);
            }
        }
    }
}
