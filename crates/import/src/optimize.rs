//! Gives a mesh that a game builds the same last stage as an imported one.

use orogen_core::{Asset, Error, Result};
use orogen_scene::{Mesh, Model, Primitive};

use crate::geometry::{Geometry, MaterialNeeds};

/// Optimises geometry that a game builds, as Orogen does with an imported model.
pub trait Optimize: Sized {
    /// Returns the same triangles in vertex-cache order, with levels of detail. The vertices are renumbered, and a mesh
    /// without normals gets flat ones. Fails if the geometry is invalid.
    fn optimized(&self) -> Result<Self>;
}

impl Optimize for Mesh {
    fn optimized(&self) -> Result<Self> {
        Ok(finished(Geometry { mesh: self.clone(), ..Geometry::default() })?.mesh)
    }
}

impl Optimize for Primitive {
    fn optimized(&self) -> Result<Self> {
        let alone = Model { meshes: vec![vec![Self { material: None, ..self.clone() }]], ..Model::default() };
        alone.check().map_err(Error::new)?;
        let Self { mesh, material, influences, targets } = self.clone();
        let mesh = Mesh::clone(&mesh.get());
        Ok(finished(Geometry { mesh, material, influences, targets, ..Geometry::default() })?.into_primitive())
    }
}

fn finished(mut geometry: Geometry) -> Result<Geometry> {
    geometry.mesh.indices = geometry.mesh.corners().collect();
    geometry.finish(MaterialNeeds::default()).map_err(|(_, message)| Error::new(format!("a mesh: {message}")))
}
