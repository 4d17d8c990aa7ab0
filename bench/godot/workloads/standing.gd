extends "res://workloads/walking.gd"
## Has the same characters stand still.


func _init() -> void:
	speed = 0.0
