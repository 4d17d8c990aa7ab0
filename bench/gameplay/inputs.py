"""Generates the scenes, heightmaps, models, images and sounds that the benchmarks load."""

import json
import math
import struct
import wave
import zlib
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
CAMERA: Json = {"components": {"camera": {}}}


def write_scene(path: Path, objects: Iterable[Json], **sections: Json) -> Path:
    """Writes one object at a time, because a child process's peak memory starts at this process's."""
    with path.open("w") as file:
        file.write(json.dumps({"version": 1, **sections}).removesuffix("}") + ', "objects": [')
        for index, entry in enumerate(objects):
            file.write((",\n" if index else "\n") + json.dumps(entry))
        file.write("\n]}\n")
    return path


def scripted(file: str, **fields: object) -> Json:
    """Returns an object that has one script."""
    return {"components": {"script": {"file": file, "fields": fields}}}


def ground_height(x: float, z: float) -> float:
    return 4 * math.sin(x / 17) * math.cos(z / 23)


def grid(side: int) -> Iterator[tuple[float, float, float]]:
    """Yields the ground's points, 1 m apart and centred on the origin, row by row."""
    steps = [index - (side - 1) / 2 for index in range(side)]
    return ((x, ground_height(x, z), z) for z in steps for x in steps)


def grid_triangles(side: int) -> Iterator[tuple[int, int, int]]:
    for row in range(side - 1):
        for corner in range(row * side, (row + 1) * side - 1):
            yield corner, corner + side, corner + 1
            yield corner + 1, corner + side, corner + side + 1


def ground(folder: Path, side: int) -> Json:
    """Writes a heightmap of the ground, and returns a terrain object that uses it."""
    name = f"ground-{side}.r32"
    (folder / name).write_bytes(struct.pack(f"<{side * side}f", *(y for _, y, _ in grid(side))))
    return {"components": {"terrain": {"heightmap": name, "encoding": "f32le", "cell_size": [1, 1]}}}


def write_obj(path: Path, side: int) -> Path:
    """Writes the ground as a mesh with no normals."""
    with path.open("w") as file:
        file.writelines(f"v {x} {y:.5f} {z}\n" for x, y, z in grid(side))
        file.writelines(f"f {a + 1} {b + 1} {c + 1}\n" for a, b, c in grid_triangles(side))
    return path


def grid_normals(side: int) -> Iterator[tuple[float, float, float]]:
    for x, y, z in grid(side):
        east, south = ground_height(x + 1, z) - y, ground_height(x, z + 1) - y
        length = math.hypot(east, 1, south)
        yield -east / length, 1 / length, -south / length


def write_gltf(path: Path, side: int) -> Path:
    """Writes the ground as a glTF mesh with normals, and a clip called `rise` that moves it."""
    positions = array("f", (value for point in grid(side) for value in point))
    bounds = {"min": [min(positions[i::3]) for i in range(3)], "max": [max(positions[i::3]) for i in range(3)]}
    streams: list[tuple[array[float] | array[int], Json]] = [
        (positions, {"type": "VEC3", **bounds}),
        (array("f", (value for normal in grid_normals(side) for value in normal)), {"type": "VEC3"}),
        (array("I", (index for triangle in grid_triangles(side) for index in triangle)), {"type": "SCALAR"}),
        (array("f", [0, 1]), {"type": "SCALAR", "min": [0], "max": [1]}),
        (array("f", [0, 0, 0, 0, 1, 0]), {"type": "VEC3"}),
    ]
    views: list[Json] = []
    accessors: list[Json] = []
    binary = path.with_suffix(".bin")
    with binary.open("wb") as file:
        for values, accessor in streams:
            count = len(values) // (3 if accessor["type"] == "VEC3" else 1)
            component_type = {"f": 5126, "I": 5125}[values.typecode]
            accessors.append({"bufferView": len(views), "componentType": component_type, "count": count, **accessor})
            views.append({"buffer": 0, "byteOffset": file.tell(), "byteLength": len(values) * values.itemsize})
            values.tofile(file)
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "ground", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2}]}],
        "animations": [{"name": "rise", "samplers": [{"input": 3, "output": 4}], "channels": [channel]}],
        "buffers": [{"uri": binary.name, "byteLength": binary.stat().st_size}],
        "bufferViews": views,
        "accessors": accessors,
    }
    path.write_text(json.dumps(document))
    return path


def write_png(path: Path, side: int, color: int) -> None:
    """Writes a square of one colour, given as 0xRRGGBB."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    pixels = zlib.compress((b"\0" + color.to_bytes(3, "big") * side) * side)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b""))


def write_tone(path: Path) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(array("h", (int(8000 * math.sin(index / 3)) for index in range(8000))).tobytes())
