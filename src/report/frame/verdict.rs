//! The verdict of `frame --baseline`, in the words and formats of `compare`.

use itertools::Itertools;
use serde_json::{Value, json};

use super::words;
use crate::{
    analysis::{
        frame::baseline::{Comparison, Measure, Test},
        verdict::{Direction, FEWEST_ROUNDS, Verdict},
    },
    report::comparison::{self, Section, Wording},
};

pub fn wording(comparison: &Comparison) -> Wording {
    let verdict = comparison.verdict();
    let [old, new] = [comparison.old, comparison.new].map(|run| &run.environment);
    let runs = vec![format!("old: {}", comparison.old.name), format!("new: {}", comparison.new.name)];
    let warnings = old.warnings.iter().chain(&new.warnings).unique().cloned().collect();
    let changes = |counts: fn(&Test) -> bool| comparison.tests.iter().filter(|test| counts(test)).map(change).collect();
    let faults = faults(comparison);
    let sections = [
        Section::quoting("Runs", runs),
        Section::quoting("What differs", old.setup.differences(&new.setup)),
        Section::quoting("Warnings", warnings),
        Section::quoting("Failed", faults.iter().map(|fault| fault.message.clone()).collect()).deciding(true),
        Section::of_figures("Worse", changes(|test| test.is_regression())).deciding(true),
        Section::of_figures("Accepted", changes(|test| test.went(Direction::Slower) && test.is_accepted)),
        Section::of_figures("Better", changes(|test| test.went(Direction::Faster))),
    ];
    let tests = comparison.tests.iter().map(|test| comparison::Test {
        name: test.id(),
        verdict: test
            .judged
            .as_ref()
            .map(|_| if test.is_regression() { Verdict::Regression } else { Verdict::NoRegression }),
        message: change(test),
    });
    Wording {
        verdict,
        title: comparison::title(verdict),
        conclusion: conclusion(comparison),
        sections: sections.into_iter().filter(|section| !section.lines.is_empty()).collect(),
        tests: tests.chain(faults).collect(),
    }
}

fn faults(comparison: &Comparison) -> Vec<comparison::Test> {
    let findings = comparison.findings.iter().map(|&finding| (finding.0, words::problem(finding)));
    let lost = comparison.lost.iter().map(|&design| (design, format!("{}: has no figures now", words::name(design))));
    let faults = findings.chain(lost).unique_by(|&(design, _)| design);
    let test =
        |(design, message)| comparison::Test { name: format!("{design}"), verdict: Some(Verdict::Regression), message };
    faults.map(test).collect()
}

fn change(test: &Test) -> String {
    let Test { old, new, .. } = test;
    let figures = match test.measure {
        Measure::P50 => format!("p50 from {} to {}", old.p50, new.p50),
        Measure::Slowest => "the slowest frame of a spell".into(),
        Measure::Late => format!("late frames from {}/{} to {}/{}", old.late, old.frames(), new.late, new.frames()),
        Measure::Cpu => format!("CPU time from {} to {}", old.cpu, new.cpu),
        Measure::TimePerFrame => "the time for each frame".into(),
    };
    let size = test.judged.as_ref().map_or("not judged".into(), |judged| format!("{:+.0}%", judged.percent.0));
    format!("{}: {figures}, {size} ({})", words::name(old.design), test.id())
}

fn conclusion(comparison: &Comparison) -> String {
    let detectable = comparison.speeds().map(|test| Some(test.judged.as_ref()?.detectable));
    let least_sensitive =
        detectable.collect::<Option<Vec<_>>>().into_iter().flatten().max_by(|a, b| a.0.total_cmp(&b.0));
    match (comparison.verdict(), &comparison.obstacle, least_sensitive) {
        (Verdict::Regression, ..) => "Frames are worse than in the baseline, or a design has failed.".into(),
        (_, Some(obstacle), _) => format!("Speed was not judged: {}", comparison::obstacle(obstacle)),
        (Verdict::NoRegression, _, Some(slowdown)) => format!("Could have missed slowdowns below {slowdown}."),
        (_, _, Some(slowdown)) => {
            format!(
                "Could have missed slowdowns below {slowdown}. Make both runs on a quieter machine, or with more --seconds."
            )
        }
        (_, _, None) => format!(
            "A design needs {FEWEST_ROUNDS} spells in each run, measured by the same method. Make a new baseline, with \
             enough --seconds."
        ),
    }
}

pub fn json(comparison: &Comparison) -> Value {
    let test = |test: &Test| {
        let judged = test.judged.as_ref();
        json!({
            "id": test.id(),
            "regression": test.is_regression(),
            "percent": judged.map(|judged| judged.percent),
            "percent_low": judged.map(|judged| judged.percent_low),
            "percent_high": judged.map(|judged| judged.percent_high),
            "detectable_percent": judged.map(|judged| judged.detectable),
        })
    };
    json!({
        "verdict": comparison.verdict(),
        "baseline": comparison.old.name,
        "tests": comparison.tests.iter().map(test).collect_vec(),
        "lost": comparison.lost,
    })
}
