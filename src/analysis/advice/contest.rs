//! The series of one job and variant, and which of them to use at each size.

use std::{collections::BTreeSet, ops::Range};

use itertools::Itertools;
use statrs::statistics::Statistics;

use super::{
    lead::{Path, leads, ranges},
    ratio::Ratio,
};
use crate::{
    analysis::summary::{Figure, Summary, figure, figures_of, measured_series},
    case::{Case, Flag, Job, Method, ProblemKind, Series, Variant},
    units::{Bytes, Seconds},
};

#[derive(Clone, Debug)]
pub struct Contest<'a> {
    pub job: Job,
    pub variant: Variant,
    /// Simplest first.
    pub rivals: Vec<Series>,
    /// Those at which some rival has a figure. Never empty.
    pub sizes: Vec<Bytes>,
    summary: &'a Summary,
}

/// What to use over a range of measured sizes, both ends included.
#[derive(Clone, Debug)]
pub struct Choice {
    pub series: Series,
    pub from: Bytes,
    pub to: Bytes,
    /// Over [`Contest::baseline`], at each size where that has a figure.
    pub speedups: Vec<f64>,
    pub cores: f64,
    /// The rivals that it is not shown to beat anywhere in the range.
    pub tied_with: Vec<Series>,
}

/// The answer for any one size.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// Narrowed to that size.
    pub choice: Choice,
    pub seconds: Seconds,
    /// The measured sizes that it rests on: the size itself, its two neighbours, or the nearer end twice.
    pub basis: (Bytes, Bytes),
}

impl<'a> Contest<'a> {
    /// A method and flag that gave wrong data enters no contest of that job, whatever the size or variant.
    pub fn all(summary: &'a Summary) -> Vec<Self> {
        let way = |series: Series| (series.job, series.method, series.flag);
        let wrong = summary.iter().filter(|(_, result)| matches!(result, Err(p) if p.kind == ProblemKind::WrongData));
        let wrong: BTreeSet<_> = wrong.map(|(case, _)| way(case.series)).collect();
        let series = measured_series(summary).into_iter().filter(|&s| competes(s) && !wrong.contains(&way(s)));
        let groups = series.into_group_map_by(|series| (series.job, series.variant)).into_iter().sorted();
        groups
            .map(|((job, variant), rivals)| {
                let sizes = rivals.iter().flat_map(|&series| figures_of(summary, series)).map(|(size, _)| size);
                Self { job, variant, sizes: sizes.sorted().dedup().collect(), rivals, summary }
            })
            .collect()
    }

    /// This contest, with the rivals of another one of its job entering last.
    pub fn opened_to(&self, other: &Self) -> Self {
        Self { rivals: [&self.rivals[..], &other.rivals].concat(), ..self.clone() }
    }

    /// Whether its clock covers all that a program pays for. A cheap hand-over can leave a kernel to pay.
    pub fn includes_full_kernel(&self) -> bool {
        matches!(self.variant, Variant::EndToEnd | Variant::InPlace)
    }

    /// What a program does when nobody has thought about it.
    pub fn baseline(&self) -> Series {
        let method =
            if matches!(self.job, Job::OnDevice | Job::CrossDevice) { Method::Copy } else { Method::ReadWrite };
        Series::new(self.job, method, Flag::None, self.variant)
    }

    pub fn figure(&self, case: Case) -> Option<&'a Figure> {
        figure(self.summary, case)
    }

    pub fn speedup(&self, case: Case) -> Option<f64> {
        Some(Ratio::of([(self.figure(self.baseline().at(case.size))?, self.figure(case)?)])?.estimate)
    }

    pub fn choices(&self) -> Vec<Choice> {
        let best = self.best_of(|_| true);
        let used = best.iter().map(|used| used.map(|(series, _)| series));
        ranges(used).filter_map(|(series, range)| Some(self.choice(series?, range))).collect()
    }

    /// The choice at the nearest measured size, with its time drawn through the neighbouring sizes.
    pub fn estimate(&self, size: Bytes) -> Option<Estimate> {
        let nearest = *size.nearest(&self.sizes, |&&size| size)?;
        let choice = self.choices().into_iter().find(|choice| (choice.from..=choice.to).contains(&nearest))?;
        let (seconds, basis) = self.time_at(choice.series.at(size))?;
        let cores = self.figure(choice.series.at(nearest))?.cores;
        let baseline = self.time_at(self.baseline().at(size)).filter(|(_, other)| *other == basis);
        let speedups = baseline.map(|(time, _)| time.0 / seconds.0).into_iter().collect();
        Some(Estimate { choice: Choice { from: size, to: size, speedups, cores, ..choice }, seconds, basis })
    }

    /// Each rival in turn, simplest first, takes the sizes at which it is shown to beat the best so far.
    pub(super) fn best_of(&self, admitted: impl Fn(&Series) -> bool) -> Path<'a> {
        let all = 0..self.sizes.len();
        self.rivals.iter().copied().filter(admitted).fold(vec![None; all.len()], |holder, series| {
            let challenger = self.path(series, all.clone());
            let leads = leads(&challenger, &holder);
            all.clone().map(|at| if leads[at] { challenger[at] } else { holder[at].or(challenger[at]) }).collect()
        })
    }

    fn path(&self, series: Series, range: Range<usize>) -> Path<'a> {
        self.sizes[range].iter().map(|&size| Some((series, self.figure(series.at(size))?))).collect()
    }

    fn choice(&self, series: Series, range: Range<usize>) -> Choice {
        let sizes = &self.sizes[range.clone()];
        let chosen = self.path(series, range.clone());
        let ties = |&rival: &Series| {
            let path = self.path(rival, range.clone());
            let pairs: Option<Vec<_>> = path.iter().zip(&chosen).map(|(a, b)| Some(((*a)?.1, (*b)?.1))).collect();
            pairs.and_then(Ratio::of).is_some_and(|ratio| !ratio.is_clear()) && !leads(&chosen, &path).contains(&true)
        };
        Choice {
            series,
            from: sizes[0],
            to: sizes[sizes.len() - 1],
            speedups: sizes.iter().filter_map(|&size| self.speedup(series.at(size))).collect(),
            cores: chosen.iter().flatten().map(|(_, figure)| figure.cores).mean(),
            tied_with: self.rivals.iter().copied().filter(|&rival| rival != series).filter(ties).collect(),
        }
    }

    /// Below the smallest size the fixed cost rules, and above the largest the bandwidth.
    fn time_at(&self, Case { series, size }: Case) -> Option<(Seconds, (Bytes, Bytes))> {
        let times = || figures_of(self.summary, series).map(|(size, figure)| (size, figure.seconds));
        match (times().rfind(|(at, _)| *at <= size), times().find(|(at, _)| *at >= size)) {
            (Some((below, low)), Some((above, high))) if below < above => {
                Some((low + (high - low) * ((size - below).0 as f64 / (above - below).0 as f64), (below, above)))
            }
            (Some((below, time)), _) => Some((time * (size.0 as f64 / below.0 as f64), (below, below))),
            (None, above) => above.map(|(above, time)| (time, (above, above))),
        }
    }
}

impl Estimate {
    pub fn is_extrapolated(&self) -> bool {
        !(self.basis.0..=self.basis.1).contains(&self.choice.from)
    }
}

impl Choice {
    /// The geometric mean over the range.
    pub fn speedup(&self) -> Option<f64> {
        (!self.speedups.is_empty()).then(|| (&self.speedups).geometric_mean())
    }
}

/// Images, rectangles and fills do other work than moving a buffer, so none can stand in for another method.
fn competes(series: Series) -> bool {
    use Method::{Fill, ImageCopy, ImageMap, ImageReadWrite, Rect};
    !matches!(series.job, Job::Host | Job::MapCall)
        && !matches!(series.method, Fill | Rect | ImageReadWrite | ImageMap | ImageCopy)
}
