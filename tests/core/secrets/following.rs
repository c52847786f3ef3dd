//! A known secret, wherever else it lands.

use super::assert_cases;
use base64::{Engine, prelude::BASE64_STANDARD};
use helm_rdiff::object::{Value, json};
use helm_rdiff::secret::{HIDDEN, KnownSecrets, Scrubber};

fn knowing(object: Value) -> Scrubber {
    let mut known = KnownSecrets::default();
    known.add_object(&object);
    known.scrubber()
}

#[track_caller]
fn assert_followed(scrubber: &Scrubber, cases: &[&str]) {
    assert_cases(cases, |text| scrubber.scrub(text), str::to_owned);
}

#[test]
fn a_value_is_found_in_every_spelling() {
    let scrubber = knowing(json!({"stringData": {"a": "s3cr&t \"marker\"\n"}}));
    for prefix in ["", "a", "ab"] {
        let blob = BASE64_STANDARD.encode(format!("{prefix}s3cr&t \"marker\" and more"));
        assert!(scrubber.scrub(&blob).contains(HIDDEN), "{prefix}");
    }
    assert_followed(
        &scrubber,
        &[
            r#"x «s3cr\u0026t \"marker\"» y"#,
            "«s3cr%26t%20%22marker%22»",
            "«s3cr&amp;t &#34;marker&#34;»",
        ],
    );
}

#[test]
fn a_short_password_is_followed_as_a_whole_word() {
    let scrubber = knowing(json!({"password": "tiger", "other": {"password": "postgres"}}));
    assert_followed(&scrubber, &["login «tiger» on tigera with postgres in /opt/tiger/bin"]);
}

#[test]
fn the_names_and_settings_in_a_secret_are_not_followed() {
    let data = json!({"own": "web-database", "user": "grafana", "host": "cache-0:6379", "dir": "/var/lib/app"});
    let scrubber = knowing(
        json!({"kind": "Secret", "metadata": {"name": "web-database"}, "stringData": data}),
    );
    assert_followed(&scrubber, &["grafana at web-database and cache-0:6379 in /var/lib/app"]);
}

#[test]
fn long_values_that_start_alike_are_each_found() {
    let values: Vec<String> =
        (0..20).map(|number| format!("{} {number} end", "the same start ".repeat(9))).collect();
    let scrubber = knowing(json!({"stringData": {"all": values}}));
    for value in &values {
        assert_eq!(scrubber.scrub(&format!("<{value}>")), "<(hidden)>");
    }
}

#[test]
fn all_that_was_decrypted_is_followed_but_for_settings() {
    let mut known = KnownSecrets::default();
    known.add_decrypted(
        &json!({"greeting": "tiger", "account": 73914682, "replicas": 3, "debug": "off"}),
    );
    assert_followed(&known.scrubber(), &["«tiger» «73914682» 3 off"]);
}

#[test]
fn a_record_has_decrypted_values_under_the_same_keys() {
    let mut known = KnownSecrets::default();
    known.add_decrypted(&json!({"app": {"greeting": "tiger"}}));
    known.add_recorded(&json!({"app": {"greeting": "zebra", "colour": "green"}}));
    assert_followed(&known.scrubber(), &["«zebra» green"]);
}

#[test]
fn a_message_quotes_no_secret_however_short() {
    let values = json!({"password": "ab", "token": "*star-and-more", "stringData": {"a": "x"}});
    let scrubber = knowing(values);
    let cases = [
        r#"spec.pin: Invalid value: "«ab»": too short"#,
        r#"spec.password: Invalid value: "«new»": spec.password in body should be at least 12 chars long"#,
        r#"spec.credentials.admin: Unsupported value: "«new»": supported values: "a""#,
        r#"spec.replicas: Invalid value: -1: must be positive"#,
        "spec.password: Required value",
        "yaml: unknown anchor '«star-and-more»' referenced",
        "cannot unmarshal !!str `«*star-a...»` into a map",
        r#"execution error: «ab» is too short, and so is "«x»""#,
        "cannot get a token: connection refused",
        "cannot fetch https://app:«letmein»@example.test/values.yaml",
    ];
    assert_cases(&cases, |message| scrubber.scrub_message(message), str::to_owned);
}
