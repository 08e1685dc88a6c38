//! A test for each series and one for the verdict, as CI servers show them.

use anyhow::Result;
use itertools::Itertools;
use minijinja::{Environment, context, value::Serde};
use serde::Serialize;

use super::wording::{self, change, lapse};
use crate::{
    analysis::verdict::{Comparison, Verdict},
    case::Series,
    text::printable,
};

#[derive(Serialize)]
struct Test {
    class: String,
    name: String,
    /// The element that says why it did not pass: `failure`, `error` or `skipped`.
    outcome: Option<&'static str>,
    message: String,
}

pub fn render(comparison: &Comparison) -> Result<String> {
    let verdict = comparison.verdict();
    let whole = Test {
        class: "clbandwidth".into(),
        name: "verdict".into(),
        outcome: match verdict {
            Verdict::NoRegression => None,
            Verdict::Regression => Some("failure"),
            Verdict::NoVerdict => Some("error"),
        },
        message: printable(&format!("{}. {}", wording::title(verdict), wording::conclusion(comparison))),
    };
    let runs = comparison.old.iter().chain(comparison.new);
    let all = runs.flat_map(|run| run.cases()).map(|case| case.series).unique().sorted();
    let tests = [whole].into_iter().chain(all.filter_map(|series| test(comparison, series))).collect_vec();
    let count = |outcome| tests.iter().filter(|test| test.outcome == Some(outcome)).count();
    let content = context! {
        failures => count("failure"), errors => count("error"), skipped => count("skipped"), tests => Serde(&tests),
    };
    // The name has everything that the template prints escaped.
    Ok(Environment::new().render_named_str("junit.xml", include_str!("../templates/junit.xml"), content)?)
}

fn test(comparison: &Comparison, series: Series) -> Option<Test> {
    let [slower, faster] = [&comparison.slower, &comparison.faster]
        .map(|changes| changes.iter().filter(|it| it.span.series == series).map(change).collect_vec());
    let [broken, mended, uncompared] = [&comparison.broken, &comparison.mended, &comparison.uncompared]
        .map(|lapses| lapses.iter().filter(|it| it.span.series == series).map(lapse).collect_vec());
    let sensitivity = comparison.sensitivity.iter().find(|it| it.series == series);
    let outcome = match sensitivity {
        _ if !slower.is_empty() || !broken.is_empty() => Some("failure"),
        None if series == Series::CONTROL => return None,
        None => Some("skipped"),
        Some(_) => None,
    };
    let shown = sensitivity.filter(|_| outcome.is_none()).map(|it| format!("{} slower would have shown", it.percent));
    let message = [broken, slower, faster, mended, uncompared].concat().into_iter().chain(shown).join("; ");
    Some(Test {
        class: format!("clbandwidth.{}", series.job),
        name: series.to_string(),
        outcome,
        message: printable(&message),
    })
}
