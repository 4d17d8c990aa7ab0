--!strict
-- Prints the checksums of the workload, which is the first script on the same object, after the last frame.

local Report = { frames_left = 1 }

type Report = Script & { frames_left: number }

function Report.late_update(self: Report)
	self.frames_left -= 1
	if self.frames_left == 0 then
		print("checksums", self.object.script:checksums())
	end
end

return Report
