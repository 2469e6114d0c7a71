//! Teams that keep uploading through whatever happens, and the check of what became of it.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use reqwest::Method;
use reqwest::blocking::multipart::{Form, Part};
use serde_json::{Value, json};

use super::*;

const KINDS: [(&str, [u64; 3]); 3] = [POOR, GOOD, BEST];

/// A file of its own for each number, which scores as one of three known runs does.
pub fn variant(number: usize) -> String {
    run(KINDS[number % 3]) + &"\n".repeat(number)
}

/// The number of the file behind each submission that was acknowledged.
#[derive(Default)]
pub struct Uploads(Mutex<BTreeMap<u64, usize>>);

impl Uploads {
    /// Sends a file to each of a team's `servers` in turn until one acknowledges it.
    pub fn send(&self, servers: &[Person], number: usize) {
        let mut servers = servers.iter().cycle().skip(number);
        let sent: Value = eventually("an acknowledgement", || {
            let form = Form::new().part("file", Part::text(variant(number)).file_name("run"));
            let request = servers
                .next()?
                .request(Method::POST, &format!("{P}/submissions"));
            let answer = request
                .header("idempotency-key", "once")
                .multipart(form)
                .send()
                .ok()?;
            assert!(
                [201, 503].contains(&answer.status().as_u16()),
                "{:?}",
                answer.text()
            );
            answer.error_for_status().ok()?.json().ok()
        });
        self.note(&sent, number);
    }

    pub fn note(&self, submission: &Value, number: usize) {
        let id = submission["id"].as_u64().unwrap();
        assert_eq!(self.0.lock().unwrap().insert(id, number), None);
    }

    pub fn wait_for(&self, count: usize) {
        let start = Instant::now();
        while self.0.lock().unwrap().len() < count {
            assert!(
                start.elapsed() < Duration::from_secs(120),
                "the uploads have stopped"
            );
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// Each acknowledged upload is there once with its own bytes and score, and nothing else is.
    #[track_caller]
    pub fn assert_scored_once(&self, admin: &Person) {
        wait_for_an_empty_queue(admin);
        let acknowledged = self.0.lock().unwrap();
        assert_eq!(
            admin.read(&format!("{C}/submissions"))["total"],
            acknowledged.len()
        );
        for (id, &number) in acknowledged.iter() {
            let run = admin.read(&format!("/api/v1/submissions/{id}"));
            assert_eq!(
                json!([run["status"], run["measures"]["relations"]["value"]]),
                json!(["scored", f1(KINDS[number % 3])])
            );
            assert_eq!(
                admin.get(&format!("/api/v1/submissions/{id}/file")).text(),
                variant(number)
            );
        }
    }
}
