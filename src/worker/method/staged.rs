//! Threads copy between the caller's array and a ring of pinned memory, while the device moves the chunks that are
//! ready. Only the calling thread calls the driver.

use std::{collections::VecDeque, ptr};

use super::{read_write, transfer::*};
use crate::worker::{
    cl::Event,
    memory::{CopyThreads, PIECE, Progress},
    resources::{Pooled, Ring},
};

/// A transfer that fits in the ring has at most so many chunks, and the ring holds so many of a larger one.
const CHUNKS: usize = 8;
/// Below this, a call costs more than the overlap gains.
const SMALLEST_CHUNK: usize = 512 << 10;

pub fn transfer<'a>(case: &'a CaseContext) -> Result<Box<dyn Transfer + 'a>> {
    let (threads, size) = (&*case.device.threads, case.size);
    if threads.threads_for(size) == 1 {
        return read_write::transfer(case);
    }
    let largest_chunk = threads.tuning.chunk.0 as usize;
    let length = CHUNKS * largest_chunk;
    Ok(Box::new(Staged {
        ring: case.device.resources.pools.staging.take(length, || case.pinned(length).map(Ring::new))?,
        buffer: case.buffer(case.series.flag)?,
        threads,
        chunk: size.div_ceil(CHUNKS).next_multiple_of(PIECE).clamp(SMALLEST_CHUNK, largest_chunk),
        download_wait: case.download_wait(),
        reads: VecDeque::new(),
    }))
}

struct Staged<'a> {
    buffer: CaseBuffer,
    ring: Pooled<usize, Ring>,
    threads: &'a CopyThreads,
    chunk: usize,
    download_wait: Wait,
    /// The chunks on their way from the device, in order.
    reads: VecDeque<Event>,
}

impl Staged<'_> {
    /// The offset of each chunk.
    fn chunks(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.buffer.size).step_by(self.chunk)
    }

    /// Where the chunk at `offset` lies in the ring.
    fn slot(&self, offset: usize) -> *mut [u8] {
        let start = self.ring.window().cast::<u8>().wrapping_add(offset % self.ring.window().len());
        ptr::slice_from_raw_parts_mut(start, self.chunk.min(self.buffer.size - offset))
    }

    fn start_read(&mut self, queue: &Queue, offset: usize) -> Result<()> {
        // SAFETY: the slot's last chunk has been copied out, and this one is not allowed before the event.
        self.reads.push_back(unsafe { queue.read_at(&self.buffer.mem, offset, self.slot(offset)) }?);
        queue.flush()
    }
}

impl Transfer for Staged<'_> {
    fn data(&self) -> Data<'_> {
        self.buffer.data()
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Result<()> {
        self.ring.advance(self.buffer.size);
        let (ring, size) = (self.ring.window(), self.buffer.size);
        let lead = |progress: &Progress| {
            let (mut writes, mut allowed) = (VecDeque::new(), ring.len());
            for offset in self.chunks() {
                progress.help_until(offset + self.chunk);
                // SAFETY: the slot is full, and is not allowed again before the event.
                writes.push_back(unsafe { queue.write_at(&self.buffer.mem, offset, self.slot(offset)) }?);
                queue.flush()?;
                // Half of the ring keeps the device busy while the threads fill the other half.
                if allowed < size
                    && let Some(write) = writes.pop_front_if(|_| allowed - offset <= ring.len() / 2)
                {
                    write.wait()?;
                    allowed += self.chunk;
                    progress.allow(allowed);
                }
            }
            Ok(())
        };
        // SAFETY: a slot is allowed only while the device is not reading it.
        unsafe { self.threads.share(source.array(), ring, size, ring.len(), lead) }
    }

    fn start_download(&mut self, queue: &Queue, _: &mut Sink) -> Result<()> {
        if self.download_wait == Wait::Now {
            // Otherwise the threads would spin for as long as a kernel runs.
            queue.finish_pending()?;
        }
        self.ring.advance(self.buffer.size);
        self.chunks().take(CHUNKS).try_for_each(|offset| self.start_read(queue, offset))
    }

    fn finish_download(&mut self, queue: &Queue, sink: &mut Sink) -> Result<()> {
        let (threads, ring, size) = (self.threads, self.ring.window(), self.buffer.size);
        if self.download_wait == Wait::Later {
            queue.finish_pending()?;
        }
        let lead = |progress: &Progress| {
            // The offset of the first chunk that has not been asked for.
            let mut asked = CHUNKS * self.chunk;
            for offset in self.chunks() {
                self.reads.pop_front().expect("the download has been started").wait()?;
                progress.allow(offset + self.chunk);
                // Half of the ring keeps the device busy while the threads empty the other half.
                if asked < size && self.reads.len() <= CHUNKS / 2 {
                    progress.help_until(asked - ring.len() + self.chunk);
                    self.start_read(queue, asked)?;
                    asked += self.chunk;
                }
            }
            progress.help_until(size);
            Ok(())
        };
        // SAFETY: a slot is allowed only while the device is not writing it.
        unsafe { threads.share(ring, sink.array(), size, 0, lead) }
    }
}
