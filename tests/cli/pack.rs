//! `pack`, and the commands that open its file.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use itertools::Itertools;

use crate::support::{Exits, Scratch};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1");

fn unpack(path: &Path) -> Vec<(String, String)> {
    let mut archive = tar::Archive::new(GzDecoder::new(File::open(path).unwrap()));
    let entries = archive.entries().unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.path().unwrap().display().to_string(), io::read_to_string(entry).unwrap())).collect()
}

/// The stored run of the fixtures in a folder, and a file of `padding` bytes.
fn archive_by_hand(path: &Path, padding: u64) {
    let mut archive = tar::Builder::new(GzEncoder::new(File::create(path).unwrap(), Compression::fast()));
    archive.append_dir_all("run", FIXTURE).unwrap();
    let mut header = tar::Header::new_gnu();
    header.set_size(padding);
    archive.append_data(&mut header, "padding", io::repeat(0).take(padding)).unwrap();
    archive.into_inner().unwrap().finish().unwrap();
}

#[test]
fn a_pack_holds_the_devices_the_checks_and_the_run_and_nothing_personal() {
    let out = Scratch::new();
    let driver = out.install_driver("home/zelda/libmali.so", "identity=g13p0");
    let command = |arguments: &str| {
        let mut command = out.command(arguments);
        command.env("CLBANDWIDTH_DRIVER", &driver).env("USER", "zelda");
        command
    };
    command("run --suite quick --sizes 4KiB --rounds 1 --label zeldas --board zeldas-desk").exits(0);
    let rounds = out.run().join("rounds.csv");
    let failure = "1,upload,map,none,plain,4096,failed,,,,,,,,cannot open /home/ganon/cache for zelda\n";
    fs::write(&rounds, fs::read_to_string(&rounds).unwrap() + failure).unwrap();

    let printed = command("pack latest --soak 0 --output board.tar.gz").exits(1);
    let members = unpack(&out.path().join("board.tar.gz"));
    let names = members.iter().map(|(name, _)| name).collect_vec();
    assert_eq!(names, ["devices.json", "check.json", "environment.json", "rounds.csv"]);
    for (name, text) in &members {
        printed.says(name);
        for personal in ["zelda", "ganon", "/home", out.path().to_str().unwrap()] {
            assert!(!text.contains(personal), "{personal} is in {name}:\n{text}");
        }
    }
    assert!(members[0].1.contains("libmali.so") && members[3].1.contains("cannot open"));

    let export = |run: &str| out.command(&format!("export {run} --format bencher")).exits(0).stdout;
    assert_eq!(export("board.tar.gz"), export("latest"));
    assert!(!out.command("report board.tar.gz").exits(0).says("plots/board/index.html").all().contains("warning"));
    assert!(!out.command("compare board.tar.gz latest").output().unwrap().stdout.is_empty());
    command("run --resume board.tar.gz").exits(2).says("packed");
    out.on_pocl("pack latest").exits(2).says("another driver");
}

#[test]
fn without_a_run_pack_measures_one() {
    let out = Scratch::new();
    out.on_pocl("pack --soak 0.1 --suite quick --sizes 4KiB --rounds 1").exits(0);
    out.expect_every_row();
    let pack = out.path().join(out.run().file_name().unwrap()).with_added_extension("tar.gz");
    assert_eq!(unpack(&pack)[3].1, fs::read_to_string(out.run().join("rounds.csv")).unwrap());
}

#[test]
fn a_pack_is_read_without_being_unpacked_and_only_up_to_a_limit() {
    let out = Scratch::new();
    let path = out.path().join("sent.tar.gz");
    archive_by_hand(&path, 0);
    out.command("report sent.tar.gz").exits(0);
    let entries = fs::read_dir(out.path()).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(entries.sorted().collect_vec(), ["plots", "sent.tar.gz"]);

    let whole = fs::read(&path).unwrap();
    fs::write(&path, &whole[..whole.len() / 2]).unwrap();
    out.command("report sent.tar.gz").exits(2).says("damaged");
    archive_by_hand(&path, 65 << 20);
    out.command("report sent.tar.gz").exits(2).says("the limit is 64 MiB");
}
