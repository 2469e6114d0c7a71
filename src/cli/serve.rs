//! `goldboard serve` and `goldboard worker`.

use std::net::{IpAddr, SocketAddr, TcpListener};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context as _;
use ipnet::IpNet;

use super::logging::LogArgs;
use super::site_args::{MailArgs, ProviderArgs, SiteArgs, explained};
use super::{signals, terminal};
use crate::service::accounts::sessions;
use crate::service::capacity::cores;
use crate::service::gold::upgrading;
use crate::service::operation::{backup, upkeep};
use crate::service::secrecy::upgrade;
use crate::service::{App, Config, Context, demo, emails};
use crate::web::{self, Peers};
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

    /// Addresses or networks of proxies whose X-Forwarded-For is believed, with commas
    #[arg(long, env = "GOLDBOARD_TRUSTED_PROXIES", value_name = "LIST", value_delimiter = ',', value_parser = network)]
    trusted_proxies: Vec<IpNet>,

    /// Connections that one network address, other than a trusted proxy, may hold at once
    #[arg(long, env = "GOLDBOARD_CONNECTIONS_PER_ADDRESS", value_name = "COUNT", default_value_t = 512, value_parser = clap::value_parser!(u32).range(1..))]
    connections_per_address: u32,

    #[command(flatten)]
    worker: WorkerArgs,

    #[command(flatten)]
    provider: ProviderArgs,
}

/// Score queued runs and send mail, without serving pages
#[derive(clap::Args)]
pub(super) struct WorkerArgs {
    /// Threads that score runs; 0 leaves scoring to other processes [default: one per core, at least 2]
    #[arg(long, env = "GOLDBOARD_WORKERS", value_name = "COUNT")]
    workers: Option<usize>,

    /// A private address and port on which to serve /metrics for Prometheus [default: none]
    #[arg(long, env = "GOLDBOARD_METRICS_LISTEN", value_name = "ADDR")]
    metrics_listen: Option<String>,

    #[command(flatten)]
    log: LogArgs,

    #[command(flatten)]
    mail: MailArgs,

    #[command(flatten)]
    site: SiteArgs,
}

pub(super) fn site_address(text: &str) -> Result<String, &'static str> {
    let url = reqwest::Url::parse(text)
        .ok()
        .filter(|url| ["http", "https"].contains(&url.scheme()) && url.path() == "/");
    url.map(|url| url.origin().ascii_serialization())
        .ok_or("expected an address with no path, such as https://board.example.org")
}

fn network(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    text.parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        .map_err(|_| "expected an address or a network, such as 127.0.0.1 or 10.0.0.0/8")
}

fn listen(address: &str, flag: &str) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address)
        .with_context(|| format!("cannot listen on {address}; choose another address with {flag}"))
}

/// Checks the site's files, and starts its metrics if they are asked for.
fn prepare(app: &Arc<App>, metrics_listen: Option<&str>) -> anyhow::Result<()> {
    upkeep::require_own_files(app)?;
    if let Some(address) = metrics_listen {
        let listener = listen(address, "--metrics-listen")?;
        terminal::print(&format!(
            "Metrics are at http://{}/metrics\n",
            listener.local_addr()?
        ))?;
        web::serve_metrics(Arc::clone(app), listener)?;
    }
    Ok(())
}

pub(super) fn serve(args: ServeArgs) -> anyhow::Result<ExitCode> {
    args.worker.log.start();
    let listener = listen(&args.listen, "--listen")?;
    let address = listener.local_addr()?;
    let public_url = args.public_url.unwrap_or_else(|| local_url(address));
    let mailer = args.worker.mail.mailer()?;
    let app = App::open(Config {
        public_url: public_url.clone(),
        sends_mail: mailer.is_some(),
        provider: args.provider.provider()?,
        ..args.worker.site.config()?
    })?;

    prepare(&app, args.worker.metrics_listen.as_deref())?;
    let cx = Context::operator(app.clone());
    emails::tell_workers(&cx)?;
    upgrade::run(&cx)?;
    upgrading::follow_scorer(&cx)?;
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
    let stop = signals::told_to_stop()?;
    let workers = Workers::start(&app, args.worker.workers.unwrap_or_else(cores), mailer)?;
    terminal::print(&format!(
        "{greeting}Goldboard is listening on http://{address}\n"
    ))?;

    let peers = Peers::new(args.trusted_proxies, args.connections_per_address as usize);
    let served = web::serve(app, peers, listener, async { drop(stop.await) });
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
    args.log.start();
    let mailer = args.mail.mailer()?;
    let config = args.site.config()?;
    if let Err(error) = backup::require_site(&config) {
        tracing::warn!("starting a new site: {error}");
    }
    let app = App::open(config)?;
    prepare(&app, args.metrics_listen.as_deref())?;
    let stop = signals::told_to_stop()?;
    let workers = Workers::start(&app, args.workers.unwrap_or_else(cores), mailer)?;
    terminal::print("Goldboard is waiting for jobs\n")?;
    stop.blocking_recv()?;
    workers.stop();
    Ok(ExitCode::SUCCESS)
}
