//! Rounds: passes over the cases, each in its own order and in a fresh process.

use std::{
    collections::{HashMap, HashSet},
    iter,
};

use anyhow::Result;
use itertools::{Itertools, iproduct};
use statrs::statistics::{Data, Median, Statistics};

use super::{
    Session, clocks,
    devices::Target,
    progress::Progress,
    schedule::{Schedule, Turn},
};
use crate::{
    case::Timing,
    protocol::Samples,
    store::{Row, Run, Writer},
    units::Seconds,
};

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
    let to_do = |round: u32| cases.iter().copied().filter(|&case| !done.contains(&(round, case))).collect_vec();
    let schedule = if SIDES == 1 { Schedule::Alone } else { Schedule::Paired };
    let all_turns = (1..=rounds).flat_map(to_do).flat_map(|case| iter::repeat_n(case, schedule.turns(case.size)));
    let progress = Progress::new(all_turns, rounds);
    let (mut sessions, mut writers): (Vec<_>, Vec<_>) =
        sides.iter_mut().map(|Side { target, writer }| (Session::new(target, &writer.run().rows), writer)).unzip();

    for round in 1..=rounds {
        // The timings so far, of each side's cases that have no row yet.
        let mut open: HashMap<_, _> = iproduct!(0..SIDES, to_do(round)).map(|key| (key, Vec::new())).collect();
        if open.is_empty() {
            continue;
        }
        let turns = schedule.round(&cases, u64::from(seed) << 32 | u64::from(round));
        for turn @ Turn { case, remaining } in turns.into_iter().filter(|turn| !done.contains(&(round, turn.case))) {
            // The sides take turns at going first.
            for side in (0..SIDES).map(|place| (place + remaining + round as usize) % SIDES) {
                let Some(mut timings) = open.remove(&(side, case)) else { continue };
                let reply = sessions[side].time(case, schedule.effort(turn))?;
                match reply.map(|samples| timings.push(timing(samples))) {
                    Ok(()) if remaining > 0 => drop(open.insert((side, case), timings)),
                    reply => writers[side].append(Row { round, case, outcome: reply.map(|()| pooled(&timings)) })?,
                }
            }
            progress.case_done(round, case);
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

/// A time is the geometric mean of the turns without their slowest quarter. Turns often fall into a fast kind and a
/// slow kind, and a median would jump between the two; interruptions only ever add time.
fn pooled(turns: &[Timing]) -> Timing {
    let mean = |times: Vec<Seconds>| {
        let count = times.len() - times.len() / 4;
        let fastest = times.iter().map(|time| time.0).k_smallest_by(count, f64::total_cmp);
        // Without logarithms, a single turn keeps its digits.
        Seconds(fastest.product::<f64>().powf(1.0 / count as f64))
    };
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
    fn the_slowest_quarter_of_the_turns_counts_only_as_the_worst() {
        let turn = |time| Timing { seconds: Seconds(time), worst: Seconds(time), ..Timing::default() };
        let all = pooled(&[2.0, 90.0, 2.0, 2.0].map(turn));
        assert!((all.seconds.0 - 2.0).abs() < 1e-9 && all.worst == Seconds(90.0), "{all:?}");
    }
}
