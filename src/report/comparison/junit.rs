//! One test for the verdict and one for each series, as CI servers show them.

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::wording::{Test, Wording};
use crate::{analysis::verdict::Verdict, text::printable};

const SUITE: &str = "clbandwidth";

pub fn render(wording: &Wording) -> Result<String> {
    let whole = Test {
        name: "verdict".into(),
        verdict: Some(wording.verdict),
        message: format!("{}. {}", wording.title, wording.conclusion),
    };
    let mut suite = TestSuite::new(SUITE);
    suite.add_test_cases([&whole].into_iter().chain(&wording.tests).map(test_case));
    let mut report = Report::new(SUITE);
    Ok(report.add_test_suite(suite).to_string()?.trim_end().into())
}

fn test_case(test: &Test) -> TestCase {
    let (name, message) = (printable(&test.name), printable(&test.message));
    let mut status = match test.verdict {
        Some(Verdict::NoRegression) => TestCaseStatus::success(),
        Some(Verdict::Regression) => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Some(Verdict::NoVerdict) => TestCaseStatus::non_success(NonSuccessKind::Error),
        None => TestCaseStatus::skipped(),
    };
    status.set_message(&message).set_description(&message);
    let mut case = TestCase::new(&name, status);
    case.set_classname(name.split_once('/').map_or(SUITE.into(), |(job, _)| format!("{SUITE}.{job}")));
    if test.verdict == Some(Verdict::NoRegression) {
        case.set_system_out(message);
    }
    case
}
