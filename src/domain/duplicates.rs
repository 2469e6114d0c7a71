//! Accounts that may belong to one person.

use std::collections::{BTreeMap, BTreeSet};

use super::check::without_accents;
use super::choice::choices;
use super::ids::TeamId;
use super::mailbox::mailbox;

choices! {
    Likeness {
        Mailbox = "mailbox", "Their addresses lead to the same mailbox";
        Name = "name", "They have the same name";
    }
}

pub struct Person<'a> {
    pub name: &'a str,
    pub email: &'a str,
    pub team: Option<TeamId>,
}

/// Groups of places in `people`, each with its reason. Members of one team share a quota, so are no concern.
pub fn likely_duplicates(people: &[Person<'_>]) -> Vec<(Likeness, Vec<usize>)> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (place, person) in people.iter().enumerate() {
        let plain = without_accents(person.name).to_lowercase();
        let mut name = Vec::from_iter(
            plain
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty()),
        );
        name.sort();
        groups
            .entry((Likeness::Mailbox, mailbox(person.email)))
            .or_default()
            .push(place);
        if !name.is_empty() {
            groups
                .entry((Likeness::Name, name.join(" ")))
                .or_default()
                .push(place);
        }
    }
    let mut reported = BTreeSet::new();
    let groups = groups.into_iter().filter(|(_, places)| {
        let team = people[places[0]].team;
        let share_a_team = team.is_some() && places.iter().all(|&place| people[place].team == team);
        places.len() > 1 && !share_a_team && reported.insert(places.clone())
    });
    groups
        .map(|((likeness, _), places)| (likeness, places))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn people_in_different_teams_are_grouped_once_by_mailbox_or_name() {
        let people = [
            ("Test One", "one@example.org", 1),
            ("Test One", "one+2@example.org", 2),
            ("Tëst Two", "two@example.org", 3),
            ("two, test", "other@example.org", 4),
            ("Test Three", "three@example.org", 5),
            ("Test Three", "three+work@example.org", 5),
        ];
        let people = people.map(|(name, email, team)| Person {
            name,
            email,
            team: Some(TeamId(team)),
        });
        assert_eq!(
            likely_duplicates(&people),
            [
                (Likeness::Mailbox, vec![0, 1]),
                (Likeness::Name, vec![2, 3])
            ]
        );
    }
}
