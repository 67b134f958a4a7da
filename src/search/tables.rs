//! A census as CSV, and as a *haul*: the report of a batch of soups that apgsearch sends to Catagolue.

use std::io::Write;

use md5::{Digest, Md5};

use super::Census;
use super::codes::is_code_for_a_soup;
use crate::error::{Error, Result};

impl Census {
    /// Writes a header and a row for each object: `apgcode,name,count,frequency,seed,samples`.
    ///
    /// `frequency` is its share of all objects, `seed` is of the first sample, and `samples` are the soup
    /// numbers. Unfinished soups, if any, have a last row. Text that a spreadsheet would take for a formula
    /// or a number gets a `'` in front.
    ///
    /// ```
    /// let mut csv = Vec::new();
    /// lifeplane::search::Soups::new("k_anchor")?.census(87_530..87_531)?.write_csv(&mut csv)?;
    /// assert!(csv.starts_with(b"apgcode,name,count,frequency,seed,samples\nxp2_7,blinker,4,0.57"));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the write fails.
    pub fn write_csv(&self, mut out: impl Write) -> Result<()> {
        writeln!(out, "apgcode,name,count,frequency,seed,samples")?;
        let objects = self.object_count() as f64;
        let samples = |soups: &[u64]| format!("{},{}", csv_text(&self.soups.seed(soups[0])), spaced(soups));
        for entry in self.objects() {
            let name = csv_text(entry.name.unwrap_or_default());
            let frequency = entry.count as f64 / objects;
            writeln!(out, "{},{name},{},{frequency},{}", entry.apgcode, entry.count, samples(entry.samples))?;
        }
        if self.unfinished_count() > 0 {
            writeln!(out, ",unfinished soup,{},,{}", self.unfinished_count(), samples(self.unfinished()))?;
        }
        Ok(())
    }

    /// Writes the layout of an offline haul of apgsearch, under this library's version string.
    ///
    /// As there, the codes for whole soups, such as `methuselah_25k`, are written only in Life. A haul
    /// that lacks some soups' objects says so with `@NUM_UNFINISHED`, and a limit that is not the default is
    /// given as `@MAX_GENERATIONS` or `@MAX_POPULATION`.
    ///
    /// ```
    /// let mut haul = Vec::new();
    /// lifeplane::search::Soups::new("k_abc")?.census(0..10)?.write_haul(&mut haul)?;
    /// assert!(String::from_utf8_lossy(&haul).contains("@RULE b3s23\n@SYMMETRY C1\n@NUM_SOUPS 10\n"));
    /// # Ok::<(), lifeplane::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the census is not of one range from soup 0, which is all that a haul can say, or is not of soups
    /// that Catagolue has: it has no bounded grids, and only isotropic rules. Also if the write fails.
    pub fn write_haul(&self, mut out: impl Write) -> Result<()> {
        if self.ranges().last().is_some_and(|last| last.start != 0) {
            return Err(Error::invalid(
                "a haul must cover every soup from 0 on; merge the missing ones in first",
            ));
        }
        let Some(rule) = self.soups.rule().catagolue_spelling() else {
            let rule = self.soups.rule();
            return Err(Error::unsupported(format!(
                "there is no haul of {rule}, as Catagolue has no name for it"
            )));
        };
        if self.soups.are_mirror_images() {
            return Err(Error::unsupported(
                "there is no haul of a hexagonal search from release 1.1, as its soups are not Catagolue's",
            ));
        }
        let mut entries = self.objects();
        entries.retain(|entry| self.soups.rule().is_life() || !is_code_for_a_soup(entry.apgcode));
        let objects = entries.iter().map(|entry| entry.count).fold(0, u64::saturating_add);
        let root = self.soups.root();
        let md5: String = Md5::digest(root).iter().map(|byte| format!("{byte:02x}")).collect();
        writeln!(out, "testing\n@VERSION lifeplane-{}", env!("CARGO_PKG_VERSION"))?;
        writeln!(out, "@MD5 {md5}\n@ROOT {root}\n@RULE {rule}\n@SYMMETRY {}", self.soups.symmetry())?;
        writeln!(out, "@NUM_SOUPS {}\n@NUM_OBJECTS {objects}", self.soup_count())?;
        if self.unfinished_count() > 0 {
            writeln!(out, "@NUM_UNFINISHED {}", self.unfinished_count())?;
        }
        if let Some(generations) = self.soups.max_generations {
            writeln!(out, "@MAX_GENERATIONS {generations}")?;
        }
        if let Some(cells) = self.soups.max_population {
            writeln!(out, "@MAX_POPULATION {cells}")?;
        }
        writeln!(out, "\n@CENSUS TABLE")?;
        for entry in &entries {
            writeln!(out, "{} {}", entry.apgcode, entry.count)?;
        }
        writeln!(out, "\n@SAMPLE_SOUPIDS")?;
        for entry in &entries {
            writeln!(out, "{} {}", entry.apgcode, spaced(entry.samples))?;
        }
        Ok(())
    }
}

fn spaced(numbers: &[u64]) -> String {
    numbers.iter().map(u64::to_string).collect::<Vec<_>>().join(" ")
}

/// Escapes `text` so that it stays one CSV field, and so that a spreadsheet does not take it for a formula or
/// a number.
fn csv_text(text: &str) -> String {
    let is_formula_or_number =
        text.trim_start().starts_with(['=', '+', '-', '@', '\'']) || text.parse::<f64>().is_ok();
    let text = if is_formula_or_number { format!("'{text}") } else { text.into() };
    if text.contains([',', ';', '"']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}
