//! What a metric is made of.

use crate::tallies::{MeasureInfo, MeasureTallies};

/// A way of scoring the `Compared` of a kind.
pub(crate) struct Metric<Compared> {
    pub info: &'static MetricInfo,
    pub tally: fn(&Compared, Request<'_>) -> MeasureTallies,
}

pub(crate) struct MetricInfo {
    /// What `measures` calls it, without any parameter.
    pub name: &'static str,
    /// In this and the next, `{k}` stands for the cutoff.
    pub title: &'static str,
    /// One sentence.
    pub help: &'static str,
    /// What its headline figure is, such as "Mean".
    pub value_title: &'static str,
    /// What a row of its per-label table is.
    pub label_noun: &'static str,
    pub lower_is_better: bool,
    /// Whether it has precision and recall although its figure is not called micro F1.
    pub is_counted: bool,
    /// Whether the rows of its per-label table are the gold's own answers.
    pub lists_gold: bool,
    pub parameter: Parameter,
    pub made_of: MadeOf,
    /// False for a figure that describes the judge, and not the run.
    pub can_rank: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Parameter {
    None,
    /// A whole number from 1, as in `p@10`.
    Cutoff,
    /// The task gives the measure its name.
    Aspect,
}

/// The other measures that a metric's figure is calculated from.
#[derive(Clone, Copy)]
pub(crate) enum MadeOf {
    Measures(&'static [&'static str]),
    /// Those that the task names under `rank_by`.
    RankBy,
}

/// One measure of a task: a metric, with its parameter filled in.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub name: &'a str,
    /// No limit for a metric that takes none.
    pub cutoff: usize,
}

impl MetricInfo {
    /// What holds for most metrics. Each gives at least its own name, title and help.
    pub const USUAL: Self = Self {
        name: "",
        title: "",
        help: "",
        value_title: "Mean",
        label_noun: "label",
        lower_is_better: false,
        is_counted: false,
        lists_gold: false,
        parameter: Parameter::None,
        made_of: MadeOf::Measures(&[]),
        can_rank: true,
    };

    /// How a task asks for it.
    pub fn pattern(&self) -> String {
        match self.parameter {
            Parameter::None => self.name.to_owned(),
            Parameter::Cutoff => format!("{}@K", self.name),
            Parameter::Aspect => "the task's aspects".to_owned(),
        }
    }

    pub fn describe(&self, request: Request<'_>) -> MeasureInfo {
        let fill = |text: &str| text.replace("{k}", &request.cutoff.to_string());
        let mut letters = request
            .name
            .chars()
            .map(|it| if it == '_' { ' ' } else { it });
        MeasureInfo {
            is_total: false,
            title: match self.parameter {
                Parameter::Aspect => letters
                    .next()
                    .into_iter()
                    .flat_map(char::to_uppercase)
                    .chain(letters)
                    .collect(),
                _ => fill(self.title),
            },
            value_title: self.value_title.to_owned(),
            help: fill(self.help),
            label_noun: self.label_noun.to_owned(),
            lower_is_better: self.lower_is_better,
            is_counted: self.is_counted,
            lists_gold: self.lists_gold,
        }
    }

    /// None unless `name` asks for this metric.
    pub fn request<'a>(&self, name: &'a str) -> Option<Request<'a>> {
        let cutoff = match self.parameter {
            Parameter::None => (name == self.name).then_some(usize::MAX)?,
            Parameter::Aspect => usize::MAX,
            Parameter::Cutoff => {
                let written = name.strip_prefix(self.name)?.strip_prefix('@')?;
                written
                    .parse()
                    .ok()
                    .filter(|cutoff: &usize| *cutoff > 0 && cutoff.to_string() == written)?
            }
        };
        Some(Request { name, cutoff })
    }
}

impl<Compared> Metric<Compared> {
    /// An aspect answers to any name, so it must be the last of `metrics`.
    pub fn find<'a>(
        metrics: &'static [Self],
        name: &'a str,
    ) -> Option<(&'static Self, Request<'a>)> {
        metrics
            .iter()
            .find_map(|metric| Some((metric, metric.info.request(name)?)))
    }
}
