extends CharacterBody3D
## Walks along a wide circle.

const GRAVITY := 9.81
const RADIANS_PER_SECOND := 0.5

var speed: float
var _heading := 0.0


func _physics_process(delta: float) -> void:
	_heading += RADIANS_PER_SECOND * delta
	var vertical := 0.0 if is_on_floor() else velocity.y - GRAVITY * delta
	velocity = Vector3(cos(_heading) * speed, vertical, sin(_heading) * speed)
	move_and_slide()
