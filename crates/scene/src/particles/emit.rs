//! Controlling a particle system from code.

use orogen_core::{Error, Object, Result};

use super::{ParticleHistory, ParticleSystem, check};

/// What an [`Object`] can do with its [`ParticleSystem`].
pub trait EmitParticles {
    /// Emits this many particles at once, from where the object is now, whatever its `rate` and
    /// `duration`. Move the object between calls for one system to serve many impacts.
    fn emit_particles(&mut self, count: u32) -> Result;

    /// Removes its particles and starts it from the beginning, bursts included.
    fn restart_particles(&mut self) -> Result;
}

impl EmitParticles for Object<'_> {
    fn emit_particles(&mut self, count: u32) -> Result {
        let system = system_of(self)?;
        if count > ParticleSystem::MAX_PARTICLES {
            return Err(Error::new(format!(
                "{} cannot emit {count} particles: the limit of one system is {}",
                self.describe(),
                ParticleSystem::MAX_PARTICLES
            )));
        }
        if let Some((history, pose)) = ParticleHistory::of(self, &system) {
            history.emit(&system, pose, count);
        }
        Ok(())
    }

    fn restart_particles(&mut self) -> Result {
        let system = system_of(self)?;
        self.remove::<ParticleHistory>();
        system.advance(self, 0.0);
        Ok(())
    }
}

fn system_of(object: &Object) -> Result<ParticleSystem> {
    let missing = || Error::new(format!("{} has no particles; add a `ParticleSystem` to it", object.describe()));
    let system = object.get::<ParticleSystem>().ok_or_else(missing)?;
    check::fields(system)
        .map_err(|message| Error::new(format!("the particles of {}: {message}", object.describe())))?;
    Ok(system.clone())
}
