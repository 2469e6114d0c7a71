//! The time from sending a run to the site until its page, with the score on it, has arrived.
//!
//! `cargo bench --bench upload -- [TASK_DIR RUN]`; the demo's practice task by default.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use reqwest::blocking::multipart::{Form, Part};
use reqwest::blocking::{Client, RequestBuilder, Response};

const UPLOADS: usize = 101;
const PASSWORD: &str = "a benchmark's password";

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// A browser's part in it: a cookie, and the CSRF token of the last page.
struct Visitor {
    client: Client,
    site: String,
    cookie: String,
    csrf: String,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    let (task, run) = match arguments.as_slice() {
        [] => ("gold/demo/practice", "gold/demo/sample-run.tsv"),
        [task, run] => (task.as_str(), run.as_str()),
        _ => anyhow::bail!("usage: cargo bench --bench upload -- [TASK_DIR RUN]"),
    };
    let (folder, mut run) = (
        tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?,
        std::fs::read(run)?,
    );
    let (_server, mut visitor) = start(folder.path(), Path::new(task))?;
    visitor.form(
        "/signup",
        &[
            ("name", "Bench"),
            ("email", "bench@example.org"),
            ("password", PASSWORD),
        ],
    )?;
    visitor.form("/c/bench/teams", &[("name", "Bench")])?;
    visitor.page("/c/bench/t/t/p/submit")?;

    let mut times = Vec::new();
    for _ in 0..UPLOADS {
        // Each file differs, so each is really stored.
        run.push(b'\n');
        let form = Form::new()
            .text("csrf", visitor.csrf.clone())
            .part("file", Part::bytes(run.clone()).file_name("run"));
        let start = Instant::now();
        let sent = visitor.send(visitor.post("/c/bench/t/t/p/submit").multipart(form))?;
        let location = sent
            .headers()
            .get("location")
            .context("the upload was refused")?
            .to_str()?;
        while !visitor.page(location)?.contains("badge-scored") {
            ensure!(
                start.elapsed() < Duration::from_secs(120),
                "the run was not scored"
            );
        }
        times.push(start.elapsed());
    }
    let first = times[0];
    times.sort();
    let [median, high, slowest] =
        [UPLOADS / 2, UPLOADS * 95 / 100, UPLOADS - 1].map(|position| times[position]);
    println!(
        "{UPLOADS} uploads of {} bytes: median {median:.1?}, 95th percentile {high:.1?}, slowest {slowest:.1?}, first {first:.1?}",
        run.len()
    );
    Ok(())
}

fn start(folder: &Path, task: &Path) -> Result<(Server, Visitor)> {
    std::fs::create_dir(folder.join("task"))?;
    for file in std::fs::read_dir(task)? {
        let file = file?;
        std::fs::copy(file.path(), folder.join("task").join(file.file_name()))?;
    }
    let settings = "slug = 'bench'\n[[tracks]]\nslug = 't'\n[[tracks.phases]]\nslug = 'p'\nkind = 'practice'\ntask = 'task'\ndisclosure = 'full'";
    std::fs::write(folder.join("competition.toml"), settings)?;
    let goldboard = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_goldboard"));
        command
            .current_dir(folder)
            .args(arguments)
            .args(["--data", "data"])
            .env_remove("DATABASE_URL")
            .stdout(Stdio::piped());
        command
    };
    ensure!(
        goldboard(&["admin", "import", "."])
            .stderr(Stdio::inherit())
            .output()?
            .status
            .success(),
        "cannot import the task"
    );
    let mut serve = goldboard(&["serve", "--listen", "127.0.0.1:0"]);
    let log = std::fs::File::create(folder.join("log"))?;
    let mut server = Server(serve.stderr(log).spawn()?);
    let mut lines = BufReader::new(server.0.stdout.take().context("no output")?)
        .lines()
        .map_while(Result::ok);
    let site = lines.find_map(|line| {
        line.strip_prefix("Goldboard is listening on ")
            .map(str::to_owned)
    });

    #[allow(
        deprecated,
        reason = "the benchmark uses no TLS, but the client wants a provider"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .build()?;
    Ok((
        server,
        Visitor {
            client,
            site: site.context("the server did not start")?,
            cookie: String::new(),
            csrf: String::new(),
        },
    ))
}

impl Visitor {
    fn post(&self, path: &str) -> RequestBuilder {
        self.client.post(format!("{}{path}", self.site))
    }

    fn send(&mut self, request: RequestBuilder) -> Result<Response> {
        let response = request
            .header("cookie", &self.cookie)
            .send()?
            .error_for_status()?;
        let cookies = response
            .headers()
            .get_all("set-cookie")
            .iter()
            .filter_map(|cookie| cookie.to_str().ok()?.split(';').next());
        if let Some(session) = cookies
            .into_iter()
            .find(|cookie| cookie.starts_with("goldboard_session="))
        {
            self.cookie = session.to_owned();
        }
        Ok(response)
    }

    fn page(&mut self, path: &str) -> Result<String> {
        let html = self
            .send(self.client.get(format!("{}{path}", self.site)))?
            .text()?;
        let token = html
            .split("name=\"csrf\" value=\"")
            .nth(1)
            .and_then(|rest| rest.split('"').next());
        self.csrf = token.context("the page has no form")?.to_owned();
        Ok(html)
    }

    fn form(&mut self, path: &str, fields: &[(&str, &str)]) -> Result<()> {
        self.page("/signin")?;
        let body = serde_urlencoded::to_string([fields, &[("csrf", &self.csrf)]].concat())?;
        self.send(self.post(path).body(body)).map(drop)
    }
}
