--!strict
-- Paints `count` strokes with a radius of 10 m in each frame, in two layers by turns.

local Painter = { count = 1, strokes = 0 }

type Painter = Script & { count: number, strokes: number }

function Painter.update(self: Painter)
	for _ = 1, self.count do
		self.strokes += 1
		local point = vector.create(math.cos(self.strokes), 0, math.sin(self.strokes)) * 15
		ground.paint(point, 10, if self.strokes % 2 == 0 then "sand" else "rock", 1)
	end
end

return Painter
