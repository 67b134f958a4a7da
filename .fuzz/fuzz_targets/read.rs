//! Any bytes are either refused in printable words, or read as a pattern that every format gives back.

#![no_main]

use lifeplane::Pattern;
use lifeplane::format::{Format, Loss};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let pattern = match Pattern::read(bytes) {
        Ok(pattern) => pattern,
        Err(error) => return assert!(!error.to_string().contains(char::is_control)),
    };
    let is_small = pattern.bounds().is_none_or(|bounds| bounds.width * bounds.height < 10_000)
        && pattern.rule().grid_size().is_none_or(|(width, height)| width.max(height) < 100);
    for &format in Format::ALL.iter().filter(|&&format| is_small || format == Format::Macrocell) {
        let mut text = Vec::new();
        if pattern.write(&mut text, format).is_ok() {
            let again = Pattern::read(&text[..]).expect("what was written can be read");
            assert_eq!(again.population(), pattern.population());
            assert!(format.losses(&pattern).contains(&Loss::Position) || again == pattern);
        }
    }
});
