//! Serves a folder of packaged charts on loopback: as a Helm repository, and as an OCI registry in
//! which `NAME-VERSION.tgz` is `ANY/NAME:VERSION`.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, thread};

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";

pub struct Registry {
    /// `127.0.0.1:PORT`.
    pub address: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Registry {
    pub fn serve(folder: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let registry =
            Self { address: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let requests = registry.requests.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (folder, requests) = (folder.clone(), requests.clone());
                thread::spawn(move || answer(stream, &folder, &requests));
            }
        });
        registry
    }

    /// The request lines since the last look, such as `GET /index.yaml`.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn answer(mut stream: TcpStream, folder: &Path, requests: &Mutex<Vec<String>>) -> Option<()> {
    let mut reader = BufReader::new(&stream);
    // A client may try TLS first, and takes an answer in plain HTTP as its cue.
    if *reader.fill_buf().ok()?.first()? == 0x16 {
        return stream.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").ok();
    }
    let head: Vec<String> =
        reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut words = head.first()?.split([' ', '?']);
    let (method, path) = (words.next()?, words.next()?);
    requests.lock().unwrap().push(format!("{method} {path}"));
    let found = match path.trim_matches('/').split('/').collect::<Vec<_>>()[..] {
        ["v2"] => Some(("application/json", b"{}".to_vec())),
        ["v2", .., name, _, wanted] => from_registry(folder, name, wanted),
        _ => fs::read(folder.join(&path[1..])).ok().map(|body| ("application/octet-stream", body)),
    };
    let status = if found.is_some() { "200 OK" } else { "404 Not Found" };
    let (kind, body) = found.unwrap_or(("text/plain", Vec::new()));
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\nDocker-Content-Digest: {}\r\nConnection: close\r\n\r\n",
        body.len(),
        digest(&body)
    );
    stream.write_all(&[head.as_bytes(), if method == "GET" { &body } else { &[] }].concat()).ok()
}

fn digest(body: &[u8]) -> String {
    Sha256::digest(body).iter().fold("sha256:".to_owned(), |text, byte| format!("{text}{byte:02x}"))
}

/// `wanted` is a tag, a digest, or `list` for the tags.
fn from_registry(folder: &Path, name: &str, wanted: &str) -> Option<(&'static str, Vec<u8>)> {
    let mut tags = Vec::new();
    for file in fs::read_dir(folder).ok()?.flatten() {
        let file_name = file.file_name().into_string().ok()?;
        let tag =
            file_name.strip_prefix(&format!("{name}-")).and_then(|rest| rest.strip_suffix(".tgz"));
        let Some(tag) = tag.filter(|tag| tag.starts_with(|c: char| c.is_ascii_digit())) else {
            continue;
        };
        let config =
            json!({"apiVersion": "v2", "name": name, "version": tag}).to_string().into_bytes();
        let config = ("application/vnd.cncf.helm.config.v1+json", config);
        let layer =
            ("application/vnd.cncf.helm.chart.content.v1.tar+gzip", fs::read(file.path()).ok()?);
        let entry = |(kind, body): &(&str, Vec<u8>)| -> Value {
            json!({"mediaType": kind, "digest": digest(body), "size": body.len()})
        };
        let manifest = json!({"schemaVersion": 2, "mediaType": MANIFEST, "config": entry(&config), "layers": [entry(&layer)]});
        let manifest = (MANIFEST, manifest.to_string().into_bytes());
        if tag == wanted {
            return Some(manifest);
        }
        if let Some(found) =
            [manifest, config, layer].into_iter().find(|(_, body)| digest(body) == wanted)
        {
            return Some(found);
        }
        tags.push(tag.to_owned());
    }
    (wanted == "list")
        .then(|| ("application/json", json!({"name": name, "tags": tags}).to_string().into_bytes()))
}
