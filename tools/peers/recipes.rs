//! Each program that `advise --code` can print, against the figure that we give for its series.

use std::{collections::BTreeMap, fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use clbandwidth::{
    analysis::advice::can_be_advised,
    case::{Case, Job, Suite},
    measure::{self, Session, devices::Target, rounds},
    protocol::Effort,
    report::recipe::{Program, Transfer, Way},
    setup::Tuning,
    units::{Bytes, Seconds},
};
use itertools::{Itertools, iproduct};
use statrs::statistics::Statistics;

/// One where the calls take the time, and one where the bytes do.
const SIZES: [Bytes; 2] = [Bytes::kib(64), Bytes::mib(4)];
const TRANSFERS: u64 = 51;

pub fn contest(target: &Target, rounds: u32) -> Result<()> {
    let mut series = Suite::Full.series();
    series.retain(|&series| series.job.is_one_way() && can_be_advised(series));
    series.retain(|series| series.method.facts().needs.is_none_or(|feature| feature.is_in(&target.device)));
    let (folder, tuning) = (tempfile::tempdir()?, measure::describe(target)?.tuning);
    let mut programs = Vec::new();
    for (index, (series, size)) in iproduct!(&series, SIZES).enumerate() {
        let path = folder.path().join(index.to_string());
        build(series.at(size), tuning, &path)?;
        programs.push((series.at(size), path));
    }

    let mut speeds = BTreeMap::<Case, Vec<f64>>::new();
    for _ in 0..rounds {
        let mut session = Session::new(target, &[]);
        fastrand::shuffle(&mut programs);
        for (case, program) in &programs {
            let recipe = run(program, &target.device.name).with_context(|| format!("the recipe for {case}"))?;
            let effort = Effort { transfers: TRANSFERS, fill: Seconds(0.0), check: true };
            let ours = rounds::timing(session.time(*case, effort)?.with_context(|| case.to_string())?).seconds;
            speeds.entry(*case).or_default().push(ours.0 / recipe.0);
        }
    }

    println!("\nSpeed of each recipe over our figure:\n\n| series | {} |", SIZES.iter().join(" | "));
    println!("|{}", "---|".repeat(SIZES.len() + 1));
    for series in series {
        let cells = SIZES.map(|size| format!("{:.2}", (&speeds[&series.at(size)]).geometric_mean()));
        println!("| {series} | {} |", cells.join(" | "));
    }
    let means =
        SIZES.map(|size| speeds.iter().filter(|(case, _)| case.size == size).flat_map(|(_, s)| s).geometric_mean());
    println!("| mean | {} |", means.map(|mean| format!("{mean:.2}")).join(" | "));
    Ok(())
}

fn build(case: Case, tuning: Tuning, program: &Path) -> Result<()> {
    let way = Way::of(case.series).with_context(|| format!("{} has no recipe", case.series))?;
    let transfer = |job| (job == case.series.job).then(|| Transfer { way, sizes: vec![case.size] });
    let text =
        Program { upload: transfer(Job::Upload), download: transfer(Job::Download), pace: None, tuning }.text()?;
    let source = program.with_extension("c");
    fs::write(&source, text)?;
    let status =
        Command::new("cc").args(["-O2", "-pthread"]).arg(&source).args(["-lOpenCL", "-o"]).arg(program).status();
    ensure!(status.context("cannot start cc")?.success(), "cannot build the recipe for {case}");
    Ok(())
}

/// The median that it prints.
fn run(program: &Path, device: &str) -> Result<Seconds> {
    let output = Command::new(program).args([device, &TRANSFERS.to_string()]).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8_lossy(&output.stdout);
    let figure = text.lines().find_map(|line| line.strip_suffix(" ms")?.rsplit(' ').next());
    Ok(Seconds(figure.context("it printed no time")?.parse::<f64>()? / 1e3))
}
