//! The names of keys, mouse buttons and gamepad buttons.

macro_rules! named_enum {
    ($(#[$meta:meta])* $name:ident { $($variant:ident)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[expect(missing_docs, reason = "each variant is its own name")]
        #[non_exhaustive]
        pub enum $name { $($variant),* }

        impl $name {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Returns the variant with this name.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($variant) => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

named_enum! {
    /// A key by its physical position on the keyboard, under its W3C `code` name. `KeyW` is the key above `KeyS`
    /// whatever the layout prints on it.
    Key {
        KeyA KeyB KeyC KeyD KeyE KeyF KeyG KeyH KeyI KeyJ KeyK KeyL KeyM
        KeyN KeyO KeyP KeyQ KeyR KeyS KeyT KeyU KeyV KeyW KeyX KeyY KeyZ
        Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9
        F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 F13 F14 F15 F16 F17 F18 F19 F20 F21 F22 F23 F24
        Backquote Backslash BracketLeft BracketRight Comma Equal Minus Period Quote Semicolon Slash
        IntlBackslash IntlRo IntlYen Convert NonConvert KanaMode Lang1 Lang2
        AltLeft AltRight ControlLeft ControlRight MetaLeft MetaRight ShiftLeft ShiftRight
        Backspace CapsLock ContextMenu Enter Escape Space Tab
        Delete End Home Insert PageDown PageUp PrintScreen ScrollLock Pause
        ArrowDown ArrowLeft ArrowRight ArrowUp
        NumLock Numpad0 Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 Numpad6 Numpad7 Numpad8 Numpad9
        NumpadAdd NumpadComma NumpadDecimal NumpadDivide NumpadEnter NumpadEqual NumpadMultiply
        NumpadSubtract
    }
}

named_enum! {
    /// A button of the mouse.
    MouseButton { Left Right Middle Back Forward }
}

named_enum! {
    /// A button of a gamepad, by its position: `South` is A on an Xbox pad and the cross on a PlayStation's. `Up`,
    /// `Down`, `Left` and `Right` are the D-pad, and the thumbs are the sticks pushed in.
    PadButton {
        South East North West LeftBumper RightBumper Select Start Mode LeftThumb RightThumb Up Down Left Right
    }
}

named_enum! {
    /// An axis of a gamepad. A stick's axes go from −1 to 1, +X right and +Y up, and a trigger's from 0 to 1.
    PadAxis { LeftStickX LeftStickY RightStickX RightStickY LeftTrigger RightTrigger }
}

/// Anything that is pressed and released. A [`Key`], a [`MouseButton`] and a [`PadButton`] each convert to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Button {
    /// A key.
    Key(Key),
    /// A mouse button.
    Mouse(MouseButton),
    /// A gamepad's button. It is read from all pads, and sent as pad 0's.
    Pad(PadButton),
}

impl From<Key> for Button {
    fn from(key: Key) -> Self {
        Self::Key(key)
    }
}

impl From<MouseButton> for Button {
    fn from(button: MouseButton) -> Self {
        Self::Mouse(button)
    }
}

impl From<PadButton> for Button {
    fn from(button: PadButton) -> Self {
        Self::Pad(button)
    }
}
