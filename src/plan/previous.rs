//! The run that a new one is compared with when the user has named none.

use std::path::PathBuf;

use crate::{
    analysis::verdict::{Evidence, history::counts, same_history},
    case::Case,
    store::{Environment, Out, Run, or_pass_over},
};

/// The device's latest earlier run that can be compared with `new`, and its folder.
pub fn previous(out: &Out, new: &Evidence) -> Option<(PathBuf, Evidence)> {
    if !counts(new) {
        return None;
    }
    let ours = &new.environment;
    let is_comparable = |theirs: &Environment| {
        let is_measured_alike = |case: &Case| {
            !case.series.is_control()
                && new.summary.contains_key(case)
                && theirs.revision(case.series) == ours.revision(case.series)
        };
        theirs.order() < ours.order() && same_history(theirs, ours) && theirs.cases.iter().any(is_measured_alike)
    };
    let earlier = or_pass_over(out.dated())?.into_iter().rev().filter(|(_, theirs)| is_comparable(theirs));
    let opened = earlier.filter_map(|(folder, _)| or_pass_over(Run::open(&folder)));
    opened.map(|run| (run.folder.clone(), Evidence::of(&run))).find(|(_, old)| counts(old))
}
