//! The server-rendered pages. Every one works without JavaScript.

mod account;
mod admin;
mod ask;
mod board;
mod compare;
mod competition;
mod errors;
mod help;
mod identity;
mod manage;
mod overall;
mod result;
mod sign_in;
mod site;
mod submission;
mod submit;
mod team;
mod verdicts;

use super::http::Route;

const PHASE: &str = "/c/{c}/t/{t}/{p}";

pub fn routes() -> Vec<Route> {
    let groups = [
        site::routes(),
        help::routes(),
        sign_in::routes(),
        identity::routes(),
        account::routes(),
        admin::routes(),
        competition::routes(),
        team::routes(),
        ask::routes(),
        board::routes(),
        result::routes(),
        overall::routes(),
        submit::routes(),
        submission::routes(),
        errors::routes(),
        verdicts::routes(),
        compare::routes(),
        manage::routes(),
    ];
    groups.into_iter().flatten().collect()
}
