//! Documents to write. Each format adds its writer to [`Draft`].

use std::collections::BTreeSet;
use std::io;
use std::io::{Cursor, Write};

use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::Format;
use super::bioc_xml::xml_element;
use super::statements::{Entity, Novelty, Statement};
use super::text::Text;

/// A document to write.
pub(crate) struct Draft<'a> {
    pub id: String,
    pub text: Option<&'a Text>,
    /// Of those that exclude each other, the first is written.
    pub statements: Vec<Statement>,
}

impl Draft<'_> {
    /// An id may be any text, and must not lead out of the folder it is unpacked in.
    pub fn file_name(&self, extension: &str) -> String {
        format!("{}.{extension}", self.id.replace(['/', '\\'], "_"))
    }

    pub(super) fn words(&self, entity: &Entity) -> String {
        (self.text.and_then(|text| text.words(&entity.spans))).unwrap_or_default()
    }

    /// The mentions that are stated, then the others that relations join.
    pub(super) fn mentions(&self) -> Vec<&Entity> {
        let entities = self.statements.iter().flat_map(|statement| {
            let is_stated = matches!(statement, Statement::Mention(_));
            let entities = statement.entities().iter();
            entities.filter(move |entity| is_stated || !entity.spans.is_empty())
        });
        entities.collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub(super) fn relations(&self) -> impl Iterator<Item = (&str, &[Entity; 2], Option<Novelty>)> {
        self.statements
            .iter()
            .filter_map(|statement| match statement {
                Statement::Relation(label, ends, novelty) => Some((
                    &**label,
                    ends,
                    novelty.filter(|&it| it != Novelty::NotGiven),
                )),
                _ => None,
            })
    }
}

pub(super) fn one_line(words: &str) -> String {
    words.replace(['\t', '\n', '\r'], " ")
}

/// The first of `separators` joins the ids of one mention.
pub(crate) fn write_file(
    format: Format,
    drafts: &[Draft<'_>],
    separators: &str,
) -> io::Result<Vec<u8>> {
    let separator = &separators.chars().next().unwrap_or('\n').to_string();
    let each = drafts.iter();
    let text: String = match format {
        Format::PubTator => each.map(|draft| draft.pubtator(separator)).collect(),
        Format::Conll => each.map(Draft::conll).collect(),
        Format::Table => {
            let rows: String = each.map(|draft| draft.table(separator)).collect();
            format!("filename\tlabel\tstart_span\tend_span\ttext\tcode\n{rows}")
        }
        Format::BiocJson => {
            let documents: Vec<_> = each.map(|draft| draft.bioc(separator)).collect();
            let collection =
                json!({"source": "", "date": "", "key": "", "infons": {}, "documents": documents});
            serde_json::to_string_pretty(&collection)? + "\n"
        }
        Format::BiocXml => {
            let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE collection SYSTEM \"BioC.dtd\">\n<collection>\n<source></source><date></date><key></key>\n".to_owned();
            each.for_each(|draft| xml_element("document", &draft.bioc(separator), &mut xml));
            xml + "</collection>\n"
        }
        Format::Brat => {
            let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
            let is_run = drafts.iter().any(|draft| !draft.statements.is_empty());
            for draft in drafts {
                let (extension, content) = match is_run {
                    true => ("ann", draft.brat()),
                    false => ("txt", draft.text.map_or("", Text::as_str).to_owned()),
                };
                zip.start_file(draft.file_name(extension), SimpleFileOptions::DEFAULT)?;
                zip.write_all(content.as_bytes())?;
            }
            return Ok(zip.finish()?.into_inner());
        }
    };
    Ok(text.into_bytes())
}
