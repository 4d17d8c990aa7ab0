--!strict
-- The parts of the API that are quicker in Luau than in Rust, or that yield.

type Host = {
	getters: { [string]: (Object) -> any },
	setters: { [string]: (Object, any) -> () },
	methods: { [string]: any },
	get_other: (Object, string) -> any,
	set_other: (Object, string, any) -> (),
	caught: (any) -> any,
	sleep: (number) -> (),
	next_turn: (number) -> number?,
}

local host: Host = ...
local getters, setters, methods = host.getters, host.setters, host.methods
local get_other, set_other, caught, sleep = host.get_other, host.set_other, host.caught, host.sleep
local next_turn: any = host.next_turn
local protect: (...any) -> ...any = xpcall :: any
local attach = setmetatable :: any

local prelude = {}

function prelude.index(object: Object, key: string): any
	local get = getters[key]
	if get then
		return get(object)
	end
	return methods[key] or get_other(object, key)
end

function prelude.newindex(object: Object, key: string, value: any)
	local set = setters[key]
	if set then
		set(object, value)
	else
		set_other(object, key, value)
	end
end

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
