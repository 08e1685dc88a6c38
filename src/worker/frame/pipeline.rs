//! A design at work: what the host does to start a frame, and to finish it.

use std::{rc::Rc, time::Instant};

use itertools::Itertools;

use super::{
    input::Input,
    output::Output,
    work::{self, WorkKernel},
};
use crate::{
    case::{
        QueueMode,
        frame::{Design, Direction, Parts, Way, Work, Workload},
    },
    units::Seconds,
    worker::{
        cl::{Mem, Queue},
        context::CaseContext,
        device::OpenDevice,
        error::Result,
        kernels::Kernels,
    },
};

/// A case for each of the design's buffers: the uploads, and the downloads.
pub fn cases<'a>(device: &'a OpenDevice, workload: &Workload, design: Design) -> Result<[Vec<CaseContext<'a>>; 2]> {
    let case = |direction: Direction, way: Way, size| {
        let mut case = CaseContext::new(device, way.series(direction, workload.place(direction)).at(size))?;
        case.options.non_blocking_read = design.buffers > 1;
        Ok(case)
    };
    let [uploads, downloads]: [Result<_>; 2] = Direction::BOTH.map(|direction| {
        let buffers = design.way(direction).into_iter().cartesian_product(workload.sizes(direction));
        buffers.map(|(way, &size)| case(direction, way, size)).collect()
    });
    Ok([uploads?, downloads?])
}

/// Frames are numbered from 0, and take the sets of buffers in turn.
pub struct Pipeline<'a> {
    inputs: Vec<Input<'a>>,
    outputs: Vec<Output<'a>>,
    sets: Vec<Set>,
    work_kernel: Option<&'a WorkKernel>,
    started: usize,
    finished: usize,
}

/// Each set of buffers has an in-order queue of its own, so that the driver may overlap one frame with the next.
struct Set {
    queue: Rc<Queue>,
    kernels: Kernels,
    work_output: Mem,
}

impl<'a> Pipeline<'a> {
    pub fn new(
        device: &OpenDevice,
        workload: &Workload,
        [uploads, downloads]: &'a [Vec<CaseContext>; 2],
        sets: usize,
        work_kernel: Option<&'a WorkKernel>,
    ) -> Result<Self> {
        let new_set = |index| {
            let (queue, kernels) = (device.queue(index, QueueMode::InOrder)?, device.kernels.for_another_queue()?);
            Result::Ok(Set { queue, kernels, work_output: WorkKernel::output(device)? })
        };
        Ok(Self {
            inputs: uploads.iter().map(|case| Input::new(case, workload.source, sets)).try_collect()?,
            outputs: downloads.iter().map(|case| Output::new(case, workload.sink, sets)).try_collect()?,
            sets: (0..sets).map(new_set).try_collect()?,
            work_kernel,
            started: 0,
            finished: 0,
        })
    }

    pub fn has_free_set(&self) -> bool {
        self.started - self.finished < self.sets.len()
    }

    /// Uploads the next frame, and enqueues its kernels and its download. With one set of buffers, the download blocks.
    pub fn start(&mut self, work: Work) -> Result<()> {
        self.upload()?;
        self.run_kernel(work)?;
        self.start_download()
    }

    /// Waits for the oldest frame, reads its output and does the host's work. Returns when that was done.
    pub fn finish(&mut self, work: Work) -> Result<Instant> {
        self.finish_download()?;
        work::on_host(work.host_steps);
        self.release()
    }

    /// A whole frame, with a wait after each part.
    pub fn run_in_parts(&mut self, work: Work) -> Result<(Parts, Instant)> {
        let queue = self.set(self.started).queue.clone();
        let mut last = Instant::now();
        let mut lap = || Seconds::from(std::mem::replace(&mut last, Instant::now()).elapsed());
        let upload = self.upload().and_then(|()| queue.finish_pending()).map(|()| lap())?;
        let kernel = self.run_kernel(work).and_then(|()| queue.finish_pending()).map(|()| lap())?;
        let download = self.start_download().and_then(|()| self.finish_download()).map(|()| lap())?;
        work::on_host(work.host_steps);
        Ok((Parts { upload, kernel, download, host: lap() }, self.release()?))
    }

    /// Checks what the device saw of the uploads. No frame may be in flight.
    pub fn audit(&self) -> Result<()> {
        self.sets.iter().try_for_each(|Set { queue, kernels, .. }| {
            queue.finish_pending()?;
            if self.inputs.is_empty() { Ok(()) } else { kernels.audit(queue) }
        })
    }

    fn upload(&mut self) -> Result<()> {
        let frame = self.started;
        let Set { queue, kernels, .. } = &self.sets[frame % self.sets.len()];
        self.inputs.iter_mut().try_for_each(|input| input.upload(frame, queue))?;
        self.inputs.iter().try_for_each(|input| input.consume(frame, queue, kernels))
    }

    fn run_kernel(&self, work: Work) -> Result<()> {
        let Set { queue, work_output, .. } = self.set(self.started);
        let kernel = self.work_kernel.filter(|_| work.kernel_steps > 0);
        kernel.map_or(Ok(()), |kernel| kernel.enqueue(queue, work_output, work))
    }

    fn start_download(&mut self) -> Result<()> {
        let frame = self.started;
        let Set { queue, kernels, .. } = &self.sets[frame % self.sets.len()];
        self.outputs.iter_mut().try_for_each(|output| output.produce(frame, queue, kernels))?;
        self.outputs.iter_mut().try_for_each(|output| output.start_download(frame, queue))?;
        self.started += 1;
        if self.sets.len() > 1 { queue.flush() } else { Ok(()) }
    }

    fn finish_download(&mut self) -> Result<()> {
        let frame = self.finished;
        let queue = &self.sets[frame % self.sets.len()].queue;
        if self.outputs.is_empty() {
            queue.finish_pending()?;
        }
        self.outputs.iter_mut().try_for_each(|output| output.finish_download(frame, queue))
    }

    /// What is left to do once the frame's latency has ended.
    fn release(&mut self) -> Result<Instant> {
        let (done, frame) = (Instant::now(), self.finished);
        self.finished += 1;
        self.inputs.iter_mut().try_for_each(|input| input.release(frame))?;
        let Set { queue, kernels, .. } = self.set(frame);
        // An unmap must not wait for the next frame.
        queue.flush()?;
        kernels.audit_if_full(queue)?;
        Ok(done)
    }

    fn set(&self, frame: usize) -> &Set {
        &self.sets[frame % self.sets.len()]
    }
}
