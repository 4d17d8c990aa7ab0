extends Node
## Runs the workload that the command line names, prints its checksums after the last frame, and quits.

const Workload := preload("res://workload.gd")

var _workload: Workload
var _frames_left: int


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	var script: GDScript = load("res://workloads/%s.gd" % arguments[0])
	_workload = script.new()
	_workload.count = arguments[1].to_int()
	_frames_left = arguments[2].to_int()
	add_child(_workload)
	process_priority = 1  # After every other node.


func _process(_delta: float) -> void:
	_frames_left -= 1
	if _frames_left == 0:
		print("checksums ", " ".join(_workload.checksums().map(str)))
		get_tree().quit()
