//! `goldboard drugprot`.

use super::goldboard;
use crate::fixture::{Folder, RUN};

const SHORT_FLAGS: &str = "drugprot -g gold -p run -e entities --pmids documents";

#[test]
fn standard_output_is_the_librarys() {
    let folder = Folder::new();
    let output = goldboard(
        folder.path(),
        "drugprot --gs_path gold --pred_path run --ent_path entities --pmids documents",
    );
    assert_eq!((output.status, output.stderr.as_str()), (0, ""));
    let lines: Vec<_> = output.stdout.lines().collect();
    assert_eq!(
        (lines[0], lines[7]),
        ("Loading GS files...", "By relation type")
    );
    let per_type = [
        ("ACTIVATOR", "0.0"),
        ("INHIBITOR", "0.5"),
        ("AGONIST", "1.0"),
        ("SUBSTRATE", "1.0"),
        ("PART-OF", "1.0"),
    ];
    let per_type =
        per_type.map(|(label, rate)| ["p", "r", "f1"].map(|name| format!("{name}_{label}={rate}")));
    assert_eq!(lines[8..23], per_type.concat());
    let absent = "INDIRECT-DOWNREGULATOR,INDIRECT-UPREGULATOR,DIRECT-REGULATOR,AGONIST-ACTIVATOR,\
                  AGONIST-INHIBITOR,ANTAGONIST,PRODUCT-OF,SUBSTRATE_PRODUCT-OF";
    assert!(
        lines[23].ends_with(&format!("Gold Standard: {absent}"))
            && lines[24].ends_with(&format!("Predictions: {absent}"))
    );
    assert_eq!(
        lines[27..],
        ["p_micro=0.667", "r_micro=0.667", "f1_micro=0.667"]
    );
}

#[test]
fn standard_error_says_when_exact_rules_differ() {
    let folder = Folder::new().with("run", format!("{RUN}12488248\tINHIBITOR\tT1\tT2\n"));
    let output = goldboard(folder.path(), SHORT_FLAGS);
    assert!(output.stdout.ends_with("f1_micro=0.667\n"));
    assert!(
        output.stderr.contains("official: TP 4, FP 2, FN 2")
            && output.stderr.contains("exact:    TP 4, FP 3, FN 2")
    );
}

#[test]
fn a_rejected_run_prints_no_figures() {
    let output = goldboard(Folder::new().with("run", "").path(), SHORT_FLAGS);
    assert_eq!((output.status, output.stdout.as_str()), (1, ""));
}
