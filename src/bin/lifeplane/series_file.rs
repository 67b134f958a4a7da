//! The CSV file of `run --series`, which is written as the run goes.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use lifeplane::Count;
use lifeplane::analysis::Sample;

use crate::output::label;

const HEADER: &str = "generation,population,x,y,width,height\n";
/// Rows that come faster than this are written in batches.
const BATCH_TIME: Duration = Duration::from_millis(5);

pub(crate) struct SeriesFile {
    out: BufWriter<Box<dyn Write>>,
    name: String,
    flushed_at: Option<Instant>,
}

impl SeriesFile {
    /// A run that is `resumed_at` a generation keeps the file's rows from before it.
    pub(crate) fn open(path: &Path, resumed_at: Option<&Count>) -> Result<Self> {
        let name = if path == "-" { "standard output".into() } else { label(path) };
        let kept =
            resumed_at.filter(|_| path.is_file()).map_or(Ok(0), |generation| bytes_before(path, generation));
        let open = |kept: u64| -> io::Result<BufWriter<Box<dyn Write>>> {
            let mut out: BufWriter<Box<dyn Write>> = BufWriter::new(match kept {
                _ if path == "-" => Box::new(io::stdout()),
                0 => Box::new(File::create(path)?),
                _ => Box::new(
                    OpenOptions::new()
                        .append(true)
                        .open(path)
                        .and_then(|file| file.set_len(kept).map(|()| file))?,
                ),
            });
            if kept == 0 {
                out.write_all(HEADER.as_bytes())?;
            }
            Ok(out)
        };
        Ok(Self { out: kept.and_then(open).context(name.clone())?, name, flushed_at: None })
    }

    pub(crate) fn add(&mut self, sample: &Sample) -> Result<()> {
        let bounds = sample
            .bounds
            .as_ref()
            .map_or(",,,".into(), |b| format!("{},{},{},{}", b.x, b.y, b.width, b.height));
        // One write for each row, so that the buffer never passes on half of one.
        let row = format!("{},{},{bounds}\n", sample.generation, sample.population);
        self.out.write_all(row.as_bytes()).with_context(|| self.name.clone())?;
        if self.flushed_at.is_none_or(|then| then.elapsed() >= BATCH_TIME) { self.flush() } else { Ok(()) }
    }

    pub(crate) fn flush(&mut self) -> Result<()> {
        self.flushed_at = Some(Instant::now());
        self.out.flush().with_context(|| self.name.clone())
    }
}

/// The length of the header and of the whole rows before `generation`, or 0 if this is no series.
fn bytes_before(path: &Path, generation: &Count) -> io::Result<u64> {
    let (mut reader, mut line, mut length) = (BufReader::new(File::open(path)?), Vec::new(), 0);
    loop {
        line.clear();
        reader.read_until(b'\n', &mut line)?;
        let text = String::from_utf8_lossy(&line);
        let first_field = text.split(',').next().and_then(|field| field.parse::<Count>().ok());
        let is_kept =
            if length == 0 { text == HEADER } else { first_field.is_some_and(|row| row < *generation) };
        if !is_kept || !text.ends_with('\n') {
            return Ok(length);
        }
        length += line.len() as u64;
    }
}
