//! Each mesh's triangles and bottom-level BVH, in the buffers that rays read.

use std::collections::BTreeSet;

use glam::Vec3;
use orogen_core::{AssetId, Handle};
use orogen_scene::{Aabb, Mesh, Topology};
use rustc_hash::FxHashMap;

use super::bvh::{Bvh, Node};
use crate::gpu::{Gpu, Table};
use crate::scene::Jobs;
use crate::scene::colors;

/// A mesh with more triangles is traced at a coarser LOD, if it has one.
const USUAL_TRIANGLES: usize = 60_000;
/// The triangle limits for one mesh and for all meshes. A mesh that does not fit neither blocks nor bounces indirect
/// light.
const LARGEST_MESH: usize = 500_000;
const MOST_TRIANGLES: usize = 1_500_000;
/// A live frame builds BVHs for up to this many triangles. Other meshes are built in the background.
const TRIANGLES_IN_FRAME: usize = 4000;

gpu_struct! {
    "Triangle" in super::PATHS.parts.concat();
    pub(super) struct Triangle {
        corner: Vec3,
        color: u32,
        first_edge: Vec3,
        padding: u32,
        second_edge: Vec3,
        more_padding: u32,
    }
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// Its first pair of nodes.
    pub root: u32,
    /// How far its triangles may be from the drawn triangles, in the mesh's local units.
    pub error: f32,
}

struct Built {
    bvh: Bvh,
    triangles: Vec<Triangle>,
    error: f32,
}

fn build(mesh: &Mesh) -> Built {
    let lods = if mesh.triangle_count() > USUAL_TRIANGLES { mesh.lods() } else { &[] };
    let lod = lods.iter().find(|lod| lod.indices.len() <= 3 * USUAL_TRIANGLES).or(lods.last());
    let corners: Vec<[usize; 3]> = match lod {
        Some(lod) => lod.indices.as_chunks().0.iter().map(|corners| corners.map(|it| it as usize)).collect(),
        None => mesh.triangles().take(LARGEST_MESH + 1).collect(),
    };
    let triangle = |corners: &[usize; 3]| {
        let [a, b, c] = corners.map(|corner| mesh.positions[corner]);
        let color = (colors::of_triangle(mesh, *corners) * 255.0).round().to_array().map(|channel| channel as u8);
        let (first_edge, second_edge, color) = (b - a, c - a, u32::from_le_bytes(color));
        (Aabb::around([a, b, c]), Triangle { corner: a, color, first_edge, padding: 0, second_edge, more_padding: 0 })
    };
    let mut items = Vec::from_iter(corners.iter().filter(|_| corners.len() <= LARGEST_MESH).map(triangle));
    let bvh = Bvh::new(&mut items, 4);
    Built { bvh, triangles: items.into_iter().map(|(_, it)| it).collect(), error: lod.map_or(0.0, |lod| lod.error) }
}

pub(super) struct Shapes {
    /// The top-level BVH of the objects comes first, followed by each mesh's BVH.
    pub nodes: Table<Node>,
    pub triangles: Table<Triangle>,
    reserved_nodes: u32,
    /// The numbers of nodes and triangles in use. A removed mesh keeps its space until `make_room` starts over.
    used: (u32, u32),
    has_garbage: bool,
    /// `None` for a mesh that did not fit.
    known: FxHashMap<AssetId, Option<Shape>>,
    /// The meshes being built in the background, each with a request number. An edit invalidates the request.
    awaited: FxHashMap<AssetId, u64>,
    jobs: Jobs<(AssetId, u64), Built>,
    requests: u64,
    built_in_frame: usize,
}

impl Shapes {
    pub fn new(gpu: &Gpu, reserved_nodes: u32) -> Self {
        let (known, awaited, jobs) = Default::default();
        Self {
            nodes: Table::new(gpu, "nodes for rays"),
            triangles: Table::new(gpu, "triangles for rays"),
            reserved_nodes,
            used: (reserved_nodes, 0),
            has_garbage: false,
            known,
            awaited,
            jobs,
            requests: 0,
            built_in_frame: 0,
        }
    }

    /// Returns whether any shape was added or removed.
    pub fn begin_frame(&mut self, edited: &BTreeSet<AssetId>) -> bool {
        self.built_in_frame = 0;
        let mut is_changed = false;
        for mesh in edited {
            self.awaited.remove(mesh);
            is_changed |= self.known.remove(mesh).is_some();
        }
        self.has_garbage |= is_changed;
        for ((mesh, request), built) in self.jobs.take_done() {
            if self.awaited.get(&mesh) == Some(&request) {
                self.add(mesh, built);
            }
            is_changed = true;
        }
        is_changed
    }

    pub fn is_waiting(&self) -> bool {
        !self.awaited.is_empty()
    }

    /// Call this before requesting all the shapes that are needed. It clears the buffers if edits have filled them.
    pub fn make_room(&mut self) {
        if self.used.1 as usize > MOST_TRIANGLES / 2 && std::mem::take(&mut self.has_garbage) {
            self.known.clear();
            self.used = (self.reserved_nodes, 0);
        }
        // Otherwise meshes that are not requested again would stay in `awaited` for ever.
        if self.jobs.is_idle() {
            self.awaited.clear();
        }
    }

    /// Returns a mesh's shape. Unless `waits` is set, a large mesh gives `None` for the first few frames.
    pub fn get(&mut self, handle: &Handle<Mesh>, waits: bool) -> Option<Shape> {
        if let Some(known) = self.known.get(&handle.id()) {
            return *known;
        }
        let mesh = Some(handle.get()).filter(|mesh| mesh.topology == Topology::Triangles)?;
        if waits || self.built_in_frame + mesh.triangle_count() <= TRIANGLES_IN_FRAME {
            self.built_in_frame += mesh.triangle_count();
            return self.add(handle.id(), build(&mesh));
        }
        self.requests += 1;
        let request = *self.awaited.entry(handle.id()).or_insert(self.requests);
        self.jobs.start([(handle.id(), request)], 64, move |_| build(&mesh));
        None
    }

    fn add(&mut self, mesh: AssetId, Built { bvh, triangles, error }: Built) -> Option<Shape> {
        let (root, first) = self.used;
        let shape = (first as usize + triangles.len() <= MOST_TRIANGLES).then(|| {
            self.used = (root + bvh.0.len() as u32, first + triangles.len() as u32);
            (root..).zip(bvh.0).for_each(|(index, node)| self.nodes.set(index, node.moved(root, first)));
            (first..).zip(triangles).for_each(|(index, triangle)| self.triangles.set(index, triangle));
            Shape { root, error }
        });
        self.awaited.remove(&mesh);
        self.known.insert(mesh, shape);
        shape
    }
}
