extends StaticBody3D
## The ground of the physics workloads: 257 x 257 samples, 1 m apart, centred on the origin.

const SIDE := 257
const HALF := 128
const FRICTION := 0.5


static func height_at(point: Vector3) -> float:
	return 4.0 * sin(point.x / 17.0) * cos(point.z / 23.0)


## Returns the place of one of `count` objects, in a square grid 200 m wide at a height of 0.
static func grid_point(index: int, count: int) -> Vector3:
	var side := ceili(sqrt(count))
	@warning_ignore("integer_division")
	var cell := Vector3(index % side + 0.5, 0.0, index / side + 0.5)
	return cell * (200.0 / side) - Vector3(100.0, 0.0, 100.0)


func _init() -> void:
	var heights := PackedFloat32Array()
	heights.resize(SIDE * SIDE)
	for row: int in SIDE:
		for column: int in SIDE:
			heights[row * SIDE + column] = height_at(Vector3(column - HALF, 0.0, row - HALF))
	var shape := HeightMapShape3D.new()
	shape.map_width = SIDE
	shape.map_depth = SIDE
	shape.map_data = heights
	var collider := CollisionShape3D.new()
	collider.shape = shape
	add_child(collider)
	physics_material_override = PhysicsMaterial.new()
	physics_material_override.friction = FRICTION
