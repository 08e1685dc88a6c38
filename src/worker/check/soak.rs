//! One batch of the soak. Each transfer carries new data between the host and a kernel, and the receiver compares
//! every byte. So no transfer in the other direction can hide a fault or fake one.

use std::time::Instant;

use cl3::ext::{CL_MAP_READ, CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION, CL_MEM_READ_WRITE, cl_map_flags};

use crate::{
    case::{QueueMode, SoakBatch, SoakRoute, Soaked},
    units::Seconds,
    worker::{
        cl::{Queue, Wait},
        device::OpenDevice,
        error::Result,
        kernels::Kernels,
        memory::Pattern,
        resources::{Buffer, flag_bits},
    },
};

pub fn soak(device: &OpenDevice, batch: SoakBatch) -> Result<Soaked> {
    let (size, start) = (batch.size.0 as usize, Instant::now());
    let queue = device.queue(0, QueueMode::InOrder)?;
    let buffer = Buffer::new(&device.context, &device.resources, CL_MEM_READ_WRITE | flag_bits(batch.flag), size)?;
    let mut array = device.resources.pages(size)?;
    let ends = Ends { queue: &queue, kernels: &device.kernels, buffer: &buffer };
    let mut soaked = Soaked::default();
    loop {
        if let Err(error) = ends.transfer(batch.route, &mut array) {
            device.recover();
            return Ok(Soaked { problem: Some(error.into()), ..soaked });
        }
        soaked.transfers += 1;
        if soaked.transfers >= batch.most_transfers || Seconds::from(start.elapsed()) >= batch.most_time {
            return Ok(soaked);
        }
    }
}

struct Ends<'a> {
    queue: &'a Queue,
    kernels: &'a Kernels,
    buffer: &'a Buffer,
}

impl Ends<'_> {
    fn transfer(&self, route: SoakRoute, array: &mut [u8]) -> Result<()> {
        let Self { queue, buffer: Buffer { mem, size, .. }, .. } = *self;
        match route {
            SoakRoute::Write => self.upload(|pattern| {
                pattern.fill(array);
                // SAFETY: the call blocks.
                unsafe { queue.write(mem, array, Wait::Now) }
            }),
            SoakRoute::MapWrite => self.upload_by_map(CL_MAP_WRITE),
            SoakRoute::MapInvalidate => self.upload_by_map(CL_MAP_WRITE_INVALIDATE_REGION),
            SoakRoute::Read => {
                let expected = self.produce()?;
                queue.read_now(mem, array)?;
                Ok(expected.expect(0, array)?)
            }
            SoakRoute::MapRead => {
                let (expected, mut compared) = (self.produce()?, Ok(()));
                queue.read_mapped(mem, *size, |memory| compared = expected.expect(0, memory))?;
                queue.finish()?;
                Ok(compared?)
            }
            SoakRoute::MapReadWrite => {
                let (expected, mut compared) = (self.produce()?, Ok(()));
                self.upload(|pattern| {
                    queue.write_mapped(mem, CL_MAP_READ | CL_MAP_WRITE, *size, |memory| {
                        compared = expected.expect(0, memory);
                        pattern.fill(memory);
                    })
                })?;
                Ok(compared?)
            }
        }
    }

    /// Has a kernel write new data, and says which.
    fn produce(&self) -> Result<Pattern> {
        let pattern = Pattern::random();
        self.kernels.produce(self.queue, self.buffer.data(), pattern).map(|()| pattern)
    }

    /// Has `send` put new data into the buffer, and a kernel compare it.
    fn upload(&self, send: impl FnOnce(Pattern) -> Result<()>) -> Result<()> {
        let pattern = Pattern::random();
        send(pattern)?;
        self.kernels.consume(self.queue, self.buffer.data(), pattern, true)?;
        self.queue.finish()?;
        self.kernels.audit(self.queue)
    }

    fn upload_by_map(&self, access: cl_map_flags) -> Result<()> {
        let Buffer { mem, size, .. } = self.buffer;
        self.upload(|pattern| self.queue.write_mapped(mem, access, *size, |memory| pattern.fill(memory)))
    }
}
