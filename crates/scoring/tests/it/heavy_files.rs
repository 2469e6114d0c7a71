//! Small or repetitive runs of annotated text that invite far more work than their size.
//!
//! Each function names its preset and gold, and a size that shows the difference. A run in brat's
//! format must be sent under the name [`ANN_NAME`]. A `.ann` file or a BioC document may have 4 MB.

/// A gold for `bc5cdr`.
pub const BC5CDR_GOLD: &str = "\
70001|t|Velorin causes migraine.
70001|a|Rats had gout after zanate.
70001\t0\t7\tVelorin\tChemical\tC000001
70001\t15\t23\tmigraine\tDisease\tD000011
70001\tCID\tC000001\tD000011
";

/// A gold for `biored`.
pub const BIORED_GOLD: &str = "\
70001|t|Velorin causes migraine.
70001|a|Rats had gout after zanate.
70001\t0\t7\tVelorin\tChemicalEntity\tC000001
70001\t15\t23\tmigraine\tDiseaseOrPhenotypicFeature\tD000011
70001\tAssociation\tC000001\tD000011\tNovel
";

/// A gold for `brat`, in a file named [`ANN_NAME`].
pub const BRAT_GOLD: &str = "\
T1\tChemical 0 7\tVelorin
T2\tDisease 15 23\tmigraine
N1\tReference T1 C000001\tVelorin
R1\tCID Arg1:T1 Arg2:T2
E1\tDisease:T2 Cause:T1
";

pub const ANN_NAME: &str = "70001.ann";

fn each(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

fn joined(count: usize, separator: &str, part: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(part)).join(separator)
}

fn bioc(document: &str) -> Vec<u8> {
    format!("<collection><document><id>70001</id>\n{document}</document></collection>\n").into()
}

fn annotation(id: usize, offset: usize, text: &str, code: &str) -> String {
    format!(
        "<annotation id=\"{id}\"><infon key=\"type\">Chemical</infon><infon key=\"MESH\">{code}</infon>\
         <location offset=\"{offset}\" length=\"{}\"/><text>{text}</text></annotation>\n",
        text.len()
    )
}

/// For `biored` and [`BIORED_GOLD`]: relations with 100 ids at each end. Try 480.
pub fn crossed_relations(lines: usize) -> Vec<u8> {
    let [firsts, seconds] = ["C", "D"].map(|mark| joined(100, ",", |at| format!("{mark}{at}")));
    format!("70001\tAssociation\t{firsts}\t{seconds}\tNovel\n")
        .repeat(lines)
        .into()
}

/// For `bc5cdr` and [`BC5CDR_GOLD`]: one right mention, over and over. Try 4,500,000, which is
/// 99 MB and so may be packed at any ratio.
pub fn repeated_mentions(count: usize) -> Vec<u8> {
    "70001\t0\t7\t\tChemical\t1\n".repeat(count).into()
}

/// For `bc5cdr` and [`BC5CDR_GOLD`]: mentions whose texts are not at their offsets, in a document
/// that was not released. They differ from its text only at their ends. Try 200 of 200,000.
pub fn long_mentions(count: usize, characters: usize) -> Vec<u8> {
    let (text, words) = ("é".repeat(characters + 1000), "é".repeat(characters - 1));
    let mentions = each(count, |at| {
        let start = 300 + at % 400;
        format!(
            "70002\t{start}\t{}\t{words}x\tChemical\n",
            start + characters
        )
    });
    format!("70001\t0\t7\tVelorin\tChemical\n70002|t|{text}\n{mentions}").into()
}

/// For `bc5cdr` and [`BC5CDR_GOLD`]: mentions that all differ and are all wrong. Try 1,000,000.
pub fn wrong_mentions(count: usize) -> Vec<u8> {
    each(count, |at| {
        let start = 100 + at / 4;
        format!("70001\t{start}\t{}\t\tDisease\tD{at}\n", start + 1 + at % 4)
    })
    .into()
}

/// For `bc5cdr` and [`BC5CDR_GOLD`]: so many mentions of one concept, and as many relations with
/// it. An error list marks a relation's mentions. Try 100,000.
pub fn mentions_by_relations(count: usize) -> Vec<u8> {
    each(count, |at| {
        format!(
            "70001\t{at}\t{}\t\tChemical\tC1\n70001\tCID\tC1\tD{at}\n",
            at + 1
        )
    })
    .into()
}

/// For `bc5cdr` and [`BC5CDR_GOLD`]: so many BioC passages and as many mentions, in each of
/// `documents` that were not released. The offsets count from the last passage. Try 15,000 and 10.
pub fn passages_by_mentions(count: usize, documents: usize) -> Vec<u8> {
    let passages = each(count, |at| {
        let text = if at + 1 == count { "zz" } else { "ab" };
        format!(
            "<passage><offset>{}</offset><text>{text}</text></passage>\n",
            at * 3
        )
    });
    let mentions = annotation(1, 0, "zz", "C1").repeat(count);
    let others = each(documents, |at| {
        format!(
            "</document><document><id>{}</id>\n{passages}{mentions}",
            80000 + at
        )
    });
    bioc(&(annotation(1, 0, "Velorin", "C000001") + &others))
}

/// For `bc5cdr` and [`BC5CDR_GOLD`]: BioC passages of one letter, 10,000 characters apart, in
/// documents of 1,000 passages. Try 150 documents.
pub fn distant_passages(documents: usize) -> Vec<u8> {
    let passages = each(1000, |at| {
        format!(
            "<passage><offset>{}</offset><text>a</text></passage>\n",
            at * 10_000
        )
    });
    let others = each(documents, |at| {
        format!("</document><document><id>{}</id>\n{passages}", 80000 + at)
    });
    bioc(&(annotation(1, 0, "Velorin", "C000001") + &others))
}

/// For `bc5cdr` and [`BC5CDR_GOLD`]: a BioC mention with so many ids, and as many relations that
/// name it. Try 30,000.
pub fn ids_by_relations(count: usize) -> Vec<u8> {
    let ids = joined(count, "|", |at| format!("C{at}"));
    let relation = "<relation><infon key=\"type\">CID</infon><node refid=\"1\"/><node refid=\"1\"/></relation>\n";
    bioc(&(annotation(1, 0, "Velorin", &ids) + &relation.repeat(count)))
}

/// For `brat` and [`BRAT_GOLD`]: a right mention and its code, each repeated. Try 100,000.
pub fn repeated_brat_lines(count: usize) -> Vec<u8> {
    ("T1\tChemical 0 7\n".repeat(count) + &"N1\tR T1 C000001\n".repeat(count)).into()
}

/// For `brat` and [`BRAT_GOLD`]: a repeated mention with as many codes that differ. Try 100,000.
pub fn repeated_mention_by_codes(count: usize) -> Vec<u8> {
    ("T1\tChemical 0 7\n".repeat(count) + &each(count, |at| format!("N1\tR T1 C{at}\n"))).into()
}

fn fragmented_mention(fragments: usize) -> String {
    let offsets = joined(fragments, ";", |at| format!("{} {}", at * 2, at * 2 + 1));
    format!("T1\tChemical {offsets}\nT2\tDisease 15 23\n")
}

/// For `brat` and [`BRAT_GOLD`]: a mention in so many fragments, and as many relations that name
/// it. Try 80,000.
pub fn fragments_by_relations(count: usize) -> Vec<u8> {
    (fragmented_mention(count) + &"R1\tCID Arg1:T1 Arg2:T2\n".repeat(count)).into()
}

/// For `brat` with `measures = ["events"]`, and [`BRAT_GOLD`]: a mention in so many fragments, and
/// an event that has it as an argument as often. Try 100,000.
pub fn fragments_by_arguments(count: usize) -> Vec<u8> {
    (fragmented_mention(count) + "E1\tDisease:T2" + &" Cause:T1".repeat(count) + "\n").into()
}

/// For `brat` with `measures = ["events"]`, and [`BRAT_GOLD`]: an event whose trigger has an id of
/// ten times so many characters, and another that has it as an argument so often. Try 100,000.
pub fn long_id_by_arguments(count: usize) -> Vec<u8> {
    let (id, arguments) = ("1".repeat(count * 10), " Cause:E1".repeat(count));
    format!(
        "T{id}\tChemical 0 7\nT2\tDisease 15 23\nE1\tChemical:T{id}\nE2\tDisease:T2{arguments}\n"
    )
    .into()
}

/// For `brat` and [`BRAT_GOLD`]: a right mention, and equivalences that each name it 100 times.
/// Try 10,000.
pub fn equivalences(count: usize) -> Vec<u8> {
    let line = format!("*\tEquiv{}\n", " T1".repeat(100));
    ("T1\tChemical 0 7\n".repeat(64) + &line.repeat(count)).into()
}

/// For `bc5cdr`: a gold with so many mentions in one document, for [`overlapping_mentions`].
pub fn crowded_gold(count: usize) -> Vec<u8> {
    let mentions = each(count, |at| {
        format!("70001\t{}\t{}\tab\tChemical\tC1\n", at * 3, at * 3 + 2)
    });
    format!(
        "70001|t|{}\n{mentions}70001\tCID\tC1\tD1\n",
        "ab ".repeat(count)
    )
    .into()
}

/// For `bc5cdr` and [`crowded_gold`] of `gold` mentions: so many that each overlap all of those.
/// Try 2,500 for a gold of 5,000, which leaves half of it searching for a partner.
pub fn overlapping_mentions(count: usize, gold: usize) -> Vec<u8> {
    each(count, |at| {
        format!("70001\t0\t{}\t\tChemical\n", gold * 3 + at)
    })
    .into()
}

/// For `conll`: a gold of so many sentences, which is also a right run.
pub fn sentences(count: usize) -> Vec<u8> {
    each(count, |at| format!("w{at}\tB-X\nis\tO\n\n")).into()
}

/// For `conll` and the gold of [`sentences`]: the same, the last first. Try 300,000.
pub fn reversed_sentences(count: usize) -> Vec<u8> {
    each(count, |at| format!("w{}\tB-X\nis\tO\n\n", count - 1 - at)).into()
}
