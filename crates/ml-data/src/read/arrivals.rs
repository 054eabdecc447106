//! The bytes of a pipe, with a way to ask whether more have come. `Read` alone can only wait for them.

use std::cell::RefCell;
use std::io::{self, Cursor, Read};
use std::rc::Rc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use super::source::BUFFER_BYTES;

const MAX_WAITING_CHUNKS: usize = 8;
/// A chunk of this size is a writer's full buffer, and not a row that waits for its answer.
const BULK_BYTES: usize = 4096;
/// How long a batch waits for more of a bulk transfer, so that a busy writer does not make the batches small.
const BULK_PATIENCE: Duration = Duration::from_millis(50);

/// Clones share the bytes.
#[derive(Clone)]
pub(super) struct Arrivals(Rc<RefCell<Chunks>>);

struct Chunks {
    receiver: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
    next: Option<io::Result<Vec<u8>>>,
}

impl Arrivals {
    /// The thread ends with `source`, or at the first bytes after the last clone is dropped.
    pub(super) fn new(mut source: impl Read + Send + 'static) -> io::Result<Self> {
        let (sender, receiver) = sync_channel(MAX_WAITING_CHUNKS);
        std::thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; BUFFER_BYTES];
            loop {
                let chunk = match source.read(&mut buffer) {
                    Ok(0) => return,
                    Ok(length) => Ok(buffer[..length].to_vec()),
                    Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                    Err(cause) => Err(cause),
                };
                let has_failed = chunk.is_err();
                if sender.send(chunk).is_err() || has_failed {
                    return;
                }
            }
        })?;
        Ok(Self(Rc::new(RefCell::new(Chunks { receiver, current: Cursor::default(), next: None }))))
    }

    /// Whether reading on would wait for the writer, in a batch that has had a line `since` then.
    pub(super) fn has_paused(&self, since: Instant) -> bool {
        let mut chunks = self.0.borrow_mut();
        if !chunks.is_current_read() || chunks.next.is_some() {
            return false;
        }
        let is_bulk = chunks.current.get_ref().len() >= BULK_BYTES;
        let patience = if is_bulk { BULK_PATIENCE.saturating_sub(since.elapsed()) } else { Duration::ZERO };
        match chunks.receiver.recv_timeout(patience) {
            Ok(chunk) => {
                chunks.next = Some(chunk);
                false
            }
            Err(cause) => cause == RecvTimeoutError::Timeout,
        }
    }
}

impl Chunks {
    fn is_current_read(&self) -> bool {
        self.current.position() == self.current.get_ref().len() as u64
    }
}

impl Read for Arrivals {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut chunks = self.0.borrow_mut();
        if chunks.is_current_read() {
            let Some(chunk) = chunks.next.take().or_else(|| chunks.receiver.recv().ok()) else {
                return Ok(0);
            };
            chunks.current = Cursor::new(chunk?);
        }
        chunks.current.read(out)
    }
}
