//! From a contest to its choices.

use std::{iter, ops::Range};

use itertools::Itertools;
use statrs::statistics::Statistics;

use super::{
    choice::{Choice, Outcome, Rival},
    contest::Contest,
    lead::{leads, ranges},
    ratio::{Ratio, WORTHWHILE},
    rivals::complexity,
};
use crate::{case::Series, units::Bytes};

/// Ties do not add up: a way that is shown to be this much slower than any other gains nothing by being simple.
const FAR_BEHIND: f64 = 1.10;
/// Two ways are tied only if the rounds rule out a difference of this much.
const WIDEST_TIE: f64 = 1.15;

/// Indices of a contest's sizes.
type Span = Range<usize>;

impl Contest<'_> {
    /// What to use, by rising size.
    pub fn choices(&self) -> &[Choice] {
        self.choices.get_or_init(|| self.choose())
    }

    /// Below and above the measured sizes, the choice at the nearer end.
    pub fn choice_at(&self, size: Bytes) -> &Choice {
        let choices = self.choices();
        &choices[choices.partition_point(|choice| choice.from <= size).saturating_sub(1)]
    }

    fn choose(&self) -> Vec<Choice> {
        let winners = ranges(self.winners().into_iter()).collect_vec();
        let crossovers = winners.iter().tuple_windows().map(|((before, _), (after, span))| {
            self.crossover(*before, *after, self.sizes[span.start - 1], self.sizes[span.start])
        });
        let end = self.sizes[self.sizes.len() - 1] + Bytes(1);
        let bounds = iter::once(self.sizes[0]).chain(crossovers).chain([end]).tuple_windows();
        let choices = winners.iter().zip(bounds).map(|((series, span), (from, next))| {
            let cases = || self.sizes[span.clone()].iter().map(|&size| series.at(size));
            Choice {
                series: *series,
                from,
                to: next - Bytes(1),
                speedups: cases().filter_map(|case| self.speedup(case)).collect(),
                cores: cases().filter_map(|case| self.figure(case)).map(|figure| figure.cores).mean(),
                rivals: self.rivals.iter().filter_map(|&rival| self.against(*series, rival, span)).collect(),
            }
        });
        choices.collect()
    }

    /// For each size. A rival can take a range by beating its holder, and yet be tied there with a third that is
    /// simpler. So each range is then given to the simplest that its winner does not beat, until none changes.
    fn winners(&self) -> Vec<Series> {
        let mut winners = self.best_of(|_| true).into_iter().flatten().map(|(series, _)| series).collect_vec();
        loop {
            let simpler = ranges(winners.iter().copied())
                .flat_map(|(series, span)| iter::repeat_n(self.simplest_equal_of(series, &span), span.len()))
                .collect_vec();
            if simpler == winners {
                return winners;
            }
            winners = simpler;
        }
    }

    fn simplest_equal_of(&self, series: Series, span: &Span) -> Series {
        let mut simpler = self.rivals.iter().copied().take_while(|&rival| rival != series);
        let is_equal = |&rival: &Series| {
            self.ratio(rival, series, span).is_some()
                && !self.beats(series, rival, span)
                && !self.is_far_behind(rival, span)
                && !self.is_no_better_than_one_far_behind(rival, span)
        };
        simpler.find(is_equal).unwrap_or(series)
    }

    fn against(&self, chosen: Series, series: Series, span: &Span) -> Option<Rival> {
        let ratio = self.ratio(series, chosen, span).filter(|_| series != chosen)?;
        let (low, high) = ratio.interval();
        // A simpler way that is not chosen has lost to the choice, or to a third.
        let outcome = if complexity(series) < complexity(chosen) || self.beats(chosen, series, span) {
            Outcome::Slower
        } else if low > WIDEST_TIE.recip() && high < WIDEST_TIE {
            Outcome::Tied
        } else {
            Outcome::TooNoisy
        };
        Some(Rival { series, factor: ratio.estimate, outcome })
    }

    /// The time of `over` by that of `under`. `None` unless both have a figure at each size.
    fn ratio(&self, over: Series, under: Series, span: &Span) -> Option<Ratio> {
        let pair = |&size: &Bytes| self.figure(over.at(size)).zip(self.figure(under.at(size)));
        Ratio::of(self.sizes[span.clone()].iter().map(pair).collect::<Option<Vec<_>>>()?)
    }

    /// Whether `series` is shown to be faster over the whole span, or over a part of it.
    fn beats(&self, series: Series, rival: Series, span: &Span) -> bool {
        self.ratio(rival, series, span).is_some_and(Ratio::is_clear)
            || leads(&self.path(series, span.clone()), &self.path(rival, span.clone())).contains(&true)
    }

    fn is_far_behind(&self, series: Series, span: &Span) -> bool {
        let mut ratios = self.rivals.iter().filter_map(|&rival| self.ratio(series, rival, span));
        ratios.any(|ratio| ratio.estimate > FAR_BEHIND && ratio.is_clear())
    }

    /// Such a way is only the slow one again, with luckier rounds.
    fn is_no_better_than_one_far_behind(&self, series: Series, span: &Span) -> bool {
        let mut simpler = self.rivals.iter().copied().take_while(|&rival| rival != series);
        simpler.any(|rival| self.is_far_behind(rival, span) && !self.beats(series, rival, span))
    }

    /// The first size for `after`, above `low` and at most `high`: where the straight lines through the two series'
    /// times put the less simple one just enough ahead.
    fn crossover(&self, before: Series, after: Series, low: Bytes, high: Bytes) -> Bytes {
        let handicap = if complexity(after) > complexity(before) { WORTHWHILE } else { WORTHWHILE.recip() };
        let time = |series: Series, size| self.figure(series.at(size)).map(|figure| figure.seconds.0);
        let lead = |size| Some(time(before, size)? - handicap * time(after, size)?);
        let size = match (lead(low), lead(high)) {
            (Some(at_low), Some(at_high)) if at_low < 0.0 && at_high > 0.0 => {
                low.0 as f64 + (high - low).0 as f64 * at_low / (at_low - at_high)
            }
            // One of the two has no figure on the other side, so the other is used up to the last moment.
            (None, Some(_)) => return high,
            (Some(_), None) => return low + Bytes(1),
            _ => (low.0 as f64 * high.0 as f64).sqrt(),
        };
        // An estimate deserves no more than four binary digits.
        let step: u64 = 1 << ((size as u64).max(8).ilog2() - 3);
        Bytes((size / step as f64).ceil() as u64 * step).clamp(low + Bytes(1), high)
    }
}
