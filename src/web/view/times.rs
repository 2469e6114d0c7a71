//! Times on a page.

use askama::Template;
use askama::filters::HtmlSafe;

use crate::domain::timestamp::{Timestamp, Zone};

/// A time in UTC. The script adds the reader's own as a tooltip.
#[derive(Template)]
#[template(
    source = r#"<time datetime="{{ at }}">{{ at.utc() }}</time>"#,
    ext = "html"
)]
pub struct Time {
    pub at: Timestamp,
}

impl HtmlSafe for Time {}

/// One instant in UTC, Anywhere on Earth, the phase's zone and, through the script, local time.
#[derive(Template)]
#[template(path = "parts/deadline.html")]
pub struct Deadline {
    at: Timestamp,
    others: Vec<String>,
    remaining: Option<String>,
}

impl HtmlSafe for Deadline {}

impl Deadline {
    pub fn new(at: Timestamp, zone: &Zone, now: Timestamp) -> Self {
        let aoe = Zone::anywhere_on_earth();
        let own = Some(zone).filter(|zone| ![&aoe, &Zone::default()].contains(zone));
        let remaining = match at.since(now).as_secs() / 60 {
            _ if at <= now => None,
            0..=1 => Some("in a minute".to_owned()),
            minutes @ ..120 => Some(format!("in {minutes} minutes")),
            minutes @ ..2880 => Some(format!("in {} hours", minutes / 60)),
            minutes => Some(format!("in {} days", minutes / 1440)),
        };
        Self {
            at,
            others: [&aoe]
                .into_iter()
                .chain(own)
                .map(|zone| at.written_in(zone))
                .collect(),
            remaining,
        }
    }
}
