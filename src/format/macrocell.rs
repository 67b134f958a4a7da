//! Golly's macrocell format: a quadtree, one numbered node a line.
//!
//! Its leaves are 8 x 8, so two levels of its nodes make one of our leaves. A root of level L starts at
//! (-2^(L-1), 1 - 2^(L-1)): one row lower than true centring.

use std::io::Write;

use hashbrown::HashMap;

use super::draft::Draft;
use super::input::mark_and_rest;
use super::writer::write_hash_notes;
use crate::error::{Error, Result, quoted};
use crate::geometry::Point;
use crate::kernel::{LEAF_LEVEL, Leaf};
use crate::limits::TREE_LEVELS;
use crate::pattern::Pattern;
use crate::pattern::tree::{Memo, Node, Tree};

/// The level of the file's own leaves.
const BYTE_LEVEL: u32 = 3;

fn root_corner(level: u32) -> Point {
    &Point::new(0, 1) - &Point::diagonal(level - 1)
}

/// A node of the file. Those below our leaf level are rows of bits.
#[derive(Clone)]
enum Square {
    Small([u16; 16]),
    Large(Node),
}

impl Square {
    fn to_leaf(&self) -> Leaf {
        match self {
            Square::Small(rows) => Leaf(std::array::from_fn(|y| rows.get(y).map_or(0, |&row| row.into()))),
            Square::Large(node) => *node.leaf(),
        }
    }

    fn to_node(&self) -> Node {
        match self {
            Square::Small(_) => Node::from_leaf(self.to_leaf()),
            Square::Large(node) => node.clone(),
        }
    }

    fn join(level: u32, children: [Square; 4]) -> Square {
        if level > LEAF_LEVEL {
            return Square::Large(Node::branch(children.map(|child| child.to_node())));
        }
        let (half, mut leaf) = (1 << (level - 1), Leaf::EMPTY);
        for (i, child) in children.iter().enumerate() {
            for (row, bits) in leaf.0[i / 2 * half..][..half].iter_mut().zip(child.to_leaf().0) {
                *row |= bits << (i % 2 * half);
            }
        }
        match level {
            LEAF_LEVEL => Square::Large(Node::from_leaf(leaf)),
            _ => Square::Small(std::array::from_fn(|y| leaf.0[y] as u16)),
        }
    }
}

pub(super) fn read(draft: &mut Draft) -> Result<Tree> {
    let source = draft.source;
    let mut nodes: Vec<(u32, Square)> = Vec::new();
    let mut used = Vec::new();
    for line in source.filled_lines().skip(1) {
        match (line.as_bytes()[0], mark_and_rest(line)) {
            (_, ("#R" | "#r", rule)) => {
                draft.rule = Some(rule);
                draft.resolved_rule()?;
            }
            (_, ("#G" | "#g", generation)) => draft.generation(generation)?,
            (_, ("#FRAMES" | "#FRAME", _)) => {
                return Err(
                    source.locate(line, Error::unsupported("a timeline of several frames is not supported"))
                );
            }
            (b'#', _) => draft.hash_note(line),
            (b'.' | b'*' | b'$', _) => nodes.push((BYTE_LEVEL, leaf(draft, line)?)),
            _ => {
                used.resize(nodes.len(), false);
                nodes.push(branch(draft, line, &nodes, &mut used)?);
            }
        }
    }
    draft.position = Some(Point::default());
    let Some((level, root)) = nodes.pop() else { return Ok(Tree::default()) };
    // The root is the highest node, so one that is as high and that nothing uses shows a cut.
    used.resize(nodes.len(), false);
    if nodes.iter().zip(&used).any(|((spare, _), &used)| !used && *spare >= level) {
        return Err(
            source.invalid(source.end(), "the file is cut off: its last node is not the root of the others")
        );
    }
    Ok(Tree { root: root.to_node(), level: level.max(LEAF_LEVEL), origin: root_corner(level) })
}

fn leaf(draft: &Draft, line: &str) -> Result<Square> {
    let (mut rows, mut x, mut y) = ([0; 16], 0, 0);
    for (at, byte) in line.bytes().enumerate() {
        match byte {
            b'$' => (x, y) = (0, y + 1),
            b'.' | b'*' if x < 8 && y < 8 => {
                rows[y] |= u16::from(byte == b'*') << x;
                x += 1;
            }
            b'.' | b'*' => return Err(draft.source.invalid(&line[at..], "a leaf is larger than 8 x 8")),
            _ => return Err(draft.source.stray(&line[at..], "a macrocell leaf")),
        }
    }
    Ok(Square::Small(rows))
}

/// A line of `level nw ne sw se`. At level 1, in multi-state files, the four are states.
fn branch(draft: &Draft, line: &str, nodes: &[(u32, Square)], used: &mut [bool]) -> Result<(u32, Square)> {
    let source = draft.source;
    let mut words = line.split_ascii_whitespace();
    let mut number = || {
        let word =
            words.next().ok_or_else(|| source.invalid(line, "a node needs a level and four children"))?;
        let not_a_number = |_| source.invalid(word, format!("{} is not a node's number", quoted(word)));
        word.parse::<usize>().map(|number| (number, word)).map_err(not_a_number)
    };
    let ((level, _), children) = (number()?, [number()?, number()?, number()?, number()?]);
    if let Some(extra) = words.next() {
        return Err(source.stray(extra, "a macrocell node"));
    }
    let level = match u32::try_from(level) {
        Ok(level @ 1..=TREE_LEVELS) => level,
        _ => {
            return Err(source
                .locate(line, Error::too_large(format!("a node's level is limited to 1 to {TREE_LEVELS}"))));
        }
    };
    let mut squares = [const { Square::Large(Node::Empty) }; 4];
    for (square, (child, word)) in squares.iter_mut().zip(children).filter(|(_, (child, _))| *child != 0) {
        *square = match nodes.get(child - 1) {
            _ if level == 1 => Square::Small([u16::from(draft.is_alive(child as u64, word)?); 16]),
            Some((below, square)) if below + 1 == level => {
                used[child - 1] = true;
                square.clone()
            }
            Some((below, _)) => {
                return Err(
                    source.invalid(word, format!("a node of level {level} has a child of level {below}"))
                );
            }
            None => return Err(source.invalid(word, format!("node {child} has not been defined yet"))),
        };
    }
    Ok((level, Square::join(level, squares)))
}

pub(super) fn write(pattern: &Pattern, out: &mut dyn Write) -> Result<()> {
    let bounds = pattern.bounds().unwrap_or_default();
    let holds_all = |level| {
        [bounds.corner(), &bounds.end() - &Point::new(1, 1)]
            .iter()
            .all(|cell| (cell - &root_corner(level)).is_within(level))
    };
    let too_deep = || Error::too_large(format!("the cells lie beyond a tree of {TREE_LEVELS} levels"));
    let level = (LEAF_LEVEL + 1..=TREE_LEVELS).find(|&level| holds_all(level)).ok_or_else(too_deep)?;
    let tree = pattern.tree.square_at(&root_corner(level), level);

    writeln!(out, "[M2] (lifeplane)\n#R {}", pattern.rule())?;
    if pattern.generation() != 0 {
        writeln!(out, "#G {}", pattern.generation())?;
    }
    write_hash_notes(pattern, out)?;
    Numbering { out, numbers: HashMap::new(), memo: Memo::new() }.node(&tree.root, level).map(drop)
}

/// What a line says: eight rows of bits, or a level and four children.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Line {
    Leaf([u8; 8]),
    Branch(u32, [u32; 4]),
}

/// Writes each distinct line once, and gives it the next number.
struct Numbering<'a> {
    out: &'a mut dyn Write,
    numbers: HashMap<Line, u32>,
    memo: Memo<u32>,
}

impl Numbering<'_> {
    fn node(&mut self, node: &Node, level: u32) -> Result<u32> {
        let number = match (node, self.memo.get(node)) {
            (_, Some(known)) => return Ok(known),
            (Node::Empty, _) => 0,
            (Node::Leaf(leaf), _) => self.part(leaf, 0, 0, level)?,
            (Node::Branch(_), _) => {
                self.branch(level, |this, i| this.node(&node.children()[i], level - 1))?
            }
        };
        Ok(self.memo.keep(node, number))
    }

    /// The square of `level` at (`x`, `y`) in a leaf.
    fn part(&mut self, leaf: &Leaf, x: usize, y: usize, level: u32) -> Result<u32> {
        if level == BYTE_LEVEL {
            return self.number(Line::Leaf(std::array::from_fn(|row| (leaf.0[y + row] >> x) as u8)));
        }
        let half = 1 << (level - 1);
        self.branch(level, |this, i| this.part(leaf, x + i % 2 * half, y + i / 2 * half, level - 1))
    }

    fn branch(&mut self, level: u32, child: impl Fn(&mut Self, usize) -> Result<u32>) -> Result<u32> {
        let children = [child(self, 0)?, child(self, 1)?, child(self, 2)?, child(self, 3)?];
        self.number(Line::Branch(level, children))
    }

    #[inline(never)]
    fn number(&mut self, line: Line) -> Result<u32> {
        if matches!(line, Line::Leaf([0, 0, 0, 0, 0, 0, 0, 0]) | Line::Branch(_, [0, 0, 0, 0])) {
            return Ok(0);
        }
        let next = self.numbers.len() as u32 + 1;
        let number = *self.numbers.entry(line).or_insert(next);
        match line {
            _ if number != next => {}
            Line::Branch(level, [nw, ne, sw, se]) => writeln!(self.out, "{level} {nw} {ne} {sw} {se}")?,
            Line::Leaf(rows) => {
                let mut text = smallvec::SmallVec::<[u8; 96]>::new();
                for &row in &rows[..=rows.iter().rposition(|&row| row != 0).unwrap_or(0)] {
                    text.extend((0..8 - row.leading_zeros()).map(|x| b".*"[usize::from(row >> x & 1)]));
                    text.push(b'$');
                }
                text.push(b'\n');
                self.out.write_all(&text)?;
            }
        }
        Ok(number)
    }
}
