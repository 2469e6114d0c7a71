//! Whether this process could take an upload now.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::anyhow;

use crate::service::gate::lock;
use crate::service::{App, Result};
use crate::store::Outage;

/// Anyone may ask, so an answer is reused for this long.
const FRESH: Duration = Duration::from_secs(1);

type Answer = std::result::Result<(), Option<Outage>>;

#[derive(Default)]
pub struct Readiness(Mutex<Option<(Instant, Answer)>>);

pub fn check(app: &App) -> Result<()> {
    let mut last = lock(&app.readiness.0);
    let answer = match *last {
        Some((at, answer)) if at.elapsed() < FRESH => answer,
        _ => {
            let answer = probe(app).map_err(|error| {
                tracing::warn!("not ready: {error:#}");
                Outage::of(&error)
            });
            last.insert((Instant::now(), answer)).1
        }
    };
    Ok(answer.map_err(|outage| outage.map_or_else(|| anyhow!("not ready"), Into::into))?)
}

fn probe(app: &App) -> anyhow::Result<()> {
    app.store.read(|db| db.structure_revision())?;
    Ok(app.files.check_ready()?)
}
