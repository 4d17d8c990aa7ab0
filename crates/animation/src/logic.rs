//! The logic that depends on an animator's parameters and needs no model: transition conditions and blend spaces.
//!
//! Parameter values are stored as numbers, indexed in the order of their names. True is 1.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use glam::DVec2;

use crate::animator::{Animator, no_parameter};
use crate::fault::{Checked, Fault, FaultPath, finite, require};
use crate::machine::{AnimatorParameter, AnimatorState, Transition};

pub(crate) const MOST_POINTS: usize = 32;

fn parameter(animator: &Animator, name: &str) -> Checked<(usize, AnimatorParameter)> {
    let found = animator.parameters.iter().enumerate().find(|(_, (known, _))| *known == name);
    found.map(|(index, (_, value))| (index, *value)).ok_or_else(|| Fault::new(no_parameter(name, &animator.parameters)))
}

fn number(animator: &Animator, name: &str) -> Checked<usize> {
    match parameter(animator, name)? {
        (index, AnimatorParameter::Number(_)) => Ok(index),
        (_, other) => Err(Fault::new(format!("parameter `{name}` is a {}, and this needs a number", other.kind()))),
    }
}

pub(crate) struct Condition {
    parameter: usize,
    accepted: &'static [Ordering],
    against: f32,
    is_trigger: bool,
}

impl Condition {
    const SIGNS: [(&str, &[Ordering]); 6] = [
        ("<=", &[Less, Equal]),
        (">=", &[Greater, Equal]),
        ("==", &[Equal]),
        ("!=", &[Less, Greater]),
        ("<", &[Less]),
        (">", &[Greater]),
    ];

    fn parse(text: &str, animator: &Animator) -> Checked<Self> {
        for (sign, accepted) in Self::SIGNS {
            let Some((name, against)) = text.split_once(sign) else { continue };
            let against = against.trim().parse().ok().filter(|against: &f32| against.is_finite()).ok_or_else(|| {
                Fault::new(format!("a number must follow `{sign}`; a boolean is tested as `NAME` or `!NAME`"))
            })?;
            return Ok(Self { parameter: number(animator, name.trim())?, accepted, against, is_trigger: false });
        }
        require(!text.contains('='), "write `==` to compare")?;
        let (name, against) = text.trim().strip_prefix('!').map_or((text.trim(), 1.0), |name| (name.trim(), 0.0));
        let (parameter, value) = parameter(animator, name)?;
        if let AnimatorParameter::Number(_) = value {
            return Err(Fault::new(format!("parameter `{name}` is a number; compare it, as in `{name} > 0`")));
        }
        let is_trigger = value == AnimatorParameter::Trigger && against == 1.0;
        Ok(Self { parameter, accepted: &[Equal], against, is_trigger })
    }

    pub fn all_of(transition: &Transition, animator: &Animator) -> Checked<Vec<Self>> {
        let seconds = |value: f32| require(value.is_finite() && value >= 0.0, "it must be a finite number, from 0");
        seconds(transition.fade).at("fade")?;
        transition.after.map_or(Ok(()), seconds).at("after")?;
        let texts = transition.when.iter().enumerate();
        texts.map(|(index, text)| Self::parse(text, animator).at_item("when", index)).collect()
    }

    pub fn holds(&self, values: &[f32]) -> bool {
        values[self.parameter].partial_cmp(&self.against).is_some_and(|order| self.accepted.contains(&order))
    }

    /// Returns the trigger that the condition consumes, if any.
    pub fn trigger(&self) -> Option<usize> {
        self.is_trigger.then_some(self.parameter)
    }
}

/// The positions of a state's clips in a 1D or 2D blend space. It is empty for a state of one clip.
#[derive(Default)]
pub(crate) struct BlendSpace {
    axes: Vec<usize>,
    points: Vec<DVec2>,
}

fn point(mut numbers: impl Iterator<Item = f32>) -> DVec2 {
    DVec2::from([(); 2].map(|()| numbers.next().map_or(0.0, f64::from)))
}

impl BlendSpace {
    pub fn of(state: &AnimatorState, animator: &Animator) -> Checked<Self> {
        finite(state.speed).at("speed")?;
        if state.blend.is_empty() && state.points.is_empty() {
            return Ok(Self::default());
        }
        require(state.clip.is_none(), "give either `clip`, or `blend` and `points`")?;
        require((1..=2).contains(&state.blend.len()), "name one or two number parameters").at("blend")?;
        require((1..=MOST_POINTS).contains(&state.points.len()), "a blend has 1 to 32 points").at("points")?;
        let axes = state.blend.iter().map(|name| number(animator, name)).collect::<Checked<Vec<_>>>().at("blend")?;
        let mut points = Vec::new();
        for (index, written) in state.points.iter().enumerate() {
            let at = point(written.at.iter().copied());
            require(written.at.len() == axes.len() && at.is_finite(), "it needs a finite number for each of `blend`")
                .and(require(!points.contains(&at), "another point is in the same place"))
                .at("at")
                .at_item("points", index)?;
            points.push(at);
        }
        Ok(Self { axes, points })
    }

    /// Returns the clips' weights, which sum to 1, by gradient band interpolation (Johansen, "Automated Semi-Procedural
    /// Animation for Character Locomotion", 2009). Points may lie anywhere. In 1D this reduces to a linear blend of the
    /// two neighbours.
    pub fn shares(&self, values: &[f32]) -> [f32; MOST_POINTS] {
        let mut shares = [0.0; MOST_POINTS];
        if self.points.len() < 2 {
            shares[0] = 1.0;
            return shares;
        }
        let here = point(self.axes.iter().map(|axis| values[*axis]));
        for (share, &own) in shares.iter_mut().zip(&self.points) {
            let others = self.points.iter().filter(|other| **other != own);
            let bands = others.map(|&other| 1.0 - (here - own).dot(other - own) / other.distance_squared(own));
            *share = bands.fold(1.0, f64::min).max(0.0) as f32;
        }
        // The nearest point's weight is at least 0.5, unless `here` is so far away that rounding dominates.
        match shares.iter().sum::<f32>() {
            0.0 => shares[0] = 1.0,
            sum => shares.iter_mut().for_each(|share| *share /= sum),
        }
        shares
    }
}

/// Validates an animator's states and transitions, as far as is possible without its model.
pub(crate) fn check(animator: &Animator) -> Checked {
    for (number, layer) in animator.all_layers().enumerate() {
        for (name, state) in layer.states {
            BlendSpace::of(state, animator).at(name).at("states").in_layer(number)?;
        }
        for (index, transition) in layer.transitions.iter().enumerate() {
            Condition::all_of(transition, animator).at_item("transitions", index).in_layer(number)?;
        }
    }
    Ok(())
}
