//! The log of a server or a worker, on standard error.

use std::io::{IsTerminal, stderr};

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

#[derive(clap::Args)]
pub(super) struct LogArgs {
    /// How to write the log
    #[arg(
        long,
        env = "GOLDBOARD_LOG_FORMAT",
        value_name = "FORMAT",
        default_value = "text"
    )]
    log_format: Format,

    /// error, warn, info (also each request that can change something) or debug (every request)
    #[arg(
        long,
        env = "GOLDBOARD_LOG_LEVEL",
        value_name = "LEVEL",
        default_value = "info"
    )]
    log_level: Level,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// One object a line
    Json,
}

impl LogArgs {
    pub(super) fn start(&self) {
        // A full disk under the log must not stop the site.
        let lines = tracing_subscriber::fmt::layer()
            .with_writer(stderr)
            .with_target(false)
            .log_internal_errors(false);
        let lines = match self.log_format {
            Format::Text => lines.with_ansi(stderr().is_terminal()).boxed(),
            Format::Json => lines
                .json()
                .flatten_event(true)
                .with_span_list(false)
                .boxed(),
        };
        let wanted = Targets::new()
            .with_target("goldboard", self.log_level)
            .with_default(self.log_level.min(Level::WARN));
        tracing_subscriber::registry()
            .with(lines)
            .with(wanted)
            .init();
    }
}
