//! The speed of map over that of one other method, for a plot. It decides nothing: the contest does.

use itertools::Itertools;

use super::{contest::Contest, ratio::Ratio, rivals::is_pinned};
use crate::{
    case::{Job, Method, Series, Variant},
    units::Bytes,
};

#[derive(Clone, Debug)]
pub struct Duel {
    pub job: Job,
    pub variant: Variant,
    pub rival: Method,
    /// How many times as fast map is, where both have a figure.
    pub ratios: Vec<(Bytes, Option<Ratio>)>,
    /// Each size at which the advice changes, and what it changes to.
    pub changes: Vec<(Bytes, Series)>,
}

impl Contest<'_> {
    /// A method has the advised flag where it is advised, and elsewhere its best. `None` unless both methods have a
    /// figure at some size.
    pub fn duel(&self, rival: Method) -> Option<Duel> {
        let [map, other] = [Method::Map, rival].map(|method| {
            let belongs = |series: &Series| series.method == method && !is_pinned(*series);
            let figures = self.sizes.iter().zip(self.best_of(belongs)).map(|(&size, best)| {
                let series = Some(self.choice_at(size).series).filter(belongs).or(best.map(|(series, _)| series))?;
                self.figure(series.at(size))
            });
            figures.collect_vec()
        });
        let ratios = other.into_iter().zip(map).map(|(other, map)| Ratio::of(other.zip(map)));
        let ratios = self.sizes.iter().copied().zip(ratios).collect_vec();
        let changes = self.choices()[1..].iter().map(|choice| (choice.from, choice.series)).collect();
        let has_a_ratio = ratios.iter().any(|(_, ratio)| ratio.is_some());
        has_a_ratio.then_some(Duel { job: self.job, variant: self.variant, rival, ratios, changes })
    }
}
