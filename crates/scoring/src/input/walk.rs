//! Finds the files inside a source, through any layers of packaging, in one pass.

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::io::Read;
use std::rc::Rc;

use flate2::read::MultiGzDecoder;

use super::source::{ReadOptions, Source};
use crate::input::archives::{Budget, each_tar_member, each_zip_member, open_zip};
use crate::input::folders::files_in;
use crate::input::sniff::{Foreign, Packaging};
use crate::input::streams::{Allowance, ReadSeek, Watched};
use crate::input::workbook::each_sheet;
use crate::input::{Peeked, Stop, sniff, spool, to_utf8};

/// How far to unpack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Depth {
    /// Down to UTF-8 text. A sheet of a workbook becomes tab-separated lines.
    Text,
    /// The members of the outermost archive, byte for byte.
    Members,
}

/// A file that needs no more unpacking.
pub(crate) struct Leaf<'a> {
    pub place: Place,
    pub content: Result<Peeked<'a>, Foreign>,
}

#[derive(Clone, Debug)]
pub(crate) struct Place {
    /// The source's name, followed by the path inside it.
    pub name: String,
    /// Its path in the outermost archive, if the source is one.
    pub member: Option<String>,
    /// Whether it may have siblings, in an archive or a workbook.
    pub is_packed: bool,
    /// The format that its text was converted from.
    pub container: Option<&'static str>,
    layers: u32,
}

type Visit<'a> = dyn FnMut(Leaf<'_>) -> Result<(), Stop> + 'a;

pub(crate) fn walk(
    source: &Source,
    options: &ReadOptions,
    depth: Depth,
    visit: &mut Visit<'_>,
) -> Result<(), Stop> {
    if source.path().is_dir() {
        return walk_folder(source, options, depth, visit)
            .map_err(|stop| stop.in_file(source.name()));
    }
    let file = File::open(source.path()).map_err(Stop::Failed)?;
    let metadata = file.metadata().map_err(Stop::Failed)?;
    let limits = &options.limits;
    // Metered as well, because a pipe has no size.
    let sent = Allowance::new(
        limits.file_bytes,
        limits.file_too_large().in_file(source.name()),
    );
    sent.covers(metadata.len())?;

    let read = Rc::new(Cell::new(0));
    let watched = Watched {
        file: &file,
        read: &read,
        options,
    };
    let mut seekable = watched;
    let seekable = metadata
        .is_file()
        .then_some(&mut seekable as &mut dyn ReadSeek);
    let place = Place::of(source);
    Walker {
        budget: Budget::new(source, options, Some(read.clone())),
        depth,
    }
    .descend(&place, &mut sent.meter(watched), seekable, visit)
    .map_err(|stop| stop.in_file(source.name()))
}

fn walk_folder(
    source: &Source,
    options: &ReadOptions,
    depth: Depth,
    visit: &mut Visit<'_>,
) -> Result<(), Stop> {
    let budget = Budget::new(source, options, None);
    let walker = Walker { budget, depth };
    for member in files_in(source.path(), &walker.budget)? {
        let file = File::open(member.path()).map_err(Stop::Failed)?;
        let place = Place::of(source).member(member.name());
        walker.enter(&place, &mut walker.budget.unpacked.meter(file), visit)?;
    }
    Ok(())
}

struct Walker<'a> {
    budget: Budget<'a>,
    depth: Depth,
}

impl Walker<'_> {
    fn descend(
        &self,
        place: &Place,
        stream: &mut dyn Read,
        seekable: Option<&mut dyn ReadSeek>,
        visit: &mut Visit<'_>,
    ) -> Result<(), Stop> {
        let mut bytes = Peeked::new(stream)?;
        if self.depth == Depth::Members && place.member.is_some() {
            return visit(Leaf {
                place: place.clone(),
                content: Ok(bytes),
            });
        }
        let Some(packaging) = sniff::packaging(bytes.head()) else {
            return visit(Leaf {
                place: place.clone(),
                content: text_of(bytes)?,
            });
        };
        if place.layers >= self.budget.limits().nesting {
            return Err(self.budget.limits().nested_too_deep("Archives").into());
        }
        let place = &Place {
            layers: place.layers + 1,
            ..place.clone()
        };
        match (packaging, seekable) {
            (Packaging::Gzip, _) => {
                let mut unpacked = self.budget.unpacked.meter(MultiGzDecoder::new(bytes));
                self.descend(place, &mut unpacked, None, visit)
            }
            (Packaging::Tar, _) => {
                each_tar_member(&mut bytes, &self.budget, &mut |path, member| {
                    self.enter(&place.member(path), member, visit)
                })
            }
            (Packaging::Zip, Some(file)) => self.unzip(place, file, visit),
            (Packaging::Zip, None) => self.unzip(place, &mut spool(&mut bytes)?, visit),
            #[cfg(feature = "parquet")]
            (Packaging::Parquet, _) => {
                let rows = super::parquet::as_json_lines(spool(&mut bytes)?, &self.budget)?;
                let place = Place {
                    container: Some("Parquet"),
                    ..place.clone()
                };
                visit(Leaf {
                    place,
                    content: Ok(Peeked::new(rows)?),
                })
            }
        }
    }

    /// Problems inside a member name that member.
    fn enter(
        &self,
        place: &Place,
        member: &mut dyn Read,
        visit: &mut Visit<'_>,
    ) -> Result<(), Stop> {
        self.descend(place, member, None, visit)
            .map_err(|stop| stop.in_file(&place.name))
    }

    fn unzip(
        &self,
        place: &Place,
        file: &mut dyn ReadSeek,
        visit: &mut Visit<'_>,
    ) -> Result<(), Stop> {
        let mut zip = open_zip(file, &self.budget)?;
        if let Some(foreign) = sniff::by_member(|name| zip.index_for_name(name).is_some()) {
            return visit(Leaf {
                place: place.clone(),
                content: Err(foreign),
            });
        }
        if zip.index_for_name("xl/workbook.xml").is_some() {
            return each_sheet(zip, &self.budget, &mut |sheet, rows| {
                let place = Place {
                    container: Some("Excel sheet"),
                    ..place.within(sheet)
                };
                let name = place.name.clone();
                visit(Leaf {
                    place,
                    content: Ok(Peeked::new(rows)?),
                })
                .map_err(|stop| stop.in_file(&name))
            });
        }
        each_zip_member(&mut zip, &self.budget, &mut |path, member| {
            self.enter(&place.member(path), member, visit)
        })
    }
}

fn text_of(bytes: Peeked<'_>) -> io::Result<Result<Peeked<'_>, Foreign>> {
    if let Some(foreign) = sniff::by_signature(bytes.head()) {
        return Ok(Err(foreign));
    }
    let had_mark = bytes.head().starts_with("\u{feff}".as_bytes());
    let mut text = Peeked::new(to_utf8(bytes))?;
    text.had_mark = had_mark;
    Ok(sniff::by_text(text.head()).map_or(Ok(text), Err))
}

impl Place {
    fn of(source: &Source) -> Self {
        Self {
            name: source.name().to_owned(),
            member: None,
            is_packed: false,
            container: None,
            layers: 0,
        }
    }

    /// Its whole path inside `source`, through any archives within archives.
    pub fn path_in(&self, source: &Source) -> &str {
        let inner = self.name.get(source.name().len() + 1..);
        inner.unwrap_or(&self.name)
    }

    fn within(&self, path: &str) -> Self {
        Self {
            name: format!("{}/{path}", self.name),
            is_packed: true,
            ..self.clone()
        }
    }

    fn member(&self, path: &str) -> Self {
        let mut place = self.within(path);
        place.member.get_or_insert_with(|| path.to_owned());
        place
    }
}
