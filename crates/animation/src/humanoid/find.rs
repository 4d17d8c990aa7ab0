//! Finding a humanoid's bones, by their names or else by the shape of the skeleton.

use glam::Vec3;
use orogen_scene::Model;

use crate::names::without_prefix;
use crate::posing::lineage;

pub(super) struct Bones {
    pub hips: usize,
    pub chest: usize,
    pub head: usize,
    pub arms: [[usize; 3]; 2],
    pub legs: [[usize; 3]; 2],
}

type Pair = [[usize; 3]; 2];

/// Splits a name into its side, which is 0 for the left, and the letters of its other words: `l_Foot01` gives 0 and
/// `foot`.
fn parse(name: &str) -> (Option<usize>, String) {
    /// What rigging tools put before the names of all bones.
    const NOISE: [&str; 9] = ["def", "bip", "b", "j", "cc", "base", "jnt", "joint", "bone"];

    let (mut spaced, mut last) = (String::new(), ' ');
    for letter in without_prefix(name).chars() {
        spaced.extend((letter.is_uppercase() && last.is_lowercase()).then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        last = letter;
    }
    let side = |word: &str| [["l", "left"], ["r", "right"]].iter().position(|words| words.contains(&word));
    let words = spaced.split_whitespace();
    (words.clone().find_map(side), words.filter(|word| side(word).is_none() && !NOISE.contains(word)).collect())
}

struct Search<'a> {
    parents: &'a [Option<u32>],
    rest: &'a [Vec3],
    names: Vec<(Option<usize>, String)>,
    /// The nodes that influence the skin, and their ancestors. This leaves out a rig's controls.
    bones: Vec<usize>,
}

pub(super) fn bones(model: &Model, parents: &[Option<u32>], rest: &[Vec3]) -> Option<Bones> {
    let mut is_bone = vec![false; parents.len()];
    for (node, skin) in model.nodes.iter().filter_map(|node| Some((node, &model.skins[node.skin?]))) {
        for influences in model.primitives(node).iter().map(|primitive| &primitive.influences) {
            let pulls = (0..influences.vertex_count()).flat_map(|vertex| influences.of(vertex));
            pulls.filter(|(_, weight)| *weight > 0.0).for_each(|(it, _)| is_bone[skin.joints[usize::from(it)]] = true);
        }
    }
    for node in (0..parents.len()).rev() {
        parents[node].inspect(|parent| is_bone[*parent as usize] |= is_bone[node]);
    }
    let names = model.nodes.iter().map(|node| parse(&node.name)).collect();
    let bones = (0..parents.len()).filter(|node| is_bone[*node]).collect();
    let mut search = Search { parents, rest, names, bones };
    // Retry with every node: a hand may influence no skin, and a file of clips may have no skin at all.
    search.whole().or_else(|| {
        search.bones = (0..parents.len()).collect();
        search.whole()
    })
}

impl Search<'_> {
    fn whole(&self) -> Option<Bones> {
        let legs = self.named_pair(&["foot", "ankle"]).or_else(|| self.lowest_pair())?;
        let arms = self.named_pair(&["hand", "wrist"]).or_else(|| self.widest_pair(legs))?;
        let chest = self.fork(arms[0][0], arms[1][0])?;
        let hips = self.fork(self.fork(legs[0][0], legs[1][0])?, chest)?;
        let limbs = arms.into_iter().chain(legs);
        let is_on_neck = |node: &usize| {
            *node != chest && self.is_below(*node, chest) && limbs.clone().all(|it| !self.is_below(*node, it[0]))
        };
        let on_neck = self.bones.iter().copied().filter(is_on_neck);
        let named = on_neck.clone().find(|node| self.names[*node].1.trim_start_matches('c') == "head");
        let head = named.or_else(|| least(on_neck, |node| -self.rest[node].y))?;

        let rises = |from: usize, to: usize| (self.rest[to] - self.rest[from]).normalize_or_zero().y > 0.7;
        let is_upright = rises(hips, head) && legs.iter().all(|leg| rises(leg[2], leg[0]));
        let is_limb = |limb: [usize; 3]| {
            limb.windows(2).all(|bone| self.rest[bone[0]].distance(self.rest[bone[1]]).is_normal())
                && limbs.clone().filter(|other| self.is_below(other[0], limb[0])).count() == 1
        };
        (is_upright && hips != chest && limbs.clone().all(is_limb)).then_some(Bones { hips, chest, head, arms, legs })
    }

    fn is_below(&self, node: usize, ancestor: usize) -> bool {
        lineage(self.parents, node).any(|it| it == ancestor)
    }

    /// Returns the lowest common ancestor of two nodes, which may be one of them.
    fn fork(&self, mut a: usize, mut b: usize) -> Option<usize> {
        while a != b {
            // A parent comes before its children.
            (a, b) = (a.min(b), self.parents[a.max(b)]? as usize);
        }
        Some(a)
    }

    /// The limbs that end in the topmost nodes with one of these names.
    fn named_pair(&self, ends: &[&str]) -> Option<Pair> {
        let limb = |side| {
            let is_end = |node: &&usize| self.names[**node].0 == Some(side) && ends.contains(&&*self.names[**node].1);
            // Skip twist bones, and the other pieces that a bone may be split into.
            let is_piece = |node: usize| {
                let name = &self.names[node].1;
                name.contains("twist")
                    || name.contains("roll")
                    || self.parents[node].is_some_and(|parent| self.names[parent as usize].1 == *name)
            };
            self.bones.iter().filter(is_end).find_map(|&end| {
                let mut above = lineage(self.parents, end).skip(1).filter(|node| !is_piece(*node));
                let (lower, upper) = (above.next()?, above.next()?);
                (self.names[upper].0 == Some(side)).then_some([upper, lower, end])
            })
        };
        Some([limb(0)?, limb(1)?])
    }

    /// Finds a limb for each of two nodes: the longest two consecutive bones between their common ancestor and that
    /// node.
    fn pair_towards(&self, ends: [usize; 2]) -> Option<Pair> {
        let fork = self.fork(ends[0], ends[1])?;
        let [first, second] = ends.map(|end| {
            let path: Vec<_> = lineage(self.parents, end).take_while(|node| *node != fork).collect();
            let length = |a: usize, b: usize| self.rest[a].distance(self.rest[b]);
            least(path.windows(3).map(|it| [it[2], it[1], it[0]]), |[a, b, c]| -length(a, b) - length(b, c))
        });
        Some([first?, second?])
    }

    fn lowest_pair(&self) -> Option<Pair> {
        let depth = |node| lineage(self.parents, node).count();
        let mut ends: Vec<_> = self.bones.iter().copied().filter(|node| depth(*node) > 3).collect();
        ends.sort_by(|a, b| self.rest[*a].y.total_cmp(&self.rest[*b].y));
        let (first, others) = ends.split_first()?;
        let (other, mut legs) = others.iter().find_map(|&it| Some((it, self.pair_towards([*first, it])?)))?;
        let toes = (self.rest[*first] + self.rest[other] - self.rest[legs[0][2]] - self.rest[legs[1][2]]).with_y(0.0);
        let right = toes.normalize_or(Vec3::NEG_Z).cross(Vec3::Y);
        let is_right = |leg: usize| (self.rest[legs[leg][0]] - self.rest[legs[1 - leg][0]]).dot(right) > 0.0;
        if self.names[legs[0][0]].0.map_or(is_right(0), |side| side == 1) {
            legs.reverse();
        }
        Some(legs)
    }

    fn widest_pair(&self, legs: Pair) -> Option<Pair> {
        let (hip, right) = (legs[0][0], self.rest[legs[1][0]] - self.rest[legs[0][0]]);
        let is_free = |node: &usize| legs.iter().all(|leg| !self.is_below(*node, leg[0]));
        let free = self.bones.iter().copied().filter(is_free);
        // Bias the search downwards, since the hand is the lowest joint of a hanging arm.
        let down = Vec3::NEG_Y * right.length() * 0.1;
        let end = |way: Vec3| least(free.clone(), |node| (self.rest[hip] - self.rest[node]).dot(way + down));
        self.pair_towards([end(-right)?, end(right)?])
    }
}

fn least<T: Copy>(items: impl Iterator<Item = T>, measure: impl Fn(T) -> f32) -> Option<T> {
    items.min_by(|a, b| measure(*a).total_cmp(&measure(*b)))
}
