//! A server with a fresh database.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::{Arc, Mutex};

use diesel::connection::SimpleConnection;
use diesel::{Connection, PgConnection};
use serde_json::json;
use tempfile::TempDir;

use super::{C, P, Person, demo_path};

pub const PASSWORD: &str = "correct horse battery";

pub struct Site {
    pub folder: TempDir,
    /// For each of its processes, such as `DATABASE_URL`.
    pub env: Vec<(&'static str, String)>,
    /// Oldest first.
    pub processes: Vec<Child>,
    /// Shared with its people, since it changes at each restart.
    url: Arc<Mutex<String>>,
    /// What the server printed as it started.
    pub greeting: String,
}

/// The binary, unaffected by the settings of whoever runs the tests.
pub fn binary() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_goldboard"));
    for (name, _) in std::env::vars_os() {
        if ["GOLDBOARD_", "AWS_"]
            .iter()
            .any(|ours| name.to_string_lossy().starts_with(ours))
        {
            command.env_remove(name);
        }
    }
    command
        .env_remove("DATABASE_URL")
        .env("NO_COLOR", "1")
        .env("NO_PROXY", "*");
    command
}

/// Every route of the server, a line each.
pub fn routes() -> String {
    String::from_utf8(binary().args(["admin", "routes"]).output().unwrap().stdout).unwrap()
}

pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

/// The setting that leads to a new PostgreSQL database.
pub fn new_database() -> (&'static str, String) {
    let server = std::env::var("GOLDBOARD_TEST_POSTGRES")
        .expect("GOLDBOARD_TEST_POSTGRES must be postgres://USER@HOST:PORT");
    let name = format!("goldboard_{:x}", getrandom::u64().unwrap());
    let mut admin = PgConnection::establish(&format!("{server}/postgres")).unwrap();
    admin
        .batch_execute(&format!("CREATE DATABASE {name}"))
        .unwrap();
    ("DATABASE_URL", format!("{server}/{name}"))
}

impl Site {
    /// On SQLite, unless `GOLDBOARD_TEST_ALL_ON_POSTGRES` is set.
    pub fn start(flags: &[&str]) -> Self {
        Self::on(
            std::env::var_os("GOLDBOARD_TEST_ALL_ON_POSTGRES").is_some(),
            flags,
        )
    }

    pub fn on(postgres: bool, flags: &[&str]) -> Self {
        let mut site = Self::unstarted(Vec::from_iter(postgres.then(new_database)));
        site.restart(flags);
        site
    }

    /// A machine with an empty folder, on which nothing runs yet.
    pub fn unstarted(env: Vec<(&'static str, String)>) -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            env,
            processes: Vec::new(),
            url: Arc::default(),
            greeting: String::new(),
        }
    }

    /// A site with one phase `p` on the demo's test task, and an administrator.
    pub fn with_phase(settings: &str) -> (Self, Person) {
        let site = Self::start(&[]);
        let admin = site.import("", settings);
        (site, admin)
    }

    /// The same on another task folder.
    pub fn with_task(task: &Path, settings: &str) -> (Self, Person) {
        let site = Self::start(&[]);
        let admin = site.import_task(task, settings);
        (site, admin)
    }

    pub fn import_task(&self, task: &Path, settings: &str) -> Person {
        let folder = self.write_competition("", settings);
        fs::remove_dir_all(folder.join("test")).unwrap();
        copy_folder(task, &folder.join("test"));
        self.admin(&["import", folder.to_str().unwrap()]);
        self.person_with("admin", &["--admin"])
    }

    pub fn url(&self) -> String {
        self.url.lock().unwrap().clone()
    }

    pub fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    /// Downloads the first edition of the phase `p` to a file, as for `goldboard verify`.
    pub fn save_bundle(&self, person: &Person) -> PathBuf {
        let bundle = person.get(&format!("{P}/editions/1/bundle")).expect(200);
        let path = self.folder.path().join("bundle.zip");
        fs::write(&path, bundle.bytes).unwrap();
        path
    }

    pub fn stored_files(&self) -> usize {
        ["files", "scratch"]
            .iter()
            .map(|folder| fs::read_dir(self.data().join(folder)).map_or(0, Iterator::count))
            .sum()
    }

    /// What its servers and workers have written to standard error.
    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap_or_default()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = binary();
        command
            .args(arguments)
            .arg("--data")
            .arg(self.data())
            .env("GOLDBOARD_PASSWORD", PASSWORD);
        command.envs(self.env.clone());
        command
    }

    /// Kills the site's processes without warning.
    pub fn kill(&mut self) {
        for mut process in self.processes.drain(..) {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    pub fn restart(&mut self, flags: &[&str]) {
        self.kill();
        let url = self.add_server(flags);
        *self.url.lock().unwrap() = url;
    }

    /// Starts another server on the same data, and returns its address.
    pub fn add_server(&mut self, flags: &[&str]) -> String {
        let line = self.spawn(&[&["serve", "--listen", "127.0.0.1:0"], flags].concat());
        line.rsplit(' ').next().unwrap().to_owned()
    }

    /// Returns the line with which the process says that it is ready.
    pub fn spawn(&mut self, arguments: &[&str]) -> String {
        let log = fs::File::options()
            .append(true)
            .create(true)
            .open(self.folder.path().join("log"));
        let mut process = self
            .command(arguments)
            .stdout(Stdio::piped())
            .stderr(log.unwrap())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap())
            .lines()
            .map(Result::unwrap);
        self.processes.push(process);
        self.greeting.clear();
        let ready = lines.find(|line| {
            self.greeting += &format!("{line}\n");
            line.starts_with("Goldboard is ")
        });
        ready.unwrap_or_else(|| panic!("the process ended before it was ready: {}", self.log()))
    }

    pub fn try_admin(&self, arguments: &[&str]) -> Output {
        self.command(&[&["admin"], arguments].concat())
            .output()
            .unwrap()
    }

    #[track_caller]
    pub fn admin(&self, arguments: &[&str]) -> String {
        let output = self.try_admin(arguments);
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// Writes the competition `c` with a track `t`, whose first phase is `p` on the task `test`.
    /// `top` goes at the top of its file, and `rest` after the phase's first keys.
    pub fn write_competition(&self, top: &str, rest: &str) -> PathBuf {
        let folder = self.folder.path().join("competition");
        for task in ["practice", "test"] {
            copy_folder(&demo_path(task), &folder.join(task));
        }
        let file = format!(
            "slug = 'c'\ntitle = 'Cup'\n{top}\n[[tracks]]\nslug = 't'\ntitle = 'Track'\n\
             [[tracks.phases]]\nslug = 'p'\ntask = 'test'\n{rest}\n"
        );
        fs::write(folder.join("competition.toml"), file).unwrap();
        folder
    }

    /// Imports that competition, and returns an administrator.
    pub fn import(&self, top: &str, rest: &str) -> Person {
        self.admin(&[
            "import",
            self.write_competition(top, rest).to_str().unwrap(),
        ]);
        self.person_with("admin", &["--admin"])
    }

    pub fn visitor(&self) -> Person {
        Person::new(Arc::clone(&self.url), String::new(), None)
    }

    pub fn person(&self, name: &str) -> Person {
        self.person_with(name, &[])
    }

    pub fn person_with(&self, name: &str, flags: &[&str]) -> Person {
        self.admin(&[&["add-user", &format!("{name}@example.org")], flags].concat());
        self.known_person(name)
    }

    /// Someone who has an account already.
    pub fn known_person(&self, name: &str) -> Person {
        let email = format!("{name}@example.org");
        let token = self.admin(&["token", &email]).trim().to_owned();
        Person::new(Arc::clone(&self.url), email, Some(token))
    }

    /// Someone who has accepted an invitation to the team of `member`.
    pub fn team_mate(&self, name: &str, member: &Person) -> Person {
        let person = self.person(name);
        let invitee = json!({"email": person.email, "as": "member"});
        let link = member
            .post(&format!("{C}/invitations"), invitee)
            .expect(201)
            .json()["link"]
            .take();
        let secret = link.as_str().unwrap().rsplit('/').next().unwrap();
        person
            .post(&format!("/api/v1/invitations/{secret}"), json!({}))
            .expect(201);
        person
    }

    /// Someone with a team of the same name in `c`.
    pub fn team(&self, name: &str) -> Person {
        let person = self.person(name);
        person
            .post(&format!("{C}/teams"), json!({"name": name}))
            .expect(201);
        person
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().filter(|line| !line.contains("INFO")).collect();
            eprintln!("{}", lines[lines.len().saturating_sub(8)..].join("\n"));
        }
    }
}

pub fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &target);
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}
