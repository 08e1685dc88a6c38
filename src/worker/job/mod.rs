//! What each job's clock covers: exactly the closure that it gives to the timer. The queue is idle when that starts.

mod both_ways;
mod control;
mod download;
mod on_device;
mod upload;

use super::{bench::Bench, timer::Timer};
use crate::{case::Job, protocol::Reply};

pub fn run(bench: &Bench, timer: &mut Timer) -> Reply<()> {
    match bench.series.job {
        Job::Upload if bench.options.fresh => upload::fresh(bench, timer),
        Job::Upload => upload::run(bench, timer),
        Job::Download | Job::MapCall => download::run(bench, timer),
        Job::RoundTrip => both_ways::round_trip(bench, timer),
        Job::Duplex => both_ways::duplex(bench, timer),
        Job::OnDevice | Job::CrossDevice => on_device::run(bench, timer),
        Job::Host | Job::Launch => control::run(bench, timer),
    }
}
