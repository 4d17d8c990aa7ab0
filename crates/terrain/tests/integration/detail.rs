use glam::{UVec2, Vec3};
use orogen_terrain::{Detail, DetailCache, PATCH_CELLS, Patch, Viewer};
use proptest::prelude::*;

use crate::{rough, seeded};

proptest! {
    #![proptest_config(seeded(48))]

    /// The conditions under which CDLOD has no cracks, checked at every border between patches.
    #[test]
    fn patches_cover_the_map_once_and_meet_without_cracks(
        size in [2u32..900, 2u32..900],
        top in prop_oneof![Just(0.0f32), 1.0f32..40.0, 500.0f32..3000.0],
        eye in proptest::array::uniform3(-0.6f32..0.6),
        cell_angle in 0.02f32..0.5,
    ) {
        let surface = rough(size[0], size[1], [1.0, 0.5], top).surface();
        let eye = Vec3::from(eye) * Vec3::new(size[0] as f32, top, size[1] as f32 * 0.5) + Vec3::Y * top / 2.0;
        let detail = Detail::new(&surface, Vec3::ONE, Viewer::Perspective { eye, cell_angle }, &mut DetailCache::default());

        let last = UVec2::from(size) - 1;
        let squares = last.map(|cells| cells.div_ceil(PATCH_CELLS));
        let mut levels = vec![Vec::new(); squares.element_product() as usize];
        detail.select(&surface, &|_| true, &mut |patch, _| {
            let (start, end) = (patch.at << patch.level, ((patch.at + 1) << patch.level).min(squares));
            (start.y..end.y).for_each(|y| (start.x..end.x).for_each(|x| levels[(y * squares.x + x) as usize].push(patch.level)));
        });
        prop_assert!(levels.iter().all(|covering| covering.len() == 1));

        let level_of = |square: UVec2| levels[(square.y * squares.x + square.x) as usize][0];
        for (square, axis) in (0..squares.element_product()).flat_map(|i| [UVec2::X, UVec2::Y].map(|axis| (UVec2::new(i % squares.x, i / squares.x), axis))) {
            if (square + axis).cmpge(squares).any() || level_of(square) == level_of(square + axis) {
                continue;
            }
            let fine = level_of(square).min(level_of(square + axis));
            prop_assert_eq!(level_of(square).abs_diff(level_of(square + axis)), 1);
            for step in 0..=PATCH_CELLS {
                let at = ((square + axis) * PATCH_CELLS + (UVec2::ONE - axis) * step).min(last);
                let vertex = surface.matrix().transform_point3(glam::dvec3(at.x.into(), surface.heightmap.level(at.x, at.y).into(), at.y.into()));
                let distance = vertex.as_vec3().distance(eye);
                let share_of_reach = |square: UVec2| {
                    let patch = Patch { level: level_of(square), at: square >> level_of(square) };
                    let ([a, b, c, d], t) = (detail.reach(patch), (at - patch.first_sample()).as_vec2() / patch.cells() as f32);
                    distance / ((a + (b - a) * t.x) * (1.0 - t.y) + (c + (d - c) * t.x) * t.y)
                };
                let [finer, coarser] = if level_of(square) == fine { [square, square + axis] } else { [square + axis, square] };
                prop_assert!(share_of_reach(finer) >= Detail::MORPH[1], "the finer side has not finished morphing");
                prop_assert!(share_of_reach(coarser) <= Detail::MORPH[0], "the coarser side has begun to morph");
            }
        }
    }
}
