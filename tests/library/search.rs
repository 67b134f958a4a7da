//! The soup search, in the library.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use crate::common::{at_origin, case, pattern, table};
use lifeplane::search::{Census, Checkpoint, Event, Search, Soups, Symmetry};
use lifeplane::{CancelToken, ErrorKind, Rule};

fn soups(root: &str, symmetry: &str, rule: &str) -> Soups {
    Soups::new(root).unwrap().with_symmetry(symmetry.parse().unwrap()).with_rule(rule.parse().unwrap())
}

fn life(root: &str, numbers: Range<u64>) -> Census {
    Soups::new(root).unwrap().census(numbers).unwrap()
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> lifeplane::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn seeds_give_catagolues_soups() {
    let rows = table("search/seeds.tsv");
    for row in &rows {
        let soup = row["symmetry"].parse::<Symmetry>().unwrap().soup(&row["seed"], Rule::LIFE).unwrap();
        assert_eq!(at_origin(&soup), at_origin(&pattern(&row["rle"])), "{row:?}");
    }
    assert!(Symmetry::ALL.iter().all(|symmetry| rows.iter().any(|row| row["symmetry"] == symmetry.name())));
    assert_eq!(Symmetry::C1.soup("@k_a", Rule::LIFE).unwrap(), Symmetry::C1.soup("k_a", Rule::LIFE).unwrap());
}

#[test]
fn a_soup_is_centred_on_a_bounded_grid_or_refused() {
    let soup = soups("k_a", "C4_4", "B3/S23:T32,32").pattern(0).unwrap();
    assert_eq!(soup.bounds(), Some(lifeplane::Rect::new(-16, -16, 32, 32)));
    let error = soups("k_a", "C4_4", "B3/S23:T31,32").census(0..5).unwrap_err();
    assert!(error.to_string().contains("too large"), "{error}");
}

#[test]
fn censuses_agree_with_lifelibs_classifier() {
    for row in table("search/censuses.tsv") {
        let census =
            soups(&row["root"], &row["symmetry"], "B3/S23").census(0..row["soups"].parse().unwrap()).unwrap();
        let words: Vec<&str> = row["census"].split(' ').collect();
        let expected: BTreeMap<&str, u64> =
            words.chunks(2).map(|pair| (pair[1], pair[0].parse().unwrap())).collect();
        let objects = census.objects().into_iter().filter(|entry| entry.apgcode.starts_with('x'));
        let found: BTreeMap<&str, u64> = objects.map(|entry| (entry.apgcode, entry.count)).collect();
        assert_eq!(found, expected, "{}", row["symmetry"]);
    }
}

#[test]
fn threads_and_cuts_change_nothing() {
    let whole = life("k_cuts", 0..300);
    assert_eq!(whole.get("xs4_33").unwrap().samples.len(), 10);
    let mut alone = Census::new(whole.soups().clone());
    Search::new().threads(1).run(&mut alone, 0..300).unwrap();
    assert_eq!(alone, whole);

    let mut merged = life("k_cuts", 200..300);
    for part in [3..7, 0..3, 100..200, 7..100] {
        merged.merge(&life("k_cuts", part)).unwrap();
    }
    assert_eq!(merged, whole);

    let mut resumed = life("k_cuts", 50..120);
    resumed.merge(&life("k_cuts", 150..151)).unwrap();
    assert_eq!(resumed.ranges(), [50..120, 150..151]);
    Search::new().run(&mut resumed, 0..300).unwrap();
    assert_eq!(resumed, whole);
}

#[test]
fn merging_refuses_what_would_miscount() {
    let mut census = life("k_a", 10..20);
    let before = census.clone();
    for (other, reason) in [
        (life("k_a", 19..25), "soups 19 to 19"),
        (life("k_a", 0..30), "soups 10 to 19"),
        (life("k_b", 0..5), "different roots"),
        (soups("k_a", "D2_x", "B3/S23").census(0..5).unwrap(), "different symmetries"),
        (soups("k_a", "C1", "B36/S23").census(0..5).unwrap(), "different rules"),
    ] {
        let error = census.merge(&other).unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
        assert_eq!(census, before);
    }
}

#[test]
fn a_cancelled_search_is_exact_for_a_start_of_its_range() {
    let mut census = Census::new(Soups::new("k_stop").unwrap());
    let token = CancelToken::new();
    let ending =
        Search::new().cancel_token(token.clone()).run_with(&mut census, 5..u64::MAX, |event, census| {
            if event == Event::Progress && census.soup_count() > 0 {
                token.cancel();
            }
        });
    assert_eq!(ending.unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(census, life("k_stop", 5..5 + census.soup_count()));
}

#[test]
fn the_first_saved_version_keeps_opening() {
    let saved = Census::load(case("search/version_1.json")).unwrap();
    let mut fresh = soups("k_saved", "D2_+1", "B36/S23").census(0..20).unwrap();
    Search::new().run(&mut fresh, 30..40).unwrap();
    assert_eq!(saved, fresh);
    assert_eq!(Census::from_json(&saved.to_json()).unwrap(), saved);
}

#[test]
fn a_damaged_search_is_refused() {
    let text = life("k_anchor", 87_530..87_531).to_json();
    for (from, to) in [
        (r#""version":1"#, r#""version":2"#),
        ("lifeplane search", "lifeplane"),
        (r#""soups":1,"ranges""#, r#""soups":2,"ranges""#),
        (r#""first":87530"#, r#""first":18446744073709551615"#),
        ("[87530]", "[]"),
        ("[87530]", "[5]"),
        ("xs5_253", "xp2_7"),
        ("xs5_253", "<b>"),
        (r#""count":4"#, r#""count":-4"#),
        ("k_anchor", r"k\n"),
        ("null}", ""),
    ] {
        assert!(text.contains(from), "{from}");
        assert!(Census::from_json(&text.replace(from, to)).is_err(), "{to}");
    }
}

#[test]
fn a_haul_has_apgsearchs_layout() {
    let census = life("k_anchor", 0..2);
    let haul = written(|out| census.write_haul(out));
    let lines: Vec<&str> = haul.lines().collect();
    assert_eq!(lines[..2], ["testing", &format!("@VERSION lifeplane-{}", env!("CARGO_PKG_VERSION"))]);
    assert_eq!(
        lines[2..7],
        [
            "@MD5 f15da1249e57452949a21dd532128e5a",
            "@ROOT k_anchor",
            "@RULE b3s23",
            "@SYMMETRY C1",
            "@NUM_SOUPS 2"
        ]
    );
    let tables: Vec<Vec<&str>> = haul.split("\n\n").skip(1).map(|table| table.lines().collect()).collect();
    assert_eq!([tables[0][0], tables[1][0]], ["@CENSUS TABLE", "@SAMPLE_SOUPIDS"]);
    let counts = tables[0][1..].iter().map(|line| line.split_once(' ').unwrap());
    let counts: Vec<(u64, &str)> = counts.map(|(code, count)| (count.parse().unwrap(), code)).collect();
    assert!(counts.is_sorted_by(|a, b| a > b));
    assert_eq!(lines[7], format!("@NUM_OBJECTS {}", counts.iter().map(|entry| entry.0).sum::<u64>()));
    assert!(tables[1].contains(&"xs4_33 0 1"));
    assert!(life("k_anchor", 1..2).write_haul(Vec::new()).is_err());
}

#[test]
fn a_root_stays_text() {
    let census = life(r#"=a,"<script>&"#, 0..3);
    let page = written(|out| census.write_html(out));
    assert!(page.contains("=a,&quot;&lt;script&gt;&amp;0") && !page.contains("<script"));
    assert_eq!(page.matches("<svg").count(), census.objects().len());
    assert!(written(|out| census.write_csv(out)).contains(r#","'=a,""<script>&0","#));
    assert!(Soups::new("k\n@RULE").is_err());
}

#[test]
fn a_growing_soup_gets_its_code() {
    let census = life("k_million", 14_329..14_330);
    assert_eq!(census.get("yl144_1_16_afb5f3db909e60548f086e22ee3353ac").unwrap().count, 1);

    let census = soups("k_race", "C1", "B368/S245").census(110..120).unwrap();
    let growing = census.objects().into_iter().find(|entry| entry.apgcode.starts_with("yl170_")).unwrap();
    assert_eq!((growing.count, growing.samples, census.unfinished_count()), (1, &[116][..], 0));
}

#[test]
fn an_explosive_rule_is_announced() {
    let mut census = Census::new(soups("k_a", "C1", "B2/S"));
    let token = CancelToken::new();
    let mut counted = None;
    let ending =
        Search::new().threads(1).cancel_token(token.clone()).run_with(&mut census, 0..3, |event, census| {
            if event == Event::Explosive {
                counted = Some(census.soup_count());
                token.cancel();
            }
        });
    assert!(counted.is_some_and(|soups| soups <= 2), "{counted:?}, {ending:?}");
}

#[test]
fn an_unfinished_soup_is_counted_and_listed() {
    let census = soups("k_race", "C1", "B3/S12345").census(1..2).unwrap();
    assert_eq!((census.soup_count(), census.unfinished_count(), census.unfinished()), (1, 1, &[1][..]));
    assert!(census.objects().is_empty());
    assert_eq!(Census::from_json(&census.to_json()).unwrap(), census);
    assert!(written(|out| census.write_csv(out)).ends_with(",unfinished soup,1,,k_race1,1\n"));
}

#[test]
fn other_names_of_symmetries() {
    let parsed = |name: &str| name.parse::<Symmetry>();
    assert_eq!([parsed("G1").unwrap(), parsed("h4_+2").unwrap()], [Symmetry::C1, parsed("D4_+2").unwrap()]);
    assert!(parsed("iiiiiC1").is_err() && parsed("i").is_err());
    for (name, plain, scale) in [("iC1", "C1", 2), ("iiD4_x1", "D4_x1", 4), ("iiii8x32", "8x32", 16)] {
        assert_eq!(parsed(name).unwrap().name(), name);
        let cells = parsed(plain).unwrap().soup("k_a0", Rule::LIFE).unwrap().cells().unwrap();
        let square = |(x, y)| (0..scale * scale).map(move |i| (scale * x + i % scale, scale * y + i / scale));
        assert_eq!(parsed(name).unwrap().soup("k_a0", Rule::LIFE).unwrap(), cells.flat_map(square).collect());
    }
    let census = soups("k_a", "iC1", "B3/S23").census(0..3).unwrap();
    assert_eq!(Census::from_json(&census.to_json()).unwrap(), census);
}

#[test]
fn hexagonal_soups_are_apgsearchs() {
    for symmetry in Symmetry::ALL {
        let [square, hexagonal] =
            ["B3/S23", "B2/S34H"].map(|rule| symmetry.soup("k_a0", rule.parse().unwrap()).unwrap());
        assert_eq!(at_origin(&hexagonal), at_origin(&square.flip_horizontal()), "{symmetry}");
    }
    let census = soups("k_a", "C1", "B2/S34H").census(0..1).unwrap();
    let counts: Vec<_> = census.objects().iter().map(|entry| (entry.apgcode, entry.count)).collect();
    assert_eq!(counts, [("xp4_29", 1), ("xp2_3", 1), ("xp2_142", 1)]);
    assert!(census.to_json().contains(r#""version":2"#));
    assert_eq!(Census::from_json(&census.to_json()).unwrap(), census);
}

#[test]
fn a_hexagonal_census_from_1_1_opens_and_is_never_mixed() {
    let saved = Census::load(case("saved/1.1-hexagonal-census.json")).unwrap();
    assert!(saved.soups().are_mirror_images() && saved.object_count() == 99);
    assert_eq!(saved.soups().census(0..20).unwrap(), saved);
    assert_eq!(Census::from_json(&saved.to_json()).unwrap(), saved);
    assert!(saved.write_haul(Vec::new()).is_err());

    let mut newer = soups("k_saved", "C1", "B2/S34H").census(20..30).unwrap();
    assert!(newer.merge(&saved).unwrap_err().message().contains("mirror images"));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("c.json");
    saved.save(&path).unwrap();
    let checkpoint = Checkpoint::open(&path).unwrap();
    assert!(checkpoint.resume(&mut newer).is_err() && checkpoint.save(&newer).is_err());
    let mut resumed = Census::new(newer.soups().clone());
    checkpoint.resume(&mut resumed).unwrap();
    assert_eq!(resumed, saved);
}

#[test]
fn a_checkpoint_never_loses_what_its_file_holds() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("c.json");
    std::fs::write(&path, "my notes").unwrap();
    assert!(Checkpoint::open(&path).is_err());

    life("k_a", 10..20).save(&path).unwrap();
    let checkpoint = Checkpoint::open(&path).unwrap();
    assert!(Checkpoint::open(&path).unwrap_err().message().contains("another run"));
    for (own, resumed) in [(12..15, 10..20), (5..25, 5..25), (20..30, 10..30)] {
        let mut census = life("k_a", own);
        checkpoint.resume(&mut census).unwrap();
        assert_eq!(census, life("k_a", resumed));
    }
    for mut other in [life("k_a", 15..25), life("k_b", 0..30)] {
        assert!(checkpoint.resume(&mut other).is_err() && checkpoint.save(&other).is_err());
    }
    drop(checkpoint);
    assert_eq!(Checkpoint::open(&path).unwrap().saved(), Some(&life("k_a", 10..20)));
}

#[test]
fn a_search_that_is_stopped_at_once_remembers_its_first_soup() {
    let mut census = Census::new(Soups::new("k_a").unwrap());
    let token = CancelToken::new();
    token.cancel();
    assert!(Search::new().cancel_token(token).run(&mut census, 700..800).is_err());
    let saved = Census::from_json(&census.to_json()).unwrap();
    assert_eq!((saved.soup_count(), saved.first_soup()), (0, 700));
}

#[test]
fn a_haul_holds_only_what_apgsearch_writes() {
    let haul_of = |rule| {
        let mut bytes = Vec::new();
        Census::new(soups("k_a", "C1", rule))
            .write_haul(&mut bytes)
            .map(|()| String::from_utf8(bytes).unwrap())
    };
    for (rule, spelling) in [("tlife", "b3s2-i34q"), ("B2om/S34H", "b2-ps34h"), ("B4/SV", "b4e5c6cn7c8s")] {
        assert!(haul_of(rule).unwrap().contains(&format!("@RULE {spelling}\n")), "{:?}", haul_of(rule));
    }
    assert!(["B3/S23:T32,32", "W30", "MAPULUupg"].iter().all(|rule| haul_of(rule).is_err()));

    for (rule, is_written) in [("B3/S23", true), ("B36/S23", false)] {
        let text = soups("k_a", "C1", rule).census(0..2).unwrap().to_json();
        let census = Census::from_json(&text.replace("xs4_33", "messless_5h")).unwrap();
        let haul = written(|out| census.write_haul(out));
        let left_out = if is_written { 0 } else { census.get("messless_5h").unwrap().count };
        assert_eq!(haul.contains("messless"), is_written);
        assert!(haul.contains(&format!("@NUM_OBJECTS {}\n", census.object_count() - left_out)));
    }
}

#[test]
fn a_vast_torus_gives_the_ash_of_a_smaller_one() {
    let objects = |side: u32, number: u64| {
        let soups = Soups::new("k").unwrap().with_rule(format!("B3/S23:T{side},{side}").parse().unwrap());
        let census = soups.census(number..number + 1).unwrap();
        let objects = census.objects().into_iter().filter(|entry| entry.apgcode.starts_with('x'));
        objects.map(|entry| (entry.apgcode.to_owned(), entry.count)).collect::<Vec<_>>()
    };
    // Their gliders lap the torus, meet across its joined edges, or end their last collision while they are being watched.
    for number in [1, 26, 244] {
        let vast = objects(1_000_000_000, number);
        assert!(!vast.is_empty());
        assert_eq!(vast, objects(10_000, number), "{number}");
    }
}

#[test]
fn limits_are_saved_in_a_version_of_their_own() {
    let plain = Soups::new("k_a").unwrap();
    let stated = plain.clone().with_max_generations(1_000_000).with_max_population(150_000);
    assert_eq!(stated, plain);
    let text = Census::new(stated).to_json();
    assert!(text.contains(r#""version":1"#) && !text.contains("max_"), "{text}");

    for limited in
        [plain.with_max_generations(30_000), soups("k_a", "C1", "B2/S34H").with_max_population(5000)]
    {
        let census = limited.census(0..2).unwrap();
        let text = census.to_json();
        assert_eq!(Census::from_json(&text).unwrap(), census);
        for earlier in [r#""version":1"#, r#""version":2"#] {
            assert!(Census::from_json(&text.replace(r#""version":3"#, earlier)).is_err());
        }
    }
}

#[test]
fn different_limits_are_never_mixed_and_always_shown() {
    let plain = Soups::new("k_a").unwrap();
    let mut census = plain.clone().with_max_generations(30_000).census(0..2).unwrap();
    let mut refusal = |other: Soups| census.merge(&other.census(2..4).unwrap()).unwrap_err().to_string();
    assert!(refusal(plain.clone()).contains("30000 and 1000000 generations"));
    assert!(
        refusal(plain.with_max_generations(30_000).with_max_population(900)).contains("150000 and 900 cells")
    );

    let haul = written(|out| census.write_haul(out));
    assert!(haul.contains("\n@MAX_GENERATIONS 30000\n") && !haul.contains("@MAX_POPULATION"));
    assert!(written(|out| census.write_html(out)).contains("30,000 generations and 150,000 cells"));
}

#[test]
fn a_ship_has_its_speed_in_the_rule_of_its_census() {
    let speed = |rule, apgcode| {
        let text = life("k_a", 0..1).to_json().replace("B3/S23", rule).replace(":\"x", ":\"other_x");
        Census::from_json(&text.replace("other_xs4_33", apgcode)).unwrap().get(apgcode).unwrap().speed()
    };
    assert_eq!(speed("B3/S23", "xq4_6frc").as_deref(), Some("c/2 orthogonal"));
    assert_eq!(speed("B3/S23:T32,32", "xq4_153").as_deref(), Some("c/4 diagonal"));
    assert_eq!(speed("B2/S", "xq1_69").as_deref(), Some("c orthogonal"));
    // The last two are no ships, as only a damaged file would have it.
    for apgcode in ["xp2_7", "ov_q4", "xq4_33", "xq999999999999_153z"] {
        assert_eq!(speed("B3/S012345678", apgcode), None, "{apgcode}");
    }
}

#[test]
fn the_report_starts_with_the_rarest() {
    let census = life("k_abc", 0..300);
    let page = written(|out| census.write_html(out));
    assert!(page.contains("<code>xq4_153</code>\n<p>c/4 diagonal</p>"));
    let count = |card: &str| card.split_once("</b>").unwrap().0.replace(',', "").parse::<u64>().unwrap();
    let sections: Vec<Vec<u64>> = page
        .split("<section>")
        .skip(1)
        .map(|section| section.split("<b>").skip(1).map(count).collect())
        .collect();
    assert!(sections.len() >= 3 && sections.iter().all(|counts| counts.is_sorted()));
    assert!(sections.is_sorted_by_key(|counts| counts[0]));
}

#[test]
fn a_search_is_saved_at_each_interval_and_when_it_is_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("c.json");
    for (interval, saves_on_the_way) in [(Duration::ZERO, true), (Duration::MAX, false)] {
        let mut checkpoint = Checkpoint::open(&path).unwrap().every(interval);
        let mut census = life("k_a", 0..0);
        let token = CancelToken::new();
        let search = Search::new().cancel_token(token.clone());
        let ending = search.run_saving(&mut census, 0..u64::MAX, Some(&mut checkpoint), |_, _| {
            assert_eq!(path.exists(), saves_on_the_way);
            token.cancel();
        });
        assert_eq!(ending.unwrap_err().kind(), ErrorKind::Cancelled);
        assert_eq!(Census::load(&path).unwrap(), census);
        std::fs::remove_file(&path).unwrap();
    }
}

#[test]
fn a_failed_save_is_reported_and_only_the_last_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("c.json");
    life("k_b", 0..1).save(&path).unwrap();
    let mut checkpoint = Checkpoint::open(&path).unwrap().every(Duration::ZERO);
    let mut census = life("k_million", 0..0);
    let mut messages = Vec::new();
    let ending =
        Search::new().run_saving(&mut census, 14_329..14_330, Some(&mut checkpoint), |event, census| {
            messages.extend(event.message(census));
        });
    assert!(ending.unwrap_err().message().contains("holds soups"));
    assert!(messages[0].starts_with("no checkpoint was saved"), "{messages:?}");
    assert!(messages.iter().any(|text| text.starts_with("found yl144") && text.ends_with("k_million14329")));
}
