//! Divides a clinical note into its four sections.

use crate::rules::Rules;

pub const SECTIONS: [&str; 4] = [
    "subjective",
    "objective_exam",
    "objective_results",
    "assessment_and_plan",
];

/// The headers of each section. A space matches any whitespace or none. A phrase that ends in `*`
/// needs only to start the line, and one that ends in `!` allows no space before its colon.
const HEADERS: [&str; 4] = [
    "cc;chief complaint;reason for visit;history;history of present illness*;hpi*;hpi notes;\
     interval history;interval hx;subjective;ros;review of system;review of systems",
    "physical exam;physical examination;pe;physical findings;examination;exam",
    "results;findings",
    "assessment;a!;plan;plan of care;p!;medical decision-making plan;summary plan*;ap;a / p;\
     assessment and plan;assessment & plan;disposition / plan",
];

/// Headings that start no section. The list is closed, so that no statement can pass for one.
const OTHER_HEADINGS: &str = "impression;objective;objective exam;objective results;vitals;\
    vitals reviewed;vital signs;medications;current medications;allergies;medical history;\
    past history;past medical history;surgical history;past surgical history;family history;\
    social history;birth history;instructions;procedure;labs;imaging;follow up;follow-up";

/// The text of each of [`SECTIONS`], empty where the note has none.
pub fn divide(note: &str, rules: Rules) -> [&str; 4] {
    let mut starts = [None; 4];
    let mut offset = 0;
    for (line, section) in headed_lines(note, rules) {
        if let Some(section) = section.or((offset == 0).then_some(0)) {
            starts[section].get_or_insert(offset);
        }
        offset += line.len();
    }
    starts.map(|start| {
        start.map_or("", |start| {
            let later = starts.into_iter().flatten().filter(|&next| next > start);
            &note[start..later.min().unwrap_or(note.len())]
        })
    })
}

pub fn has_header(note: &str, rules: Rules) -> bool {
    headed_lines(note, rules).any(|(_, section)| section.is_some())
}

/// Each line, and the section that it starts. Only `exact` rules see through Markdown.
fn headed_lines(note: &str, rules: Rules) -> impl Iterator<Item = (&str, Option<usize>)> {
    let is_exact = rules == Rules::Exact;
    let lines = note.split_inclusive(move |c| c == '\n' || is_exact && c == '\r');
    lines.map(move |line| match is_exact {
        true => (line, section_of(&line.replace(['#', '*', '_'], ""))),
        false => (line, section_of(line)),
    })
}

/// Whether a line holds a known heading and nothing else, apart from Markdown and a colon.
pub fn is_heading(line: &str) -> bool {
    let bare = line.trim_matches(|c: char| c.is_whitespace() || "#*_:".contains(c));
    let mut phrases = HEADERS
        .iter()
        .chain([&OTHER_HEADINGS])
        .flat_map(|list| list.split(';'));
    phrases.any(|phrase| after(bare, phrase.trim_end_matches(['*', '!'])) == Some(""))
}

/// For the headings under which a bare name means something else than a finding in the patient.
pub fn topic_of(heading: &str) -> Option<&'static str> {
    let heading = heading
        .trim_matches(|c: char| !c.is_alphabetic())
        .to_lowercase();
    let mut topics = ["Allergies", "Medications", "Family history"].into_iter();
    topics
        .find(|topic| heading.ends_with(&topic.to_lowercase()))
        .filter(|_| heading.split(' ').count() <= 3)
}

fn section_of(line: &str) -> Option<usize> {
    let line = line.trim_start();
    let found = HEADERS
        .iter()
        .position(|list| list.split(';').any(|phrase| starts_section(line, phrase)));
    found.or(line.starts_with("IMPRESSION").then_some(3))
}

fn starts_section(line: &str, phrase: &str) -> bool {
    after(line, phrase.trim_end_matches(['*', '!'])).is_some_and(|rest| {
        let before_colon = match phrase.ends_with('!') {
            true => rest,
            false => rest.trim_start(),
        };
        phrase.ends_with('*') || before_colon.starts_with(':') || rest.trim().is_empty()
    })
}

/// What follows `phrase` at the start of `line`.
fn after<'a>(line: &'a str, phrase: &str) -> Option<&'a str> {
    phrase.split(' ').try_fold(line, |rest, word| {
        let (start, rest) = rest.trim_start().split_at_checked(word.len())?;
        start.eq_ignore_ascii_case(word).then_some(rest)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_header_of_a_section_counts() {
        let note = "Sore knee.\nEXAM\nSwollen.\nResults: clear\nPLAN\nRest.\nHPI: late";
        let expected = [
            "Sore knee.\n",
            "EXAM\nSwollen.\n",
            "Results: clear\n",
            "PLAN\nRest.\nHPI: late",
        ];
        let divide = |note| divide(note, Rules::Official);
        assert_eq!(divide(note), expected);
        assert_eq!(divide("Plan: a\nCC: b"), ["CC: b", "", "", "Plan: a\n"]);
        assert_eq!(divide(""), [""; 4]);
    }

    #[test]
    fn exact_rules_read_markdown_and_any_line_break() {
        let parts = [
            "Sore knee.\n",
            "## Exam\nSwollen.\r",
            "RESULTS\rClear.\n",
            "**Plan:** Rest.",
        ];
        let note = parts.concat();
        assert_eq!(divide(&note, Rules::Exact), parts);
        assert_eq!(divide(&note, Rules::Official), [&note, "", "", ""]);
        assert!(has_header(&note, Rules::Exact) && !has_header(&note, Rules::Official));
    }

    #[test]
    fn headers_are_told_from_text() {
        for (line, section) in [
            ("**PLAN**", None),
            ("ASSESSMENT AND PLAN [3]", None),
            ("  physicalexam  : normal", Some(1)),
            ("A/P\r\n", Some(3)),
            ("A: stable", Some(3)),
            ("A : stable", None),
            ("HPIs follow", Some(0)),
            ("History of falls.", None),
            ("IMPRESSIONS ARE", Some(3)),
            ("Impression", None),
            ("é", None),
        ] {
            assert_eq!(section_of(line), section, "{line}");
        }
    }

    #[test]
    fn a_statement_in_capitals_is_no_heading() {
        assert!(is_heading("## Family History:"));
        assert!(!is_heading("NO FEVER"));
        assert!(!is_heading("HPI: fever"));
    }
}
