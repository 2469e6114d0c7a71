//! `goldboard serve` and `goldboard worker`.

use std::io::IsTerminal;
use std::net::{SocketAddr, TcpListener};
use std::process::ExitCode;

use anyhow::Context as _;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::site_args::{MailArgs, SiteArgs, explained};
use super::terminal;
use crate::service::accounts::sessions;
use crate::service::gold::switching;
use crate::service::{Context, demo};
use crate::web;
use crate::worker::Workers;

/// Run the site
#[derive(clap::Args)]
pub(super) struct ServeArgs {
    /// Address and port to listen on
    #[arg(
        long,
        env = "GOLDBOARD_LISTEN",
        value_name = "ADDR",
        default_value = "127.0.0.1:8080"
    )]
    listen: String,

    /// Load a demo competition, and print sign-ins for it
    #[arg(long)]
    demo: bool,

    /// The site's address in links and mail, such as https://board.example.org [default: the listening address]
    #[arg(long, env = "GOLDBOARD_PUBLIC_URL", value_name = "URL", value_parser = site_address)]
    public_url: Option<String>,

    #[command(flatten)]
    worker: WorkerArgs,
}

/// Score queued runs and send mail, without serving pages
#[derive(clap::Args)]
pub(super) struct WorkerArgs {
    /// Threads that score runs; 0 leaves scoring to other processes [default: one per core, at least 2]
    #[arg(long, env = "GOLDBOARD_WORKERS", value_name = "COUNT")]
    workers: Option<usize>,

    #[command(flatten)]
    mail: MailArgs,

    #[command(flatten)]
    site: SiteArgs,
}

fn site_address(text: &str) -> Result<String, &'static str> {
    let url = reqwest::Url::parse(text)
        .ok()
        .filter(|url| ["http", "https"].contains(&url.scheme()) && url.path() == "/");
    url.map(|url| url.origin().ascii_serialization())
        .ok_or("expected an address with no path, such as https://board.example.org")
}

fn scorers(asked: Option<usize>) -> usize {
    asked.unwrap_or_else(|| {
        std::thread::available_parallelism().map_or(2, |cores| cores.get().max(2))
    })
}

fn start_logging() {
    let stderr = std::io::stderr;
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(stderr)
        .with_ansi(stderr().is_terminal())
        .with_target(false);
    let wanted = Targets::new()
        .with_target("goldboard", Level::INFO)
        .with_default(Level::WARN);
    tracing_subscriber::registry()
        .with(lines)
        .with(wanted)
        .init();
}

pub(super) fn serve(args: ServeArgs) -> anyhow::Result<ExitCode> {
    start_logging();
    let listener = TcpListener::bind(&args.listen).with_context(|| {
        format!(
            "cannot listen on {}; choose another address with --listen",
            args.listen
        )
    })?;
    let address = listener.local_addr()?;
    let public_url = args.public_url.unwrap_or_else(|| local_url(address));
    let mailer = args.worker.mail.mailer()?;
    let app = args
        .worker
        .site
        .open(public_url.clone(), mailer.is_some())?;

    let cx = Context::operator(app.clone());
    switching::follow_scorer(&cx)?;
    let mut greeting = String::new();
    if args.demo {
        greeting +=
            &format!("The demo is at {public_url}/c/demo. Its sign-ins are new at each start:\n");
        for sign_in in demo::load(&cx).map_err(explained)? {
            greeting += &format!(
                "  {:<12} {:<26} password {}\n",
                sign_in.role, sign_in.email, sign_in.password
            );
        }
        greeting += "\n";
    }
    if let Some(link) = sessions::issue_setup_link(&cx)? {
        greeting += &format!(
            "This site has no administrator yet. To become it, open this one-time link:\n  {link}\n\n"
        );
    }
    let workers = Workers::start(&app, scorers(args.worker.workers), mailer)?;
    terminal::print(&format!(
        "{greeting}Goldboard is listening on http://{address}\n"
    ))?;

    let served = web::serve(app, listener);
    workers.stop();
    served.context("the server stopped")?;
    Ok(ExitCode::SUCCESS)
}

/// No browser can open the address that means "every interface".
fn local_url(address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        format!("http://localhost:{}", address.port())
    } else {
        format!("http://{address}")
    }
}

pub(super) fn work(args: WorkerArgs) -> anyhow::Result<ExitCode> {
    start_logging();
    let mailer = args.mail.mailer()?;
    let app = args.site.open(String::new(), false)?;
    let workers = Workers::start(&app, scorers(args.workers), mailer)?;
    terminal::print("Goldboard is waiting for jobs\n")?;
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(told_to_stop())?;
    workers.stop();
    Ok(ExitCode::SUCCESS)
}

#[cfg(unix)]
async fn told_to_stop() -> std::io::Result<()> {
    let mut terminated = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    tokio::select! {
        interrupted = tokio::signal::ctrl_c() => interrupted,
        _ = terminated.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
async fn told_to_stop() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}
