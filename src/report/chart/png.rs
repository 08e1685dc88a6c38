//! A plot as a small PNG. Plots have few colours, so a palette of 256 loses nothing that shows.

use std::cmp::Reverse;

use anyhow::Result;
use itertools::Itertools;

type Rgb = [u8; 3];

pub fn encode(pixels: &[Rgb], width: u32, height: u32) -> Result<Vec<u8>> {
    // Colours that agree in their upper five bits are one shade, and the commonest shades make the palette.
    let shade = |colour: Rgb| colour.iter().fold(0, |shade, &channel| shade << 5 | usize::from(channel >> 3));
    let stretches = pixels.chunk_by(|a, b| a == b).map(|stretch| (stretch[0], stretch.len())).collect_vec();
    let mut shades = vec![(0, [0; 3]); 1 << 15];
    for &(colour, length) in &stretches {
        let (count, sums) = &mut shades[shade(colour)];
        *count += length;
        sums.iter_mut().zip(colour).for_each(|(sum, channel)| *sum += length * usize::from(channel));
    }
    let commonest = shades.iter().filter(|(count, _)| *count > 0).sorted_by_key(|(count, _)| Reverse(count)).take(256);
    let palette = commonest.map(|(count, sums)| sums.map(|sum| ((sum + count / 2) / count) as u8)).collect_vec();

    let distance = |a: Rgb, b: Rgb| a.iter().zip(b).map(|(&a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>();
    let mut nearest = vec![None; shades.len()];
    let mut indices = Vec::with_capacity(pixels.len());
    for (colour, length) in stretches {
        let find = || palette.iter().position_min_by_key(|&entry| distance(entry, colour)).unwrap_or(0) as u8;
        indices.resize(indices.len() + length, *nearest[shade(colour)].get_or_insert_with(find));
    }

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette.as_flattened());
    encoder.set_filter(png::Filter::NoFilter);
    encoder.write_header()?.write_image_data(&indices)?;
    Ok(file)
}
