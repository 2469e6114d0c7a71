//! The flags that say where a site keeps its data, how it sends mail and where people sign in.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context as _;

use super::judge_args::JudgesFile;
use super::limits::{LimitArgs, SiteLimitArgs};
use super::program_args::ProgramArgs;
use super::terminal;
use crate::service::accounts::provider::Provider;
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

#[derive(clap::Args)]
#[command(next_help_heading = "Signing in through OpenID Connect")]
pub(super) struct ProviderArgs {
    /// The provider's address, such as https://orcid.org
    #[arg(
        long,
        env = "GOLDBOARD_OIDC_ISSUER",
        value_name = "URL",
        requires = "oidc_client_id"
    )]
    oidc_issuer: Option<String>,

    /// The id under which this site is registered there
    #[arg(
        long,
        env = "GOLDBOARD_OIDC_CLIENT_ID",
        value_name = "ID",
        requires = "oidc_issuer"
    )]
    oidc_client_id: Option<String>,

    /// Its secret. Prefer the variable, which other users of the machine cannot see
    #[arg(
        long,
        env = "GOLDBOARD_OIDC_CLIENT_SECRET",
        value_name = "SECRET",
        hide_env_values = true
    )]
    oidc_client_secret: Option<String>,

    /// What pages call the provider [default: ORCID, or else its host]
    #[arg(long, env = "GOLDBOARD_OIDC_NAME", value_name = "NAME")]
    oidc_name: Option<String>,
}

impl ProviderArgs {
    pub(super) fn provider(self) -> anyhow::Result<Option<Provider>> {
        let configured = self.oidc_issuer.zip(self.oidc_client_id);
        let provider = configured.map(|(issuer, id)| {
            Provider::new(&issuer, id, self.oidc_client_secret, self.oidc_name)
        });
        provider.transpose().context("cannot set up OpenID Connect")
    }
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
            provider: None,
            limits: self.limits.limits(),
            budget: self.site_limits.budget(),
            storage: self.site_limits.storage(),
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
