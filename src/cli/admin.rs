//! `goldboard admin`. These work on the data directly, also while the server runs.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, ensure};

use super::site_args::{SiteArgs, explained};
use super::{archive, terminal, upkeep};
use crate::domain::labels::{MAX_ROWS, Selection};
use crate::service::accounts::NewAccount;
use crate::service::accounts::admin::{self, Roles};
use crate::service::operation::upkeep::require_own_files;
use crate::service::transfer::import;
use crate::service::{App, Context, Error};
use crate::web;

/// Administer a site from its own machine
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Create an account; the password comes from GOLDBOARD_PASSWORD, or else a prompt
    AddUser {
        email: String,
        /// Make it a site administrator
        #[arg(long)]
        admin: bool,
        /// Let it create competitions
        #[arg(long)]
        may_create: bool,
        /// The person's name [default: the address up to the @]
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        site: SiteArgs,
    },
    /// Give an account a new password, from GOLDBOARD_PASSWORD or else a prompt
    SetPassword {
        email: String,
        #[command(flatten)]
        site: SiteArgs,
    },
    /// Print a new API token for an account
    Token {
        email: String,
        #[command(flatten)]
        site: SiteArgs,
    },
    /// Create a competition from a folder that holds a competition.toml
    Import {
        /// A competition folder or a Codabench bundle, zipped or not
        #[arg(value_name = "COMPETITION")]
        folder: PathBuf,
        /// The account to make its organizer [default: none; administrators organize everything]
        #[arg(long, value_name = "EMAIL")]
        organizer: Option<String>,
        #[command(flatten)]
        site: SiteArgs,
    },
    /// Write a static copy of what the public sees of a competition
    Archive(archive::Args),
    /// Verify the hash of every stored file; the exit status is 1 if one is missing or damaged
    Check {
        #[command(flatten)]
        site: SiteArgs,
    },
    /// Set unused files aside, and delete those set aside earlier, as a server does every hour
    Sweep {
        /// Leave younger files alone. It must be longer than any upload under way
        #[arg(long, default_value_t = 24)]
        hours: u32,
        #[command(flatten)]
        site: SiteArgs,
    },
    /// List the server's routes, for the test that walks them all
    #[command(hide = true)]
    Routes,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    match args.command {
        Command::AddUser {
            email,
            admin,
            may_create,
            name,
            site,
        } => {
            let name =
                name.unwrap_or_else(|| email.split('@').next().unwrap_or_default().to_owned());
            let account = NewAccount {
                email,
                name,
                password: password()?,
            };
            let user = admin::add_user(
                &operator(site)?,
                &account,
                Roles {
                    is_admin: admin,
                    may_create,
                },
            )?;
            terminal::print(&format!(
                "Added {}{}\n",
                user.email,
                if admin { " as an administrator" } else { "" }
            ))?;
        }
        Command::SetPassword { email, site } => {
            let cx = Context::operator(site.open_existing()?);
            let user =
                admin::user_by_email(&cx, &email).map_err(|error| no_account(error, &email))?;
            admin::set_password(&cx, user.id, &password()?)?;
            terminal::print(&format!("Changed the password of {}\n", user.email))?;
        }
        Command::Token { email, site } => {
            let token = admin::issue_api_token(&Context::operator(site.open_existing()?), &email)
                .map_err(|error| no_account(error, &email))?;
            terminal::print(&format!("{}\n", token.0))?;
        }
        Command::Import {
            folder,
            organizer,
            site,
        } => {
            let mut cx = operator(site)?;
            if let Some(email) = organizer {
                cx.user = Some(
                    admin::user_by_email(&cx, &email).map_err(|error| no_account(error, &email))?,
                );
            }
            let imported = import::from_path(&cx, &folder).map_err(explained);
            report(&imported.with_context(|| format!("cannot import {}", folder.display()))?)?;
        }
        Command::Archive(args) => archive::run(args)?,
        Command::Check { site } => return upkeep::check(site),
        Command::Sweep { hours, site } => return upkeep::sweep(site, hours),
        Command::Routes => terminal::print(&(web::route_names().join("\n") + "\n"))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn operator(site: SiteArgs) -> anyhow::Result<Context> {
    let app = App::open(site.config()?)?;
    require_own_files(&app)?;
    Ok(Context::operator(app))
}

fn no_account(error: Error, email: &str) -> anyhow::Error {
    match error {
        Error::NotFound(_) => {
            anyhow::anyhow!(
                "{email} has no account here; check --data, or run `goldboard admin add-user`"
            )
        }
        other => other.into(),
    }
}

fn password() -> anyhow::Result<String> {
    if let Ok(password) = std::env::var("GOLDBOARD_PASSWORD") {
        return Ok(password);
    }
    let ask = |prompt| {
        rpassword::prompt_password(prompt)
            .context("cannot ask for a password; set GOLDBOARD_PASSWORD")
    };
    let password = ask("Password: ")?;
    ensure!(
        password == ask("The same again: ")?,
        "the two passwords differ"
    );
    Ok(password)
}

fn report(imported: &import::Imported) -> anyhow::Result<()> {
    for (gold_set, summary) in &imported.summaries {
        terminal::print_problems(&summary.problems);
        let counts = [
            ("released documents", summary.released_documents),
            ("scored documents", summary.scored_documents),
            ("gold items", summary.gold_items),
        ];
        let counts: Vec<_> = counts
            .into_iter()
            .filter_map(|(what, count)| Some(format!("{} {what}", count?)))
            .collect();
        let counts = Some(counts.join(", ")).filter(|it| !it.is_empty());
        terminal::print(&format!(
            "Gold set {gold_set}: {}\n",
            counts.as_deref().unwrap_or("loaded")
        ))?;
        let labels = Selection::new(&summary.labels, MAX_ROWS, |(_, count)| Some(*count));
        for (label, count) in &labels.shown {
            terminal::print(&format!(
                "  {count:>8}  {}\n",
                crate::scoring::printable(label)
            ))?;
        }
        if let Some(note) = labels.note() {
            terminal::print(&format!("  {note}\n"))?;
        }
    }
    for note in &imported.notes {
        terminal::eprint(&format!("note: {}\n", crate::scoring::printable(note)));
    }
    for warning in &imported.warnings {
        terminal::eprint(&format!("warning: {warning}\n"));
    }
    terminal::print(&format!(
        "Imported /c/{}{}\n",
        imported.slug,
        if imported.draft {
            " as a hidden draft"
        } else {
            ""
        }
    ))
}
