//! A PostgreSQL server of a test's own, which it may stop.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use tempfile::TempDir;

use super::{ends_with, free_port};

pub struct Postgres {
    folder: TempDir,
    is_root: bool,
    port: u16,
}

impl Postgres {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let is_root = folder.path().metadata().unwrap().uid() == 0;
        if is_root {
            ends_with(0, Command::new("chown").arg("postgres").arg(folder.path()));
        }
        let server = Self {
            folder,
            is_root,
            port: free_port(),
        };
        ends_with(
            0,
            &mut server.control(&[
                "init",
                "-o",
                "--username postgres --auth trust --encoding UTF8 --no-sync",
            ]),
        );
        server.start();
        server
    }

    /// PostgreSQL refuses to run as root.
    fn control(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(if self.is_root { "runuser" } else { "env" });
        if self.is_root {
            command.args(["-u", "postgres", "--"]);
        }
        command
            .current_dir(self.folder.path())
            .args(["pg_ctl", "--pgdata", "data", "--wait"])
            .args(arguments);
        command
    }

    pub fn start(&self) {
        let options = format!(
            "-p {} -c listen_addresses=127.0.0.1 -c unix_socket_directories=",
            self.port
        );
        ends_with(
            0,
            &mut self.control(&["start", "--log", "log", "-o", &options]),
        );
    }

    /// As in a crash: the next start recovers from its log.
    pub fn stop(&self) {
        ends_with(0, &mut self.control(&["stop", "--mode", "immediate"]));
    }

    pub fn env(&self) -> (&'static str, String) {
        (
            "DATABASE_URL",
            format!(
                "postgres://postgres:{}@127.0.0.1:{}/postgres",
                Self::PASSWORD,
                self.port
            ),
        )
    }

    pub const PASSWORD: &str = "database-password";
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _ = self.control(&["stop", "--mode", "immediate"]).output();
    }
}
