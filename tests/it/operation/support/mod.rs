//! The servers that a site depends on, and ways to break them.

mod bucket;
mod postgres;
#[cfg(target_os = "linux")]
pub mod readers;
mod relay;
mod uploads;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Output};

use serde_json::Value;
use sha2::{Digest, Sha256};

pub use self::bucket::Bucket;
pub use self::postgres::Postgres;
pub use self::relay::Relay;
pub use self::uploads::{Uploads, variant};
pub use crate::server::support::*;

/// A phase that shows everything.
pub const FULL: &str = "disclosure = 'full'";

/// The same numbers on every run.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn stored(site: &Site, contents: impl AsRef<[u8]>) -> PathBuf {
    site.data().join("files").join(sha256(contents))
}

/// Runs a program to its end, and gives all that it printed.
#[track_caller]
pub fn ends_with(status: i32, command: &mut Command) -> String {
    let Output {
        status: ended,
        stdout,
        stderr,
    } = command.output().unwrap();
    let said = String::from_utf8([stdout, stderr].concat()).unwrap();
    assert_eq!(ended.code(), Some(status), "{said}");
    said
}

#[track_caller]
pub fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "{words:?} is not in: {text}");
}

pub fn kill(mut process: Child) {
    process.kill().unwrap();
    process.wait().unwrap();
}

pub fn jobs(admin: &Person) -> Vec<Value> {
    let listed = admin.read(&format!("{C}/jobs?per_page=500"));
    listed["items"].as_array().unwrap().clone()
}

#[track_caller]
pub fn wait_for_an_empty_queue(admin: &Person) {
    eventually("an empty queue", || jobs(admin).is_empty().then_some(()));
}

pub fn runs_used(team: &Person) -> Value {
    team.read(P)["allowance"]["used"].clone()
}

/// A valid run of about `bytes`, which scores as `run` does. No stretch of it repeats.
pub fn padded(run: String, bytes: usize) -> String {
    let background =
        (0..bytes / 37).map(|n| format!("{}\tINHIBITOR\tArg1:T1\tArg2:T2\n", 7_000_000_000 + n));
    run + &background.collect::<String>()
}

pub fn address(url: &str) -> &str {
    url.trim_start_matches("http://")
}

/// A connection on which a test writes its request by hand.
pub struct Wire(pub TcpStream);

impl Wire {
    pub fn to(site: &Site) -> Self {
        let stream = TcpStream::connect(address(&site.url())).unwrap();
        stream
            .set_read_timeout(Some(std::time::Duration::from_secs(60)))
            .unwrap();
        Self(stream)
    }

    pub fn send(mut self, text: &str) -> Self {
        self.0.write_all(text.as_bytes()).unwrap();
        self
    }

    /// Sends half of an upload, and gives the other half.
    pub fn half_an_upload(site: &Site, team: &Person, run: &str) -> (Self, String) {
        let body = format!(
            "--x\r\nContent-Disposition: form-data; name=\"file\"; filename=\"run\"\r\n\r\n{run}\r\n--x--\r\n"
        );
        let head = format!(
            "POST {P}/submissions HTTP/1.1\r\nHost: site\r\nConnection: close\r\nAuthorization: Bearer {}\r\n\
             Content-Type: multipart/form-data; boundary=x\r\nContent-Length: {}\r\n\r\n",
            team.token.as_ref().unwrap(),
            body.len()
        );
        let (first, rest) = body.split_at(body.len() / 2);
        (Self::to(site).send(&head).send(first), rest.to_owned())
    }

    /// All that arrives until the server closes the connection.
    pub fn answer(mut self) -> String {
        let mut answer = String::new();
        self.0.read_to_string(&mut answer).unwrap();
        answer
    }
}

/// Waits until this many uploads are under way.
#[track_caller]
pub fn wait_for_scratch_files(site: &Site, count: usize) {
    let scratch = site.data().join("scratch");
    eventually("scratch files", || {
        (std::fs::read_dir(&scratch).unwrap().count() == count).then_some(())
    });
}
