//! The fixed amounts of work in a frame: on the device, and on the host.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use cl3::ext::CL_MEM_READ_WRITE;

use crate::{
    case::{
        ProblemKind, QueueMode,
        frame::{Work, Workload},
    },
    setup::DeviceKind,
    units::Seconds,
    worker::{
        cl::{Argument, Kernel, Mem, Program, Queue},
        device::OpenDevice,
        error::{Error, Result},
    },
};

/// Governors under devfreq look at the load every 50 to 100 ms, and need a few looks to reach full clock.
const SIZING: Duration = Duration::from_millis(500);
/// Long enough to dwarf the cost of a launch.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(10);
const FEWEST_SAMPLES: usize = 3;

pub struct WorkKernel {
    kernel: Kernel,
    group: usize,
}

impl WorkKernel {
    pub fn build(device: &OpenDevice) -> Result<Self> {
        let kernel = Program::build(&device.context, include_str!("work.cl"), "")?.kernel("work")?;
        let group = if device.description.kind == DeviceKind::Cpu { 1 } else { kernel.largest_group.min(64) };
        Ok(Self { kernel, group })
    }

    /// What the kernel needs to write to. Each queue has its own.
    pub fn output(device: &OpenDevice) -> Result<Mem> {
        Mem::buffer(&device.context, CL_MEM_READ_WRITE, size_of::<u32>())
    }

    pub fn enqueue(&self, queue: &Queue, output: &Mem, work: Work) -> Result<()> {
        let arguments = [Argument::Memory(output), Argument::Words(&[work.kernel_steps])];
        let items = (work.kernel_items as usize).max(1).next_multiple_of(self.group);
        // SAFETY: the kernel writes only the first word, which any buffer from `output` has.
        unsafe { queue.launch(&self.kernel, &arguments, items, self.group) }
    }
}

pub fn on_host(steps: u64) {
    black_box(
        (0..black_box(steps)).fold(1_u64, |x, step| (x ^ (x >> 15)).wrapping_mul(0x2c1b_3c6d).wrapping_add(step)),
    );
}

/// The work that takes the workload's times at full clock. Work that has been sized already stays as it is.
pub fn size(device: &OpenDevice, kernel: Option<&WorkKernel>, workload: &Workload) -> Result<Work> {
    let mut work = workload.work;
    if let Some(kernel) = kernel {
        let (queue, output) = (device.queue(0, QueueMode::InOrder)?, WorkKernel::output(device)?);
        if work.kernel_items == 0 {
            // Enough to keep every compute unit busy.
            let per_unit = if device.description.kind == DeviceKind::Cpu { 16 } else { 2048 };
            work.kernel_items = device.description.compute_units.max(1).saturating_mul(per_unit);
        }
        let run = |steps| {
            kernel.enqueue(&queue, &output, Work { kernel_steps: steps, ..work })?;
            queue.finish()
        };
        // Some drivers compile a kernel at its first launch.
        run(0)?;
        if work.kernel_steps == 0 {
            work.kernel_steps = steps_in(workload.kernel, run)? as u32;
        }
    }
    if workload.host.0 > 0.0 && work.host_steps == 0 {
        let run = |steps: u32| {
            on_host(steps.into());
            Ok(())
        };
        work.host_steps = steps_in(workload.host, run)? as u64;
    }
    Ok(work)
}

/// How many steps take `time` at the fastest that they run under a steady load.
fn steps_in(time: Seconds, run: impl Fn(u32) -> Result<()>) -> Result<f64> {
    let took = |steps| {
        let start = Instant::now();
        run(steps).map(|()| start.elapsed())
    };
    let overhead = (0..5).try_fold(Duration::MAX, |least, _| took(0).map(|time| time.min(least)))?;
    let (start, mut steps, mut samples) = (Instant::now(), 1_u32, Vec::new());
    while start.elapsed() < SIZING || samples.len() < FEWEST_SAMPLES {
        let sample = took(steps)?.saturating_sub(overhead);
        samples.push(sample);
        if sample < SHORTEST_SAMPLE {
            samples.clear();
            let note = "the kernel takes no time however long it is, so the device does not run it";
            steps = steps.checked_mul(2).ok_or_else(|| Error::new(ProblemKind::Failed, note))?;
        }
    }
    let fastest = samples.into_iter().fold(Duration::MAX, Duration::min);
    Ok((f64::from(steps) * time.0 / fastest.as_secs_f64()).ceil())
}
