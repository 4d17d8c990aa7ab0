@abstract
extends Node
## One row of the comparison. Each has a Luau twin in bench/gameplay/scripts.

## The number of objects, or of operations in each frame.
var count: int


## Returns figures that show the work was done. The runner compares them with Orogen's.
@abstract func checksums() -> Array
