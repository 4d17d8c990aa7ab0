extends CharacterBody3D
## Follows a navigation agent to its prey, and avoids the other hunters.

const GRAVITY := 9.81
const SPEED := 3.5
## Steps from one search for a path to the next, which is as often as Orogen looks again for a goal that moves.
const SEARCH_STEPS := 24

var prey: Node3D
var turn: int
var _agent := NavigationAgent3D.new()


func _ready() -> void:
	_agent.radius = 0.35
	_agent.height = 1.8
	_agent.max_speed = SPEED
	_agent.neighbor_distance = 2.1
	_agent.max_neighbors = 8
	_agent.avoidance_enabled = true
	_agent.velocity_computed.connect(_move)
	add_child(_agent)


func _physics_process(_delta: float) -> void:
	if (Engine.get_physics_frames() + turn) % SEARCH_STEPS == 0:
		_agent.target_position = prey.position
	var way := _agent.get_next_path_position() - position
	way.y = 0.0
	_agent.velocity = way.normalized() * SPEED


func _move(safe: Vector3) -> void:
	var vertical := 0.0 if is_on_floor() else velocity.y - GRAVITY * get_physics_process_delta_time()
	velocity = Vector3(safe.x, vertical, safe.z)
	move_and_slide()
