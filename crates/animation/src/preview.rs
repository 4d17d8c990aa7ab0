//! Previews of an animator's playback state, with the requests that code has just made already applied.
//!
//! A rig applies `play`, `seek` and other changes once a frame, but a query right after them must already describe the
//! new clip. The query has only `&World`, so it applies them to a copy of the rig's state. The copies are kept until
//! the rig next runs, so that they can be returned by reference.

use std::sync::{Arc, OnceLock};

use crate::animator::Animator;
use crate::playing::Playing;
use crate::program::Program;

/// A list that can grow through a shared reference. It has an entry for each version of the animator.
#[derive(Default)]
pub(crate) struct Previews(OnceLock<Box<Entry>>);

struct Entry {
    animator: Animator,
    playing: Playing,
    next: Previews,
}

impl Previews {
    /// Returns `playing` as it will be once the changes to `animator` are applied.
    pub fn of<'a>(&'a self, playing: &'a Playing, animator: &Animator) -> &'a Playing {
        if !playing.is_behind(animator) {
            return playing;
        }
        let mut list = self;
        loop {
            let mut is_new = false;
            let entry = list.0.get_or_init(|| {
                is_new = true;
                let playing = followed(playing, animator);
                Box::new(Entry { animator: animator.clone(), playing, next: Self::default() })
            });
            if is_new || entry.animator == *animator {
                return &entry.playing;
            }
            list = &entry.next;
        }
    }

    /// Frees the entries one by one, because dropping a long list would recurse.
    pub fn clear(&mut self) {
        while let Some(mut entry) = self.0.take() {
            self.0 = std::mem::take(&mut entry.next.0);
        }
    }
}

impl Drop for Previews {
    fn drop(&mut self) {
        self.clear();
    }
}

/// Returns a copy of `playing` with the changes to `animator` applied. A faulty animator leaves the old clip playing,
/// and the rig reports the fault when it runs.
pub(crate) fn followed(playing: &Playing, animator: &Animator) -> Playing {
    let mut copy = playing.clone();
    if !playing.program.fits(animator, &playing.program.skeleton) {
        let Ok(program) = Program::new(animator, playing.program.skeleton.clone()) else { return copy };
        let old = std::mem::replace(&mut copy, Playing::new(Arc::new(program)));
        copy.take_over(old);
    }
    match animator.check_values().and_then(|()| copy.follow(animator)) {
        Ok(()) => copy,
        Err(_) => playing.clone(),
    }
}
