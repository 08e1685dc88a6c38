//! What else may explain a change: differences between the set-ups, and the runs' warnings.

use itertools::Itertools;

use crate::{
    analysis::verdict::{Comparison, Evidence},
    setup::Setup,
};

/// Each run against the other side's last.
fn pairs<'a>(comparison: &Comparison<'a>) -> impl Iterator<Item = (&'a Evidence, &'a Evidence)> {
    let Comparison { old, new, .. } = *comparison;
    let (last_old, last_new) = (old[old.len() - 1], new[new.len() - 1]);
    old.iter().map(move |&old| (old, last_new)).chain(new.iter().map(move |&new| (last_old, new)))
}

pub fn differences(comparison: &Comparison) -> Vec<String> {
    let of_pair = |(old, new): (&Evidence, &Evidence)| {
        let [old, new] = [&old.environment, &new.environment];
        let facts = [old, new].map(|side| {
            [
                ("settings", Some(side.settings.join(" ")).filter(|settings| !settings.is_empty())),
                ("board name", side.board.clone()),
                ("clbandwidth", Some(side.tool_version.clone())),
            ]
            .map(|(what, value)| (what, value.unwrap_or_else(|| "none".into())))
        });
        let ours = facts[0].iter().zip(&facts[1]).filter(|(old, new)| old != new);
        let ours = ours.map(|((what, old), (_, new))| format!("{what}: {old} -> {new}"));
        old.setup.differences(&new.setup).into_iter().chain(ours).collect_vec()
    };
    pairs(comparison).flat_map(of_pair).unique().collect()
}

pub fn machine_differences(comparison: &Comparison) -> Vec<String> {
    let of_pair = |(old, new): (&Evidence, &Evidence)| {
        let new = &new.environment.setup;
        Setup { device: new.device.clone(), ..old.environment.setup.clone() }.differences(new)
    };
    pairs(comparison).flat_map(of_pair).unique().collect()
}

pub fn warnings(comparison: &Comparison) -> Vec<String> {
    let of_run = |run: &&Evidence| {
        let incomplete = (!run.environment.finished).then(|| "it is incomplete".to_owned());
        let warnings = incomplete.into_iter().chain(run.environment.warnings.clone());
        warnings.map(|warning| format!("{}: {warning}", run.name)).collect_vec()
    };
    comparison.old.iter().chain(comparison.new).flat_map(of_run).unique().collect()
}
