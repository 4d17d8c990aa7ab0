--!strict
-- The parts of the API that are faster in Luau than in Rust, or that yield.

type Host = {
	caught: (any) -> any,
	sleep: (number) -> (),
	deltas: () -> (number, number),
	listen: (any, string, (...any) -> ()) -> any,
	is_there: (any) -> boolean,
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

-- The loops of the phases. `turn` holds the index of the current script, and then a flag that ends the run after it.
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

local function check_yieldable(name: string)
	if not coroutine.isyieldable() then
		error(`\`{name}\` needs a coroutine: call it in \`start\`, an event, a timer or \`object:run\``, 3)
	end
end

local function next_frame()
	sleep(0)
	coroutine.yield()
end

function prelude.wait(seconds: any)
	check_yieldable("wait")
	if typeof(seconds) == "Task" then
		while not seconds.done do
			next_frame()
		end
	else
		sleep(seconds or 0)
		coroutine.yield()
	end
end

-- Frames of 1/60 s add up to a little less than whole seconds.
local MARGIN = 1e-5

local function check_seconds(seconds: number)
	if type(seconds) ~= "number" or not (seconds >= 0) then
		error(`the seconds must be 0 or more, not {seconds}`, 3)
	end
end

function prelude.wait_real(seconds: number)
	check_yieldable("wait_real")
	check_seconds(seconds)
	repeat
		next_frame()
		seconds -= select(2, host.deltas())
	until seconds <= MARGIN
end

function prelude.wait_for(signal: string, source: any): ...any
	check_yieldable("wait_for")
	local values: any = nil
	local listener = host.listen(source, signal, function(...: any)
		values = values or table.pack(...)
	end)
	while not values and (source == nil or source.exists) do
		next_frame()
	end
	listener:cancel()
	if values then
		return table.unpack(values, 1, values.n)
	end
	return
end

local function bounce(share: number): number
	-- Four parabolas, each half as wide as the one before.
	local at = 2.75 * share
	local middle = if at < 1 then 0 elseif at < 2 then 1.5 elseif at < 2.5 then 2.25 else 2.625
	local reach = if at < 1 then 1 elseif at < 2 then 0.5 elseif at < 2.5 then 0.25 else 0.125
	return 1 - reach ^ 2 + (at - middle) ^ 2
end

local EASES: { [string]: (number) -> number } = {
	linear = function(share: number): number
		return share
	end,
	["in"] = function(share: number): number
		return share * share
	end,
	out = function(share: number): number
		return share * (2 - share)
	end,
	in_out = function(share: number): number
		return share * share * (3 - 2 * share)
	end,
	back = function(share: number): number
		return 1 + 2.7 * (share - 1) ^ 3 + 1.7 * (share - 1) ^ 2
	end,
	bounce = bounce,
}

local function blend(from: any, to: any, share: number): any
	local kind = typeof(from)
	return if kind == "Color"
		then from:lerp(to, share)
		elseif kind == "Rotation" then from:slerp(to, share)
		else from + (to - from) * share
end

local BLENDS: { [string]: boolean } = { number = true, vector = true, Color = true, Rotation = true }

function prelude.tween(target: any, goals: { [string]: any }, seconds: number, options: any)
	check_seconds(seconds)
	local ease = EASES[options and options.ease or "in_out"]
	if not ease then
		error(`there is no ease \`{options.ease}\`; the eases are linear, in, out, in_out, back and bounce`, 2)
	end
	local starts: { [string]: any } = {}
	for key, goal in goals do
		starts[key] = target[key]
		if not BLENDS[typeof(starts[key])] then
			error(`\`{key}\` is {typeof(starts[key])}; a tween moves numbers, vectors, colours and rotations`, 2)
		elseif typeof(starts[key]) == "vector" and typeof(goal) ~= "vector" then
			error(`\`{key}\` is a vector, and cannot move to a {typeof(goal)}`, 2)
		end
		target[key] = blend(starts[key], goal, 0)
	end
	local passed = 0
	repeat
		next_frame()
		if type(target) == "userdata" and not host.is_there(target) then
			return
		end
		local delta: number = select(if options and options.real_time then 2 else 1, host.deltas())
		passed += delta
		local is_over = passed >= seconds - MARGIN
		for key, goal in goals do
			target[key] = if is_over then goal else blend(starts[key], goal, ease(passed / seconds))
		end
	until is_over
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
