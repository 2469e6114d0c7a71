//! The pages and the JSON API: two thin layers over the same services.

mod api;
mod http;
mod pages;
mod view;

use std::net::TcpListener;
use std::sync::Arc;

use actix_web::{HttpServer, web};

use self::http::Route;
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

/// Serves until the process is told to stop, and lets requests under way finish.
pub fn serve(app: Arc<App>, listener: TcpListener) -> std::io::Result<()> {
    let routes: Vec<Arc<Route>> = routes().into_iter().map(Arc::new).collect();
    let app = web::Data::from(app);
    let factory = move || {
        actix_web::App::new()
            .app_data(app.clone())
            .configure(|config| http::mount(config, &routes))
    };
    actix_web::rt::System::new().block_on(async {
        HttpServer::new(factory)
            .tcp_nodelay(true)
            .listen(listener)?
            .run()
            .await
    })
}
