//! A real llama.cpp server, whose four slots share one small context.

use std::fs;
use std::process::{Child, Command, Stdio};

use serde_json::json;

use super::ollama::Ollama;
use super::{Desk, counts};
use crate::server::support::{eventually, free_port};

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs llama-server, Ollama and a small chat model"]
fn a_real_llama_cpp_that_is_crowded_resolves_everything_and_one_that_overflows_gives_no_score() {
    let (ollama, port) = (Ollama::start(), free_port().to_string());
    let desk = Desk::new(&format!(
        "kind = 'openai'\nmodel = 'small'\nurl = 'http://127.0.0.1:{port}/v1'\nmax_tokens = 500"
    ));
    let mut command = Command::new("llama-server");
    command
        .arg("--model")
        .arg(ollama.gguf())
        .args(["--port", &port]);
    command
        .args("--host 127.0.0.1 --ctx-size 1024 --parallel 4 --kv-unified --threads 1".split(' '));
    command
        .stdout(Stdio::null())
        .stderr(fs::File::create(desk.path("log")).unwrap());
    let _server = Server(command.spawn().expect("llama-server is on the PATH"));
    let log = || fs::read_to_string(desk.path("log")).unwrap();
    eventually("llama.cpp", || log().contains("listening on").then_some(()));

    let examples = |length: usize| {
        (0..4).map(move |id| json!({"example_id": id, "input": format!("[0] Day {id}. {}", "It hurts. ".repeat(length))}))
    };
    let run = (0..4).map(|id| json!({"example_id": id, "output": "It hurts [0]."}));
    desk.write("run.json", &json!(Vec::from_iter(run)));
    desk.task("", &examples(80).collect());
    assert_eq!(counts(&desk.score()["unresolved"]), [0, 4]);
    assert!(
        log().contains("Context size has been exceeded"),
        "{}",
        log()
    );

    desk.task("", &examples(500).collect());
    let error = desk.fail("score . run.json");
    assert!(
        error.contains("no verdict in 4 of 4 judgements") && error.contains("too long"),
        "{error}"
    );
}
