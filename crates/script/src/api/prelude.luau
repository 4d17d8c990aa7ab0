--!strict
-- The parts of the API that are quicker in Luau than in Rust, or that yield.

type Host = {
	caught: (any) -> any,
	sleep: (number) -> (),
	turn: buffer,
	next_run: (number) -> number?,
}

local host: Host = ...
local caught, sleep = host.caught, host.sleep
local turn = host.turn
local next_run: any = host.next_run
local protect: (...any) -> ...any = xpcall :: any
local attach = setmetatable :: any

local prelude = {}

-- `turn` holds the place of the script that is being called, and then whether to ask for a new run after it.
function prelude.fixed_update(scripts: { any }, roster: number, dt: number)
	for last in next_run, roster do
		for place = buffer.readu32(turn, 0), last do
			buffer.writeu32(turn, 0, place)
			scripts[place]:fixed_update(dt)
			if buffer.readu32(turn, 4) ~= 0 then
				break
			end
		end
	end
end

function prelude.update(scripts: { any }, roster: number, dt: number)
	for last in next_run, roster do
		for place = buffer.readu32(turn, 0), last do
			buffer.writeu32(turn, 0, place)
			scripts[place]:update(dt)
			if buffer.readu32(turn, 4) ~= 0 then
				break
			end
		end
	end
end

function prelude.late_update(scripts: { any }, roster: number, dt: number)
	for last in next_run, roster do
		for place = buffer.readu32(turn, 0), last do
			buffer.writeu32(turn, 0, place)
			scripts[place]:late_update(dt)
			if buffer.readu32(turn, 4) ~= 0 then
				break
			end
		end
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
