//! The CPU's model, and which of its cores are the big ones.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::sysfs::Node;

pub type Cores = BTreeSet<usize>;

const ARM: &str = "0x41";
/// Arm's in-order designs, by the part number in `/proc/cpuinfo`.
const LITTLE: [(&str, &str); 6] =
    [("0xc07", "A7"), ("0xd03", "A53"), ("0xd04", "A35"), ("0xd05", "A55"), ("0xd46", "A510"), ("0xd80", "A520")];
#[rustfmt::skip]
const BIG: [(&str, &str); 18] = [
    ("0xc0e", "A17"), ("0xc0f", "A15"), ("0xd07", "A57"), ("0xd08", "A72"), ("0xd09", "A73"), ("0xd0a", "A75"),
    ("0xd0b", "A76"), ("0xd0d", "A77"), ("0xd41", "A78"), ("0xd44", "X1"), ("0xd47", "A710"), ("0xd48", "X2"),
    ("0xd4b", "A78C"), ("0xd4d", "A715"), ("0xd4e", "X3"), ("0xd81", "A720"), ("0xd82", "X4"), ("0xd87", "A725"),
];

/// Qualcomm's Kryo cores are Arm's designs under numbers of their own.
const QUALCOMM: &str = "0x51";
const KRYO_LITTLE: [&str; 3] = ["0x801", "0x803", "0x805"];
const KRYO_BIG: [&str; 3] = ["0x800", "0x802", "0x804"];

/// Who designed an Arm core, and which design it is.
#[derive(Default)]
struct Design {
    implementer: String,
    part: String,
}

impl Design {
    fn among(&self, table: &[(&str, &str)]) -> Option<String> {
        let (_, name) = table.iter().find(|(part, _)| self.implementer == ARM && self.part == *part)?;
        Some(format!("Cortex-{name}"))
    }

    /// `None` for a design that is not listed here.
    fn is_in_order(&self) -> Option<bool> {
        let is_kryo = |parts: [&str; 3]| self.implementer == QUALCOMM && parts.contains(&self.part.as_str());
        let little = self.among(&LITTLE).is_some() || is_kryo(KRYO_LITTLE);
        (little || self.among(&BIG).is_some() || is_kryo(KRYO_BIG)).then_some(little)
    }

    /// Runs are matched by this name. A design that got another name would make its stored runs other hardware.
    fn name(&self) -> String {
        let known = self.among(&LITTLE).or_else(|| self.among(&BIG));
        known.unwrap_or_else(|| format!("implementer {} part {}", self.implementer, self.part))
    }
}

/// Empty on anything but Arm.
fn designs(root: &Node) -> BTreeMap<usize, Design> {
    let (mut designs, mut core) = (BTreeMap::<usize, Design>::new(), 0);
    for (key, value) in root.at("proc/cpuinfo").fields() {
        match key.as_str() {
            "processor" => core = value.parse().unwrap_or(core),
            "CPU implementer" => designs.entry(core).or_default().implementer = value,
            "CPU part" => designs.entry(core).or_default().part = value,
            _ => {}
        }
    }
    designs
}

/// `Cortex-A55 + Cortex-A76`. Counts are left out, as cores come and go.
pub fn model(root: &Node) -> Option<String> {
    let names = designs(root).values().map(Design::name).unique().join(" + ");
    if names.is_empty() { root.at("proc/cpuinfo").field("model name") } else { Some(names) }
}

/// The out-of-order ones among `allowed`, or all of them if there is none.
pub fn big_cores(root: &Node, allowed: &Cores) -> Cores {
    let capacity = |core: &usize| root.at(&format!("sys/devices/system/cpu/cpu{core}/cpu_capacity")).number::<u64>();
    let range = allowed.iter().filter_map(capacity).minmax().into_option();
    // The slowest cores are little if they are far behind. Clusters of one design are binned a few percent apart.
    let seems_little = |core: &usize| {
        let known = capacity(core).zip(range);
        known.is_some_and(|(own, (lowest, highest))| 10 * own <= 11 * lowest && 3 * own < 2 * highest)
    };
    let designs = designs(root);
    let is_little =
        |core: &usize| designs.get(core).and_then(Design::is_in_order).unwrap_or_else(|| seems_little(core));
    let big: Cores = allowed.iter().copied().filter(|core| !is_little(core)).collect();
    if big.is_empty() { allowed.clone() } else { big }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// The model and the big cores of a CPU with these clusters: how many cores, their part, and their capacity.
    fn read(clusters: &[(usize, &str, &str)], allowed: &[usize]) -> (String, Vec<usize>) {
        let folder = tempfile::tempdir().unwrap();
        let mut cpuinfo = String::new();
        let cores = clusters.iter().flat_map(|cluster| vec![cluster; cluster.0]);
        for (core, (_, part, capacity)) in cores.enumerate() {
            let cpu = folder.path().join(format!("sys/devices/system/cpu/cpu{core}"));
            fs::create_dir_all(&cpu).unwrap();
            fs::write(cpu.join("cpu_capacity"), capacity).unwrap();
            let implementer = if part.starts_with("0x8") { QUALCOMM } else { ARM };
            cpuinfo += &format!("processor\t: {core}\nCPU implementer\t: {implementer}\nCPU part\t: {part}\n\n");
        }
        fs::create_dir(folder.path().join("proc")).unwrap();
        fs::write(folder.path().join("proc/cpuinfo"), cpuinfo).unwrap();
        let root = Node(folder.path().to_owned());
        (model(&root).unwrap(), big_cores(&root, &allowed.iter().copied().collect()).into_iter().collect())
    }

    const RK3588: [(usize, &str, &str); 3] = [(4, "0xd05", "414"), (2, "0xd0b", "1024"), (2, "0xd0b", "1002")];
    const EIGHT: [usize; 8] = [0, 1, 2, 3, 4, 5, 6, 7];

    #[test]
    fn both_big_clusters_of_an_rk3588_are_used() {
        assert_eq!(read(&RK3588, &EIGHT), ("Cortex-A55 + Cortex-A76".into(), vec![4, 5, 6, 7]));
    }

    #[test]
    fn a_phones_middle_cores_are_used_whether_or_not_their_design_is_known() {
        for parts in [["0xd05", "0xd0b", "0xd44"], ["0xff0", "0xff1", "0xff2"], ["0xd05", "0xff1", "0xff2"]] {
            let pixel_6 = [(4, parts[0], "160"), (2, parts[1], "498"), (2, parts[2], "1024")];
            assert_eq!(read(&pixel_6, &EIGHT).1, [4, 5, 6, 7], "{parts:?}");
        }
    }

    #[test]
    fn a_cpu_without_in_order_cores_is_used_whole() {
        assert_eq!(read(&[(4, "0xd81", "520"), (4, "0xd82", "1024")], &EIGHT).1, EIGHT);
    }

    #[test]
    fn kryo_cores_are_told_apart_and_keep_the_name_that_stored_runs_have() {
        let (model, big) = read(&[(6, "0x805", ""), (2, "0x804", "")], &EIGHT);
        assert_eq!((&*model, big), ("implementer 0x51 part 0x805 + implementer 0x51 part 0x804", vec![6, 7]));
    }

    #[test]
    fn a_process_that_may_only_use_little_cores_keeps_them() {
        assert_eq!(read(&RK3588, &[0, 1]).1, [0, 1]);
    }

    #[test]
    fn without_capacities_the_design_decides() {
        assert_eq!(read(&[(4, "0xd03", ""), (2, "0xd08", "")], &EIGHT[..6]).1, [4, 5]);
    }

    #[test]
    fn with_unknown_designs_the_capacity_decides() {
        let (model, big) = read(&[(4, "0xff0", "260"), (3, "0xff1", "860"), (1, "0xff1", "1024")], &EIGHT);
        assert_eq!(big, [4, 5, 6, 7]);
        assert!(model.ends_with("part 0xff1"));
    }
}
