//! `orogen info`.

use std::collections::BTreeMap;
use std::path::Path;

use orogen::files::{self, PackedKind};
use orogen::{
    Error, ExportedGame, FileKind, HeightScale, MeshRenderer, Model, ModelInstance, ModelNode, Models, Result, Terrain,
    World,
};
use serde_json::{Value, json};

use crate::args::Source;
use crate::{print, print_json};

pub fn describe(source: &Source, as_json: bool, points: &[[u32; 2]]) -> Result {
    if files::extension(&source.file) == "pack" {
        return pack(&source.file, as_json);
    }
    let game = source.open(None)?;
    let (facts, text) = match (source.kind()?, game.world.each::<Terrain>().next()) {
        (FileKind::Heightmap, Some((_, terrain))) => heightmap(terrain, points),
        (FileKind::Model, _) if points.is_empty() => Ok(model(&game.world)),
        _ if points.is_empty() => scene(&game.world),
        (FileKind::Model, _) => Err(Error::new("`--at` is for a heightmap, and this is a model")),
        _ => Err(Error::new("`--at` is for a heightmap, and this is a scene")),
    }
    .map_err(|error| Error::in_file(&source.file, error))?;
    if as_json { print_json(&facts) } else { print(format_args!("{}: {}", source.file.display(), text.join("\n  "))) }
}

/// Lists what an exported game holds.
fn pack(file: &Path, as_json: bool) -> Result {
    let game = ExportedGame::open(file)?;
    let entries = game.pack.entries().map(|(name, kind, bytes)| json!({"name": name, "kind": kind, "bytes": bytes}));
    if as_json {
        return print_json(&json!({"kind": "pack", "title": game.project.title, "entries": Vec::from_iter(entries)}));
    }
    let lines = game.pack.entries().map(|(name, kind, bytes)| match kind {
        PackedKind::File => format!("\n{bytes:>12}  {name}"),
        PackedKind::Bytecode => format!("\n{bytes:>12}  {name} (bytecode)"),
        PackedKind::Derived => format!("\n{bytes:>12}  (derived data)"),
    });
    print(format_args!("{}: the pack of {}{}", file.display(), game.project.title, String::from_iter(lines)))
}

fn heightmap(terrain: &Terrain, points: &[[u32; 2]]) -> Result<(Value, Vec<String>)> {
    let surface = terrain.whole_surface();
    let (map, bounds) = (&surface.heightmap, surface.bounds());
    if let Some(count) = map.tile_count() {
        return if points.is_empty() {
            Ok(tiles(terrain, count))
        } else {
            Err(Error::new("`--at` is for one file, not a folder of tiles"))
        };
    }
    let ([width, height], [min, max]) = (map.size().to_array(), map.level_range());
    if let Some([column, row]) = points.iter().find(|[column, row]| *column >= width || *row >= height) {
        let (last_column, last_row) = (width - 1, height - 1);
        return Err(Error::new(format!(
            "`--at {column},{row}` is out of range: the last column is {last_column} and the last row {last_row}"
        )));
    }
    let at: Vec<_> = points
        .iter()
        .map(|&[column, row]| (!map.is_void(column, row)).then(|| stored(map.level(column, row))))
        .collect();

    let (values, cell_size) = match map.scale() {
        HeightScale::Image { full_scale } => {
            (format!("levels from {min} to {max}, of a full scale of {full_scale}"), None)
        }
        HeightScale::Elevation { cell_size, unit, .. } => {
            (format!("elevations from {min} to {max}, in units of {unit} m"), cell_size)
        }
    };
    let size = bounds.max - bounds.min;
    let mut text = vec![
        format!("a heightmap of {width} × {height} samples, with {} voids", map.void_count()),
        values,
        cell_size.map_or("the file gives no cell size; set one with --cell-size".into(), |cell| {
            format!("cells of {:.3} × {:.3} m", cell.x, cell.y)
        }),
        format!(
            "as terrain, {:.1} × {:.1} m and from {:.1} to {:.1} m high",
            size.x, size.z, bounds.min.y, bounds.max.y
        ),
    ];
    let shown = at.iter().map(|value| value.as_ref().map_or("a void".into(), Value::to_string));
    text.extend(points.iter().zip(shown).map(|([column, row], value)| format!("column {column}, row {row}: {value}")));
    let facts = json!({
        "kind": "heightmap", "width": width, "height": height, "min": stored(min), "max": stored(max),
        "voids": map.void_count(), "cell_size": cell_size.map(|cell| cell.to_array()), "at": at
    });
    Ok((facts, text))
}

fn tiles(terrain: &Terrain, count: usize) -> (Value, Vec<String>) {
    let surface = Terrain { refine: None, ..terrain.clone() }.surface();
    let (size, cell) = (2.0 * surface.data_bounds().half_size(), surface.step.x);
    let middle = surface.lat_lon_at(Default::default()).map(|it| [it.latitude, it.longitude]);
    let mut text = vec![
        format!("a folder of {count} tiles, with cells from {cell:.3} m"),
        format!("as terrain, {:.1} × {:.1} m", size.x, size.z),
    ];
    text.extend(middle.map(|[latitude, longitude]| format!("centred on {latitude:.6},{longitude:.6}")));
    (
        json!({"kind": "tiles", "tiles": count, "cell_size": [cell, cell], "size": [size.x, size.z], "origin": middle}),
        text,
    )
}

/// Converts a value to JSON with its shortest digits, and no decimal point if it is whole.
fn stored(value: f32) -> Value {
    value.to_string().parse().unwrap_or_default()
}

fn model(world: &World) -> (Value, Vec<String>) {
    let model = world.each::<ModelInstance>().next().map(|(_, instance)| instance.file.get()).unwrap_or_default();
    let Model { nodes, meshes, materials, skins, clips, .. } = &*model;
    let drawn = || world.each::<MeshRenderer>().map(|(_, renderer)| renderer.mesh.get());
    let triangles: usize = drawn().map(|mesh| mesh.triangle_count()).sum();
    let vertices: usize = drawn().map(|mesh| mesh.positions.len()).sum();
    let bounds = Some(model.bounds()).filter(|bounds| !bounds.is_empty());
    let joints: Vec<_> = skins.iter().map(|skin| skin.joints.len()).collect();
    let targets: usize = meshes.iter().filter_map(|mesh| Some(mesh.first()?.targets.len())).sum();
    let material_names: Vec<_> = materials.iter().map(|(name, _)| name.as_str()).collect();
    // Use the objects' names, which also exist for nodes that are unnamed in the file.
    let objects = world.find_with::<ModelInstance>().map(|root| world.model_nodes(root)).unwrap_or_default();
    let names = |wanted: fn(&ModelNode) -> bool| -> Vec<_> {
        let objects = objects.iter().zip(nodes).filter(|(_, node)| wanted(node));
        objects.filter_map(|(object, _)| Some(world.object(*object)?.name().to_owned())).collect()
    };
    let (all, lights, cameras) =
        (names(|_| true), names(|node| node.light.is_some()), names(|node| node.camera.is_some()));

    let mut text = vec![format!("a model of {} nodes, {triangles} triangles and {vertices} vertices", nodes.len())];
    text.extend(
        bounds
            .map(|bounds| bounds.max - bounds.min)
            .map(|size| format!("{:.3} × {:.3} × {:.3} m", size.x, size.y, size.z)),
    );
    let lists = [
        ("nodes", all.join(", ")),
        ("materials", material_names.join(", ")),
        ("lights", lights.join(", ")),
        ("cameras", cameras.join(", ")),
    ];
    text.extend(
        lists
            .iter()
            .filter(|(_, list)| !list.is_empty())
            .map(|(name, list)| format!("{name}: {list:.400}{}", if list.chars().count() > 400 { "…" } else { "" })),
    );
    text.extend(joints.iter().map(|joints| format!("a skin of {joints} joints")));
    text.extend((targets > 0).then(|| format!("{targets} morph targets")));
    text.extend(
        clips.iter().enumerate().map(|(index, clip)| format!("clip {index} `{}`: {:.3} s", clip.name, clip.duration())),
    );
    let clips: Vec<_> =
        clips.iter().map(|clip| json!({"name": clip.name, "duration": stored(clip.duration())})).collect();
    let facts = json!({
        "kind": "model", "triangles": triangles, "vertices": vertices,
        "bounds": bounds.map(|bounds| [bounds.min, bounds.max].map(|corner| corner.to_array().map(stored))),
        "nodes": all, "materials": material_names, "lights": lights, "cameras": cameras, "skins": joints,
        "morph_targets": targets, "clips": clips, "files": files_of(world)
    });
    (facts, text)
}

fn files_of(world: &World) -> Vec<String> {
    world.assets.files().iter().map(|file| file.display().to_string()).collect()
}

fn scene(world: &World) -> Result<(Value, Vec<String>)> {
    let counts = world
        .registry()
        .components()
        .map(|kind| (kind.name(), world.objects().filter(|object| kind.is_on(*object)).count()));
    let components: BTreeMap<_, _> = counts.filter(|(_, count)| *count > 0).collect();
    let triangles: usize = world.each::<MeshRenderer>().map(|(_, renderer)| renderer.mesh.get().triangle_count()).sum();
    let layers: Vec<_> = world.layers.iter().map(|(_, name)| name).collect();
    let files = files_of(world);
    let objects = world.object_count();

    let mut text = vec![
        format!("a scene of {objects} objects and {triangles} triangles"),
        format!("layers: {}", layers.join(", ")),
    ];
    text.extend(components.iter().map(|(name, count)| format!("{name}: {count}")));
    text.extend(files.iter().map(|file| format!("uses {file}")));
    let facts = json!({"kind": "scene", "objects": objects, "triangles": triangles, "components": components, "layers": layers, "files": files});
    Ok((facts, text))
}
