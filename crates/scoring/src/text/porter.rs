//! Porter's stemmer (1980), with the changes that NLTK makes to it by default. Crates offer only
//! its successor, whose stems give other ROUGE scores.

const IRREGULAR: &[(&str, &str)] = &[
    ("skies", "sky"),
    ("dying", "die"),
    ("lying", "lie"),
    ("tying", "tie"),
    ("news", "news"),
    ("innings", "inning"),
    ("inning", "inning"),
    ("outings", "outing"),
    ("outing", "outing"),
    ("cannings", "canning"),
    ("canning", "canning"),
    ("howe", "howe"),
    ("proceed", "proceed"),
    ("exceed", "exceed"),
    ("succeed", "succeed"),
];

const DOUBLE_SUFFIXES: &[(&str, &str)] = &[
    ("ational", "ate"),
    ("tional", "tion"),
    ("enci", "ence"),
    ("anci", "ance"),
    ("izer", "ize"),
    ("bli", "ble"),
    ("alli", "al"),
    ("entli", "ent"),
    ("eli", "e"),
    ("ousli", "ous"),
    ("ization", "ize"),
    ("ation", "ate"),
    ("ator", "ate"),
    ("alism", "al"),
    ("iveness", "ive"),
    ("fulness", "ful"),
    ("ousness", "ous"),
    ("aliti", "al"),
    ("iviti", "ive"),
    ("biliti", "ble"),
    ("fulli", "ful"),
];

const SHORTENED: &[(&str, &str)] = &[
    ("icate", "ic"),
    ("ative", ""),
    ("alize", "al"),
    ("iciti", "ic"),
    ("ical", "ic"),
    ("ful", ""),
    ("ness", ""),
];

const DROPPED: &[&str] = &[
    "al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ment", "ent", "ion", "ou",
    "ism", "ate", "iti", "ous", "ive", "ize",
];

/// `word` is in lower-case ASCII, and longer than three letters.
pub(super) fn stem(word: &str) -> String {
    if let Some((_, stem)) = IRREGULAR.iter().find(|it| it.0 == word) {
        return (*stem).to_owned();
    }
    let mut word = without_tense(without_plural(word));
    if let Some(rest) = word
        .strip_suffix('y')
        .filter(|rest| rest.len() > 1 && ends_in_consonant(rest))
    {
        word = format!("{rest}i");
    }
    if let Some(rest) = word.strip_suffix("alli").filter(|rest| measure(rest) > 0) {
        word = format!("{rest}al");
    }
    if word.ends_with("logi") && measure(&word[..word.len() - 3]) > 0 {
        word.pop();
    }
    for rules in [DOUBLE_SUFFIXES, SHORTENED] {
        let first = rules
            .iter()
            .find_map(|(old, new)| Some((word.strip_suffix(old)?, new)));
        if let Some((rest, new)) = first.filter(|(rest, _)| measure(rest) > 0) {
            word = format!("{rest}{new}");
        }
    }
    let first = DROPPED.iter().find_map(|suffix| word.strip_suffix(suffix));
    if let Some(rest) = first
        .filter(|rest| measure(rest) > 1 && (!word.ends_with("ion") || rest.ends_with(['s', 't'])))
    {
        word.truncate(rest.len());
    }
    if word
        .strip_suffix('e')
        .is_some_and(|rest| measure(rest) > usize::from(is_short(rest)))
    {
        word.pop();
    }
    if word.ends_with("ll") && measure(&word) > 1 {
        word.pop();
    }
    word
}

fn without_plural(word: &str) -> &str {
    let dropped = match word {
        _ if word.ends_with("sses") || (word.ends_with("ies") && word.len() > 4) => 2,
        _ => usize::from(word.ends_with('s') && !word.ends_with("ss")),
    };
    &word[..word.len() - dropped]
}

fn without_tense(word: &str) -> String {
    if let Some(rest) = word.strip_suffix("ied") {
        return format!("{rest}{}", if word.len() == 4 { "ie" } else { "i" });
    } else if let Some(rest) = word.strip_suffix("eed") {
        return word[..word.len() - usize::from(measure(rest) > 0)].to_owned();
    }
    let rest = word.strip_suffix("ed").or(word.strip_suffix("ing"));
    let Some(rest) = rest.filter(|rest| consonants(rest).contains(&false)) else {
        return word.to_owned();
    };
    if matches!(rest.as_bytes(), [.., a, b] if a == b) && ends_in_consonant(rest) {
        rest[..rest.len() - usize::from(!rest.ends_with(['l', 's', 'z']))].to_owned()
    } else if ["at", "bl", "iz"].iter().any(|end| rest.ends_with(end))
        || (measure(rest) == 1 && is_short(rest))
    {
        format!("{rest}e")
    } else {
        rest.to_owned()
    }
}

/// A y is a vowel after a consonant.
fn consonants(word: &str) -> Vec<bool> {
    let letters = word.bytes().scan(false, |last, letter| {
        *last = if letter == b'y' {
            !*last
        } else {
            !b"aeiou".contains(&letter)
        };
        Some(*last)
    });
    letters.collect()
}

fn ends_in_consonant(word: &str) -> bool {
    consonants(word).ends_with(&[true])
}

/// How often a consonant follows a vowel.
fn measure(word: &str) -> usize {
    consonants(word)
        .windows(2)
        .filter(|pair| *pair == [false, true])
        .count()
}

/// Whether it ends as "hop" does, and so can have lost an e.
fn is_short(word: &str) -> bool {
    let letters = consonants(word);
    letters == [false, true]
        || (letters.ends_with(&[true, false, true]) && !word.ends_with(['w', 'x', 'y']))
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_step_takes_its_suffix() {
        let words = "studies ties dosed stopped falling agreed therapy days clinically radiology medications illness treatment controlled dying";
        let stems = "studi tie dose stop fall agre therapi day clinic radiolog medic ill treatment control die";
        assert_eq!(
            Vec::from_iter(words.split(' ').map(super::stem)).join(" "),
            stems
        );
    }
}
