//! As much English grammar as closed classes of words reveal, with no tagger.

/// Forms of "be".
const COPULAS: &str = "is are was were am be been being isn't aren't wasn't weren't";
const AUXILIARIES: &str = "is are was were am has have had does do did will would shall should can could may might must \
    cannot isn't aren't wasn't weren't hasn't haven't hadn't doesn't don't didn't won't can't couldn't wouldn't";
/// Frequent verbs whose ending does not give them away, and that are seldom nouns.
const VERBS: &str = "admits agrees appears ate became began believes brought came comes complains continues denies deny \
    demonstrates describes drinks drank eats endorses feels fell felt found gave gets goes got include includes keeps kept \
    knows lives lost made makes needs notes occurs presents quit ran receives remains reports returns reveals said saw says \
    seems shows smokes states takes tends thinks told took underwent understands uses wants went wishes works";
const PREPOSITIONS: &str = "about above across after against along among around as at before behind below between by \
    despite during except for from in including into like near of off on onto over per since through throughout to toward \
    towards under until upon versus via with within without";
const NEGATIONS: &str =
    "no not never nor neither none without deny denies denied denying negative cannot";
const PRONOUNS: &str =
    "i you he she it we they there this i'm i'll we'll we're he's she's it's they're";
const DETERMINERS: &str =
    "a an the this that these those his her its their my our your any some each every no";
/// They start a clause that cannot stand alone.
const SUBORDINATORS: &str = "that which who whom whose when whenever where while because although though if unless whether \
    what how why";

/// A word as it is written, or all that stands in one pair of brackets or quotation marks.
#[derive(Clone, Debug, PartialEq)]
pub struct Word<'a> {
    pub text: &'a str,
    /// In lower case, with no punctuation around it.
    pub bare: String,
}

pub fn words(text: &str) -> Vec<Word<'_>> {
    let (mut depth, mut is_quoted) = (0_usize, false);
    let pieces = text.split(|c: char| {
        match c {
            '(' | '[' | '“' => depth += 1,
            ')' | ']' | '”' => depth = depth.saturating_sub(1),
            '"' => is_quoted = !is_quoted,
            _ => {}
        }
        c.is_whitespace() && depth == 0 && !is_quoted
    });
    pieces
        .filter(|piece| !piece.is_empty())
        .map(Word::new)
        .collect()
}

/// The place of the first verb that can have a subject.
pub fn first_verb(words: &[Word<'_>]) -> Option<usize> {
    (0..words.len()).find(|&place| {
        let before = place.checked_sub(1).map(|before| &words[before]);
        let follows_subject = before.is_some_and(|word| {
            !(word.is_determiner()
                || word.is_preposition()
                || word.is("and or")
                || word.has_comma())
        });
        let word = &words[place];
        word.is_auxiliary()
            || word.is(VERBS) && (follows_subject || before.is_none_or(Word::is_adverb))
            || place == 0 && word.is("denied")
            || word.is_past() && follows_subject
            || word.bare.ends_with('s') && before.is_some_and(|word| word.is("he she"))
    })
}

impl<'a> Word<'a> {
    pub fn new(text: &'a str) -> Self {
        let bare = text.trim_matches(|c: char| ",.;:!?".contains(c));
        Self {
            text,
            bare: bare.to_lowercase().replace('’', "'"),
        }
    }

    /// Whether it is among words that spaces separate.
    pub fn is(&self, class: &str) -> bool {
        class.split(' ').any(|member| member == self.bare)
    }

    pub fn has_comma(&self) -> bool {
        self.text.ends_with(',')
    }

    pub fn is_copula(&self) -> bool {
        self.is(COPULAS)
    }

    pub fn is_auxiliary(&self) -> bool {
        // "May" is a month.
        self.is(AUXILIARIES) && self.text.trim_end_matches([',', '.']) != "May"
    }

    /// Wherever it stands. A past form could be an adjective, as in "elevated".
    pub fn is_surely_verb(&self) -> bool {
        self.is_auxiliary() || self.is(VERBS) || self.is("denied")
    }

    pub fn is_past(&self) -> bool {
        self.bare.len() > 3
            && self.bare.ends_with("ed")
            && !self.bare.ends_with("eed")
            && !self.bare.contains('-')
    }

    pub fn is_participle(&self) -> bool {
        self.is_past()
            || self.bare.len() > 4 && self.bare.ends_with("ing") && !self.is_preposition()
    }

    pub fn is_adverb(&self) -> bool {
        self.is("also still now then often always never not just again already even")
            || self.bare.ends_with("ly")
                && !self.bare.ends_with("aly")
                && !self.is("family belly july elderly early")
    }

    pub fn is_adjective(&self) -> bool {
        ["al", "ic", "ary", "ive", "ous", "ular"]
            .iter()
            .any(|ending| self.bare.ends_with(ending))
    }

    pub fn is_preposition(&self) -> bool {
        self.is(PREPOSITIONS)
    }

    pub fn is_negation(&self) -> bool {
        self.is(NEGATIONS) || self.bare.ends_with("n't")
    }

    pub fn is_pronoun(&self) -> bool {
        self.is(PRONOUNS)
    }

    pub fn is_determiner(&self) -> bool {
        self.is(DETERMINERS)
    }

    pub fn is_subordinator(&self) -> bool {
        self.is(SUBORDINATORS)
    }

    pub fn is_number(&self) -> bool {
        self.bare.starts_with(|c: char| c.is_ascii_digit())
    }
}
