//! Both chat protocols against a real Ollama, which the test starts on a spare port.
//!
//! `GOLDBOARD_TEST_CHAT_MODEL` names a folder with the safetensors of a small chat model. It checks
//! the plumbing, so nothing here depends on its verdicts being right.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use super::{Desk, counts};

pub struct Ollama {
    /// Host and port. It serves one model, named `small`.
    pub address: String,
    server: Child,
    home: Desk,
}

impl Ollama {
    pub fn start() -> Self {
        let model = std::env::var("GOLDBOARD_TEST_CHAT_MODEL").expect("GOLDBOARD_TEST_CHAT_MODEL");
        let address = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .to_string();
        let home = Desk::new("");
        // Several threads wait for each other by spinning, which crawls on a busy machine.
        home.write(
            "Modelfile",
            &format!("FROM {model}\nPARAMETER num_thread 1\n"),
        );
        let server = Self::command(&address, &home)
            .arg("serve")
            .stderr(Stdio::null())
            .spawn();
        let ollama = Self {
            server: server.expect("ollama is on the PATH"),
            address,
            home,
        };
        let deadline = Instant::now() + Duration::from_secs(60);
        while TcpStream::connect(&ollama.address).is_err() {
            assert!(Instant::now() < deadline, "Ollama did not start");
            std::thread::sleep(Duration::from_millis(100));
        }
        ollama.create("small");
        ollama
    }

    /// Offers the model under one more name.
    pub fn create(&self, name: &str) {
        let mut command = Self::command(&self.address, &self.home);
        let created = command.args(["create", name]).output().unwrap();
        assert!(
            created.status.success(),
            "{}",
            String::from_utf8_lossy(&created.stderr)
        );
    }

    /// The model as Ollama converted it, which llama.cpp reads too.
    pub fn gguf(&self) -> std::path::PathBuf {
        let blobs = std::fs::read_dir(self.home.path("models/blobs")).unwrap();
        let paths = blobs.map(|blob| blob.unwrap().path());
        let is_gguf = |path: &std::path::PathBuf| std::fs::read(path).unwrap().starts_with(b"GGUF");
        paths.into_iter().find(is_gguf).expect("a converted model")
    }

    fn command(address: &str, home: &Desk) -> Command {
        let mut command = Command::new("ollama");
        command.current_dir(home.path("")).stdout(Stdio::null());
        command
            .env("HOME", home.path(""))
            .env("OLLAMA_MODELS", home.path("models"));
        command
            .env("OLLAMA_HOST", address)
            .env("OLLAMA_NO_CLOUD", "1")
            .env("OLLAMA_CONTEXT_LENGTH", "2048");
        command
    }

    fn native(&self, model: &str) -> Desk {
        let address = &self.address;
        Desk::with_task(&format!(
            "kind = 'ollama'\nmodel = '{model}'\nurl = 'http://{address}'\ncontext = 2048\nmax_tokens = 300"
        ))
    }

    fn compatible(&self) -> Desk {
        let address = &self.address;
        Desk::with_task(&format!(
            "kind = 'openai'\nmodel = 'small'\nurl = 'http://{address}/v1'\nmax_tokens = 300"
        ))
    }
}

impl Drop for Ollama {
    /// Killed outright, it would leave the model's process behind.
    fn drop(&mut self) {
        let _ = Command::new("kill")
            .arg(self.server.id().to_string())
            .status();
        let _ = self.server.wait();
    }
}

#[test]
#[ignore = "needs Ollama and a small chat model"]
fn a_real_ollama_judges_through_both_protocols_and_cuts_nothing_unnoticed() {
    let ollama = Ollama::start();
    let example = |input: &str| json!([{"example_id": 1, "input": input, "reference": "It hurts.", "subclaims_reference": ["It hurts."]}]);
    for desk in [ollama.native("small"), ollama.compatible()] {
        desk.task("claim_judge = 'sentences'", &example("[0] It hurts a lot."));
        let measures = desk.score();
        assert_eq!(
            counts(&measures["unresolved"]),
            [0, 3],
            "{}",
            desk.read("verdicts.json")
        );
        assert!(desk.verdict()["explanation"].as_str().unwrap().len() > 1);
    }

    let desk = ollama.native("small");
    desk.task(
        "",
        &json!([{"example_id": 1, "input": "[0] a", "reference": "The knee is swollen."}]),
    );
    desk.run("doclens prepare . --output full.json");
    assert!(desk.read("full.json")[0]["subclaims_reference"][0].is_string());

    let long = json!([{"example_id": 1, "input": format!("[0] {}", "It hurts. ".repeat(1000))}]);
    desk.task("", &long);
    assert_eq!(counts(&desk.score_despite_failures()["unresolved"]), [1, 1]);
    assert!(
        desk.verdict()["explanation"]
            .as_str()
            .unwrap()
            .contains("too long")
    );
    let desk = ollama.compatible();
    desk.task("", &long);
    assert!(
        desk.fail("score . run.json")
            .contains("may have cut the prompt")
    );

    assert!(
        ollama
            .native("absent")
            .fail("score . run.json")
            .contains("cannot be used: status 404")
    );
}
