use lifeplane::Universe;

use super::*;

fn viewing(name: &str) -> State {
    State::new(Pattern::named(name).unwrap(), (80, 12), Dots::HalfBlocks, true)
}

fn press(state: &mut State, keys: &str) -> Action {
    keys.chars().fold(Action::None, |_, key| state.press(KeyCode::Char(key).into()))
}

fn advance(state: &mut State, generations: impl Into<Count>) {
    let mut life = Universe::new(state.pattern().clone());
    life.advance(generations).unwrap();
    state.show(Frame { pattern: life.to_pattern(), engine: life.engine(), failure: None, is_answer: true });
}

/// The lines that have cells on them.
fn picture(state: &State) -> Vec<String> {
    let lines = state.lines();
    lines[..lines.len() - 2]
        .iter()
        .map(|line| line.trim_end().to_owned())
        .filter(|line| !line.is_empty())
        .collect()
}

fn trimmed(state: &State) -> Vec<String> {
    picture(state).iter().map(|line| line.trim().to_owned()).collect()
}

#[test]
fn shows_cells_status_and_keys() {
    let mut state = viewing("glider");
    assert_eq!(trimmed(&state), ["▄", "▄▄█"]);
    let lines = state.lines();
    assert!(lines.len() == 12 && lines.iter().all(|line| line.chars().count() == 80));
    assert!(lines[10].contains("generation 0  population 5") && lines[11].contains("q quit"));
    press(&mut state, "b");
    assert!(trimmed(&state).concat().chars().all(|c| ('\u{2801}'..='\u{28ff}').contains(&c)));
}

#[test]
fn plays_pauses_steps_saves_and_quits() {
    let mut state = viewing("glider");
    assert_eq!((press(&mut state, " "), state.is_playing), (Action::Halt, false));
    assert_eq!(press(&mut state, "n"), Action::Step(1.into()));
    assert_eq!((press(&mut state, " "), state.is_playing), (Action::None, true));
    assert_eq!([press(&mut state, "s"), press(&mut state, "q")], [Action::Save, Action::Quit]);
    assert_eq!(state.press(KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL)), Action::Interrupt);
}

#[test]
fn speed_doubles_and_halves() {
    let mut state = viewing("glider");
    press(&mut state, &"+".repeat(101));
    assert_eq!(state.step(), Count::power_of_two(100));
    press(&mut state, &"-".repeat(200));
    assert_eq!((state.step(), state.frame_time()), (1.into(), Duration::from_secs(1)));
}

#[test]
fn pans_zooms_and_fits() {
    let mut state = viewing("block");
    let centred = picture(&state);
    press(&mut state, "l");
    assert_eq!(picture(&state)[0].len() + 5, centred[0].len());
    press(&mut state, "hi");
    assert_eq!(trimmed(&state), ["████", "████"]);
    press(&mut state, &"j".repeat(10));
    assert!(picture(&state).is_empty());
    press(&mut state, "f");
    assert_eq!(trimmed(&state), ["████", "████"]);
}

#[test]
fn follows_at_any_distance_and_through_a_resize() {
    let mut state = viewing("glider");
    advance(&mut state, 1000);
    assert!(picture(&state).is_empty());
    press(&mut state, "c");
    advance(&mut state, Count::power_of_two(200));
    assert_eq!(trimmed(&state), ["▄", "▄▄█"]);
    for size in [(0, 0), (1, 1), (5, 3), (200, 60)] {
        state.resize(size);
        assert_eq!(state.lines().len(), usize::from(size.1));
    }
    assert!(!picture(&state).is_empty());
}

#[test]
fn a_failure_pauses_and_is_shown() {
    let mut state = viewing("glider");
    let failure = Some("no memory".into());
    state.show(Frame { pattern: Pattern::new(), engine: Engine::Tiles, failure, is_answer: true });
    assert!(!state.is_playing && state.lines()[11].starts_with("no memory"));
}
