//! Says where a prediction departs from the gold claim that it was meant for.

use super::claims::{Claim, Endpoint, Subject};
use super::events::Filler;
use super::records::Attribute;
use super::types::Types;
use crate::engine::Difference;
use crate::problems::wording::excerpt;

/// What keeps two claims about the same span or the same pair apart, other than their labels.
pub(super) fn differences(gold: &Claim<'_>, predicted: &Claim<'_>) -> Vec<Difference> {
    let mut found = Vec::new();
    match (gold.subject, predicted.subject) {
        (Subject::Pair(a, novelty), Subject::Pair(b, claimed)) => {
            let [ends, others]: [[Endpoint<'_>; 2]; 2] =
                [a, b].map(|ends| ends.map(|(end, _)| end));
            if ends != others && ends != [others[1], others[0]] {
                return found;
            } else if ends != others {
                found.push(difference("direction", "as given", "reversed"));
            } else if a != b {
                found.push(difference("entity types", "as in the gold", "others"));
            }
            if let Some((novelty, claimed)) = novelty.zip(claimed).filter(|(a, b)| a != b) {
                found.push(difference("novelty", novelty.name(), claimed.name()));
            }
        }
        (a, b) if a == b => {
            let texts = gold.text.as_ref().zip(predicted.text.as_ref());
            found.extend(
                texts
                    .filter(|(a, b)| a != b)
                    .map(|(a, b)| difference("text", a, b)),
            );
        }
        _ => {}
    }
    found
}

/// The attributes and roles on which two claims disagree, wherever the two stand.
pub(super) fn other_values(
    gold: &Claim<'_>,
    predicted: &Claim<'_>,
    names: &Types,
) -> Vec<Difference> {
    match (gold.subject, predicted.subject) {
        (Subject::Attributes(.., a), Subject::Attributes(.., b)) => other_attributes(a, b, names),
        (Subject::Argument(_, role, a), Subject::Argument(_, claimed, b)) => {
            let mut found = match (a, b) {
                (Filler::Value(a), Filler::Value(b)) if a == b => Vec::new(),
                _ => other_attributes(
                    gold.origin.attributes(),
                    predicted.origin.attributes(),
                    names,
                ),
            };
            let roles = role.zip(claimed).filter(|(a, b)| a != b);
            found.extend(roles.map(|(a, b)| difference("role", a, b)));
            found
        }
        _ => Vec::new(),
    }
}

fn other_attributes(gold: &[Attribute], predicted: &[Attribute], names: &Types) -> Vec<Difference> {
    let mut all = Vec::from_iter(gold.iter().chain(predicted).map(|it| it.name));
    all.sort_unstable();
    all.dedup();
    let differing = all.into_iter().filter_map(|name| {
        let [gold, predicted] = [gold, predicted].map(|side| {
            let at = side.binary_search_by_key(&name, |it| it.name).ok()?;
            Some(&*side[at].value)
        });
        let shown = |value: &str| excerpt(if value.is_empty() { "present" } else { value });
        (gold != predicted).then(|| Difference {
            path: names.name(name).to_owned(),
            gold: gold.map(shown),
            predicted: predicted.map(shown),
        })
    });
    differing.collect()
}

fn difference(path: &str, gold: &str, predicted: &str) -> Difference {
    Difference {
        path: path.to_owned(),
        gold: Some(excerpt(gold)),
        predicted: Some(excerpt(predicted)),
    }
}
