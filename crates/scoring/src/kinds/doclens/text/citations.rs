//! Finds and removes the citations in an output.

use std::ops::Range;

use crate::rules::Rules;

/// The most units in a range such as `[1-3]`. A wider one, like `[70-200]`, is a lab's norm.
const WIDEST_RANGE: u32 = 50;

/// The cited numbers in the order of the text, repeats included.
pub fn cited(text: &str, rules: Rules) -> Vec<u32> {
    match rules {
        Rules::Exact => marks(text).flat_map(|(_, numbers)| numbers).collect(),
        Rules::Official => {
            let after_brackets = text.split('[').skip(1);
            after_brackets
                .filter_map(|rest| Some(number(rest)?.0))
                .collect()
        }
    }
}

pub fn stripped(text: &str, rules: Rules) -> String {
    if rules == Rules::Official {
        let bare = without_numbered(&without_numbered(text, " ["), "[");
        return bare.replace(" |", "").replace(']', "");
    }
    let mut bare = String::with_capacity(text.len());
    let mut end = 0;
    for (span, _) in marks(text) {
        let before = &text[end..span.start];
        let is_glued = text[span.end..].starts_with(char::is_alphanumeric);
        bare.push_str(match is_glued {
            true => before,
            false => before.trim_end_matches(is_space),
        });
        end = span.end;
    }
    bare + &text[end..]
}

/// The length of the well-formed citation that `text` starts with, and its numbers.
pub fn mark(text: &str) -> Option<(usize, Vec<u32>)> {
    let mut rest = text.strip_prefix('[')?;
    let mut numbers = Vec::new();
    loop {
        let (first, after) = number(rest.trim_start_matches(is_space))?;
        let (last, after) = match after
            .trim_start_matches(is_space)
            .strip_prefix(['-', '–', '—'])
        {
            Some(after) => number(after.trim_start_matches(is_space))?,
            None => (first, after),
        };
        if last.checked_sub(first)? >= WIDEST_RANGE {
            return None;
        }
        numbers.extend(first..=last);
        let after = after.trim_start_matches(is_space);
        if let Some(after) = after.strip_prefix(']') {
            return Some((text.len() - after.len(), numbers));
        }
        rest = after.strip_prefix([',', ';'])?;
    }
}

fn is_space(c: char) -> bool {
    c.is_whitespace() && c != '\n' && c != '\r'
}

fn marks(text: &str) -> impl Iterator<Item = (Range<usize>, Vec<u32>)> {
    text.match_indices('[').filter_map(|(start, _)| {
        let (length, numbers) = mark(&text[start..])?;
        Some((start..start + length, numbers))
    })
}

/// The number that `text` starts with, and the rest. One too large for any input is `u32::MAX`.
pub fn number(text: &str) -> Option<(u32, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &text[..text.len() - rest.len()];
    (!digits.is_empty()).then(|| (digits.parse().unwrap_or(u32::MAX), rest))
}

/// Deletes each `opening` that digits follow, with those digits.
fn without_numbered(text: &str, opening: &str) -> String {
    let mut pieces = text.split(opening);
    let mut bare = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match number(piece) {
            Some((_, rest)) => bare.push_str(rest),
            None => bare.extend([opening, piece]),
        }
    }
    bare
}

/// The distinct numbers as a CPython set gives them back, which decides the ones that the original
/// keeps when there are too many.
pub fn in_python_set_order(numbers: &[u32]) -> Vec<u32> {
    fn slot(table: &[Option<u32>], number: u32) -> usize {
        let mask = table.len() - 1;
        let (mut start, mut perturb) = (number as usize & mask, number as usize);
        loop {
            let probes = if start + 9 <= mask { 9 } else { 0 };
            let is_its_slot = |&slot: &usize| table[slot].is_none_or(|held| held == number);
            if let Some(slot) = (start..=start + probes).find(is_its_slot) {
                return slot;
            }
            perturb >>= 5;
            start = (start * 5 + 1 + perturb) & mask;
        }
    }
    let mut table = vec![None; 8];
    let mut used = 0_usize;
    for &number in numbers {
        let place = slot(&table, number);
        used += usize::from(table[place].replace(number).is_none());
        if used * 5 >= (table.len() - 1) * 3 {
            let larger = vec![None; (used * 4 + 1).next_power_of_two()];
            for held in std::mem::replace(&mut table, larger).into_iter().flatten() {
                let place = slot(&table, held);
                table[place] = Some(held);
            }
        }
    }
    table.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact_rules_read_lists_and_ranges() {
        let text = "Pain [1, 2] [4-6][8; 9–10] [3 mm] [70-200] [9-2].";
        assert_eq!(cited(text, Rules::Exact), [1, 2, 4, 5, 6, 8, 9, 10]);
        assert_eq!(cited(text, Rules::Official), [1, 4, 8, 3, 70, 9]);
        assert_eq!(stripped(text, Rules::Exact), "Pain [3 mm] [70-200] [9-2].");
        assert_eq!(stripped("Pain [1]and [2]", Rules::Exact), "Pain and");
        assert_eq!(stripped("Pain\u{a0}[1,\u{a0}2].", Rules::Exact), "Pain.");
        assert_eq!(cited("[99999999999]", Rules::Exact), [u32::MAX]);
    }

    #[test]
    fn official_rules_strip_as_the_original_does() {
        assert_eq!(stripped("Knee pain [3][4].", Rules::Official), "Knee pain.");
        assert_eq!(
            stripped("Knee pain [1, 2].", Rules::Official),
            "Knee pain, 2."
        );
        assert_eq!(stripped("a | [b] [", Rules::Official), "a [b [");
    }

    /// The expected orders are those of `list(set(numbers))` in CPython 3.11.
    #[test]
    fn distinct_numbers_come_in_pythons_order() {
        assert_eq!(in_python_set_order(&[1, 8, 1]), [8, 1]);
        assert_eq!(in_python_set_order(&[7, 15, 23, 64]), [64, 15, 23, 7]);
        assert_eq!(
            in_python_set_order(&[3, 35, 67, 99, 31, 63, 95, 12, 44, 130, 2, 33]),
            [33, 130, 99, 35, 67, 3, 2, 12, 44, 63, 95, 31]
        );
        assert_eq!(
            in_python_set_order(&[
                100, 113, 126, 139, 152, 165, 178, 191, 204, 217, 230, 243, 256, 269, 282, 295,
                308, 321, 334, 347, 360, 373, 386, 399
            ]),
            [
                256, 386, 139, 269, 399, 152, 282, 165, 295, 178, 308, 191, 321, 204, 334, 217,
                347, 100, 230, 360, 113, 243, 373, 126
            ]
        );
    }
}
