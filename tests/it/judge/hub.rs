//! Fetching a model, from a mock of the hub.

use std::fs;

use sha2::{Digest, Sha256};

use super::Desk;
use super::mock::{Mock, Reply};
use crate::cli::output_of;

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const CONTENT: &str = "{}";

fn check(desk: &Desk, hub: &Mock, offline: &str) -> String {
    let mut command = desk.command("judges --check test");
    command
        .env("HF_ENDPOINT", &hub.url)
        .env("HF_HUB_OFFLINE", offline);
    command
        .env("HF_HOME", desk.path("home"))
        .env_remove("HF_HUB_CACHE")
        .env_remove("HF_TOKEN");
    output_of(&mut command).stderr
}

/// Like the real one, it redirects to where the bytes are.
fn hub(served: &'static str) -> Mock {
    let tag = hex::encode(Sha256::digest(CONTENT));
    Mock::new(move |request| match &*request.path {
        "/bytes" => Reply::new(200, "", served),
        path if path.starts_with("/old/") => Reply::new(
            307,
            &format!("location: {}\r\n", path.replace("/old/", "/some/")),
            "",
        ),
        _ => Reply::new(
            302,
            &format!("location: /bytes\r\nx-repo-commit: {COMMIT}\r\nx-linked-etag: \"{tag}\"\r\n"),
            "",
        ),
    })
}

#[test]
fn files_are_checked_and_kept_where_other_clients_find_them() {
    let desk = Desk::new("kind = 'entailment'\nmodel = 'some/model'");
    let root = desk.path("home/hub/models--some--model");
    let snapshot = root.join("snapshots").join(COMMIT);
    let (whole, damaged) = (hub(CONTENT), hub("[]"));
    assert!(check(&desk, &whole, "1").contains("HF_HUB_OFFLINE is set"));
    assert!(whole.requests().is_empty());

    assert!(
        check(&desk, &damaged, "0")
            .contains("not available: some/model cannot be fetched: config.json arrived damaged")
    );
    assert_eq!(fs::read_dir(&snapshot).unwrap().count(), 0);

    for offline in ["0", "1"] {
        assert!(check(&desk, &whole, offline).contains("it is not a DeBERTa-v3 model"));
    }
    assert_eq!(
        whole.requests()[0].path,
        format!("/some/model/resolve/{COMMIT}/config.json")
    );
    #[cfg(unix)]
    {
        let permissions = |path| fs::metadata(path).unwrap().permissions();
        assert_eq!(
            permissions(snapshot.join("model.safetensors")),
            permissions(root.join("refs/main"))
        );
    }
    assert_eq!(fs::read_to_string(root.join("refs/main")).unwrap(), COMMIT);
    assert_eq!(
        fs::read_to_string(snapshot.join("model.safetensors")).unwrap(),
        CONTENT
    );
}

#[test]
fn a_renamed_model_is_followed_and_its_signature_names_the_commit() {
    let desk = Desk::with_task("kind = 'entailment'\nmodel = 'old/model'");
    let hub = hub(CONTENT);
    assert!(check(&desk, &hub, "0").contains("it is not a DeBERTa-v3 model"));
    // A run with no citations needs no verdict.
    desk.write("run.json", r#"[{"example_id": 1, "output": "It hurts."}]"#);
    let mut score = desk.command("score . run.json --json");
    let report = output_of(
        score
            .env("HF_HUB_CACHE", desk.path("home/hub"))
            .env("HF_HUB_OFFLINE", "1"),
    )
    .json();
    let signature = report["signature"].as_str().unwrap();
    assert!(
        signature.contains(&format!("|judge:old/model:{}@", &COMMIT[..12])),
        "{signature}"
    );
}
