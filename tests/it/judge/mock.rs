//! A model's server on a spare port of this machine, whose replies a test gives.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};

pub struct Mock {
    /// With no path.
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone, Debug)]
pub struct Request {
    /// How many came before it.
    pub number: usize,
    pub time: Instant,
    pub path: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    pub body: Value,
}

/// A whole HTTP response.
pub struct Reply(pub String);

impl Mock {
    pub fn new(reply: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let shared = Arc::new((reply, mock.requests.clone()));
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let shared = shared.clone();
                thread::spawn(move || {
                    let mut request = read_request(&stream)?;
                    let mut requests = shared.1.lock().unwrap();
                    request.number = requests.len();
                    requests.push(request.clone());
                    drop(requests);
                    stream.write_all(shared.0(&request).0.as_bytes()).ok()
                });
            }
        });
        mock
    }

    /// An OpenAI endpoint that answers the built-in prompts. Its claims are a text's sentences, and
    /// a text supports what it holds word for word.
    pub fn literal() -> Self {
        Self::new(|request| Reply::completion(&literal_reply(request), "stop"))
    }

    /// Its table in a `judges.toml`, as an OpenAI endpoint.
    pub fn as_judge(&self) -> String {
        format!("kind = 'openai'\nmodel = 'mock'\nurl = '{}/v1'\n", self.url)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Request {
    pub fn last_message(&self) -> &str {
        let last = self.body["messages"]
            .as_array()
            .and_then(|messages| messages.last());
        last.unwrap()["content"].as_str().unwrap()
    }
}

impl Reply {
    /// Each of `headers` ends with CRLF.
    pub fn new(status: u16, headers: &str, body: &(impl ToString + ?Sized)) -> Self {
        let body = body.to_string();
        let length = body.len();
        Self(format!(
            "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n{headers}\r\n{body}"
        ))
    }

    pub fn completion(content: &(impl ToString + ?Sized), finish_reason: &str) -> Self {
        let choice =
            json!({"message": {"content": content.to_string()}, "finish_reason": finish_reason});
        Self::new(200, "", &json!({ "choices": [choice] }))
    }

    pub fn error(status: u16, code: &str, headers: &str) -> Self {
        Self::new(
            status,
            headers,
            &json!({"error": {"code": code, "message": "No."}}),
        )
    }
}

pub fn literal_reply(request: &Request) -> Value {
    let asked: Value = serde_json::from_str(request.last_message()).unwrap();
    let holds = |text: &Value, part: &Value| {
        text.as_str()
            .unwrap()
            .contains(part.as_str().unwrap().trim_end_matches('.'))
    };
    let verdict =
        |supported: bool| json!({"explanation": "Word for word.", "supported": supported});
    if let Some(claims) = asked["claims"].as_object() {
        let each = claims.iter();
        return each
            .map(|(number, claim)| (number.clone(), verdict(holds(&asked["text"], claim))))
            .collect();
    }
    if let Some(sources) = asked["sources"].as_array() {
        let needed = sources
            .iter()
            .filter(|source| holds(&source["text"], &asked["sentence"]));
        let needed: Vec<_> = needed.map(|source| &source["number"]).collect();
        let mut verdict = verdict(!needed.is_empty());
        verdict["provenance"] = json!(needed);
        return verdict;
    }
    let Some(text) = asked["text"].as_str() else {
        return verdict(holds(&asked["first"], &asked["second"]));
    };
    let sentences = text
        .lines()
        .filter(|line| line.contains('.'))
        .flat_map(|line| line.split(". "));
    let claims = sentences.map(|sentence| {
        sentence
            .split('[')
            .next()
            .unwrap()
            .trim_end_matches([' ', '.'])
    });
    json!({ "claims": claims.collect::<Vec<_>>() })
}

fn read_request(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map_while(Result::ok);
    let path = lines.next()?.split(' ').nth(1)?.to_owned();
    let headers = lines.map_while(|line| {
        let (name, value) = line.split_once(": ")?;
        Some((name.to_lowercase(), value.to_owned()))
    });
    let headers: HashMap<_, _> = headers.collect();
    let mut body = vec![
        0;
        headers
            .get("content-length")
            .map_or(0, |length| length.parse().unwrap())
    ];
    reader.read_exact(&mut body).ok()?;
    Some(Request {
        number: 0,
        time: Instant::now(),
        path,
        headers,
        body: serde_json::from_slice(&body).unwrap_or_default(),
    })
}
