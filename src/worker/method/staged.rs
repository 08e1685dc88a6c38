//! Threads pipeline chunks through pinned memory, so that the host's copying overlaps the transfer.
//!
//! Each thread has two slots. While the device is busy with one, the thread copies to or from the other.

use std::ptr::{null, null_mut};

use cl3::ext::{CL_NON_BLOCKING, cl_event};
use opencl3::event::Event;

use super::{read_write::ReadWrite, route::*};
use crate::worker::{
    bench::Pinned,
    cl::{Call, call},
    memory::Crew,
};

pub struct Staged<'a> {
    direct: ReadWrite<'a>,
    slots: Loan<'a, Pinned>,
    crew: &'a Crew,
    threads: usize,
    chunk: usize,
}

impl<'a> Staged<'a> {
    pub fn new(bench: &Bench<'a>) -> Reply<Self> {
        let crew = &bench.stock.crew;
        let (most_threads, largest_chunk) = (crew.tuning.threads, crew.tuning.chunk.0 as usize);
        let slots = bench.stock.any_size.lend([0; 4], || bench.pinned(2 * most_threads * largest_chunk))?;
        let threads = crew.threads_for(bench.size);
        // Smaller chunks fill the pipeline sooner, and larger ones need fewer calls.
        let chunk = (bench.size / (2 * threads)).next_multiple_of(4096).clamp(4096, largest_chunk);
        Ok(Self { direct: ReadWrite::new(bench)?, slots, crew, threads, chunk })
    }
}

impl Route for Staged<'_> {
    fn data(&self) -> Data {
        self.direct.data()
    }

    fn upload(&mut self, queue: &Queue, source: &mut Source) -> Reply<()> {
        if self.threads == 1 {
            return self.direct.upload(queue, source);
        }
        let (buffer, chunk) = (&self.direct.buffer.mem, self.chunk);
        let lanes = self.slots.chunks_mut(2 * chunk).take(self.threads);
        self.crew.share(lanes, source.array().chunks(chunk).enumerate(), |lane, pieces| {
            let mut writes = [None, None];
            for (slot, (index, piece)) in (0..2).cycle().zip(pieces) {
                writes[slot].take().map_or(Ok(()), wait)?;
                let slot_memory = &mut lane[slot * chunk..][..piece.len()];
                slot_memory.copy_from_slice(piece);
                let from = slot_memory.as_ptr().cast();
                writes[slot] = Some(submit(queue, |event| {
                    call!(clEnqueueWriteBuffer(
                        queue.get(),
                        buffer.get(),
                        CL_NON_BLOCKING,
                        index * chunk,
                        piece.len(),
                        from,
                        0,
                        null(),
                        event
                    ))
                })?);
            }
            Ok(())
        })
    }

    fn download(&mut self, queue: &Queue, sink: &mut Sink) -> Reply<()> {
        if self.threads == 1 {
            return self.direct.download(queue, sink);
        }
        let copy = self.crew.copier(self.data().size);
        let (buffer, chunk) = (&self.direct.buffer.mem, self.chunk);
        let lanes = self.slots.chunks_mut(2 * chunk).take(self.threads);
        self.crew.share(lanes, sink.array().chunks_mut(chunk).enumerate(), |lane, pieces| {
            let unload = |lane: &[u8], (read, slot, piece): (Event, usize, &mut [u8])| {
                wait(read).map(|()| copy(&lane[slot * chunk..][..piece.len()], piece))
            };
            let mut earlier = None;
            for (slot, (index, piece)) in (0..2).cycle().zip(pieces) {
                let to = lane[slot * chunk..].as_mut_ptr().cast();
                let read = submit(queue, |event| {
                    call!(clEnqueueReadBuffer(
                        queue.get(),
                        buffer.get(),
                        CL_NON_BLOCKING,
                        index * chunk,
                        piece.len(),
                        to,
                        0,
                        null(),
                        event
                    ))
                })?;
                earlier.replace((read, slot, piece)).map_or(Ok(()), |earlier| unload(lane, earlier))?;
            }
            earlier.map_or(Ok(()), |last| unload(lane, last))
        })
    }
}

/// Enqueues a command and has the device start on it.
fn submit(queue: &Queue, enqueue: impl FnOnce(*mut cl_event) -> Reply<()>) -> Reply<Event> {
    let mut event = null_mut();
    enqueue(&mut event)?;
    let event = Event::new(event);
    queue.flush().map(|()| event)
}

fn wait(event: Event) -> Reply<()> {
    event.wait().called("clWaitForEvents")
}
