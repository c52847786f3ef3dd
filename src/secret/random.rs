//! Tells generated strings from words, by how often their neighbouring characters do not go
//! together. Entropy alone cannot: a long name in camel case has as much as a short token.

/// For each letter from `a` to `z`, the letters that commonly follow it in technical English.
const FOLLOWERS: &str = "bcdfgiklmnprstuvwxy aeilorsuy acehiklorstuy abdeilorsuy abcdefgilmnpqrstuvwxy \
    aefilortuy aeghilnorsu aeiortu abcdefglmnoprstvxz eos aeisu adeilostuy abeilmopsu acdefgiklnostuvy \
    abcdfgiklmnoprstuvwx aehiloprstu lu abcdefgiklmnoprstuvy acehiklopqrstuy acehiloprstuy \
    abcdegilmnprst aeio aehinor ceipty imnps aeo";
/// The same as one bit for each follower.
const FOLLOWS: [u32; 26] = {
    let mut table = [0; 26];
    let (mut letter, mut at) = (0, 0);
    while at < FOLLOWERS.len() {
        match FOLLOWERS.as_bytes()[at] {
            b' ' => letter += 1,
            follower => table[letter] |= 1 << (follower - b'a'),
        }
        at += 1;
    }
    table
};
/// A shorter string cannot be told from a name by its look alone.
const SHORTEST: usize = 20;

/// The share of neighbouring letters and digits that words would not put together: about 0.75 for
/// generated text, and under 0.3 for names.
pub fn oddness(text: &str) -> f32 {
    let (mut pairs, mut odd) = (0.0_f32, 0.0);
    for pair in text.as_bytes().windows(2) {
        let (first, second) = (pair[0], pair[1]);
        if !first.is_ascii_alphanumeric() || !second.is_ascii_alphanumeric() {
            continue;
        }
        pairs += 1.0;
        if first.is_ascii_digit() != second.is_ascii_digit() {
            odd += 1.0;
        } else if first.is_ascii_digit() {
            odd += 0.5;
        } else if first.is_ascii_lowercase() && second.is_ascii_uppercase() {
            odd += 1.0;
        } else {
            let [first, second] = [first, second].map(|letter| letter.to_ascii_lowercase() - b'a');
            odd += f32::from(FOLLOWS[usize::from(first)] & (1 << second) == 0);
        }
    }
    odd / pairs.max(1.0)
}

pub fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn is_uuid(text: &str) -> bool {
    text.len() == 36
        && text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.split('-').all(is_hex)
}

/// Hexadecimal text does not count, as it is far more often a digest or a commit than a key.
pub fn is_random(text: &str) -> bool {
    !is_hex(text) && oddness(text) >= 0.45
}

/// The random parts of a run of base64 characters: all of it, or some segments if it is a path.
pub fn parts(run: &str) -> Vec<&str> {
    if run.len() < SHORTEST {
        return Vec::new();
    }
    let is_path =
        run.starts_with("//") || (run.contains('/') && !run.ends_with('=') && has_word(run));
    if !is_path {
        return if is_token(run) { vec![run] } else { Vec::new() };
    }
    // What follows a random segment may be the rest of a base64 text.
    let mut start = 0;
    for segment in run.split('/') {
        let is_generated = !is_plain_word(segment) && segment.len() >= 4 && is_random(segment);
        if is_token(segment)
            || (is_generated && is_token(&run[start..run.floor_char_boundary(start + 64)]))
        {
            return vec![&run[start..]];
        }
        start += segment.len() + 1;
    }
    Vec::new()
}

fn is_plain_word(segment: &str) -> bool {
    segment.len() >= 3 && segment.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
}

/// Whether a path opens with a word, as base64 hardly ever does.
fn has_word(path: &str) -> bool {
    path.split('/').take(2).any(is_plain_word)
}

fn is_token(text: &str) -> bool {
    let pieces = || text.split(['-', '_', '/', '+', '=']);
    if pieces().any(|piece| piece.len() >= SHORTEST && is_random(piece)) {
        return true;
    }
    let is_mixed = |piece: &str| {
        piece.len() >= 8
            && piece.contains(char::is_lowercase)
            && piece.contains(char::is_uppercase)
            && is_random(piece)
    };
    text.len() >= SHORTEST + 2 && pieces().any(is_mixed) && oddness(text) >= 0.55
}

/// What a password manager makes: letters of both cases, digits and symbols.
pub fn is_generated_password(word: &str) -> bool {
    let symbols = word.bytes().filter(u8::is_ascii_punctuation).count();
    (16..=128).contains(&word.len())
        && word.contains(['!', '@', '#', '$', '%', '^', '&', '*'])
        && !word.contains(['[', '{', '\\', '/', '"'])
        && word.contains(char::is_lowercase)
        && word.contains(char::is_uppercase)
        && symbols * 5 <= word.len() * 2
        && oddness(word) >= 0.65
}
