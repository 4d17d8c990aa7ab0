//! Creating a Luau state, and binding the API in it.

use std::sync::Arc;

use mlua::{StdLib, VmState};
use orogen_core::{Assets, Result};

use super::{Host, ScriptLimits, Vm, heap};
use crate::api;
use crate::direct::Runtime;
use crate::fault::{Fault, Outcome};

impl Vm {
    pub fn new(assets: &Assets) -> Result<Self> {
        let make = || -> Outcome<Self> {
            // Leave out `debug`, and `os`, whose clock differs between runs.
            let libraries = StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH;
            let (lua, heap) = heap::Heap::create(libraries | StdLib::BIT | StdLib::BUFFER | StdLib::VECTOR)?;
            let (assets, has_heap_grown) = (assets.clone(), heap.growth_flag());
            let host = Arc::new(Host { assets, has_heap_grown, heap: heap.into(), ..Host::default() });
            Runtime::install(&lua, &host)?;
            let bound = api::bind(&lua, &host)?;
            host.bound.get_or_init(|| bound);
            let watched = host.clone();
            lua.set_interrupt(move |lua| {
                watched.pace_collector(lua);
                if watched.is_check_due() {
                    watched.budget.check(lua)?;
                }
                Ok(VmState::Continue)
            });
            host.direct.thin_interrupts(&lua)?;
            let vm = Self { lua, host };
            vm.set_limits(ScriptLimits::default());
            Ok(vm)
        };
        make().map_err(|fault: Fault| fault.problem().into())
    }
}
