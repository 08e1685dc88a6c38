//! What property tests share.

use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use crate::{
    case::{Case, LARGEST_SIZE, Named, Series},
    units::Bytes,
};

/// The same inputs every time.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

pub fn one_of<T: Named + std::fmt::Debug + 'static>() -> impl Strategy<Value = T> {
    select(T::VARIANTS)
}

/// Round and odd sizes of every magnitude.
pub fn any_size() -> impl Strategy<Value = Bytes> {
    (1..2048_u64, 0..=30).prop_map(|(count, shift)| Bytes(count << shift).min(LARGEST_SIZE))
}

pub fn any_case() -> impl Strategy<Value = Case> {
    (one_of(), one_of(), one_of(), one_of(), any_size())
        .prop_map(|(job, method, flag, variant, size)| Series::new(job, method, flag, variant).at(size))
}

/// Close to the standard normal distribution.
pub fn normal(random: &mut fastrand::Rng) -> f64 {
    (0..12).map(|_| random.f64()).sum::<f64>() - 6.0
}
