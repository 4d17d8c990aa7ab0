extends "res://workload.gd"
## Gives each of `count` labels a new text in each frame.

var _labels: Array[Label] = []
var _score := 0


func _ready() -> void:
	for i: int in count:
		var label := Label.new()
		@warning_ignore("integer_division")
		label.position = Vector2(i % 20 * 60, i / 20 * 14)
		add_child(label)
		_labels.append(label)


func _process(_delta: float) -> void:
	for label: Label in _labels:
		_score += 1
		label.text = str(_score)


func checksums() -> Array:
	var total := 0.0
	var laid_out := 0
	for label: Label in _labels:
		total += label.text.to_int()
		laid_out += int(label.size.x > 5.0)
	return [total / count, laid_out]
