//! OpenEXR, with one channel or several.

use std::path::Path;

use exr::meta::MetaData;
use exr::prelude::{AnyChannel, FlatSamples, ReadChannels, ReadLayers};
use glam::UVec2;
use orogen_core::progress::Reading;
use orogen_core::{Error, Result};

use super::Raster;
use super::parsing::{colored, damaged, grey_tolerance};
use crate::map_size::check_size;

pub(super) fn read(bytes: &[u8], path: &Path) -> Result<Raster> {
    let size_of =
        |size: exr::math::Vec2<usize>| UVec2::from([size.0, size.1].map(|side| side.try_into().unwrap_or(u32::MAX)));
    // Check the size before anything is allocated.
    MetaData::read_from_buffered(bytes, false)
        .map_err(damaged)?
        .headers
        .iter()
        .try_for_each(|header| check_size(size_of(header.layer_size)))?;
    let reader = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .all_channels()
        .first_valid_layer()
        .all_attributes();
    let layer = reader.non_parallel().from_buffered(Reading::new(path, bytes)).map_err(damaged)?.layer_data;
    let (size, channels) = (size_of(layer.size), layer.channel_data.list);

    // A layer's channels are called `layer.R` and so on.
    let is_named = |channel: &AnyChannel<FlatSamples>, names: &[&str]| {
        let name = channel.name.to_string().to_lowercase();
        names.contains(&name.rsplit('.').next().unwrap_or_default())
    };
    let named = |names: &[&str]| channels.iter().find(|channel| is_named(channel, names));
    let values = |channel: &AnyChannel<FlatSamples>| channel.sample_data.values_as_f32().collect::<Vec<f32>>();
    let is_blank = |channel: &&AnyChannel<FlatSamples>| channel.sample_data.values_as_f32().all(|value| value == 0.0);

    if let Some(red) = named(&["r"]).filter(|_| named(&["height", "elevation"]).is_none()) {
        let (heights, tolerance) = (values(red), grey_tolerance(1.0, false) as f32);
        // Engines export a one-channel texture as red alone, with green and blue left at zero.
        for other in channels.iter().filter(|channel| is_named(channel, &["g", "b"]) && !is_blank(channel)) {
            let differs = |(other, red): (f32, &f32)| (other - red).abs() > tolerance.max(1e-3 * red.abs());
            if let Some(index) = other.sample_data.values_as_f32().zip(&heights).position(differs) {
                return Err(Error::new(format!(
                    "{}; save the heights as grey, or as one channel",
                    colored(index, size)
                )));
            }
        }
        return Ok(Raster::of_bare_floats(size, heights));
    }
    let not_alpha: Vec<_> = channels.iter().filter(|channel| !is_named(channel, &["a"])).collect();
    let only = if not_alpha.len() == 1 {
        not_alpha.first().copied()
    } else {
        channels.first().filter(|_| channels.len() == 1)
    };
    let channel = only.or_else(|| named(&["height", "elevation"])).or_else(|| named(&["y"])).ok_or_else(|| {
        let names: Vec<_> = channels.iter().map(|channel| channel.name.to_string()).collect();
        Error::new(format!(
            "it is unclear which of its channels ({}) holds the heights; name that one `Y` or `height`",
            names.join(", ")
        ))
    })?;
    Ok(Raster::of_bare_floats(size, values(channel)))
}
