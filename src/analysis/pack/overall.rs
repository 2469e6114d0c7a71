//! The table of the overall board.

use super::table::{Cell, Table};

pub(crate) struct PackOverall {
    pub caption: String,
    /// Such as "Mean score".
    pub mean_title: &'static str,
    pub mean_decimals: u8,
    pub tracks: Vec<PackTrack>,
    pub rows: Vec<PackOverallRow>,
}

pub(crate) struct PackTrack {
    pub title: String,
    /// What its scores are, such as "Accuracy".
    pub figure: String,
    pub decimals: u8,
}

pub(crate) struct PackOverallRow {
    pub team: String,
    /// The rank and the mean.
    pub place: Option<(u32, f64)>,
    /// The rank and the score in each track.
    pub tracks: Vec<Option<(u32, f64)>>,
}

pub(super) fn table(overall: &PackOverall) -> Table {
    let mut columns = Vec::from(["Rank", "Team", overall.mean_title].map(str::to_owned));
    for PackTrack { title, figure, .. } in &overall.tracks {
        columns.extend([format!("{title}: {figure}"), format!("{title}: rank")]);
    }
    let cells = |place: Option<(u32, f64)>, decimals| match place {
        Some((rank, score)) => [Cell::Rounded(score, decimals), Cell::Count(rank.into())],
        None => [Cell::Empty, Cell::Empty],
    };
    let row = |row: &PackOverallRow| {
        let [mean, rank] = cells(row.place, overall.mean_decimals);
        let tracks = row.tracks.iter().zip(&overall.tracks);
        let tracks = tracks.flat_map(|(&place, track)| cells(place, track.decimals));
        let first = [rank, Cell::of_text(&row.team), mean];
        first.into_iter().chain(tracks).collect()
    };
    Table::new("overall", overall.caption.clone(), &columns)
        .with_rows(overall.rows.iter().map(row).collect())
}
