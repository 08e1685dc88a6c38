//! Rounds: passes over the cases, each in its own order and in a fresh process.

use std::collections::HashSet;

use anyhow::Result;
use itertools::{Itertools, iproduct};
use statrs::statistics::{Data, Median};

use super::{Session, climate, devices::Target, progress::Progress};
use crate::{
    case::{Case, Outcome, Timing},
    protocol::{Effort, Reply, Samples},
    store::{Row, Writer},
    units::Seconds,
};

/// Rounds differ far more than the transfers within one, so time is better spent on rounds than on repeats.
const ALONE: Effort = Effort { transfers: 3, fill: Seconds(1e-3), check: true };
/// Each side of a pair has eight of these. More turns steady a pair, and longer ones do not.
const TURN: Effort = Effort { transfers: 2, fill: Seconds(0.5e-3), check: false };
/// ABBAABBA, twice: a steady drift, and going first, cost both sides the same.
const TURNS: [usize; 16] = [0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0];

/// A device, and the run that its figures go to.
pub struct Side {
    pub target: Target,
    pub writer: Writer,
}

/// Measures what the run still lacks of its plan. Two sides, with the same plan, are measured turn by turn.
pub fn complete<const SIDES: usize>(sides: &mut [Side; SIDES]) -> Result<()> {
    const { assert!(SIDES == 1 || SIDES == 2) };
    let run = sides[0].writer.run();
    let (cases, rounds, seed) = (run.environment.cases.clone(), run.environment.rounds, run.environment.seed);
    let done: HashSet<_> = run.rows.iter().map(|row| (row.round, row.case)).collect();
    let progress = Progress::new(
        iproduct!(1..=rounds, cases.clone()).filter(|row| !done.contains(row)).map(|(_, case)| case),
        rounds,
    );
    let (mut sessions, mut writers): (Vec<_>, Vec<_>) =
        sides.iter_mut().map(|Side { target, writer }| (Session::new(target, &writer.run().rows), writer)).unzip();

    for round in 1..=rounds {
        let mut random = fastrand::Rng::with_seed(u64::from(seed) << 32 | u64::from(round));
        let to_do =
            shuffled(&cases, &mut random).into_iter().filter(|&case| !done.contains(&(round, case))).collect_vec();
        for &case in &to_do {
            let outcomes = match &mut sessions[..] {
                [alone] => vec![alone.time(case, ALONE)?],
                pair => take_turns(pair, case, random.usize(..2))?,
            };
            for (writer, samples) in writers.iter_mut().zip(outcomes) {
                writer.append(Row { round, case, outcome: outcome(samples) })?;
            }
            progress.case_done(round, case);
        }
        if !to_do.is_empty() {
            for (session, writer) in sessions.iter_mut().zip(&mut writers) {
                let readings = session.end_worker();
                writer.update(|environment| readings.iter().for_each(|now| climate::record(environment, now)))?;
            }
            progress.round_done(round);
        }
    }
    writers.iter_mut().try_for_each(|writer| writer.update(|environment| environment.finished = true))
}

/// Shuffles the sizes, and the series within each size. Cases that compete, and their control, then meet the machine
/// in the same mood, and can share buffers.
fn shuffled(cases: &[Case], random: &mut fastrand::Rng) -> Vec<Case> {
    let mut cases = cases.iter().copied().sorted_by_key(|case| case.size).collect_vec();
    let mut sizes = cases.chunk_by_mut(|a, b| a.size == b.size).collect_vec();
    random.shuffle(&mut sizes);
    sizes.iter_mut().for_each(|size| random.shuffle(size));
    sizes.into_iter().flatten().map(|case| *case).collect()
}

fn take_turns(pair: &mut [Session], case: Case, first: usize) -> Result<Vec<Reply<Samples>>> {
    let mut so_far: Vec<Reply<Samples>> = vec![Ok(Samples::default()); 2];
    for (turn, side) in TURNS.map(|side| side ^ first).into_iter().enumerate() {
        let Ok(samples) = &mut so_far[side] else { continue };
        match pair[side].time(case, Effort { check: turn >= TURNS.len() - 2, ..TURN })? {
            Ok(more) => {
                samples.wall.extend(more.wall);
                samples.device.extend(more.device);
                samples.cpu += more.cpu;
            }
            problem => so_far[side] = problem,
        }
    }
    Ok(so_far)
}

pub fn outcome(samples: Reply<Samples>) -> Outcome {
    let Samples { wall, cpu, device } = samples?;
    let median = |times: &[Seconds]| Seconds(Data::new(times.iter().map(|time| time.0).collect_vec()).median());
    let seconds = median(&wall);
    Ok(Timing {
        seconds,
        worst: Seconds(wall.iter().map(|time| time.0).fold(0.0, f64::max)),
        // Too coarse to have a median of its own, so it keeps its ratio to the wall time.
        cpu: seconds * (cpu.0 / wall.iter().copied().sum::<Seconds>().0),
        device: (device.len() == wall.len()).then(|| median(&device)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Suite;

    #[test]
    fn a_seed_gives_one_order_of_all_cases_with_each_size_together() {
        let cases = iproduct!(Suite::Quick.series(), Suite::Quick.sizes().0)
            .map(|(series, size)| series.at(size))
            .collect_vec();
        let order = |seed| shuffled(&cases, &mut fastrand::Rng::with_seed(seed));
        for seed in 0..20 {
            assert_eq!(order(seed), order(seed));
            assert_ne!(order(seed), order(seed + 1));
            assert_eq!(order(seed).into_iter().sorted().collect_vec(), cases);
            assert!(order(seed).iter().map(|case| case.size).dedup().all_unique());
        }
    }
}
