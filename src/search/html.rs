//! A census as a web page that needs no other file and runs no script.

use std::cmp::Reverse;
use std::fmt::Write as _;
use std::io::Write;

use super::{Census, Entry};
use crate::error::Result;
use crate::pattern::Pattern;

const STYLE: &str = include_str!("report.css");
/// A picture has room for at least this many cells a side, so that the common objects are all drawn to one
/// scale.
const MIN_SIDE: i64 = 8;
/// A smaller share of the objects is shown as "1 in N", because a percentage would keep only one digit.
const MIN_SHARE_AS_PERCENTAGE: f64 = 0.001;

/// Each section's title and the prefixes of its codes. The last takes the rest. The section with the rarest
/// object is shown first, and ties keep this order.
const SECTIONS: [(&str, &[&str]); 5] = [
    ("Spaceships", &["xq", "ov_q"]),
    ("Growing objects", &["yl", "zz_", "PATHOLOGICAL"]),
    ("Oscillators", &["xp", "ov_p"]),
    ("Still lifes", &["xs", "ov_s"]),
    ("Remarkable soups", &[""]),
];

impl Census {
    /// Writes a self-contained HTML report with a picture of each object, rarest first. A code that spells
    /// no cells, such as a growing object's, is shown by its first soup.
    ///
    /// ```
    /// let mut page = Vec::new();
    /// lifeplane::search::Soups::new("k_abc")?.census(0..10)?.write_html(&mut page)?;
    /// assert!(String::from_utf8_lossy(&page).contains("xs4_33"));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the write fails.
    pub fn write_html(&self, mut out: impl Write) -> Result<()> {
        let rule = escaped(&self.soups.rule().to_string());
        let symmetry = self.soups.symmetry();
        let title = format!("Soup search in {rule}, {symmetry}");
        writeln!(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">")?;
        writeln!(out, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">")?;
        writeln!(out, "<title>{title}</title>\n<style>\n{STYLE}</style>\n<h1>{title}</h1>")?;
        self.write_summary(&mut out)?;
        let objects = self.object_count();
        for (heading, entries) in self.sections() {
            writeln!(out, "<h2>{heading} <small>{}</small></h2>\n<section>", grouped(entries.len() as u64))?;
            for entry in &entries {
                self.write_card(&mut out, entry, objects)?;
            }
            writeln!(out, "</section>")?;
        }
        let flip = if self.soups.are_mirror_images() { " | lifeplane transform - --flip x" } else { "" };
        let command = format!("lifeplane soup --catagolue SEED --symmetry {symmetry} --rule {rule}{flip}");
        writeln!(out, "<footer>To get a soup back: <code>{command}</code></footer>\n</html>")?;
        Ok(())
    }

    /// The title and entries of each section that has any, rarest first.
    fn sections(&self) -> Vec<(&'static str, Vec<Entry<'_>>)> {
        let mut entries = self.objects();
        entries.sort_by_key(|entry| (entry.count, Reverse(first_number(entry.apgcode))));
        let mut sections = Vec::new();
        for (heading, prefixes) in SECTIONS {
            let belongs = |entry: &mut Entry| prefixes.iter().any(|prefix| entry.apgcode.starts_with(prefix));
            let section: Vec<Entry> = entries.extract_if(.., belongs).collect();
            if !section.is_empty() {
                sections.push((heading, section));
            }
        }
        sections.sort_by_key(|(_, section)| section[0].count);
        sections
    }

    fn write_summary(&self, out: &mut impl Write) -> Result<()> {
        let ranges = self.ranges().iter().map(|range| format!("{} to {}", range.start, range.end - 1));
        let mut facts = vec![
            ("Root", format!("<code>{}</code>", escaped(self.soups.root()))),
            ("Soups", grouped(self.soup_count())),
            ("Numbered", ranges.collect::<Vec<_>>().join(", ")),
            (
                "Objects",
                format!("{} of {} kinds", grouped(self.object_count()), grouped(self.tallies.len() as u64)),
            ),
        ];
        if !self.soups.has_default_limits() {
            let generations = grouped(self.soups.max_generations());
            let cells = grouped(self.soups.max_population());
            facts.push(("Limits", format!("{generations} generations and {cells} cells for each soup")));
        }
        if let Some(record) = self.longest_lived {
            let seed = self.seeds(&[record.soup]);
            facts.push(("Longest lived", format!("{seed}, {} generations", grouped(record.lifespan))));
        }
        if self.unfinished_count() > 0 {
            let seeds = self.seeds(self.unfinished());
            let count = grouped(self.unfinished_count());
            facts.push(("Unfinished", format!("<details><summary>{count}</summary>{seeds}</details>")));
        }
        let rows: String =
            facts.iter().map(|(label, text)| format!("<dt>{label}</dt><dd>{text}</dd>\n")).collect();
        Ok(writeln!(out, "<dl>\n{rows}</dl>")?)
    }

    /// Writes the picture, name, count and sample seeds of one entry. `objects` is the total of all counts.
    fn write_card(&self, out: &mut impl Write, entry: &Entry, objects: u64) -> Result<()> {
        let picture = if entry.apgcode.starts_with('x') {
            entry.apgcode.parse().map(|object| svg(&object, "object"))
        } else {
            self.soups.pattern(entry.samples[0]).map(|soup| svg(&soup, "soup"))
        };
        let share = match entry.count as f64 / objects as f64 {
            share if share >= MIN_SHARE_AS_PERCENTAGE => format!("{:.2}%", 100.0 * share),
            share => format!("1 in {}", grouped(share.recip().round() as u64)),
        };
        writeln!(out, "<article>{}<div>", picture.ok().flatten().unwrap_or_default())?;
        if let Some(name) = entry.name {
            writeln!(out, "<h3>{}</h3>", escaped(name))?;
        }
        writeln!(out, "<code>{}</code>", escaped(entry.apgcode))?;
        if let Some(speed) = entry.speed() {
            writeln!(out, "<p>{speed}</p>")?;
        }
        writeln!(out, "<p><b>{}</b> <small>{share}</small></p>", grouped(entry.count))?;
        let first = self.seeds(&entry.samples[..1]);
        let rest = self.seeds(&entry.samples[1..]);
        if rest.is_empty() {
            writeln!(out, "<p>{first}</p></div></article>")?;
        } else {
            writeln!(out, "<details><summary>{first}</summary>{rest}</details></div></article>")?;
        }
        Ok(())
    }

    /// The seeds of these soups, as HTML.
    fn seeds(&self, soups: &[u64]) -> String {
        let seeds = soups.iter().map(|&soup| format!("<code>{}</code>", escaped(&self.soups.seed(soup))));
        seeds.collect::<Vec<_>>().join(" ")
    }
}

/// The period or population with which a code begins. Of objects that were seen equally often, the one with
/// the higher number is likely to be the rarer.
fn first_number(apgcode: &str) -> Option<u64> {
    apgcode.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

/// A square picture with the cells in its middle. `what` is its CSS class, and its label for a screen reader.
fn svg(pattern: &Pattern, what: &str) -> Option<String> {
    let pattern = pattern.move_to(0, 0).ok()?;
    let mut path = String::new();
    let mut width = 0;
    let mut height = 0;
    for (x, y) in pattern.cells().ok()? {
        write!(path, "M{x} {y}h.9v.9h-.9z").ok()?;
        width = width.max(x + 1);
        height = height.max(y + 1);
    }
    // One cell of margin on each side.
    let side = width.max(height).max(MIN_SIDE) + 2;
    let [left, top] = [width, height].map(|length| (length - side) as f64 / 2.0);
    let attributes =
        format!(r#"class="{what}" role="img" aria-label="{what}" viewBox="{left} {top} {side} {side}""#);
    Some(format!(r#"<svg {attributes}><title>The {what}</title><path d="{path}"/></svg>"#))
}

fn escaped(text: &str) -> String {
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];
    entities.iter().fold(text.into(), |text: String, (raw, entity)| text.replace(raw, entity))
}

/// A number with commas between its thousands.
pub(super) fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}
