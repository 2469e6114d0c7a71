//! What single rows do to a score, and what is said about them.

use super::fixture::{COUNTS, Folder, RUN, brief, briefs, counts, error_of, problems, report_of};

/// Adds rows to the clean run, from line 8, and checks the counts and the only problem.
#[track_caller]
fn check(rows: &str, expected: [u64; 3], problem: &str, says: &str) {
    let report = report_of(format!("{RUN}{rows}"));
    assert_eq!(
        (counts(&report), briefs(&report.problems)),
        (expected, vec![problem.to_owned()])
    );
    assert!(
        report.problems[0].message.contains(says),
        "{}",
        report.problems[0]
    );
}

#[test]
fn the_gene_may_come_first() {
    let report = report_of(format!(
        "{RUN}12488248\tINHIBITOR\tArg1:T4\tArg2:T1\n9876543\tactivator\targ2:t3\targ1:t2\n"
    ));
    assert_eq!((counts(&report), report.problems.len()), ([6, 2, 0], 0));
}

#[test]
fn a_repeat_counts_once_however_it_is_spelled() {
    check(
        "12488248\tINHIBITOR\tArg1:T1\tArg2:T3\n12488248.0\tinhibitor\tT3\tT1\n",
        COUNTS,
        "note duplicate-rows x2 @8",
        "once",
    );
    check(
        "9876543\tpart_of.\tT2\tT3\n",
        COUNTS,
        "note duplicate-rows x1 @8",
        "once",
    );
}

#[test]
fn negative_rows_are_ignored() {
    check(
        "12488248\tNO_RELATION\tT1\tT3\n12488248\tno relation\tT1\tT2\n",
        COUNTS,
        "note negative-rows x2 @8",
        "2 rows",
    );
}

#[test]
fn a_misspelt_type_is_ignored_with_a_suggestion() {
    check(
        "12488248\tINHIBTOR\tT1\tT4\n",
        COUNTS,
        "warning unknown-label x1 @8",
        "\"INHIBTOR\" (did you mean INHIBITOR?)",
    );
    check(
        "12488248\tCPR:4\tT1\tT4\n",
        COUNTS,
        "warning unknown-label x1 @8",
        "\"CPR:4\".",
    );
}

#[test]
fn a_pair_that_cannot_be_is_a_false_positive() {
    check(
        "12488248\tINHIBITOR\tT1\tT99\n",
        [4, 3, 2],
        "warning unknown-entity x1 @8",
        "T99 in 12488248",
    );
    check(
        "12488248\tINHIBITOR\tT1\tgene_1\n12488248\tINHIBITOR\tT1\tgene_2\n",
        [4, 4, 2],
        "warning unknown-entity x2 @8",
        "lacks",
    );
    check(
        "12488248\tINHIBITOR\tT1\tT2\n",
        [4, 3, 2],
        "warning impossible-pair x1 @8",
        "two chemicals",
    );
    check(
        "12488248\tINHIBITOR\tT3\tT3\n",
        [4, 3, 2],
        "warning impossible-pair x1 @8",
        "two genes",
    );
}

#[test]
fn background_documents_are_checked_but_not_scored() {
    check(
        "30000004\tINHIBITOR\tT1\tT99\n",
        COUNTS,
        "warning unknown-entity x1 @8",
        "T99 in 30000004",
    );
    check(
        "55555555\tINHIBITOR\tT1\tT99\n",
        COUNTS,
        "warning unknown-document x1 @8",
        "1 row ",
    );
}

#[test]
fn every_problem_is_found_in_one_pass() {
    let broken = "12488248\tINHIBITOR\tArg1:T1\n".repeat(7);
    let run = format!(
        "{RUN}{broken}#N/A\tAGONIST\tT1\tT2\n9876543\tAGONIST\taspirin\tT2\n9876543\tAGONST\tT2\tT1\n"
    );
    let found = problems(Folder::new().with("run", run).score());
    assert_eq!(
        briefs(&found),
        [
            "error missing-column x7 @8",
            "error bad-document-id x1 @15",
            "error bad-entity-id x1 @16",
            "warning unknown-label x1 @17"
        ]
    );
    let examples: Vec<_> = found[0]
        .examples
        .iter()
        .map(|example| (example.line, example.excerpt.as_str()))
        .collect();
    assert_eq!(
        examples,
        [8, 9, 10, 11, 12].map(|line| (line, "12488248\tINHIBITOR\tArg1:T1"))
    );
}

#[test]
fn a_broken_row_never_passes_for_a_title_or_shifts_its_columns() {
    for row in [
        "12488248\tINHIBITOR\tArg1:T1",
        "12488248\tINHIBITOR",
        "12488248",
        "12488248 INHIBITOR T1",
        "INHIBITOR\tArg1:T1\tArg2:T3",
        "INHIBITOR\tT1\tT3",
        "\tINHIBITOR\tT1\tT3",
        "12488248\t\tT1\tT3\t0.9",
        "12488248\tINHIBITOR\tT1\t0.9",
        "12488248\tINHIBITOR\tArg1:T1\tArg2:",
        "NaN\tINHIBITOR\tT1\tT3",
    ] {
        assert_eq!(error_of(format!("{row}\n{RUN}")).line, Some(1), "{row}");
        assert_eq!(
            error_of(format!("pmid\ttype\targ1\targ2\n{row}\n{RUN}")).line,
            Some(2),
            "{row}"
        );
        assert_eq!(error_of(format!("{RUN}{row}")).line, Some(8), "{row}");
    }
}

#[test]
fn two_rows_on_one_line_are_rejected() {
    assert_eq!(
        brief(&error_of(format!("{}{RUN}", RUN.trim_end()))),
        "error joined-rows x1 @7"
    );
}

#[test]
fn a_rounded_id_is_rejected() {
    assert_eq!(
        brief(&error_of(format!("{RUN}1.24882E+07\tINHIBITOR\tT1\tT4\n"))),
        "error rounded-document-id x1 @8"
    );
}

#[test]
fn two_columns_that_could_be_the_type_are_not_guessed_at() {
    let error = error_of("pmid,label,prediction,arg1,arg2\n12488248,AGONIST,INHIBITOR,T1,T3\n");
    assert_eq!(brief(&error), "error ambiguous-column x1 @1");
    assert_eq!(
        counts(&report_of(
            "pmid,label,type,arg1,arg2\n12488248,AGONIST,INHIBITOR,T1,T3\n"
        )),
        [1, 0, 5]
    );
}

#[test]
fn a_row_kept_in_one_cell_is_read() {
    let quoted: String = RUN.lines().map(|line| format!("\"{line}\"\n")).collect();
    assert_eq!(counts(&report_of(quoted)), COUNTS);
}

#[test]
fn a_run_for_another_split_is_rejected() {
    let error = error_of("11111111\tINHIBITOR\tT1\tT3\n22222222\tNO_RELATION\tT1\tT3\n");
    assert!(
        error.code == "wrong-split" && error.message.contains("another split"),
        "{error}"
    );
}

#[test]
fn a_run_of_negatives_scores_zero_and_is_told_so() {
    let report = report_of("12488248\tNO_RELATION\tT1\tT3\n");
    assert_eq!(counts(&report), [0, 0, 6]);
    assert_eq!(
        briefs(&report.problems),
        ["warning no-relations x1", "note negative-rows x1 @1"]
    );
}

#[test]
fn a_run_that_stops_early_is_scored_and_told_its_coverage() {
    // File order is not the order of the ids, and a run may have followed either.
    let ids: Vec<_> = (0..200).map(|n| 1000 + n * 77 % 200).collect();
    let entities: String = ids
        .iter()
        .map(|id| format!("{id}\tT1\tCHEMICAL\t0\t1\ta\n{id}\tT2\tGENE\t2\t3\tb\n"))
        .collect();
    let rows = |ids: &mut dyn Iterator<Item = i32>| {
        ids.map(|id| format!("{id}\tAGONIST\tT1\tT2\n"))
            .collect::<String>()
    };
    let report = |run: String| {
        let settings = "preset = 'drugprot'\n[files]\ngold = 'gold'\nentities = 'entities'";
        Folder::new()
            .with("task.toml", settings)
            .with("entities", &entities)
            .with("gold", rows(&mut (1000..1200)))
            .with("run", run)
            .report()
    };
    for (run, coverage) in [
        (
            rows(&mut ids[..100].iter().copied()),
            "100 of the 200 released documents (50%)",
        ),
        (rows(&mut ids[..170].iter().copied()), "170 of the 200"),
        (rows(&mut (1000..1170)), "170 of the 200"),
    ] {
        let report = report(run);
        assert_eq!(briefs(&report.problems), ["warning low-coverage x1"]);
        assert!(
            report.problems[0].message.contains(coverage),
            "{}",
            report.problems[0]
        );
    }
    assert_eq!(
        report(rows(&mut (1000..1200).filter(|id| id % 3 != 0))).problems,
        []
    );
}

#[test]
fn excerpts_cannot_steer_a_terminal() {
    let report = report_of(format!(
        "{RUN}12488248\t\u{1b}[31mRED\u{202e}{}\tT1\tT3\n",
        "!".repeat(5000)
    ));
    let problem = &report.problems[0];
    for text in [&problem.message, &problem.examples[0].excerpt] {
        assert!(
            text.contains("\\u{1b}[31mRED\\u{202e}") && text.len() < 250,
            "{text}"
        );
    }
}

#[test]
fn lines_are_numbered_rightly_far_into_a_long_file() {
    for end in ["\n", "\r\n", "\r"] {
        let filler = format!("55555555\tNO_RELATION\tArg1:T1\tArg2:T2{end}").repeat(75_000);
        let run = format!(
            "title{end}{filler}{}{filler}9876543\tAGONIST\tT2\tT1{end}oops{end}",
            RUN.replace('\n', end)
        );
        let found = problems(Folder::new().with("run", run).score());
        let expected = [
            "error missing-column x1 @150010",
            "warning unknown-document x150000 @2",
            "note skipped-lines x1 @1",
            "note negative-rows x150000 @2",
            "note duplicate-rows x1 @150009",
        ];
        assert_eq!(briefs(&found), expected, "{end:?}");
    }
}
