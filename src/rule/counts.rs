//! Rules spelled as lists of births and survivals: `B36/S23`, `B2-a/S12`, `B2/S34H`, `B2o/S2m34H`.

use super::fault::Fault;
use super::letters::{letter_of, shapes};
use super::table::{Neighbourhood, Table};

/// For each count of live neighbours, the shapes that a list names: a bit for each letter of the alphabet.
type List = [u32; 9];

const EVERY_SHAPE: u32 = u32::MAX;

fn letter_bit(letter: char) -> u32 {
    1 << (letter as u32 - 'a' as u32)
}

fn suffix(neighbourhood: Neighbourhood) -> &'static str {
    match neighbourhood {
        Neighbourhood::Moore => "",
        Neighbourhood::Hexagonal => "H",
        Neighbourhood::VonNeumann => "V",
    }
}

fn starts_with(text: &str, letter: char) -> bool {
    text.starts_with([letter, letter.to_ascii_uppercase()])
}

/// The lists of births and of survivals in `b3/s23`, `s23b3`, `b3/23`, `23/3` and the like.
fn split(text: &str) -> Option<[&str; 2]> {
    let up_to = |letters: [char; 2]| text.split_at(text.find(letters).unwrap_or(text.len()));
    let (first, second) = match text.split_once(['/', '_', '\\']) {
        Some(parts) if !text.starts_with(char::is_alphabetic) || text.starts_with(['b', 'B', 's', 'S']) => {
            parts
        }
        None if starts_with(text, 'b') => up_to(['s', 'S']),
        None if starts_with(text, 's') => up_to(['b', 'B']),
        _ => return None,
    };
    // With no letters, survival comes first.
    let birth_first = starts_with(first, 'b') || starts_with(second, 's');
    let (birth, survival) = if birth_first { (first, second) } else { (second, first) };
    let lists = [
        birth.strip_prefix(['b', 'B']).unwrap_or(birth),
        survival.strip_prefix(['s', 'S']).unwrap_or(survival),
    ];
    // A word that merely starts with B or S is not a misspelled list.
    let is_word = !text.contains(char::is_numeric) && lists.iter().any(|list| !list.is_empty());
    (!is_word).then_some(lists)
}

/// `None` if the text is not of this kind at all.
pub(super) fn parse(text: &str) -> Option<Result<(Table, Neighbourhood), Fault<'_>>> {
    let (text, neighbourhood) = match text.split_at_checked(text.len().saturating_sub(1)) {
        Some((lists, "H" | "h")) => (lists, Neighbourhood::Hexagonal),
        Some((lists, "V" | "v")) => (lists, Neighbourhood::VonNeumann),
        _ => (text, Neighbourhood::Moore),
    };
    let [birth, survival] = split(text)?.map(|list| parse_list(list, neighbourhood));
    Some(birth.and_then(|birth| Ok((table_of([birth, survival?], neighbourhood), neighbourhood))))
}

fn parse_list(mut text: &str, neighbourhood: Neighbourhood) -> Result<List, Fault<'_>> {
    // As in Golly, a count that is repeated gathers its letters, and one minus negates them all.
    let mut found: [Option<(u32, bool)>; 9] = [None; 9];
    let most = neighbourhood.size();
    while let Some(digit) = text.chars().next() {
        let not_a_count =
            || Fault::at_start_of(text, format!("is not a number of neighbours from 0 to {most}"));
        let count = digit.to_digit(most + 1).ok_or_else(not_a_count)?;
        let (letters, rest) = text[1..].split_at(text[1..].find(char::is_numeric).unwrap_or(text.len() - 1));
        let excluded = letters.strip_prefix('-');
        let (shapes, is_negated) = found[count as usize].get_or_insert_default();
        *shapes |= parse_letters(excluded.unwrap_or(letters), neighbourhood, count)?;
        *is_negated |= excluded.is_some();
        text = rest;
    }
    Ok(found.map(|entry| match entry {
        None => 0,
        Some((0, _)) => EVERY_SHAPE,
        Some((shapes, false)) => shapes,
        Some((shapes, true)) => !shapes,
    }))
}

fn parse_letters(text: &str, neighbourhood: Neighbourhood, count: u32) -> Result<u32, Fault<'_>> {
    let known: String = shapes(neighbourhood, count).map(|(letter, _)| letter).collect();
    let complaint = || match neighbourhood {
        Neighbourhood::VonNeumann => "cannot stand in a rule that ends in V".into(),
        _ if known.is_empty() => format!("follows {count}, which takes no letters"),
        _ => format!("is not one of the letters for {count} neighbours, {known}"),
    };
    text.char_indices().try_fold(0, |bits, (i, letter)| match letter.to_ascii_lowercase() {
        letter if known.contains(letter) => Ok(bits | letter_bit(letter)),
        _ => Err(Fault::at_start_of(&text[i..], complaint())),
    })
}

fn table_of(lists: [List; 2], neighbourhood: Neighbourhood) -> Table {
    Table::from_fn(|square| {
        let list = &lists[usize::from(square & Table::CENTRE != 0)];
        match list[neighbourhood.count(square) as usize] {
            0 => false,
            EVERY_SHAPE => true,
            some => letter_of(neighbourhood, square).is_some_and(|letter| some & letter_bit(letter) != 0),
        }
    })
}

/// The canonical spelling, if lists can express the table.
pub(super) fn spell(table: &Table, neighbourhood: Neighbourhood) -> Option<String> {
    let list = |centre: usize| -> String {
        (0..=neighbourhood.size()).map(|count| spell_count(table, neighbourhood, centre, count)).collect()
    };
    let text = format!("B{}/S{}{}", list(0), list(Table::CENTRE), suffix(neighbourhood));
    let is_faithful = matches!(parse(&text), Some(Ok((read, _))) if read == *table);
    is_faithful.then_some(text)
}

/// One count with its letters, judged by one square of each shape.
fn spell_count(table: &Table, neighbourhood: Neighbourhood, centre: usize, count: u32) -> String {
    let letters = |lives: bool| -> String {
        let chosen = shapes(neighbourhood, count).filter(|&(_, square)| table.next(square | centre) == lives);
        chosen.map(|(letter, _)| letter).collect()
    };
    let (kept, left_out) = (letters(true), letters(false));
    if kept.is_empty() || left_out.is_empty() {
        let example = (0..Table::SQUARES).find(|&square| neighbourhood.count(square) == count);
        let lives = example.is_some_and(|square| table.next(square | centre));
        return if lives { count.to_string() } else { String::new() };
    }
    // The shorter spelling wins. Catagolue breaks a tie with a minus only in a hexagonal rule.
    let negated_length = left_out.len() + usize::from(neighbourhood != Neighbourhood::Hexagonal);
    if negated_length < kept.len() { format!("{count}-{left_out}") } else { format!("{count}{kept}") }
}
