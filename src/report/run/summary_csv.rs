//! `summary.csv`: a row for each case.

use anyhow::{Context, Result};

use crate::{
    analysis::summary::summarise,
    case::{Series, status},
    store::{Run, file},
    text::cell,
};

const HEADER: &str = "device,driver,job,method,flag,variant,bytes,status,rounds,seconds,\
    gb_per_s,gb_per_s_low,gb_per_s_high,cores,note,transfers,page_faults";

pub fn write_summary(run: &Run) -> Result<()> {
    let device = &run.environment.setup.device;
    let (name, driver) = (cell(&device.name), cell(&device.driver_name()));
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(HEADER.split(','))?;
    for (&case, result) in &summarise(&run.rows) {
        let Series { job, method, flag, variant } = case.series;
        let figure = result.as_ref().ok();
        let (low, high) = figure.and_then(|figure| figure.bandwidth_interval(case)).unzip();
        let note = match result {
            Err(problem) => cell(&problem.note),
            Ok(_) if !run.environment.finished => "incomplete run".into(),
            Ok(_) => String::new(),
        };
        writer.serialize((
            (&name, &driver, job, method, flag, variant, case.size, status(result)),
            figure.map_or(0, |figure| figure.rounds.len()),
            figure.map(|figure| figure.seconds),
            (figure.and_then(|figure| figure.bandwidth(case)), low, high),
            figure.map(|figure| two_decimals(figure.cores)),
            note,
            figure.and_then(|figure| figure.transfers),
            figure.and_then(|figure| figure.faults).map(two_decimals),
        ))?;
    }
    let path = run.folder.join("summary.csv");
    file::replace(&path, &writer.into_inner()?).with_context(|| format!("cannot write {}", path.display()))
}

fn two_decimals(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}
