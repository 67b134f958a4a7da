//! Reads an input's bytes in blocks of whole lines, undoing gzip on the way.

use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};

use flate2::bufread::GzDecoder;

use super::decode::{WideEncoding, decode_as};
use crate::error::{Error, Result};
use crate::limits::FILE_BYTES;
use crate::system::Budget;

/// How much is read at a time. The value is a judgement: the first block should hold a file's comments and
/// header, or the file cannot be streamed, and each block counts against the memory limit.
const BLOCK_BYTES: u64 = 1 << 18;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// The most that [`BlockReader::available_lines`] reads at a time. The value is a judgement: it makes system
/// calls rare, and other threads wait only briefly while one splits that much text.
const AVAILABLE_BYTES: usize = 1 << 14;

/// An input that is read a block at a time, within the memory budget.
pub(crate) struct BlockReader<R> {
    /// Two layers of gzip are undone, as a web server that compresses a `.gz` file makes two.
    input: Unzipped<Unzipped<R>>,
    is_compressed: bool,
    /// The encoding that [`Self::available_lines`] found at the start.
    wide: Option<WideEncoding>,
    /// The start of a line that the last block had no room for.
    carried: Vec<u8>,
    has_ended: bool,
    /// The uncompressed bytes that have been read so far.
    bytes_read: u64,
    /// The length of the input if it is an uncompressed file, and otherwise 0.
    expected_bytes: u64,
    budget: Budget,
}

impl<R: Read> BlockReader<R> {
    /// Looks at the first bytes of `input` for gzip. `length` is the input's size if that is
    /// known, and 0 otherwise.
    pub(crate) fn new(input: R, length: u64, budget: Budget) -> Result<Self> {
        let outer = Unzipped::new(input)?;
        let is_compressed = matches!(outer, Unzipped::Gzip(_));
        Ok(Self {
            input: Unzipped::new(outer).map_err(|cause| read_error(cause, is_compressed))?,
            is_compressed,
            wide: None,
            carried: Vec::new(),
            has_ended: false,
            bytes_read: 0,
            expected_bytes: if is_compressed { 0 } else { length },
            budget,
        })
    }

    /// Whether the last block has been handed out.
    pub(crate) fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// The next block, which ends with a line feed or at the end of the input. It grows until it
    /// holds a whole line.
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

    /// The text of the whole lines that have arrived, which may be none. Unlike [`Self::next_block`] this
    /// reads only once, so it does not wait for a slow pipe to fill a block.
    pub(crate) fn available_lines(&mut self) -> Result<String> {
        let mut buffer = [0; AVAILABLE_BYTES];
        let added = match self.input.read(&mut buffer) {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => return Ok(String::new()),
            outcome => outcome.map_err(|cause| read_error(cause, self.is_compressed))?,
        };
        self.has_ended = added == 0;
        let start = self.carried.len();
        self.carried.extend_from_slice(&buffer[..added]);
        self.require_room(self.carried.len())?;
        if self.bytes_read < WideEncoding::SIGNATURE_BYTES as u64 {
            self.wide = WideEncoding::of(&self.carried);
        }
        self.bytes_read += added as u64;
        let end = if self.has_ended { self.carried.len() } else { self.end_of_lines(start) };
        let text = decode_as(&self.carried[..end], self.wide, self.budget)?.into_owned();
        self.carried.drain(..end);
        Ok(text)
    }

    /// The length of the whole lines in the carried bytes, of which those before `start` hold none.
    fn end_of_lines(&self, start: usize) -> usize {
        let width = self.wide.map_or(1, |wide| wide.width);
        let is_at = |index: usize, wanted: u8| {
            let bytes = &self.carried[index * width..][..width];
            self.wide.map_or(bytes[0].into(), |wide| wide.unit(bytes)) == u32::from(wanted)
        };
        let units = self.carried.len() / width;
        // A CR at the very end may be half of a CRLF.
        let ends_line = |&index: &usize| is_at(index, b'\n') || (is_at(index, b'\r') && index + 1 < units);
        ((start / width).saturating_sub(1)..units).rfind(ends_line).map_or(0, |index| (index + 1) * width)
    }

    /// The whole input, given `bytes`, the first block.
    pub(crate) fn rest_after(mut self, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
        self.require_within_limit()?;
        self.budget.require(self.expected_bytes as f64, "the text")?;
        bytes.append(&mut self.carried);
        let remaining = (self.expected_bytes as usize).saturating_sub(bytes.len());
        bytes.try_reserve_exact(remaining).map_err(io::Error::from)?;
        while !self.has_ended {
            self.extend(&mut bytes)?;
        }
        Ok(bytes)
    }

    /// Fails if the input is known to be above [`FILE_BYTES`].
    pub(crate) fn require_within_limit(&self) -> Result<()> {
        require_length(self.bytes_read.max(self.expected_bytes))
    }

    /// Appends up to [`BLOCK_BYTES`] of the input to `bytes`, and fails if they then exceed a limit.
    fn extend(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        let added = self.input.by_ref().take(BLOCK_BYTES).read_to_end(bytes);
        let added = added.map_err(|cause| read_error(cause, self.is_compressed))? as u64;
        self.bytes_read += added;
        self.has_ended = added < BLOCK_BYTES;
        self.require_room(bytes.len())
    }

    fn require_room(&self, bytes: usize) -> Result<()> {
        require_length(bytes as u64)?;
        self.budget.require(bytes as f64, "the text")
    }
}

/// Reports damaged gzip data as invalid input, not as a failure of I/O.
fn read_error(cause: io::Error, is_compressed: bool) -> Error {
    use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
    if is_compressed && [InvalidData, InvalidInput, UnexpectedEof].contains(&cause.kind()) {
        return Error::invalid(format!("the gzip data is cut off or damaged ({cause})"));
    }
    cause.into()
}

fn require_length(length: u64) -> Result<()> {
    if length <= FILE_BYTES {
        return Ok(());
    }
    Err(Error::too_large(format!("the input is above the limit of {} MiB", FILE_BYTES >> 20)))
}

/// An input with one layer of gzip undone, if it has one.
enum Unzipped<R> {
    Plain(Rewound<R>),
    Gzip(Box<GzipMembers<BufReader<Rewound<R>>>>),
}

/// A stream whose first bytes have been read, and put back.
type Rewound<R> = Chain<Cursor<Vec<u8>>, R>;

impl<R: Read> Unzipped<R> {
    fn new(mut input: R) -> io::Result<Self> {
        let mut start = Vec::new();
        input.by_ref().take(GZIP_MAGIC.len() as u64).read_to_end(&mut start)?;
        let is_gzip = start == GZIP_MAGIC;
        let input = Cursor::new(start).chain(input);
        if !is_gzip {
            return Ok(Self::Plain(input));
        }
        Ok(Self::Gzip(Box::new(GzipMembers(Some(GzDecoder::new(BufReader::new(input)))))))
    }
}

impl<R: Read> Read for Unzipped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Plain(input) => input.read(buffer),
            Self::Gzip(input) => input.read(buffer),
        }
    }
}

/// Decompresses each member of a gzip stream in turn. Like `gzip` itself, it ignores padding after the last.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let next = member.get_mut().fill_buf()?;
            // The buffer may end in the middle of the magic number.
            let has_another = next.starts_with(&GZIP_MAGIC) || next == &GZIP_MAGIC[..1];
            self.0 = self.0.take().filter(|_| has_another).map(|ended| GzDecoder::new(ended.into_inner()));
        }
        Ok(0)
    }
}
