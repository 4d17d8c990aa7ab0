//! The `terrain` scene. Bevy has no terrain, so this is plain meshes at full detail.

use std::array;

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy::tasks::ComputeTaskPool;

use crate::kit::Kit;

/// Cells along a chunk's side.
const CHUNK: u32 = 256;
const OCTAVES: usize = 8;

pub fn build(app: &mut App, kit: &Kit, cells: u32) {
    let ground = &Ground::new(cells);
    let chunks = ComputeTaskPool::get().scope(|scope| {
        for z in (0..cells).step_by(CHUNK as usize) {
            for x in (0..cells).step_by(CHUNK as usize) {
                let first = uvec2(x, z);
                scope.spawn(async move { ground.chunk(first, (cells - first).min(UVec2::splat(CHUNK))) });
            }
        }
    });
    let (world, corner) = (app.world_mut(), cells as f32 / -2.0);
    for chunk in chunks {
        let mesh = Mesh3d(world.add_asset(chunk));
        world.spawn((mesh, MeshMaterial3d(kit.grey.clone()), Transform::from_xyz(corner, 0.0, corner)));
    }
    kit.sun(world, Some(2000.0));
    kit.camera(app, move |time| (vec3(0.0, 300.0, 0.45 * cells as f32 - 50.0 * time), vec3(0.0, -0.25, -1.0)));
}

/// Each octave is a wave along X times one along Z, so two tables save nearly all of the sines.
/// They have a sample to spare at each end, for the normals.
struct Ground {
    along_x: Vec<[f32; OCTAVES]>,
    along_z: Vec<[f32; OCTAVES]>,
}

impl Ground {
    fn new(cells: u32) -> Self {
        let table = |wave: fn(f32, f32) -> f32| {
            let metres = (0..cells + 3).map(|sample| sample as f32 - 1.0 - cells as f32 / 2.0);
            metres.map(|at| array::from_fn(|octave| wave(at * (1 << octave) as f32 / 512.0, octave as f32))).collect()
        };
        Self {
            along_x: table(|angle, octave| 160.0 / 2.2f32.powf(octave) * (angle + octave).sin()),
            along_z: table(|angle, octave| (angle + 2.0 * octave).cos()),
        }
    }

    fn height(&self, x: u32, z: u32) -> f32 {
        self.along_x[x as usize].iter().zip(&self.along_z[z as usize]).map(|(x, z)| x * z).sum()
    }

    fn chunk(&self, first: UVec2, cells: UVec2) -> Mesh {
        let row = cells.x + 1;
        let vertex = |index: u32| {
            let (x, z) = (first.x + index % row, first.y + index / row);
            let height = |right, down| self.height(x + right, z + down);
            let normal = vec3(height(0, 1) - height(2, 1), 2.0, height(1, 0) - height(1, 2)).normalize();
            (vec3(x as f32, height(1, 1), z as f32), normal)
        };
        let (positions, normals): (Vec<_>, Vec<_>) = (0..row * (cells.y + 1)).map(vertex).unzip();
        let quad = |cell: u32| [0, row, 1, 1, row, row + 1].map(|offset| cell + cell / cells.x + offset);
        // No copy stays on the CPU after the upload.
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
            .with_inserted_indices(Indices::U32((0..cells.x * cells.y).flat_map(quad).collect()))
    }
}
