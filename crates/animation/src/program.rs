//! A program: an animator compiled for one model, with its names resolved to indices.

use std::sync::{Arc, OnceLock};

use orogen_core::{Asset, suggest};
use orogen_scene::{Clip, Forward, Model, PoseFields};

use crate::animator::{Animator, LayerView};
use crate::bounds::{Extent, PoseLimits};
use crate::clip::BoundClip;
use crate::fault::{Checked, Fault, FaultPath, require};
use crate::humanoid::{Humanoid, NOT_HUMANOID, retarget};
use crate::logic::{BlendSpace, Condition};
use crate::machine::{AnimatorState, BorrowedClip, ClipEvent, ClipRef, Transition};
use crate::names::match_nodes;
use crate::pose::{FlatPose, Sample};
use crate::root_motion::RootPath;
use crate::skeleton::Skeleton;

pub(crate) struct Program {
    pub skeleton: Arc<Skeleton>,
    /// The animator that the program was compiled from.
    pub source: Animator,
    /// The model that each of the source's `clips` came from, to detect reloads.
    lenders: Vec<Arc<Model>>,
    /// The model's clips, and then those from other files.
    pub clips: Vec<NamedClip>,
    pub layers: Vec<Layer>,
    /// For each node, the fields that any clip animates.
    pub driven: Vec<PoseFields>,
    extent: OnceLock<Option<Extent>>,
}

pub(crate) struct NamedClip {
    pub name: String,
    pub keys: Arc<BoundClip>,
    /// Each event's time as a share of the clip's whole length, and its index in the source's `events`.
    pub events: Vec<(f64, usize)>,
    pub root: Option<RootPath>,
}

pub(crate) struct Layer {
    /// The nodes that the layer moves.
    pub mask: Vec<usize>,
    pub is_additive: bool,
    /// The clip whose first pose is an additive layer's reference pose. With `None`, each clip uses its own.
    pub reference: Option<usize>,
    /// One state for each clip, and then the states that the animator defines.
    pub states: Vec<State>,
    pub exits: Vec<CompiledTransition>,
}

pub(crate) struct State {
    pub name: String,
    pub clips: Vec<usize>,
    pub space: BlendSpace,
    pub speed: f32,
    /// Whether the state loops, or `None` to use its layer's setting.
    pub looping: Option<bool>,
}

/// A [`Transition`] with its names resolved.
pub(crate) struct CompiledTransition {
    pub from: Option<usize>,
    pub to: usize,
    pub when: Vec<Condition>,
    pub after: f64,
    pub fade: f32,
    pub keep_phase: bool,
}

/// Returns the index in `names` that `wanted` refers to. The first `own` names are the model's clips.
fn find<'a>(wanted: &ClipRef, kind: &str, own: usize, names: impl Iterator<Item = &'a str> + Clone) -> Checked<usize> {
    let name = match wanted {
        ClipRef::Index(index) if *index < own => return Ok(*index),
        _ if names.clone().next().is_none() => return Err(Fault::new("the model has no clips")),
        ClipRef::Index(index) => {
            return Err(Fault::new(format!("there is no clip {index}: the model has {own}, counted from 0")));
        }
        ClipRef::Name(name) => name,
    };
    let places = || names.clone().enumerate().filter(|(_, known)| known == name).map(|(place, _)| place);
    places().filter(|place| *place >= own).last().or_else(|| places().next()).ok_or_else(|| {
        let hint = suggest(name, names.clone().filter(|name| !name.is_empty()));
        let hint = if hint.is_empty() { "; `orogen info` lists a model's clips" } else { &hint };
        Fault::new(format!("there is no {kind} `{name:.80}`{hint}"))
    })
}

/// Returns the humanoids of the clip's file and of the animated model, if the clip is to be retargeted.
fn humanoids<'a>(
    wish: Option<bool>,
    (lender, skeleton): (&Model, &'a Skeleton),
    matches: &[Option<usize>],
) -> Checked<Option<(Humanoid, &'a Humanoid)>> {
    let both = || skeleton.humanoid().and_then(|own| Some((Humanoid::of(lender)?, own)));
    let differ = |(theirs, own): &(Humanoid, &Humanoid)| {
        theirs.segment_nodes().map(|it| matches[it]) != own.segment_nodes().map(Some)
    };
    match wish {
        None => Ok(both().filter(differ)),
        Some(true) => {
            both().map(Some).ok_or_else(|| Fault::new(format!("`retarget` needs two humanoids, and {NOT_HUMANOID}")))
        }
        Some(false) => Ok(None),
    }
}

fn borrow(borrowed: &BorrowedClip, lender: &Model, skeleton: &Skeleton, wish: Option<bool>) -> Checked<BoundClip> {
    lender.check().map_err(Fault::new).at("file")?;
    let names = lender.clips.iter().map(|clip| clip.name.as_str());
    let clip: &Clip = &lender.clips[find(&borrowed.clip, "clip", lender.clips.len(), names).at("clip")?];
    let matches = match_nodes(&lender.nodes, &skeleton.model.nodes);
    if let Some((theirs, own)) = humanoids(wish, (lender, skeleton), &matches)? {
        let clip = retarget(clip, (lender, &theirs), (&skeleton.model, own));
        return Ok(BoundClip::new(&clip, &skeleton.model, &skeleton.weights, |channel| Some(channel.node)));
    }
    let mut clip = clip.clone();
    let is_on_top = |node: usize| matches[node].is_some_and(|own| skeleton.parents[own].is_none());
    for channel in clip.channels.iter_mut().filter(|it| skeleton.forward != Forward::NegativeZ && is_on_top(it.node)) {
        channel.turn(skeleton.forward.turn());
    }
    let bound = BoundClip::new(&clip, lender, &skeleton.weights, |channel| matches[channel.node]);
    match clip.channels.first().filter(|_| bound.is_empty()).map(|channel| &lender.nodes[channel.node].name) {
        Some(name) => Err(Fault::new(format!(
            "it moves no node of this model, which has none named `{name:.80}`{}",
            suggest(name, skeleton.model.nodes.iter().map(|node| node.name.as_str()).filter(|name| !name.is_empty()))
        ))),
        None => Ok(bound),
    }
}

impl Program {
    pub fn new(animator: &Animator, skeleton: Arc<Skeleton>) -> Checked<Self> {
        let lenders: Vec<_> = animator.clips.values().map(|borrowed| borrowed.file.get()).collect();
        let named = |name: &String, keys| NamedClip { name: name.clone(), keys, events: Vec::new(), root: None };
        let own = skeleton.model.clips.iter().zip(&skeleton.clips);
        let mut clips: Vec<_> = own.map(|(clip, keys)| named(&clip.name, keys.clone())).collect();
        for ((name, borrowed), lender) in animator.clips.iter().zip(&lenders) {
            clips.push(named(
                name,
                Arc::new(borrow(borrowed, lender, &skeleton, animator.retarget).at(name).at("clips")?),
            ));
        }
        let mut driven = vec![PoseFields::default(); skeleton.parents.len()];
        clips.iter().for_each(|clip| clip.keys.mark(&mut driven));
        if let Some(settings) = &animator.root_motion {
            for clip in &mut clips {
                clip.root = Some(RootPath::new(settings, &skeleton, &clip.keys).at("root_motion.node")?);
            }
            let root = &mut driven[skeleton.node(&settings.node).at("root_motion.node")?];
            *root = root.with(PoseFields { position: true, rotation: settings.turn, scale: false });
        }
        let mut program = Self {
            skeleton,
            source: animator.clone(),
            lenders,
            clips,
            layers: Vec::new(),
            driven,
            extent: OnceLock::new(),
        };
        for (index, event) in animator.events.iter().enumerate() {
            program.add_event(index, event).at_item("events", index)?;
        }
        for (number, layer) in animator.all_layers().enumerate() {
            program.add_layer(&layer).in_layer(number)?;
        }
        Ok(program)
    }

    /// Whether the program is still valid for this animator and skeleton.
    pub fn fits(&self, animator: &Animator, skeleton: &Arc<Skeleton>) -> bool {
        Arc::ptr_eq(&self.skeleton, skeleton)
            && self.source.has_same_program(animator)
            && animator.clips.values().zip(&self.lenders).all(|(clip, lender)| Arc::ptr_eq(&clip.file.get(), lender))
    }

    /// Returns a bound on the model's size in any blend of the clips, or `None` if there is an additive layer, for
    /// which no bound is useful.
    pub fn extent(&self) -> Option<Extent> {
        *self.extent.get_or_init(|| {
            if self.layers.iter().any(|layer| layer.is_additive) {
                return None;
            }
            let mut limits = PoseLimits::of(&self.skeleton.rest);
            self.clips.iter().for_each(|clip| clip.keys.widen(&mut limits));
            if let Some(root) = self.clips.first().and_then(|clip| clip.root.as_ref()) {
                limits.offsets[root.node] *= root.growth();
            }
            Some(limits.extent(&self.skeleton))
        })
    }

    pub fn clip(&self, wanted: &ClipRef) -> Checked<usize> {
        find(wanted, "clip", self.skeleton.clips.len(), self.clips.iter().map(|clip| clip.name.as_str()))
    }

    pub fn state(&self, layer: usize, wanted: &ClipRef) -> Checked<usize> {
        let states = &self.layers[layer].states;
        let kind = if states.len() > self.clips.len() { "state or clip" } else { "clip" };
        find(wanted, kind, self.skeleton.clips.len(), states.iter().map(|state| state.name.as_str()))
    }

    fn add_event(&mut self, index: usize, event: &ClipEvent) -> Checked {
        let clip = self.clip(&event.clip).at("clip")?;
        let NamedClip { keys, events, .. } = &mut self.clips[clip];
        // The tolerance lets a rounded copy of the clip's length still mean its end.
        let is_within = (0.0..=keys.duration + 0.005).contains(&event.time);
        require(is_within, &format!("it must be from 0 to the clip's length, {} s", keys.duration)).at("time")?;
        let phase = if keys.duration > 0.0 { f64::from(event.time) / f64::from(keys.duration) } else { 0.0 };
        events.push((phase.min(1.0), index));
        Ok(())
    }

    fn add_layer(&mut self, layer: &LayerView) -> Checked {
        let of_clips = self.clips.iter().enumerate().map(|(index, clip)| {
            let (name, space) = (clip.name.clone(), BlendSpace::default());
            Ok(State { name, clips: vec![index], space, speed: 1.0, looping: None })
        });
        let defined = layer.states.iter().map(|(name, state)| self.define(name, state).at(name).at("states"));
        let states = of_clips.chain(defined).collect::<Checked<_>>()?;
        let reference =
            layer.additive.and_then(Option::as_ref).map(|clip| self.clip(clip)).transpose().at("reference")?;
        let (mask, is_additive) = (self.mask(layer.mask).at("mask")?, layer.additive.is_some());
        self.layers.push(Layer { mask, is_additive, reference, states, exits: Vec::new() });
        let number = self.layers.len() - 1;
        for (index, transition) in layer.transitions.iter().enumerate() {
            let exit = self.exit(number, transition).at_item("transitions", index)?;
            self.layers[number].exits.push(exit);
        }
        Ok(())
    }

    fn define(&self, name: &str, state: &AnimatorState) -> Checked<State> {
        let space = BlendSpace::of(state, &self.source)?;
        let points = state.points.iter().enumerate();
        let points = points.map(|(index, point)| self.clip(&point.clip).at("clip").at_item("points", index));
        let clips = state.clip.iter().map(|clip| self.clip(clip).at("clip")).chain(points).collect::<Checked<_>>()?;
        Ok(State { name: name.to_owned(), clips, space, speed: state.speed, looping: Some(state.looping) })
    }

    fn exit(&self, layer: usize, transition: &Transition) -> Checked<CompiledTransition> {
        Ok(CompiledTransition {
            from: transition.from.as_ref().map(|from| self.state(layer, from)).transpose().at("from")?,
            to: self.state(layer, &transition.to).at("to")?,
            when: Condition::all_of(transition, &self.source)?,
            after: transition.after.map_or(f64::from(transition.when.is_empty()), f64::from),
            fade: transition.fade,
            keep_phase: transition.keep_phase,
        })
    }

    fn mask(&self, names: &[String]) -> Checked<Vec<usize>> {
        let mut listed = vec![None; self.driven.len()];
        for name in names {
            let left_out = name.strip_prefix('!');
            listed[self.skeleton.node(left_out.unwrap_or(name))?] = Some(left_out.is_none());
        }
        let (by_default, mut is_in) = (!listed.contains(&Some(true)), Vec::new());
        for (listed, parent) in listed.iter().zip(&self.skeleton.parents) {
            is_in.push(listed.unwrap_or_else(|| parent.map_or(by_default, |parent| is_in[parent as usize])));
        }
        Ok((0..is_in.len()).filter(|node| is_in[*node]).collect())
    }

    pub fn sample(&self, sample: &Sample, pose: &mut FlatPose) {
        let Some(clip) = sample.clip.map(|clip| &self.clips[clip]) else { return };
        clip.keys.sample(sample.time, pose);
        if let Some(root) = &clip.root {
            root.remove(&mut pose.transforms[root.node]);
        }
    }
}

impl FlatPose {
    /// Blends `samples`, which must be sorted by layer, over this pose.
    pub fn play(&mut self, program: &Program, samples: &[Sample], [mixed, next]: &mut [Self; 2]) {
        let skeleton = &*program.skeleton;
        for samples in samples.chunk_by(|a, b| a.layer == b.layer) {
            let (first, mask) = (&samples[0], &program.layers[samples[0].layer].mask);
            if samples.len() == 1 && first.layer == 0 {
                program.sample(first, self);
                continue;
            }
            if let Layer { is_additive: true, reference, .. } = program.layers[first.layer] {
                for sample in samples.iter().filter(|sample| sample.clip.is_some()) {
                    mixed.copy(&skeleton.rest);
                    program.sample(&Sample { clip: reference.or(sample.clip), time: 0.0, ..*sample }, mixed);
                    next.copy(mixed);
                    program.sample(sample, next);
                    self.add([mixed, next], sample.share * sample.layer_weight, skeleton, mask);
                }
                continue;
            }
            mixed.copy(self);
            program.sample(first, mixed);
            let mut so_far = first.share;
            for sample in &samples[1..] {
                next.copy(self);
                program.sample(sample, next);
                so_far += sample.share;
                mixed.approach(next, sample.share / so_far, skeleton, mask.iter().copied());
            }
            self.approach(mixed, first.layer_weight, skeleton, mask.iter().copied());
        }
    }
}
