//! Which addresses a static copy holds, and the file that each becomes.

use std::collections::HashSet;

use url::{Position, Url};

use crate::web::http::Answer;

/// The base of links where the site's own address is not known.
const NOWHERE: &str = "http://site.invalid";
/// Other queries only sort or filter what these show, and have no end.
const QUERIES: [&str; 3] = ["edition", "page", "types"];
/// No web server sends these as something that can run. Any other download gets `.txt`.
const HARMLESS_ENDINGS: [&str; 28] = [
    "7z", "ann", "bib", "bz2", "conll", "csv", "docx", "gif", "gz", "ics", "jpeg", "jpg", "json",
    "jsonl", "md", "parquet", "pdf", "png", "py", "tar", "tgz", "toml", "tsv", "txt", "xlsx", "xz",
    "zip", "zst",
];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Address {
    pub path: String,
    pub query: String,
}

#[derive(Clone)]
pub struct Place {
    /// From the copy's folder.
    pub path: String,
    /// The name that a download has on the site.
    pub file_name: Option<String>,
}

pub struct Places {
    site: Option<Url>,
    /// The path of the competition's front page.
    front: String,
    /// In lower case, since some file systems tell no case apart.
    taken: HashSet<String>,
}

impl Place {
    pub fn seen_from(&self, page: &Self) -> String {
        "../".repeat(page.path.matches('/').count()) + &self.path
    }
}

impl Places {
    pub fn new(public_url: &str, slug: &str) -> Self {
        Self {
            site: Url::parse(public_url).or_else(|_| Url::parse(NOWHERE)).ok(),
            front: format!("/c/{slug}"),
            taken: HashSet::new(),
        }
    }

    pub fn front_page(&self) -> Address {
        Address {
            path: self.front.clone(),
            query: String::new(),
        }
    }

    /// With its fragment. None for a link to another site, or within its page.
    pub fn resolve(&self, link: &str, page: &Address) -> Option<(Address, String)> {
        let site = self.site.as_ref().filter(|_| !link.starts_with('#'))?;
        let url = site.join(&page.path).ok()?.join(link).ok()?;
        // `v` only renews a browser's cache.
        let mut pairs = Vec::from_iter(url.query().unwrap_or_default().split('&'));
        pairs.retain(|pair| !pair.is_empty() && *pair != "page=1" && !pair.starts_with("v="));
        pairs.sort_unstable();
        let address = Address {
            path: if url.path() == "/" {
                self.front.clone()
            } else {
                url.path().to_owned()
            },
            query: pairs.join("&"),
        };
        (url.origin() == site.origin()).then(|| (address, url[Position::AfterQuery..].to_owned()))
    }

    pub fn is_wanted(&self, Address { path, query }: &Address) -> bool {
        let is_plain = |pair: &str| {
            pair.split_once('=').is_some_and(|(name, value)| {
                QUERIES.contains(&name) && value.parse::<u32>().is_ok()
            })
        };
        let is_own =
            match Vec::from_iter(path.strip_prefix(&self.front).unwrap_or("?").split('/'))[..] {
                // These are forms, which are of no use without the site.
                ["", "team"] | ["", "t", _, _, "submit" | "compare"] => false,
                ["", ..] => true,
                _ => path.starts_with("/results/") || path.starts_with("/static/"),
            };
        is_own && query.split_terminator('&').all(is_plain)
    }

    pub fn assign(&mut self, address: &Address, answer: &Answer) -> Place {
        let path = address
            .path
            .strip_prefix(&self.front)
            .unwrap_or(&address.path);
        let mut folders =
            Vec::from_iter(path.split('/').filter(|part| !part.is_empty()).map(plain));
        let last = if answer.is_page { None } else { folders.pop() };
        folders.extend(address.query.split_terminator('&').map(plain));
        let name = match &answer.file_name {
            Some(name) if is_harmless(name) => plain(name),
            Some(name) => plain(name) + ".txt",
            None => last.unwrap_or_else(|| "index.html".to_owned()),
        };
        let folder = String::from_iter(folders.iter().map(|folder| format!("{folder}/")));
        let mut path = format!("{folder}{name}");
        for number in 2.. {
            if self.taken.insert(path.to_lowercase()) {
                break;
            }
            path = format!("{folder}{number}-{name}");
        }
        Place {
            path,
            file_name: answer.file_name.clone(),
        }
    }
}

fn is_harmless(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, ending)| HARMLESS_ENDINGS.contains(&ending.to_lowercase().as_str()))
}

/// A name that needs no escaping in a link, and that every file system takes.
fn plain(name: &str) -> String {
    let name = name.replace(
        |c: char| !c.is_ascii_alphanumeric() && !".-".contains(c),
        "_",
    );
    name.strip_prefix('.')
        .map_or(name.clone(), |rest| format!("_{rest}"))
}
