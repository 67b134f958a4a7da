//! The player behind the interactive front ends: time, edits, undo, and steps that never end.

use std::time::{Duration, Instant};

use lifeplane::{Coord, Count, Engine, Options, Pattern, Player};

fn playing(name: &str) -> Player {
    Player::new(Pattern::named(name).unwrap(), Options::new()).unwrap()
}

fn poll_until(player: &mut Player, is_done: impl Fn(&Player) -> bool) {
    let started = Instant::now();
    while !is_done(player) {
        assert!(started.elapsed() < Duration::from_secs(60), "{player:?}");
        player.poll().unwrap();
        std::thread::yield_now();
    }
}

fn wait(player: &mut Player) {
    poll_until(player, |player| !player.is_busy());
}

fn cell(x: i64, y: i64) -> (Coord, Coord) {
    (x.into(), y.into())
}

#[test]
fn any_sequence_of_commands_agrees_with_the_hash_set() {
    let run = |start: &Pattern, generation: u64| {
        let options = Options::new().engine(Engine::Sparse);
        let mut life = lifeplane::Universe::with_options(start.clone(), options).unwrap();
        life.advance_to(generation).unwrap();
        life.to_pattern()
    };
    let mut random = fastrand::Rng::with_seed(26);
    let mut player = playing("r-pentomino");
    let mut edits = vec![player.pattern().clone()];
    for _ in 0..150 {
        // The first jump is still under way when the second replaces it.
        let generation = random.u64(..80);
        if random.bool() {
            player.go_to(generation + 50).unwrap();
            edits.retain(|edit| edit.generation() <= generation + 50);
        }
        player.go_to(generation).unwrap();
        wait(&mut player);
        edits.retain(|edit| edit.generation() <= generation);
        let mut expected = run(edits.last().unwrap(), generation);
        assert_eq!((player.pattern(), player.pattern().generation()), (&expected, generation.into()));

        let (x, y) = (random.i64(-3..3), random.i64(-3..3));
        expected.set(x, y, !expected.get(x, y));
        assert_eq!(player.flip(cell(x, y)).unwrap(), expected.get(x, y));
        edits.push(expected);
    }
}

#[test]
fn a_stretch_of_playing_is_undone_at_once() {
    let mut player = playing("acorn");
    let acorn = player.pattern().clone();
    player.set_speed(8);
    player.play();
    poll_until(&mut player, |player| player.pattern().generation() >= 24);
    player.pause();
    wait(&mut player);
    let reached = player.pattern().clone();
    assert_eq!(reached, acorn.advance(reached.generation()).unwrap());
    player.undo().unwrap();
    assert!(player.pattern() == &acorn && player.undo().is_err());
    player.redo().unwrap();
    assert!(player.pattern() == &reached && player.redo().is_err());
}

#[test]
fn an_endless_jump_shows_its_progress_and_can_be_paused() {
    let options = Options::new().engine(Engine::Sparse);
    let mut player = Player::new(Pattern::named("gosper-gun").unwrap(), options).unwrap();
    player.go_to(Count::power_of_two(60)).unwrap();
    poll_until(&mut player, |player| player.pattern().generation() > 0);
    assert_eq!(player.target(), Some(&Count::power_of_two(60)));
    player.pause();
    wait(&mut player);
    let expected = Pattern::named("gosper-gun").unwrap().advance(player.pattern().generation()).unwrap();
    assert!(!player.is_running() && player.pattern() == &expected);
}

#[test]
fn generations_are_read_as_people_type_them() {
    let start = Pattern::named("glider").unwrap().with_generation(100);
    let mut player = Player::new(start, Options::new()).unwrap();
    for (text, generation) in [("5,000", 5000), ("2**10", 1024), (" 1e3 ", 1000), ("+2^5", 132), ("-30", 70)]
    {
        assert_eq!(player.parse_generation(text).unwrap(), generation);
    }
    for text in ["", "+", "é", "soon", "-101"] {
        assert!(player.parse_generation(text).is_err(), "{text}");
    }
    assert!(player.step_back().is_err() && player.go_to(Count::power_of_two(1025)).is_err());
    assert!(!player.is_busy() && player.undo().is_err());
}

#[test]
fn edits_stay_on_a_bounded_grid() {
    let torus: Pattern = "x = 1, y = 1, rule = B3/S23:T3,3\no!".parse().unwrap();
    let mut player = Player::new(torus.clone(), Options::new()).unwrap();
    assert!(player.flip(cell(2, 0)).is_err() && player.stamp(&"3o!".parse().unwrap()).is_err());
    player.flip(cell(-1, 1)).unwrap();
    player.paint((0..9).map(|x| cell(x, 1)), true);
    assert_eq!(player.pattern().population(), 4);
    player.clear();
    assert!(player.pattern().is_empty() && player.pattern().rule() == torus.rule());
    player.undo().unwrap();
    player.undo().unwrap();
    assert_eq!(player.pattern(), &torus);
}
