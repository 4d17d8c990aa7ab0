--!strict
-- Gives each of `count` labels a new text in each frame.

local Labels = { count = 1, score = 0 }

type Labels = Script & { count: number, score: number }

local labels: { Object } = {}

function Labels.start(self: Labels)
	for i = 0, self.count - 1 do
		local label = world.spawn("label")
		label:add("hud_rect", { anchor = "top_left", offset = { i % 20 * 60, i // 20 * 14 } })
		label:add("hud_text", { size = 16 })
		table.insert(labels, label)
	end
end

function Labels.update(self: Labels)
	for _, label in labels do
		self.score += 1
		label.hud_text.text = tostring(self.score)
	end
end

function Labels.checksums(self: Labels): (number, number)
	local total, laid_out = 0, 0
	for _, label in labels do
		local _, size = hud.area(label)
		total += tonumber(label.hud_text.text) or 0
		laid_out += if size and size.x > 5 then 1 else 0
	end
	return total / self.count, laid_out
end

return Labels
