extends "res://workload.gd"
## Has `count` agents chase a point through a wood, as it goes round in a circle.

const Ground := preload("res://ground.gd")
const Hunter := preload("res://hunter.gd")

const TREES := 600

var _hunters: Array[Hunter] = []
var _prey := Node3D.new()
var _elapsed := 0.0


static func on_ground(x: float, z: float) -> Vector3:
	return Vector3(x, Ground.height_at(Vector3(x, 0.0, z)), z)


static func capsule(radius: float, height: float) -> CollisionShape3D:
	var shape := CapsuleShape3D.new()
	shape.radius = radius
	shape.height = height
	var collider := CollisionShape3D.new()
	collider.shape = shape
	return collider


func _ready() -> void:
	var region := NavigationRegion3D.new()
	add_child(region)
	region.add_child(Ground.new())
	for i: int in range(1, TREES + 1):
		var tree := StaticBody3D.new()
		tree.position = on_ground(fmod(i * 0.7548776662, 1.0) * 110.0 - 55.0, fmod(i * 0.5698402910, 1.0) * 110.0 - 55.0)
		tree.add_child(capsule(0.3, 10.0))
		region.add_child(tree)
	region.navigation_mesh = NavigationMesh.new()
	region.navigation_mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	region.navigation_mesh.filter_baking_aabb = AABB(Vector3(-60.0, -20.0, -60.0), Vector3(120.0, 40.0, 120.0))
	region.bake_navigation_mesh(false)

	add_child(_prey)
	var side := ceili(sqrt(count))
	for i: int in count:
		var hunter := Hunter.new()
		@warning_ignore("integer_division")
		var foot := on_ground((i % side + 0.5) * 100.0 / side - 50.0, (i / side + 0.5) * 100.0 / side - 50.0)
		var collider := capsule(0.35, 1.8)
		collider.position.y = 0.9
		hunter.position = foot + Vector3.UP * 0.05
		hunter.prey = _prey
		hunter.turn = i
		hunter.add_child(collider)
		add_child(hunter)
		_hunters.append(hunter)


func _physics_process(delta: float) -> void:
	_elapsed += delta
	_prey.position = on_ground(25.0 * cos(0.1 * _elapsed), 25.0 * sin(0.1 * _elapsed))


func checksums() -> Array:
	var distance := 0.0
	var grounded := 0.0
	for hunter: Hunter in _hunters:
		distance += hunter.position.distance_to(_prey.position)
		grounded += float(hunter.is_on_floor())
	return [distance / count, grounded / count]
