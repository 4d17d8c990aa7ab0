//! What the editor's tools rest on: shaped brushes, ramps, noise, erosion, single instances and crops.

use glam::{DVec2, UVec2, Vec2, Vec3Swizzles, uvec2, vec2, vec3};
use orogen_core::{Assets, World};
use orogen_scene::{Aabb, MeshRenderer, Models};
use orogen_terrain::*;

use crate::{rough, terrain_of, world_of};

/// The same ground as it is, and refined.
fn both(height: impl Fn(f32, f32) -> f32 + Sync) -> [World; 2] {
    let terrain = Terrain::from_fn(65, 65, 1.0, height).unwrap();
    let refined = Terrain { refine: Some(Refine { roughness: 0.0, ..Refine::default() }), ..terrain.clone() };
    [terrain, refined].map(world_of)
}

fn heights(world: &World) -> Vec<f32> {
    (0..41 * 41).map(|at| world.height_at((at % 41 - 20) as f32, (at / 41 - 20) as f32).unwrap()).collect()
}

#[test]
fn a_brush_fades_by_its_falloff_and_its_stamp_turns() {
    use BrushFalloff::*;

    for (falloff, halfway) in [(Smooth, 0.5), (Linear, 0.5), (Round, 0.75f32.sqrt()), (Sharp, 0.125), (Flat, 1.0)] {
        for mut world in both(|_, _| 0.0) {
            world.sculpt(Vec2::ZERO, BrushShape { falloff, ..8.0.into() }, Stroke::Raise(1.0)).unwrap();
            for (x, expected) in [(0.0, 1.0), (4.0, halfway), (8.0, 0.0)] {
                assert!((world.height_at(x, 0.0).unwrap() - expected).abs() < 1e-3, "{falloff:?} at {x}");
            }
        }
    }
    // A quarter turn about Y takes north to west.
    for (angle, raised) in [(0.0, vec2(0.0, -4.0)), (90.0, vec2(-4.0, 0.0))] {
        for mut world in both(|_, _| 0.0) {
            let stamp = Some(Mask::from_fn(16, 16, |_, row| f32::from(row < 8)).unwrap().into());
            world
                .sculpt(Vec2::ZERO, BrushShape { radius: 8.0, falloff: Flat, stamp, angle }, Stroke::Raise(1.0))
                .unwrap();
            assert_eq!([raised, -raised].map(|at| world.height_at(at.x, at.y).unwrap().round()), [1.0, 0.0]);
        }
    }
}

#[test]
fn a_ramp_is_a_plane_and_noise_has_no_bias() {
    for mut world in both(|x, z| (x * 0.4).sin() + (z * 0.3).cos()) {
        let (ends, shape) =
            ([vec3(-15.0, 2.0, 3.0), vec3(15.0, 8.0, 3.0)], BrushShape { falloff: BrushFalloff::Flat, ..4.0.into() });
        for center in Stroke::dabs(ends, 4.0) {
            world.sculpt(center, shape.clone(), Stroke::Ramp { ends, strength: 1.0 }).unwrap();
        }
        for (x, z) in [(-15.0, 3.0), (-4.0, 1.0), (7.0, 5.0), (15.0, 3.0)] {
            assert!((world.height_at(x, z).unwrap() - (5.0 + x / 5.0)).abs() < 1e-3);
        }
    }
    for mut world in both(|_, _| 0.0) {
        world.sculpt(Vec2::ZERO, 200.0, Stroke::Noise { metres: 2.0, size: 6.0 }).unwrap();
        let all = heights(&world);
        let (mean, most) =
            (all.iter().sum::<f32>() / all.len() as f32, all.iter().fold(0.0, |most, it| it.abs().max(most)));
        assert!(mean.abs() < 0.1 && (1.0..3.0).contains(&most), "{mean}, {most}");
        assert!(world.sculpt(Vec2::ZERO, 5.0, Stroke::Noise { metres: 1.0, size: 0.0 }).is_err());
    }
}

#[test]
fn erosion_wears_a_cliff_down_and_leaves_level_ground_alone() {
    for mut world in both(|x, _| 4.0 * x.clamp(0.0, 2.0)) {
        (0..200).for_each(|_| world.sculpt(Vec2::ZERO, 15.0, Stroke::Erode(1.0)).unwrap());
        let at = |x: i32| world.height_at(x as f32, 0.0).unwrap();
        assert!((-8..8).all(|x| at(x + 1) - at(x) < 1.3) && at(-14) == 0.0 && (at(20) - 8.0).abs() < 1e-3);
    }
}

#[test]
fn a_removed_instance_leaves_its_neighbours_and_paint_stays_with_its_kind() {
    for mut world in both(|_, _| 0.0) {
        let kind = |prop, seed| Scatter { seed: Some(seed), ..Scatter::of_prop(prop, 0.2) };
        terrain_of(&mut world).scatter = vec![kind(Prop::Bush, 0), kind(Prop::Pine, 1)];
        world.erase_scatter(Vec2::ZERO, 12.0, 1, 1.0).unwrap();
        let pines = |world: &World, kind| {
            Vec::from_iter(
                world.scattered_near(Vec2::ZERO, 20.0).iter().filter(|it| it.kind == kind).map(|it| it.position),
            )
        };
        let mut expected = pines(&world, 1);
        let scatter = &mut terrain_of(&mut world).scatter;
        scatter.remove(0);
        scatter[0].removed.push(expected.remove(7).xz().into());
        assert_eq!(pines(&world, 0), expected);
    }
}

#[test]
fn a_prop_has_the_meshes_of_its_kind_for_as_long_as_it_is_one() {
    let mut world = world_of(None);
    let tree = world.spawn("tree").with(PropInstance { kind: Prop::Pine }).id();
    for kind in [Prop::Pine, Prop::Rock] {
        world.get_mut::<PropInstance>(tree).unwrap().kind = kind;
        world.sync();
        world.flush();
        let parts = Scatter::of_prop(kind, 1.0).expanded().parts;
        assert_eq!(world.each::<MeshRenderer>().count(), parts.len());
        let bounds: Aabb = parts.iter().map(|part| part.mesh.get().bounds()).collect();
        assert!(world.mesh_bounds(tree).max.abs_diff_eq(bounds.max, 1e-4));
    }
    world.object_mut(tree).unwrap().remove::<PropInstance>();
    world.sync();
    world.flush();
    assert_eq!(world.object_count(), 1);
}

#[test]
fn a_crop_has_the_heights_and_the_places_of_its_samples() {
    let folder = tempfile::tempdir().unwrap();
    let load = |name: &str| Terrain::load(&Assets::default(), &folder.path().join(name), Default::default()).unwrap();
    let rows = String::from_iter((0..40 * 40).map(|at| format!("{} ", 900 + at * 7 % 31)));
    let mut all = vec![rough(40, 40, [2.0, 3.0], 50.0)];
    for (system, [x, y, cell]) in [("EPSG:4326", [1.2, 42.5, 0.001]), ("EPSG:32631", [4e5, 47e5, 30.0])] {
        let header = format!("ncols 40\nnrows 40\nxllcorner {x}\nyllcorner {y}\ncellsize {cell}\n");
        std::fs::write(folder.path().join("whole.asc"), header + &rows).unwrap();
        std::fs::write(folder.path().join("whole.prj"), system).unwrap();
        all.push(load("whole.asc"));
    }
    for whole in all {
        let first = uvec2(5, 12);
        for (extension, bytes) in whole.cropped_files(Region { first, last: uvec2(30, 20) }) {
            std::fs::write(folder.path().join("part").with_extension(extension), bytes).unwrap();
        }
        let part = load("part.flt");
        let (big, small) = (whole.whole_surface(), part.whole_surface());
        assert_eq!(small.size(), uvec2(26, 9));
        assert!((small.step.xz() / big.step.xz()).abs_diff_eq(DVec2::ONE, 1e-3));
        for at in [UVec2::ZERO, uvec2(25, 8), uvec2(3, 7)] {
            assert!((small.vertex(at).y - big.vertex(first + at).y).abs() < 1e-3);
            let place = |terrain: &Terrain, at: UVec2| {
                let place = terrain.heightmap.get().georeference()?.lat_lon_at(at.as_dvec2())?;
                Some([place.latitude, place.longitude].map(|degrees| (degrees * 1e7).round()))
            };
            assert_eq!(place(&part, at), place(&whole, first + at));
        }
    }
}
