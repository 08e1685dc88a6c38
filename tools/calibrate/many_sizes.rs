//! How long a comparison takes when its series have very many sizes.

use std::time::Instant;

use anyhow::Result;
use clbandwidth::{
    analysis::verdict::{Comparison, Evidence, Rules},
    case::{Suite, Timing, with_control},
    report::comparison::{self, Format},
    store::{Environment, Out, Row, Run},
    units::{Bytes, Seconds},
};
use itertools::{Itertools, iproduct};

pub fn describe() -> Result<String> {
    let times: Vec<_> =
        [1000, 4000].into_iter().map(|sizes| anyhow::Ok(format!("{} for {sizes}", time(sizes)?))).try_collect()?;
    Ok(format!("Judging and drawing a series whose upper half is slower takes {} sizes.", times.join(" and ")))
}

fn time(sizes: u64) -> Result<Seconds> {
    let (runs, folder) = ([invent("old", sizes, 1.0), invent("new", sizes, 2.0)], tempfile::tempdir()?);
    let start = Instant::now();
    let [old, new] = runs.each_ref().map(Evidence::of);
    let (old, new, rules) = ([&old], [&new], Rules::default());
    let comparison = Comparison::of(&old, &new, &rules);
    comparison::render(&comparison, Format::Text)?;
    comparison::publish(&Out(folder.path().into()), &comparison)?;
    Ok(start.elapsed().into())
}

fn invent(name: &str, sizes: u64, factor: f64) -> Run {
    let series = Suite::Quick.series()[0];
    let cases = with_control((1..=sizes).map(|step| series.at(Bytes::kib(step))));
    let mut random = fastrand::Rng::with_seed(factor.to_bits());
    let rows = iproduct!(1..=10, cases.iter().copied()).map(|(round, case)| {
        let is_slowed = case.series == series && case.size > Bytes::kib(sizes / 2);
        let seconds = Seconds(1e-4) * (1.0 + 0.2 * random.f64()) * if is_slowed { factor } else { 1.0 };
        Row { round, case, outcome: Ok(Timing { seconds, worst: seconds, cpu: seconds, ..Timing::default() }) }
    });
    let rows = rows.collect();
    Run { name: name.into(), folder: name.into(), environment: Environment { cases, ..Environment::default() }, rows }
}
