//! What all requests to other servers have in common.

use std::error::Error;
use std::net::IpAddr;
use std::time::Duration;

use reqwest::Url;
use reqwest::blocking::{Client, ClientBuilder};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// For requests to `url`. Those to this machine go through no proxy.
pub fn client_for(url: &Url, timeout: Duration) -> ClientBuilder {
    crate::tls::install();
    let builder = Client::builder()
        .user_agent(concat!("goldboard/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .timeout(timeout);
    if is_loopback(url) {
        builder.no_proxy()
    } else {
        builder
    }
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost"
        || host
            .parse()
            .is_ok_and(|address: IpAddr| address.is_loopback())
}

/// The innermost cause, which says what happened and names no address.
pub(super) fn cause(error: reqwest::Error) -> String {
    if error.is_timeout() {
        return "it did not answer in time".to_owned();
    }
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    causes.last().map_or(String::new(), ToString::to_string)
}
