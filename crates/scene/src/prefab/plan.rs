//! A prefab's objects as a flat list, built once for all of its instances.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use orogen_core::reflect::Value;
use orogen_core::{AnyHandle, AssetId, GameObject, Handle, Layers, ObjectRef, PreciseTransform, Result, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Instance, Prefab, PrefabInstance, PrefabPart};
use crate::file::unknown_components;
use crate::model::{Edits, ModelPart, parts_of};
use crate::{FileId, UniqueNames};

pub(super) struct Plan {
    pub file: PathBuf,
    /// The pieces, parents first. They include the objects of nested prefabs.
    pub pieces: Vec<Piece>,
    /// The index of the piece for each key. A node that has an id can also be reached by its path.
    pub keys: FxHashMap<String, usize>,
    /// The layers of the scratch world that the prefab was read into. `numbers` maps that world's objects to pieces.
    pub layers: Layers,
    pub numbers: FxHashMap<GameObject, usize>,
    /// The assets that its files define.
    pub definitions: FxHashSet<AssetId>,
    /// The nested prefabs, with the plans that they had when this one was read. Holding the handle keeps a prefab from
    /// being read twice.
    pub inner: Vec<(Handle<Prefab>, Arc<Plan>)>,
    /// The files of the nested prefabs, at every depth.
    pub sources: Vec<PathBuf>,
    pub depth: usize,
    pub object_count: usize,
}

pub(super) struct Piece {
    /// The name by which scene files and later versions of the prefab identify the piece.
    pub key: String,
    /// The parent's index. For a model's node, this is the piece that has the model.
    pub parent: Option<usize>,
    /// For a model's node: its key in the model, and the fields that the prefab sets.
    pub node: Option<(String, Edits)>,
    /// Whether it is the instance of a prefab inside this one.
    pub is_instance: bool,
    pub name: String,
    pub active: bool,
    pub layer: Option<String>,
    pub transform: PreciseTransform,
    /// The components, with every field. They refer to the objects and layers of the scratch world.
    pub components: Components,
    /// Components of types that this program doesn't know.
    pub unknown: BTreeMap<String, serde_json::Value>,
}

pub(super) type Components = BTreeMap<String, Value>;

/// Maps an object that a prefab or a model created to the root of that instance, and to its key there.
type Makers = FxHashMap<GameObject, (GameObject, String)>;

/// The objects of a world that would be the pieces of its plan, with their keys.
struct Outline<'a> {
    of_models: Makers,
    inner: BTreeMap<PathBuf, (Handle<Prefab>, Arc<Plan>)>,
    objects: Vec<ObjectRef<'a>>,
    numbers: FxHashMap<GameObject, usize>,
    own_keys: Vec<String>,
    keys: FxHashMap<String, usize>,
}

impl<'a> Outline<'a> {
    /// `more_ids` supplies ids for objects that have none.
    fn of(world: &'a World, more_ids: &FxHashMap<GameObject, String>) -> Self {
        let (mut of_models, mut of_prefabs, mut inner) = (Makers::default(), Makers::default(), BTreeMap::new());
        for root in world.objects().map(|object| object.id()) {
            let nodes = parts_of(world, root).into_iter();
            of_models.extend(nodes.filter_map(|node| Some((node, (root, world.get::<ModelPart>(node)?.key().into())))));
            if let Some((instance, component)) = Instance::on(world, root).zip(world.get::<PrefabInstance>(root)) {
                of_prefabs.extend(instance.keyed_parts().map(|(key, part)| (part, (root, key.to_owned()))));
                inner.insert(instance.plan.file.clone(), (component.file.clone(), instance.plan));
            }
        }
        // Nodes that no file mentions are not pieces. Their model creates them.
        let is_piece = |object: &ObjectRef| {
            !of_models.contains_key(&object.id()) || object.has::<FileId>() || object.has::<PrefabPart>()
        };
        let objects: Vec<_> = world.objects().filter(is_piece).collect();
        let numbers: FxHashMap<_, _> = objects.iter().map(ObjectRef::id).zip(0..).collect();
        let (own_keys, keys) = keys(&objects, &numbers, more_ids, |id| of_prefabs.get(&id).or(of_models.get(&id)));
        Self { of_models, inner, objects, numbers, own_keys, keys }
    }
}

/// What the `node` of an override would call each object, if the world were saved with `more_ids` and used as a prefab.
pub(crate) fn keys_of(world: &World, more_ids: &FxHashMap<GameObject, String>) -> Vec<(GameObject, String)> {
    let Outline { objects, own_keys, .. } = Outline::of(world, more_ids);
    objects.iter().map(ObjectRef::id).zip(own_keys).collect()
}

impl Plan {
    /// The plan of `file`, which is all that was loaded into `world`.
    pub fn of(world: &World, file: PathBuf, definitions: &[(String, AnyHandle)]) -> Result<Self> {
        let Outline { of_models, inner, objects, numbers, own_keys, keys } = Outline::of(world, &FxHashMap::default());
        let pieces = objects.iter().zip(own_keys).map(|(&object, key)| {
            let node = of_models.get(&object.id()).zip(object.get::<ModelPart>());
            let parent = node.map(|((owner, _), _)| *owner).or(object.parent());
            let from_model = node.and_then(|(_, part)| part.unchanged_components(object).ok()).unwrap_or_default();
            let mut components = BTreeMap::new();
            for kind in world.registry().components().filter(|kind| !from_model.contains(&kind.name())) {
                components.extend(kind.value(world, object.id())?.map(|value| (kind.name().to_owned(), value)));
            }
            // A nested prefab's objects are already pieces of this plan.
            if object.has::<PrefabInstance>() {
                components.remove("prefab");
            }
            Ok(Piece {
                key,
                parent: parent.and_then(|parent| numbers.get(&parent).copied()),
                node: node.map(|((_, key), part)| (key.clone(), part.edits(object))),
                is_instance: object.has::<PrefabInstance>()
                    || object.get::<PrefabPart>().is_some_and(|part| part.piece().is_instance),
                name: object.name().to_owned(),
                active: object.is_active_self(),
                layer: object.own_layer().and_then(|layer| world.layers.name(layer)).map(str::to_owned),
                transform: object.precise_local(),
                components,
                unknown: unknown_components(object, true),
            })
        });
        let pieces = pieces.collect::<Result<_>>()?;

        let inner: Vec<_> = inner.into_values().collect();
        let sources: BTreeSet<_> = inner.iter().flat_map(|(_, plan)| plan.sources.iter().chain([&plan.file])).collect();
        let defined_inside = inner.iter().flat_map(|(_, plan)| plan.definitions.iter().copied());
        Ok(Self {
            file,
            pieces,
            keys,
            layers: world.layers.clone(),
            numbers,
            definitions: definitions.iter().map(|(_, asset)| asset.id()).chain(defined_inside).collect(),
            sources: sources.into_iter().cloned().collect(),
            depth: 1 + inner.iter().map(|(_, plan)| plan.depth).max().unwrap_or(0),
            inner,
            object_count: world.objects().count(),
        })
    }

    pub fn holds(&self, file: &Path) -> bool {
        self.file == file || self.sources.iter().any(|source| source == file)
    }
}

/// Returns the key of each object, and a map from each key or path to the object's index.
fn keys<'a>(
    objects: &[ObjectRef],
    numbers: &FxHashMap<GameObject, usize>,
    more_ids: &FxHashMap<GameObject, String>,
    maker: impl Fn(GameObject) -> Option<&'a (GameObject, String)>,
) -> (Vec<String>, FxHashMap<String, usize>) {
    let mut taken = UniqueNames::default();
    // Claim the real ids first, so that no generated key takes one.
    let ids = objects.iter().map(|object| {
        let id = object.get::<FileId>().and_then(FileId::id).or(more_ids.get(&object.id()).map(String::as_str));
        id.filter(|id| taken.claim(id))
    });
    let ids: Vec<_> = ids.collect();
    let (mut keys, mut meanings) = (Vec::<String>::new(), FxHashMap::default());
    for (number, (object, id)) in objects.iter().zip(ids).enumerate() {
        let path = maker(object.id()).and_then(|(root, key)| Some(format!("{}/{key}", keys.get(*numbers.get(root)?)?)));
        let key = match (id, path) {
            (Some(id), path) => {
                meanings.extend(path.filter(|path| taken.claim(path)).map(|path| (path, number)));
                id.to_owned()
            }
            (None, Some(path)) => taken.claim_like(&path),
            (None, None) => taken.claim_like(if object.name().is_empty() { "object" } else { object.name() }),
        };
        meanings.insert(key.clone(), number);
        keys.push(key);
    }
    (keys, meanings)
}
