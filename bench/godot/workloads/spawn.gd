extends "res://workload.gd"
## Spawns `count` objects with a mesh in each frame.

var _mesh := BoxMesh.new()


func _process(_delta: float) -> void:
	for i: int in count:
		var cube := MeshInstance3D.new()
		cube.mesh = _mesh
		cube.position = Vector3(i, 0.0, 0.0)
		add_child(cube)


func checksums() -> Array:
	return [get_child_count()]
