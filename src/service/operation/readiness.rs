//! Whether this process could take an upload now.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::service::App;
use crate::store::Outage;
use crate::sync::lock;

/// Anyone may ask, so an answer is reused for this long.
const FRESH: Duration = Duration::from_secs(1);

/// The reason, if not.
type Answer = Result<(), String>;

#[derive(Default)]
pub struct Readiness(Mutex<Option<(Instant, Answer)>>);

pub fn check(app: &App) -> Answer {
    let mut last = lock(&app.readiness.0);
    match &*last {
        Some((at, answer)) if at.elapsed() < FRESH => answer.clone(),
        _ => {
            let answer = probe(app).map_err(|error| {
                tracing::warn!("not ready: {error:#}");
                Outage::of(&error).map_or("see the server’s log".to_owned(), |outage| {
                    outage.to_string()
                })
            });
            last.insert((Instant::now(), answer)).1.clone()
        }
    }
}

fn probe(app: &App) -> anyhow::Result<()> {
    app.store.read(|db| db.structure_revision())?;
    Ok(app.files.check_ready()?)
}
