//! Password hashes, as htpasswd, shadow files, LDAP and databases write them.

use crate::secret::random::is_hex;
use crate::secret::search::Search;
use crate::secret::shape::is_wordy;
use crate::secret::vocabulary::Vocabulary;

static OPENINGS: Vocabulary = Vocabulary::new(
    "$1$ $2$ $2a$ $2b$ $2x$ $2y$ $5$ $6$ $7$ $y$ $gy$ $p$ $apr1$ $argon2 $pbkdf2 $scrypt$ $sha1$
     {sha} {ssha} {sha256} {ssha256} {sha512} {ssha512} {md5} {smd5} {crypt} {bcrypt} {pbkdf2
     scram-sha-256$ scram-sha-1$ pbkdf2_sha pbkdf2:sha",
);
const SHORTEST_BODY: usize = 12;

pub fn search(search: &mut Search, word: &str) {
    let mut done = 0;
    for opening in OPENINGS.finder().find_iter(word) {
        if opening.start() < done {
            continue;
        }
        let rest = &word[opening.end()..];
        let is_part = |c: char| c.is_ascii_alphanumeric() || "$./+=,:_-}".contains(c);
        let body = &rest[..rest.find(|c| !is_part(c)).unwrap_or(rest.len())];
        done = opening.end() + body.len();
        // `$1$2/index.html` is a rewrite rule.
        if body.len() >= SHORTEST_BODY && !body.split('$').all(is_wordy) {
            let hash = word[opening.start()..done].trim_end_matches([',', '}']);
            search.hide(search.span_of(hash));
        }
    }
    // PostgreSQL's and MySQL's own hashes.
    let bare = word.trim_matches(['"', '\'', ',', ';']);
    for (opening, digits) in [("md5", 32), ("*", 40)] {
        if bare.strip_prefix(opening).is_some_and(|hash| hash.len() == digits && is_hex(hash)) {
            search.hide(search.span_of(bare));
        }
    }
}
