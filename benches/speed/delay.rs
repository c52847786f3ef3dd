//! A loopback proxy that puts a network's round trip between clients and the API server.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

/// Serves until the process ends, and returns its address.
pub fn start(server: SocketAddr, round_trip: Duration) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            thread::spawn(move || {
                // Opening a connection takes a round trip of its own.
                thread::sleep(round_trip);
                let server = TcpStream::connect(server).unwrap();
                forward(&client, &server, round_trip / 2);
                forward(&server, &client, round_trip / 2);
            });
        }
    });
    address
}

/// Reading and writing are apart, so that the delay adds latency without limiting throughput.
fn forward(from: &TcpStream, to: &TcpStream, delay: Duration) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    to.set_nodelay(true).unwrap();
    let (sent, in_flight) = mpsc::channel::<(Instant, Vec<u8>)>();
    thread::spawn(move || {
        let mut buffer = vec![0; 256 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            sent.send((Instant::now() + delay, buffer[..length].to_vec())).ok();
        }
    });
    thread::spawn(move || {
        let delivered = in_flight.iter().try_for_each(|(due, bytes)| {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            to.write_all(&bytes)
        });
        to.shutdown(if delivered.is_ok() { Shutdown::Write } else { Shutdown::Both }).ok();
    });
}
