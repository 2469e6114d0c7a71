//! A real SMTP server on loopback: aiosmtpd, delivering into a Maildir.

use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::{eventually, free_port};

pub struct Smtp {
    process: Child,
    folder: TempDir,
    url: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mail {
    pub to: String,
    pub subject: String,
    pub body: String,
}

impl Smtp {
    pub fn start() -> Self {
        let (folder, address) = (
            tempfile::tempdir().unwrap(),
            format!("127.0.0.1:{}", free_port()),
        );
        let mut command = Command::new("aiosmtpd");
        command
            .args(["-n", "-l", &address, "-c", "aiosmtpd.handlers.Mailbox"])
            .arg(folder.path().join("box"));
        let process = command
            .stdout(Stdio::null())
            .spawn()
            .expect("aiosmtpd must be on the PATH");
        let smtp = Self {
            process,
            folder,
            url: format!("smtp://{address}"),
        };
        eventually("the SMTP server", || {
            std::net::TcpStream::connect(&address).ok()
        });
        smtp
    }

    pub fn flags(&self) -> [&str; 4] {
        [
            "--smtp-url",
            &self.url,
            "--mail-from",
            "Goldboard <board@example.org>",
        ]
    }

    /// Everything delivered, sorted, once there are at least `count` messages.
    pub fn wait_for(&self, count: usize) -> Vec<Mail> {
        eventually("mail", || {
            let files = std::fs::read_dir(self.folder.path().join("box/new")).ok()?;
            let mut all: Vec<_> = files
                .map(|file| parse(&std::fs::read(file.unwrap().path()).unwrap()))
                .collect();
            all.sort();
            (all.len() >= count).then_some(all)
        })
    }

    pub fn wait_for_one(&self, to: &str, subject: &str) -> Mail {
        eventually(subject, || {
            self.wait_for(1)
                .into_iter()
                .find(|mail| mail.to == to && mail.subject.contains(subject))
        })
    }
}

fn parse(bytes: &[u8]) -> Mail {
    let message = mail_parser::MessageParser::default().parse(bytes).unwrap();
    assert_eq!(
        message.header_raw("MIME-Version").map(str::trim),
        Some("1.0")
    );
    Mail {
        to: message.header_raw("X-RcptTo").unwrap().trim().to_owned(),
        subject: message.subject().unwrap().to_owned(),
        body: message.body_text(0).unwrap().into_owned(),
    }
}

impl Mail {
    /// The path of its first link.
    pub fn link(&self) -> String {
        let link = self
            .body
            .split_whitespace()
            .find(|word| word.starts_with("http"))
            .unwrap();
        format!("/{}", link.splitn(4, '/').nth(3).unwrap())
    }
}

impl Drop for Smtp {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}
