//! `orogen info`.

use std::collections::BTreeMap;

use orogen::{Error, FileKind, HeightScale, MeshRenderer, Result, Terrain, World};
use serde_json::{Value, json};

use crate::args::Source;
use crate::{print, print_json};

pub fn describe(source: &Source, as_json: bool, points: &[[u32; 2]]) -> Result {
    let game = source.open(None)?;
    let (facts, text) = match (source.kind()?, game.world.each::<Terrain>().next()) {
        (FileKind::Heightmap, Some((_, terrain))) => heightmap(terrain, points),
        _ if points.is_empty() => scene(&game.world),
        _ => Err(Error::new("`--at` is for a heightmap, and this is a scene")),
    }
    .map_err(|error| Error::in_file(&source.file, error))?;
    if as_json { print_json(&facts) } else { print(format_args!("{}: {}", source.file.display(), text.join("\n  "))) }
}

fn heightmap(terrain: &Terrain, points: &[[u32; 2]]) -> Result<(Value, Vec<String>)> {
    let surface = terrain.surface();
    let (map, bounds) = (&surface.heightmap, surface.bounds());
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

/// With its shortest digits, and no point if it is whole.
fn stored(value: f32) -> Value {
    value.to_string().parse().unwrap_or_default()
}

fn scene(world: &World) -> Result<(Value, Vec<String>)> {
    let counts = world
        .registry()
        .components()
        .map(|kind| (kind.name(), world.objects().filter(|object| kind.is_on(*object)).count()));
    let components: BTreeMap<_, _> = counts.filter(|(_, count)| *count > 0).collect();
    let triangles: usize = world.each::<MeshRenderer>().map(|(_, renderer)| renderer.mesh.get().triangle_count()).sum();
    let layers: Vec<_> = world.layers.iter().map(|(_, name)| name).collect();
    let files: Vec<_> = world.assets.files().iter().map(|file| file.display().to_string()).collect();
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
