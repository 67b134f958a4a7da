//! Files of other programs, large files, memory, and every rule through every format.

use std::io::Write;

use crate::common::{at_origin, case, pattern};
use flate2::{Compression, write::GzEncoder};
use lifeplane::format::{Format, Loss, Reader};
use lifeplane::{Coord, Count, Edges, ErrorKind, Orientation, Pattern, Rect, Rule};

fn written(pattern: &Pattern, format: Format) -> String {
    let mut text = Vec::new();
    pattern.write(&mut text, format).unwrap();
    String::from_utf8(text).unwrap()
}

fn refusal(text: &str) -> String {
    text.parse::<Pattern>().expect_err(text).to_string()
}

#[test]
fn dblife_rows_have_counts_anywhere() {
    for (rows, runs) in [
        ("3O\n.O", "3o$bo!"),
        (".*\n3*", "bo$3o!"),
        ("12.\n2.2O\n12.\n300O", "$2b2o2$300o!"),
        ("O\n10O\n1000000000000.O", "o$10o$1000000000000bo!"),
    ] {
        assert_eq!(pattern(&format!("!\n{rows}")), pattern(runs), "{rows:?}");
    }
    for text in ["!\n.O\n3O2", "!\n.O\n.0O", "!\n99999999999999999999O", ".O\n..O\n3O"] {
        assert!(refusal(text).contains("line"), "{text:?}");
    }
}

#[test]
fn mcell_boards_are_placed_as_in_golly() {
    for (board, runs, wanted) in [
        ("9x9", "4A$A", Rect::new(-1, 0, 4, 2)),
        ("10x10", "4A$A", Rect::new(-2, -1, 4, 2)),
        ("11x8", "2$2.2A$2.A", Rect::new(2, 1, 2, 2)),
        ("3x3", ".B$2.aA$3X", Rect::new(-1, -1, 3, 3)),
    ] {
        let read = pattern(&format!("#MCell 4.20\n#GAME Life\n#BOARD {board}\n#WRAP 1\n#L {runs}"));
        assert_eq!((read.bounds(), read.rule().edges()), (Some(wanted), Edges::Wrap), "{board}");
    }
    let read = pattern("#MCell 4.20\n#GAME Rules table\n#GOLLY B2-a/S12\n#RULE 1,0,0\n#L3A");
    assert_eq!((&read, read.rule().to_string()), (&pattern("3o!"), "B2-a/S12".into()));
    assert!(refusal("#MCell 4.20\n#GAME Generations\n#RULE 345/2/4\n#L AB").contains("Generations"));
}

#[test]
fn a_mark_needs_no_space_but_a_comment_is_no_mark() {
    for text in [
        "#RB36/S23\n#P-5 -4\n#NDot\nx = 1, y = 1\no!",
        "#Life 1.05\n#R23/36\n#P-5 -4\n*",
        "#RHighLife\n#P-5 -4\n*",
    ] {
        let read = pattern(text);
        assert_eq!(
            (&read, read.rule().to_string()),
            (&Pattern::from_cells([(-5, -4)]), "B36/S23".into()),
            "{text:?}"
        );
    }
    assert_eq!(pattern("#NDot\no!").name(), Some("Dot"));
    let read = pattern("[M2]\n#Rotated copy\n#Generated\n#README\n*$\n4 0 0 0 1");
    assert_eq!(
        (read.rule(), read.comments()),
        (Rule::LIFE, &["Rotated copy", "Generated", "README"].map(String::from)[..])
    );
    assert!(refusal("[M2]\n#RWireWorld\n*$\n4 0 0 0 1").contains("WireWorld"));
    assert!(refusal("#I glider.l 10 0\n.*\n..*\n***").contains("Xlife"));
    assert_eq!(pattern("#I found this in 1970\n3o!"), pattern("3o!"));
}

#[test]
fn marked_states_are_read_with_a_warning() {
    let read = pattern("x = 6, y = 1, rule = B36/S23Super\nABCXpA2pA!");
    assert_eq!((&read, read.rule().to_string()), (&pattern("obob3o!"), "B36/S23".into()));
    assert!(read.warnings()[0].contains("B36/S23Super"));
    assert!(pattern("x = 2, y = 1, rule = LifeHistory\nA.A!").warnings().is_empty());
    assert!(refusal("x = 1, y = 1, rule = LifeHistory\nG!").contains("state 7"));

    for walled in ["x = 3, y = 1, rule = LifeHistory\nAFA!", "[M2]\n#R LifeSuper\n1 1 6 1 0"] {
        assert!(refusal(walled).contains("state 6"));
        let read = Reader::new().rule(Rule::LIFE).read(walled.as_bytes()).unwrap();
        assert!(read.population() == 2 && read.warnings()[1].contains("state 6"));
    }
}

#[test]
fn what_follows_the_pattern_is_reported_if_it_is_one() {
    for second in ["\nx = 3, y = 1\n3o!", "x = 3, y = 1\n3o!", "\nand\n3o!", "\n#Life 1.06\n0 0"] {
        let read = pattern(&format!("x = 2, y = 2\n2o$2o!{second}"));
        assert!(read == pattern("block") && read.warnings()[0].contains("second pattern"), "{second:?}");
    }
    assert_eq!(pattern("[code]2o$2o![/code] or [code]x = 3, y = 1\n3o![/code]").warnings().len(), 1);
    assert!(pattern("2o$2o! A block!\nx = its width\n#C 3o!").warnings().is_empty());
    assert_eq!(pattern("2o$2o3!").warnings().len(), 1);
}

#[test]
fn a_large_file_is_read_in_blocks_with_the_same_result() {
    let soup = Pattern::soup(900, 900, 0.5, 1).unwrap().with_rule("B36/S23".parse().unwrap()).shift(-7, 3);
    for format in [Format::Rle, Format::Macrocell, Format::Life106] {
        let text = written(&soup, format).replace('\n', "\r\n");
        let mut members = Vec::new();
        for half in text.as_bytes().chunks(text.len() / 2 + 1) {
            let mut gzip = GzEncoder::new(&mut members, Compression::fast());
            gzip.write_all(half).unwrap();
        }
        for bytes in [text.as_bytes(), &members, format!("```\n{text}```\nThanks").as_bytes()] {
            let read = Reader::new().read(bytes).unwrap();
            assert!(read == soup && read.rule() == soup.rule() && read.warnings().is_empty(), "{format}");
        }
        let cut = text[..text.len() - 200].rfind('\n').unwrap() + 1;
        let error = format!("{}?{}", &text[..cut], &text[cut..]).parse::<Pattern>().unwrap_err();
        assert_eq!(
            (error.line(), error.column()),
            (Some(text[..cut].lines().count() + 1), Some(1)),
            "{format}"
        );
    }
    let late_rule = written(&soup, Format::Macrocell) + "#R B2/S\n#C The end.\n";
    let read = pattern(&late_rule);
    assert_eq!((read.rule().to_string(), read.comments()), ("B2/S".into(), &["The end.".to_owned()][..]));
}

#[test]
fn memory_follows_the_tree_and_not_the_text() {
    let row = format!("x = 0, y = 0\n{}!", "o99b".repeat(200_000));
    let mut saved = String::new();
    let used = allocation_counter::measure(|| saved = written(&pattern(&row), Format::Macrocell));
    assert!(used.bytes_max < 6 << 20 && saved.len() < 10_000, "{} {}", used.bytes_max, saved.len());
    assert_eq!(pattern(&saved).population(), 200_000);

    // One row down, this lies across the file's lattice.
    let soup = Pattern::soup(3200, 3200, 0.5, 1).unwrap();
    let used = allocation_counter::measure(|| soup.write(std::io::sink(), Format::Macrocell).unwrap());
    assert!(used.bytes_max < 5 << 20, "{}", used.bytes_max);
    let text = written(&soup, Format::Macrocell);
    let read = Reader::new().memory(6 << 20).read(text.as_bytes()).unwrap();
    assert!(text.len() > 6 << 20 && read == soup);
}

#[test]
fn a_very_wide_pattern_is_written_in_little_memory() {
    let rows = format!("x = 0, y = 0\n{}70${}$o!", "o199b".repeat(150_000), "2o298b".repeat(100_000));
    let wide = pattern(&rows);
    let used = allocation_counter::measure(|| wide.write(std::io::sink(), Format::Rle).unwrap());
    assert!(used.bytes_max < 8 << 20, "{}", used.bytes_max);
    assert_eq!(pattern(&wide.to_string()), wide);

    let line = Pattern::from_cells([(0, 0), (65_535, 0), (65_536, 0), (70_000, 1)]);
    for format in [Format::Plaintext, Format::Json, Format::Csv] {
        assert_eq!(pattern(&written(&line, format)), line, "{format}");
    }
}

#[test]
fn a_file_past_the_memory_limit_is_refused_within_it() {
    let mut random = fastrand::Rng::with_seed(1);
    let far_cells: String = (0..5000).map(|_| format!("{} {}\n", random.i64(..), random.i64(..))).collect();
    let long_runs: String =
        (0..3000).map(|_| format!("{}b{}o99$", random.u64(1..1 << 60), random.u64(1..1 << 60))).collect();
    for text in [
        format!("#Life 1.06\n{far_cells}"),
        format!("{long_runs}!"),
        format!("[M2]\n{}", "*$\n".repeat(500_000)),
        format!("3o$\n{}!", "#\n".repeat(500_000)),
        "0,1,0\n".repeat(1_000_000),
    ] {
        let used = allocation_counter::measure(|| {
            let error = Reader::new().memory(3 << 20).read(text.as_bytes()).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{error}");
        });
        // The counter takes a vector that grows for the old one and the new one together.
        assert!(used.bytes_max < 9 << 20, "{}: {}", &text[..20], used.bytes_max);
    }
}

#[test]
fn the_widest_pattern_fits_a_small_stack() {
    let work = || {
        let glider = pattern("glider");
        let far = Coord::from(Count::power_of_two(1090));
        let mut pair = glider.move_to(-far.clone(), 7).unwrap() | glider.move_to(&far, &far).unwrap();
        pair.set(0, 0, true);
        assert_eq!(pattern(&written(&pair, Format::Macrocell)), pair);
        assert_eq!((pair.orient(Orientation::Rotate90) ^ pair.shift(1, 1)).population(), 22);
        assert_eq!(
            pair.crop(&Rect::new(0, 0, Count::power_of_two(1091), Count::power_of_two(1091))).population(),
            6
        );
        assert_eq!(pair.find(&glider).unwrap().iter().count(), 2);
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
}

const RULES: &[&str] = &[
    "B3/S2-i34q",
    "B2/S34H",
    "B2/S013V",
    "B03/S23",
    "B0123478/S01234678",
    "MAPAR+XfhZo//gWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA",
    "MAPFg+/aIDogGiA6ICAAIAAaA",
];
const GRIDS: &[&str] = &["", ":T12+3,9", ":T12,9-2", ":K12*+1,9", ":K12,9*", ":C12,9", ":S11", ":P12,0"];

#[test]
fn every_rule_and_grid_is_kept_or_warned_of() {
    for (rule, grid) in RULES.iter().flat_map(|rule| GRIDS.iter().map(move |grid| (rule, grid))) {
        let rule: Rule = format!("{rule}{grid}").parse().unwrap();
        let board = Pattern::soup(7, 7, 0.5, 2).unwrap().shift(-4, -3).with_rule(rule).with_generation(3);
        for &format in Format::ALL {
            let read = pattern(&written(&board, format));
            let losses = format.losses(&board);
            assert_eq!(at_origin(&read), at_origin(&board), "{rule} {format}");
            assert_eq!(read.rule() != rule, losses.contains(&Loss::Rule), "{rule} {format}");
            let parity_is_lost = format.warnings(&board).iter().any(|warning| warning.contains("odd"));
            assert_eq!(parity_is_lost, rule.to_string().starts_with("B03/") && read.generation() == 0);
            if !losses.contains(&Loss::Rule) && !parity_is_lost {
                assert_eq!(read.advance(3).unwrap(), board.advance(3).unwrap(), "{rule} {format}");
            }
        }
    }
}

#[test]
fn edges_keep_a_twist_and_make_a_sphere_square() {
    let rule_after =
        |text: &str, edges| pattern(text).with_edges(edges).map(|board| board.rule().to_string());
    let twisted = "x = 3, y = 1, rule = B3/S23:K8*+1,6\n3o!";
    assert_eq!(rule_after(twisted, Edges::KleinBottle).unwrap(), "B3/S23:K8*+1,6");
    assert_eq!(rule_after(twisted, Edges::CrossSurface).unwrap(), "B3/S23:C8,6");
    assert!(rule_after(twisted, Edges::Sphere).is_err());
    assert_eq!(rule_after("x = 6, y = 3\n6o!", Edges::Sphere).unwrap(), "B3/S23:S6");
}

#[test]
fn golly_gets_the_same_board_or_a_warning() {
    let padded = pattern("#CXRLE Pos=-20,-20\nx = 41, y = 41\n19$20bo$21bo$19b3o!");
    let on_torus = padded.with_rule("B3/S23:T10,10".parse().unwrap()).to_string();
    assert_eq!(on_torus, "#CXRLE Pos=-5,-5\nx = 10, y = 10, rule = B3/S23:T10,10\n4$5bo$6bo$4b3o!\n");
    for (format, last_safe) in [(Format::Plaintext, 19_998), (Format::Life106, i32::MAX.into())] {
        let warnings = |x| format.warnings(&Pattern::from_cells([(0, 0), (x, 0)])).len();
        assert_eq!((warnings(last_safe), warnings(last_safe + 1)), (0, 1));
    }
    for (rule, warnings) in [("B03/S23", 1), ("MAPFmjogA", 1), ("B2/S34H", 0), ("B0123478/S01234678", 0)] {
        let board = pattern("block").with_rule(rule.parse().unwrap());
        assert_eq!(
            [Format::Macrocell, Format::Rle].map(|format| format.warnings(&board).len()),
            [warnings, 0]
        );
    }
    for name in ["x.npy", "x.NPY.gz", "x.rle.zip"] {
        assert_eq!(pattern("block").save(case(name)).unwrap_err().kind(), ErrorKind::Unsupported);
    }
}
