//! Drives the viewer's state with keys and the mouse, and checks the text that it would show.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use lifeplane::{Coord, Options};

use super::*;

fn viewing(name: &str) -> ViewerState {
    viewing_in(Pattern::named(name).unwrap(), (80, 12))
}

fn viewing_in(pattern: Pattern, size: (u16, u16)) -> ViewerState {
    ViewerState::new(Player::new(pattern, Options::new()).unwrap(), size, DotStyle::HalfBlocks)
}

/// Presses each key without waiting for the player, and returns the last action.
fn press(state: &mut ViewerState, keys: &str) -> ViewerAction {
    let mut action = ViewerAction::None;
    for key in keys.chars() {
        action = state.handle_key(if key == '\n' { KeyCode::Enter } else { KeyCode::Char(key) }.into());
    }
    action
}

fn wait(state: &mut ViewerState) {
    while state.player.is_busy() {
        state.poll();
        std::thread::yield_now();
    }
}

/// Presses each key, and waits for the player to carry it out.
fn type_keys(state: &mut ViewerState, keys: &str) {
    for key in keys.chars() {
        press(state, &key.to_string());
        wait(state);
    }
}

fn mouse(state: &mut ViewerState, kind: MouseEventKind, column: u16, row: u16) {
    state.handle_mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE });
}

fn drag(state: &mut ViewerState, button: MouseButton, from: ScreenPosition, to: ScreenPosition) {
    mouse(state, MouseEventKind::Down(button), from.0, from.1);
    mouse(state, MouseEventKind::Drag(button), to.0, to.1);
    mouse(state, MouseEventKind::Up(button), to.0, to.1);
}

/// The lines that have cells on them.
fn picture(state: &ViewerState) -> Vec<String> {
    let lines = state.lines();
    lines[..lines.len() - 2]
        .iter()
        .map(|line| line.trim_end().to_owned())
        .filter(|line| !line.is_empty())
        .collect()
}

fn trimmed(state: &ViewerState) -> Vec<String> {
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
    type_keys(&mut state, "n");
    assert!(state.lines()[10].contains("generation 1 ") && state.lines()[10].contains("paused"));
    press(&mut state, " ");
    assert!(!state.lines()[10].contains("paused"));
    press(&mut state, " ");
    assert!(state.lines()[10].contains("paused"));
    assert_eq!([press(&mut state, "s"), press(&mut state, "q")], [ViewerAction::Save, ViewerAction::Quit]);
    assert_eq!(
        state.handle_key(KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL)),
        ViewerAction::Interrupt
    );
}

#[test]
fn speed_doubles_and_halves() {
    let mut state = viewing("glider");
    press(&mut state, &"+".repeat(101));
    assert!(state.lines()[10].contains(" 2^105/s "));
    press(&mut state, &"-".repeat(200));
    assert!(state.lines()[10].contains(" 1/s "));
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
    type_keys(&mut state, "g1000\n");
    assert!(picture(&state).is_empty());
    type_keys(&mut state, "cg+2^200\n");
    assert_eq!(trimmed(&state), ["▄", "▄▄█"]);
    for size in [(0, 0), (1, 1), (5, 3), (200, 60)] {
        state.resize(size);
        assert_eq!(state.lines().len(), usize::from(size.1));
    }
    assert!(!picture(&state).is_empty());
}

#[test]
fn a_failure_pauses_and_is_shown() {
    let last = Pattern::named("glider").unwrap().with_generation(Count::power_of_two(1024));
    let mut state = viewing_in(last, (80, 12));
    type_keys(&mut state, " ");
    assert!(state.lines()[10].contains("paused") && state.lines()[11].contains("limited to 2^1024"));
}

#[test]
fn keys_draw_and_undo_and_redo_take_turns() {
    let mut state = viewing("block");
    let block = state.pattern().clone();
    type_keys(&mut state, "dxllx");
    let drawn = Pattern::from_cells([(0, 0), (1, 0), (0, 1), (3, 1)]);
    assert_eq!(state.pattern(), &drawn);
    assert!(state.lines()[11].ends_with("x 3 y 1 ") && trimmed(&state)[1] == "██    ▓▓");
    type_keys(&mut state, "nnu");
    assert_eq!((state.pattern(), state.pattern().generation()), (&drawn, 0.into()));
    type_keys(&mut state, "uu");
    assert_eq!(state.pattern(), &block);
    type_keys(&mut state, "UUXu");
    assert_eq!(state.pattern(), &drawn);
    assert_eq!([press(&mut state, "q"), press(&mut state, "q")], [ViewerAction::None, ViewerAction::Quit]);
}

#[test]
fn the_mouse_draws_erases_pans_and_zooms_at_the_pointer() {
    let mut state = viewing("block");
    drag(&mut state, MouseButton::Left, (10, 2), (14, 2));
    assert_eq!(state.pattern().population(), 4, "cells this small cannot be pointed at");
    mouse(&mut state, MouseEventKind::ScrollUp, 20, 3);
    assert!(
        state.lines()[10].contains("2:1")
            && state.viewport.cell_at((20, 3)) == (Coord::from(-23), Coord::from(-3))
    );
    drag(&mut state, MouseButton::Left, (0, 0), (19, 0));
    assert_eq!(picture(&state)[0], "█".repeat(20));
    drag(&mut state, MouseButton::Left, (2, 0), (17, 0));
    drag(&mut state, MouseButton::Right, (0, 0), (4, 1));
    assert_eq!(state.lines()[1].trim_end(), format!("    ██{:16}██", ""));
    type_keys(&mut state, "uu");
    assert_eq!(state.pattern().population(), 4);
}

#[test]
fn time_goes_back_through_edits() {
    let mut state = viewing("r-pentomino");
    let start = state.pattern().clone();
    type_keys(&mut state, &"n".repeat(300));
    type_keys(&mut state, "NNN");
    assert_eq!(state.pattern(), &start.advance(297).unwrap());
    type_keys(&mut state, "dx");
    let edited = state.pattern().clone();
    type_keys(&mut state, "g1e3\ng-3\n");
    assert_eq!(state.pattern(), &edited.advance(700).unwrap());
    type_keys(&mut state, "r");
    assert_eq!(state.pattern(), &edited);
    type_keys(&mut state, "g+1\ng40\n");
    assert_eq!(state.pattern(), &start.advance(40).unwrap());
    type_keys(&mut state, "urrN");
    assert!(state.pattern() == &start && state.lines()[11].starts_with("nothing is known"));
    type_keys(&mut state, "gsoon\n");
    assert!(state.lines()[11].contains("not a whole number"));
}

#[test]
fn draws_at_any_distance_but_not_beyond_an_edge() {
    let mut state = viewing("glider");
    type_keys(&mut state, "g2^200\nfdx");
    assert_eq!(state.pattern().population(), 6);
    type_keys(&mut state, "x");
    assert_eq!(state.pattern().population(), 5);

    let mut state = viewing_in("x = 1, y = 1, rule = B3/S23:T3,3\no!".parse().unwrap(), (12, 7));
    type_keys(&mut state, "dllx");
    assert_eq!(state.pattern().population(), 1);
    assert_eq!(picture(&state)[..3], ["············", "····      ··", "····  ██  ░░"]);
}

#[test]
fn hexagonal_neighbours_surround_their_cell() {
    let ring = "x = 3, y = 3, rule = B2/S34H\n2o$obo$b2o!".parse().unwrap();
    let state = viewing_in(ring, (16, 7));
    assert_eq!(picture(&state), ["       ████", "      ██  ██", "       ████"]);
}

#[test]
fn help_lists_the_keys_until_one_is_pressed() {
    let mut state = viewing("glider");
    press(&mut state, "?");
    assert!(state.lines().concat().contains("go to a generation"));
    assert_eq!((press(&mut state, "q"), trimmed(&state).len()), (ViewerAction::None, 2));
}

#[test]
fn a_paste_is_a_pattern_or_is_refused() {
    let mut state = viewing("block");
    let block = state.pattern().clone();
    state.handle_paste("Xs is not a pattern, quit");
    assert!(state.lines()[11].starts_with("not pasted") && state.pattern() == &block);

    type_keys(&mut state, "dllllllll");
    state.handle_paste("#CXRLE Pos=70,70\rx = 3, y = 3, rule = B36/S23\rbo$2bo$3o!\r");
    assert!(state.lines()[11].contains("B36/S23") && state.pattern() == &block);
    type_keys(&mut state, "\n");
    assert_eq!(state.pattern(), &(&block | Pattern::named("glider").unwrap().shift(8, 0)));
    assert_eq!(state.pattern().rule(), block.rule());
    type_keys(&mut state, "ug");
    state.handle_paste("1e3\n");
    assert!(state.lines()[11].contains("1e3_") && state.pattern() == &block);
}

#[test]
fn a_paste_floats_until_it_is_stamped_or_cancelled() {
    let mut state = viewing_in(Pattern::new(), (80, 12));
    state.handle_paste("3o$o!");
    assert_eq!(trimmed(&state), ["░░░░░░", "░░"]);
    type_keys(&mut state, "tttt");
    assert_eq!(trimmed(&state), ["░░░░░░", "░░"]);
    type_keys(&mut state, "tllj");
    assert!(trimmed(&state) == ["░░░░", "░░", "░░"] && state.lines()[11].ends_with("x 2 y 1 "));
    type_keys(&mut state, "xm");
    let stamped = Pattern::from_cells([(1, 0), (2, 0), (2, 1), (2, 2)]);
    assert!(state.pattern() == &stamped && trimmed(&state) == ["▓▓▓▓", "░░██", "░░██"]);
    drag(&mut state, MouseButton::Left, (0, 0), (20, 5));
    assert!(state.pattern() == &stamped && state.lines()[11].ends_with("x -10 y 0 "));
    assert_eq!(press(&mut state, "s"), ViewerAction::None, "a save would leave the paste out");
    state.handle_key(KeyCode::Esc.into());
    assert!(state.pattern() == &stamped && trimmed(&state) == ["████", "██", "██"]);
}

#[test]
fn a_paste_that_crosses_an_edge_stays_floating() {
    let mut state = viewing_in("x = 1, y = 1, rule = B3/S23:T3,3\no!".parse().unwrap(), (80, 12));
    state.handle_paste("3o!");
    type_keys(&mut state, "l\n");
    assert!(state.lines()[11].contains("cross the edge") && state.pattern().population() == 1);
    type_keys(&mut state, "hk\n");
    assert_eq!(state.pattern().population(), 4);
}

#[test]
fn goes_to_a_cell_at_any_distance() {
    let mut state = viewing("glider");
    type_keys(&mut state, "g2^102\n");
    assert!(picture(&state).is_empty());
    type_keys(&mut state, "G2^100, 2^100\n");
    assert!(!picture(&state).is_empty());
    state.handle_paste("blinker\n");
    type_keys(&mut state, "G-5,7\n\n");
    assert!(state.pattern().get(-5, 7) && state.lines()[11].ends_with("x -5 y 7 "));
    for refused in ["G5\n", "G2^5000,0\n"] {
        type_keys(&mut state, refused);
        assert!(state.message.is_some() && state.viewport.camera.center() == ((-5).into(), 7.into()));
    }
}

#[test]
fn escape_only_dismisses() {
    let mut state = viewing("block");
    for keys in ["", "d", "?", "g1", "G1", "dxq"] {
        type_keys(&mut state, keys);
        assert_eq!(
            [(); 2].map(|()| state.handle_key(KeyCode::Esc.into())),
            [ViewerAction::None, ViewerAction::None]
        );
        assert!(state.lines()[11].starts_with("? help  q quit"), "{keys}");
    }
}
