//! Serves a folder of packaged charts on loopback: as a Helm repository, and as an OCI registry in
//! which `NAME-VERSION.tgz` is `ANY/NAME:VERSION`. A `NAME.git` in it is served as git does.

use helm_rdiff::object::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::{fs, thread};

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";

pub struct Registry {
    /// `127.0.0.1:PORT`.
    pub address: String,
    folder: PathBuf,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Registry {
    pub fn serve(folder: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let registry = Self {
            address: listener.local_addr().unwrap().to_string(),
            folder: folder.clone(),
            requests: Arc::default(),
        };
        let requests = registry.requests.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (folder, requests) = (folder.clone(), requests.clone());
                thread::spawn(move || answer(stream, &folder, &requests));
            }
        });
        registry
    }

    pub fn digest_of(&self, name: &str, version: &str) -> String {
        digest(&from_registry(&self.folder, name, version).unwrap().1)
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
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut words = head.first()?.split([' ', '?']);
    let (method, path) = (words.next()?, words.next()?);
    requests.lock().unwrap().push(format!("{method} {path}"));
    let found = match path.trim_matches('/').split('/').collect::<Vec<_>>()[..] {
        ["v2"] => Some(("application/json", b"{}".to_vec())),
        ["v2", .., name, _, wanted] => from_registry(folder, name, wanted),
        [name, "info", "refs"] => Some(git_references(&folder.join(name))),
        [name, "git-upload-pack"] => git_pack(&folder.join(name), &head, reader),
        _ => fs::read(folder.join(&path[1..])).ok().map(|body| ("application/octet-stream", body)),
    };
    let status = if found.is_some() { "200 OK" } else { "404 Not Found" };
    let (kind, body) = found.unwrap_or(("text/plain", Vec::new()));
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\nDocker-Content-Digest: {}\r\nConnection: close\r\n\r\n",
        body.len(),
        digest(&body)
    );
    stream
        .write_all(&[head.as_bytes(), if method == "HEAD" { &[] } else { &body[..] }].concat())
        .ok()
}

fn upload_pack(repository: &Path, flags: &[&str], input: &[u8]) -> Vec<u8> {
    let mut git = Command::new("git");
    git.args(["-c", "uploadpack.allowAnySHA1InWant=true", "upload-pack", "--stateless-rpc"])
        .args(flags)
        .arg(repository);
    let mut child =
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap().stdout
}

fn git_references(repository: &Path) -> (&'static str, Vec<u8>) {
    let listed = upload_pack(repository, &["--advertise-refs"], &[]);
    let body = [b"001e# service=git-upload-pack\n0000", &listed[..]].concat();
    ("application/x-git-upload-pack-advertisement", body)
}

fn git_pack(
    repository: &Path,
    head: &[String],
    mut body: impl Read,
) -> Option<(&'static str, Vec<u8>)> {
    let length =
        head.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok())?;
    let mut request = vec![0; length];
    body.read_exact(&mut request).ok()?;
    Some(("application/x-git-upload-pack-result", upload_pack(repository, &[], &request)))
}

fn digest(body: &[u8]) -> String {
    format!("sha256:{}", helm_rdiff::object::sha256(body))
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
