//! A loopback stand-in for GitHub's API, with the comments of one pull request.

use helm_rdiff::object::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub const REPOSITORY: &str = "team/shop";
pub const PULL_REQUEST: &str = "7";
/// A workflow's token, which has no user and writes as a bot.
pub const WORKFLOW_TOKEN: &str = "of-the-workflow";
pub const PERSONAL_TOKEN: &str = "of-a-person";
pub const READ_ONLY_TOKEN: &str = "of-a-fork";
const LONGEST_BODY: usize = 65_536;

pub struct GitHub {
    pub url: String,
    comments: Arc<Mutex<Comments>>,
}

#[derive(Default)]
struct Comments {
    all: Vec<Value>,
    last_id: u64,
}

struct Request {
    method: String,
    target: String,
    token: String,
    body: Value,
}

impl GitHub {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let comments = Arc::<Mutex<Comments>>::default();
        let served = comments.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (status, body) = served.lock().unwrap().answer(&read_request(&stream));
                write!(stream, "HTTP/1.1 {status} -\r\nConnection: close\r\n\r\n{body}").unwrap();
            }
        });
        Self { url, comments }
    }

    pub fn add_bystanders_comment(&self, body: &str) {
        let user = json!({"login": "bystander", "type": "User"});
        self.comments.lock().unwrap().add(user, &json!(body));
    }

    /// Oldest first.
    pub fn bodies(&self) -> Vec<String> {
        let comments = self.comments.lock().unwrap();
        comments.all.iter().map(|comment| comment["body"].as_str().unwrap().to_owned()).collect()
    }
}

impl Comments {
    fn add(&mut self, user: Value, body: &Value) {
        self.last_id += 1;
        self.all.push(json!({"id": self.last_id, "user": user, "body": body}));
    }

    fn answer(&mut self, request: &Request) -> (u16, Value) {
        let Request { method, target, token, body } = request;
        let user = match token.as_str() {
            PERSONAL_TOKEN => json!({"login": "person", "type": "User"}),
            WORKFLOW_TOKEN | READ_ONLY_TOKEN => json!({"login": "actions[bot]", "type": "Bot"}),
            _ => return (401, json!({})),
        };
        if target == "/user" {
            return if token == PERSONAL_TOKEN { (200, user) } else { (403, json!({})) };
        }
        if method != "GET" && token == READ_ONLY_TOKEN {
            return (403, json!({}));
        }
        if body["body"].as_str().is_some_and(|text| text.chars().count() > LONGEST_BODY) {
            return (422, json!({}));
        }
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let issues = format!("/repos/{REPOSITORY}/issues");
        let is_list = path == format!("{issues}/{PULL_REQUEST}/comments");
        let is_named = |comment: &Value| path == format!("{issues}/comments/{}", comment["id"]);
        match (method.as_str(), self.all.iter().position(is_named)) {
            ("GET", _) if is_list => return (200, self.page(query)),
            ("POST", _) if is_list => self.add(user, &body["body"]),
            ("PATCH", Some(at)) => self.all[at]["body"] = body["body"].clone(),
            ("DELETE", Some(at)) => drop(self.all.remove(at)),
            _ => return (404, json!({})),
        }
        (200, json!({}))
    }

    fn page(&self, query: &str) -> Value {
        let number = |name: &str| -> Option<usize> {
            query.split('&').find_map(|pair| pair.strip_prefix(name)?.parse().ok())
        };
        let mut pages = self.all.chunks(number("per_page=").unwrap_or(30));
        json!(pages.nth(number("page=").unwrap_or(1) - 1).unwrap_or_default())
    }
}

fn read_request(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map(Result::unwrap);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name));
    let mut body = vec![0; header("Content-Length: ").map_or(0, |size| size.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let words: Vec<&str> = head[0].split(' ').collect();
    Request {
        method: words[0].to_owned(),
        target: words[1].to_owned(),
        token: header("Authorization: Bearer ").unwrap_or_default().to_owned(),
        body: serde_json::from_slice(&body).unwrap_or_default(),
    }
}
