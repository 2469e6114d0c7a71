//! The pages and the JSON API: two thin layers over the same services.

mod api;
pub mod archive;
mod http;
mod listener;
mod metrics;
mod pages;
mod view;

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use actix_web::{HttpServer, web};

pub use self::http::Peers;
use self::http::Route;
pub use self::metrics::serve_metrics;
use crate::service::App;

fn routes() -> Vec<Route> {
    pages::routes().into_iter().chain(api::routes()).collect()
}

/// Every route as `METHOD /path`.
pub fn route_names() -> Vec<String> {
    routes()
        .iter()
        .map(|route| format!("{} {}", route.method, route.path))
        .collect()
}

/// How long requests under way may take to finish, in seconds.
const DRAIN_SECONDS: u64 = 60;
/// How long a new connection has to send its request's headers.
const HEAD_PATIENCE: Duration = Duration::from_secs(20);
/// Longer than the 60 seconds of common load balancers, which must be the ones to close first.
const KEEP_ALIVE: Duration = Duration::from_secs(75);
/// A request has a thread while it waits for its turn, and the turns are what is bounded.
const THREADS_PER_CORE: usize = 512;

/// Serves until `stop` completes, and lets requests under way finish.
pub fn serve(
    app: Arc<App>,
    peers: Peers,
    listener: TcpListener,
    stop: impl Future<Output = ()> + Send + 'static,
) -> std::io::Result<()> {
    listener::prepare(&listener)?;
    let routes: Vec<Arc<Route>> = routes().into_iter().map(Arc::new).collect();
    let (app, peers) = (web::Data::from(app), web::Data::new(peers));
    let counting = peers.clone();
    let factory = move || {
        actix_web::App::new()
            .app_data(app.clone())
            .app_data(peers.clone())
            .configure(|config| http::mount(config, &routes))
    };
    actix_web::rt::System::new().block_on(async {
        HttpServer::new(factory)
            .on_connect(move |connection, data| counting.count(connection, data))
            .tcp_nodelay(true)
            .keep_alive(KEEP_ALIVE)
            .client_request_timeout(HEAD_PATIENCE)
            .worker_max_blocking_threads(THREADS_PER_CORE)
            .shutdown_signal(stop)
            .shutdown_timeout(DRAIN_SECONDS)
            .listen(listener)?
            .run()
            .await
    })
}
