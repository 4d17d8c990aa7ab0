//! A frame's counters as text.

use orogen_core::profile::Span;
use orogen_render::{FrameProfile, Renderer};

/// Formats the spans that took longest, one to a line.
fn slowest(unit: &str, spans: &[Span]) -> impl Iterator<Item = String> {
    const MOST: usize = 6;

    let mut totals = FrameProfile::totals(spans);
    totals.sort_by(|a, b| b.1.total_cmp(&a.1));
    totals.into_iter().take(MOST).map(move |(name, milliseconds)| format!("{unit:<4} {milliseconds:>7.2} {name:.48}"))
}

/// The counters of a renderer's last frame, and its longest spans and passes, one to a line.
pub fn counters(renderer: &Renderer) -> String {
    let (stats, profile) = (renderer.stats(), renderer.profile());
    let gpu = stats.gpu_ms.map_or_else(String::new, |milliseconds| format!(", GPU {milliseconds:.2} ms"));
    let lines = [
        format!("renderer    CPU {:.2} ms{gpu}", stats.cpu_ms),
        format!("draws       {} with {} triangles", stats.draws, stats.triangles),
        format!("objects     {} of {}, {} hidden", stats.objects_visible, stats.objects, stats.objects_hidden),
        format!("chunks      {} of {}", stats.chunks_visible, stats.chunks),
        format!("lights      {} of {}", stats.lights_visible, stats.lights),
        format!("terrain     {} patches, {} scattered", stats.terrain_patches, stats.scattered_visible),
        format!("shadows     {} views drawn", stats.shadow_views_drawn),
        format!("transforms  {} updated", stats.transforms_updated),
        format!("uploaded    {:.1} KB", stats.upload_bytes as f64 / 1024.0),
        format!("assets      {:.1} MB", stats.asset_bytes as f64 / 1048576.0),
    ];
    let (scripts, engine): (Vec<_>, Vec<_>) = profile.cpu.iter().partition(|span| span.name.ends_with(".luau"));
    lines
        .into_iter()
        .chain(slowest("CPU", &engine))
        .chain(slowest("Luau", &scripts))
        .chain(slowest("GPU", &profile.gpu))
        .collect::<Vec<_>>()
        .join("\n")
}
