//! Secrets that show by their form, under no name at all.

use super::{ALPHANUMERIC, HEX, assert_texts, generated};
use base64::{Engine, prelude::BASE64_STANDARD};
use helm_rdiff::secret::{HIDDEN, KnownSecrets};

fn pem(label: &str, body: &str) -> String {
    format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----")
}

#[test]
fn addresses() {
    let (hex, token) = (generated(HEX, 32, 1), generated(ALPHANUMERIC, 24, 2));
    assert_texts(&[
        "postgres://app:«p@ss»@db:5432/x",
        "postgres://app:«a/b+c=»@db/app",
        "smtps://ops@example.test:«letmein»@smtp.example.test",
        "amqp://a:«first»@one,amqp://b:«second»@two",
        "redis://:«letmein»@cache redis://:$(PASS)@cache",
        "app:«letmein»@tcp(db:3306)/app",
        "jdbc:oracle:thin:app/«letmein»@db:1521/app",
        &format!("https://«{hex}»@errors.example.test/4"),
        &format!("https://hooks.slack.com/services/«T01/B02/{token}»"),
        &format!("https://chat.example.test/hooks/«{hex}»"),
        &format!("https://store.example.test/c?sv=2020&sig=«{hex}»&sp=r"),
        &format!("oci://registry.example.test:5000/app@sha256:{hex}{hex}"),
        &format!("registry.example.test:5000/app:1.2@sha256:{hex}{hex}"),
        "ssh://git@example.test:22/a.git git@example.test:a/b.git mailto:ops@example.test",
        "https://webhook.example.test:9443/validate-v1-pod",
    ]);
}

#[test]
fn tokens_keys_and_hashes() {
    let (hex, token) = (generated(HEX, 40, 1), generated(ALPHANUMERIC, 36, 2));
    let key = pem("EC PRIVATE KEY", &token);
    let login = BASE64_STANDARD.encode("admin:letmein");
    assert_texts(&[
        format!("use «{}_{token}» and «{}-{hex}»", "ghp", "glptt"),
        pem("EC PRIVATE KEY", "«abc\ndef»"),
        format!("«{}»", BASE64_STANDARD.encode(key)),
        format!("Basic «{login}»"),
        format!("app:«$2y$10${token}»\nops:«$apr1$salt${token}»\nold:«{{SHA}}{token}=»"),
        format!("base64:«{token}/+a=»"),
    ]);
}

#[test]
fn digests_identifiers_and_public_keys_stay_readable() {
    let (hex, noise) = (generated(HEX, 40, 1), generated(ALPHANUMERIC, 64, 2));
    let certificate = pem("CERTIFICATE", &noise);
    assert_texts(&[
        &hex,
        &certificate,
        &BASE64_STANDARD.encode(&certificate),
        &format!("ssh-ed25519 AAAAC3Nza{noise} ops"),
        &format!("\"uid\": \"{noise}\", integrity sha384-{noise}"),
        "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c web-7d9f8b6c5d-x2x4z",
        "AlertmanagerClusterFailedToSendAlerts KubeAPIErrorBudgetBurn5m",
        "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 ECDHE-ECDSA-CHACHA20-POLY1305",
        "RELEASE.2024-05-10T01-41-38Z v20231011-8b53cabe0 rewrite $1$2/index.html",
    ]);
}

#[test]
fn nearly_every_generated_string_is_hidden_whole() {
    let scrubber = KnownSecrets::default().scrubber();
    let (base64, url_safe) = (format!("{ALPHANUMERIC}+/"), format!("{ALPHANUMERIC}-_"));
    let lower_case = "abcdefghijklmnopqrstuvwxyz0123456789";
    for (alphabet, length) in
        [(ALPHANUMERIC, 20), (ALPHANUMERIC, 32), (&base64, 40), (&url_safe, 43), (lower_case, 32)]
    {
        let is_missed = |seed: &u64| scrubber.scrub(&generated(alphabet, length, *seed)) != HIDDEN;
        let missed = (0..2000).filter(is_missed).count();
        assert!(missed <= 10, "{missed} of 2000 with {length} of {alphabet}");
    }
}
