//! Which keys name a credential.

use serde_json::Value;

/// A key that ends in one of these names a credential, however it is cased or joined.
const ENDINGS: [&str; 28] = [
    "password",
    "passwords",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "tokens",
    "credential",
    "credentials",
    "apikey",
    "apikeys",
    "accesskey",
    "privatekey",
    "secretkey",
    "secretkeybase",
    "licensekey",
    "encryptionkey",
    "signingkey",
    "masterkey",
    "sharedkey",
    "accountkey",
    "authkey",
    "routingkey",
    "servicekey",
    "authorization",
    "connectionstring",
    "webhookurl",
    "keydata",
];
/// These count only as a whole last word: `dbPass`, but not `bypass`.
const LAST_WORDS: [&str; 5] = ["pass", "pwd", "pw", "psk", "dsn"];
/// After one of these, `secret` is the name of a Secret.
const NAMING_A_SECRET: [&str; 10] =
    ["existing", "pull", "tls", "cert", "certificate", "ca", "from", "name", "credentials", "configuration"];
/// A credential's name followed by one of these is still the credential.
const QUALIFIERS: [&str; 12] =
    ["value", "hash", "base64", "b64", "plain", "plaintext", "string", "json", "pem", "prod", "old", "new"];

fn words(key: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut previous = ' ';
    for c in key.chars() {
        if !c.is_alphanumeric() || (c.is_uppercase() && !previous.is_uppercase()) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| c.is_alphanumeric()) {
            word.extend(c.to_lowercase());
        }
        previous = c;
    }
    words.retain(|word| !word.is_empty());
    words
}

/// True for `password`, `API_TOKEN` and `clientSecret`; false for `secretName`, `existingSecret` and `tokenPath`.
pub fn names_credential(key: &str) -> bool {
    let mut words = words(key);
    while words.last().is_some_and(|word| QUALIFIERS.contains(&word.as_str()) || word.parse::<u32>().is_ok()) {
        words.pop();
    }
    let joined = words.concat();
    let joined = joined.trim_end_matches(|c: char| c.is_ascii_digit());
    match words.as_slice() {
        [first, ..] if first == "existing" => false,
        [.., before, last] if last == "secret" && NAMING_A_SECRET.contains(&before.as_str()) => false,
        // Ingress controllers' annotations.
        [.., before, last] if last == "secret" && key.contains('/') && (before == "auth" || before == "ssl") => false,
        [first, .., last] if last == "tokens" && ["max", "min", "num", "total"].contains(&first.as_str()) => false,
        [.., before, last] if before == "proxy" && last == "pass" => false,
        [.., last] if LAST_WORDS.contains(&last.as_str()) => true,
        _ => ENDINGS.iter().any(|ending| joined.ends_with(ending)),
    }
}

/// Whether a scalar under such a key could be a credential. Switches and blanks are not.
pub fn holds_credential(value: &Value) -> bool {
    match value {
        Value::String(text) => !matches!(text.trim(), "" | "true" | "false"),
        other => other.is_number(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_and_references_are_told_apart() {
        for key in [
            "password",
            "DB_PASSWORD",
            "PGPASSWORD",
            "clientSecret",
            "api-key",
            "smtp.pass",
            "AWS_SECRET_ACCESS_KEY",
            "passwordHash",
            "token2",
        ] {
            assert!(names_credential(key), "{key}");
        }
        for key in [
            "secretName",
            "existingSecret",
            "imagePullSecrets",
            "tokenPath",
            "passwordFile",
            "secretKeyRef",
            "key",
            "bypass",
            "maxTokens",
            "nginx.ingress.kubernetes.io/auth-secret",
            "tlsSecret",
            "",
        ] {
            assert!(!names_credential(key), "{key}");
        }
    }
}
