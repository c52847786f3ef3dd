//! What a name says about the value under it, however it is cased or joined.

use super::Place;
use super::vocabulary::{Vocabulary, spaced_words};

/// Every name that says anything about a credential holds one of these. Texts are searched for
/// them, which is far cheaper than reading each word.
pub static STEMS: Vocabulary = Vocabulary::new(
    "pass pw psk secret secure token key cred auth bearer salt pepper seed cookie licen hook dsn
     connection community sig code pin session private hmac jwt userlist sensitive basic",
);

/// These name a credential even at the end of a longer word, as in `PGPASSWORD`.
const ENDINGS: [&str; 7] =
    ["community", "password", "passwd", "passphrase", "token", "credential", "pwd"];
static CREDENTIALS: Vocabulary = Vocabulary::new(
    "pass pw psk salt pepper passcode authorization bearer basicauth httpauth masterauth dsn
     connectionstring secretkeybase keydata userlist keytab pin pincode rootpw bindpw dbpw
     dockerconfigjson dockercfg",
);
/// Names for several credentials of one kind, over a list or a map.
static PLURALS: Vocabulary = Vocabulary::new("passwords passphrases tokens salts psks");
/// Names over a credential and the settings that go with it, such as a user's name.
static GROUPS: Vocabulary = Vocabulary::new("credentials creds sensitive");
/// Words that end in `pass` and have nothing to do with passwords.
static NOT_PASSWORDS: Vocabulary = Vocabulary::new(
    "bypass compass surpass overpass encompass trespass multipass askpass lowpass sshpass",
);
/// `proxy_pass` and its like give nginx an address, but `PROXY_PASS` may be a proxy's password.
static UPSTREAMS: Vocabulary = Vocabulary::new("proxy fastcgi uwsgi scgi grpc memcached");
/// Names that hold a credential in some programs and a setting in others.
static DOUBTFUL: Vocabulary = Vocabulary::new(
    "key keys auth seed cookie cookies license licence sig signature code basic session hmac jwt private
     cred authentication authenticate",
);
/// Before `key`, these make it a credential.
static KINDS_OF_KEY: Vocabulary = Vocabulary::new(
    "api access private priv secret license licence encryption encrypt decryption enc signing sign
     master shared preshared account auth app application client xsrf csrf hmac jwt
     session cookie integration subscription admin root write ingest ingestion gossip unseal fernet
     aes cipher deploy ssh gpg pgp security activation registration consumer webhook encoded",
);
/// Before `key`, these make it the key of a map, or a public one.
static PLAIN_KEYS: Vocabulary = Vocabulary::new(
    "topology label annotation map selector taint toleration partition sort cache foreign
     message time log level field tag group row",
);
/// Next to `secret`, these say that it is the name of a Secret.
static NAMING_A_SECRET: Vocabulary = Vocabulary::new(
    "pull tls ssl cert certs certificate certificates ca from name credentials credential creds
     configuration config vars password user external use create keystore truststore jks
     passwords users bundle ini",
);
/// After `secret` or `secure`, these name what it contains: `secretEnv`, `secureJsonData`.
static CONTENTS: Vocabulary = Vocabulary::new(
    "env envs environment vars variables files config configs settings data values json",
);
/// A credential's name followed by one of these is still the credential.
static QUALIFIERS: Vocabulary = Vocabulary::new(
    "value values val hash hashed base b plain plaintext string str text raw hex encoded content contents
     data json yaml yml txt pem prod production staging dev old new current previous root admin override",
);
/// A credential's name followed by one of these is a setting about the credential.
static PROPERTIES: Vocabulary = Vocabulary::new(
    "name names namespace namespaces file files filename path paths dir directory folder location url
     urls uri endpoint endpoints host hosts hostname address addr port domain region type types kind
     mode method methods provider providers source class driver engine plugin format encoding
     algorithm algo scheme strategy policy size length len min max limit count ttl timeout expiry
     expiration expires lifetime duration interval period age seconds minutes hours days time mtime
     enabled enable disabled required optional create generate rotation label annotation prefix
     suffix header field attribute claim param parameter property pattern regex template version
     issuer audience audiences scope scopes role username email helper helpers command cmd script sh
     py js lua tag arn id ids encryption complexity hint placeholder prompt description title message
     review reviews init usages args level style request requests total reset auth authentication
     realm env var variable projection cookie",
);
/// Properties that are Kubernetes' own structures. Nothing in them is a credential by its place.
static STRUCTURES: Vocabulary = Vocabulary::new(
    "ref refs reference from mount mounts volume volumes labels annotations selector image resources
     items metadata context affinity tolerations",
);
/// In `credentials` these are settings, and in `passwords` they say whose password it is.
static OWNERS: Vocabulary = Vocabulary::new(
    "user login account database db server backend store cache repository registry job manager
     operator controller",
);
/// A random-looking value under one of these is a digest, an identifier or a public key.
static IDENTIFIERS: Vocabulary = Vocabulary::new(
    "id ids uid uuid guid arn sha digest checksum hash fingerprint thumbprint etag commit revision
     version tag image integrity public pub pubkey publickey cert crt certificate ca bundle cabundle
     zone bucket",
);
/// The names that a sentence could hold, unlike `requirepass` or `db_password`.
static ENGLISH: Vocabulary = Vocabulary::new(
    "password passwords passphrase pass token tokens secret secrets credential credentials creds key
     keys auth authorization authentication bearer salt community sensitive webhook webhooks code
     session cookie private license",
);

/// No name is longer. A longer word is data.
const LONGEST: usize = 253;

/// The place of a value that is known only by its name.
pub fn place_under(name: &str) -> Place {
    if name.len() > LONGEST {
        return Place::Ordinary;
    }
    let spaced = spaced_words(name);
    let all: Vec<&str> = spaced.split(' ').collect();
    if STEMS.finder().is_match(name) {
        let mut words = all.as_slice();
        while let [rest @ .., last] = words
            && !rest.is_empty()
            && QUALIFIERS.has(last)
        {
            words = rest;
        }
        if let Some(place) =
            whole_name(name, &all).or_else(|| last_word(words)).or_else(|| inner_word(words))
        {
            return place;
        }
    }
    match all.as_slice() {
        [.., last] if KINDS_OF_KEY.has(last) => Place::KeyOwner,
        [.., last] if IDENTIFIERS.has(last) => Place::Identifier,
        [.., before, _] if IDENTIFIERS.has(before) => Place::Identifier,
        _ => Place::Ordinary,
    }
}

/// Whether a member of a map such as `credentials` describes the credential, as `username` does.
pub fn is_property(name: &str) -> bool {
    ends_in(name, &PROPERTIES)
}

pub fn is_structure(name: &str) -> bool {
    ends_in(name, &STRUCTURES)
}

pub fn is_owner(name: &str) -> bool {
    ends_in(name, &OWNERS)
}

fn ends_in(name: &str, words: &Vocabulary) -> bool {
    spaced_words(name).rsplit(' ').next().is_some_and(|last| words.has(last))
}

pub fn is_english(name: &str) -> bool {
    ENGLISH.has(&name.to_ascii_lowercase())
}

/// The cases that the last word alone would get wrong.
fn whole_name(name: &str, words: &[&str]) -> Option<Place> {
    let has = |word: &str| words.contains(&word);
    let is_about_secrets = has("secret") || has("secrets");
    Some(match words {
        // The digest of a short password gives it away.
        _ if has("checksum") && (is_about_secrets || has("password") || has("credentials")) => {
            Place::DigestOfSecret
        }
        _ if has("checksum") => Place::Identifier,
        [.., "key" | "keys"] if has("existing") => Place::Doubtful,
        [.., "secret" | "secrets"] if has("existing") => Place::NameOfSecret,
        ["existing", ..] => Place::Doubtful,
        [.., "tokens"] if ["max", "min", "num", "total"].into_iter().any(has) => Place::Ordinary,
        // The key under which a Secret holds the password.
        [.., "password" | "token" | "credentials" | "account" | "key", "secret", "key"] => {
            Place::Doubtful
        }
        // Ingress controllers' annotations.
        [.., "auth", "secret"] if name.contains('/') => Place::NameOfSecret,
        [.., "public" | "pub" | "site" | "host", "key" | "keys"] | [.., "authorized", "keys"] => {
            Place::Identifier
        }
        [.., "secret" | "secrets" | "secure", last] if CONTENTS.has(last) => Place::Group,
        [.., "secure", "json", "data"] => Place::Group,
        [.., "secret", "key", "base"] | [.., "connection", "string"] | [.., "pass", "phrase"] => {
            Place::Credential
        }
        [.., "basic" | "http" | "master" | "redis", "auth"] | [.., "erlang", "cookie"] => {
            Place::Credential
        }
        [.., "auth", "users"] => Place::Group,
        [.., "key", "data"] | [.., "auth", "string"] => Place::Credential,
        [.., "secret" | "token" | "session", "id"] | [.., "access", "key", "id"] => Place::Doubtful,
        [.., "webhook" | "hook", "url" | "uri" | "urls"]
        | [.., "webhook" | "webhooks" | "webhookurl"] => Place::Webhook,
        _ => return None,
    })
}

fn last_word(words: &[&str]) -> Option<Place> {
    let (last, before) = match *words {
        [.., before, last] => (last, before),
        [last] => (last, ""),
        [] => return None,
    };
    if last == "secret" || last == "secrets" {
        return Some(match last {
            _ if NAMING_A_SECRET.has(before) => Place::NameOfSecret,
            "secret" if words.ends_with(&["private", "key", "secret"]) => Place::NameOfSecret,
            "secret" => Place::SecretOrItsName,
            _ => Place::Secrets,
        });
    }
    if let Some(joined) = last.strip_suffix("key").or_else(|| last.strip_suffix("keys")) {
        let kind = if joined.is_empty() { before } else { joined };
        let is_credential = KINDS_OF_KEY.has(kind)
            || ["api", "secret", "access"].iter().any(|end| kind.ends_with(end));
        return match last {
            // Bitnami's charts list the keys of an existing Secret under `secretKeys`.
            "keys" if kind == "secret" => Some(Place::Doubtful),
            _ if is_credential && last.ends_with('s') => Some(Place::Likely),
            _ if is_credential => Some(Place::Credential),
            _ if PLAIN_KEYS.has(kind) => Some(Place::Ordinary),
            _ if IDENTIFIERS.has(last) => Some(Place::Identifier),
            _ => Some(Place::Doubtful),
        };
    }
    if last == "pass" && UPSTREAMS.has(before) {
        Some(Place::Doubtful)
    } else if PLURALS.has(last) {
        Some(Place::Likely)
    } else if GROUPS.has(last) {
        Some(Place::Group)
    } else if last.ends_with("secret") {
        Some(Place::SecretOrItsName)
    } else if is_credential(last) {
        Some(Place::Credential)
    } else {
        (DOUBTFUL.has(last) || last.ends_with("auth")).then_some(Place::Doubtful)
    }
}

fn is_credential(word: &str) -> bool {
    CREDENTIALS.has(word)
        || ENDINGS.iter().any(|ending| word.ends_with(ending))
        || (word.ends_with("pass") && !NOT_PASSWORDS.has(word))
}

/// A credential's name with more words after it: `MYSQL_PASSWORD_BACKUP`, but not `passwordFile`.
fn inner_word(words: &[&str]) -> Option<Place> {
    let mut place = None;
    for end in 1..words.len() {
        let word = words[end - 1];
        if !last_word(&words[..end]).is_some_and(Place::holds_credentials) {
            continue;
        }
        let after = &words[end..];
        if after.last().is_some_and(|last| PROPERTIES.has(last) || STRUCTURES.has(last)) {
            return None;
        }
        let is_password = word.ends_with("password") || word.ends_with("passwd");
        // `token` alone opens too many settings, but `apiToken` does not.
        let is_specific =
            end > 1 && word != "pass" && last_word(&words[..end]) == Some(Place::Credential);
        if (is_password || is_specific) && after.len() == 1 {
            return Some(Place::Likely);
        }
        place = Some(Place::Doubtful);
    }
    place
}
