//! Feeds the parser that the variable `PARSER` names.

#![no_main]

use std::sync::LazyLock;

use selfplay::fuzzing::PARSERS;

static PARSE: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let name = std::env::var("PARSER").unwrap_or_default();
    PARSERS.iter().find(|parser| parser.0 == name).expect("PARSER names a parser").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| PARSE(bytes));
