--!strict
-- The parts of the API that are quicker in Luau than in Rust, or that yield.

type Host = {
	caught: (any) -> any,
	sleep: (number) -> (),
	next_turn: (number) -> number?,
}

local host: Host = ...
local caught, sleep = host.caught, host.sleep
local next_turn: any = host.next_turn
local protect: (...any) -> ...any = xpcall :: any
local attach = setmetatable :: any

local prelude = {}

function prelude.fixed_update(scripts: { any }, roster: number, dt: number)
	for place in next_turn, roster do
		scripts[place]:fixed_update(dt)
	end
end

function prelude.update(scripts: { any }, roster: number, dt: number)
	for place in next_turn, roster do
		scripts[place]:update(dt)
	end
end

function prelude.late_update(scripts: { any }, roster: number, dt: number)
	for place in next_turn, roster do
		scripts[place]:late_update(dt)
	end
end

function prelude.wait(seconds: number?)
	if not coroutine.isyieldable() then
		error("`wait` needs a coroutine: call it in `start`, an event, a timer or `object:run`", 2)
	end
	sleep(seconds or 0)
	coroutine.yield()
end

-- The engine's errors reach a script as strings, like Luau's own.
function prelude.pcall(call: any, ...: any): ...any
	return protect(call, caught, ...)
end

function prelude.xpcall(call: any, handler: (any) -> ...any, ...: any): ...any
	return protect(call, function(raised: any): ...any
		return handler(caught(raised))
	end, ...)
end

function prelude.setmetatable(target: any, metatable: any): any
	if type(metatable) == "table" and rawget(metatable :: any, "__mode") then
		error("there are no weak tables, as what they hold would differ between runs", 2)
	end
	return attach(target, metatable)
end

return prelude
