//! The textures of the generated looks.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2, Vec3, vec3};

use super::canvas::Canvas;
use crate::noise::{Random, Worley, smoothstep, tiling};

const SIDE: i32 = 512;

fn warp(at: Vec2, cells: i32, seed: u32) -> Vec2 {
    Vec2::new(tiling(at, cells, 3, 0.5, seed), tiling(at, cells, 3, 0.5, seed + 9))
}

/// Blades over dark turf, leaning and coloured alike in clumps.
pub(super) fn grass() -> Canvas {
    let mut canvas = Canvas::from_fn(SIDE, |at| (vec3(0.055, 0.085, 0.022), 0.15 + 0.2 * tiling(at, 8, 2, 0.5, 1)));
    let mut random = Random(1);
    for _ in 0..42_000 {
        let root = random.point();
        let clump = tiling(root, 8, 3, 0.6, 1);
        let way = random.direction() + 1.5 * Vec2::new(tiling(root, 8, 1, 0.5, 5), clump);
        let height = random.within(0.25, 0.8) + 0.4 * clump;
        let dryness = (random.unit().powi(4) - 0.5 * clump).clamp(0.0, 1.0);
        let color = vec3(0.105, 0.185, 0.035).lerp(vec3(0.25, 0.25, 0.075), dryness) * (0.45 + height);
        canvas.leaf([root, root + way * random.within(0.008, 0.022)], 0.0022, color, height);
    }
    canvas
}

/// Tilted facets of three sizes, with cracks along some of their edges.
pub(super) fn rock() -> Canvas {
    Canvas::from_fn(SIDE, |at| {
        let bent = at + 0.05 * warp(at, 4, 20);
        let (mut height, mut shade, mut cracks) = (0.5, 1.0, 0.0f32);
        for (cells, size, seed) in
            [(IVec2::new(5, 4), 0.2, 1), (IVec2::new(13, 11), 0.1, 2), (IVec2::new(31, 33), 0.04, 3)]
        {
            let mut facet = Worley::at(bent, cells, seed);
            let open = smoothstep(-0.05, 0.3, tiling(at, 8, 2, 0.5, 30 + seed));
            let plane = facet.offset.dot(facet.random.direction()) + facet.random.within(-0.3, 0.5);
            height += size * plane * smoothstep(0.0, 0.25, facet.margin);
            shade += (0.1 + size) * facet.random.within(-0.5, 0.5) * smoothstep(0.0, 0.08, facet.margin);
            cracks = cracks.max(open * (1.0 - smoothstep(0.0, 0.07, facet.margin)) * (0.35 + 2.0 * size));
        }
        let (rough, grains) = (tiling(at, 8, 6, 0.62, 40), tiling(at, 128, 2, 1.0, 41));
        let tone = smoothstep(-0.4, 0.5, tiling(bent, 4, 4, 0.7, 50));
        let color =
            vec3(0.18, 0.178, 0.176).lerp(vec3(0.26, 0.243, 0.215), tone) * (shade + 0.45 * rough + 0.4 * grains);
        // Crusts of pale and of dark lichen, with sharp edges.
        let crust = tiling(at, 16, 5, 0.8, 42);
        let color = color
            .lerp(vec3(0.36, 0.37, 0.31), 0.7 * smoothstep(0.26, 0.3, crust))
            .lerp(vec3(0.085, 0.085, 0.075), 0.6 * smoothstep(0.25, 0.31, -crust));
        (color * (1.0 - 0.7 * cracks), height + 0.11 * rough + 0.008 * grains - 0.04 * cracks)
    })
}

pub(super) fn sand() -> Canvas {
    Canvas::from_fn(SIDE, |at| {
        let crest = (TAU * (at.dot(Vec2::new(6.0, 17.0)) + 2.2 * tiling(at, 4, 2, 0.4, 60))).sin();
        let (drift, grains) = (tiling(at, 4, 3, 0.5, 61), tiling(at, 128, 2, 1.0, 62));
        let ripple = crest * smoothstep(-0.4, 0.3, drift);
        (
            vec3(0.42, 0.35, 0.235) * (1.0 + 0.04 * ripple + 0.15 * drift + 0.2 * grains),
            0.35 + 0.1 * ripple + 0.2 * drift + 0.05 * grains,
        )
    })
}

pub(super) fn snow() -> Canvas {
    Canvas::from_fn(SIDE, |at| {
        let drift = tiling(at + 0.06 * warp(at, 4, 70), 4, 6, 0.5, 71);
        (vec3(0.85, 0.87, 0.91) * (1.0 + 0.04 * drift), 0.5 + 0.4 * drift)
    })
}

pub(super) fn soil() -> Canvas {
    let mut canvas = Canvas::from_fn(SIDE, |at| {
        let lumps = tiling(at, 8, 6, 0.7, 80);
        (vec3(0.115, 0.08, 0.048) * (1.0 + 0.7 * lumps), 0.35 + 0.25 * lumps)
    });
    let mut random = Random(2);
    for _ in 0..1500 {
        let (at, size) = (random.point(), 0.003 + 0.012 * random.unit().powi(5));
        let color = Vec3::splat(0.2).lerp(vec3(0.17, 0.12, 0.075), random.unit()) * random.within(0.6, 1.2);
        canvas.leaf([at, at + random.direction() * 2.8 * size], size, color, 0.45 + 25.0 * size);
    }
    canvas
}

/// Angular stones of three sizes, on grit.
pub(super) fn gravel() -> Canvas {
    Canvas::from_fn(SIDE, |at| {
        let grit = tiling(at, 64, 3, 0.9, 90);
        let mut top = (vec3(0.17, 0.16, 0.145) * (1.0 + 0.5 * grit), 0.25 + 0.06 * grit);
        for (cells, share, size) in [(61, 0.75, 0.14), (27, 0.4, 0.3), (11, 0.14, 0.6)] {
            let mut stone = Worley::at(at, IVec2::splat(cells), 91 + cells as u32);
            let is_there = stone.random.unit() < share;
            let edge = smoothstep(0.04, 0.3, stone.margin.min(0.62 - stone.offset.length()));
            let height = 0.2 + size * edge * (0.8 + 0.5 * stone.offset.dot(stone.random.direction()));
            if is_there && height > top.1 {
                let color = vec3(0.215, 0.21, 0.205).lerp(vec3(0.25, 0.22, 0.185), stone.random.unit());
                top = (color * stone.random.within(0.7, 1.3) * (0.75 + 0.25 * edge + 0.25 * grit), height);
            }
        }
        top
    })
}

/// Fallen needles and twigs between cushions of moss. Drawn much larger, the cushions look like tree crowns with shade
/// between them.
pub(super) fn forest() -> Canvas {
    let mossiness = |at: Vec2| smoothstep(-0.08, 0.14, tiling(at, 2, 5, 0.7, 103));
    let mut canvas = Canvas::from_fn(SIDE, |at| {
        let mut crown = Worley::at(at + 0.012 * warp(at, 32, 100), IVec2::splat(27), 101);
        let (fine, moss) = (tiling(at, 128, 2, 1.0, 102), mossiness(at));
        let dome = (1.0 - 2.0 * crown.offset.length_squared()).max(0.0) * crown.random.within(0.5, 1.0);
        let green = vec3(0.056, 0.08, 0.026).lerp(vec3(0.098, 0.112, 0.033), crown.random.unit());
        let color = vec3(0.07, 0.052, 0.03).lerp(green, moss) * (0.7 + 0.5 * dome + 0.9 * fine);
        (color, 0.2 + 0.25 * moss + 0.3 * dome + 0.15 * fine)
    });
    let mut random = Random(3);
    for _ in 0..26_000 {
        let color = vec3(0.13, 0.08, 0.04).lerp(vec3(0.26, 0.18, 0.09), random.unit().powi(2));
        let (at, way) = (random.point(), random.direction() * random.within(0.008, 0.018));
        canvas.leaf([at, at + way], 0.0013, color, random.within(0.25, 0.55));
    }
    for _ in 0..70 {
        let (at, way) = (random.point(), random.direction() * random.within(0.03, 0.12));
        canvas.stroke(
            [at, at + way],
            |along| 0.003 - 0.0015 * along,
            vec3(0.16, 0.13, 0.1) * random.within(0.5, 1.3),
            0.75,
        );
    }
    canvas
}
