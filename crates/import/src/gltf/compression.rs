//! Meshopt's compressed buffer views, and Draco's compressed primitives.

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use orogen_scene::Mesh;

use super::accessor::Numbers;
use super::schema::{Accessor, Meshopt};
use crate::Source;

#[cfg(not(feature = "meshopt"))]
pub(super) fn meshopt(_: &Source, _: &Meshopt, _: &[u8]) -> Result<Vec<u8>, String> {
    Err("it needs Orogen's `meshopt` feature, which this build lacks".into())
}

#[cfg(feature = "meshopt")]
pub(super) fn meshopt(source: &Source, view: &Meshopt, bytes: &[u8]) -> Result<Vec<u8>, String> {
    use bytemuck::{cast_slice, cast_slice_mut, pod_collect_to_vec};
    use meshopt::{decode_index_buffer, decode_index_sequence};

    let &Meshopt { count, byte_stride: stride, .. } = view;
    // Meshopt cannot compress by more than this ratio, even for zeros.
    if count.saturating_mul(stride) > 1024 * bytes.len() {
        return Err(format!("its `count` is {count}, which {} compressed bytes cannot hold", bytes.len()));
    }
    source.reserve(count, stride)?;
    // The library aborts on sizes that the specification rules out, so none may reach it.
    let words: Option<Vec<u32>> = match (view.mode.as_str(), stride) {
        ("TRIANGLES", 2) if count % 3 == 0 => {
            decode_index_buffer::<u16>(bytes, count).ok().map(|it| pod_collect_to_vec(&it))
        }
        ("TRIANGLES", 4) if count % 3 == 0 => decode_index_buffer(bytes, count).ok(),
        ("INDICES", 2) => decode_index_sequence::<u16>(bytes, count).ok().map(|it| pod_collect_to_vec(&it)),
        ("INDICES", 4) => decode_index_sequence(bytes, count).ok(),
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => {
            let mut words = vec![0_u32; count * stride / 4];
            #[expect(unsafe_code, reason = "the safe wrapper needs the stride when it is compiled")]
            // SAFETY: `words` has `count` × `stride` bytes, and the input is passed with its length.
            let status = unsafe {
                meshopt::ffi::meshopt_decodeVertexBuffer(
                    words.as_mut_ptr().cast(),
                    count,
                    stride,
                    bytes.as_ptr(),
                    bytes.len(),
                )
            };
            (status == 0).then_some(words)
        }
        (mode, _) => return Err(format!("meshopt has no mode `{mode:.20}` for {count} elements of {stride} bytes")),
    };
    let mut words = words.ok_or("its meshopt data is truncated or damaged; export it again")?;
    match (view.filter.as_str(), stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<i8>(cast_slice_mut(&mut words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<i16>(cast_slice_mut(&mut words)),
        (filter, _) => return Err(format!("meshopt has no filter `{filter:.20}` for elements of {stride} bytes")),
    }
    Ok(cast_slice(&words)[..count * stride].to_vec())
}

pub(super) struct DracoMesh(draco_core::Mesh);

impl DracoMesh {
    pub fn new(source: &Source, bytes: &[u8]) -> Result<Self, String> {
        let limits = DecodeLimits::default()
            .with_max_points(Mesh::MAX_VERTICES as u64)
            .with_max_faces(Mesh::MAX_TRIANGLES as u64);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh)
            .map_err(|error| format!("its Draco data is truncated, damaged or too large ({error})"))?;
        source.reserve(mesh.num_faces(), 12).map(|()| Self(mesh))
    }

    pub fn indices(&self) -> Vec<u32> {
        self.0.faces().iter().flatten().map(|point| point.0).collect()
    }

    pub fn attribute(&self, id: u32, accessor: &Accessor, widths: &[usize]) -> Result<Numbers, String> {
        let attribute =
            self.0.attribute_by_unique_id(id).ok_or_else(|| format!("the Draco data has no attribute {id}"))?;
        let (width, meaning) = (accessor.width(widths)?, accessor.meaning()?);
        let mut values = attribute.read_f32s(self.0.num_points(), width);
        if attribute.data_type().is_integral() {
            values.iter_mut().for_each(|value| *value = meaning(*value));
        }
        Ok(Numbers { width, values: values.into() })
    }
}
