//! Rounds: passes over the cases, each in its own order and in a fresh process.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use itertools::{Itertools, iproduct};
use statrs::statistics::{Data, Median, Statistics};

use super::{Session, clocks, devices::Target, progress::Progress};
use crate::{
    case::{Case, Timing},
    protocol::{Effort, Samples},
    store::{Row, Run, Writer},
    units::Seconds,
};

/// Rounds differ far more than the transfers within one, so time is better spent on rounds than on repeats.
const ALONE: Effort = Effort { transfers: 3, fill: Seconds(1e-3), check: true };
/// One side's turn at a case, in one pass. The last is checked.
const TURN: Effort = Effort { transfers: 2, fill: Seconds(0.5e-3), check: false };
/// Of a pair, in each round. Where the scheduler has put a driver's threads outlasts many turns in a row, and would count
/// against one side, so a case's turns are spread over the round.
const PASSES: usize = 8;

/// A device, and the run that its figures go to.
pub struct Side {
    pub target: Target,
    pub writer: Writer,
}

/// Measures what the run still lacks of its plan. Two sides, with the same plan, are measured turn by turn.
pub fn complete<const SIDES: usize>(mut sides: [Side; SIDES]) -> Result<[Run; SIDES]> {
    const { assert!(SIDES == 1 || SIDES == 2) };
    let run = sides[0].writer.run();
    let (cases, rounds, seed) = (run.environment.cases.clone(), run.environment.rounds, run.environment.seed);
    let done: HashSet<_> = run.rows.iter().map(|row| (row.round, row.case)).collect();
    let to_do =
        |round: u32, cases: &[Case]| cases.iter().copied().filter(|&case| !done.contains(&(round, case))).collect_vec();
    let (passes, effort) = if SIDES == 1 { (1, ALONE) } else { (PASSES, TURN) };
    let progress = Progress::new(iproduct!(1..=rounds, 1..=passes).flat_map(|(round, _)| to_do(round, &cases)), rounds);
    let (mut sessions, mut writers): (Vec<_>, Vec<_>) =
        sides.iter_mut().map(|Side { target, writer }| (Session::new(target, &writer.run().rows), writer)).unzip();

    for round in 1..=rounds {
        let mut random = fastrand::Rng::with_seed(u64::from(seed) << 32 | u64::from(round));
        // The turns so far, of each side's cases that have no row yet.
        let mut open: HashMap<_, _> = iproduct!(0..SIDES, to_do(round, &cases)).map(|key| (key, Vec::new())).collect();
        if open.is_empty() {
            continue;
        }
        for pass in 1..=passes {
            let is_last = pass == passes;
            for case in to_do(round, &shuffled(&cases, &mut random)) {
                // Going first costs both sides the same.
                for side in (0..SIDES).map(|turn| (turn + pass + round as usize) % SIDES) {
                    let Some(mut turns) = open.remove(&(side, case)) else { continue };
                    let reply = sessions[side].time(case, Effort { check: is_last, ..effort })?;
                    match reply.map(|samples| turns.push(timing(samples))) {
                        Ok(()) if !is_last => drop(open.insert((side, case), turns)),
                        reply => writers[side].append(Row { round, case, outcome: reply.map(|()| pooled(&turns)) })?,
                    }
                }
                progress.case_done(round, case);
            }
        }
        for (session, writer) in sessions.iter_mut().zip(&mut writers) {
            let readings = session.end_worker();
            writer.update(|environment| readings.iter().for_each(|now| clocks::record(environment, now)))?;
        }
        progress.round_done(round);
    }
    writers.iter_mut().try_for_each(|writer| writer.update(|environment| environment.finished = true))?;
    drop(sessions);
    Ok(sides.map(|side| side.writer.into_run()))
}

/// Shuffles the sizes, and the series within each size. Cases that compete, and their control, are then measured close
/// together in time, and can share buffers.
fn shuffled(cases: &[Case], random: &mut fastrand::Rng) -> Vec<Case> {
    let mut cases = cases.iter().copied().sorted_by_key(|case| case.size).collect_vec();
    let mut sizes = cases.chunk_by_mut(|a, b| a.size == b.size).collect_vec();
    random.shuffle(&mut sizes);
    sizes.iter_mut().for_each(|size| random.shuffle(size));
    sizes.into_iter().flatten().map(|case| *case).collect()
}

pub fn timing(Samples { wall, cpu, faults, device, backing }: Samples) -> Timing {
    let median = |times: &[Seconds]| Seconds(Data::new(times.iter().map(|time| time.0).collect_vec()).median());
    let seconds = median(&wall);
    Timing {
        seconds,
        worst: Seconds(wall.iter().map(|time| time.0).fold(0.0, f64::max)),
        cpu: median(&cpu),
        device: (device.len() == wall.len()).then(|| median(&device)),
        faults: Some(faults),
        transfers: Some(wall.len() as u32),
        backing,
    }
}

/// Geometric means. Turns often fall into a fast kind and a slow kind, and a median would jump between the two.
fn pooled(turns: &[Timing]) -> Timing {
    // Without logarithms, a single turn keeps its digits.
    let mean =
        |times: Vec<Seconds>| Seconds(times.iter().map(|time| time.0).product::<f64>().powf(1.0 / times.len() as f64));
    let transfers: Option<u32> = turns.iter().map(|turn| turn.transfers).sum();
    let all_faults: Option<f64> = turns.iter().map(|turn| Some(turn.faults? * f64::from(turn.transfers?))).sum();
    let seconds = mean(turns.iter().map(|turn| turn.seconds).collect());
    Timing {
        seconds,
        worst: Seconds(turns.iter().map(|turn| turn.worst.0).fold(0.0, f64::max)),
        cpu: seconds * turns.iter().map(|turn| turn.cpu.0 / turn.seconds.0).mean(),
        device: turns.iter().map(|turn| turn.device).collect::<Option<_>>().map(mean),
        faults: all_faults.zip(transfers).map(|(faults, transfers)| faults / f64::from(transfers)),
        transfers,
        backing: turns.iter().find_map(|turn| turn.backing),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Suite;

    #[test]
    fn turns_pool_into_their_geometric_mean_and_a_single_one_stays_as_it_is() {
        let turn = |time: f64, device: Option<f64>| Timing {
            seconds: Seconds(time),
            worst: Seconds(3.0 * time),
            cpu: Seconds(2.0 * time),
            device: device.map(Seconds),
            ..Timing::default()
        };
        let both = Timing { worst: Seconds(24.0), ..turn(4.0, Some(2.0)) };
        assert_eq!(pooled(&[turn(2.0, Some(1.0)), turn(8.0, Some(4.0))]), both);
        assert_eq!(pooled(&[turn(2.0, Some(1.0)), turn(8.0, None)]).device, None);
        assert_eq!(pooled(&[turn(2.1437e-5, None)]), turn(2.1437e-5, None));
    }

    #[test]
    fn page_faults_pool_by_transfer() {
        let turn = |faults, transfers| Timing { faults: Some(faults), transfers: Some(transfers), ..Timing::default() };
        let both = pooled(&[turn(8.0, 1), turn(0.0, 3)]);
        assert_eq!((both.faults, both.transfers), (Some(2.0), Some(4)));
    }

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
