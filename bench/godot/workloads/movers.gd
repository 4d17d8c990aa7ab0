extends "res://workload.gd"
## Makes `count` objects, each moved by a script of its own.

const Mover := preload("res://mover.gd")


func _ready() -> void:
	for i: int in count:
		var mover := Mover.new()
		mover.velocity = Vector3(cos(i), 1.0, sin(i))
		add_child(mover)


func checksums() -> Array:
	var distance := 0.0
	for mover: Mover in get_children():
		distance += mover.position.length()
	return [distance / count]
