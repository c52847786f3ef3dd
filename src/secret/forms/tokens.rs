//! Providers' tokens, known by how they start.
//!
//! The prefixes follow the rules of gitleaks (<https://github.com/gitleaks/gitleaks>, MIT licence,
//! copyright 2019 Zachary Rice). Its exact lengths are left out: a scanner must avoid false alarms,
//! while a mask must also cover a token that is cut short or of a newer format.

use crate::secret::search::Search;
use crate::secret::shape::is_wordy;
use crate::secret::vocabulary::Vocabulary;

static PREFIXES: Vocabulary = Vocabulary::new(
    "A3- ABIA ABSK ACCA AGE-SECRET-KEY- AIza AKCp AKIA API- ASIA ATATT CLOJARS_ EAAA EAAC EAAM EZAK
     EZTK FLWSECK GOCSPX- GR1348941 HRKU- LTAI NRAK- NRII- PMAK- SG. SK api_org_ dapi dckr_pat_ doo_v1_
     dop_v1_ dor_v1_ dp.ct. dp.pt. dp.st. dt0c01. duffel_ eyJ fio-u- fm1a_ fm1r_ fm2_ fo1_ gho_ ghp_
     ghr_ ghs_ ghu_ github_pat_ glagent- glc_ glcbt- gldt- glffct- glft- glimt- gloas- glpat- glptt-
     glrt- glsa_ glsoat- hf_ hvb. hvr. hvs. ico- key- lin_api_ npm_ ntn_ ops_eyJ p8e- pnu_ pplx- pscale_
     pul- pypi- rdme_ rk_live_ rk_prod_ rk_test_ rubygems_ s-s4t2 sgp_ sha256~ shippo_ shpat_ shpca_
     shppa_ shpss_ sk- sk_live_ sk_prod_ sk_test_ sm_aat_ sm_pat_ sm_sat_ sntrys_ sntryu_ sq0atp-
     sq0csp- squ_ tk-us- tskey- whsec_ xapp- xkeysib- xoxa- xoxb- xoxe- xoxe. xoxo- xoxp- xoxr- xoxs-
     ya29.",
);
const SHORTEST_BODY: usize = 16;

pub fn search(search: &mut Search, word: &str) {
    let mut done = 0;
    for prefix in PREFIXES.finder().find_iter(word) {
        let is_within_word =
            word[..prefix.start()].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '-');
        if prefix.start() < done || is_within_word || !PREFIXES.has(&word[prefix.range()]) {
            continue;
        }
        let rest = &word[prefix.end()..];
        let length = rest
            .find(|c: char| !c.is_ascii_alphanumeric() && !"-_.+/=".contains(c))
            .unwrap_or(rest.len());
        let body = rest[..length].trim_end_matches('.');
        done = prefix.end() + length;
        // `eyJ` starts any JSON in base64. Only a signed token has dots.
        let is_json = &word[prefix.range()] == "eyJ" && !body.contains('.');
        let has_generated_piece =
            body.split(['-', '_', '.', '/']).any(|piece| piece.len() >= 10 && !is_wordy(piece));
        if body.len() >= SHORTEST_BODY && has_generated_piece && !is_json {
            search.hide(search.span_of(&word[prefix.start()..prefix.end() + body.len()]));
        }
    }
}
