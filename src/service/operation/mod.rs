//! What a site's operator needs: backups, checks, sweeping, readiness and metrics.

pub mod backup;
pub mod metrics;
pub mod readiness;
pub mod upkeep;
