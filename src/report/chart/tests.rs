use std::io::Cursor;

use itertools::{Itertools, iproduct};
use proptest::{prelude::*, test_runner::RngSeed};

use super::{picture::Picture, *};
use crate::case::Suite;

fn chart(x: Axis, y: Axis, lines: Vec<Line>) -> Chart {
    let panels = vec![Panel { lines, ..Panel::default() }];
    Chart { name: "chart".into(), title: String::new(), subtitle: String::new(), x, y, separate_y: false, panels }
}

fn line(colour: Colour, points: impl IntoIterator<Item = (f64, f64)>) -> Line {
    let points = points.into_iter().map(|(x, y)| Point::at(x, y)).collect();
    Line { name: colour.to_string(), colour, style: Style::Solid, points }
}

fn texts(chart: &Chart) -> Vec<String> {
    let svg = Picture::new(chart).svg().unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    document.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).map(String::from).collect()
}

#[test]
fn ticks_are_round_values_with_their_units() {
    let cases = [
        (Axis::Size, [4096.0, 65536.0], ["4 KiB", "16 KiB", "64 KiB"]),
        (Axis::Time, [20e-6, 1.1e-3], ["20 µs", "500 µs", "1 ms"]),
        (Axis::Duration, [0.0, 60.0], ["0", "20 s", "60 s"]),
        (Axis::Percentile, [0.0, 0.995], ["p50", "p90", "p99"]),
        (Axis::Ratio(String::new()), [0.9, 1.3], ["0.8x", "1x", "1.2x"]),
        (Axis::Ratio(String::new()), [0.4, 5.0], ["0.5x", "1x", "4x"]),
    ];
    for (axis, values, ticks) in cases {
        let texts = texts(&chart(axis, Axis::Bandwidth, vec![line(Colour::BLUE, values.map(|x| (x, 1.0)))]));
        assert!(ticks.iter().all(|&tick| texts.contains(&tick.into())), "{ticks:?} in {texts:?}");
    }
}

#[test]
fn the_axis_reaches_a_level_far_above_the_lines() {
    let mut chart = chart(Axis::Duration, Axis::Time, vec![line(Colour::BLUE, [(0.0, 1e-3), (1.0, 2e-3)])]);
    chart.panels[0].levels.push(Mark { at: 0.033, label: "budget".into() });
    let texts = texts(&chart);
    assert!(texts.contains(&"budget".into()) && texts.contains(&"50 ms".into()), "{texts:?}");
}

#[test]
fn a_png_keeps_the_background_and_the_colour_of_each_line() {
    let colours = (0..9).map(Colour::nth).collect_vec();
    let lines = (1..).zip(&colours).map(|(height, &colour)| line(colour, [1.0, 9.0].map(|x| (x, f64::from(height)))));
    let file = Picture::new(&chart(Axis::Size, Axis::Bandwidth, lines.collect())).png().unwrap();
    let mut decoder = ::png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(::png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    let pixels = bytes.as_chunks::<3>().0;
    assert_eq!(pixels[0], [255; 3]);
    for plotters::style::RGBColor(red, green, blue) in colours.into_iter().map(Colour::rgb) {
        let is_close = |pixel: &&[u8; 3]| pixel.iter().zip([red, green, blue]).all(|(a, b)| a.abs_diff(b) <= 4);
        assert!(pixels.iter().filter(is_close).count() > 1000, "{red} {green} {blue}");
    }
}

#[test]
fn methods_that_meet_in_a_panel_differ_in_colour() {
    let all = Suite::Full.series();
    for (a, b) in iproduct!(&all, &all).filter(|(a, b)| (a.job, a.variant) == (b.job, b.variant)) {
        assert_eq!(Colour::of(a.method) == Colour::of(b.method), a.method == b.method, "{a} and {b}");
    }
}

fn any_axis() -> impl Strategy<Value = Axis> {
    let steps = |count| Axis::Steps(vec!["step".into(); count]);
    let all = [Axis::Size, Axis::Bandwidth, Axis::Time, Axis::Duration, Axis::Percentile, Axis::Ratio("speed".into())];
    prop::sample::select([&all[..], &[steps(0), steps(1), steps(500)]].concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_values_give_a_valid_picture(
        x in any_axis(),
        y in any_axis(),
        points in prop::collection::vec((prop::num::f64::ANY, prop_oneof![prop::num::f64::ANY, 0.0..2.0]), 0..4),
    ) {
        let texts = texts(&chart(x, y, vec![line(Colour::BLUE, points)]));
        prop_assert!(texts.iter().all(|text| !text.contains("NaN") && !text.contains("inf")), "{texts:?}");
    }
}
