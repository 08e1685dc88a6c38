//! Spells of frames, for `frame`. They are paced here, so that the connection to the parent is on no clock.

mod host_memory;
mod input;
mod output;
mod pacing;
mod pipeline;
mod work;

use std::{cell::OnceCell, hint::black_box, time::Instant};

use itertools::Itertools;
use pipeline::Pipeline;
use work::WorkKernel;

use super::{device::OpenDevice, error::Result, machine::ClockMeter, memory::Pattern, resources::Buffer};
use crate::{
    case::{
        QueueMode,
        frame::{Controls, Design, Frames, MeanClocks, Pace, SpellPlan, Work, Workload, median},
    },
    setup::Clock,
    units::{Bytes, Seconds},
};

/// The control copies a frame's bytes, within these limits.
const CONTROL_SIZES: [Bytes; 2] = [Bytes::kib(256), Bytes::mib(8)];

/// What a worker keeps between spells.
#[derive(Default)]
pub struct FrameWorker {
    work_kernel: OnceCell<Result<WorkKernel>>,
}

impl FrameWorker {
    /// Sees that plain read/write has room, has the kernels compiled, and sizes the work. It transfers nothing.
    pub fn prepare(&self, device: &OpenDevice, workload: &Workload) -> Result<Work> {
        device.resources.pools.clear_one_size();
        Pipeline::new(device, workload, &pipeline::cases(device, workload, Design::plain(workload))?, 1, None)?;
        launch_each_kernel(device)?;
        work::size(device, self.work_kernel(device, workload)?, workload)
    }

    pub fn run(&self, device: &OpenDevice, workload: &Workload, plan: SpellPlan) -> Result<Frames> {
        // Each spell has new buffers, so that where one happens to lie does not decide, and none is kept idle.
        device.resources.pools.clear_one_size();
        self.measure(device, workload, plan).inspect_err(|_| device.recover())
    }

    fn work_kernel(&self, device: &OpenDevice, workload: &Workload) -> Result<Option<&WorkKernel>> {
        let build = || self.work_kernel.get_or_init(|| WorkKernel::build(device)).as_ref().map_err(Clone::clone);
        (workload.kernel.0 > 0.0).then(build).transpose()
    }

    fn measure(&self, device: &OpenDevice, workload: &Workload, plan: SpellPlan) -> Result<Frames> {
        let cases = pipeline::cases(device, workload, plan.design)?;
        let work_kernel = self.work_kernel(device, workload)?;
        let mut pipeline = Pipeline::new(device, workload, &cases, plan.design.buffers, work_kernel)?;
        let work = if plan.does_work { workload.work } else { Work::default() };
        let flat_out = |most_frames, limit| SpellPlan {
            pace: Pace::FlatOut { warm_up: limit },
            fewest_frames: 0,
            most_frames,
            limit,
            ..plan
        };

        // The first use of each buffer is slow, and a product is past it.
        pacing::run(&mut pipeline, flat_out(plan.design.buffers + 1, Seconds(f64::MAX)), Work::default())?;
        if let Pace::FlatOut { warm_up } = plan.pace {
            pacing::run(&mut pipeline, flat_out(usize::MAX, warm_up), work)?;
        }
        let mut meter = ClockMeter::start();
        let paced = pacing::run(&mut pipeline, plan, work)?;
        let clocks = mean_clocks(&meter.lap());
        pipeline.audit()?;

        let wake = median(paced.oversleeps.iter().map(|time| time.0.max(1e-9))).map(Seconds);
        let controls = match (plan.pace, wake) {
            (Pace::Every(_), Some(wake)) => time_memcpy(device, workload).map(|memcpy| Controls { memcpy, wake }),
            _ => None,
        };
        Ok(Frames { frames: paced.frames, controls, clocks })
    }
}

/// Some drivers compile a kernel at its first launch.
fn launch_each_kernel(device: &OpenDevice) -> Result<()> {
    let (queue, kernels) = (device.queue(0, QueueMode::InOrder)?, device.kernels.for_another_queue()?);
    let (buffer, pattern) = (Buffer::new(&device.context, &device.resources, 0, 4096)?, Pattern::random());
    kernels.produce(&queue, buffer.data(), pattern)?;
    kernels.consume(&queue, buffer.data(), pattern, true)?;
    queue.finish()
}

/// `None` if there is no room for it.
fn time_memcpy(device: &OpenDevice, workload: &Workload) -> Option<Seconds> {
    let size = workload.bytes().clamp(CONTROL_SIZES[0], CONTROL_SIZES[1]).0 as usize;
    let (from, mut to) = (device.resources.pages(size).ok()?, device.resources.pages(size).ok()?);
    let copy = |_| {
        let start = Instant::now();
        black_box(&mut *to).copy_from_slice(&from);
        start.elapsed().as_secs_f64().max(1e-9)
    };
    median((0..3).map(copy)).map(Seconds)
}

fn mean_clocks(clocks: &[Clock]) -> MeanClocks {
    let means = clocks.iter().filter_map(|clock| Some((clock.kind, clock.mean().or(clock.current)?)));
    means.into_grouping_map().max().into_iter().collect()
}
