--!strict
-- Does what is most likely to differ between systems, and keeps the results where the state hash sees them.

local Probe = { digest = "", visits = 0 }

type Probe = Script & { digest: string, visits: number }

local bodies: { [Object]: number } = {}

function Probe.start(self: Probe)
	self.visits = (saves.load("visits") or 0) + 1
	saves.save("visits", self.visits)
	print(`visit {self.visits}, scale {graphics.render_scale}`)
	math.randomseed(self.visits * 1.7e12)
	print(`screen {input.screen.x}`)
	audio.play("chime.wav", { loop = true })
end

function Probe.update(self: Probe)
	if input.pressed("KeyF") then
		graphics.fullscreen = not graphics.fullscreen
	elseif input.pressed("KeyG") then
		graphics.render_scale = 0.5
	elseif input.pressed("jump") then
		print("jumped")
	end
end

function Probe.fixed_update(self: Probe)
	local x = math.random() * 20
	local sum = math.sin(x) + math.tan(x) + x ^ 1.7 + math.exp(-x) + math.log(x + 1) + math.atan2(x, 3) + math.noise(x, 0.5)
	local _, cause = pcall(function()
		error(string.format("%g %.17g %s", sum * 1e30, sum, tostring(tonumber(tostring(sum / 3)))))
	end)
	local huge = x * 1e20
	self.digest = `{cause} {string.sub("hello", 2, huge)} {bit32.bor(huge, 0)} {string.format("%d %x", huge, huge)}`

	local body = world.spawn("body")
	body.position = vector.create(math.cos(x) - 4, 3, math.sin(x) - 4)
	body.orientation = rotation.degrees(x * 10, x, 0):slerp(rotation.degrees(0, 90, x), 0.3)
	body:add("collider", { shape = if x < 10 then "box" else "sphere" })
	body:add("rigid_body", {})
	bodies[body] = x

	-- Which body goes depends on the order of a loop over objects.
	local count = 0
	for other in bodies do
		count += 1
		if count > 40 then
			other:destroy()
			bodies[other] = nil
		end
	end
end

return Probe
