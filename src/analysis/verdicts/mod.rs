//! A run's verdicts as part of a page.

mod marked;

use askama::Template;

use crate::analysis::verdicts::marked::OutputView;
use crate::scoring::judging::{Assessment, OutputVerdicts};
use crate::scoring::{ExampleVerdicts, Judgement, SectionVerdicts, Verdict, Verdicts};

const EXAMPLES_A_PAGE: usize = 10;

/// Each claim and sentence with its verdict. It shows the gold, and needs `judged.css`.
#[derive(Template)]
#[template(path = "judged/verdicts.html")]
pub(crate) struct VerdictsView<'a> {
    examples: &'a [ExampleVerdicts],
    /// From 1.
    pub page: usize,
    pub pages: usize,
}

#[derive(Template)]
#[template(path = "judged/page.html")]
struct Page<'a> {
    title: &'a str,
    signature: &'a str,
    style: &'static str,
    view: VerdictsView<'a>,
}

/// All the verdicts, as a web page that needs no other file.
pub(crate) fn verdicts_page(
    title: &str,
    signature: &str,
    verdicts: &Verdicts,
) -> askama::Result<String> {
    let view = VerdictsView {
        examples: &verdicts.examples,
        page: 1,
        pages: 1,
    };
    let style = concat!(
        include_str!("../../../static/theme.css"),
        include_str!("../../../static/judged.css")
    );
    Page {
        title,
        signature,
        style,
        view,
    }
    .render()
}

impl<'a> VerdictsView<'a> {
    /// A page that does not exist gives the nearest that does.
    pub fn new(verdicts: &'a Verdicts, page: usize) -> Self {
        let pages = verdicts.examples.len().div_ceil(EXAMPLES_A_PAGE).max(1);
        let page = page.clamp(1, pages);
        let examples = verdicts.examples.chunks(EXAMPLES_A_PAGE).nth(page - 1);
        Self {
            examples: examples.unwrap_or_default(),
            page,
            pages,
        }
    }

    /// Such as "3 of 4 reference claims", for each list that has any.
    fn counts(example: &ExampleVerdicts) -> Vec<String> {
        type List = fn(&SectionVerdicts) -> Vec<&Judgement>;
        let lists: [(&str, List); 3] = [
            ("reference claims covered", |one| {
                one.recall.iter().map(|claim| &claim.judgement).collect()
            }),
            ("output claims supported", |one| {
                one.precision.iter().map(|claim| &claim.judgement).collect()
            }),
            ("sentences rightly cited", |one| {
                one.sentences.iter().map(|line| &line.judgement).collect()
            }),
        ];
        let counts = lists.into_iter().filter_map(|(what, list)| {
            let all: Vec<_> = example.sections.iter().flat_map(list).collect();
            let supported = all
                .iter()
                .filter(|judgement| judgement.is_supported())
                .count();
            (!all.is_empty()).then(|| format!("{supported} of {} {what}", all.len()))
        });
        let scored = |it: &Assessment| format!("{} {}", it.aspect, OutputView::score(&it.score));
        let scores = match &example.outputs[..] {
            [] => Vec::new(),
            [only] => only.aspects.iter().map(scored).collect(),
            several => vec![format!("{} outputs", several.len())],
        };
        counts.chain(scores).collect()
    }

    fn marked(output: &OutputVerdicts) -> OutputView<'_> {
        OutputView::new(output)
    }

    /// None for a text that is not divided.
    fn title(section: &SectionVerdicts) -> Option<&'static str> {
        match section.name.as_str() {
            "subjective" => Some("Subjective"),
            "objective_exam" => Some("Objective: exam"),
            "objective_results" => Some("Objective: results"),
            "assessment_and_plan" => Some("Assessment and plan"),
            _ => None,
        }
    }

    fn word(judgement: &Judgement) -> &'static str {
        match judgement.verdict {
            Verdict::Supported => "supported",
            Verdict::Unsupported => "unsupported",
            Verdict::Unresolved => "unresolved",
        }
    }
}
