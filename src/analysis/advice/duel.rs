//! Map against one other method, each with its best flag, whatever else is faster than both.

use itertools::{Itertools, izip};

use super::{
    contest::Contest,
    lead::{leads, ranges},
    ratio::Ratio,
};
use crate::{
    case::{Job, Method, Variant},
    units::Bytes,
};

#[derive(Clone, Debug)]
pub struct Duel {
    pub job: Job,
    pub variant: Variant,
    pub rival: Method,
    /// How many times as fast map is, where both have a figure.
    pub ratios: Vec<(Bytes, Option<Ratio>)>,
    pub stretches: Vec<Stretch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Map,
    Rival,
}

/// Sizes with one outcome.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub from: Bytes,
    pub to: Bytes,
    /// `None` is a tie.
    pub winner: Option<Side>,
    /// How many times as fast map is, at each size.
    pub factors: Vec<f64>,
}

impl Duel {
    /// The outcome at the measured size that is nearest.
    pub fn near(&self, size: Bytes) -> Option<Stretch> {
        let measured = self.ratios.iter().filter_map(|&(size, ratio)| Some((size, ratio?)));
        let (at, ratio) = size.nearest(measured, |&(size, _)| size)?;
        let winner = self.stretches.iter().find(|stretch| (stretch.from..=stretch.to).contains(&at))?.winner;
        Some(Stretch { from: at, to: at, winner, factors: vec![ratio.estimate] })
    }
}

impl Contest<'_> {
    /// `None` unless both methods have a figure at some size.
    pub fn duel(&self, rival: Method) -> Option<Duel> {
        let [map, other] = [Method::Map, rival].map(|method| self.best_of(|series| series.method == method));
        let ratios = map.iter().zip(&other).map(|(map, other)| Ratio::of([((*other)?.1, (*map)?.1)])).collect_vec();
        let outcomes =
            izip!(&ratios, leads(&map, &other), leads(&other, &map)).map(|(ratio, map_leads, other_leads)| {
                ratio.map(|_| (map_leads != other_leads).then_some(if map_leads { Side::Map } else { Side::Rival }))
            });
        let stretches = ranges(outcomes).filter_map(|(outcome, range)| {
            Some(Stretch {
                from: self.sizes[range.start],
                to: self.sizes[range.end - 1],
                winner: outcome?,
                factors: ratios[range].iter().flatten().map(|ratio| ratio.estimate).collect(),
            })
        });
        let stretches = stretches.collect_vec();
        let ratios = self.sizes.iter().copied().zip(ratios).collect();
        (!stretches.is_empty()).then_some(Duel { job: self.job, variant: self.variant, rival, ratios, stretches })
    }
}
