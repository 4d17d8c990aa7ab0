//! Locking the cursor for mouse look.
//!
//! [`CursorLock`] decides when the cursor is locked and which mouse events the program sees. It calls no platform
//! function, so its tests cover every platform. [`CursorLock::apply`] carries its decisions out on a window.

use winit::event::MouseButton;
use winit::window::Window;

/// How a platform holds the cursor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Grab {
    /// Windows and macOS pin it wherever it is, even outside the window.
    InPlace,
    /// X11 confines it to the window, and then reports each raw motion twice.
    X11,
    /// Wayland pins it once it is over the window, and a browser once the player has clicked.
    WhenAllowed,
}

#[derive(Debug, PartialEq)]
enum Change {
    Lock,
    /// Move the cursor to the middle of the window, and lock it there.
    CenterAndLock,
    Release,
}

pub(super) struct CursorLock {
    grab: Grab,
    is_wanted: bool,
    is_locked: bool,
    /// The player pressed Esc, and has not clicked since.
    is_freed: bool,
    is_inside: bool,
    /// Whether the cursor may be warped into the window from outside. It may not when the window merely regains the
    /// focus, as the player could be holding the title bar.
    may_center: bool,
    /// The window moved or changed its size, so a pinned cursor may no longer be over it.
    is_displaced: bool,
    /// The button whose click locked the cursor again, while it is still down.
    swallowed: Option<MouseButton>,
    /// Whether the arriving events may date from an X11 grab, during which each motion is reported twice.
    is_doubled: bool,
    /// A motion whose duplicate has not arrived yet.
    unpaired: Option<(f64, f64)>,
}

impl CursorLock {
    pub fn new(grab: Grab) -> Self {
        Self {
            grab,
            is_wanted: false,
            is_locked: false,
            is_freed: false,
            is_inside: false,
            may_center: false,
            is_displaced: false,
            swallowed: None,
            is_doubled: false,
            unpaired: None,
        }
    }

    /// Sets whether the program wants the cursor locked.
    pub fn want(&mut self, wanted: bool) {
        self.may_center |= wanted && !self.is_wanted;
        self.is_wanted = wanted;
        self.is_freed &= wanted;
    }

    pub fn on_escape(&mut self) {
        self.is_freed = self.is_wanted;
    }

    pub fn on_cursor(&mut self, is_inside: bool) {
        self.is_inside = is_inside;
    }

    pub fn on_window_moved(&mut self) {
        self.is_displaced |= self.is_locked && self.grab == Grab::InPlace;
    }

    /// Returns whether the program should see the event. The click that locks the cursor again is hidden from it.
    pub fn on_button(&mut self, button: MouseButton, is_down: bool) -> bool {
        if is_down && std::mem::take(&mut self.is_freed) {
            self.swallowed = Some(button);
            return false;
        }
        self.swallowed.take_if(|swallowed| *swallowed == button).is_none() || is_down
    }

    /// Returns whether the program should see a raw motion. A freed cursor does not turn the camera.
    pub fn on_motion(&mut self, delta: (f64, f64)) -> bool {
        if self.unpaired.take() == Some(delta) {
            return false;
        }
        self.unpaired = self.is_doubled.then_some(delta);
        !self.is_freed
    }

    /// Call this when the event queue is empty. Until then it may hold duplicates from before a release.
    pub fn on_events_cleared(&mut self) {
        self.is_doubled &= self.is_locked;
    }

    fn next_change(&self, has_focus: bool) -> Option<Change> {
        if !self.is_wanted || !has_focus || self.is_freed {
            self.is_locked.then_some(Change::Release)
        } else if self.is_locked {
            self.is_displaced.then_some(Change::CenterAndLock)
        } else if self.is_inside || self.grab != Grab::InPlace {
            Some(Change::Lock)
        } else {
            self.may_center.then_some(Change::CenterAndLock)
        }
    }

    fn set_locked(&mut self, is_locked: bool) {
        (self.is_locked, self.is_displaced) = (is_locked, false);
        self.may_center &= !is_locked;
        self.is_doubled |= is_locked && self.grab == Grab::X11;
    }

    /// Locks or releases the window's cursor. A lock that fails, as while X11's window manager holds the pointer,
    /// is tried again in the next call.
    #[cfg(not(target_family = "wasm"))]
    pub fn apply(&mut self, window: &Window) {
        use winit::dpi::PhysicalPosition;
        use winit::window::CursorGrabMode;

        let Some(change) = self.next_change(window.has_focus()) else { return };
        if self.is_locked {
            drop(window.set_cursor_grab(CursorGrabMode::None));
            #[cfg(windows)]
            unclip_cursor();
        }
        if change == Change::CenterAndLock {
            let size = window.inner_size();
            drop(window.set_cursor_position(PhysicalPosition::new(size.width / 2, size.height / 2)));
        }
        let mode = if self.grab == Grab::X11 { CursorGrabMode::Confined } else { CursorGrabMode::Locked };
        let is_locked = change != Change::Release && window.set_cursor_grab(mode).is_ok();
        if is_locked != self.is_locked {
            window.set_cursor_visible(!is_locked);
        }
        self.set_locked(is_locked);
    }

    /// The page asks for the lock again at each click until the browser grants it.
    #[cfg(target_family = "wasm")]
    pub fn apply(&mut self, window: &Window) {
        if let Some(change) = self.next_change(window.has_focus()) {
            super::web::page::want_pointer(change != Change::Release);
            self.set_locked(change != Change::Release);
        }
    }
}

/// winit lifts its clip rectangle only while the window has the focus, so losing the focus would leave it in place.
#[cfg(windows)]
#[expect(unsafe_code, reason = "winit has no call for this")]
fn unclip_cursor() {
    // SAFETY: `ClipCursor` accepts a null pointer, which frees the cursor.
    unsafe { windows_sys::Win32::UI::WindowsAndMessaging::ClipCursor(std::ptr::null()) };
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Makes the next change as a window that never refuses would.
    fn settle(cursor: &mut CursorLock, has_focus: bool) -> Option<Change> {
        cursor.next_change(has_focus).inspect(|change| cursor.set_locked(*change != Change::Release))
    }

    fn locked(grab: Grab) -> CursorLock {
        let mut cursor = CursorLock::new(grab);
        cursor.want(true);
        settle(&mut cursor, true).unwrap();
        cursor
    }

    #[test]
    fn a_cursor_is_never_pinned_outside_the_window() {
        let mut cursor = CursorLock::new(Grab::InPlace);
        cursor.want(true);
        assert_eq!(settle(&mut cursor, false), None);
        assert_eq!(settle(&mut cursor, true), Some(Change::CenterAndLock));
        assert_eq!(settle(&mut cursor, true), None);
        cursor.on_window_moved();
        assert_eq!(settle(&mut cursor, true), Some(Change::CenterAndLock));

        assert_eq!(settle(&mut cursor, false), Some(Change::Release));
        // The player takes the window by its title bar and drags it.
        cursor.on_cursor(false);
        cursor.want(true);
        cursor.on_window_moved();
        assert_eq!(settle(&mut cursor, true), None);
        cursor.on_cursor(true);
        assert_eq!(settle(&mut cursor, true), Some(Change::Lock));
    }

    #[test]
    fn escape_frees_the_cursor_until_a_click_that_the_game_does_not_see() {
        for grab in [Grab::InPlace, Grab::X11, Grab::WhenAllowed] {
            let mut cursor = locked(grab);
            cursor.on_cursor(true);
            cursor.on_escape();
            cursor.want(true);
            assert_eq!([settle(&mut cursor, true), settle(&mut cursor, true)], [Some(Change::Release), None]);
            assert!(!cursor.on_motion((3.0, 0.0)));

            let click = |cursor: &mut CursorLock| [true, false].map(|down| cursor.on_button(MouseButton::Left, down));
            assert_eq!([click(&mut cursor), click(&mut cursor)], [[false; 2], [true; 2]]);
            assert_eq!(settle(&mut cursor, true), Some(Change::Lock));
            assert!(cursor.on_motion((4.0, 0.0)));
        }
    }

    #[test]
    fn a_menu_that_escape_opens_and_closes_needs_no_click_afterwards() {
        let mut cursor = locked(Grab::WhenAllowed);
        for (wanted, expected) in [(false, Change::Release), (true, Change::Lock)] {
            cursor.on_escape();
            cursor.want(wanted);
            assert_eq!(settle(&mut cursor, true), Some(expected));
            assert!(cursor.on_button(MouseButton::Left, true));
        }
    }

    #[test]
    fn only_the_duplicates_of_an_x11_grab_are_dropped() {
        let total = |cursor: &mut CursorLock, motions: &[f64]| -> f64 {
            motions.iter().filter(|&&x| cursor.on_motion((x, 0.0))).sum()
        };
        assert_eq!(total(&mut locked(Grab::InPlace), &[1.0; 4]), 4.0);
        assert_eq!(total(&mut locked(Grab::WhenAllowed), &[1.0; 4]), 4.0);

        let mut cursor = locked(Grab::X11);
        assert_eq!(total(&mut cursor, &[5.0, 1.0, 1.0, 1.0, 1.0, 2.0]), 9.0, "the first is from before the grab");
        cursor.on_events_cleared();
        assert_eq!(total(&mut cursor, &[2.0]), 0.0);
        assert_eq!(settle(&mut cursor, false), Some(Change::Release));
        assert_eq!(total(&mut cursor, &[3.0, 3.0]), 3.0, "these were queued before the release");
        cursor.on_events_cleared();
        assert_eq!(total(&mut cursor, &[3.0, 3.0]), 6.0);
    }
}
