extends "res://workload.gd"
## Casts `count` rays at the ground in each frame. Every other ray is vertical, and the rest are slanted.

const Ground := preload("res://ground.gd")
const DISTANCE := 100.0

var _origins := PackedVector3Array()
var _ends := PackedVector3Array()
var _query := PhysicsRayQueryParameters3D.new()
var _hits := 0
var _total_height := 0.0


func _ready() -> void:
	add_child(Ground.new())
	for i: int in count:
		var origin := Ground.grid_point(i, count) + Vector3(0.25, 20.0, 0.125)
		var slant := 0.5 * (i % 2)
		_origins.append(origin)
		_ends.append(origin + Vector3(slant * cos(i), -1.0, slant * sin(i)).normalized() * DISTANCE)


func _physics_process(_delta: float) -> void:
	var space := get_viewport().world_3d.direct_space_state
	var query := _query
	for i: int in count:
		query.from = _origins[i]
		query.to = _ends[i]
		var hit := space.intersect_ray(query)
		if hit:
			var point: Vector3 = hit.position
			_hits += 1
			_total_height += absf(point.y)


func checksums() -> Array:
	return [_hits, _total_height / _hits]
