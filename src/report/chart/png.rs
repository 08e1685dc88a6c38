//! A plot as a small PNG. Plots have few colours, so a palette of 256 loses nothing that shows.

use std::iter::repeat_n;

use anyhow::Result;
use color_quant::NeuQuant;
use itertools::Itertools;

type Rgb = [u8; 3];

const WHITE: [u8; 4] = [u8::MAX; 4];
/// The palette is learnt from one pixel in this many.
const SAMPLING: i32 = 10;

pub fn encode(pixels: &[Rgb], width: u32, height: u32) -> Result<Vec<u8>> {
    let stretches = pixels.iter().dedup_with_count().map(|(length, &[r, g, b])| ([r, g, b, u8::MAX], length));
    let stretches = stretches.collect_vec();
    // Counted pixel by pixel, the background would crowd out every other colour.
    let samples =
        stretches.iter().flat_map(|&(colour, length)| repeat_n(colour, if colour == WHITE { 1 } else { length }));
    let palette = NeuQuant::new(SAMPLING, 256, samples.collect_vec().as_flattened());
    let mut indices = Vec::with_capacity(pixels.len());
    for (colour, length) in stretches {
        indices.resize(indices.len() + length, palette.index_of(&colour) as u8);
    }

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette.color_map_rgb());
    encoder.set_filter(png::Filter::NoFilter);
    encoder.write_header()?.write_image_data(&indices)?;
    Ok(file)
}
