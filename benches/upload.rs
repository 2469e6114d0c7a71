//! The time from sending a run to the site until its page, with the score on it, has arrived.
//!
//! `cargo bench --bench upload -- --help` lists the options.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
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

#[derive(Parser)]
struct Options {
    #[arg(default_value = "gold/demo/practice")]
    task: PathBuf,

    #[arg(default_value = "gold/demo/sample-run.tsv")]
    run: PathBuf,

    /// Another Goldboard binary, whose server takes turns with this one's
    #[arg(long)]
    other: Option<PathBuf>,

    /// Passed by Cargo
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let mut run = std::fs::read(options.run)?;
    let own = PathBuf::from(env!("CARGO_BIN_EXE_goldboard"));
    let mut sites = Vec::new();
    for binary in [own].into_iter().chain(options.other) {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        let (server, mut visitor) = start(&binary, folder.path(), &options.task)?;
        let person = [
            ("name", "Bench"),
            ("email", "bench@example.org"),
            ("password", PASSWORD),
        ];
        visitor.form("/signup", &person)?;
        visitor.form("/c/bench/teams", &[("name", "Bench")])?;
        visitor.page("/c/bench/t/t/p/submit")?;
        sites.push((binary, visitor, Vec::new(), (server, folder)));
    }
    let size = run.len();
    for number in 1..=UPLOADS {
        // Each file differs, so each is really stored.
        run.resize(size + number, b'\n');
        for (_, visitor, times, _) in &mut sites {
            times.push(upload(visitor, &run)?);
        }
    }
    for (binary, _, times, _) in &mut sites {
        let first = times[0];
        times.sort();
        let [median, high, slowest] =
            [UPLOADS / 2, UPLOADS * 95 / 100, UPLOADS - 1].map(|position| times[position]);
        println!(
            "{}: {UPLOADS} uploads of {} bytes: median {median:.1?}, 95th percentile {high:.1?}, slowest {slowest:.1?}, first {first:.1?}",
            binary.display(),
            run.len()
        );
    }
    Ok(())
}

fn upload(visitor: &mut Visitor, run: &[u8]) -> Result<Duration> {
    let form = Form::new()
        .text("csrf", visitor.csrf.clone())
        .part("file", Part::bytes(run.to_vec()).file_name("run"));
    let start = Instant::now();
    let sent = visitor.send(visitor.post("/c/bench/t/t/p/submit").multipart(form))?;
    let location = sent.headers().get("location");
    let location = location.context("the upload was refused")?.to_str()?;
    while !visitor.page(location)?.contains("badge-scored") {
        ensure!(
            start.elapsed() < Duration::from_secs(120),
            "the run was not scored"
        );
    }
    Ok(start.elapsed())
}

fn start(binary: &Path, folder: &Path, task: &Path) -> Result<(Server, Visitor)> {
    std::fs::create_dir(folder.join("task"))?;
    for file in std::fs::read_dir(task)? {
        let file = file?;
        std::fs::copy(file.path(), folder.join("task").join(file.file_name()))?;
    }
    let settings = "slug = 'bench'\n[[tracks]]\nslug = 't'\n[[tracks.phases]]\nslug = 'p'\nkind = 'practice'\ntask = 'task'\ndisclosure = 'full'";
    std::fs::write(folder.join("competition.toml"), settings)?;
    let goldboard = |arguments: &[&str]| {
        let mut command = Command::new(binary);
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
