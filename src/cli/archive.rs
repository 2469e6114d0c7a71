//! `goldboard admin archive`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context as _, ensure};

use super::serve::site_address;
use super::site_args::SiteArgs;
use super::terminal;
use crate::service::operation::backup;
use crate::service::{App, Config, Context};
use crate::web;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The competition's short name
    slug: String,

    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// The site's address, for citations and the calendar [default: they name none]
    #[arg(long, env = "GOLDBOARD_PUBLIC_URL", value_name = "URL", value_parser = site_address)]
    public_url: Option<String>,

    #[command(flatten)]
    site: SiteArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let (folder, slug) = (&args.folder, &args.slug);
    // What an earlier copy left there may no longer be public.
    let is_free =
        !folder.exists() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    ensure!(
        is_free,
        "{} is not empty; name a new folder",
        folder.display()
    );
    let config = Config {
        public_url: args.public_url.unwrap_or_default(),
        ..args.site.config()?
    };
    backup::require_site(&config)?;
    let cx = Context::operator(App::open(config)?);
    let files =
        web::archive::write(&cx, slug, folder).with_context(|| format!("cannot archive {slug}"))?;
    terminal::print(&format!(
        "Wrote {files} files. Open {}\n",
        folder.join("index.html").display()
    ))
}
