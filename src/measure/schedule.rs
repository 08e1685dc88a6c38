//! The order of a round's work, and how much of it each case gets.

use std::hash::Hash;

use itertools::Itertools;

use crate::{
    case::{Array, Case},
    protocol::Effort,
    units::{Bytes, Seconds},
};

/// Rounds differ far more than the transfers within one, so time is better spent on rounds than on repeats.
const ALONE: Effort = Effort { transfers: 3, fill: Seconds(1e-3), check: true };
/// Transfers in a row share their noise, so the sides of a pair take many short turns.
const SHORT_TURN: Effort = Effort { transfers: 1, fill: Seconds(0.2e-3), check: false };
/// Where the scheduler has put a driver's threads outlasts many turns in a row, and would count against one side. So
/// a pair's turns at a case are spread over this many passes through the round.
const PASSES: usize = 8;
/// Up to this size, a case has a turn in every pass. It is chosen so that
/// `ab` takes under three times as long as `run`.
const IN_EVERY_PASS: Bytes = Bytes::kib(768);

/// Above this size a worker has no room for all series' memory. Those that can share some then follow each other,
/// which saves its page faults.
const ALL_MEMORY_IS_KEPT: Bytes = Bytes::mib(32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    Alone,
    Paired,
}

/// Each side times the case once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    pub case: Case,
    /// How many more this case has in the round.
    pub remaining: usize,
}

impl Schedule {
    /// All turns of one round. The same `seed` gives the same order.
    pub fn round(self, cases: &[Case], seed: u64) -> Vec<Turn> {
        let mut random = fastrand::Rng::with_seed(seed);
        let passes = if self == Self::Alone { 1 } else { PASSES };
        let mut turns = Vec::new();
        for pass in 1..=passes {
            for case in shuffled(cases, &mut random) {
                let all = self.turns(case.size);
                let due_after = |pass: usize| pass * all / passes;
                if due_after(pass) > due_after(pass - 1) {
                    turns.push(Turn { case, remaining: all - due_after(pass) });
                }
            }
        }
        turns
    }

    /// A turn is about as noisy at any size, and its cost grows with the size. For a given time, the mean over several
    /// sizes has the least variance if each gets turns in proportion to 1 / sqrt(cost).
    pub fn turns(self, size: Bytes) -> usize {
        match self {
            Self::Alone => 1,
            Self::Paired => {
                let turns = PASSES as f64 * (IN_EVERY_PASS.0 as f64 / size.0 as f64).sqrt();
                (turns.round() as usize).clamp(1, PASSES)
            }
        }
    }

    /// A case's last turn in each round is checked byte for byte.
    pub fn effort(self, turn: Turn) -> Effort {
        Effort { check: turn.remaining == 0, ..if self == Self::Alone { ALONE } else { SHORT_TURN } }
    }
}

/// Shuffles the sizes, and the series within each size. Cases that compete, and their controls, are then measured close
/// together in time, and can share buffers.
fn shuffled(cases: &[Case], random: &mut fastrand::Rng) -> Vec<Case> {
    let mut cases = cases.iter().copied().sorted_by_key(|case| case.size).collect_vec();
    let mut sizes = cases.chunk_by_mut(|a, b| a.size == b.size).collect_vec();
    random.shuffle(&mut sizes);
    for cases in &mut sizes {
        random.shuffle(cases);
        if cases[0].size > ALL_MEMORY_IS_KEPT {
            let order = cases.iter().map(kind_of_memory).unique().collect_vec();
            cases.sort_by_key(|case| order.iter().position(|kind| *kind == kind_of_memory(case)));
        }
    }
    sizes.into_iter().flatten().map(|case| *case).collect()
}

fn kind_of_memory(Case { series, .. }: &Case) -> impl Copy + Eq + Hash + use<> {
    let options = series.variant.options();
    (series.flag, series.method.facts().needs, options.array == Array::Pinned, options.hinted, options.fresh)
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;
    use proptest::prelude::*;

    use super::*;
    use crate::{
        case::Suite,
        testing::{any_case, seeded},
    };

    #[test]
    fn a_seed_gives_one_order_of_all_cases_with_each_size_together() {
        let cases = iproduct!(Suite::Quick.series(), Suite::Quick.sizes().0)
            .map(|(series, size)| series.at(size))
            .collect_vec();
        let order = |seed| Schedule::Alone.round(&cases, seed).iter().map(|turn| turn.case).collect_vec();
        for seed in 0..20 {
            assert_eq!(order(seed), order(seed));
            assert_ne!(order(seed), order(seed + 1));
            assert_eq!(order(seed).into_iter().sorted().collect_vec(), cases);
            assert!(order(seed).iter().map(|case| case.size).dedup().all_unique());
        }
    }

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn each_case_of_a_pair_counts_down_to_one_checked_turn(
            cases in prop::collection::btree_set(any_case(), 1..20),
            seed: u64,
        ) {
            let cases = Vec::from_iter(cases);
            let round = Schedule::Paired.round(&cases, seed);
            for case in cases {
                let turns = round.iter().filter(|turn| turn.case == case).collect_vec();
                let countdown = (0..Schedule::Paired.turns(case.size)).rev();
                prop_assert!(turns.iter().map(|turn| turn.remaining).eq(countdown));
                let checked = turns.iter().positions(|&&turn| Schedule::Paired.effort(turn).check);
                prop_assert!(checked.eq([turns.len() - 1]));
            }
        }
    }
}
