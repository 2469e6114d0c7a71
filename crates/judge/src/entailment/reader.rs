//! From a premise and a claim to a probability: tokens, passages, the model.

use std::fs;
use std::path::Path;

use anyhow::{Context, anyhow};
use goldboard_scoring::judging::Answer;
use goldboard_scoring::sentences;
use tokenizers::{Offsets, Tokenizer};

use crate::entailment::checkpoint::{CONFIG, TOKENIZER, WEIGHTS};
use crate::entailment::deberta::{Config, Deberta, MAX_TOKENS};
use crate::entailment::evidence::Index;

/// A longer sentence of a premise is cut into overlapping pieces, all of which can be chosen.
const PIECE_TOKENS: usize = 250;
const OVERLAP_TOKENS: usize = 50;
/// What is left beside a piece and the three markers.
const MAX_CLAIM_TOKENS: usize = MAX_TOKENS - PIECE_TOKENS - 3;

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

    /// An answer for each premise and claim, from one pass of the model.
    pub fn answer(&self, pairs: &[(&str, &str)]) -> anyhow::Result<Vec<Answer>> {
        let mut sequences = Vec::new();
        // For each pair, the weights of its sequences and its evidence.
        let mut plans = Vec::new();
        for group in pairs.chunk_by(|a, b| a.0 == b.0) {
            let pieces = self.pieces(group[0].0)?;
            let index = Index::new(pieces.iter().map(|piece| piece.text.as_str()));
            for (_, claim) in group {
                let claim_ids = self.tokens(claim)?.0;
                if claim_ids.len() > MAX_CLAIM_TOKENS {
                    plans.push(None);
                    continue;
                }
                let room = MAX_TOKENS - 3 - claim_ids.len();
                let passages = index.passages(claim, |piece| pieces[piece].ids.len(), room);
                for passage in &passages {
                    let premise = passage
                        .sentences
                        .iter()
                        .flat_map(|&piece| pieces[piece].ids.clone());
                    let premise: Vec<_> = premise.collect();
                    sequences.push(
                        [
                            &[self.start],
                            &premise[..],
                            &[self.separator],
                            &claim_ids,
                            &[self.separator],
                        ]
                        .concat(),
                    );
                }
                let widest = passages
                    .last()
                    .into_iter()
                    .flat_map(|passage| &passage.sentences);
                let evidence: Vec<_> = widest.map(|&piece| pieces[piece].text.clone()).collect();
                plans.push(Some((passages, evidence)));
            }
        }
        let mut probabilities = self.model.entailment(&sequences)?.into_iter();
        let answers = plans.into_iter().map(|plan| {
            let Some((passages, evidence)) = plan else {
                let reason = format!("The model reads claims of up to {MAX_CLAIM_TOKENS} tokens.");
                return Ok(Answer::Declined(reason));
            };
            let each = passages.iter().zip(&mut probabilities);
            let mean = each
                .map(|(passage, probability)| passage.weight * f64::from(probability))
                .fold(0.0_f64, |sum, part| sum + part);
            anyhow::ensure!(mean.is_finite(), "its weights are damaged");
            // Further digits depend on what else was in the batch.
            let probability = (mean * 1e5).round() / 1e5;
            Ok(Answer::Entailment {
                probability,
                evidence,
            })
        });
        answers.collect()
    }

    fn pieces(&self, premise: &str) -> anyhow::Result<Vec<Piece>> {
        let mut pieces: Vec<Piece> = Vec::new();
        for sentence in sentences(premise) {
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
