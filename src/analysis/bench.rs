//! The way in for `benches/board` and `benches/correlation.rs`.

use super::{Entry, Target, analyse_board};
use crate::scoring::{Coefficient, Pairs, Tallies};

/// Reads a JSON list of tallies, and gives a function that analyses them as a board on which the
/// first `teams` are ranked.
pub fn board(
    tallies: &str,
    teams: usize,
) -> anyhow::Result<impl Fn() -> anyhow::Result<serde_json::Value> + use<>> {
    let runs: Vec<Tallies> = serde_json::from_str(tallies)?;
    Ok(move || {
        let entries = runs.iter().enumerate().map(|(place, tallies)| Entry {
            id: place as i64,
            tallies,
            ranked: place < teams,
        });
        let analysis = analyse_board(&entries.collect::<Vec<_>>(), &Target::default(), |_| true)?;
        Ok(serde_json::to_value(analysis)?)
    })
}

/// Kendall's τ-b, sorting included.
pub fn kendall(x: &[f64], y: &[f64]) -> f64 {
    Pairs::new(x.iter().zip(y).map(|(&x, &y)| (x, y, 0))).value(Coefficient::Kendall)
}
