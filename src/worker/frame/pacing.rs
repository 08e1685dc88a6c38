//! When frames start, and what their clock covers.

use std::{collections::VecDeque, thread, time::Instant};

use rustix::time::{ClockId, clock_gettime};

use super::pipeline::Pipeline;
use crate::{
    case::frame::{Frame, Pace, SpellPlan, Work},
    units::Seconds,
    worker::error::Result,
};

#[derive(Default)]
pub struct Paced {
    pub frames: Vec<Frame>,
    /// How much later than asked for each sleep ended.
    pub oversleeps: Vec<Seconds>,
}

/// A frame that is due starts if a set of buffers is free. Otherwise the host finishes the oldest frame, or else sleeps.
/// The schedule is fixed beforehand, so a stall counts against the frames behind it too.
pub fn run(pipeline: &mut Pipeline, plan: SpellPlan, work: Work) -> Result<Paced> {
    let (mut paced, mut in_flight) = (Paced::default(), VecDeque::new());
    let (origin, mut cpu) = (Instant::now(), cpu_time());
    let since_origin = |moment: Instant| Seconds::from(moment - origin);
    let mut finished = |frame: Frame, done: Instant| {
        let before = std::mem::replace(&mut cpu, cpu_time());
        Frame { latency: since_origin(done) - frame.due, cpu: cpu - before, ..frame }
    };
    loop {
        let (now, started) = (since_origin(Instant::now()), paced.frames.len() + in_flight.len());
        let due = match plan.pace {
            Pace::Every(period) | Pace::InParts(period) => period * (started + 1) as f64,
            Pace::FlatOut { .. } => now,
        };
        let has_more = started < plan.fewest_frames || (started < plan.most_frames && now < plan.limit);
        if has_more && due <= now && pipeline.has_free_set() {
            let frame = Frame { due, wait: now - due, ..Frame::default() };
            if let Pace::InParts(_) = plan.pace {
                let (parts, done) = pipeline.run_in_parts(work)?;
                paced.frames.push(finished(Frame { parts: Some(parts), ..frame }, done));
            } else {
                pipeline.start(work)?;
                in_flight.push_back(frame);
            }
        } else if let Some(frame) = in_flight.pop_front() {
            paced.frames.push(finished(frame, pipeline.finish(work)?));
        } else if has_more {
            thread::sleep((due - now).into());
            paced.oversleeps.push(since_origin(Instant::now()) - due);
        } else {
            return Ok(paced);
        }
    }
}

/// Of all threads. A running thread's time is added only at each tick, which evens out over a spell.
fn cpu_time() -> Seconds {
    let time = clock_gettime(ClockId::ProcessCPUTime);
    Seconds(time.tv_sec as f64 + time.tv_nsec as f64 / 1e9)
}
