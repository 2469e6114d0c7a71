//! `goldboard submit` over a network that fails.

use std::process::Command;

use serde_json::json;

use super::support::*;

const PIECE: usize = 16 << 20;

fn submit(site: &Site, relay: &Relay, team: &Person, run: &str) -> Command {
    let (file, mut command) = (site.folder.path().join("run.tsv"), binary());
    std::fs::write(&file, run).unwrap();
    command
        .args(["submit", &format!("http://{}/c/c/t/t/p", relay.address)])
        .arg(file);
    command.env("GOLDBOARD_TOKEN", team.token.as_ref().unwrap());
    command
}

#[test]
fn a_large_upload_goes_on_where_the_connection_dropped() {
    let (site, admin) = Site::with_phase(FULL);
    let (team, relay) = (site.team("a"), Relay::to(address(&site.url())));
    // Blank lines are the quickest to read in an unoptimised build.
    let run = run(BEST) + &(" ".repeat(1023) + "\n").repeat(PIECE / 1024 + 4096);
    let submit = || submit(&site, &relay, &team, &run);

    relay.cut_at(PIECE + (1 << 20));
    let gave_up = ends_with(2, submit().args(["--retry-for", "0"]));
    assert_says(&gave_up, "cannot reach the site");
    assert_eq!(runs_used(&team), 0);

    relay.cut_at(relay.sent() + (1 << 20));
    assert_says(&ends_with(0, &mut submit()), &sha256(&run));
    assert_eq!(relay.cuts(), 2);
    assert!(relay.sent() < 2 * PIECE, "the first piece was sent again");
    assert_eq!(
        (runs_used(&team), admin.board()),
        (json!(1), json!([[1, "a", f1(BEST)]]))
    );
    assert_eq!(team.read(&format!("{P}/pieces"))["pieces"], json!([]));
}

#[test]
fn a_lost_acknowledgement_costs_no_second_run() {
    let (site, _admin) = Site::with_phase(&format!("{FULL}\nruns = 1"));
    let (team, relay) = (site.team("a"), Relay::to(address(&site.url())));
    relay.lose_answer_with("201 Created");
    assert_says(
        &ends_with(0, &mut submit(&site, &relay, &team, &run(BEST))),
        "status:    scored",
    );
    assert_eq!((relay.cuts(), runs_used(&team)), (1, json!(1)));
}

#[test]
fn pieces_are_their_senders_own_and_must_add_up() {
    let (site, _admin) = Site::with_phase(FULL);
    let (a, b, whole) = (site.team("a"), site.team("b"), run(BEST));
    let (first, second) = whole.split_at(1000);
    for piece in [first, second] {
        a.upload(&format!("{P}/pieces"), "file", piece, &[])
            .expect(201);
    }
    let join = |team: &Person, pieces: [&str; 2]| {
        let form = reqwest::blocking::multipart::Form::new()
            .text("pieces", pieces.map(sha256).join(","))
            .text("sha256", sha256(&whole));
        team.send(
            team.request(reqwest::Method::POST, &format!("{P}/submissions"))
                .multipart(form),
        )
    };
    join(&b, [first, second]).refused(409, "piece-missing");
    join(&a, [second, first]).refused(422, "invalid");
    let sent = join(&a, [first, second]).expect(201).json();
    assert_eq!(a.settled(&sent)["measures"]["relations"]["value"], f1(BEST));
}
