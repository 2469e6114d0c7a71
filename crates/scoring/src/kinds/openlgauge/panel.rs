//! The models that assess outputs, and the order in which they are asked.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::Serialize;

use super::aspect::Aspect;
use super::locate::locate;
use super::reply::{Method, Reply, Shown};
use super::template::{self, Template};
use crate::judging::{
    Annotation, Answer, Asker, Assessment, Chat, Fault, JudgeError, Judgement, Judging, Question,
    Role, Sampling, Texts, Unresolved, written,
};
use crate::kinds::doclens::sentences;

const MAX_ERRORS: usize = 8;
/// One label, on the scale from 0 to 100.
const ONE_STEP: f64 = 25.0;
const SYSTEM: &str = "You review machine-written text, and are good at spotting its errors.";

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Decoding {
    /// None for the judge's own limit.
    pub most_tokens: Option<u32>,
    pub first: Sampling,
    /// How often a reply with no score is asked for again, and how.
    pub retries: u32,
    pub again: Sampling,
}

#[derive(Clone, Debug)]
pub struct Panel {
    /// The annotators, by name.
    pub judges: Vec<String>,
    /// The last annotator that can chat, if none is named: it is loaded already.
    pub merger: Option<String>,
    pub method: Method,
    /// None for the method's own.
    pub template: Option<String>,
    /// Whether annotators get our system message, which replaces a model's own.
    pub has_system_message: bool,
    pub decoding: Decoding,
}

/// One output, to be assessed on one aspect.
#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub aspect: &'a Aspect,
    pub inputs: &'a Texts,
    pub outputs: &'a Texts,
}

impl Decoding {
    pub fn new(method: Method, retry: bool) -> Self {
        Self {
            most_tokens: (method == Method::Single).then_some(1536),
            first: Sampling {
                temperature: 0.0,
                top_p: None,
                seed: 42,
            },
            retries: if retry { 3 } else { 0 },
            again: Sampling {
                temperature: 0.1,
                top_p: Some(0.95),
                seed: 42,
            },
        }
    }

    fn chat(&self, prompt: &str, system: Option<&str>, attempt: u32) -> Question {
        let system = system.map(|system| Role::System.says(system));
        Question::Chat(Chat {
            messages: system
                .into_iter()
                .chain([Role::User.says(prompt)])
                .collect(),
            most_tokens: self.most_tokens,
            sampling: Some(if attempt == 0 { self.first } else { self.again }),
            attempt,
            ..Chat::default()
        })
    }
}

impl Panel {
    pub(crate) fn source(&self) -> &str {
        self.template.as_deref().unwrap_or(match self.method {
            Method::Ensemble => template::ENSEMBLE,
            Method::Single => template::SINGLE,
        })
    }

    /// What a score depends on, other than the models and the aspects.
    pub(crate) fn fingerprint(&self) -> impl Serialize {
        (self.method, self.source(), SYSTEM, self.decoding)
    }

    /// The annotators' models. Merging changes no score, so its model is only checked.
    pub fn signature(&self, judging: &Judging) -> Result<String, JudgeError> {
        self.merging_judge(judging)?;
        let signed = |name: &String| Ok(judging.judge(name)?.identity().signature());
        let mut models =
            (self.judges.iter().map(signed)).collect::<Result<Vec<_>, JudgeError>>()?;
        models.sort();
        if models.windows(2).any(|pair| pair[0] == pair[1]) {
            let reason = "two of the annotators are the same model. Name each once";
            return Err(JudgeError::Unusable(reason.to_owned()));
        }
        Ok(models.join("+"))
    }

    /// Each model is given all its questions before the next is given any, so that one server
    /// loads each once.
    pub(crate) fn assess(
        &self,
        cases: &[Case<'_>],
        judging: &Judging,
    ) -> Result<Vec<Assessment>, JudgeError> {
        self.signature(judging)?;
        let asked: Vec<_> = cases.iter().copied().filter(Case::has_output).collect();
        let mut by_judge = Vec::new();
        for name in &self.judges {
            let judge = judging.judge(name)?;
            by_judge.push(match judge.is_chat() {
                true => self.annotate(&judge, &asked)?.into_iter(),
                false => entail(&judge, &asked)?.into_iter(),
            });
        }
        let assess = |case: &Case<'_>| match case.has_output() {
            true => combined(
                case,
                by_judge.iter_mut().filter_map(Iterator::next).collect(),
            ),
            false => Assessment {
                score: Some(0.0),
                explanation: "There is no output.".to_owned(),
                ..combined(case, Vec::new())
            },
        };
        let mut assessments: Vec<_> = cases.iter().map(assess).collect();
        if let Some(judge) = self.merging_judge(judging)? {
            self.merge(&judge, cases, &mut assessments)?;
        }
        Ok(assessments)
    }

    fn annotate(
        &self,
        judge: &Asker<'_>,
        cases: &[Case<'_>],
    ) -> Result<Vec<Annotation>, JudgeError> {
        let template = Template::new(self.source())?;
        let prompts = cases
            .iter()
            .map(|it| template.render(it.aspect, it.inputs, it.outputs));
        let prompts = prompts.collect::<Result<Vec<_>, _>>()?;
        let system = self.has_system_message.then_some(SYSTEM);
        let mut annotations = vec![Annotation::default(); cases.len()];
        let mut open: Vec<_> = (0..cases.len()).collect();
        for attempt in 0..=self.decoding.retries {
            let chats = open
                .iter()
                .map(|&at| self.decoding.chat(&prompts[at], system, attempt));
            let (chats, mut unread) = (Vec::from_iter(chats), Vec::new());
            let answers = judge.ask("Assessing outputs", &chats)?;
            for ((at, chat), answer) in std::mem::take(&mut open)
                .into_iter()
                .zip(&chats)
                .zip(answers)
            {
                let is_final = matches!(answer, Answer::Declined(_));
                let annotation = self.read(judge, answer, &cases[at]);
                if annotation.score.is_none() && !is_final {
                    open.push(at);
                    unread.push(chat);
                }
                // If no attempt has a score, the first is kept.
                if attempt == 0 || annotation.score.is_some() {
                    annotations[at] = annotation;
                }
            }
            judge.forget(&unread)?;
        }
        Ok(annotations)
    }

    fn read(&self, judge: &Asker<'_>, answer: Answer, case: &Case<'_>) -> Annotation {
        let mut read = match &answer {
            Answer::Reply(reply) => Reply::read(reply, self.method, &case.shown()),
            _ => Reply::default(),
        };
        locate(&mut read.errors, case.outputs);
        let Unresolved { reason, reply } = answer.into();
        Annotation {
            model: judge.identity().model.clone(),
            explanation: read.score.map_or(reason, |_| read.explanation),
            score: read.score,
            errors: read.errors,
            is_outlier: false,
            reply,
        }
    }

    fn merging_judge<'a>(&self, judging: &'a Judging) -> Result<Option<Asker<'a>>, JudgeError> {
        let Some(name) = &self.merger else {
            let judges = self.judges.iter().map(|name| judging.judge(name));
            let judges = judges.collect::<Result<Vec<_>, _>>()?;
            return Ok(judges.into_iter().rfind(Asker::is_chat));
        };
        let judge = Some(judging.judge(name)?).filter(Asker::is_chat);
        let reason = "only a chat model can merge lists of errors";
        judge
            .map(Some)
            .ok_or(JudgeError::Unusable(reason.to_owned()))
    }

    /// Where two or more annotators found errors, a model's list replaces their plain union.
    fn merge(
        &self,
        judge: &Asker<'_>,
        cases: &[Case<'_>],
        assessments: &mut [Assessment],
    ) -> Result<(), JudgeError> {
        let template = Template::new(template::MERGE)?;
        let (mut places, mut chats) = (Vec::new(), Vec::new());
        for (at, (case, assessment)) in cases.iter().zip(&*assessments).enumerate() {
            let lists = heeded(&assessment.annotators).filter(|it| !it.errors.is_empty());
            let lists = (1..)
                .zip(lists)
                .map(|(n, it)| (format!("Annotator {n}"), written(&it.errors)));
            let lists: Texts = lists.collect();
            if lists.len() > 1 {
                let prompt = template.render(case.aspect, &lists, case.outputs)?;
                chats.push(self.decoding.chat(&prompt, Some(SYSTEM), 0));
                places.push(at);
            }
        }
        let (answers, mut unread) = (judge.ask("Merging errors", &chats)?, Vec::new());
        for ((at, chat), answer) in places.into_iter().zip(&chats).zip(answers) {
            match self.read(judge, answer, &cases[at]).errors {
                errors if errors.is_empty() => {
                    assessments[at].merge_failed = true;
                    unread.push(chat);
                }
                errors => assessments[at].errors = gravest(errors),
            }
        }
        judge.forget(&unread)
    }
}

impl Case<'_> {
    fn has_output(&self) -> bool {
        (self.outputs.values()).any(|text| text.contains(char::is_alphanumeric))
    }

    fn shown(&self) -> Shown {
        Shown::new(&[self.inputs, self.outputs])
    }
}

/// The score is the mean probability that the inputs entail a sentence of the output.
fn entail(judge: &Asker<'_>, cases: &[Case<'_>]) -> Result<Vec<Annotation>, JudgeError> {
    fn claims<'a>(case: &Case<'a>) -> Vec<&'a str> {
        case.outputs
            .values()
            .flat_map(|text| sentences(text))
            .collect()
    }
    let questions = cases.iter().flat_map(|case| {
        let inputs = Vec::from_iter(case.inputs.values().map(String::as_str));
        let premise: Arc<str> = inputs.join("\n").into();
        claims(case)
            .into_iter()
            .map(move |claim| Question::Entails {
                premise: premise.clone(),
                claim: claim.to_owned(),
            })
    });
    let answers = judge.ask("Judging sentences", &questions.collect::<Vec<_>>())?;
    let mut judgements = answers.into_iter().map(Judgement::from);
    let annotate = |case: &Case<'_>| {
        let judged: Vec<_> = claims(case).into_iter().zip(&mut judgements).collect();
        let sum: Option<f64> = judged.iter().map(|(_, it)| it.probability).sum();
        let faults = judged.iter().filter(|(_, it)| !it.is_supported());
        let faults = faults.filter_map(|(claim, it)| {
            Some(Fault {
                location: (*claim).to_owned(),
                explanation: format!(
                    "The input entails this with probability {:.2}.",
                    it.probability?
                ),
                ..Fault::default()
            })
        });
        let mut errors: Vec<_> = faults.collect();
        locate(&mut errors, case.outputs);
        let unanswered = judged.iter().find(|(_, it)| it.probability.is_none());
        Annotation {
            model: judge.identity().model.clone(),
            // An output of headings alone states nothing, and earns nothing.
            score: sum.map(|sum| 100.0 * (0.0 + sum) / judged.len().max(1) as f64),
            explanation: unanswered
                .map(|(_, it)| it.explanation.clone())
                .unwrap_or_default(),
            errors,
            ..Annotation::default()
        }
    };
    Ok(cases.iter().map(annotate).collect())
}

fn combined(case: &Case<'_>, mut annotators: Vec<Annotation>) -> Assessment {
    let scores: Vec<_> = annotators.iter().filter_map(|it| it.score).collect();
    let resolved = annotators.iter_mut().filter(|it| it.score.is_some());
    for (place, annotation) in resolved.enumerate() {
        annotation.is_outlier = is_outlier(&scores, place);
    }
    let score = (!scores.is_empty()).then(|| mean(&scores));
    let distance = |it: &&Annotation| (it.score.unwrap_or(0.0) - score.unwrap_or(0.0)).abs();
    let typical = heeded(&annotators).min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let mut errors = Vec::<Fault>::new();
    for annotation in heeded(&annotators) {
        let is_new = |new: &&Fault| !new.found || errors.iter().all(|it| it.spans != new.spans);
        let new: Vec<_> = annotation.errors.iter().filter(is_new).cloned().collect();
        errors.extend(new);
    }
    Assessment {
        aspect: case.aspect.name().to_owned(),
        score,
        resolved: scores.len(),
        explanation: typical.map(|it| it.explanation.clone()).unwrap_or_default(),
        errors: gravest(errors),
        merge_failed: false,
        annotators,
    }
}

/// Those whose errors count.
fn heeded(annotators: &[Annotation]) -> impl Iterator<Item = &Annotation> {
    annotators
        .iter()
        .filter(|it| it.score.is_some() && !it.is_outlier)
}

/// At least a step, and two sample standard deviations, from the mean of two or more others.
fn is_outlier(scores: &[f64], place: usize) -> bool {
    const SLACK: f64 = 1e-9;
    let others = [&scores[..place], &scores[place + 1..]].concat();
    if others.len() < 2 {
        return false;
    }
    let centre = mean(&others);
    let squares: f64 = others.iter().map(|it| (it - centre).powi(2)).sum();
    let deviation = (squares / (others.len() - 1) as f64).sqrt();
    (scores[place] - centre).abs() + SLACK >= ONE_STEP.max(2.0 * deviation)
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub(crate) fn gravest(mut errors: Vec<Fault>) -> Vec<Fault> {
    errors.sort_by_key(|error| Reverse(error.severity));
    errors.truncate(MAX_ERRORS);
    errors
}
