//! Splits a sentence into clauses.

use super::Phrase;
use super::subjects::{MAX_SUBJECT_WORDS, is_person, is_plain, subject};
use crate::kinds::doclens::text::grammar::{Word, first_verb};

/// Each with its own subject, or with that of the one before.
pub(super) fn clauses<'a>(words: &[Word<'a>]) -> Vec<Phrase<'a>> {
    let verb = first_verb(words).unwrap_or(words.len());
    let next = (1..words.len()).find_map(|place| {
        let next = match place > verb {
            true => next_clause(words, verb, place),
            false => after_fragment(words, place),
        };
        Some((place, next?))
    });
    match next {
        Some((end, next)) => [clauses(&words[..end]), clauses(&next)].concat(),
        None => vec![words.to_vec()],
    }
}

/// The clause at `place` in "Rest and ice, and we will see her in a week".
fn after_fragment<'a>(words: &[Word<'a>], place: usize) -> Option<Phrase<'a>> {
    let rest = &words[place + 1..];
    let is_joined = words[place - 1].has_comma() && words[place].is("and but");
    (is_joined && own_verb(rest).is_some_and(|verb| rest[verb - 1].is_pronoun()))
        .then(|| rest.to_vec())
}

/// The clause that starts at `place`, if one does. `verb` is the place of the first clause's verb.
fn next_clause<'a>(words: &[Word<'a>], verb: usize, place: usize) -> Option<Phrase<'a>> {
    let (before, joint) = (&words[..place], &words[place]);
    let has_comma = before[place - 1].has_comma();
    let joins = joint.is("and but whereas") || has_comma && joint.is("so yet");
    let rest = &words[place + usize::from(joins)..];
    let subject = subject(&before[..verb])?;
    let is_simple = !before[verb..]
        .iter()
        .any(|word| word.is_subordinator() || word.is_pronoun() || word.is("but and"));
    if let Some(next_verb) = own_verb(rest).filter(|_| joins || has_comma) {
        let has_pronoun = rest[next_verb - 1].is_pronoun();
        let is_parallel = rest[next_verb].bare == words[verb].bare;
        let are_verbs = words[verb].is_surely_verb() && rest[next_verb].is_surely_verb();
        let is_clause = match joins {
            true => has_pronoun || is_simple && (is_parallel || are_verbs) && !subject.is_empty(),
            false => is_simple && (has_pronoun || is_parallel),
        };
        return is_clause.then(|| rest.to_vec());
    }
    if joint.is("but")
        && rest.first().is_some_and(|word| word.is("no"))
        && is_plain(before, Some(verb))
    {
        return Some(rest.to_vec());
    }
    let is_affirmed = !before.iter().any(Word::is_negation);
    if (joins || has_comma)
        && is_simple
        && is_person(subject)
        && starts_with_verb(rest, is_affirmed)
    {
        return Some([subject, rest].concat());
    }
    let person = introduced(&before[verb..]).filter(|_| is_affirmed)?;
    let predicate = match &*joint.bare {
        "who" => rest[1..].to_vec(),
        "with" if is_simple && !rest.iter().any(|word| word.is("who")) => {
            [&[Word::new("has")], &rest[1..]].concat()
        }
        _ => return None,
    };
    Some([&[Word::new(person)], &predicate[..]].concat())
}

/// What to call the person of "is a 52-year-old woman".
fn introduced(predicate: &[Word<'_>]) -> Option<&'static str> {
    let has = |class: &str| predicate.iter().take(8).any(|word| word.is(class));
    let has_age = predicate
        .iter()
        .take(5)
        .any(|word| word.bare.ends_with("-old"));
    if !predicate[0].is_copula()
        || !has_age
        || predicate
            .iter()
            .any(|word| word.is_subordinator() || word.is_pronoun())
    {
        None
    } else if has("female woman lady girl") {
        Some("she")
    } else {
        has("male man gentleman boy").then_some("he")
    }
}

/// The place of the verb, if the words start with a short subject.
fn own_verb(words: &[Word<'_>]) -> Option<usize> {
    let verb = first_verb(words).filter(|verb| (1..=MAX_SUBJECT_WORDS).contains(verb))?;
    let is_joint = |word: &Word<'_>| word.has_comma() || word.is("and or but");
    let subject = subject(&words[..verb])?;
    (!subject.is_empty() && !subject.iter().any(is_joint)).then_some(verb)
}

/// After a negation, only a verb with a tense of its own is free of it.
fn starts_with_verb(words: &[Word<'_>], is_affirmed: bool) -> bool {
    let mut rest = words.iter().skip_while(|word| word.is_adverb());
    rest.next().is_some_and(|word| {
        let has_object = rest.next().is_some_and(Word::is_determiner);
        word.is_surely_verb() || is_affirmed && word.is_past() && has_object
    })
}

/// A clause and what is added to it, such as "Rash, which itches" or "Surgery without complications".
pub(super) fn with_additions(clause: Phrase<'_>) -> Vec<Phrase<'_>> {
    let verb = first_verb(&clause);
    if !is_plain(&clause, verb) {
        return vec![clause];
    }
    for place in verb.map_or(1, |verb| verb + 2)..clause.len().saturating_sub(1) {
        let (before, word, after) = (&clause[..place], &clause[place], &clause[place + 1..]);
        // What follows a negation or a subordinator may be under it.
        if before
            .iter()
            .any(|word| word.is_negation() || word.is_subordinator())
        {
            break;
        }
        let has_comma = before[place - 1].has_comma();
        let addition = if word.is("without")
            && !before[place - 1].is_copula()
            && !before[place - 1].is_participle()
            && !before[place - 1].is("or")
        {
            [
                &[Word::new("no")],
                after.strip_prefix(&[Word::new("any")]).unwrap_or(after),
            ]
            .concat()
        } else if (word.is("because although") || has_comma && word.is("when while"))
            && own_verb(after).is_some()
        {
            after.to_vec()
        } else if word.is("because")
            || has_comma
                && (word.is_subordinator()
                    || verb.is_some()
                        && word.is_participle()
                        && (after[0].is_preposition() || after[0].is_determiner()))
        {
            // It would say nothing alone.
            return vec![before.to_vec(), clause];
        } else {
            continue;
        };
        return [vec![before.to_vec()], with_additions(addition)].concat();
    }
    vec![clause]
}
