//! Criterion as one more client of the worker.

use std::{
    panic::{self, AssertUnwindSafe},
    time::Duration,
};

use anyhow::Result;
use clbandwidth::{
    case::{Case, Problem},
    measure::{Session, devices::Target},
    protocol::Reply,
    text::remark,
};
use criterion::{Bencher, BenchmarkId, Criterion, SamplingMode, Throughput};

use crate::{
    arguments::Arguments,
    transfers::{SAMPLES, Transfers},
};

/// Criterion's defaults would take three hours over a thousand cases.
pub fn criterion(arguments: &Arguments) -> Criterion {
    let criterion = Criterion::default()
        .sample_size(SAMPLES as usize)
        .nresamples(1001)
        .warm_up_time(Duration::from_millis(2))
        .without_plots()
        .configure_from_args();
    if arguments.names_a_baseline() || arguments.has("--discard-baseline") {
        return criterion;
    }
    // Otherwise it compares with its last pass, and announces regressions that are only noise. This must come after
    // the arguments, where `--save-baseline` has a default.
    criterion.retain_baseline("never-saved".into(), false)
}

pub fn list(criterion: &mut Criterion, cases: &[Case]) {
    cases.iter().for_each(|&case| register(criterion, case, None, |_| {}));
}

/// Gives the cases in which the driver misbehaved.
pub fn run(
    criterion: &mut Criterion,
    target: &Target,
    cases: &[Case],
    arguments: &Arguments,
) -> Result<Vec<(Case, Problem)>> {
    let mut session = Session::new(target, &[]);
    let mut findings = Vec::new();
    for &case in cases {
        if let Err(problem) = sample(criterion, &mut session, case, arguments)? {
            remark(format!("{case}: {problem}"));
            findings.extend(problem.kind.is_finding().then_some((case, problem)));
        }
    }
    criterion.final_summary();
    Ok(findings)
}

fn sample(criterion: &mut Criterion, session: &mut Session, case: Case, arguments: &Arguments) -> Result<Reply<()>> {
    let mut transfers = match Transfers::new(session, case)? {
        Ok(transfers) => transfers,
        Err(problem) => return Ok(Err(problem)),
    };
    // Criterion warns unless there is time for more than one iteration in each sample. On a busy machine, a
    // request of microseconds can take a millisecond while it warms up.
    let enough = (transfers.one_request * 2).max(Duration::from_micros(1500)) * SAMPLES;

    // Criterion has no way to fail a benchmark, so a failure unwinds out of it and leaves no figure.
    let mut failure = None;
    let unwound = panic::catch_unwind(AssertUnwindSafe(|| {
        register(criterion, case, (!arguments.has("--measurement-time")).then_some(enough), |bencher| {
            bencher.iter_custom(|count| match transfers.take(count) {
                Ok(Ok(total)) => total.into(),
                failed => {
                    failure = Some(failed);
                    panic::resume_unwind(Box::new(()))
                }
            });
        });
    }));
    match (failure, unwound) {
        (Some(failed), _) => Ok(failed?.map(drop)),
        (None, Err(criterions_own)) => panic::resume_unwind(criterions_own),
        (None, Ok(())) => Ok(Ok(())),
    }
}

fn register(
    criterion: &mut Criterion,
    case: Case,
    measurement_time: Option<Duration>,
    routine: impl FnMut(&mut Bencher),
) {
    let mut group = criterion.benchmark_group(case.series.to_string());
    group.sampling_mode(SamplingMode::Flat);
    if let Some(payload) = case.payload() {
        group.throughput(Throughput::BytesDecimal(payload.0));
    }
    if let Some(time) = measurement_time {
        group.measurement_time(time);
    }
    group.bench_function(BenchmarkId::from_parameter(case.size_id()), routine);
}
