extends "res://workload.gd"
## Has `count` characters walk over the ground, each steered by a script of its own.

const Ground := preload("res://ground.gd")
const Walker := preload("res://walker.gd")

var speed := 3.0
var _walkers: Array[Walker] = []


func _ready() -> void:
	add_child(Ground.new())
	var capsule := CapsuleShape3D.new()
	capsule.radius = 0.35
	capsule.height = 1.8
	for i: int in count:
		var collider := CollisionShape3D.new()
		collider.shape = capsule
		collider.position.y = capsule.height / 2.0
		var point := Ground.grid_point(i, count)
		var walker := Walker.new()
		walker.speed = speed
		walker.position = point + Vector3.UP * (Ground.height_at(point) + 0.05)
		walker.add_child(collider)
		add_child(walker)
		_walkers.append(walker)


func checksums() -> Array:
	var distance := 0.0
	var clearance := 0.0
	var grounded := 0.0
	for i: int in count:
		var point := _walkers[i].position
		distance += Vector3(point.x, 0.0, point.z).distance_to(Ground.grid_point(i, count))
		clearance += point.y - Ground.height_at(point)
		grounded += float(_walkers[i].is_on_floor())
	return [distance / count, clearance / count, grounded / count]
