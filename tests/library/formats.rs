//! Files as people have them, files that must be refused, and round trips.

use crate::common::{at_origin, case, pattern, table};
use lifeplane::format::{Format, Loss, Reader};
use lifeplane::{Coord, Count, Edges, ErrorKind, Pattern, Rule};
use proptest::prelude::*;

#[test]
fn good_files_are_read_right() {
    for row in table("good.tsv") {
        let file = &row["file"];
        let read = Pattern::load(case("good").join(file)).unwrap();
        assert_eq!(
            at_origin(&read),
            at_origin(&pattern(&format!("x = 0, y = 0\n{}", row["cells"]))),
            "{file}"
        );
        assert_eq!(read.rule().to_string(), row["rule"], "{file}");
        let corner = read.bounds().unwrap_or_default();
        assert!(
            ["-".into(), format!("{},{},{}", corner.x, corner.y, read.generation())]
                .contains(&row["position"]),
            "{file}"
        );
    }
}

#[test]
fn bad_files_are_refused_with_file_place_and_cause() {
    for row in table("bad.tsv") {
        let path = case("bad").join(&row["file"]);
        match Pattern::load(&path) {
            Ok(read) => assert_eq!(read.population().to_string(), row["or_population"], "{path:?}"),
            Err(error) => {
                let word = &row["message_word"];
                assert!(
                    error.path() == Some(&path) && (error.column().is_some() || word == "gzip"),
                    "{error}"
                );
                assert!(
                    ["-", "line"].contains(&word.as_str()) || error.message().to_lowercase().contains(word),
                    "{error}"
                );
            }
        }
    }
}

const GLIDERS: &[&str] = &[
    "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n",
    "!Name: Glider\n.O.\n..O\nOOO\n",
    "0,1,0\n0,0,1\n1,1,1\n",
    "[[0,1,0],\n[0,0,1],\n[1,1,1]]\n",
    "#Life 1.05\n#P 0 0\n.*\n..*\n***\n",
    "#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n",
    "[M2] (golly 3.3)\n.*$..*$***$\n4 0 0 0 1\n",
    "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#L .A$..A$3A\n",
];

#[test]
fn every_format_survives_every_way_of_saving_it() {
    let prefixed =
        |text: &str, prefix: &str| text.lines().map(|line| format!("{prefix}{line}\n")).collect::<String>();
    for text in GLIDERS {
        let texts = [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', "  \n").replace(' ', "\u{a0}"),
            format!("\u{feff}\n\n{}", text.trim_end()),
            format!("{text}\x1a"),
            prefixed(text, "\t"),
            format!("On Monday you wrote:\n{}", prefixed(text, "> > ")),
            format!("My glider\n=========\n\n{text}"),
            format!("# Notes\n\nHere it is:\n\n```text\n{text}```\n\nThanks!\n"),
            format!("Try this: [CODE]{}[/CODE] and tell me", text.trim_end()),
            format!("<pre><code class=\"life\">{text}</code></pre>"),
            format!("\"{}\"", text.trim_end()),
        ];
        let wide =
            |bytes: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
        let utf32 = format!("\u{feff}{text}").chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
        let encoded =
            [wide(u16::to_le_bytes, text), wide(u16::to_be_bytes, &format!("\u{feff}{text}")), utf32];
        for bytes in texts.map(String::into_bytes).iter().chain(&encoded) {
            let shown = String::from_utf8_lossy(bytes);
            let read = Pattern::read(&bytes[..]).unwrap_or_else(|error| panic!("{shown:?}: {error}"));
            assert_eq!(at_origin(&read), pattern("glider"), "{shown:?}");
        }
    }
}

#[test]
fn other_spellings_of_a_glider() {
    for text in [
        "0;1;0\n0;0;1\n1;1;1",
        "\"0\",\"1\",\"0\"\n\"0\",\"0\",\"1\"\n\"1\",\"1\",\"1\"",
        "a,b,c\n0,1,0,\n0,0,1,\n,,,\n1,1,1,\n\nExported on Monday",
        ",0,1,2\n0,0,1,0\n1,0,0,1\n2,1,1,1",
        ",1,\n,,1\n1,1,1",
        "FALSE\tTRUE\tFALSE\nFALSE\tFALSE\tTRUE\nTRUE\tTRUE\tTRUE",
        "0E+00 1.000e+00 0.000e+00\n0.0 0.0 1.0\n1.0 1.0 1.0",
        "x,y\n1,0\n2,1\n0,2\n1,2\n2,2",
        "{\"name\": \"g\", \"board\": [[false,true,false],[false,false,true],[true,true,true]]}",
        "int board[3][3] = {{0,1,0},{0,0,1},{1,1,1}};",
        "let board = vec![vec![0, 1, 0], vec![0, 0, 1], vec![1, 1, 1]];",
        "array([[0 1 0]\n [0 0 1]\n [1 1 1]])",
        " *\n  *\n***",
        ". O .\n. . O\nO O O",
        "-X-\n--X\nXXX",
        "□■□\n□□■\n■■■",
        "#####\n#C A banner\n#####\nbo$2bo$3o!",
        "y = 3, x = 3\nrule = B3 / S23\nbo$2bo$3o",
        "xq4_456",
        "xq4_456/b38s23",
    ] {
        assert_eq!(at_origin(&pattern(text)), pattern("glider"), "{text:?}");
    }
}

#[test]
fn a_size_above_a_board_is_not_a_cell() {
    let pictures = [".*.\n..*\n***", ".#\n..#\n###", "-X-\n--X\nXXX"];
    let grids = ["010\n001\n111", "0 1 0\n0 0 1\n1 1 1", "0,1,0\n0,0,1\n1,1,1"];
    for size in ["3 3", "3", "3,3", "3\t3", "3x3", "Glider\n3 3\n"] {
        for board in pictures.iter().chain(&grids) {
            let text = format!("{size}\n{board}\n");
            assert_eq!(at_origin(&pattern(&text)), pattern("glider"), "{text:?}");
        }
    }
    assert_eq!(pattern("10 1\n*........*").population(), 2);
    assert_eq!(pattern("1\n1").population(), 2, "this is a column");
    assert_eq!(pattern("2 3\n0 1\n1 1\n1 0").population(), 4, "these are x y pairs");
    for text in ["4 4\n010\n001\n111", "-3 7\n.*.\n..*\n***", "5 5\n6 6\n***\n7 7"] {
        assert!(text.parse::<Pattern>().is_err(), "{text:?}");
    }
}

#[test]
fn an_apgcode_may_name_its_rule() {
    let rule_of = |reader: Reader, text| reader.resolve(text).unwrap().rule().to_string();
    assert_eq!(rule_of(Reader::new(), "xq4_153/b38s23"), "B38/S23");
    assert_eq!(rule_of(Reader::new(), "xp2_3/B2/S34H"), "B2/S34H");
    assert_eq!(rule_of(Reader::new().rule(Rule::LIFE), "xq4_153/b38s23"), "B3/S23");
    assert!(Reader::new().resolve("xq4_153/marmalade").is_err());
}

#[test]
fn a_damaged_row_is_never_dropped_as_a_title() {
    for (text, line, column) in [
        ("..O?.\n.OO..\n..O..", 1, 4),
        ("..O..\r\n.OO..\r\n..O.?", 3, 5),
        ("0,1,z,1\n0,1,0,1\n1,1,1,0", 1, 5),
        ("Infinity,1,0\n0,1,1\n1,1,1", 1, 1),
        ("0,1,0\n#DIV/0!,1,1\n1,1,1", 2, 1),
        ("[[null,1],[0,1]]", 1, 3),
        ("0,0,1\n1,1,1\nNaN,NaN,NaN", 3, 1),
        ("0.5,0.5,0.5\n0,0,1\n1,1,1", 1, 1),
        ("x = 3, y = 3\nbo$2bo$3o\n\nyours", 4, 6),
        ("#R B2/S345/4\n0,1,0\n0,0,1", 1, 4),
        ("0,1,0\n0,,1\n1,1,1", 2, 3),
        ("0,1,0\n0,2,1", 2, 3),
        ("> x = 3, y = 3\n> bo$2b?$3o!", 2, 8),
        ("bo$2b?$3o!", 1, 6),
        ("xoo\noxo", 1, 2),
        ("x = 3, y = 3\nbo$2bo", 2, 7),
        ("x = 2, y = 1, rule = LifeHistory\nAF!", 2, 2),
        ("x = 2, y = 1\n.AB!", 2, 3),
        ("[[0,1],[1,1]", 1, 13),
        ("[M2]\n*$\n4 1 0 0 0\n4 0 1 0 0", 4, 10),
        ("Rule: B2/S12/3\n.O.\nOOO", 1, 7),
    ] {
        let error = text.parse::<Pattern>().expect_err(text);
        assert_eq!((error.line(), error.column()), (Some(line), Some(column)), "{text:?}: {error}");
    }
}

#[test]
fn a_rule_is_obeyed_wherever_it_is_stated() {
    for cells in ["0,1,0\n0,0,1\n1,1,1", ".O.\n..O\nOOO", "[[0,1],[1,1]]"] {
        for statement in
            ["#R 23/36", "!Rule: B36/S23", "! rule = HighLife", "# Rule: B36/S23", "Rule: B36/S23"]
        {
            assert_eq!(
                pattern(&format!("{statement}\n{cells}")).rule().to_string(),
                "B36/S23",
                "{statement} {cells}"
            );
        }
    }
    assert_eq!(pattern(".O.\n..O\nOOO\nrule = B36/S23").rule().to_string(), "B36/S23");
    let mut text = Vec::new();
    pattern("glider").with_comment("Rule: B36/S23").write(&mut text, Format::Plaintext).unwrap();
    assert_eq!(Pattern::read(&text[..]).unwrap().rule(), Rule::LIFE);
}

#[test]
fn dashes_are_dead_rows_in_a_picture_of_dashes_and_underlines_elsewhere() {
    let size = |text| pattern(text).with_edges(Edges::Wrap).unwrap().rule().grid_size();
    assert_eq!(size("-----\n--X--\n--X--\n-----"), Some((5, 4)));
    assert_eq!(size("Title\n-----\n..O..\n..O..\n-----"), Some((5, 2)));
}

#[test]
fn text_from_a_file_is_made_safe() {
    let read = pattern("#N \x1b[2Jname\n#C bell\x07 \u{202e}\no!");
    let error = "x = 1, y = 1, rule = \x1b]0;title\x07\no!".parse::<Pattern>().unwrap_err();
    for text in [read.name().unwrap(), &read.comments()[0], &error.to_string()] {
        assert!(!text.contains(|c: char| c.is_control() || c == '\u{202e}'), "{text:?}");
    }
}

#[test]
fn a_forced_rule_places_the_cells_as_the_file_would() {
    let read = Reader::new()
        .rule("B36/S23:T20,12".parse().unwrap())
        .read(&b"x = 7, y = 3, rule = Nonsense\nbo$3bo$2o2b3o!"[..]);
    assert_eq!(read.unwrap(), pattern("acorn").shift(-3, -1));
}

#[test]
fn long_runs_cost_little_and_flat_outputs_are_limited() {
    let staircase: String = (1..=300u64).map(|row| format!("{row}b{}o$", row * 1_000_000_007)).collect();
    let read = pattern(&format!("{staircase}!"));
    assert_eq!(read.population(), 300 * 301 / 2 * 1_000_000_007);
    assert!(
        !read.get(299, 299)
            && read.get(300, 299)
            && read.get(1_000_000_007, 0)
            && !read.get(1_000_000_008, 0)
    );

    let wide = Pattern::from_cells([(0, 0), (1_000_000_000_000, 0)]);
    for (pattern, format) in
        [(&wide, Format::Json), (&wide, Format::Plaintext), (&read, Format::Rle), (&read, Format::Life106)]
    {
        let mut out = Vec::new();
        assert_eq!(
            (pattern.write(&mut out, format).unwrap_err().kind(), out.len()),
            (ErrorKind::TooLarge, 0)
        );
    }
    for text in ["[M2]\n1101 0 0 0 0", "#CXRLE Gen=2^1025\no!", "#CXRLE Pos=2^1101,0\no!"] {
        assert!(text.parse::<Pattern>().unwrap_err().message().contains("limited"), "{text}");
    }
}

fn annotated_patterns() -> impl Strategy<Value = Pattern> {
    let note = || {
        prop_oneof![
            Just(String::new()),
            "[ -~é\t]{0,30}",
            Just("Rule: none ```".into()),
            Just("x = 3, y = 3".into())
        ]
    };
    let cells = (1u32..90, 1u32..40, 0.0..=1.0, any::<u64>())
        .prop_map(|(w, h, density, seed)| Pattern::soup(w, h, density, seed).unwrap());
    let place = (prop_oneof![Just(Edges::Grow), Just(Edges::Dead), Just(Edges::Wrap)], any::<i64>(), 0u32..3);
    (cells, place, prop_oneof![Just("B3/S23"), Just("B2/S")], 0u32..200, [note(), note(), note()]).prop_map(
        |(cells, (edges, far, power), rule, generation, [name, author, comment])| {
            let position = (0..power).fold(Coord::from(0), |position, _| (position + 1) * far);
            let placed = cells
                .with_rule(rule.parse().unwrap())
                .move_to(&position, -position.clone())
                .unwrap()
                .with_edges(edges)
                .unwrap();
            let generation = Count::power_of_two(generation).checked_sub(1).unwrap();
            placed.with_generation(generation).with_name(&name).with_author(&author).with_comment(&comment)
        },
    )
}

proptest! {
    #![proptest_config(crate::common::seeded(96))]

    #[test]
    fn every_format_keeps_all_that_it_does_not_warn_of(pattern in annotated_patterns()) {
        for &format in Format::ALL {
            let mut text = Vec::new();
            if let Err(error) = pattern.write(&mut text, format) {
                prop_assert_eq!((format, error.kind()), (Format::Life106, ErrorKind::OutOfRange));
                continue;
            }
            let read = Pattern::read(&text[..]).unwrap();
            prop_assert_eq!(at_origin(&read), at_origin(&pattern));
            let kept = [
                (Loss::Rule, read.rule() == pattern.rule()),
                (Loss::Position, read == pattern),
                (Loss::Generation, read.generation() == pattern.generation()),
                (Loss::Name, read.name() == pattern.name()),
                (Loss::Author, read.author() == pattern.author()),
                (Loss::Comments, read.comments() == pattern.comments()),
            ];
            let lost: Vec<Loss> = kept.into_iter().filter(|(_, kept)| !kept).map(|(loss, _)| loss).collect();
            prop_assert_eq!(lost, format.losses(&pattern), "{}", format);
        }
    }
}

proptest! {
    #![proptest_config(crate::common::seeded(3000))]

    #[test]
    fn a_mangled_file_never_panics(text in prop::sample::select(GLIDERS), edits in prop::collection::vec(any::<(usize, u8)>(), 1..4)) {
        let mut bytes = text.as_bytes().to_vec();
        for (at, byte) in edits {
            bytes[at % text.len()] = byte;
        }
        if let Err(error) = Pattern::read(&bytes[..]) {
            prop_assert!(!error.to_string().contains(char::is_control));
        }
    }
}
