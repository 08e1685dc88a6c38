//! Plans the soak of one route in short batches, so that a slow device never reaches the time-out.

use std::time::{Duration, Instant};

use strum::VariantArray;

use crate::{
    case::{Flag, Grade, Graded, Problem, ProblemKind, SoakBatch, SoakRoute, Soaked},
    protocol::Reply,
    units::{Bytes, Seconds},
};

/// A fault in one transfer of 1,000, at random, escapes this many less than once in a hundred times.
const WANTED: u32 = 5000;
const SMALL: Bytes = Bytes::kib(64);
/// 1080p in NV12, a tensor that is no whole number of cache lines, and 1080p in RGBA.
const FRAMES: [Bytes; 3] = [Bytes(1920 * 1080 * 3 / 2), Bytes(299 * 299 * 3), Bytes(1920 * 1080 * 4)];
const SMALL_IN_A_BATCH: u32 = 250;
const FRAMES_IN_A_BATCH: u32 = 8;
const LONGEST_BATCH: Duration = Duration::from_millis(200);
/// The small transfers may take this many times the route's time before they are cut short.
const OVERRUN: u32 = 3;

/// Soaks a route for about `time`. `run_batch` has a worker do the transfers.
pub fn run(route: SoakRoute, time: Duration, run_batch: impl FnMut(SoakBatch) -> Reply<Soaked>) -> Graded {
    let epoch = Instant::now();
    Soak { route, run_batch, now: || epoch.elapsed(), small: 0, frames: 0 }.grade(time)
}

struct Soak<Run, Clock> {
    route: SoakRoute,
    run_batch: Run,
    now: Clock,
    /// The transfers that were right so far.
    small: u32,
    frames: u32,
}

impl<Run: FnMut(SoakBatch) -> Reply<Soaked>, Clock: Fn() -> Duration> Soak<Run, Clock> {
    fn grade(mut self, time: Duration) -> Graded {
        let outcome = self.transfer(time);
        let counts = format!("{} transfers of {SMALL} and {} of frame sizes", self.small, self.frames);
        match outcome {
            Ok(()) if self.small < WANTED => {
                Grade::Pass.because(format!("{counts} were right; all {WANTED} would take a longer --soak"))
            }
            Ok(()) => Grade::Pass.because(format!("{counts} were right in every byte")),
            Err(problem) if problem.kind == ProblemKind::NoMemory => {
                let grade = if self.small > 0 { Grade::Pass } else { Grade::NotSupported };
                grade.because(format!("{counts} were right; no memory for {}", problem.note))
            }
            Err(problem) => problem.kind.because(format!("after {counts}, {}", problem.note)).into(),
        }
    }

    fn transfer(&mut self, time: Duration) -> Reply<()> {
        let mut flags = Flag::VARIANTS.iter().copied().cycle();
        // The first launch of a kernel may compile it, so the time starts after one transfer.
        self.batch(Flag::None, SMALL, 1, Duration::MAX)?;
        let start = (self.now)();

        let deadline = start + time * OVERRUN;
        while self.small < WANTED {
            let Some(flag) = flags.next().filter(|_| (self.now)() < deadline) else { return Ok(()) };
            self.batch(flag, SMALL, SMALL_IN_A_BATCH.min(WANTED - self.small), deadline)?;
        }

        // Frames get some time even on a device where the small transfers took all of it.
        let deadline = (start + time).max((self.now)() + time / 4);
        for (size, flag) in FRAMES.into_iter().cycle().zip(flags) {
            if (self.now)() >= deadline {
                break;
            }
            self.batch(flag, size, FRAMES_IN_A_BATCH, deadline)?;
        }
        Ok(())
    }

    fn batch(&mut self, flag: Flag, size: Bytes, most_transfers: u32, deadline: Duration) -> Reply<()> {
        let most_time = Seconds::from(deadline.saturating_sub((self.now)()).min(LONGEST_BATCH));
        let batch = SoakBatch { route: self.route, flag, size, most_transfers, most_time };
        let problem = (self.run_batch)(batch).map_or_else(Some, |Soaked { transfers, problem }| {
            *(if size == SMALL { &mut self.small } else { &mut self.frames }) += transfers;
            problem
        });
        match problem {
            Some(Problem { kind, note, .. }) => Err(kind.because(format!("{size} with the flag {flag}: {note}"))),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use itertools::Itertools;

    use super::*;

    const TIME: Duration = Duration::from_secs(1);

    /// The grade, the batches with their counts, and the time taken, on a sound device with this rate.
    fn simulate(bytes_per_second: f64) -> (Graded, Vec<(SoakBatch, u32)>, Duration) {
        let (clock, mut batches) = (Cell::new(Duration::ZERO), Vec::new());
        let run_batch = |batch: SoakBatch| {
            let each = batch.size.0 as f64 / bytes_per_second;
            let transfers = ((batch.most_time.0 / each).ceil() as u32).clamp(1, batch.most_transfers);
            clock.update(|now| now + Duration::from_secs_f64(each) * transfers);
            batches.push((batch, transfers));
            Ok(Soaked { transfers, problem: None })
        };
        let graded = Soak { route: SoakRoute::Write, run_batch, now: || clock.get(), small: 0, frames: 0 }.grade(TIME);
        (graded, batches, clock.get())
    }

    #[test]
    fn a_fast_device_spreads_5000_transfers_over_the_flags_and_then_moves_frames_until_the_time_is_up() {
        let (graded, batches, took) = simulate(2e9);
        assert!(graded.note.starts_with("5000 transfers of 64 KiB and "), "{graded:?}");
        let small = batches.iter().filter(|(batch, _)| batch.size == SMALL);
        let by_flag = small.map(|&(batch, count)| (batch.flag, count)).into_grouping_map().sum();
        assert!(Flag::VARIANTS.iter().all(|flag| by_flag[flag].abs_diff(1250) <= 1), "{by_flag:?}");
        assert_eq!(batches.iter().map(|(batch, _)| (batch.size, batch.flag)).unique().count(), 4 * 4);
        assert!((TIME..TIME.mul_f64(1.01)).contains(&took), "{took:?}");
    }

    #[test]
    fn a_device_that_needs_all_the_time_for_5000_still_moves_frames() {
        let (_, batches, _) = simulate(0.15e9);
        assert!(batches.iter().any(|(batch, _)| batch.size == FRAMES[0]));
    }

    #[test]
    fn a_slow_device_passes_with_fewer_transfers_and_no_frames() {
        let (graded, batches, took) = simulate(1e6);
        assert_eq!(graded.grade, Grade::Pass);
        assert!(graded.note.contains("a longer --soak"), "{graded:?}");
        assert!(batches.iter().all(|(batch, _)| batch.size == SMALL));
        assert!(took < TIME * (OVERRUN + 1), "{took:?}");
    }
}
