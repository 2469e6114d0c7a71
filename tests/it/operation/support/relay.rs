//! A network between a client and one of a test's servers, which can fail.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

pub struct Relay {
    pub address: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    sent: usize,
    cut_at: Option<usize>,
    lose_answer_with: Option<&'static str>,
    down: bool,
    delay: Duration,
    cuts: usize,
}

impl Relay {
    pub fn to(server: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Self {
            address: listener.local_addr().unwrap().to_string(),
            state: Arc::default(),
        };
        let (server, state) = (server.to_owned(), Arc::clone(&relay.state));
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Ok(server) = TcpStream::connect(&server) else {
                    continue;
                };
                let copy = |stream: &TcpStream| stream.try_clone().unwrap();
                for (from, to, outward) in [
                    (copy(&client), copy(&server), true),
                    (server, client, false),
                ] {
                    let state = Arc::clone(&state);
                    thread::spawn(move || {
                        pass_on(from, to, |bytes| {
                            let delay = state.lock().unwrap().delay;
                            thread::sleep(if outward { Duration::ZERO } else { delay });
                            state.lock().unwrap().passes(bytes, outward)
                        })
                    });
                }
            }
        });
        relay
    }

    /// Drops one connection, once clients have sent this much.
    pub fn cut_at(&self, bytes: usize) {
        self.state.lock().unwrap().cut_at = Some(bytes);
    }

    /// Drops the connection in place of the next answer that has these words.
    pub fn lose_answer_with(&self, words: &'static str) {
        self.state.lock().unwrap().lose_answer_with = Some(words);
    }

    pub fn delay_answers(&self, delay: Duration) {
        self.state.lock().unwrap().delay = delay;
    }

    pub fn set_down(&self, down: bool) {
        self.state.lock().unwrap().down = down;
    }

    /// How many bytes clients have sent.
    pub fn sent(&self) -> usize {
        self.state.lock().unwrap().sent
    }

    pub fn cuts(&self) -> usize {
        self.state.lock().unwrap().cuts
    }
}

impl State {
    fn passes(&mut self, bytes: &[u8], outward: bool) -> bool {
        let cut = if outward {
            self.sent += bytes.len();
            self.cut_at.take_if(|at| self.sent >= *at).is_some()
        } else {
            let answer = String::from_utf8_lossy(bytes);
            self.lose_answer_with
                .take_if(|words| answer.contains(*words))
                .is_some()
        };
        self.cuts += usize::from(cut);
        !cut && !self.down
    }
}

fn pass_on(mut from: TcpStream, mut to: TcpStream, passes: impl Fn(&[u8]) -> bool) {
    let mut buffer = vec![0; 64 << 10];
    while let Ok(read @ 1..) = from.read(&mut buffer) {
        if !passes(&buffer[..read]) || to.write_all(&buffer[..read]).is_err() {
            break;
        }
    }
    let _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
}
