//! From actix's request to a handler's reply.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use actix_web::http::header::{self, HeaderName};
use actix_web::http::{ConnectionType, Method, StatusCode, Uri};
use actix_web::web::{self, Data, Payload, ServiceConfig};
use actix_web::{HttpRequest, HttpResponse};
use anyhow::anyhow;
use tracing::{Instrument, Span};

use super::{Change, Fields, Peers, Reply, Request, Route, body, browser, failure, repeats};
use crate::domain::revision::Revision;
use crate::service::accounts::{Secret, User, sessions};
use crate::service::{App, Context, Error, Result, clock};

/// Sent by the upload script, which wants to be told of a redirect, not to follow it.
const SCRIPTED: &str = "x-goldboard-script";
const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

pub fn mount(config: &mut ServiceConfig, routes: &[Arc<Route>]) {
    let serve = |route: Arc<Route>| {
        move |app, peers, http, payload| observe(Arc::clone(&route), app, peers, http, payload)
    };
    let mut by_path = BTreeMap::<&str, Vec<&Arc<Route>>>::new();
    for route in routes {
        by_path.entry(&route.path).or_default().push(route);
    }
    // Of two patterns that fit an address, the one with a fixed word must be tried first.
    for (path, routes) in by_path {
        let mut resource = web::resource(path);
        // A refused form leaves its own address in the bar, where it must open as a page.
        let form_page = routes.iter().find_map(|route| route.form_page);
        let form_page =
            form_page.filter(|_| routes.iter().all(|route| route.method != Method::GET));
        let form_page = form_page.map(|page| Arc::new(Route::get(path, page)));
        let mut allowed = Vec::new();
        for route in routes.into_iter().chain(&form_page) {
            let head = (route.method == Method::GET).then_some(Method::HEAD);
            for method in head.into_iter().chain([route.method.clone()]) {
                allowed.push(method.to_string());
                resource = resource.route(web::method(method).to(serve(Arc::clone(route))));
            }
        }
        allowed.sort();
        let allowed = allowed.join(", ");
        let wrong_method = Route::new(Method::GET, "", move |request| {
            let message = format!("This address takes only these kinds of request: {allowed}.");
            let reply = failure::reply(request, Error::refused("wrong-method", message), None);
            Ok(reply.header(header::ALLOW, &allowed))
        });
        config.service(resource.default_service(web::to(serve(Arc::new(wrong_method)))));
    }
    let not_found = Route::new(Method::GET, "", |_| Err(Error::NotFound("page")));
    config.default_service(web::to(serve(Arc::new(not_found))));
}

/// Gives a request its id, its line in the log and its place in the metrics. They name the route's
/// pattern, since a path can hold a secret.
async fn observe(
    route: Arc<Route>,
    app: Data<App>,
    peers: Data<Peers>,
    http: HttpRequest,
    payload: Payload,
) -> actix_web::Result<HttpResponse> {
    let (start, name) = (Instant::now(), format!("{} {}", route.method, route.path));
    let id = format!("{:016x}", getrandom::u64().unwrap_or_default());
    let span = tracing::error_span!("request", id, route = name);
    let answering = dispatch(route, &app, &peers, &http, payload);
    let reply = answering.instrument(span.clone()).await?;
    let (status, took) = (reply.status.as_u16(), start.elapsed());
    // Reading is most of the traffic, and changes nothing.
    match http.method() == Method::GET && status < 500 {
        true => tracing::debug!(parent: &span, status, ms = took.as_millis() as u64, "answered"),
        false => tracing::info!(parent: &span, status, ms = took.as_millis() as u64, "answered"),
    }
    app.metrics.request_ended(name, status, took);
    let mut response = reply.header(REQUEST_ID, id).into_response(&app);
    if peers.admit(&http).is_err() || status == StatusCode::REQUEST_TIMEOUT {
        response
            .head_mut()
            .set_connection_type(ConnectionType::Close);
    }
    Ok(response)
}

/// Runs `work` on a thread that may block, as part of the same request in the log.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> actix_web::Result<T> {
    let span = Span::current();
    Ok(web::block(move || span.in_scope(work)).await?)
}

async fn dispatch(
    route: Arc<Route>,
    app: &Data<App>,
    peers: &Peers,
    http: &HttpRequest,
    payload: Payload,
) -> actix_web::Result<Reply> {
    let cookie = browser::session(http);
    let session = cookie
        .clone()
        .map_or_else(Secret::generate, Ok)
        .map_err(actix_web::error::ErrorInternalServerError)?;
    let mut request = Request::from_head(app, http, peers.client(http), session);
    let credential = if request.is_api {
        bearer(http)
    } else {
        cookie.clone()
    };

    let (mut outcome, mut place) = (peers.admit(http), None);
    if let Some(upload) = route.upload.filter(|_| outcome.is_ok()) {
        let credential = credential.clone();
        let admitted;
        (request, admitted) = blocking(move || {
            let admitted = request
                .identify(credential.as_ref())
                .and_then(|()| (upload.guard)(&request))
                .and_then(|()| request.cx.admit_upload());
            (request, admitted)
        })
        .await?;
        outcome = admitted.map(|admitted| place = Some(admitted));
        outcome = outcome.and_then(|()| body::check_length(http, &request, upload.most_files));
        match outcome {
            Ok(()) => {
                outcome = body::read_multipart(http, payload, &mut request, upload.most_files).await
            }
            Err(_) => body::discard(http, payload).await,
        }
    } else if route.method != Method::GET && outcome.is_ok() {
        let (mut cx, is_api, credential) = (request.cx.clone(), request.is_api, credential.clone());
        let admit = move || {
            cx.user = user_of(&cx, credential.as_ref(), is_api)?;
            cx.admit_upload()
        };
        let admit = async || {
            let admitted = blocking(admit).await.map_err(|error| anyhow!("{error}"))?;
            admitted.map(|admitted| place = Some(admitted))
        };
        outcome = body::read_small(payload, admit)
            .await
            .map(|body| request.take_body(body));
    }
    request.cx.now = clock();

    // From here on the handler runs to its end even if the client goes away.
    let is_new = cookie.is_none();
    let mut reply = blocking(move || {
        let _place = place;
        answer(&route, request, credential.as_ref(), outcome, is_new)
    })
    .await?;
    if reply.status == StatusCode::SEE_OTHER && http.headers().contains_key(SCRIPTED) {
        reply.status = StatusCode::NO_CONTENT;
    }
    Ok(reply)
}

fn answer(
    route: &Route,
    mut request: Request,
    credential: Option<&Secret>,
    received: Result<()>,
    is_new: bool,
) -> Reply {
    // An upload that was turned away during an outage has no need to wait for the database again.
    let identified = match &received {
        Err(Error::Internal(_)) => Ok(()),
        _ => request.identify(credential),
    };
    let handled = identified.and(received).and_then(|()| {
        if request.params.values().any(|value| value.contains('\0')) {
            return Err(Error::NotFound("page"));
        }
        if route.method != Method::GET && !request.is_api {
            request.cx.revision = request.form.optional("revision").map(Revision);
            return repeats::once(&mut request, !is_new, &route.handler);
        }
        (route.handler)(&mut request).or_else(|error| match error {
            Error::NotFound(_) if !request.is_api => {
                repeats::after_used_link(&request).ok_or(error)
            }
            _ => Err(error),
        })
    });
    let mut reply =
        handled.unwrap_or_else(|error| failure::reply(&mut request, error, route.form_page));
    if reply.is_page() && is_new {
        reply = reply.or_change(Change::Session(Some(request.session)));
    }
    if reply.is_page() && request.notice.is_some() {
        reply = reply.or_change(Change::Notice(None));
    }
    reply.spooled(&request.cx.app)
}

fn referrer(http: &HttpRequest) -> Option<String> {
    let address: Uri = http
        .headers()
        .get(header::REFERER)?
        .to_str()
        .ok()?
        .parse()
        .ok()?;
    Some(address.path().to_owned())
}

fn if_match(http: &HttpRequest) -> Option<Revision> {
    let value = String::from_utf8_lossy(http.headers().get(header::IF_MATCH)?.as_bytes());
    // A proxy that compresses an answer marks its ETag as weak.
    let tag = value.trim().trim_start_matches("W/").trim_matches('"');
    (tag != "*").then(|| Revision(tag.to_owned()))
}

/// A header that is there but malformed counts as a wrong token, not as none.
fn bearer(http: &HttpRequest) -> Option<Secret> {
    let value = http
        .headers()
        .get(header::AUTHORIZATION)?
        .to_str()
        .unwrap_or_default();
    let token = value
        .split_once(' ')
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    Some(Secret(
        token.map_or("", |(_, token)| token.trim()).to_owned(),
    ))
}

fn user_of(cx: &Context, credential: Option<&Secret>, is_api: bool) -> Result<Option<User>> {
    match credential {
        Some(token) if is_api => sessions::api_user(cx, token).map(Some),
        Some(session) => sessions::session_user(cx, session),
        None => Ok(None),
    }
}

impl Request {
    fn from_head(app: &Data<App>, http: &HttpRequest, client: String, session: Secret) -> Self {
        // Told by the matched route, not the path as sent, which may be percent-encoded.
        let is_api = http
            .match_pattern()
            .as_deref()
            .unwrap_or(http.path())
            .starts_with("/api/");
        let names = http.match_info().iter().map(|(name, _)| name.to_owned());
        let decoded: Vec<String> = http.match_info().load().unwrap_or_default();
        let preview = browser::preview(http).filter(|_| !is_api);
        let cx = Context {
            preview,
            revision: if_match(http),
            has_hung_up: super::peers::hang_up_of(http),
            ..Context::anonymous(app.clone().into_inner(), client)
        };
        Self {
            is_api,
            is_get: http.method() == Method::GET,
            referrer: referrer(http).unwrap_or_default(),
            params: names.zip(decoded).collect(),
            idempotency_key: http
                .headers()
                .get("idempotency-key")
                .map(|key| String::from_utf8_lossy(key.as_bytes()).into_owned()),
            notice: browser::notice(http),
            ..Self::bare(cx, http.path(), http.query_string(), session)
        }
    }

    fn take_body(&mut self, body: Vec<u8>) {
        if self.is_api {
            self.json = body
        } else {
            self.form = Fields::parse(&body)
        }
    }

    fn identify(&mut self, credential: Option<&Secret>) -> Result<()> {
        self.cx.user = user_of(&self.cx, credential, self.is_api)?;
        Ok(())
    }
}
