//! Giving a terrain layers and scatter to paint, and taking single trees out of its scatter.

use std::path::Path;

use glam::{DVec3, Vec3, Vec3Swizzles};
use orogen::prelude::*;
use orogen::{Aabb, Error, Mask, PropInstance, ScatterPart, Solid};
use orogen_terrain::{Instance, Placer, upright_turn};
use serde_json::{Value, json};

use super::{Document, to_millimetres};

/// One instance of a terrain's scatter: a tree, a bush or a rock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tree {
    terrain: GameObject,
    kind: usize,
    instance: Instance,
    /// The X and Z that identify the instance in its kind's `removed` list.
    site: [f32; 2],
    /// The world position of the instance.
    pub position: DVec3,
    /// The width and height of the instance, in metres.
    pub size: Vec2,
}

/// Whether a kind's instances stand apart, like trees and rocks, rather than cover the ground, like grass.
fn is_sparse(kind: &Scatter) -> bool {
    (1e-9..0.25).contains(&kind.density)
}

fn bounds_of_kind(kind: &Scatter) -> Aabb {
    let mut bounds: Aabb = kind.expanded().parts.iter().map(|part| part.mesh.get().bounds()).collect();
    if let Some(model) = &kind.model {
        model.get().each_mesh_at_rest(|mesh, matrix, _| bounds = bounds.union(mesh.bounds().transformed(&matrix)));
    }
    bounds
}

/// Returns the `collider` fields that match a scatter kind's collision shape.
pub(crate) fn collider_of(solid: Solid) -> Value {
    match solid {
        Solid::Capsule { radius, height } => {
            json!({"shape": "capsule", "radius": radius, "height": height, "center": [0, height / 2.0, 0]})
        }
        Solid::Sphere { radius } => json!({"shape": "sphere", "radius": radius}),
        Solid::Box { size } => json!({"size": size, "center": [0, size[1] / 2.0, 0]}),
    }
}

impl Document {
    /// Returns the selected terrain, or else any terrain. A terrain in a prefab's backdrop does not count.
    pub(crate) fn terrain(&self) -> Option<GameObject> {
        let selected = self.selection.primary().filter(|&object| self.world().get::<Terrain>(object).is_some());
        selected.or_else(|| self.world().find_with::<Terrain>()).filter(|_| !self.has_backdrop())
    }

    /// The indices of the terrain's kinds of tree, bush and rock.
    pub(super) fn sparse_kinds(&self) -> Vec<usize> {
        let terrain = self.terrain().and_then(|terrain| self.world().get::<Terrain>(terrain));
        let kinds = terrain.map(Terrain::scatter_in_use).unwrap_or_default();
        (0..kinds.len()).filter(|&index| is_sparse(&kinds[index])).collect()
    }

    fn change_terrain<R>(&mut self, label: &str, id: GameObject, change: impl FnOnce(&mut Terrain) -> R) -> Result<R> {
        self.edit(label, |world| {
            let terrain = world
                .get_mut::<Terrain>(id)
                .ok_or_else(|| Error::new("there is no terrain yet; import or generate one"))?;
            let outcome = change(terrain);
            terrain.check().map(|()| outcome).map_err(Error::new)
        })
    }

    /// Adds a layer to the terrain, and returns the layer's name.
    pub(crate) fn add_layer(&mut self, look: Look) -> Result<String> {
        self.change_terrain("Add a layer", self.terrain().unwrap_or_default(), |terrain| {
            let mut taken = orogen_scene::UniqueNames::default();
            terrain.adopt_appearance();
            terrain.layers.iter().for_each(|layer| _ = taken.claim(&layer.name));
            let name = taken.claim_like(&format!("{look:?}").to_lowercase());
            terrain.layers.push(TerrainLayer::generated(&name, look));
            name
        })
    }

    /// Adds a scatter kind to the terrain, and returns its index. With `is_painted`, it has no instances until painted.
    pub(crate) fn add_scatter(&mut self, kind: Scatter, is_painted: bool) -> Result<usize> {
        let mask = is_painted.then(|| Mask::from_fn(1, 1, |_, _| 0.0)).transpose()?.map(Into::into);
        let (patches, max_slope) = if is_painted { (1.0, None) } else { (0.6, Some(36.0)) };
        self.change_terrain("Add scatter", self.terrain().unwrap_or_default(), |terrain| {
            terrain.scatter = terrain.scatter_in_use().into_owned();
            // An explicit seed keeps the instances in place when an earlier kind is removed.
            let seeds = terrain.scatter.iter().enumerate().map(|(index, kind)| kind.seed_at(index));
            let seed = Some(seeds.max().map_or(0, |most| most.wrapping_add(1)));
            terrain.scatter.push(Scatter { mask, seed, patches, max_slope, ..kind });
            terrain.scatter.len() - 1
        })
    }

    /// Adds a model to the terrain's scatter as a kind to paint, and returns its index. The density is chosen from the
    /// model's size, and a tall model gets a trunk collider.
    pub fn scatter_model(&mut self, file: &Path) -> Result<usize> {
        let model = self.world().assets.load_file::<Model>(&self.folder().join(file))?;
        let terrain = self.terrain().and_then(|terrain| self.world().get::<Terrain>(terrain));
        let is_it = |kind: &Scatter| kind.model.as_ref() == Some(&model) && kind.mask.is_some();
        if let Some(known) = terrain.and_then(|terrain| terrain.scatter.iter().position(is_it)) {
            return Ok(known);
        }
        let kind = Scatter::of_model(model, 1.0);
        let size = 2.0 * bounds_of_kind(&kind).half_size();
        let (width, is_tall) = (size.x.max(size.z).max(0.05), size.y > 2.0 && size.y > size.x.max(size.z));
        let collider = match is_tall {
            true => Some(Solid::Capsule { radius: (0.06 * width).max(0.1), height: size.y }),
            false => (size.y > 0.7).then_some(Solid::Box { size: (0.8 * size).max(Vec3::splat(0.05).into()).into() }),
        };
        let density = (0.6 / (width * width) * 1e4).ceil().min(4e4) / 1e4;
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let sway = is_tall.then_some(0.003);
        self.add_scatter(Scatter { name, density, collider, sway, variation: Some(0.3), ..kind }, true)
    }

    /// Returns the nearest scattered tree, bush or rock along a ray, within `reach` metres.
    pub fn tree_on_ray(&self, from: DVec3, way: Vec3, reach: f64) -> Option<Tree> {
        let mut nearest: Option<(f64, Tree)> = None;
        for (id, terrain) in self.world().each::<Terrain>().filter(|_| !self.has_backdrop()) {
            let Some(to_world) = self.world().object(id).filter(|it| it.is_active()).map(|it| it.precise_matrix())
            else {
                continue;
            };
            for (kind, scatter) in terrain.scatter_in_use().iter().enumerate().filter(|(_, it)| is_sparse(it)) {
                let (placer, bounds) = (Placer::new(terrain, kind, &to_world), bounds_of_kind(scatter));
                let (size, stride) =
                    (Vec2::new(1.4 * bounds.half_size().x, bounds.max.y), f64::from(placer.spacing()) / 2.0);
                let along = (0..=(reach / stride) as u32).map(|step| from + way.as_dvec3() * stride * f64::from(step));
                let mut passed =
                    Vec::from_iter(along.map(|at| placer.site_at(to_world.inverse().transform_point3(at).xz())));
                passed.dedup();
                let around = |site: &glam::UVec2| {
                    std::array::from_fn::<_, 9, _>(|at| {
                        site.saturating_add_signed(glam::ivec2(at as i32 % 3, at as i32 / 3) - 1).to_array()
                    })
                };
                for site in std::collections::BTreeSet::from_iter(passed.iter().flat_map(around)) {
                    let Some(instance) = placer.instance(site.into()) else { continue };
                    let (position, size) = (to_world.transform_point3(instance.position.into()), size * instance.scale);
                    let distance = distance_to_post(from - position, way, size)
                        .filter(|it| *it < nearest.map_or(reach, |it| it.0));
                    let site = to_millimetres(placer.middle_of(site.into()).extend(0.0)).truncate().as_vec2().into();
                    nearest =
                        distance.map(|it| (it, Tree { terrain: id, kind, instance, site, position, size })).or(nearest);
                }
            }
        }
        nearest.map(|(_, tree)| tree)
    }

    /// Takes a tree out of its scatter.
    pub fn remove_tree(&mut self, tree: &Tree) -> Result {
        self.change_terrain("Remove a tree", tree.terrain, |terrain| {
            terrain.scatter = terrain.scatter_in_use().into_owned();
            if let Some(kind) = terrain.scatter.get_mut(tree.kind) {
                kind.removed.push(tree.site);
            }
        })
    }

    /// Replaces a scattered tree with an object that looks the same, and selects the object.
    pub fn detach_tree(&mut self, tree: &Tree) -> Result<GameObject> {
        let terrain = self.world().object(tree.terrain);
        let found = terrain
            .and_then(|it| Some((it.precise_matrix(), it.get::<Terrain>()?.scatter_in_use().get(tree.kind)?.clone())));
        let (to_world, kind) = found.ok_or_else(|| Error::new("its terrain no longer has that scatter"))?;
        self.step("Move a tree", |document| {
            document.remove_tree(tree)?;
            let name = kind.prop.map_or(kind.name.clone(), |prop| format!("{prop:?}").to_lowercase());
            let collider = kind.expanded().collider.map(|solid| json!({"collider": collider_of(solid)}));
            let id = document.spawn(&name, tree.position, &collider.unwrap_or_default())?;
            let mut object = super::fields::existing(&mut document.game.world, id)?.scaled([tree.instance.scale; 3]);
            object.set_rotation(upright_turn(&to_world) * tree.instance.rotation());
            if let Some(kind) = kind.prop {
                object.add(PropInstance { kind });
            }
            if let Some(model) = kind.model {
                object.add(ModelInstance::new(model));
            }
            for ScatterPart { mesh, material } in kind.parts {
                object
                    .world
                    .spawn("part")
                    .child_of(id)
                    .with(MeshRenderer { material, ..MeshRenderer::new(mesh, Material::default()) });
            }
            document.selection.set([id]);
            Ok(id)
        })
    }
}

/// Returns the distance along a ray to an upright post of this width and height that stands on the origin.
fn distance_to_post(from: DVec3, way: Vec3, size: Vec2) -> Option<f64> {
    let (way, size) = (way.as_dvec3(), size.as_dvec2());
    let on_post = |distance: f64| DVec3::Y * (from + way * distance).y.clamp(0.0, size.y);
    let level = -from.xz().dot(way.xz()) / way.xz().length_squared().max(1e-12);
    let distance = (on_post(level) - from).dot(way);
    (distance > 0.0 && (from + way * distance).distance(on_post(distance)) < size.x / 2.0).then_some(distance)
}
