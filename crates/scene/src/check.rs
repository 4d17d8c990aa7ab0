//! A helper for validating components and assets.

/// Returns `Ok` if `holds`, and otherwise the message as an error. It is a helper for `check` methods.
#[doc(hidden)]
pub fn require(holds: bool, message: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(message.to_owned()) }
}
