//! `/metrics`, on an address of its own so that the site's proxy never exposes it.

use std::net::TcpListener;
use std::sync::Arc;

use actix_web::error::ErrorInternalServerError;
use actix_web::{HttpResponse, HttpServer, web};

use crate::service::App;
use crate::service::operation::metrics;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Serves in the background for as long as the process lives.
pub fn serve_metrics(app: Arc<App>, listener: TcpListener) -> std::io::Result<()> {
    let app = web::Data::from(app);
    let factory = move || {
        actix_web::App::new()
            .app_data(app.clone())
            .route("/metrics", web::get().to(report))
    };
    let serve = move || {
        actix_web::rt::System::new().block_on(async {
            HttpServer::new(factory)
                .workers(1)
                .disable_signals()
                .listen(listener)?
                .run()
                .await
        })
    };
    std::thread::Builder::new()
        .name("metrics".into())
        .spawn(serve)
        .map(drop)
}

async fn report(app: web::Data<App>) -> actix_web::Result<HttpResponse> {
    let report = web::block(move || metrics::report(&app)).await?;
    Ok(HttpResponse::Ok()
        .content_type(OPEN_METRICS)
        .body(report.map_err(ErrorInternalServerError)?))
}
