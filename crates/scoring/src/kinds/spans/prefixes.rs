//! Makes `OMIM:100200` and `100200` one id. Ids that name different vocabularies stay apart.

use foldhash::HashMap;

use super::records::{Argument, Collection};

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
pub(super) struct Prefixes(HashMap<Box<str>, Option<Box<str>>>);

fn without_prefix(id: &str) -> Option<&str> {
    id.split_once(':')
        .filter(|(prefix, _)| VOCABULARIES.contains(prefix))
        .map(|(_, bare)| bare)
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
        let mut spellings = HashMap::<Box<str>, Option<Box<str>>>::default();
        for id in gold
            .mentions
            .iter()
            .flat_map(|mention| &mention.ids)
            .chain(ends)
        {
            let bare = without_prefix(id).unwrap_or(id);
            match spellings.get_mut(bare) {
                None => drop(spellings.insert(bare.into(), Some(id.clone()))),
                Some(Some(known)) if **known == *bare => known.clone_from(id),
                Some(known) if **id != *bare && known.as_ref() != Some(id) => *known = None,
                Some(_) => {}
            }
        }
        Self(spellings)
    }

    pub fn apply(&self, collection: &mut Collection) {
        let respell = |id: &mut Box<str>| {
            let bare = without_prefix(id).unwrap_or(id);
            let spelled = self
                .0
                .get(bare)
                .and_then(Option::as_ref)
                .filter(|&gold| gold != id && (**gold == *bare || **id == *bare));
            spelled.map(|gold| id.clone_from(gold)).is_some()
        };
        for mention in &mut collection.mentions {
            if mention
                .ids
                .iter_mut()
                .map(respell)
                .filter(|&changed| changed)
                .count()
                > 0
            {
                let mut ids = mention.ids.to_vec();
                ids.sort_unstable();
                ids.dedup();
                mention.ids = ids.into();
            }
        }
        for end in collection
            .relations
            .iter_mut()
            .flat_map(|relation| &mut relation.ends)
        {
            if let Argument::Concept(id) = end {
                respell(id);
            }
        }
    }
}
