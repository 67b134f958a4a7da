//! Files of many patterns, and answers for many patterns at once.

use std::io::{self, Read, Write};

use flate2::{Compression, write::GzEncoder};
use lifeplane::analysis::{map_each, settle_each};
use lifeplane::format::Reader;
use lifeplane::{CancelToken, ErrorKind, Options, Pattern, Universe};

use crate::common::pattern;

/// The population of each pattern, or the line of its error.
fn split(input: impl Read) -> Vec<Result<u64, usize>> {
    let patterns = Reader::new().split(input).unwrap().map(|text| text.unwrap().parse());
    let population = |pattern: Pattern| pattern.population().to_u64().unwrap();
    patterns.map(|read| read.map(population).map_err(|error| error.line().unwrap_or(0))).collect()
}

/// Gives one byte a read, and then fails if `is_stalled`, as a stand-in for a pipe that would block.
struct Trickle<'a> {
    bytes: &'a [u8],
    is_stalled: bool,
}

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.bytes.is_empty() && self.is_stalled {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        self.bytes.by_ref().take(1).read(buffer)
    }
}

#[test]
fn patterns_are_found_where_they_begin_and_end() {
    let cases: &[(&str, &[Result<u64, usize>])] = &[
        ("", &[]),
        ("\n# only a comment\n", &[]),
        (
            "3o!\n\nxs4_33\nglider\n  \"2o!\"\nx = 1, y = 1, rule = B36/S23 o!",
            &[Ok(3), Ok(4), Ok(5), Ok(2), Ok(1)],
        ),
        ("```\n3o! a blinker\n```\n", &[Ok(3)]),
        // Whole files, with prose around them, or joined without a line break.
        (
            "A title\n#C Wow!\nx = 2, y = 2\n2o$\n#C Here!\n\n2o!\nEnjoy!\n1970\n\nx = 0, y = 0\n!\n3o!",
            &[Ok(4), Ok(0), Ok(3)],
        ),
        ("x = 1, y = 1\no!#N Two\nx = 2, y = 1\n2o!x = 3, y = 1\n3o!xs4_33", &[Ok(1), Ok(2), Ok(3), Ok(4)]),
        // A missing `!` swallows nothing.
        ("bo$2bo$3o\n3o!\nx = 2, y = 1 2o\n4o!", &[Ok(5), Ok(3), Ok(2), Ok(4)]),
        ("x = 2, y = 2\n2o\n#N Next\nx = 3, y = 1\n3o\nxs4_33", &[Err(2), Ok(3), Ok(4)]),
        // A bad line is a pattern wherever it stands.
        (
            "\nwhat\n# note\nelse\n3o!\n3o?!\n.O.\n2o$?o!\nxs5_33\n2o!",
            &[Err(2), Err(4), Ok(3), Err(6), Err(7), Err(8), Err(9), Ok(2)],
        ),
        (
            "x = 3, y = 1\n3o!\n3o?!\nxs4_3?\n#C\nx = 1, y = 1, rule = Jam\no!\n2o!",
            &[Ok(3), Err(3), Err(4), Err(6), Ok(2)],
        ),
        ("\nxq4_33\nnothing", &[Err(0), Err(3)]),
    ];
    for (text, wanted) in cases {
        assert_eq!(split(text.as_bytes()), *wanted, "{text:?}");
    }
}

#[test]
fn a_doubtful_end_gives_a_warning() {
    let warnings = |text: &str| {
        let first = Reader::new().split(text.as_bytes()).unwrap().next().unwrap().unwrap();
        first.parse().unwrap().warnings().len()
    };
    assert_eq!(["bo$2bo$\n3o!", "x = 3, y = 1\n3o\n2o$2o!"].map(warnings), [1, 1]);
    assert_eq!(["x = 2, y = 2\n2o$\n2o!", "x = 0, y = 0\n2o$\n2o!"].map(warnings), [0, 0]);
}

#[test]
fn each_whole_file_keeps_its_own_notes_rule_and_position() {
    let files = [
        pattern("acorn").shift(-7, 9).with_rule("B36/S23".parse().unwrap()).with_generation(12u64),
        Pattern::soup(64, 2000, 0.5, 1).unwrap(),
        pattern("gosper-gun"),
    ];
    let text: String = files.iter().map(Pattern::to_string).collect();
    let read: Vec<_> =
        Reader::new().split(text.as_bytes()).unwrap().map(|text| text.unwrap().parse()).collect();
    assert_eq!(read.into_iter().map(|pattern| pattern.unwrap().to_string()).collect::<String>(), text);
}

#[test]
fn encodings_and_line_ends_do_not_matter_however_the_bytes_arrive() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = "3o!\n#N Ċafé\nx = 2, y = 2\n2o$\n2o!\n3o?!\nxq4_153".replace('\n', ending);
        let marked = format!("\u{feff}{text}");
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        gzip.write_all(text.as_bytes()).unwrap();
        for bytes in [
            marked.clone().into_bytes(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
            gzip.finish().unwrap(),
        ] {
            let wanted = [Ok(3), Ok(4), Err(6), Ok(5)];
            assert_eq!(split(&bytes[..]), wanted, "{bytes:?}");
            assert_eq!(split(Trickle { bytes: &bytes, is_stalled: false }), wanted, "{bytes:?}");
        }
    }
}

#[test]
fn a_pattern_is_given_before_anything_after_it_is_read() {
    for text in ["o!\n", "xs4_33\r\n", "x = 3, y = 1\n3o!\n"] {
        let mut texts = Reader::new().split(Trickle { bytes: text.as_bytes(), is_stalled: true }).unwrap();
        assert_eq!(texts.next().unwrap().unwrap().parse().unwrap(), pattern(text));
        assert_eq!(texts.next().unwrap().unwrap_err().kind(), ErrorKind::Io);
        assert!(texts.next().is_none());
    }
}

#[test]
fn a_pattern_that_never_ends_stops_at_the_memory_limit() {
    let endless = b"x = 0, y = 0\n".chain(io::repeat(b'\n'));
    let error = Reader::new().memory(1 << 20).split(endless).unwrap().next().unwrap().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
}

#[test]
fn each_fate_is_the_one_that_the_pattern_has_alone() {
    let mut patterns: Vec<_> = (0..40).map(|seed| Pattern::soup(5, 5, 0.4, seed).unwrap()).collect();
    patterns[3] = pattern("gosper-gun");
    patterns[5] = pattern("9o!").with_rule("B3/S23:T4,4".parse().unwrap());
    let alone = patterns.iter().map(|pattern| Universe::new(pattern.clone()).fate(Some(500)).ok());
    let together = settle_each(patterns.clone(), Some(500), Options::new()).unwrap().map(Result::ok);
    assert!(together.eq(alone));
}

#[test]
fn cancelling_ends_endless_patterns_with_one_error() {
    let token = CancelToken::new();
    let options = Options::new().cancel_token(token.clone());
    let mut fates = settle_each(std::iter::repeat(pattern("block")), None, options).unwrap();
    assert!(fates.next().unwrap().is_ok());
    token.cancel();
    let errors: Vec<_> = fates.filter_map(Result::err).map(|error| error.kind()).collect();
    assert_eq!(errors, [ErrorKind::Cancelled]);
}

#[test]
fn dropping_the_results_stops_a_run_that_would_not_end() {
    let (sender, receiver) = std::sync::mpsc::channel();
    let results =
        map_each([pattern("x = 2, y = 2, rule = B2/S\n2o$2o!")], Options::new(), move |explosion, memory| {
            sender.send(None).unwrap();
            let outcome = memory
                .run(|options| Universe::with_options(explosion.clone(), options.clone())?.advance(1 << 60));
            sender.send(outcome.err().map(|error| error.kind())).unwrap();
            Ok(())
        });
    receiver.recv().unwrap();
    drop(results);
    assert_eq!(receiver.try_recv().unwrap(), Some(ErrorKind::Cancelled));
}

#[test]
fn nothing_that_may_be_a_pattern_passes_without_a_word() {
    let parsed = |file: &str| -> Vec<_> {
        Reader::new().split(file.as_bytes()).unwrap().map(|text| text.unwrap().parse()).collect()
    };
    for other_format in ["!Name: g\n.O.\n..O\nOOO\n", "#Life 1.06\n0 0\n1 0\n"] {
        let patterns = parsed(&format!("x = 3, y = 1\n3o!\n{other_format}"));
        assert!(patterns[0].is_ok() && patterns[1].is_err(), "{other_format}");
    }
    let warnings =
        parsed("1 2o$2o!\n2. 2o$2o!\n3o!\n").into_iter().map(|pattern| pattern.unwrap().warnings().len());
    assert!(warnings.eq([1, 1, 0]));
}
