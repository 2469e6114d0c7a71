//! The manual, embedded so that the command and the site can show it without a network.

use include_dir::{Dir, include_dir};

static DOCS: Dir = include_dir!("$CARGO_MANIFEST_DIR/docs");
/// The page that lists the others.
pub const INDEX: &str = "README";
/// The page with a section for each problem's code.
pub const PROBLEMS: &str = "problems";

/// A page's Markdown, by its file's name without `.md`.
pub fn page(name: &str) -> Option<&'static str> {
    DOCS.get_file(format!("{name}.md"))?.contents_utf8()
}

pub fn image(name: &str) -> Option<&'static [u8]> {
    Some(DOCS.get_file(format!("images/{name}"))?.contents())
}

/// What a problem's code means. None for a code that an organizer's program made up.
pub fn explanation(code: &str) -> Option<&'static str> {
    let (_, rest) = page(PROBLEMS)?.split_once(&format!("\n### {code}\n"))?;
    Some(rest.split("\n#").next()?.trim())
}
