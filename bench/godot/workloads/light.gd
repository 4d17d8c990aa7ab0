extends "res://workload.gd"
## Reads and writes a light's intensity `count` times in each frame.

var _light := OmniLight3D.new()


func _ready() -> void:
	add_child(_light)


func _process(_delta: float) -> void:
	var light := _light
	for _i: int in count:
		light.light_energy += 1.0


func checksums() -> Array:
	return [_light.light_energy]
