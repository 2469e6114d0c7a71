//! A static copy of a competition. It is made by visiting the pages as a stranger and following
//! their links, so it holds nothing that a stranger cannot get.

mod places;
mod rewriting;

use std::collections::{HashMap, VecDeque};
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::Context as _;

use self::places::{Address, Place, Places};
use super::http::Visitor;
use super::pages;
use crate::service::competitions::views;
use crate::service::results::boards::{self, Analysis};
use crate::service::transfer::archive::zip_folder;
use crate::service::transfer::export;
use crate::service::{Contents, Context, Download, Result};

/// How long to wait for boards' groups. A site that is stopped never computes them.
const PATIENCE: Duration = Duration::from_secs(30);

struct Crawl<'a> {
    visitor: Visitor,
    places: Places,
    folder: &'a Path,
    /// None for an address that has no copy.
    known: HashMap<Address, Option<Place>>,
    /// Pages whose links are yet to be followed.
    waiting: VecDeque<(Address, Place, String)>,
}

/// Returns the number of files.
pub fn write(cx: &Context, slug: &str, folder: &Path) -> Result<usize> {
    export::permit_archive(cx, slug)?;
    wait_for_groups(&Context::anonymous(cx.app.clone(), String::new()), slug)?;
    let mut crawl = Crawl {
        visitor: Visitor::new(cx.app.clone(), pages::routes()),
        places: Places::new(&cx.app.config.public_url, slug),
        folder,
        known: HashMap::new(),
        waiting: VecDeque::new(),
    };
    crawl
        .copy(&crawl.places.front_page())?
        .context("the public cannot see its front page")?;
    let note = format!("A static copy, made on {}", cx.now.utc());
    while let Some((address, place, html)) = crawl.waiting.pop_front() {
        let html = rewriting::rewrite(&html, &note, |link| crawl.follow(link, &address, &place))?;
        crawl.save(&place.path, Contents::Bytes(html.into_bytes()))?;
    }
    // GitHub Pages otherwise leaves out some names, and makes pages of Markdown files.
    crawl.save(".nojekyll", Contents::Bytes(Vec::new()))?;
    Ok(crawl.known.values().flatten().count() + 1)
}

/// Results that were just published get their plausible ranks and groups a moment later.
fn wait_for_groups(stranger: &Context, slug: &str) -> Result<()> {
    let start = Instant::now();
    for phase in views::show(stranger, slug)?.phases() {
        for edition in phase
            .editions
            .iter()
            .map(|it| Some(it.number))
            .chain([None])
        {
            while boards::show(stranger, &phase.path, edition)?.analysis == Analysis::Pending
                && start.elapsed() < PATIENCE
            {
                thread::sleep(Duration::from_millis(200));
            }
        }
    }
    Ok(())
}

pub fn zip(cx: &Context, slug: &str) -> Result<Download> {
    let folder = cx.app.files.scratch_folder()?;
    write(cx, slug, folder.path())?;
    Ok(Download {
        name: format!("{slug}-archive.zip"),
        contents: Contents::File(zip_folder(folder.path(), cx.app.files.scratch_file()?)?),
    })
}

impl Crawl<'_> {
    fn follow(&mut self, link: &str, page: &Address, from: &Place) -> Result<rewriting::Target> {
        use rewriting::Target;
        let Some((address, fragment)) = self.places.resolve(link, page) else {
            return Ok(Target::Unchanged);
        };
        Ok(self
            .copy(&address)?
            .map_or(Target::None, |place| Target::Copy {
                link: place.seen_from(from) + &fragment,
                file_name: place.file_name,
            }))
    }

    fn copy(&mut self, address: &Address) -> Result<Option<Place>> {
        if let Some(known) = self.known.get(address) {
            return Ok(known.clone());
        }
        let answer = match self.places.is_wanted(address) {
            true => self.visitor.get(&address.path, &address.query)?,
            false => None,
        };
        let place = answer
            .as_ref()
            .map(|answer| self.places.assign(address, answer));
        self.known.insert(address.clone(), place.clone());
        if let Some((answer, place)) = answer.zip(place.clone()) {
            match answer.contents {
                Contents::Bytes(html) if answer.is_page => {
                    let html = String::from_utf8(html).context("a page is not text")?;
                    self.waiting.push_back((address.clone(), place, html));
                }
                contents => self.save(&place.path, contents)?,
            }
        }
        Ok(place)
    }

    fn save(&self, path: &str, contents: Contents) -> io::Result<()> {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(self.folder))?;
        match contents {
            Contents::Bytes(bytes) => fs::write(path, bytes),
            Contents::File(mut file) => io::copy(&mut file, &mut File::create(path)?).map(drop),
        }
    }
}
