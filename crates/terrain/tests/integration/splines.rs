//! Roads, rivers, foundations and repeats.

use glam::{DVec3, Vec3, Vec3Swizzles, vec2, vec3};
use orogen_core::{GameObject, Handle, World};
use orogen_scene::{Material, Mesh, MeshRenderer, Scenes};
use orogen_terrain::{
    Biome, Foundation, Ground, OnGround, Paint, Prop, Repeater, River, Road, Scatter, Sculpt, Spline, Splines, Stroke,
    Terrain, Water,
};
use proptest::prelude::*;

use crate::refinement::mountains;
use crate::{seeded, terrain_of, world_of};

fn wooded() -> World {
    world_of(Terrain { biome: Some(Biome::Temperate), ..mountains() })
}

fn synced(world: &mut World) {
    world.sync();
    world.take_failures().unwrap();
}

/// The point so many metres along a curve and to the right of it.
fn beside(world: &World, spline: GameObject, metres: f64, right: f64) -> DVec3 {
    let curve = world.curve(spline).unwrap();
    curve.point_at(metres) + curve.direction_at(metres).cross(Vec3::Y).normalize().as_dvec3() * right
}

fn ground(world: &World, point: DVec3) -> f64 {
    world.precise_height_at(point.x, point.z).unwrap()
}

#[test]
fn a_curve_passes_through_its_points_and_is_measured_in_metres() {
    let mut world = world_of(None);
    let circle = (0..12).map(|step| glam::Quat::from_rotation_y(step as f32 * 30f32.to_radians()) * Vec3::X * 50.0);
    let spline = Spline { closed: true, ..Spline::through(circle) };
    let id = world.spawn("").at([7.0, 1.0, 0.0]).scaled([2.0; 3]).with(spline.clone()).id();
    synced(&mut world);
    let curve = world.curve(id).unwrap();
    assert!((curve.length() / (200.0 * std::f64::consts::PI) - 1.0).abs() < 2e-3);
    for point in spline.points.iter().map(|point| point.as_dvec3() * 2.0 + DVec3::new(7.0, 1.0, 0.0)) {
        assert!(curve.point_at(curve.distance_along(point) + curve.length()).distance(point) < 1e-6);
    }
    assert!(curve.direction_at(0.0).abs_diff_eq(Vec3::NEG_Z, 1e-3));
}

#[test]
fn a_road_is_level_across_painted_and_clear_and_follows_its_points() {
    let (natural, mut world) = (wooded(), wooded());
    let points = [[-300.0, 0.0, -400.0], [-150.0, 2.0, -380.0], [0.0, -2.0, -420.0], [60.0, 0.0, -300.0]];
    let road = world.spawn("").with(Spline::through(points).on_ground()).with(Road::new(6.0)).id();
    synced(&mut world);
    for metres in (10..world.curve(road).unwrap().length() as u32 - 10).step_by(7).map(f64::from) {
        let middle = beside(&world, road, metres, 0.0);
        let [left, center, right] = [-3.0, 0.0, 3.0].map(|side| ground(&world, beside(&world, road, metres, side)));
        assert!(
            (left - right).abs() < 0.06 && (center - middle.y).abs() < 0.1,
            "{metres}: {left} {center} {right} {middle}"
        );
        assert_eq!(world.layer_at(middle.x as f32, middle.z as f32).as_deref(), Some("road"));
        let near = world.scattered_near(middle.xz().as_vec2(), 5.0);
        assert!(near.iter().all(|it| it.collider.is_none() && it.position.xz().distance(middle.xz().as_vec2()) > 2.99));
    }
    assert_eq!(world.height_at(-150.0, -480.0), natural.height_at(-150.0, -480.0));

    let revision = terrain_of(&mut world).surface().revision();
    world.get_mut::<Spline>(road).unwrap().points[3].z = -500.0;
    synced(&mut world);
    assert_eq!(world.height_at(60.0, -300.0), natural.height_at(60.0, -300.0));
    assert_eq!(world.layer_at(60.0, -499.0).as_deref(), Some("road"));
    let surface = terrain_of(&mut world).surface();
    let start = surface.in_samples(glam::dvec2(-300.0, -400.0)).as_uvec2();
    assert!(surface.changed_since(revision).unwrap().iter().all(|region| region.first.x > start.x + 50));
    world.destroy(road);
    synced(&mut world);
    assert_eq!(world.height_at(-150.0, -380.0), natural.height_at(-150.0, -380.0));
}

#[test]
fn banks_have_their_angle_and_unrefined_ground_and_trees_stay_as_they_were_elsewhere() {
    let plain = || {
        world_of(Terrain {
            scatter: vec![Scatter::of_prop(Prop::Pine, 0.05)],
            ..Terrain::from_fn(301, 301, 1.0, |x, _| 0.01 * x).unwrap()
        })
    };
    let (before, mut world) = (plain(), plain());
    for (z, height) in [(-40.0, 6.0), (40.0, -6.0)] {
        world
            .spawn("")
            .with(Spline::through([[-50.0, height, z], [50.0, height, z]]))
            .with(Road { bank_angle: 30.0, ..Road::default() });
    }
    synced(&mut world);
    for (z, sign) in [(-40.0, -1.0), (40.0, 1.0)] {
        let rise = world.height_at(0.0, z + 11.0).unwrap() - world.height_at(0.0, z + 7.0).unwrap();
        assert!(((sign * rise / 4.0).atan().to_degrees() - 30.0).abs() < 0.5, "{rise}");
    }
    let trees = |world: &World| {
        Vec::from_iter(world.scattered_near(vec2(100.0, 100.0), 30.0).iter().map(|it| (it.position, it.scale)))
    };
    let (now, then) = (trees(&world), trees(&before));
    assert!(now.len() > 50 && now.len() == then.len());
    assert!(now.iter().zip(&then).all(|(now, then)| now.0.abs_diff_eq(then.0, 1e-6) && now.1 == then.1));
    assert!((world.height_at(120.0, 3.0).unwrap() - before.height_at(120.0, 3.0).unwrap()).abs() < 1e-6);
}

#[test]
fn roads_join_with_no_step_and_paving_lies_on_them() {
    let mut world = world_of(Terrain::from_fn(201, 201, 1.0, |x, z| 0.3 * x + 2.0 * (z / 9.0).sin()).unwrap());
    let paved = Road { material: Some(Material::default().into()), ..Road::default() };
    world.spawn("").with(Spline::through([[0.0, -6.0, -80.0], [0.0, 6.0, 80.0]])).with(paved.clone());
    let branch = world
        .spawn("")
        .at([5.0, 0.0, 0.0])
        .rotated([0.0, 40.0, 0.0])
        .with(Spline::through([[-4.0, 0.0, -3.0], [60.0, 8.0, 0.0]]))
        .with(paved)
        .id();
    synced(&mut world);
    let heights: Vec<_> =
        (0..200).map(|step| ground(&world, beside(&world, branch, 0.25 * f64::from(step), 0.0))).collect();
    assert!(heights.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.25 * 0.25));
    assert_eq!(world.each::<MeshRenderer>().count(), 2);
    for (id, renderer) in world.each::<MeshRenderer>() {
        let (matrix, mesh) = (world.object(id).unwrap().precise_matrix(), renderer.mesh.get());
        let gaps =
            mesh.positions.iter().map(|it| matrix.transform_point3(it.as_dvec3())).map(|it| it.y - ground(&world, it));
        assert!(gaps.into_iter().all(|gap| (0.0..0.1).contains(&gap)));
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_river_runs_downhill_between_its_banks_over_any_ground(
        offsets in proptest::collection::vec((-25.0f32..25.0, -3.0f32..3.0), 5),
        width in 2.0f32..20.0,
        z in -1500.0f32..1500.0,
    ) {
        let mut world = world_of(mountains());
        let points = offsets.iter().zip(0..).map(|((side, up), step)| vec3(step as f32 * 70.0, *up, z + side));
        let river = world.spawn("").with(Spline::through(points).on_ground()).with(River::new(width)).id();
        synced(&mut world);
        let (half, mut level) = (f64::from(width) / 2.0, f64::MAX);
        for metres in (0..world.curve(river).unwrap().length() as u32).map(f64::from) {
            let water = beside(&world, river, metres, 0.0);
            prop_assert!(water.y <= level + 1e-9 && ground(&world, water) < water.y - 0.3, "{metres} {water}");
            level = water.y;
        }
        // The ribbon's first and last columns are its edges.
        for (id, renderer) in world.each::<MeshRenderer>() {
            let (origin, mesh) = (world.object(id).unwrap().precise_position(), renderer.mesh.get());
            for edge in mesh.positions.chunks(3).flat_map(|row| [row[0], row[2]]).map(|it| origin + it.as_dvec3()) {
                prop_assert!(ground(&world, edge) > edge.y, "{edge} floats {} above its bank; half width {half}", edge.y - ground(&world, edge));
            }
        }
    }
}

#[test]
fn a_river_ends_at_the_level_of_its_lake_and_builds_no_banks_there() {
    let mut world = world_of(Terrain::from_fn(301, 101, 1.0, |x, _| -0.08 * x).unwrap());
    world.spawn("").at([0.0, -4.0, 0.0]).with(Water::default());
    let river = world
        .spawn("")
        .with(Spline::through([[120.0, -9.0, 0.0], [0.0, -0.5, 0.0], [-120.0, 9.0, 0.0]]))
        .with(River::default())
        .id();
    synced(&mut world);
    let curve = world.curve(river).unwrap();
    assert_eq!((curve.point_at(0.0).y, curve.point_at(200.0).y, curve.point_at(1e3).y), (9.0, -4.0, -4.0));
    assert!((world.height_at(110.0, 6.0).unwrap() + 8.8).abs() < 1e-2);
}

#[test]
fn a_foundation_levels_and_clears_its_turned_rectangle() {
    let mut world = wooded();
    let height = world.height_at(200.0, -400.0).unwrap();
    let house = world
        .spawn("")
        .at([200.0, height, -400.0])
        .rotated([0.0, 30.0, 0.0])
        .scaled([2.0, 1.0, 1.0])
        .with(Foundation::new([10.0, 8.0]))
        .matrix();
    synced(&mut world);
    for corner in [vec3(5.0, 0.0, 4.0), vec3(-5.0, 0.0, 4.0), vec3(5.0, 0.0, -4.0), Vec3::ZERO]
        .map(|it| house.transform_point3(it))
    {
        assert!((world.height_at(corner.x, corner.z).unwrap() - height).abs() < 1e-3);
    }
    assert!(world.scattered_near(vec2(200.0, -400.0), 3.9).is_empty());
}

#[test]
fn earthworks_give_the_same_ground_whether_they_come_before_or_after_sculpting() {
    let (knoll, pad) = (vec2(-150.0, -380.0), vec3(-120.0, 0.0, -350.0));
    let pad = pad.with_y(wooded().height_at(pad.x, pad.z).unwrap() + 3.0);
    let sculpt = |world: &mut World| {
        world.sculpt(knoll, 90.0, Stroke::Raise(12.0)).unwrap();
        world.paint(knoll, 60.0, "rock", 1.0).unwrap();
        (0..5).for_each(|_| {
            world.sculpt(pad.xz(), 15.0, Stroke::Flatten { height: pad.y + 2.0, strength: 1.0 }).unwrap()
        });
        synced(world);
    };
    let build = |world: &mut World| {
        let points = [[-300.0, 0.0, -400.0], [knoll.x, 0.0, knoll.y], [0.0, 0.0, -420.0]];
        world.spawn("").with(Spline::through(points).on_ground()).with(Road::new(6.0));
        let foundation = world.spawn("").at(pad).with(Foundation::default()).id();
        synced(world);
        foundation
    };
    let (mut first, mut second, natural) = (wooded(), wooded(), wooded());
    sculpt(&mut first);
    let foundations = [build(&mut first), build(&mut second)];
    sculpt(&mut second);

    let road_rise = second.height_at(knoll.x, knoll.y).unwrap() - natural.height_at(knoll.x, knoll.y).unwrap();
    assert!((road_rise - 12.0).abs() < 0.2, "{road_rise}");
    assert_eq!([0.0, 8.0].map(|by| second.layer_at(knoll.x, knoll.y + by).unwrap()), ["road", "rock"]);
    assert_eq!(second.height_at(pad.x + 1.0, pad.z), Some(pad.y));
    for (x, z) in (0..400).map(|index| (-200.0 + 5.0 * (index % 20) as f32, -430.0 + 5.0 * (index / 20) as f32)) {
        assert!((first.height_at(x, z).unwrap() - second.height_at(x, z).unwrap()).abs() < 1e-3, "{x} {z}");
    }

    let version = second.earthworks_version();
    second.sculpt(vec2(-220.0, -390.0), 10.0, Stroke::Lower(3.0)).unwrap();
    synced(&mut second);
    assert_eq!(second.earthworks_version(), version, "a stroke between the road's points rebuilds no earthworks");
    second.destroy(foundations[1]);
    synced(&mut second);
    assert!((second.height_at(pad.x, pad.z).unwrap() - pad.y - 2.0).abs() < 0.05);
}

#[test]
fn objects_stand_on_the_ground_before_the_game_starts() {
    let (natural, mut world) = (wooded(), wooded());
    let chest = world.spawn("").at([-147.0, 0.0, -377.0]).with(OnGround { height: 0.5, lat_lon: None }).id();
    let house = world.spawn("").at([-150.0, 0.0, -380.0]).with(OnGround::default()).id();
    world.spawn("").child_of(house).with(Foundation::default());
    let lost = world.spawn("").at([9e4, 7.0, 0.0]).with(OnGround::default()).id();
    world.start();
    let height = |world: &World, object| world.object(object).unwrap().position().y;
    let floor = natural.height_at(-150.0, -380.0).unwrap();
    assert!((natural.height_at(-147.0, -377.0).unwrap() - floor).abs() > 0.2, "the ground is too level to tell");
    assert!((height(&world, house) - floor).abs() < 0.02 && (height(&world, chest) - floor - 0.5).abs() < 0.02);
    assert_eq!((height(&world, lost), world.take_warnings().len()), (7.0, 1));

    world.object_mut(chest).unwrap().set_position([0.0, 2000.0, 0.0]);
    synced(&mut world);
    assert_eq!(height(&world, chest), 2000.0);
}

#[test]
fn a_repeat_spreads_its_copies_on_the_ground_and_is_saved_without_them() {
    let mut world = world_of(Terrain::from_fn(101, 101, 1.0, |x, _| 0.2 * x).unwrap());
    let repeat =
        Repeater { mesh: Some(Handle::new(Mesh::cube())), spacing: 4.1, offset: vec2(2.0, 0.5), ..Repeater::default() };
    let fence = world.spawn("fence").with(Spline::through([[-20.0, 0.0, 0.0], [20.0, 0.0, 0.0]])).with(repeat).id();
    let copies = |world: &mut World| {
        synced(world);
        Vec::from_iter(world.each::<MeshRenderer>().map(|(id, _)| world.object(id).unwrap().matrix()))
    };
    let posts = copies(&mut world);
    assert_eq!(posts.len(), 11);
    assert!(
        posts[1].translation.abs_diff_eq([-16.0, -2.7, 2.0].into(), 1e-3)
            && posts[1].z_axis.abs_diff_eq(-glam::Vec3A::X, 1e-4)
    );

    world.get_mut::<Repeater>(fence).unwrap().joined = true;
    let panels = copies(&mut world);
    let mut ends: Vec<_> = panels.iter().map(|it| it.transform_point3(Vec3::Z * 2.05)).collect();
    ends.sort_by(|a, b| a.x.total_cmp(&b.x));
    assert!(
        ends.len() == 10 && ends.iter().zip(&posts).all(|(end, post)| end.abs_diff_eq(post.translation.into(), 2e-3)),
        "{ends:?}"
    );

    let folder = tempfile::tempdir().unwrap();
    world.save_scene(folder.path().join("main.json")).unwrap();
    assert!(!std::fs::read_to_string(folder.path().join("main.json")).unwrap().contains("copy"));
    world.switch_scene(folder.path().join("main.json")).unwrap();
    assert_eq!(copies(&mut world).len(), 10);
    let fence = world.find("fence").unwrap();
    world.object_mut(fence).unwrap().remove::<Repeater>();
    assert_eq!(copies(&mut world).len(), 0);
}

#[test]
fn degenerate_splines_do_nothing_and_huge_ones_are_refused() {
    let mut world = wooded();
    for points in
        [&[][..], &[[0.0; 3]], &[[0.0; 3]; 3], &[[0.0; 3], [0.0, 9.0, 0.0]], &[[0.0; 3], [9.0, 0.0, 0.0], [0.0; 3]]]
    {
        for closed in [false, true] {
            let repeat = Repeater { mesh: Some(Handle::new(Mesh::cube())), joined: closed, ..Repeater::default() };
            let road = Road { material: Some(Material::default().into()), ..Road::default() };
            let id = world
                .spawn("")
                .with(Spline { closed, ..Spline::through(points.iter().copied()) })
                .with(road)
                .with(River::default())
                .with(repeat)
                .id();
            synced(&mut world);
            assert!(
                world.height_at(0.0, 0.0).unwrap().is_finite() && world.curve(id).unwrap().point_at(3.0).is_finite()
            );
            world.destroy(id);
        }
    }
    world.spawn("long").scaled([1e6; 3]).with(Spline::through([[0.0; 3], [9.0; 3]])).with(Road::default());
    world.sync();
    assert!(world.take_failures().unwrap_err().to_string().contains("over 500 km"));
}

#[test]
fn a_misspelt_layer_is_reported() {
    let mut world = world_of(Terrain::from_fn(33, 33, 1.0, |_, _| 0.0).unwrap());
    world.spawn("").with(Foundation { layer: "raod".into(), ..Foundation::default() });
    world.sync();
    let error = world.take_failures().unwrap_err().to_string();
    assert!(error.contains("`raod`") && error.contains("`road`"), "{error}");
}

#[test]
fn only_what_belongs_there_grows_under_a_water_on_refined_ground() {
    let weed = Scatter { max_height: Some(-1.0), ..Scatter::of_prop(Prop::Bush, 0.05) };
    let scatter = vec![Scatter::of_prop(Prop::Pine, 0.05), weed];
    let plain = Terrain { scatter, ..Terrain::from_fn(33, 33, 10.0, |x, _| 0.1 * x).unwrap() };
    for (terrain, is_cleared) in [(plain.clone().refined(), true), (plain, false)] {
        let mut world = world_of(terrain);
        let counts = |world: &World| {
            [vec2(-40.0, 0.0), vec2(40.0, 0.0), vec2(-40.0, 100.0)].map(|at| {
                let things = world.scattered_near(at, 20.0);
                [0, 1].map(|kind| things.iter().filter(|it| it.kind == kind).count())
            })
        };
        let dry = counts(&world);
        let lake = world.spawn("").with(Water { size: Some(vec2(200.0, 100.0)), ..Water::default() }).id();
        synced(&mut world);
        assert!(dry[0][0] > 20 && dry[0][1] > 20, "{dry:?}");
        assert_eq!(counts(&world), [[if is_cleared { 0 } else { dry[0][0] }, dry[0][1]], dry[1], dry[2]]);
        world.object_mut(lake).unwrap().set_active(false);
        synced(&mut world);
        assert_eq!(counts(&world), dry);
    }
}

#[test]
fn a_road_that_cannot_be_built_says_so_once() {
    let mut world = wooded();
    let lane = world.spawn("lane").with(Road::default()).id();
    let mut warnings_after = |points: &[Vec3]| {
        if !points.is_empty() {
            world.object_mut(lane).unwrap().with(Spline::through(points.iter().copied()));
        }
        synced(&mut world);
        Vec::from_iter(world.take_warnings().iter().map(ToString::to_string))
    };
    assert!(matches!(&warnings_after(&[])[..], [only] if only.contains("lane") && only.contains("no `spline`")));
    assert!(matches!(&warnings_after(&[Vec3::ZERO])[..], [only] if only.contains("one point")));
    assert_eq!(warnings_after(&[Vec3::X]), [""; 0]);
    assert_eq!(warnings_after(&[Vec3::ZERO, Vec3::X * 9.0]), [""; 0]);
}
