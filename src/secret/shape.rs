//! Tells settings from credentials by their shape, where a name leaves that open.

use super::names::STEMS;
use super::random::{is_hex, is_random, is_uuid, oddness};
use super::vocabulary::Vocabulary;

static SWITCHES: Vocabulary = Vocabulary::new(
    "true false yes no on off none null nil ~ enabled disabled enable disable required optional auto
     always never 0 1",
);
static UNITS: Vocabulary =
    Vocabulary::new("ns us ms s m h d w y k ki kb mi mb g gi gb t ti tb b %");
static EXTENSIONS: Vocabulary =
    Vocabulary::new("json yaml yml txt conf ini toml xml properties pem crt jks p12 pfx keytab");
/// What a value opens with when it only says where the secret is kept.
const POINTERS: [&str; 18] = [
    "vault:",
    "ref+",
    "secretref+",
    "op://",
    "env:",
    "file:",
    "arn:",
    "urn:",
    "os.environ",
    "process.env.",
    "env.",
    "var.",
    "local.",
    "self.",
    "ngx.",
    "!secret ",
    "!env ",
    "(hidden",
];
/// What opens and closes a variable, a command or a template's expression.
const SUBSTITUTIONS: [(&str, &str); 10] = [
    ("{{", "}}"),
    ("${", "}"),
    ("$(", ")"),
    ("$__", "}"),
    ("%{", "}"),
    ("%(", ")s"),
    ("#{", "}"),
    ("<%", "%>"),
    ("{env.", "}"),
    ("`cat ", "`"),
];
/// The search for a closing bracket stops here, which keeps a scan linear.
const LONGEST_SUBSTITUTION: usize = 400;

pub fn is_switch(text: &str) -> bool {
    text.len() <= 8 && SWITCHES.has(&text.to_ascii_lowercase())
}

/// The word that opens an HTTP credential, and is no secret itself.
pub fn is_scheme(word: &str) -> bool {
    let schemes = ["bearer", "basic", "token", "digest", "apikey", "api-key", "negotiate"];
    schemes.iter().any(|scheme| word.eq_ignore_ascii_case(scheme))
}

/// A small or round number, a size, a duration or a version.
pub fn is_measure(text: &str) -> bool {
    let text = text.strip_prefix(['v', '-']).unwrap_or(text);
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = &text[..text.len() - unit.len()];
    if number.is_empty() {
        false
    } else if unit.is_empty() {
        let is_round = number.ends_with("000") || number.parse().is_ok_and(u64::is_power_of_two);
        is_round || number.split('.').all(|part| part.len() <= 5)
    } else {
        // The last unit of `1h30m` stands for them all.
        let last = unit.rsplit(|c: char| c.is_ascii_digit()).next().unwrap_or(unit);
        unit.len() <= 6 && UNITS.has(&last.to_ascii_lowercase())
    }
}

/// Whether a text is made of words, as names are: `k8s-app`, `tls.crt`, `oauth2ClientId`.
pub fn is_wordy(text: &str) -> bool {
    !is_uuid(text) && text.split(['-', '_', '.', '/', ':']).all(is_word)
}

fn is_word(piece: &str) -> bool {
    if !piece.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return false;
    }
    let digits = piece.bytes().filter(u8::is_ascii_digit).count();
    let is_mixed_case = piece.contains(char::is_uppercase) && piece.contains(char::is_lowercase);
    match piece.len() {
        length if digits == length => length <= 5,
        0..=4 => true,
        _ if digits == 0 => piece.len() < 10 || oddness(piece) < 0.4,
        5..=7 if !is_mixed_case => digits <= 3 && oddness(piece) < 0.65,
        _ => digits <= 2 && oddness(piece) < 0.35,
    }
}

/// Whether a value under a doubtful name, such as `key`, looks like a password or a token.
pub fn is_credential_like(text: &str) -> bool {
    let is_expression = text.contains(|c: char| c.is_whitespace() || "()[]{}<>|\\\"`,".contains(c));
    if text.len() < 6 || is_expression || !text.contains(char::is_alphanumeric) {
        return false;
    }
    let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
    let is_selector =
        text.starts_with(['-', '.', '~', '*', '^', '$', '%']) || text.ends_with(['*', ':']);
    let words =
        if is_selector { text.trim_matches(|c: char| c.is_ascii_punctuation()) } else { text };
    let is_assignment = words.split_once('=').is_some_and(|(name, value)| {
        !value.is_empty() && is_wordy(name.trim_end_matches('!')) && is_wordy(value)
    });
    let is_name = is_wordy(words) && !ends_like_a_password(words);
    !(is_number
        || is_assignment
        || is_name
        || is_measure(text)
        || is_path(text)
        || is_address(text))
}

/// People end a password with digits. The digits that end a name are those of `sha256` or `x509`.
fn ends_like_a_password(text: &str) -> bool {
    let letters = text.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = &text[letters.len()..];
    let is_technical =
        matches!(digits, "16" | "32" | "53" | "64" | "86" | "128" | "256" | "384" | "509" | "512");
    text.len() >= 7 && digits.len() >= 2 && !is_technical && letters.ends_with(char::is_lowercase)
}

/// A certificate or the public half of a key, with nothing private beside it.
pub fn is_public_key(text: &str) -> bool {
    let is_ssh = ["ssh-rsa AAAA", "ssh-ed25519 AAAA", "ecdsa-sha2-"]
        .iter()
        .any(|opening| text.starts_with(opening));
    let is_pem =
        text.starts_with("-----BEGIN CERTIFICATE") || text.starts_with("-----BEGIN PUBLIC KEY");
    (is_ssh && !text.contains('\n'))
        || (is_pem && text.ends_with("-----") && !text.contains("PRIVATE"))
}

/// A path, or the name of a file of a usual type.
pub fn is_path(text: &str) -> bool {
    if text
        .rsplit_once('.')
        .is_some_and(|(name, extension)| EXTENSIONS.has(extension) && is_wordy(name))
    {
        return !text.contains(':');
    }
    let Some(rest) = ["/", "./", "../", "~/"].iter().find_map(|root| text.strip_prefix(root))
    else {
        return false;
    };
    let is_plain =
        |piece: &str| piece.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    // Base64 may start with a slash too.
    rest.split(['/', '-', '_', '.', '*'])
        .all(|piece| is_word(piece) || (is_plain(piece) && piece.len() < 16))
        && (!rest.contains(char::is_uppercase)
            || (rest.contains('/') && rest.contains(char::is_lowercase)))
}

/// A URL without a user or a query, a host with its port, or a mailbox.
pub fn is_address(text: &str) -> bool {
    if let Some((scheme, rest)) = text.split_once("://") {
        let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
        return is_wordy(&scheme.replace('+', "-")) && is_host(host) && is_wordy(path);
    }
    if let Some((user, domain)) = text.split_once('@') {
        let ending = domain.rsplit_once('.').map_or("", |(_, ending)| ending);
        let is_domain = ending.len() >= 2 && ending.bytes().all(|byte| byte.is_ascii_lowercase());
        return user.len() > 1 && is_wordy(user) && is_host(domain) && is_domain;
    }
    let has_port = text.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    is_host(text) && (has_port || text.ends_with(".local") || text.ends_with(".svc"))
}

fn is_host(text: &str) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b".-_:".contains(&byte))
}

/// Whether Kubernetes would take this for an object's name, and nobody for a generated password.
pub fn is_object_name(text: &str) -> bool {
    let is_generated = |piece: &str| piece.len() >= 16 && (is_hex(piece) || is_random(piece));
    text.bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b".-/".contains(&byte))
        && !is_uuid(text)
        && !text.split(['.', '-', '/']).any(is_generated)
}

/// The length of the `${…}`, `$(…)` or `{{…}}` that a text starts with.
pub fn substitution_length(text: &str) -> Option<usize> {
    let (opening, closing) = SUBSTITUTIONS.iter().find(|(opening, _)| text.starts_with(opening))?;
    let bytes = &text.as_bytes()[..text.len().min(LONGEST_SUBSTITUTION)];
    let nests = opening.ends_with(['{', '(']) && *closing != ")s";
    let (mut at, mut depth) = (opening.len(), 0);
    while at < bytes.len() {
        if bytes[at..].starts_with(closing.as_bytes()) {
            if depth == 0 {
                return Some(at + closing.len());
            }
            depth -= 1;
            at += closing.len();
        } else if nests && bytes[at..].starts_with(&opening.as_bytes()[2 - closing.len()..]) {
            depth += 1;
            at += closing.len();
        } else {
            at += 1;
        }
    }
    None
}

/// Whether a value is only variables, templates or a pointer to where the secret is kept.
pub fn is_reference(text: &str) -> bool {
    if POINTERS.iter().any(|pointer| text.starts_with(pointer))
        || is_placeholder(text)
        || is_call(text)
    {
        return true;
    }
    let (mut rest, mut substitutes) = (text, false);
    let mut literal = String::new();
    while let Some(next) = rest.chars().next() {
        let length = substitution_length(rest)
            .or_else(|| variable_length(rest, literal.ends_with(char::is_alphanumeric)));
        match length {
            Some(_) => substitutes = true,
            None => literal.push(next),
        }
        rest = &rest[length.unwrap_or(next.len_utf8())..];
    }
    // `${DIR}/token` is a path, and `admin:$PASSWORD` names only the user.
    let is_frame = literal.starts_with('/') || literal.ends_with([':', '/', '-', '_']);
    substitutes && (!literal.contains(char::is_alphanumeric) || (is_frame && is_wordy(&literal)))
}

/// The length of the `$NAME` that a text starts with. Within a word, a `$` is only a character.
fn variable_length(text: &str, is_within_word: bool) -> Option<usize> {
    let rest = text.strip_prefix('$')?;
    let is_part = |c: char| c.is_ascii_alphanumeric() || "_.:-".contains(c);
    let name = &rest[..rest.find(|c| !is_part(c)).unwrap_or(rest.len())];
    let is_one_case = !name.contains(char::is_lowercase) || !name.contains(char::is_uppercase);
    let is_variable = name.len() == 1
        || (is_wordy(name)
            && (is_one_case || name.contains(['.', ':', '_']) || STEMS.finder().is_match(name)));
    (!name.is_empty() && is_variable && !is_within_word).then_some(1 + name.len())
}

/// `<password>`, `__PASSWORD__`, `%s` and `****`, which something else fills in.
fn is_placeholder(text: &str) -> bool {
    for (opening, closing) in [("<", ">"), ("__", "__"), ("@", "@"), ("%", "%"), ("{", "}")] {
        if let Some(inner) = text.strip_prefix(opening).and_then(|rest| rest.strip_suffix(closing))
        {
            let is_name = !inner.contains(char::is_lowercase)
                || STEMS.finder().is_match(inner)
                || opening == "<";
            return is_name && inner.split([' ', '@', '#', '|']).all(is_wordy);
        }
    }
    matches!(text, "%s" | "%v" | "%q" | "?") || text.bytes().all(|byte| byte == b'*')
}

/// `os.getenv("X")`, `config["x"]` and `args.token`: code that fetches the value.
fn is_call(text: &str) -> bool {
    let Some(bracket) = text.find(['(', '[']) else {
        let objects = [
            "args", "config", "settings", "options", "opts", "params", "this", "request",
            "response",
        ];
        return text
            .split_once('.')
            .is_some_and(|(object, field)| objects.contains(&object) && is_wordy(field));
    };
    let (function, arguments) = text.split_at(bracket);
    let arguments = arguments.trim_end_matches([';', ',']);
    let is_code = function.contains(['.', '_']) || arguments[1..].starts_with(['"', '\'', ')']);
    function.len() >= 3 && is_wordy(function) && is_code && arguments.ends_with([')', ']'])
}
