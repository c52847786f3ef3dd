//! A loopback proxy before the real API server, which fails the requests that a test picks.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use helm_rdiff::object::json;
use rustls::{ServerConnection, StreamOwned};

use super::{Api, Sandbox, User};

pub type Asked = http::Request<Vec<u8>>;

#[derive(Clone, Debug)]
pub enum Fault {
    /// Never answers.
    Stall,
    /// Answers a byte now and then, for ever.
    Trickle,
    /// Closes the connection without a word.
    Drop,
    /// Closes it in the middle of the answer.
    Cut,
    /// Refuses as Kubernetes would.
    Status(u16),
    /// Answers 429 as a gateway would, with `Retry-After: 0`.
    RetryAtOnce,
    /// Answers with this status and body.
    Answer(u16, String),
}

pub struct Faulty {
    /// The sandbox's admin, behind the proxy.
    pub user: User,
    faults: Arc<AtomicUsize>,
}

impl Faulty {
    /// How many requests have met a fault.
    pub fn faults(&self) -> usize {
        self.faults.load(Ordering::SeqCst)
    }
}

pub fn is_from_helm(request: &Asked) -> bool {
    !request.headers()["user-agent"].as_bytes().starts_with(b"helm-rdiff/")
}

impl Sandbox {
    /// Until the process ends, the proxy passes on each request for which `pick` has no fault.
    /// It does so as the admin, whatever the request's token, and drops the server's headers.
    pub fn faulty(&self, pick: impl Fn(&Asked) -> Option<Fault> + Send + Sync + 'static) -> Faulty {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("https://{}", listener.local_addr().unwrap());
        let user =
            self.edited_user(|config| config["clusters"][0]["cluster"]["server"] = json!(address));
        let faults = Arc::new(AtomicUsize::new(0));
        let (tls, upstream, count) =
            (self.cluster.tls(), Api::connect(&self.admin.kubeconfig), faults.clone());
        let counted = move |request: &Asked| {
            pick(request).inspect(|_| _ = count.fetch_add(1, Ordering::SeqCst))
        };
        let shared = Arc::new((upstream, counted));
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let stream = StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), socket);
                let shared = shared.clone();
                thread::spawn(move || serve(stream, &shared.0, &shared.1));
            }
        });
        Faulty { user, faults }
    }
}

fn read_request(stream: &mut impl BufRead) -> Option<Asked> {
    let head: Vec<_> =
        stream.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut words = head.first()?.split(' ');
    let mut request = http::Request::builder().method(words.next()?).uri(words.next()?);
    let mut body = Vec::new();
    for (name, value) in head.iter().filter_map(|line| line.split_once(": ")) {
        match name.to_lowercase().as_str() {
            "content-length" => body.resize(value.parse().ok()?, 0),
            "accept" | "authorization" | "content-type" | "user-agent" => {
                request = request.header(name, value)
            }
            _ => {}
        }
    }
    stream.read_exact(&mut body).ok()?;
    request.body(body).ok()
}

fn serve(
    stream: impl Read + Write,
    upstream: &Api,
    pick: impl Fn(&Asked) -> Option<Fault>,
) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    while let Some(mut request) = read_request(&mut stream) {
        let stream = stream.get_mut();
        let mut send = |status: u16, media: &str, length: usize, body: &[u8]| {
            let headers = format!("Content-Type: {media}\r\nContent-Length: {length}");
            let head = format!("HTTP/1.1 {status} X\r\n{headers}\r\n\r\n");
            stream.write_all(&[head.as_bytes(), body].concat()).and_then(|()| stream.flush())
        };
        let json = "application/json";
        match pick(&request) {
            None => {
                request.headers_mut().remove("authorization");
                let (head, body) = upstream.relay(request);
                let media =
                    head.headers.get("content-type").map_or(json, |media| media.to_str().unwrap());
                send(head.status.as_u16(), media, body.len(), &body)?;
            }
            Some(Fault::Stall) => return stream.read_exact(&mut [0]),
            Some(Fault::Drop) => break,
            Some(Fault::Cut) => return send(200, json, 100, b"{"),
            Some(Fault::Trickle) => {
                send(200, json, 1 << 30, b"{")?;
                loop {
                    thread::sleep(Duration::from_millis(200));
                    stream.write_all(b" ").and_then(|()| stream.flush())?;
                }
            }
            Some(Fault::Status(code)) => {
                let body = json!({"apiVersion": "v1", "kind": "Status", "code": code, "message": "injected"});
                send(code, json, body.to_string().len(), body.to_string().as_bytes())?;
            }
            Some(Fault::RetryAtOnce) => {
                stream
                    .write_all(b"HTTP/1.1 429 X\r\nRetry-After: 0\r\nContent-Length: 0\r\n\r\n")?;
                stream.flush()?;
            }
            Some(Fault::Answer(status, body)) => send(status, json, body.len(), body.as_bytes())?,
        }
    }
    Ok(())
}
