//! `goldboard backup`, `restore`, `admin check` and `admin sweep`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context as _;
use indicatif::{ProgressBar, ProgressStyle};

use super::site_args::SiteArgs;
use super::terminal;
use crate::domain::timestamp::HOUR;
use crate::scoring::human_bytes;
use crate::service::operation::backup::{self, Manifest, Progress};
use crate::service::operation::upkeep;

/// Copy a site's database and files into one zip, also while it serves
#[derive(clap::Args)]
pub(super) struct BackupArgs {
    /// The zip to create. It will hold the hidden gold
    file: PathBuf,

    #[command(flatten)]
    site: SiteArgs,
}

/// Fill a new site, on either database, from a backup
#[derive(clap::Args)]
pub(super) struct RestoreArgs {
    /// A zip that `goldboard backup` wrote
    file: PathBuf,

    #[command(flatten)]
    site: SiteArgs,
}

fn with_bar<T>(work: impl FnOnce(Progress) -> anyhow::Result<T>) -> anyhow::Result<T> {
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template(
        "{wide_bar} {pos}/{len} files",
    )?);
    let outcome = work(&|done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    outcome
}

/// Status 1 if there are any.
fn report_faults(faults: &[String]) -> ExitCode {
    for fault in faults {
        terminal::eprint(&format!(
            "warning: the stored file {}\n",
            crate::scoring::printable(fault)
        ));
    }
    terminal::verdict(faults.is_empty())
}

fn report(done: &str, manifest: &Manifest) -> anyhow::Result<ExitCode> {
    let (rows, files) = (manifest.tables.values().sum::<u64>(), manifest.files.len());
    terminal::print(&format!(
        "{done} {rows} rows and {files} files, as of {}\n",
        manifest.taken_at
    ))?;
    Ok(report_faults(&manifest.faults))
}

pub(super) fn backup(args: BackupArgs) -> anyhow::Result<ExitCode> {
    let app = args.site.open_existing()?;
    let written = with_bar(|progress| backup::write(&app, &args.file, progress));
    report(
        "Backed up",
        &written.with_context(|| format!("cannot write {}", args.file.display()))?,
    )
}

pub(super) fn restore(args: RestoreArgs) -> anyhow::Result<ExitCode> {
    let restored = with_bar(|progress| backup::restore(&args.site.config()?, &args.file, progress));
    report(
        "Restored",
        &restored.with_context(|| format!("cannot restore {}", args.file.display()))?,
    )
}

pub(super) fn check(site: SiteArgs) -> anyhow::Result<ExitCode> {
    let app = site.open_existing()?;
    let checked = with_bar(|progress| upkeep::check_files(&app, progress))?;
    terminal::print(&format!(
        "{} of {} stored files are intact ({})\n",
        checked.files - checked.faults.len(),
        checked.files,
        human_bytes(checked.bytes)
    ))?;
    Ok(report_faults(&checked.faults))
}

pub(super) fn sweep(site: SiteArgs, hours: u32) -> anyhow::Result<ExitCode> {
    let swept = upkeep::sweep(&*site.open_existing()?, HOUR * hours)?;
    terminal::print(&format!(
        "Unused files set aside: {}. Deleted: {} ({})\n",
        swept.set_aside,
        swept.deleted,
        human_bytes(swept.freed_bytes)
    ))?;
    Ok(ExitCode::SUCCESS)
}
