extends "res://workload.gd"
## Drops `count` boxes of 1 m onto the ground, from heights of 2 to 6 m.

const Ground := preload("res://ground.gd")

var _boxes: Array[RigidBody3D] = []


func _ready() -> void:
	var ground := Ground.new()
	add_child(ground)
	var shape := BoxShape3D.new()
	for i: int in count:
		var collider := CollisionShape3D.new()
		collider.shape = shape
		var point := Ground.grid_point(i, count)
		var box := RigidBody3D.new()
		box.physics_material_override = ground.physics_material_override
		box.position = point + Vector3.UP * (Ground.height_at(point) + 2.0 + i % 5)
		box.add_child(collider)
		add_child(box)
		_boxes.append(box)


func checksums() -> Array:
	var clearance := 0.0
	var resting := 0.0
	for box: RigidBody3D in _boxes:
		clearance += box.position.y - Ground.height_at(box.position)
		resting += float(box.linear_velocity.length() < 0.1)
	return [clearance / count, resting / count]
