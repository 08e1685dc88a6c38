//! Whether two runs can be compared at all.

use crate::store::Environment;

/// Why speeds cannot be judged.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    OtherHardware {
        what: &'static str,
        old: Option<String>,
        new: Option<String>,
    },
    OtherRevision(u32, u32),
    /// Beside a second worker, and in short turns, some cases take a third more or less time.
    OnlyOneOfAb,
    NothingInCommon,
    FewRounds,
}

impl Obstacle {
    /// What keeps two runs apart, whatever they measured.
    pub fn between(old: &Environment, new: &Environment, same_device: bool) -> Option<Self> {
        match other_hardware(old, new).filter(|_| !same_device) {
            Some(obstacle) => Some(obstacle),
            None if old.method_revision != new.method_revision => {
                Some(Self::OtherRevision(old.method_revision, new.method_revision))
            }
            None => (old.partner.is_some() != new.partner.is_some()).then_some(Self::OnlyOneOfAb),
        }
    }
}

/// Names and vendor ids change with the driver, so they do not count.
fn other_hardware(old: &Environment, new: &Environment) -> Option<Obstacle> {
    let [old, new] = [&old.setup, &new.setup];
    let facts = [
        ("board", old.machine.board_model.clone(), new.machine.board_model.clone()),
        ("CPU", old.machine.cpu_model.clone(), new.machine.cpu_model.clone()),
        ("device type", Some(old.device.kind.to_string()), Some(new.device.kind.to_string())),
    ];
    let gpus = old.device.gpu_model().zip(new.device.gpu_model()).map(|(old, new)| ("GPU", Some(old), Some(new)));
    let (what, old, new) = facts.into_iter().chain(gpus).find(|(_, old, new)| old != new)?;
    Some(Obstacle::OtherHardware { what, old, new })
}

/// Whether two runs belong to one history: the same device of the same board.
pub fn same_history(one: &Environment, other: &Environment) -> bool {
    let [a, b] = [&one.setup.device, &other.setup.device];
    let told_apart_by_one_driver = a.same_driver(b) && a.name != b.name;
    one.board == other.board && !told_apart_by_one_driver && other_hardware(one, other).is_none()
}
