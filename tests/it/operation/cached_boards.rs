//! A board that is kept up to date change by change, against one that is computed afresh.

use serde_json::{Value, json};

use super::support::*;
use crate::server::gold::correct;

/// Without the analysis, which arrives in its own time.
fn board(viewer: &Person) -> Value {
    let mut rows = viewer.read(&format!("{P}/leaderboard"))["rows"].take();
    for row in rows.as_array_mut().unwrap() {
        (row["ranks"], row["groups"]) = (Value::Null, Value::Null);
    }
    rows
}

#[test]
fn a_kept_board_equals_a_fresh_one_after_every_kind_of_change() {
    let (mut site, admin) = Site::with_phase(
        "disclosure = 'labels'\nruns_per_day = 'unlimited'\nprivate_percent = 30\ncounted_run = 'primary'",
    );
    let teams = ["a", "b", "c", "d"].map(|name| site.team(name));
    let viewers = [&admin, &teams[0], &site.visitor()];
    let (mut dice, mut sent, mut seen) = (Dice(4), Vec::new(), std::collections::HashSet::new());
    for step in 0..70 {
        let standing = [
            "regular",
            "regular",
            "hidden",
            "baseline",
            "late",
            "disqualified",
        ][dice.below(6)];
        let ruling = json!({"standing": standing, "reason": "A ruling"});
        let team = &teams[dice.below(4)];
        let change = if step < 8 { 0 } else { dice.below(12) };
        let (owner, url): (&Person, String) = sent
            .get(dice.below(sent.len().max(1)))
            .cloned()
            .unwrap_or((team, String::new()));
        let answer = match change {
            0..=2 => {
                let answer = team.submit(variant(dice.below(30)));
                if answer.status == 201 {
                    sent.push((
                        team,
                        format!("/api/v1/submissions/{}", team.settled(&answer.json())["id"]),
                    ));
                }
                answer
            }
            3 => owner.post(&format!("{url}/withdraw"), json!({})),
            4 => owner.post(&format!("{url}/primary"), json!({})),
            5 => owner.patch(&url, json!({"name": format!("Run {step}")})),
            6 => admin.put(&format!("{url}/standing"), ruling),
            7 => admin.put(&format!("{C}/teams/{}/standing", team.team_id()), ruling),
            8 => team.patch(
                &format!("{C}/team"),
                json!({"name": format!("Team {step}"), "affiliation": format!("Lab {step}")}),
            ),
            9 => admin.patch(
                P,
                json!({"counted_run": (["primary", "best", "last"][dice.below(3)])}),
            ),
            10 => admin.patch(C, json!({"aliases": dice.below(2) == 0})),
            _ => {
                let kept: String = demo_text("test/relations.tsv")
                    .split_inclusive('\n')
                    .skip(step)
                    .collect();
                correct(&admin, &kept);
                admin.get(P)
            }
        };
        // A withdrawn run or a disqualified team is refused some of these.
        assert!(
            answer.status < 300 || [403, 409].contains(&answer.status),
            "{}",
            answer.text()
        );

        let kept = viewers.map(board);
        if step % 2 == 1 {
            let fresh = site.add_server(&["--workers", "0"]);
            assert_eq!(
                kept,
                viewers.map(|viewer| board(&viewer.at(&fresh))),
                "step {step}"
            );
            kill(site.processes.pop().unwrap());
        }
        seen.insert(kept[0].to_string());
    }
    assert!(seen.len() > 20, "only {} different boards", seen.len());
}
