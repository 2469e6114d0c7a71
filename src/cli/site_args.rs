//! The flags that say where a site keeps its data and how it sends mail.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context as _;

use super::judge_args::JudgesFile;
use super::limits::{LimitArgs, SiteLimitArgs};
use super::program_args::ProgramArgs;
use super::terminal;
use crate::service::operation::backup;
use crate::service::{self, App, Config};
use crate::worker::Mailer;

#[derive(clap::Args)]
pub(super) struct SiteArgs {
    /// Folder for stored files and, without PostgreSQL, the database
    #[arg(
        long,
        env = "GOLDBOARD_DATA",
        value_name = "DIR",
        default_value = "goldboard-data"
    )]
    data: PathBuf,

    /// A postgres:// URL, to use PostgreSQL in place of SQLite
    #[arg(long, env = "DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,

    /// s3://NAME or s3://NAME/PREFIX, to keep files in a bucket that the AWS_ variables lead to
    #[arg(long, env = "GOLDBOARD_BUCKET", value_name = "URL")]
    bucket: Option<String>,

    #[command(flatten)]
    limits: LimitArgs,

    #[command(flatten)]
    site_limits: SiteLimitArgs,

    #[command(flatten)]
    judges: JudgesFile,

    /// Let tasks run their organizers' own scoring programs, in a sandbox
    #[arg(
        long,
        env = "GOLDBOARD_ALLOW_PROGRAMS",
        help_heading = "Organizers' programs"
    )]
    allow_programs: bool,

    #[command(flatten)]
    programs: ProgramArgs,
}

#[derive(clap::Args)]
pub(super) struct MailArgs {
    /// Mail server, such as smtps://user:password@host; without one, links are passed on by hand
    #[arg(
        long,
        env = "GOLDBOARD_SMTP_URL",
        value_name = "URL",
        hide_env_values = true,
        requires = "mail_from"
    )]
    smtp_url: Option<String>,

    /// Sender of the site's mail, such as "Goldboard <board@example.org>"
    #[arg(long, env = "GOLDBOARD_MAIL_FROM", value_name = "ADDRESS")]
    mail_from: Option<String>,
}

impl SiteArgs {
    pub(super) fn config(self) -> anyhow::Result<Config> {
        let programs = self.allow_programs.then(|| {
            let private = [self.data.clone()]
                .into_iter()
                .chain(self.judges.judges.clone());
            let programs =
                self.programs
                    .programs(self.data.join("packages"), private.collect(), true)?;
            programs.require_sandbox().map(|()| programs)
        });
        Ok(Config {
            programs: programs.transpose()?,
            judges: self.judges.load()?,
            data: self.data,
            database_url: self.database_url,
            bucket: self.bucket,
            public_url: String::new(),
            sends_mail: false,
            limits: self.limits.limits(),
            budget: self.site_limits.budget(),
            storage: self.site_limits.storage(),
        })
    }

    pub(super) fn open(self, public_url: String, sends_mail: bool) -> anyhow::Result<Arc<App>> {
        App::open(Config {
            public_url,
            sends_mail,
            ..self.config()?
        })
    }

    /// For commands to which a new, empty site would be a mistake.
    pub(super) fn open_existing(self) -> anyhow::Result<Arc<App>> {
        let config = self.config()?;
        backup::require_site(&config)?;
        App::open(config)
    }
}

impl MailArgs {
    pub(super) fn mailer(&self) -> anyhow::Result<Option<Mailer>> {
        let configured = self.smtp_url.as_ref().zip(self.mail_from.as_ref());
        configured
            .map(|(url, from)| Mailer::new(url, from))
            .transpose()
            .context("cannot set up mail")
    }
}

/// Prints the problems of files that a service refused, and leaves its message as the error.
pub(super) fn explained(error: service::Error) -> anyhow::Error {
    if let service::Error::BadFiles { problems, .. } = &error {
        terminal::print_problems(problems);
    }
    error.into()
}
