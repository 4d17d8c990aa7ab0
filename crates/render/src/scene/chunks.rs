//! The table of objects, in chunks that are culled as a whole.
//!
//! Static objects are packed with their neighbours into *settled* chunks, whose boxes are tight. An object that moves
//! goes to a *loose* chunk, so that it neither stretches a settled box nor causes its neighbours to be uploaded again.
//! It is settled again after it has come to rest.

use std::collections::BTreeSet;

use glam::{Affine3A, Vec4};
use orogen_core::Error;
use orogen_scene::Aabb;
use rayon::prelude::*;

use super::Groups;
use super::chunk::{Chunk, Instance, MatrixRow, members};
use super::previous::PreviousMatrices;
use crate::gpu::{Gpu, Ids, Recorder, Table};

const ROWS: u32 = 128;
const NONE: u32 = u32::MAX;
const MAX_CHUNKS: usize = Table::<MatrixRow>::MAX_ROWS / ROWS as usize;
/// Fewer objects than this are not worth sorting into chunks.
const FEWEST_TO_SETTLE: usize = 2 * ROWS as usize;
/// The number of frames that an object must rest to be settled. It is also the interval between searches for such
/// objects.
const REST_FRAMES: u32 = 64;
const FEWEST_CHUNKS_PER_TASK: usize = 32;

#[derive(Clone, Copy)]
struct Place {
    row: u32,
    moved_at: u32,
}

/// An object that has no row yet.
#[derive(Clone, Copy)]
struct Member {
    matrix: MatrixRow,
    instance: Instance,
    slot: u32,
}

pub(crate) struct Chunks {
    pub matrices: Table<MatrixRow>,
    pub previous: PreviousMatrices,
    pub instances: Table<Instance>,
    pub boxes: Table<[Vec4; 2]>,
    /// A box around all objects.
    pub bounds: Aabb,
    chunks: Vec<Chunk>,
    ids: Ids,
    /// The object slot of each row.
    owners: Vec<u32>,
    /// By object slot.
    places: Vec<Place>,
    /// The loose chunks, and the settled ones that have lost half of their members.
    to_resettle: BTreeSet<u32>,
    /// The loose chunks that have room.
    open: BTreeSet<u32>,
    stale: Vec<u32>,
    arrivals: Vec<Member>,
    frame: u32,
    count: u64,
}

impl Chunks {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            matrices: Table::new(gpu, "object matrices"),
            previous: PreviousMatrices::default(),
            instances: Table::new(gpu, "objects"),
            boxes: Table::new(gpu, "chunks"),
            bounds: Aabb::EMPTY,
            chunks: Vec::new(),
            ids: Ids::default(),
            owners: Vec::new(),
            places: Vec::new(),
            to_resettle: BTreeSet::new(),
            open: BTreeSet::new(),
            stale: Vec::new(),
            arrivals: Vec::new(),
            frame: 0,
            count: 0,
        }
    }

    /// Returns the number of objects, and the number of chunks in use.
    pub fn counts(&self) -> (u64, u64) {
        (self.count, self.ids.in_use() as u64)
    }

    #[inline]
    fn row_of(&self, slot: u32) -> Option<u32> {
        self.places.get(slot as usize).map(|place| place.row).filter(|&row| row != NONE)
    }

    /// The row of the object in a slot, and what the row holds.
    #[inline]
    pub fn get(&self, slot: u32) -> Option<(u32, MatrixRow, Instance)> {
        self.row_of(slot).map(|row| (row, self.matrices[row as usize], self.instances[row as usize]))
    }

    /// The chunks that are in use, and their boxes.
    pub fn each_box(&self) -> impl Iterator<Item = (u32, Aabb)> {
        (0..).zip(&self.chunks).filter(|(_, chunk)| chunk.used != 0).map(|(index, chunk)| (index, chunk.bounds))
    }

    /// The slot, group and matrix of each object in a chunk.
    pub fn members_of(&self, chunk: u32) -> impl Iterator<Item = (u32, u32, MatrixRow)> {
        self.rows_of(chunk).map(|row| (self.owners[row], self.instances[row].group(), self.matrices[row]))
    }

    /// Adds or updates an object. Call it at most once for each slot between calls of [`finish`](Self::finish).
    #[inline]
    pub fn set(&mut self, slot: u32, matrix: MatrixRow, instance: Instance) {
        let member = Member { matrix, instance, slot };
        let Some(row) = self.row_of(slot) else { return self.arrivals.push(member) };
        if self.matrices[row as usize] != matrix {
            self.places[slot as usize].moved_at = self.frame;
            if self.chunks[(row / ROWS) as usize].settled {
                let earlier = self.matrices[row as usize];
                self.remove(slot);
                return self.place_loose_from(member, Some(earlier));
            }
            self.matrices.set(row, matrix);
        }
        self.instances.update(row, instance);
        self.mark_chunk(row / ROWS);
    }

    /// The fast path for crowds: marks an object as moved, so that [`follow`](Self::follow) fetches its matrix. It
    /// works only for loose objects, and returns whether it did.
    #[inline]
    pub fn note_move(&mut self, slot: u32) -> bool {
        let Some(row) = self.row_of(slot).filter(|row| !self.chunks[(row / ROWS) as usize].settled) else {
            return false;
        };
        self.places[slot as usize].moved_at = self.frame;
        self.chunks[(row / ROWS) as usize].moved |= 1 << (row % ROWS);
        true
    }

    /// Makes [`follow`](Self::follow) fetch every matrix, after the origin has moved. Settled chunks stay settled.
    pub fn note_all_moved(&mut self) {
        self.chunks.iter_mut().for_each(|chunk| chunk.moved = chunk.used);
        self.previous.reset();
    }

    /// Fetches the matrices of the marked objects, on all cores. Returns the slots for which `matrix_of` gave `None`,
    /// and a box around the old and new positions of the shadow casters.
    pub fn follow(
        &mut self,
        groups: &Groups,
        matrix_of: impl Fn(u32, Instance) -> Option<Affine3A> + Sync,
    ) -> (Vec<u32>, Aabb) {
        for (index, _) in (0..).zip(&self.chunks).filter(|(_, chunk)| chunk.moved != 0) {
            self.matrices.touch(index * ROWS..(index + 1) * ROWS);
        }
        let (owners, instances) = (&self.owners, &*self.instances);
        let all = self.chunks.par_iter_mut().zip(self.matrices.rows_mut().par_chunks_mut(ROWS as usize));
        let moved = all.enumerate().with_min_len(FEWEST_CHUNKS_PER_TASK).filter(|(_, (chunk, _))| chunk.moved != 0);
        let followed = moved.map(|(index, (chunk, matrices))| {
            let (first, before, mut left_out, mut casts) = (index * ROWS as usize, chunk.bounds, Vec::new(), false);
            for member in members(chunk.moved) {
                let (slot, instance) = (owners[first + member], instances[first + member]);
                casts |= instance.casts_shadows();
                match matrix_of(slot, instance) {
                    Some(matrix) => matrices[member] = MatrixRow::new(&matrix),
                    None => left_out.push(slot),
                }
            }
            chunk.fit(groups, matrices, &instances[first..]);
            (left_out, if casts { before.union(chunk.bounds) } else { Aabb::EMPTY })
        });
        let outcome = followed.reduce(Default::default, |(mut slots, low), (more, high)| {
            slots.extend(more);
            (slots, low.union(high))
        });
        for (index, chunk) in (0..).zip(&mut self.chunks).filter(|(_, chunk)| chunk.moved != 0) {
            chunk.moved = 0;
            self.boxes.update(index, chunk.row());
        }
        self.bounds = self.chunks.iter().map(|chunk| chunk.bounds).collect();
        outcome
    }

    pub fn remove(&mut self, slot: u32) {
        let Some(row) = self.row_of(slot) else { return };
        self.places[slot as usize].row = NONE;
        self.instances.set(row, Instance::EMPTY);
        self.count -= 1;
        let index = row / ROWS;
        self.mark_chunk(index);
        let chunk = &mut self.chunks[index as usize];
        chunk.used &= !(1 << (row % ROWS));
        if chunk.used == 0 {
            self.to_resettle.remove(&index);
            self.open.remove(&index);
            self.ids.give_back(index);
        } else if !chunk.settled {
            self.open.insert(index);
        } else if chunk.used.count_ones() <= ROWS / 2 {
            // Do not refill its free rows with moving objects. They update much faster when stored in the order in
            // which they move.
            self.to_resettle.insert(index);
        }
    }

    /// Marks the object's chunk for refitting, after its mesh's bounds changed.
    pub fn mark_stale(&mut self, slot: u32) {
        if let Some(row) = self.row_of(slot) {
            self.mark_chunk(row / ROWS);
        }
    }

    #[inline]
    fn mark_chunk(&mut self, index: u32) {
        if !std::mem::replace(&mut self.chunks[index as usize].stale, true) {
            self.stale.push(index);
        }
    }

    fn loosen(&mut self, index: u32) {
        self.chunks[index as usize].settled = false;
        self.to_resettle.insert(index);
        self.open.insert(index);
    }

    fn new_chunk(&mut self) -> Option<u32> {
        let index = (self.ids.in_use() < MAX_CHUNKS).then(|| self.ids.take())?;
        if index as usize == self.chunks.len() {
            self.chunks.push(Chunk::default());
            self.owners.resize(self.chunks.len() * ROWS as usize, NONE);
            (index * ROWS..(index + 1) * ROWS).for_each(|row| self.instances.set(row, Instance::EMPTY));
        }
        self.chunks[index as usize].settled = true;
        Some(index)
    }

    fn put(&mut self, index: u32, Member { matrix, instance, slot }: Member, earlier: Option<MatrixRow>) {
        let chunk = &mut self.chunks[index as usize];
        let row = index * ROWS + chunk.used.trailing_ones();
        chunk.used |= 1 << (row % ROWS);
        if chunk.used == u128::MAX {
            self.open.remove(&index);
        }
        if self.places.len() <= slot as usize {
            self.places.resize(slot as usize + 1, Place { row: NONE, moved_at: 0 });
        }
        self.places[slot as usize] = Place { row, moved_at: self.frame };
        self.owners[row as usize] = slot;
        self.matrices.set(row, matrix);
        self.previous.note_new_owner(row, earlier);
        self.instances.set(row, instance);
        self.count += 1;
        self.mark_chunk(index);
    }

    fn place_loose(&mut self, member: Member) {
        self.place_loose_from(member, None);
    }

    /// `earlier` is the object's matrix in the previous frame. If every chunk is full, the object goes to `arrivals`.
    fn place_loose_from(&mut self, member: Member, earlier: Option<MatrixRow>) {
        if self.open.is_empty() && self.count < (MAX_CHUNKS * ROWS as usize) as u64 {
            let has_room =
                |chunks: &[Chunk]| chunks.iter().position(|chunk| chunk.used != u128::MAX).map(|index| index as u32);
            if let Some(index) = self.new_chunk().or_else(|| has_room(&self.chunks)) {
                self.loosen(index);
            }
        }
        match self.open.first() {
            Some(&index) => self.put(index, member, earlier),
            None => self.arrivals.push(member),
        }
    }

    fn settle(&mut self, mut members: Vec<Member>) {
        gather_neighbours(&mut members);
        for neighbours in members.chunks(ROWS as usize) {
            match self.new_chunk() {
                Some(index) => neighbours.iter().for_each(|&member| self.put(index, member, None)),
                None => neighbours.iter().for_each(|&member| self.place_loose(member)),
            }
        }
    }

    fn rows_of(&self, index: u32) -> impl Iterator<Item = usize> + use<> {
        members(self.chunks[index as usize].used).map(move |member| (index * ROWS) as usize + member)
    }

    fn settle_the_resting(&mut self) {
        let rests = |slot: &u32| self.frame.wrapping_sub(self.places[*slot as usize].moved_at) >= REST_FRAMES;
        let rows =
            self.to_resettle.iter().flat_map(|&index| self.rows_of(index)).filter(|&row| rests(&self.owners[row]));
        let resting: Vec<_> = rows
            .map(|row| Member { matrix: self.matrices[row], instance: self.instances[row], slot: self.owners[row] })
            .collect();
        if resting.len() >= FEWEST_TO_SETTLE {
            resting.iter().for_each(|member| self.remove(member.slot));
            self.settle(resting);
        }
    }

    /// Places this frame's new objects, refits the boxes that need it, and uploads what changed.
    pub fn finish(&mut self, recorder: &mut Recorder, groups: &Groups, has_motion: bool) {
        let arrivals = std::mem::take(&mut self.arrivals);
        if arrivals.len() >= FEWEST_TO_SETTLE {
            self.settle(arrivals);
        } else {
            arrivals.into_iter().for_each(|member| self.place_loose(member));
        }
        if !std::mem::take(&mut self.arrivals).is_empty() {
            let limit = MAX_CHUNKS * ROWS as usize;
            recorder.report(&Error::new(format!("more than {limit} active objects have a mesh, which is the limit")));
        }
        self.frame = self.frame.wrapping_add(1);
        if self.frame.is_multiple_of(REST_FRAMES) {
            self.settle_the_resting();
        }

        if !self.stale.is_empty() {
            let fit = |&index: &u32| {
                let (mut chunk, first) = (self.chunks[index as usize], (index * ROWS) as usize);
                chunk.fit(groups, &self.matrices[first..], &self.instances[first..]);
                chunk.stale = false;
                chunk
            };
            let fitted: Vec<Chunk> = self.stale.par_iter().with_min_len(FEWEST_CHUNKS_PER_TASK).map(fit).collect();
            for (index, chunk) in self.stale.drain(..).zip(fitted) {
                self.chunks[index as usize] = chunk;
                self.boxes.update(index, chunk.row());
            }
            self.bounds = self.chunks.iter().map(|chunk| chunk.bounds).collect();
        }
        self.previous.upload(recorder, &mut self.matrices, has_motion);
        self.instances.upload(recorder);
        self.boxes.upload(recorder);
    }
}

/// Orders members so that each run of `ROWS` is close together, by recursive median splits along the longest axis.
fn gather_neighbours(members: &mut [Member]) {
    const FEWEST_FOR_TWO_THREADS: usize = 8192;

    if members.len() <= ROWS as usize {
        return;
    }
    let axis = Aabb::around(members.iter().map(|member| member.matrix.origin())).half_size().max_position();
    let middle = (members.len() / 2).next_multiple_of(ROWS as usize);
    members.select_nth_unstable_by(middle, |a, b| a.matrix.0[axis].w.total_cmp(&b.matrix.0[axis].w));
    let (low, high) = members.split_at_mut(middle);
    if middle >= FEWEST_FOR_TWO_THREADS {
        rayon::join(|| gather_neighbours(low), || gather_neighbours(high));
    } else {
        gather_neighbours(low);
        gather_neighbours(high);
    }
}
