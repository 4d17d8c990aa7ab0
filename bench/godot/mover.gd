extends Node3D

var velocity: Vector3


func _process(delta: float) -> void:
	position += velocity * delta
