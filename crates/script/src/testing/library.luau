--!strict
-- The `test` library, built on the host functions from `mod.rs`. Errors are raised at level 0, so that they get the
-- test's line.

local host: any = ...
local test = {}

local function pause(name: string)
	if not host.is_test() then
		error(`\`test.{name}\` waits, so only the test itself can call it, and not a timer or a coroutine of its own`, 0)
	end
	coroutine.yield()
end

local function tap(name: string, control: string)
	host.set(control, true)
	pause(name)
	host.set(control, false)
	if not host.has_quit() then
		pause(name)
	end
end

function test.press(name: string)
	tap("press", name)
end

function test.hold(name: string)
	host.set(name, true)
end

function test.release(name: string)
	host.set(name, false)
end

function test.click(target: any)
	host.point_at(target, true)
	tap("click", "MouseLeft")
end

function test.move_cursor(target: any)
	host.point_at(target, false)
	pause("move_cursor")
end

function test.type(text: string)
	host.type(text)
	pause("type")
end

function test.scroll(amount: any)
	host.scroll(if type(amount) == "number" then vector.create(0, amount, 0) else amount)
	pause("scroll")
end

function test.wait_until(condition: () -> any, seconds: number?, message: string?): any
	if type(condition) ~= "function" then
		error("`test.wait_until` takes a function, such as `function() return agent.arrived end`", 0)
	end
	local deadline = host.clock() + (seconds or math.huge) - 1e-6
	while true do
		local result = condition()
		if result then
			return result
		elseif host.clock() >= deadline then
			error(`{message or "the condition does not hold"} (after {seconds} s)`, 0)
		end
		pause("wait_until")
	end
end

function test.picture(name: string, width: number?, height: number?)
	host.ask_for_picture(name, width or 640, height or 360)
	pause("picture")
end

test.time_limit = host.time_limit
test.has_quit = host.has_quit

return table.freeze(test)
