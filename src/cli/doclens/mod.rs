//! `goldboard doclens`: the steps of the original, with its flags.

mod evaluator;
mod generate;
mod steps;

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Subcommand, ValueEnum};

use self::evaluator::Evaluator;
use super::judge_args::{JudgeArgs, TaskJudgeArgs};
use super::terminal;
use crate::cli::doclens::steps::{Aggregation, Direction, Done, EvalModel, Steps};
use crate::judge::Judges;
use crate::scoring::judging::DEFAULT_JUDGE;
use crate::scoring::kinds::doclens::claims::Splitting;
use crate::scoring::kinds::doclens::{Dataset, Method, Split};
use crate::scoring::{Limits, Rules, Task, TaskSpec, printable};

/// Run the steps of DocLens one by one, on its own files
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    step: Step,
}

#[derive(Subcommand)]
#[command(rename_all = "kebab-case")]
enum Step {
    /// Have a chat model write an output for each input
    Generate(generate::Args),
    /// Add the four sections of each note to a file, in place
    Divide {
        /// A data file or a result file
        #[arg(long = "result_file", alias = "eval_file", value_name = "FILE")]
        result_file: PathBuf,
    },
    /// Extract the claims of references and outputs
    ExtractClaims {
        /// The outputs. Without them, only the data file's claims are extracted
        #[arg(
            long = "result_file",
            value_name = "FILE",
            required_unless_present = "eval_file"
        )]
        result_file: Option<PathBuf>,
        /// [default: both]
        #[arg(long)]
        mode: Option<Claims>,
        #[command(flatten)]
        common: StepArgs,
    },
    /// Judge claims, for recall and for precision
    JudgeClaims {
        /// The outputs
        #[arg(long = "result_file", value_name = "FILE")]
        result_file: PathBuf,
        /// [default: all that the scores need]
        #[arg(long)]
        mode: Option<Mode>,
        #[command(flatten)]
        common: StepArgs,
    },
    /// Judge each sentence against what it cites
    JudgeCitations {
        /// The outputs
        #[arg(long = "result_file", value_name = "FILE")]
        result_file: PathBuf,
        /// How official rules find sentences [default: sent for acibench, else citation]
        #[arg(long = "split_method", value_parser = PossibleValuesParser::new(["sent", "citation"])
            .map(|name| if name == "sent" { Split::Sent } else { Split::Citation }))]
        split_method: Option<Split>,
        /// How many of a sentence's citations the judge is shown [default: 10]
        #[arg(long = "max_citation_num", value_name = "N")]
        max_citation_num: Option<NonZeroUsize>,
        #[command(flatten)]
        common: StepArgs,
    },
    /// Pool the verdicts into the four scores
    Aggregate(AggregateArgs),
    /// Write a task's gold with its reference claims and numbered inputs, to review and keep
    Prepare {
        /// A folder with a task.toml
        task_dir: PathBuf,
        /// The file to write
        #[arg(long, short, value_name = "FILE")]
        output: PathBuf,
        #[command(flatten)]
        judges: TaskJudgeArgs,
    },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Claims {
    ReferenceClaims,
    OutputClaims,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Mode {
    ClaimRecall,
    ClaimPrecision,
    Same,
}

#[derive(clap::Args)]
#[command(about = None, long_about = None, rename_all = "snake_case")]
struct MethodArgs {
    /// acibench, mimic or meqsum. Any other name is general text
    #[arg(long, value_name = "NAME", default_value = "general")]
    dataset_name: String,

    /// The original's arithmetic, or that with its defects mended
    #[arg(long, default_value = "official",
        value_parser = PossibleValuesParser::new(["official", "exact"]).try_map(|name| name.parse::<Rules>()))]
    rules: Rules,
}

#[derive(clap::Args)]
#[command(about = None, long_about = None, rename_all = "snake_case")]
struct StepArgs {
    /// The inputs and references [default: those in the result file]
    #[arg(long, value_name = "FILE")]
    eval_file: Option<PathBuf>,

    #[command(flatten)]
    method: MethodArgs,

    /// Compare notes section by section [default: true for acibench]
    #[arg(long, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL",
        aliases = ["use_persection_claims", "get_persection_score"])]
    sections: Option<bool>,

    #[command(flatten)]
    evaluator: Evaluator,

    /// What an entailment judge takes as claims
    #[arg(long, alias = "claim-judge", value_name = "HOW", default_value = "facts",
        value_parser = PossibleValuesParser::new(["facts", "sentences"]).try_map(|name| Splitting::named(&name).ok_or("unknown")))]
    claim_judge: Splitting,

    /// A prompt file of the original's, in place of the built-in prompt
    #[arg(long, value_name = "FILE")]
    prompt_file: Option<PathBuf>,

    /// Whose ending the score file gets [default: the one that suits the judge and the prompt]
    #[arg(long, value_parser = eval_models())]
    eval_model: Option<EvalModel>,

    #[command(flatten)]
    terms: JudgeArgs,
}

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
struct AggregateArgs {
    /// The score files are found by its name: beside it, or in ./results or ./result
    #[arg(long, value_name = "FILE")]
    result_file: PathBuf,

    #[command(flatten)]
    method: MethodArgs,

    /// Score claim recall
    #[arg(long)]
    eval_claim_recall: bool,

    /// Score claim precision
    #[arg(long)]
    eval_claim_precision: bool,

    /// Score citation recall and precision
    #[arg(long)]
    eval_citations: bool,

    /// The type of judge that wrote the score files. The embedded model's is TRUE
    #[arg(long, value_parser = eval_models())]
    eval_model: EvalModel,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut done = Done::default();
    let outcome = take(args.step, &mut done);
    for warning in &done.warnings {
        terminal::eprint(&format!("warning: {}\n", printable(warning)));
    }
    for path in &done.written {
        terminal::eprint(&format!("wrote {}\n", printable(&path.to_string_lossy())));
    }
    outcome.map(|()| ExitCode::SUCCESS)
}

fn take(step: Step, done: &mut Done) -> anyhow::Result<()> {
    match step {
        Step::Generate(args) => generate::run(args).map(|generated| *done = generated),
        Step::Divide { result_file } => {
            let steps = Steps {
                method: Method::new(Rules::Official, Dataset::Acibench),
                judging: &Judges::default().judging(),
                judge: DEFAULT_JUDGE,
                splitting: Splitting::Facts,
                data_file: None,
                prompt_file: None,
                eval_model: None,
            };
            steps.divide(&result_file).map(|divided| *done = divided)
        }
        Step::ExtractClaims {
            result_file,
            mode,
            common,
        } => common.with_steps(|steps| {
            if mode != Some(Claims::OutputClaims) {
                steps.extract_reference_claims(result_file.as_deref(), done)?;
            }
            match (mode, &result_file) {
                (Some(Claims::ReferenceClaims), _) | (None, None) => Ok(()),
                (_, file) => steps.extract_output_claims(
                    file.as_deref()
                        .context("output claims need --result_file")?,
                    done,
                ),
            }
        }),
        Step::JudgeClaims {
            result_file,
            mode,
            common,
        } => common.with_steps(|steps| {
            let directions = match mode {
                Some(Mode::ClaimRecall) => vec![Direction::Recall],
                Some(Mode::ClaimPrecision) => vec![Direction::Precision],
                Some(Mode::Same) => vec![Direction::Same],
                None => steps.directions()?,
            };
            ensure!(
                steps.prompt_file.is_none() || directions.len() < 3,
                "the mode same needs a prompt of its own: give --mode with each --prompt_file"
            );
            directions
                .into_iter()
                .try_for_each(|direction| steps.judge_claims(&result_file, direction, done))
        }),
        Step::JudgeCitations {
            result_file,
            split_method,
            max_citation_num,
            common,
        } => common.with_steps(|mut steps| {
            let method = &mut steps.method;
            method.split = split_method.unwrap_or(method.split);
            method.max_citations = max_citation_num.map_or(method.max_citations, NonZeroUsize::get);
            steps.judge_citations(&result_file, done)
        }),
        Step::Aggregate(args) => {
            let aggregation = Aggregation {
                result_file: &args.result_file,
                method: args.method.method(),
                eval_model: args.eval_model,
                claim_recall: args.eval_claim_recall,
                claim_precision: args.eval_claim_precision,
                citations: args.eval_citations,
            };
            terminal::print(&aggregation.run(done)?)
        }
        Step::Prepare {
            task_dir,
            output,
            judges,
        } => {
            let mut spec = TaskSpec::from_folder(&task_dir)?;
            judges.apply(&mut spec.settings);
            let task = judges.attach(Task::load(&spec, &Limits::default())?, &spec.settings)?;
            terminal::print_problems(task.problems());
            let Some(gold) = task.completed_gold()? else {
                done.warnings
                    .push("The gold lacks nothing, so no file was written.".to_owned());
                return Ok(());
            };
            fs::write(&output, gold)
                .with_context(|| format!("cannot write {}", output.display()))?;
            done.written.push(output);
            Ok(())
        }
    }
}

impl MethodArgs {
    fn method(&self) -> Method {
        Method::new(self.rules, dataset_named(&self.dataset_name))
    }
}

impl StepArgs {
    fn with_steps(&self, take: impl FnOnce(Steps<'_>) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let mut method = self.method.method();
        method.sections = self.sections.unwrap_or(method.sections);
        let mut judges = self.terms.file.load()?;
        let judge =
            (self.evaluator).choose(&mut judges, self.eval_model, self.prompt_file.is_some())?;
        let judging = self.terms.judging(&judges, &[&judge])?;
        // The original's scripts name a prompt file for TRUE too, which does not read it.
        let has_no_prompt =
            self.eval_model == Some(EvalModel::True) && !judging.judge(&judge)?.is_chat();
        take(Steps {
            method,
            judging: &judging,
            judge: &judge,
            splitting: self.claim_judge,
            data_file: self.eval_file.as_deref(),
            prompt_file: self.prompt_file.as_deref().filter(|_| !has_no_prompt),
            eval_model: self.eval_model,
        })
    }
}

fn dataset_named(name: &str) -> Dataset {
    match name.to_lowercase().replace(['-', '_'], "").as_str() {
        "acibench" => Dataset::Acibench,
        "mimic" => Dataset::Mimic,
        "meqsum" => Dataset::Meqsum,
        _ => Dataset::General,
    }
}

fn eval_models() -> impl TypedValueParser<Value = EvalModel> {
    PossibleValuesParser::new(["GPT", "Mistral", "TRUE"]).map(|name| match name.as_str() {
        "GPT" => EvalModel::Gpt,
        "Mistral" => EvalModel::Mistral,
        _ => EvalModel::True,
    })
}
