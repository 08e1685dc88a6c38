use itertools::{Itertools, iproduct};
use proptest::prelude::*;

use super::{Case, Flag, LARGEST_SIZE, Named, Sizes, Suite, parse_size};
use crate::{
    testing::{any_case, any_size, one_of, seeded},
    units::Bytes,
};

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn an_id_reads_back_as_its_case_in_any_letter_case(case in any_case()) {
        prop_assert_eq!(case.to_string().parse::<Case>().unwrap(), case);
        prop_assert_eq!(case.to_string().to_uppercase().parse::<Case>().unwrap(), case);
    }

    #[test]
    fn a_flag_may_be_spelt_as_opencl_spells_it(flag in one_of::<Flag>(), prefix in "(CL_MEM_)?") {
        prop_assert_eq!(Flag::parse(&(prefix + &flag.name().to_uppercase().replace('-', "_"))).unwrap(), flag);
    }

    #[test]
    fn a_lone_letter_is_binary_and_kb_is_decimal(count in 1..1_000_000_u64, binary in " ?[kK](iB|ib)?", decimal in " ?[kK][bB]") {
        prop_assert_eq!(parse_size(&format!("{count}{binary}")).unwrap(), Bytes::kib(count));
        prop_assert_eq!(parse_size(&format!("{count}{decimal}")).unwrap(), Bytes(count * 1000));
    }

    #[test]
    fn a_decimal_fraction_loses_no_byte(thousandths in 1..100_000_u64) {
        let typed = format!("{}.{:03}MB", thousandths / 1000, thousandths % 1000);
        prop_assert_eq!(parse_size(&typed).unwrap(), Bytes(thousandths * 1000));
    }

    #[test]
    fn an_nv12_frame_has_a_byte_and_a_half_for_each_pixel(width in 1..4000_u64, height in 1..4000_u64) {
        prop_assert_eq!(parse_size(&format!("{}x{}:NV12", 2 * width, 2 * height)).unwrap(), Bytes(6 * width * height));
    }

    #[test]
    fn a_range_doubles_and_has_both_ends(one in any_size(), other in any_size()) {
        let (first, last) = (one.min(other), one.max(other));
        let Sizes(sizes) = format!("{}..{}", first.0, last.0).parse().unwrap();
        prop_assert_eq!((sizes[0], sizes[sizes.len() - 1]), (first, last));
        prop_assert!(sizes.into_iter().tuple_windows().all(|(a, b)| a < b && b == last.min(a * 2)));
    }

    #[test]
    fn any_text_gives_sizes_within_the_limits_or_an_error(text in "([0-9]{1,21}|[.,x:e -]|\\.\\.|[kmgt]i?b?|nv12|.){0,6}") {
        if let Ok(Sizes(sizes)) = text.parse() {
            prop_assert!(!sizes.is_empty() && sizes.iter().all(|size| (Bytes(1)..=LARGEST_SIZE).contains(size)));
        }
    }
}

#[test]
fn the_manual_lists_every_series_under_its_suite() {
    let rows = include_str!("../../docs/method.md").lines().filter_map(|line| {
        let (jobs, methods, flags, variants, suite) = line.trim_matches('|').split('|').collect_tuple()?;
        let [jobs, methods, flags, variants] =
            [jobs, methods, flags, variants].map(|cell| cell.split(',').map(str::trim));
        Some((
            Suite::parse(suite).ok()?,
            iproduct!(jobs, methods, flags, variants).map(|id| <[_; 4]>::from(id).join("/")),
        ))
    });
    let rows = rows.collect_vec();
    for suite in [Suite::Quick, Suite::Standard, Suite::Full] {
        let listed = rows.iter().filter(|(from, _)| *from <= suite).flat_map(|(_, ids)| ids.clone());
        assert_eq!(
            listed.sorted().collect_vec(),
            suite.series().iter().map(ToString::to_string).sorted().collect_vec()
        );
    }
}
