//! Keeping finished geometry in the cache of derived data.

use orogen_core::Result;
use orogen_core::derived::{Cacheable, Decoder, DerivedCache, Encoder, Key, revision_of};
use orogen_scene::{Influences, Mesh, MeshLod, MorphTarget, Topology};

use crate::geometry::{Geometry, MaterialNeeds};

/// Returns the result of `finish` for a model's meshes, from the cache if possible.
pub(crate) fn get_or_finish(
    meshes: Vec<Vec<Geometry>>,
    needs: &[MaterialNeeds],
    finish: impl FnOnce(Vec<Vec<Geometry>>) -> Result<Vec<Vec<Geometry>>>,
) -> Result<Vec<Vec<Geometry>>> {
    /// Smaller models are not cached, as finishing one takes about as long as storing it.
    const FEWEST_CORNERS: usize = 12_000;
    const REVISION: u64 = revision_of(&[
        include_str!("cached.rs"),
        include_str!("finish.rs"),
        include_str!("geometry.rs"),
        include_str!("indexing.rs"),
        include_str!("lods.rs"),
    ]);

    if meshes.iter().flatten().map(|geometry| geometry.mesh.indices.len()).sum::<usize>() < FEWEST_CORNERS {
        return finish(meshes);
    }
    let key = Key::new("model geometry", REVISION, |inputs| {
        inputs.value(u8::from(cfg!(feature = "meshopt")));
        meshes.encode(inputs);
        for MaterialNeeds { tangents, is_blended } in needs {
            inputs.list(tangents.as_slice());
            inputs.value(u8::from(*is_blended));
        }
    });
    DerivedCache::shared().get_or_make(key, || finish(meshes))
}

impl Cacheable for Geometry {
    fn encode(&self, encoder: &mut Encoder) {
        let Self { place, mesh, material, influences, targets } = self;
        encoder.text(place);
        encode_mesh(mesh, encoder);
        encoder.list(material.map(|index| index as u64).as_slice());
        influences.encode(encoder);
        encoder.value(targets.len() as u64);
        for MorphTarget { name, positions, normals, tangents } in targets {
            encoder.text(name);
            [positions, normals, tangents].into_iter().for_each(|list| encoder.list(list));
        }
    }

    fn decode(decoder: &mut Decoder) -> Option<Self> {
        let target = |decoder: &mut Decoder| {
            let name = decoder.text()?;
            Some(MorphTarget { name, positions: decoder.list()?, normals: decoder.list()?, tangents: decoder.list()? })
        };
        Some(Self {
            place: decoder.text()?,
            mesh: decode_mesh(decoder)?,
            material: decoder.list::<u64>()?.first().map(|&index| index as usize),
            influences: Influences::decode(decoder)?,
            targets: (0..decoder.value::<u64>()?).map(|_| target(decoder)).collect::<Option<_>>()?,
        })
    }
}

fn encode_mesh(mesh: &Mesh, encoder: &mut Encoder) {
    encoder.list(&mesh.positions);
    encoder.list(&mesh.indices);
    encoder.list(&mesh.normals);
    encoder.list(&mesh.uvs);
    encoder.list(&mesh.uvs2);
    encoder.list(&mesh.colors);
    encoder.list(&mesh.tangents);
    encoder.value(mesh.topology as u8);
    let lods = mesh.lods();
    encoder.value(lods.len() as u8);
    for MeshLod { indices, error } in lods {
        encoder.list(indices);
        encoder.value(*error);
    }
}

fn decode_mesh(decoder: &mut Decoder) -> Option<Mesh> {
    let mut mesh = Mesh::default();
    mesh.positions = decoder.list()?;
    mesh.indices = decoder.list()?;
    mesh.normals = decoder.list()?;
    mesh.uvs = decoder.list()?;
    mesh.uvs2 = decoder.list()?;
    mesh.colors = decoder.list()?;
    mesh.tangents = decoder.list()?;
    let topology: u8 = decoder.value()?;
    mesh.topology =
        [Topology::Triangles, Topology::Lines, Topology::Points].into_iter().find(|it| *it as u8 == topology)?;
    let lods = (0..decoder.value::<u8>()?).map(|_| Some(MeshLod { indices: decoder.list()?, error: decoder.value()? }));
    Some(mesh.with_lods(lods.collect::<Option<Vec<_>>>()?))
}
