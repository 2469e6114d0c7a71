//! Words, stems and overlaps, for the measures of answers and generated text.

mod answers;
mod bleu_tokens;
mod overlap;
mod porter;
mod rouge_tokens;

pub(crate) use answers::{Normalization, token_f1};
pub(crate) use bleu_tokens::BleuTokens;
pub(crate) use overlap::{common_ngrams, common_subsequence, f1, ngrams, subsequence_places};
pub(crate) use rouge_tokens::{Lines, RougeTokens, Vocabulary};
