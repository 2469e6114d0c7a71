//! The organizers' pages.

mod analysis;
mod announcements;
mod dashboard;
mod forms;
mod gold;
mod inbox;
mod pages;
mod people;
mod phases;
mod results;
mod scores;
mod settings;
mod storage;
mod team;

use crate::service::Result;
use crate::service::competitions::views::{self, CompetitionView};
use crate::web::http::{Reply, Request, Route};

const MANAGE: &str = "/c/{c}/manage";
const MANAGE_PHASE: &str = "/c/{c}/manage/t/{t}/{p}";

pub fn routes() -> Vec<Route> {
    let groups = [
        dashboard::routes(),
        settings::routes(),
        pages::routes(),
        forms::routes(),
        inbox::routes(),
        announcements::routes(),
        phases::routes(),
        gold::routes(),
        people::routes(),
        team::routes(),
        results::routes(),
        analysis::routes(),
        storage::routes(),
        scores::routes(),
    ];
    groups.into_iter().flatten().collect()
}

fn competition(r: &Request) -> Result<CompetitionView> {
    views::show_to_organizer(&r.cx, r.competition())
}

fn organizers_only(r: &Request) -> Result<()> {
    r.cx.require_organizer(r.competition())
}

/// Goes on to the management page at `place`, which says what was done.
fn done(r: &Request, place: &str, notice: &str) -> Result<Reply> {
    Reply::done(format!("/c/{}/manage{place}", r.competition()), notice)
}
