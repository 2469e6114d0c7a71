//! A server with one phase and many teams, and the requests that the cases make of it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use diesel::connection::SimpleConnection;
use diesel::{Connection, SqliteConnection};
use reqwest::multipart::{Form, Part};
use reqwest::{Body, Client, RequestBuilder};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

pub const COMPETITION: &str = "/competitions/c";
pub const PHASE: &str = "/competitions/c/tracks/t/phases/p";
/// People are numbered as their teams are, from 1.
pub const ORGANIZER: usize = 0;
const SETTINGS: &str = "slug = 'c'\n[[tracks]]\nslug = 't'\n[[tracks.phases]]\nslug = 'p'\ntask = 'task'\ndisclosure = 'labels'\nruns_per_day = 100000";
const PATIENCE: Duration = Duration::from_secs(600);

pub struct Site {
    server: Child,
    pub folder: TempDir,
    url: String,
    client: Client,
}

impl Site {
    pub fn start(binary: &Path, task: &Path, teams: usize) -> Result<Self> {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        fs::create_dir(folder.path().join("task"))?;
        for file in fs::read_dir(task)? {
            let file = file?;
            fs::copy(
                file.path(),
                folder.path().join("task").join(file.file_name()),
            )?;
        }
        fs::write(folder.path().join("competition.toml"), SETTINGS)?;
        let goldboard = |arguments: &[&str]| {
            let mut command = Command::new(binary);
            command
                .env_clear()
                .current_dir(&folder)
                .args(arguments)
                .args(["--data", "data"]);
            command
        };
        let imported = goldboard(&["admin", "import", "."]).output()?;
        ensure!(
            imported.status.success(),
            "{}",
            String::from_utf8_lossy(&imported.stderr)
        );

        let mut server = goldboard(&["serve", "--listen", "127.0.0.1:0"])
            .stdout(Stdio::piped())
            .stderr(fs::File::create(folder.path().join("log"))?)
            .spawn()?;
        let url = BufReader::new(server.stdout.take().context("no output")?)
            .lines()
            .find_map(|line| {
                Some(
                    line.ok()?
                        .strip_prefix("Goldboard is listening on ")?
                        .to_owned(),
                )
            });
        #[allow(
            deprecated,
            reason = "the benchmark uses no TLS, but the client wants a provider"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let site = Self {
            server,
            folder,
            url: url.context("the server did not start")?,
            client: Client::builder()
                .no_proxy()
                .timeout(PATIENCE)
                .pool_idle_timeout(Duration::from_secs(2))
                .build()?,
        };
        site.add_people(teams)?;
        Ok(site)
    }

    /// Straight into the database: hashing their passwords would take longer than the cases.
    fn add_people(&self, teams: usize) -> Result<()> {
        let person = |n: usize| {
            let (digest, is_admin) = (hex::encode(Sha256::digest(n.to_string())), n == ORGANIZER);
            format!("INSERT INTO users (id, email, name, password_hash, is_admin, may_create, created_at)
                 VALUES ({n}, '{n}@example.org', 'Person {n}', '', {is_admin}, false, 0);
                 INSERT INTO tokens (kind, digest, user_id, name, created_at) VALUES ('api', '{digest}', {n}, '', 0);")
        };
        self.change(&(0..=teams).map(person).collect::<String>())?;
        self.change("INSERT INTO teams (id, competition_id, number, name, name_key, affiliation, answers, standing, standing_reason, created_at)
             SELECT id, 1, id, 'Team ' || id, 'team ' || id, 'Institute ' || id, '{}', 'regular', '', 0 FROM users WHERE id > 0;
             INSERT INTO registrations (competition_id, user_id, status, team_id, accepted_terms, created_at)
             SELECT 1, id, 'approved', id, '', 0 FROM teams;")
    }

    pub fn change(&self, sql: &str) -> Result<()> {
        let file = self.folder.path().join("data/goldboard.sqlite3");
        let mut db = SqliteConnection::establish(&file.to_string_lossy())?;
        Ok(db.batch_execute(&format!(
            "PRAGMA busy_timeout = 60000; BEGIN IMMEDIATE; {sql}; COMMIT"
        ))?)
    }

    /// Any status but success ends the benchmark.
    pub async fn call(&self, person: usize, request: RequestBuilder) -> Result<Value> {
        let response = request.bearer_auth(person).send().await?;
        let (status, body) = (response.status(), response.text().await?);
        ensure!(status.is_success(), "{status}: {body}");
        Ok(serde_json::from_str(&body).unwrap_or_default())
    }

    pub async fn get(&self, person: usize, path: &str) -> Result<Value> {
        self.call(
            person,
            self.client.get(format!("{}/api/v1{path}", self.url)),
        )
        .await
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.client.post(format!("{}/api/v1{path}", self.url))
    }

    pub async fn send(
        &self,
        person: usize,
        path: &str,
        field: &'static str,
        file: impl Into<Body>,
    ) -> Result<Value> {
        let form = Form::new().part(field, Part::stream(file).file_name("file.tsv"));
        self.call(person, self.post(path).multipart(form)).await
    }

    /// Uploads a run, and waits for its score.
    pub async fn score(&self, team: usize, run: impl Into<Body>) -> Result<f64> {
        let mut sent = self
            .send(team, &format!("{PHASE}/submissions"), "file", run)
            .await?;
        while sent["status"] == "queued" || sent["status"] == "running" {
            sent = self
                .get(team, &format!("/submissions/{}?wait=30", sent["id"]))
                .await?;
        }
        sent["measures"]["relations"]["value"]
            .as_f64()
            .with_context(|| format!("no score in {sent}"))
    }

    /// How long the board's page took to arrive whole.
    pub async fn read_board(&self) -> Result<Duration> {
        let start = Instant::now();
        let mut page = self
            .client
            .get(format!("{}/c/c/t/t/p", self.url))
            .send()
            .await?
            .error_for_status()?;
        while page.chunk().await?.is_some() {}
        Ok(start.elapsed())
    }

    pub async fn wait_until(&self, path: &str, is_done: impl Fn(&Value) -> bool) -> Result<()> {
        let start = Instant::now();
        while !is_done(&self.get(ORGANIZER, path).await?) {
            ensure!(start.elapsed() < PATIENCE, "gave up on {path}");
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Ok(())
    }

    pub async fn wait_for_an_empty_queue(&self) -> Result<()> {
        self.wait_until(&format!("{COMPETITION}/jobs?per_page=1"), |jobs| {
            jobs["total"] == 0
        })
        .await
    }

    /// A file in `/proc` of the server, and of each of its readers. It needs Linux.
    fn of_each_process(&self, file: &str) -> Result<Vec<String>> {
        let parent = format!("\nPPid:\t{}\n", self.server.id());
        let folders = fs::read_dir("/proc")?.flatten().map(|entry| entry.path());
        let readers = folders.filter(|folder| {
            fs::read_to_string(folder.join("status")).is_ok_and(|status| status.contains(&parent))
        });
        let own = fs::read_to_string(format!("/proc/{}/{file}", self.server.id()))?;
        let others = readers.filter_map(|folder| fs::read_to_string(folder.join(file)).ok());
        Ok(others.chain([own]).collect())
    }

    /// The processor time so far in seconds, with that of readers, whether they have ended or not.
    pub fn cpu(&self) -> Result<f64> {
        let stats = self.of_each_process("stat")?;
        let ticks = stats
            .iter()
            .flat_map(|stat| stat.split(' ').skip(13).take(4));
        Ok(ticks.map(str::parse::<f64>).sum::<Result<f64, _>>()? / 100.0)
    }

    /// The sum of the peaks of the server and its present readers.
    pub fn peak_megabytes(&self) -> Result<u64> {
        let peak = |status: &String| {
            let (_, rest) = status.split_once("VmHWM:")?;
            rest.split_whitespace().next()?.parse::<u64>().ok()
        };
        let kibibytes: u64 = self
            .of_each_process("status")?
            .iter()
            .filter_map(peak)
            .sum();
        Ok(kibibytes * 1024 / 1_000_000)
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
