//! Figures for Prometheus. No label holds anything that a person typed.

use std::time::Duration;

use prometheus_client::encoding::text;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::domain::choice::Choice;
use crate::service::{App, clock};
use crate::store::jobs::{JobState, Queue};

type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    requests: Family<Labels, Histogram>,
    jobs: Family<Labels, Histogram>,
}

impl Default for Metrics {
    fn default() -> Self {
        let durations = || -> Family<Labels, Histogram> {
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 9)))
        };
        Self {
            requests: durations(),
            jobs: durations(),
        }
    }
}

impl Metrics {
    /// `route` is a pattern, such as `GET /c/{c}`.
    pub fn request_ended(&self, route: String, status: u16, took: Duration) {
        let labels = vec![("route", route), ("status", status.to_string())];
        self.requests
            .get_or_create(&labels)
            .observe(took.as_secs_f64());
    }

    pub fn job_ended(&self, queue: Queue, done: bool, took: Duration) {
        let outcome = if done { "done" } else { "failed" };
        let labels = vec![
            ("queue", queue.to_string()),
            ("outcome", outcome.to_owned()),
        ];
        self.jobs.get_or_create(&labels).observe(took.as_secs_f64());
    }
}

/// In the OpenMetrics text format.
pub fn report(app: &App) -> anyhow::Result<String> {
    let (jobs, ages) = (
        Family::<Labels, Gauge>::default(),
        Family::<Labels, Gauge>::default(),
    );
    let backlog = app.store.read(|db| db.backlog());
    for (&queue, &state) in Queue::ALL
        .iter()
        .flat_map(|queue| JobState::ALL.iter().map(move |state| (queue, state)))
    {
        let Ok(backlog) = &backlog else { break };
        let found = backlog
            .iter()
            .find(|it| (it.queue, it.state) == (queue, state));
        let labels = vec![("queue", queue.to_string()), ("state", state.to_string())];
        let age = found
            .and_then(|it| it.oldest)
            .map(|oldest| clock().since(oldest));
        jobs.get_or_create(&labels)
            .set(found.map_or(0, |it| it.jobs));
        ages.get_or_create(&labels)
            .set(age.unwrap_or_default().as_secs().cast_signed());
    }
    let database: Gauge = Gauge::default();
    database.set(backlog.is_ok().into());

    let mut registry = Registry::with_prefix("goldboard");
    registry.register(
        "request_seconds",
        "This process's answers",
        app.metrics.requests.clone(),
    );
    registry.register(
        "job_seconds",
        "This process's attempts at jobs",
        app.metrics.jobs.clone(),
    );
    registry.register("jobs", "Jobs in the whole site's queues", jobs);
    registry.register("oldest_job_seconds", "The age of the oldest of them", ages);
    registry.register("database_up", "1 if the database answers", database);
    let mut report = String::new();
    text::encode(&mut report, &registry)?;
    Ok(report)
}
