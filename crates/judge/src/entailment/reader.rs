//! From a premise and a claim to a probability: tokens, passages, the model.

use std::cell::OnceCell;
use std::path::Path;
use std::{fs, mem};

use anyhow::{Context, anyhow};
use goldboard_scoring::judging::{Answer, SUPPORTED_FROM};
use goldboard_scoring::kinds::doclens::text::sentences::statements;
use tokenizers::{Offsets, Tokenizer};

use crate::entailment::checkpoint::{CONFIG, TOKENIZER, WEIGHTS};
use crate::entailment::deberta::Deberta;
use crate::entailment::evidence::Index;
use crate::entailment::restating::{Restated, both_report_nothing};
use crate::entailment::weights::{Config, MAX_TOKENS};

/// A longer sentence of a premise is cut into overlapping pieces, all of which can be chosen.
const PIECE_TOKENS: usize = 250;
const OVERLAP_TOKENS: usize = 50;
/// What is left beside a piece and the three markers.
const MAX_CLAIM_TOKENS: usize = MAX_TOKENS - PIECE_TOKENS - 3;
/// Above this after two passages, the third and largest is not read.
const SURE: f64 = 0.9;

pub(super) struct Reader {
    tokenizer: Tokenizer,
    model: Deberta,
    start: u32,
    separator: u32,
    unknown: u32,
}

/// A sentence, part of a long one, or a question with its answer.
struct Piece {
    text: String,
    ids: Vec<u32>,
}

struct Premise {
    pieces: Vec<Piece>,
    index: Index,
    restated: OnceCell<Vec<Restated>>,
}

/// One sequence for the model.
struct Reading {
    ids: Vec<u32>,
    /// Its share in the claim's probability.
    weight: f64,
    evidence: Vec<String>,
}

/// One claim: what is still to read, and the weighted sum of what has been read.
#[derive(Default)]
struct Case {
    passages: Vec<Reading>,
    restated: Option<Reading>,
    /// Whether the restated reading must confirm the others' support.
    is_in_doubt: bool,
    sum: f64,
    weight: f64,
    evidence: Vec<String>,
}

impl Premise {
    fn new(pieces: Vec<Piece>) -> Self {
        Self {
            index: Index::new(pieces.iter().map(|piece| piece.text.as_str())),
            pieces,
            restated: OnceCell::new(),
        }
    }

    fn restated(&self) -> &[Restated] {
        (self.restated).get_or_init(|| {
            self.pieces
                .iter()
                .map(|piece| Restated::new(&piece.text))
                .collect()
        })
    }
}

impl Case {
    /// 0 where the premise is empty.
    fn probability(&self) -> f64 {
        if self.weight > 0.0 {
            self.sum / self.weight
        } else {
            0.0
        }
    }

    fn weigh(&mut self, reading: Reading, probability: f64) {
        self.sum += reading.weight * probability;
        self.weight += reading.weight;
        self.evidence = reading.evidence;
    }

    /// The model is too strict with short statements, so a quarter is enough, and its root is reported.
    /// It counts only where it changes the verdict.
    fn reconsider(&mut self, reading: Reading, probability: f64) {
        if (probability.sqrt() > SUPPORTED_FROM) != (self.probability() > SUPPORTED_FROM) {
            (self.sum, self.weight) = (0.0, 0.0);
            self.weigh(reading, probability.sqrt());
        }
    }

    fn into_answer(self) -> anyhow::Result<Answer> {
        anyhow::ensure!(self.sum.is_finite(), "its weights are damaged");
        Ok(Answer::Entailment {
            // Further digits depend on what else was in the batch.
            probability: (self.probability() * 1e5).round() / 1e5,
            evidence: self.evidence,
        })
    }
}

fn too_long() -> Answer {
    Answer::Declined(format!(
        "The model reads claims of up to {MAX_CLAIM_TOKENS} tokens."
    ))
}

impl Reader {
    pub fn load(folder: &Path) -> anyhow::Result<Self> {
        let config = Config::parse(&fs::read_to_string(folder.join(CONFIG))?).context(CONFIG)?;
        let (tokenizer, model) = rayon::join(
            || Tokenizer::from_file(folder.join(TOKENIZER)),
            || Deberta::load(&config, &folder.join(WEIGHTS)),
        );
        let mut tokenizer = tokenizer.map_err(|error| anyhow!("{TOKENIZER}: {error}"))?;
        tokenizer
            .with_padding(None)
            .with_truncation(None)
            .map_err(|error| anyhow!(error))?;
        let id = |token| {
            tokenizer
                .token_to_id(token)
                .with_context(|| format!("{TOKENIZER} has no {token}"))
        };
        Ok(Self {
            start: id("[CLS]")?,
            separator: id("[SEP]")?,
            unknown: id("[UNK]")?,
            model: model.context(WEIGHTS)?,
            tokenizer,
        })
    }

    /// An answer for each premise and claim. Each of three passes of the model takes the claims that are still open.
    pub fn answer(&self, pairs: &[(&str, &str)]) -> anyhow::Result<Vec<Answer>> {
        let mut cases = Vec::new();
        for group in pairs.chunk_by(|a, b| a.0 == b.0) {
            let premise = Premise::new(self.pieces(group[0].0)?);
            for (_, claim) in group {
                cases.push(self.case(&premise, claim)?);
            }
        }
        let mut open = Vec::from_iter(cases.iter_mut().flatten());
        self.read(
            &mut open,
            |case| case.passages.drain(..case.passages.len().min(2)).collect(),
            Case::weigh,
        )?;
        for case in open.iter_mut().filter(|case| case.probability() > SURE) {
            case.passages.clear();
        }
        self.read(&mut open, |case| mem::take(&mut case.passages), Case::weigh)?;
        open.retain(|case| case.is_in_doubt || case.probability() <= SUPPORTED_FROM);
        self.read(
            &mut open,
            |case| Vec::from_iter(case.restated.take()),
            Case::reconsider,
        )?;
        cases
            .into_iter()
            .map(|case| case.map_or_else(|| Ok(too_long()), Case::into_answer))
            .collect()
    }

    /// One pass, over the readings that `take` gives for each case.
    fn read(
        &self,
        cases: &mut [&mut Case],
        take: impl Fn(&mut Case) -> Vec<Reading>,
        tell: impl Fn(&mut Case, Reading, f64),
    ) -> anyhow::Result<()> {
        let readings = Vec::from_iter(cases.iter_mut().map(|case| take(case)));
        let sequences =
            Vec::from_iter(readings.iter().flatten().map(|reading| reading.ids.clone()));
        let mut probabilities = self.model.entailment(&sequences)?.into_iter();
        for (case, readings) in cases.iter_mut().zip(readings) {
            for (reading, probability) in readings.into_iter().zip(&mut probabilities) {
                tell(case, reading, probability.into());
            }
        }
        Ok(())
    }

    /// None if the claim is too long.
    fn case(&self, premise: &Premise, claim: &str) -> anyhow::Result<Option<Case>> {
        let (claim_ids, pieces) = (self.tokens(claim)?.0, &premise.pieces);
        if claim_ids.len() > MAX_CLAIM_TOKENS {
            return Ok(None);
        }
        let texts = Vec::from_iter(pieces.iter().map(|piece| piece.text.as_str()));
        if both_report_nothing(&texts, claim) {
            let evidence = texts.iter().take(4).map(|&text| text.to_owned()).collect();
            return Ok(Some(Case {
                sum: 1.0,
                weight: 1.0,
                evidence,
                ..Case::default()
            }));
        }
        let room = MAX_TOKENS - 3 - claim_ids.len();
        let passages = premise
            .index
            .passages(claim, |piece| pieces[piece].ids.len(), room);
        let passages = passages.into_iter().map(|passage| {
            let chosen = || passage.sentences.iter().map(|&piece| &pieces[piece]);
            Reading {
                ids: self.sequence(
                    &Vec::from_iter(chosen().flat_map(|piece| piece.ids.clone())),
                    &claim_ids,
                ),
                weight: passage.weight,
                evidence: chosen().map(|piece| piece.text.clone()).collect(),
            }
        });
        let (restated, is_in_doubt) = self.restated(premise, claim)?.unzip();
        Ok(Some(Case {
            passages: passages.collect(),
            restated,
            is_in_doubt: is_in_doubt == Some(true),
            ..Case::default()
        }))
    }

    /// A short claim and the sentence nearest to it, both in plain English, and whether that sentence casts doubt on it.
    fn restated(&self, premise: &Premise, claim: &str) -> anyhow::Result<Option<(Reading, bool)>> {
        let claim = Some(Restated::new(claim)).filter(Restated::is_short);
        let Some((place, claim)) =
            claim.and_then(|claim| Some((claim.nearest(premise.restated())?, claim)))
        else {
            return Ok(None);
        };
        let ids = self.sequence(
            &self.tokens(&premise.restated()[place].text)?.0,
            &self.tokens(&claim.text)?.0,
        );
        let reading = Reading {
            ids,
            weight: 1.0,
            evidence: vec![premise.pieces[place].text.clone()],
        };
        let is_in_doubt = claim.may_be_misread_in(&premise.restated()[place]);
        Ok((reading.ids.len() <= MAX_TOKENS).then_some((reading, is_in_doubt)))
    }

    fn sequence(&self, premise: &[u32], claim: &[u32]) -> Vec<u32> {
        [
            &[self.start],
            premise,
            &[self.separator],
            claim,
            &[self.separator],
        ]
        .concat()
    }

    fn pieces(&self, premise: &str) -> anyhow::Result<Vec<Piece>> {
        let mut pieces: Vec<Piece> = Vec::new();
        for sentence in statements(premise).iter().map(|it| &**it) {
            let (ids, offsets) = self.tokens(sentence)?;
            // A bare "No." shares no word with the claim that it settles.
            if let Some(question) = pieces.last_mut()
                && question.text.ends_with('?')
                && question.ids.len() + ids.len() <= PIECE_TOKENS
            {
                question.text.extend([" ", sentence]);
                question.ids.extend(ids);
                continue;
            }
            let starts = (0..ids.len().saturating_sub(OVERLAP_TOKENS).max(1))
                .step_by(PIECE_TOKENS - OVERLAP_TOKENS);
            for start in starts.filter(|_| !ids.is_empty()) {
                let end = ids.len().min(start + PIECE_TOKENS);
                let text = sentence
                    .get(offsets[start].0..offsets[end - 1].1)
                    .unwrap_or(sentence);
                pieces.push(Piece {
                    text: text.trim().to_owned(),
                    ids: ids[start..end].to_vec(),
                });
            }
        }
        Ok(pieces)
    }

    /// Ids and byte ranges. A text that spells a marker cannot end its own part with it.
    fn tokens(&self, text: &str) -> anyhow::Result<(Vec<u32>, Vec<Offsets>)> {
        let encoding = self
            .tokenizer
            .encode(text, false)
            .map_err(|error| anyhow!(error))?;
        let plain = |&id: &u32| {
            if id == self.start || id == self.separator {
                self.unknown
            } else {
                id
            }
        };
        Ok((
            encoding.get_ids().iter().map(plain).collect(),
            encoding.get_offsets().to_vec(),
        ))
    }
}
