//! Reads a macrocell file.
//!
//! Any line may refer to any earlier one, so all are kept. Those below our leaf level are nearly all of a
//! large file, and are kept in few bytes.

use super::{BYTE_LEVEL, root_corner};
use crate::error::{Error, Result, quoted};
use crate::format::draft::{Draft, Parser};
use crate::format::input::{Source, mark};
use crate::geometry::Point;
use crate::kernel::{LEAF_LEVEL, Leaf};
use crate::limits::TREE_LEVELS;
use crate::pattern::tree::{Node, Tree};

/// A line's place among the nodes, from 1. An empty square is 0.
type Number = u32;

#[derive(Clone, Copy)]
#[repr(C, packed(2))]
struct Line {
    /// Up to 8 x 8, rows of bits. Above that, an index in `quadrants` or in `nodes`.
    value: u64,
    level: u16,
}

#[derive(Default)]
pub(crate) struct Macrocell {
    has_begun: bool,
    lines: Vec<Line>,
    /// The children of each 16 x 16 square.
    quadrants: Vec<[Number; 4]>,
    /// The larger squares.
    nodes: Vec<Node>,
    nodes_bytes: f64,
}

impl Parser for Macrocell {
    fn feed(&mut self, draft: &mut Draft) -> Result<()> {
        let source = draft.source;
        let header_lines = usize::from(!std::mem::replace(&mut self.has_begun, true));
        for text in source.filled_lines().skip(header_lines) {
            let line = match text.as_bytes()[0] {
                b'#' => {
                    hash_line(draft, text)?;
                    continue;
                }
                b'.' | b'*' | b'$' => Line { value: leaf(source, text)?, level: BYTE_LEVEL as u16 },
                _ => self.branch(draft, text)?,
            };
            self.lines.push(line);
            draft.budget.require(self.bytes(), "the pattern")?;
        }
        Ok(())
    }

    fn finish(self, draft: &mut Draft) -> Result<Tree> {
        draft.position = Some(Point::default());
        let Some((root, others)) = self.lines.split_last() else { return Ok(Tree::default()) };
        // In a whole file the root is the one highest node.
        let highest = others.iter().map(|line| line.level).max().unwrap_or(0);
        if highest >= root.level {
            let cut_off = "the file is cut off: its last node is not the root of the others";
            return Err(draft.source.invalid(draft.source.end(), cut_off));
        }
        let level = u32::from(root.level);
        let root = match level {
            ..LEAF_LEVEL => Node::from_leaf(self.small_squares([Some(*root), None, None, None])),
            _ => self.nodes[root.value as usize].clone(),
        };
        Ok(Tree { root, level: level.max(LEAF_LEVEL), origin: root_corner(level) })
    }
}

impl Macrocell {
    fn bytes(&self) -> f64 {
        let tables = size_of_val(&*self.lines) + size_of_val(&*self.quadrants) + size_of_val(&*self.nodes);
        tables as f64 + self.nodes_bytes
    }

    fn line(&self, number: Number) -> Option<Line> {
        self.lines.get((number as usize).checked_sub(1)?).copied()
    }

    /// A line of `level nw ne sw se`. At level 1, in multi-state files, the four are states.
    fn branch(&mut self, draft: &Draft, text: &str) -> Result<Line> {
        let source = draft.source;
        let (level, children) = numbers(source, text)?;
        if level == 1 {
            let mut value = 0;
            for ((state, word), bit) in children.into_iter().zip([0, 1, 8, 9]) {
                value |= u64::from(draft.is_alive(state.into(), word)?) << bit;
            }
            return Ok(Line { value, level });
        }
        for (child, word) in children.into_iter().filter(|(child, _)| *child != 0) {
            let fault = match self.line(child).map(|line| line.level) {
                Some(below) if below + 1 == level => continue,
                Some(below) => format!("a node of level {level} has a child of level {below}"),
                None => format!("node {child} has not been defined yet"),
            };
            return Err(source.invalid(word, fault));
        }
        Ok(Line { value: self.join(level.into(), children.map(|(child, _)| child)), level })
    }

    /// Returns the value of the square's [`Line`].
    fn join(&mut self, level: u32, children: [Number; 4]) -> u64 {
        let lines = children.map(|child| self.line(child));
        let node = match level {
            ..=BYTE_LEVEL => {
                let leaf = self.small_squares(lines);
                return u64::from_le_bytes(std::array::from_fn(|y| leaf.0[y] as u8));
            }
            _ if level < LEAF_LEVEL => {
                self.quadrants.push(children);
                return self.quadrants.len() as u64 - 1;
            }
            LEAF_LEVEL => Node::from_leaf(self.small_squares(lines)),
            _ => Node::branch(
                lines.map(|line| line.map_or(Node::Empty, |line| self.nodes[line.value as usize].clone())),
            ),
        };
        self.nodes_bytes += node.own_bytes();
        self.nodes.push(node);
        self.nodes.len() as u64 - 1
    }

    /// NW, NE, SW and SE, each smaller than a leaf, in a leaf's top-left corner.
    fn small_squares(&self, lines: [Option<Line>; 4]) -> Leaf {
        let mut leaf = Leaf::EMPTY;
        self.draw(lines, &mut leaf.0, 0);
        leaf
    }

    fn draw(&self, lines: [Option<Line>; 4], rows: &mut [u32], left: usize) {
        for (i, line) in lines.into_iter().enumerate() {
            let Some(Line { value, level }) = line else { continue };
            let (rows, x) = (&mut rows[(i / 2) << level..], left + ((i % 2) << level));
            if u32::from(level) > BYTE_LEVEL {
                self.draw(self.quadrants[value as usize].map(|child| self.line(child)), rows, x);
            } else {
                rows.iter_mut().zip(value.to_le_bytes()).for_each(|(row, bits)| *row |= u32::from(bits) << x);
            }
        }
    }
}

fn hash_line<'a>(draft: &mut Draft<'a>, line: &'a str) -> Result<()> {
    match mark(line) {
        Some(('R', rule)) => {
            draft.rule = Some(rule.trim_ascii());
            draft.resolved_rule()?;
        }
        Some(('G', generation)) => draft.generation(generation.trim_ascii())?,
        _ if matches!(line.split_ascii_whitespace().next(), Some("#FRAMES" | "#FRAME")) => {
            let timeline = Error::unsupported("a timeline of several frames is not supported");
            return Err(draft.source.locate(line, timeline));
        }
        _ => draft.hash_note(line),
    }
    Ok(())
}

/// Eight rows of eight bits.
fn leaf(source: Source, line: &str) -> Result<u64> {
    let (mut bits, mut x, mut y) = (0, 0, 0);
    for (at, byte) in line.bytes().enumerate() {
        match byte {
            b'$' => (x, y) = (0, y + 1),
            b'.' | b'*' if x < 8 && y < 8 => {
                bits |= u64::from(byte == b'*') << (8 * y + x);
                x += 1;
            }
            b'.' | b'*' => return Err(source.invalid(&line[at..], "a leaf is larger than 8 x 8")),
            _ => return Err(source.stray(&line[at..], "a macrocell leaf")),
        }
    }
    Ok(bits)
}

/// A node's level, and each child with its place in the text.
fn numbers<'a>(source: Source, line: &'a str) -> Result<(u16, [(Number, &'a str); 4])> {
    let mut words = line.split_ascii_whitespace();
    let mut number = || {
        let word =
            words.next().ok_or_else(|| source.invalid(line, "a node needs a level and four children"))?;
        let not_a_number = |_| source.invalid(word, format!("{} is not a node's number", quoted(word)));
        word.parse::<Number>().map(|number| (number, word)).map_err(not_a_number)
    };
    let ((level, _), children) = (number()?, [number()?, number()?, number()?, number()?]);
    if let Some(extra) = words.next() {
        return Err(source.stray(extra, "a macrocell node"));
    }
    if !(1..=TREE_LEVELS).contains(&level) {
        let too_deep = Error::too_large(format!("a node's level is limited to 1 to {TREE_LEVELS}"));
        return Err(source.locate(line, too_deep));
    }
    Ok((level as u16, children))
}
