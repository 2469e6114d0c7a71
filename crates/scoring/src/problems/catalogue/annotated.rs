//! Problems with the formats of annotated text.

use super::{error, note, warning};
use crate::problems::{Code, ProblemKind};

pub static BAD_OFFSETS: ProblemKind = error(
    Code::BadOffsets,
    "Found {annotations} with something else where an offset belongs: {details}.",
    "Write offsets as whole numbers of characters, counted from 0.",
);

pub static INCOMPLETE: ProblemKind = error(
    Code::IncompleteBioc,
    "Found {records} of BioC with a part missing: {details}.",
    "A document needs an id, a passage an offset, an annotation a type infon, and a relation a type and two ends.",
);

pub static BAD_JSON: ProblemKind = error(
    Code::BadJson,
    "Found {records} of JSON that cannot be read: {details}.",
    "Write the file with a JSON library, in the shape of the task's example run.",
);

pub static BAD_LINE: ProblemKind = error(
    Code::MissingColumn,
    "Found {lines} that cannot be read as a brat annotation.",
    "Write a mention as T1<TAB>Type start end<TAB>text, a code as N1<TAB>Reference T1 code, and a relation as R1<TAB>Type Arg1:T1 Arg2:T2. Keep each on one line.",
);

pub static REUSED_ID: ProblemKind = error(
    Code::ConflictingEntities,
    "Found {lines} naming an id that stands for several mentions: {details}.",
    "Give each mention of a document its own id.",
);

pub static LOOSE_CODE: ProblemKind = warning(
    Code::UnknownEntity,
    "Ignored {lines} giving a code to a mention that the file lacks: {details}.",
    "Name a mention of the same file, such as T1.",
);

pub static UNSCORED: ProblemKind = note(
    Code::UnscoredAnnotations,
    "Ignored {lines} about events, attributes, equivalences or remarks, which no measure counts.",
    "Nothing to do.",
);

pub static BAD_TAG: ProblemKind = error(
    Code::BadTag,
    "Found {tokens} with something else where the tag belongs: {details}.",
    "End each line with O, or with B-, I-, E- or S- and a type, as in B-Disease.",
);

pub static COLUMNS_VARY: ProblemKind = error(
    Code::MissingColumn,
    "Found {lines} with another number of columns than the rest: {details}.",
    "Give every line a token and the same tag columns. If tokens have spaces in them, separate the columns with tabs.",
);

pub static BAD_ROW: ProblemKind = error(
    Code::MissingColumn,
    "Found {lines} that cannot be read as a title, an abstract, a mention or a relation.",
    "Separate fields with tabs. A mention has a document id, start, end, text, type and optionally an id; a relation has a document id, a type and two ids. Keep each text on one line.",
);

pub static CLASS_NUMBER: ProblemKind = error(
    Code::BadTag,
    "Found {tokens} with a class number where the tag belongs: {details}.",
    "Write tags such as B-Disease. Numbers are read only where the task's layout lists the tag of each under classes.",
);

pub static SEVERAL_TAGS: ProblemKind = error(
    Code::BadTag,
    "Found {tokens} with several tags in one cell: {details}.",
    "Give each token one tag. Nested mentions need a format with offsets, such as a table of mentions.",
);

pub static BAD_SPANS: ProblemKind = error(
    Code::BadOffsets,
    "Found {annotations} whose offsets are not pairs of numbers: {details}.",
    "Write a start and an end, as in 14-32, with a comma before any further pair.",
);

pub static NO_PASSAGE: ProblemKind = error(
    Code::BadOffsets,
    "Found {annotations} in a passage that the document's text does not have: {details}.",
    "Name one of its passages, such as title or abstract. The task needs texts with those passages.",
);

pub static ONLY_IN_A1: ProblemKind = error(
    Code::UnknownEntity,
    "Found {lines} of an .a2 file naming a mention that it lacks: {details}.",
    "Pack each document's .a1 file beside its .a2 file.",
);

pub static BAD_EVENT: ProblemKind = error(
    Code::MissingColumn,
    "Found {lines} that cannot be read as an event.",
    "Write the type and trigger, then each role and argument, as in E1<TAB>Tobacco:T1 Status:T2. A trigger is a mention, and an argument a mention or an event.",
);

pub static BAD_ATTRIBUTE: ProblemKind = error(
    Code::MissingColumn,
    "Found {lines} that cannot be read as an attribute.",
    "Write the name, the id of a mention or an event, and any value, as in A1<TAB>Certainty T1 Low.",
);

pub static DANGLING_ID: ProblemKind = error(
    Code::UnknownEntity,
    "Found {values} in events or attributes naming a mention or an event that the file lacks: {details}.",
    "Give each id that an event or an attribute names a line of its own in the same file.",
);

pub static REUSED_EVENT_ID: ProblemKind = error(
    Code::ConflictingEntities,
    "Found {lines} naming an id that stands for several events: {details}.",
    "Give each event of a document its own id.",
);

pub static OTHER_TRIGGER_TYPE: ProblemKind = warning(
    Code::WrongType,
    "Found {annotations} whose type as an event is not that of the trigger: {details}.",
    "Give an event and its trigger the same type. The trigger's is the one that is scored.",
);
