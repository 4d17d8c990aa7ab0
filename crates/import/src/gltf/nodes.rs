//! glTF's scenes and nodes, with their cameras, lights and instances.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use orogen_core::{Component, Result, Transform};
use orogen_scene::{Camera, Light, LightKind, Model, ModelNode};

use super::accessor::Accessors;
use super::schema::{self, Attributes, Root, entry};
use super::{each, gather};
use crate::Source;

/// The illuminance in lux at which a light that has no range is taken to end.
const FAINTEST: f32 = 0.001;

/// Which of the document's nodes the model has, and in what order.
pub(super) struct Tree {
    /// Parents first: the scene's nodes, then the trees outside it that hold joints.
    order: Vec<usize>,
    in_scene: usize,
    parents: Vec<Option<usize>>,
    /// For each of the document's nodes, its index in `order`.
    places: Vec<Option<usize>>,
}

impl Tree {
    pub fn new(source: &Source, root: &Root) -> Result<Self> {
        let mut parents = vec![None; root.nodes.len()];
        each(source, ("nodes", &root.nodes), |index, node| {
            node.children.iter().try_for_each(|&child| {
                entry(&root.nodes, "nodes", child)?;
                parents[child].replace(index).map_or(Ok(()), |other| {
                    Err(format!(
                        "its child {child} is also a child of node {other}; a node has one parent, and no cycle"
                    ))
                })
            })
        })?;
        let subtree = |top: usize| {
            let mut left = vec![top];
            std::iter::from_fn(move || left.pop().inspect(|&node| left.extend(root.nodes[node].children.iter().rev())))
        };
        let mut tops = vec![None; root.nodes.len()];
        for top in (0..parents.len()).filter(|&node| parents[node].is_none()) {
            subtree(top).for_each(|node| tops[node] = Some(top));
        }
        let tops = each(source, ("nodes", &tops), |_, top| top.ok_or("it is in, or below, a cycle of nodes".into()))?;
        let tops_of = |nodes: &[usize]| nodes.iter().map(|&node| entry(&tops, "nodes", node).copied()).collect();

        let scenes: Vec<Vec<_>> = each(source, ("scenes", &root.scenes), |_, scene| tops_of(&scene.nodes))?;
        let skeletons = each(source, ("skins", &root.skins), |_, skin| tops_of(&skin.joints))?;
        let shown = match root.scene {
            Some(scene) => entry(&scenes, "scenes", scene).map_err(|message| source.error("scene", message))?,
            None => scenes.first().unwrap_or(&tops),
        };
        let (mut order, mut places) = (Vec::new(), vec![None; root.nodes.len()]);
        let [in_scene, _] = [shown, &skeletons.concat()].map(|tops| {
            for &top in tops {
                for node in places[top].is_none().then(|| subtree(top)).into_iter().flatten() {
                    places[node] = Some(order.len());
                    order.push(node);
                }
            }
            order.len()
        });
        Ok(Self { order, in_scene, parents, places })
    }

    /// Returns the model's index for a node of the document, or `None` if the model leaves it out.
    pub fn place(&self, node: usize) -> Result<Option<usize>, String> {
        entry(&self.places, "nodes", node).copied()
    }
}

pub(super) fn read(accessors: &Accessors, tree: &Tree) -> Result<Vec<ModelNode>> {
    let (source, root) = (accessors.buffers.source, accessors.buffers.root);
    let cameras = each(source, ("cameras", &root.cameras), |_, written| camera(written))?;
    let lights = each(source, ("lights", &root.extensions.punctual.lights), |_, written| light(written))?;
    let most_targets = |mesh: &schema::Mesh| mesh.primitives.iter().map(|it| it.targets.len()).max().unwrap_or(0);
    let targets: Vec<_> = root.meshes.iter().map(most_targets).collect();
    let read_node = |place: usize, index: usize| {
        let node = &root.nodes[index];
        let bare = ModelNode {
            name: node.name.clone(),
            parent: tree.parents[index].and_then(|parent| tree.places[parent]),
            transform: match node.matrix.map(|matrix| Affine3A::from_mat4(Mat4::from_cols_array(&matrix))) {
                Some(matrix) if matrix != Affine3A::IDENTITY => decompose(matrix),
                _ => Transform {
                    position: node.translation.into(),
                    rotation: unit(&node.rotation),
                    scale: node.scale.into(),
                },
            },
            hidden: !node.extensions.visibility.visible,
            ..ModelNode::default()
        };
        if place >= tree.in_scene {
            return Ok(bare);
        }
        let mut weights = Vec::new();
        if let Some(mesh) = node.mesh {
            let count = *entry(&targets, "meshes", mesh)?;
            source.reserve(count, size_of::<f32>())?;
            weights.extend(node.weights.as_ref().unwrap_or(&root.meshes[mesh].weights).iter().take(count));
            weights.resize(count, 0.0);
        }
        Ok(ModelNode {
            mesh: node.mesh,
            skin: node.skin,
            weights,
            instances: instances(accessors, &node.extensions.instancing.attributes)?,
            light: node.extensions.punctual.light.map(|light| entry(&lights, "lights", light).cloned()).transpose()?,
            camera: node.camera.map(|camera| entry(&cameras, "cameras", camera).cloned()).transpose()?,
            ..bare
        })
    };
    gather(source, "nodes", tree.order.iter().enumerate().map(|(place, &index)| (index, read_node(place, index))))
}

fn unit(rotation: &[f32]) -> Quat {
    Quat::from_vec4(Vec4::from_slice(rotation).normalize_or(Vec4::W))
}

/// Decomposes a matrix. Unlike glam's method, this accepts a scale of 0, which exporters use to hide or flatten a node.
fn decompose(matrix: Affine3A) -> Transform {
    let mut axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| Vec3::from(axis).as_dvec3());
    let mut scale = Vec3::from(axes.map(|axis| axis.length() as f32));
    if axes[0].cross(axes[1]).dot(axes[2]) < 0.0 {
        (axes[0], scale.x) = (-axes[0], -scale.x);
    }
    let mut axes = axes.map(|axis| axis.normalize_or_zero().as_vec3());
    for index in 0..3 {
        if axes[index] == Vec3::ZERO {
            let [next, last] = [1, 2].map(|step| axes[(index + step) % 3]);
            let any = (next + last).try_normalize().map_or(Vec3::X, |other| other.any_orthonormal_vector());
            axes[index] = next.cross(last).normalize_or(any);
        }
    }
    let rotation = unit(&Quat::from_rotation_axes(axes[0], axes[1], axes[2]).to_array());
    Transform { position: matrix.translation.into(), rotation, scale }
}

fn instances(accessors: &Accessors, attributes: &Attributes) -> Result<Vec<Transform>, String> {
    let list = |name, width| attributes.get(name).map(|&index| accessors.numbers(index, &[width])).transpose();
    let lists = [list("TRANSLATION", 3)?, list("ROTATION", 4)?, list("SCALE", 3)?];
    let count = lists.iter().flatten().map(|list| list.count()).max().unwrap_or(0);
    if lists.iter().flatten().any(|list| list.count() != count) {
        return Err("the accessors of its instances differ in their `count`".into());
    } else if count > Model::MAX_OBJECTS {
        return Err(format!("it has {count} instances, and the limit is {}", Model::MAX_OBJECTS));
    }
    accessors.buffers.source.reserve(count, size_of::<Transform>())?;
    let [positions, rotations, scales] = lists.each_ref().map(Option::as_ref);
    let instance = |index| Transform {
        position: positions.map_or(Vec3::ZERO, |list| Vec3::from_slice(list.get(index))),
        rotation: rotations.map_or(Quat::IDENTITY, |list| unit(list.get(index))),
        scale: scales.map_or(Vec3::ONE, |list| Vec3::from_slice(list.get(index))),
    };
    Ok((0..count).map(instance).collect())
}

fn camera(written: &schema::Camera) -> Result<Camera, String> {
    let (lens, camera) = match (&written.perspective, &written.orthographic) {
        (Some(lens), _) => (lens, Camera::perspective(lens.yfov.to_degrees())),
        (None, Some(lens)) => (lens, Camera::orthographic(2.0 * lens.ymag.abs())),
        (None, None) => return Err("it needs `perspective` or `orthographic`".into()),
    };
    Ok(Camera { near: lens.znear, far: lens.zfar, ..camera })
}

fn light(written: &schema::Light) -> Result<Light, String> {
    let kind = match written.r#type.as_str() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => LightKind::Spot,
        other => return Err(format!("its `type` is `{other:.20}`, and must be directional, point or spot")),
    };
    let outer_angle = written.spot.outer_cone_angle.to_degrees().clamp(0.01, 90.0);
    let light = Light {
        kind,
        color: written.color.into(),
        intensity: written.intensity,
        // glTF does not specify shadows, and only a few directional lights in a scene can have them.
        shadows: Some(false),
        range: written.range.filter(|range| *range > 0.0).unwrap_or((written.intensity / FAINTEST).sqrt().max(1.0)),
        inner_angle: written.spot.inner_cone_angle.to_degrees().clamp(0.0, outer_angle),
        outer_angle,
        ..Light::default()
    };
    light.check().map(|()| light)
}
