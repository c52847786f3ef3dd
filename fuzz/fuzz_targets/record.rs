//! Any stored bytes are a release record or are refused.

#![no_main]

use base64::{Engine, prelude::BASE64_STANDARD};
use helm_rdiff::model::release::Record;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Record::decode(bytes);
    if let Ok(record) = Record::decode(BASE64_STANDARD.encode(bytes).as_bytes()) {
        record.chart_label();
    }
});
