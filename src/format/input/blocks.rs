//! An input's bytes, with gzip undone, a block of whole lines at a time.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use flate2::bufread::GzDecoder;

use crate::error::{Error, Result};
use crate::limits::FILE_BYTES;
use crate::system::Budget;

const BLOCK_BYTES: u64 = 1 << 18;
const GZIP: [u8; 2] = [0x1f, 0x8b];
/// A server that compresses a `.gz` file makes two layers.
const GZIP_LAYERS: usize = 2;

pub(crate) struct Blocks<'a> {
    input: Box<dyn Read + 'a>,
    is_compressed: bool,
    /// The start of a line that the last block had no room for.
    carried: Vec<u8>,
    has_ended: bool,
    /// The bytes that have been read, and the least that there are known to be.
    taken: u64,
    expected: u64,
    budget: Budget,
}

impl<'a> Blocks<'a> {
    /// `length` is that of a file, or else 0.
    pub(crate) fn new(input: impl Read + 'a, length: u64, budget: Budget) -> Result<Self> {
        let input = Box::new(input);
        let mut blocks = Self {
            input,
            is_compressed: false,
            carried: Vec::new(),
            has_ended: false,
            taken: 0,
            expected: length,
            budget,
        };
        for _ in 0..GZIP_LAYERS {
            let mut start = Vec::new();
            blocks.read(GZIP.len() as u64, &mut start)?;
            let is_gzip = start == GZIP;
            blocks.input = Box::new(Cursor::new(start).chain(blocks.input));
            if !is_gzip {
                break;
            }
            blocks.input = Box::new(Members(Some(GzDecoder::new(BufReader::new(blocks.input)))));
            (blocks.is_compressed, blocks.expected) = (true, 0);
        }
        Ok(blocks)
    }

    /// Whether the last block has been handed out.
    pub(crate) fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub(crate) fn next_block(&mut self) -> Result<Vec<u8>> {
        let mut block = std::mem::take(&mut self.carried);
        loop {
            let start = block.len();
            self.extend(&mut block)?;
            if self.has_ended {
                return Ok(block);
            }
            if let Some(at) = memchr::memrchr(b'\n', &block[start..]) {
                self.carried = block.split_off(start + at + 1);
                return Ok(block);
            }
        }
    }

    /// The first block, and all that follows it.
    pub(crate) fn rest_after(mut self, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
        self.require_within_limit()?;
        self.budget.require(self.expected as f64, "the text")?;
        bytes.append(&mut self.carried);
        bytes
            .try_reserve_exact((self.expected as usize).saturating_sub(bytes.len()))
            .map_err(io::Error::from)?;
        while !self.has_ended {
            self.extend(&mut bytes)?;
        }
        Ok(bytes)
    }

    /// Fails if the input is known to be above [`FILE_BYTES`].
    pub(crate) fn require_within_limit(&self) -> Result<()> {
        require_length(self.taken.max(self.expected))
    }

    fn extend(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        let added = self.read(BLOCK_BYTES, bytes)?;
        (self.taken, self.has_ended) = (self.taken + added, added < BLOCK_BYTES);
        require_length(bytes.len() as u64)?;
        self.budget.require(bytes.len() as f64, "the text")
    }

    fn read(&mut self, most: u64, bytes: &mut Vec<u8>) -> Result<u64> {
        use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
        match self.input.by_ref().take(most).read_to_end(bytes) {
            Ok(added) => Ok(added as u64),
            Err(cause)
                if self.is_compressed
                    && [InvalidData, InvalidInput, UnexpectedEof].contains(&cause.kind()) =>
            {
                Err(Error::invalid(format!("the gzip data is cut off or damaged ({cause})")))
            }
            Err(cause) => Err(cause.into()),
        }
    }
}

fn require_length(length: u64) -> Result<()> {
    if length <= FILE_BYTES {
        return Ok(());
    }
    Err(Error::too_large(format!("the input is above the limit of {} MiB", FILE_BYTES >> 20)))
}

/// Every member of a gzip stream. Like `gzip` itself, it ignores padding after the last.
struct Members<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let next = member.get_mut().fill_buf()?;
            let has_another = next.starts_with(&GZIP) || next == &GZIP[..1];
            self.0 = self.0.take().filter(|_| has_another).map(|ended| GzDecoder::new(ended.into_inner()));
        }
        Ok(0)
    }
}
