//! The operator's file of judges.

use super::{Desk, KEY};

#[test]
fn the_list_says_whose_texts_leave_the_machine() {
    let desk = Desk::new(
        "kind = 'ollama'\nmodel = 'small'\n\
         [relayed]\nkind = 'ollama'\nmodel = 'big:120b-cloud'\n\
         [hosted]\nkind = 'openai'\nmodel = 'gpt'\nkey_env = 'TEST_KEY'\n\
         [tunnel]\nkind = 'openai'\nmodel = 'm'\nurl = 'http://[::1]:1/v1'\nleaves_machine = true",
    );
    let expected = "embedded: MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli (entailment, on this machine)\n\
        hosted: gpt (chat, on another machine)\n\
        relayed: big:120b-cloud (chat, on another machine)\n\
        test: small (chat, on this machine)\n\
        tunnel: m (chat, on another machine)\n";
    assert_eq!(desk.run("judges").stdout, expected);
    assert!(
        desk.fail("judges --check tset")
            .contains("Choose among embedded, hosted, relayed, test, tunnel")
    );
}

#[test]
fn a_mistake_is_explained_and_a_pasted_key_is_not_repeated() {
    let chat = "kind = 'openai'\nmodel = 'm'\n";
    for (judge, expected) in [
        (
            format!("{chat}key = '{KEY}'"),
            "line 4: unknown field `key`",
        ),
        (
            format!("{chat}key_env = '{KEY}'"),
            "variable that key_env names",
        ),
        (
            format!("{chat}key_env = 'NO_SUCH_KEY'"),
            "variable NO_SUCH_KEY",
        ),
        (
            format!("{chat}key_file = '{KEY}'"),
            "key_file that cannot be read",
        ),
        (format!("{chat}timeout = '{KEY}'"), "line 4: expected"),
        (
            format!("{chat}url = 'https://me:{KEY}@example.org'"),
            "a user or a query",
        ),
        (format!("{chat}url = 'localhost:11434'"), "starts with http"),
        (format!("{chat}context = 9"), "no context"),
        (format!("{chat}leaves_machine = false"), "cannot be false"),
        (format!("kind = {KEY}"), "line 2"),
        ("kind = 'ollama'".to_owned(), "[test] needs a model"),
        (
            "kind = 'entailment'\nmodel = '../..'".to_owned(),
            "OWNER/NAME",
        ),
        (
            "kind = 'entailment'\nfolder = 'nowhere'".to_owned(),
            "config.json",
        ),
    ] {
        let error = Desk::new(&judge).fail("judges");
        assert!(error.contains(expected) && !error.contains(KEY), "{error}");
    }
}

#[test]
fn the_file_is_read_in_the_encodings_that_windows_writes() {
    let text = "[test]\r\nkind = 'ollama'\r\nmodel = 'café'\r\n";
    let marked = format!("\u{feff}{text}");
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows_1252 = text.chars().map(|c| c as u8).collect();
    for bytes in [marked.into_bytes(), utf16, windows_1252] {
        let desk = Desk::new("");
        std::fs::write(desk.path("judges.toml"), bytes).unwrap();
        let listed = desk.run("judges").stdout;
        assert!(listed.contains("test: café (chat"), "{listed}");
    }
}
