//! Tallies as columns of small numbers, which compress far better than their JSON.
//!
//! This form is stored for good. It is [postcard](https://postcard.jamesmunns.com) of [`Packed`].

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::{Cells, Fraction, Ids, Shape, Tallies, Tally};

#[derive(Serialize, Deserialize)]
struct Packed {
    /// The JSON of the tallies without their documents and cells.
    outline: String,
    /// How many bytes each id shares with the one before it, and the rest of it.
    shared: Vec<usize>,
    rests: Vec<String>,
    /// For each measure that has cells: the steps between rows, the labels, and then the amounts.
    columns: Vec<Vec<Vec<u64>>>,
}

/// A cell's amount as numbers that are mostly small. The arithmetic wraps, so any amount comes back.
trait Amount<const N: usize>: Copy {
    fn split(self) -> [u64; N];
    fn join(numbers: [u64; N]) -> Self;
}

impl Amount<4> for Tally {
    fn split(self) -> [u64; 4] {
        [
            self.gold,
            self.gold.wrapping_sub(self.found),
            self.predicted.wrapping_sub(self.right),
            self.found ^ self.right,
        ]
    }

    fn join([gold, missed, spurious, unequal]: [u64; 4]) -> Self {
        let found = gold.wrapping_sub(missed);
        let right = found ^ unequal;
        Self::from([gold, found, right.wrapping_add(spurious), right])
    }
}

impl Amount<2> for Fraction<u64> {
    fn split(self) -> [u64; 2] {
        [self.0, self.1]
    }

    fn join([part, whole]: [u64; 2]) -> Self {
        Self(part, whole)
    }
}

impl Amount<2> for Fraction<f64> {
    /// A round number ends in zero bytes, which are put first to make it small.
    fn split(self) -> [u64; 2] {
        [self.0.to_bits().swap_bytes(), self.1]
    }

    fn join([sum, count]: [u64; 2]) -> Self {
        Self(f64::from_bits(sum.swap_bytes()), count)
    }
}

fn take_columns<const N: usize>(cells: &mut Cells<impl Amount<N>>) -> Vec<Vec<u64>> {
    let (mut columns, mut last_row) = (vec![Vec::new(); N + 2], 0);
    for (row, label, amount) in std::mem::take(cells) {
        let place = [row.wrapping_sub(last_row), label].map(u64::from);
        let numbers = place.into_iter().chain(amount.split());
        (columns.iter_mut().zip(numbers)).for_each(|(column, number)| column.push(number));
        last_row = row;
    }
    columns
}

fn cells_of<const N: usize, T: Amount<N>>(columns: Option<Vec<Vec<u64>>>) -> Result<Cells<T>> {
    let is_whole = |columns: &Vec<Vec<u64>>| {
        columns.len() == N + 2 && columns.iter().all(|it| it.len() == columns[0].len())
    };
    let (columns, mut row) = (columns.filter(is_whole).context("cells are missing")?, 0);
    let cell = |at: usize| {
        row = u32::try_from(columns[0][at])?.wrapping_add(row);
        let amount = T::join(std::array::from_fn(|number| columns[number + 2][at]));
        Ok((row, columns[1][at].try_into()?, amount))
    };
    (0..columns[0].len()).map(cell).collect()
}

impl Tallies {
    pub fn packed(mut self) -> Result<Vec<u8>> {
        let (documents, mut last) = (std::mem::take(&mut self.documents), "");
        let (shared, rests) = documents
            .iter()
            .map(|id| {
                let same = id.chars().zip(last.chars()).take_while(|(a, b)| a == b);
                let shared: usize = same.map(|(it, _)| it.len_utf8()).sum();
                last = id;
                (shared, id[shared..].to_owned())
            })
            .unzip();
        let columns = (self.measures.iter_mut())
            .filter_map(|measure| match &mut measure.shape {
                Shape::Counts(cells) => Some(take_columns(cells)),
                Shape::Shares(cells) | Shape::Bleu(cells) => Some(take_columns(cells)),
                Shape::Means(cells) => Some(take_columns(cells)),
                _ => None,
            })
            .collect();
        Ok(postcard::to_stdvec(&Packed {
            outline: serde_json::to_string(&self)?,
            shared,
            rests,
            columns,
        })?)
    }

    pub fn unpacked(bytes: &[u8]) -> Result<Self> {
        let packed: Packed = postcard::from_bytes(bytes)?;
        let mut tallies: Self = serde_json::from_str(&packed.outline)?;
        let mut id = String::new();
        let ids = packed
            .shared
            .iter()
            .zip(&packed.rests)
            .map(|(&shared, rest)| {
                id = id.get(..shared)?.to_owned() + rest;
                Some(id.clone())
            });
        tallies.documents = ids.collect::<Option<Ids>>().context("an id is cut off")?;
        let mut columns = packed.columns.into_iter();
        for measure in &mut tallies.measures {
            match &mut measure.shape {
                Shape::Counts(cells) => *cells = cells_of(columns.next())?,
                Shape::Shares(cells) | Shape::Bleu(cells) => *cells = cells_of(columns.next())?,
                Shape::Means(cells) => *cells = cells_of(columns.next())?,
                _ => {}
            }
        }
        Ok(tallies)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tallies::{MeasureTallies, NO_LABEL};

    #[test]
    fn the_stored_form_stays_as_it_is() {
        let counts = [(0, 0, [3, 2, 5, 1].into()), (2, NO_LABEL, [1; 4].into())];
        let tallies = Tallies::new(["é1", "é20", "è"].into_iter().collect())
            .with(
                "a",
                MeasureTallies::counts(["X".to_owned()].into(), counts.into_iter()),
            )
            .with(
                "b",
                MeasureTallies::mean([].into(), [(1, 0, 0.5)].into_iter()),
            );
        let outline = r#"{"documents":[],"measures":[{"name":"a","labels":["X"],"cells":[]},{"name":"b","means":[]}]}"#;
        let stored = [
            &[outline.len() as u8],
            outline.as_bytes(),
            &[3, 0, 2, 0],
            "\x03\x03é1\x0220\x02è".as_bytes(),
            &[2, 6, 2, 0, 2, 2, 0, 1, 2, 3, 1, 2, 1, 0, 2, 4, 0, 2, 3, 0],
            &[4, 1, 1, 1, 0, 1, 0xbf, 0xc0, 3, 1, 1],
        ]
        .concat();
        assert_eq!(Tallies::unpacked(&stored).unwrap(), tallies);
        assert_eq!(tallies.packed().unwrap(), stored);
        assert!(Tallies::unpacked(&stored[..stored.len() - 1]).is_err());
    }
}
