//! Tallies as they are stored: packed into columns, and compressed with Zstandard.

use anyhow::Result;
use diesel::prelude::*;
use diesel::sql_query;
use diesel::sql_types::{BigInt, Binary, Text};
use serde::{Deserialize, Serialize};

use super::Db;
use crate::scoring::Tallies;

const LEVEL: i32 = 6;

#[derive(Serialize, Deserialize)]
pub struct StoredTallies(#[serde(with = "hex")] pub(super) Vec<u8>);

impl StoredTallies {
    pub fn new(tallies: Tallies) -> Result<Self> {
        Ok(Self(zstd::bulk::compress(&tallies.packed()?, LEVEL)?))
    }

    pub fn unpack(&self) -> Result<Tallies> {
        Tallies::unpacked(&zstd::decode_all(&self.0[..])?)
    }

    /// About how much memory they take once unpacked, when each packed byte has become a word.
    pub fn bytes_unpacked(&self) -> u64 {
        let packed = zstd::zstd_safe::get_frame_content_size(&self.0);
        packed.ok().flatten().unwrap_or(0) * size_of::<u64>() as u64
    }
}

#[derive(QueryableByName)]
struct Key {
    #[diesel(sql_type = BigInt)]
    submission_id: i64,
    #[diesel(sql_type = BigInt)]
    version_id: i64,
}

#[derive(QueryableByName)]
struct Json {
    #[diesel(sql_type = Text)]
    tallies: String,
}

impl Db {
    /// The step of the migration that SQL cannot do. Rows are read one by one, since each can be large.
    pub(super) fn pack_stored_tallies(&mut self) -> Result<()> {
        let keys = "SELECT submission_id, version_id FROM evaluations WHERE tallies IS NOT NULL";
        for key in sql_query(keys).load::<Key>(self)? {
            let row = format!(
                "submission_id = {} AND version_id = {}",
                key.submission_id, key.version_id
            );
            let read = format!("SELECT tallies FROM evaluations WHERE {row}");
            let json: Json = sql_query(read).get_result(self)?;
            let write =
                format!("UPDATE evaluations SET packed_tallies = $1, tallies = NULL WHERE {row}");
            let packed = StoredTallies::new(serde_json::from_str(&json.tallies)?)?.0;
            sql_query(write).bind::<Binary, _>(packed).execute(self)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    use super::*;
    use crate::scoring::{MeasureTallies, Tally};

    /// Four measures of mentions, with counts and ids that follow no pattern.
    fn tallies(documents: u32, labels: u32, tally: fn([u8; 32]) -> Tally) -> Tallies {
        let dice = |seed: [u32; 3]| -> [u8; 32] { Sha256::digest(format!("{seed:?}")).into() };
        let id = |row| 10_000_000 + row * 256 + u32::from(dice([row; 3])[0]);
        let names = Vec::from_iter((0..labels).map(|label| format!("Type{label}")));
        let measure = |all: Tallies, measure: u32| {
            let places = (0..documents).flat_map(|row| (0..labels).map(move |label| (row, label)));
            let cells = places.map(|(row, label)| (row, label, tally(dice([measure, row, label]))));
            let counts = MeasureTallies::counts(names.clone().into(), cells);
            all.with(&format!("measure{measure}"), counts)
        };
        (0..4).fold(Tallies::new((0..documents).map(id).collect()), measure)
    }

    #[test]
    fn tallies_take_under_a_tenth_of_their_json() {
        let usual = tallies(10_000, 2, |dice| {
            let [found, missed, spurious] = [dice[0] % 12, dice[1] % 4, dice[2] % 3].map(u64::from);
            [found + missed, found, found + spurious, found].into()
        });
        let invented = tallies(20, 990, |_| [0, 0, 1, 0].into());
        for tallies in [usual, invented] {
            let json = serde_json::to_vec(&tallies).unwrap().len();
            let stored = StoredTallies::new(tallies.clone()).unwrap();
            assert!(stored.0.len() * 10 < json, "{} of {json}", stored.0.len());
            assert_eq!(stored.unpack().unwrap(), tallies);
        }
    }
}
