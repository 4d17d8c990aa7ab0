"""Measures Orogen alone on large worlds, large files and many assets."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from pathlib import Path

import inputs
from measure import Bench, Cost, Run, difference, figure, print_header, print_row

# What was measured, its CPU time, its wall time and its memory.
Row = tuple[str, str, str, str]


def duration(seconds: float) -> str:
    unit, size = ("s", 1.0) if abs(seconds) >= 1 else ("ms", 1e-3) if abs(seconds) >= 1e-3 else ("µs", 1e-6)
    return f"{figure(seconds / size)} {unit}"


def each(title: str, cost: Cost) -> Row:
    return title, duration(cost.cpu), duration(cost.wall), ""


def whole(title: str, run: Run) -> Row:
    return title, duration(run.cost.cpu), duration(run.cost.wall), f"{figure(run.peak_bytes / 1e6)} MB"


def sized(bench: Bench, count: int) -> int:
    return count // 10 if bench.quick else count


def empty_folder(bench: Bench, name: str) -> Path:
    folder = bench.folder / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def export(bench: Bench, project: Path) -> Run:
    return bench.run([bench.orogen, "export", project, "-o", empty_folder(bench, "exported")])


def finders(bench: Bench) -> Iterator[Row]:
    def cost(call: str, objects: int) -> Cost:
        def run(count: int) -> Run:
            frames = 1 + count // 100_000
            finder = inputs.scripted("finder.luau", call=call, count=count // frames)
            lamp = {"id": "lamp", "components": {"light": {}}}
            scene = chain(({"id": f"filler{i}"} for i in range(objects - 2)), [finder, lamp])
            return bench.sim(inputs.write_scene(bench.folder / "finder.json", scene), frames)

        return bench.cost_of_one(run)

    for call in "find_with", "find_id":
        for objects in 1_000, sized(bench, 100_000):
            yield each(f"`{call}` among {objects:,} objects", cost(call, objects))


def large_scene(bench: Bench) -> Iterator[Row]:
    count = sized(bench, 1_000_000)
    cube = {"mesh_renderer": {"mesh": "cube"}}
    objects = ({"id": f"cube{i}", "position": [i % 1000, 0.5, i // 1000], "components": cube} for i in range(count))
    scene = inputs.write_scene(bench.folder / "large.json", objects)
    for command in "check", "fmt":
        yield whole(f"`{command}` of {count:,} objects", bench.run([bench.orogen, command, scene]))


def mesh_size(bench: Bench) -> tuple[int, str]:
    """Returns the vertices along each side of the large meshes, and their size in words."""
    side = 317 if bench.quick else 1001
    return side, f"{2 * (side - 1) ** 2:,} triangles"


def obj(bench: Bench) -> Iterator[Row]:
    side, size = mesh_size(bench)
    yield whole(f"An OBJ of {size} with no normals", bench.sim(inputs.write_obj(bench.folder / "large.obj", side), 0))


def gltf(bench: Bench) -> Iterator[Row]:
    side, size = mesh_size(bench)
    # Another process builds the arrays, because a child's peak memory starts at this process's.
    with ProcessPoolExecutor(1) as pool:
        model = pool.submit(inputs.write_gltf, bench.folder / "large.gltf", side).result()
    for load in "first", "second":
        yield whole(f"A glTF of {size}, {load} load", bench.sim(model, 0))


def many_scripts(bench: Bench) -> Iterator[Row]:
    for count in sized(bench, 1_000), sized(bench, 2_000):
        project = empty_folder(bench, "many-scripts")
        for index in range(count):
            source = f'return {{ start = function(self) self.object.name = "npc{index}" end }}\n'
            (project / f"npc{index}.luau").write_text(source)
        inputs.write_scene(project / "main.json", (inputs.scripted(f"npc{index}.luau") for index in range(count)))
        yield whole(f"`export` with {count:,} scripts", export(bench, project))


def knights(bench: Bench) -> Iterator[Row]:
    count = sized(bench, 1_000)
    title = f"A frame of {count:,} unseen Knights animating"
    data = os.environ.get("OROGEN_TEST_DATA")
    if not data:
        yield title, "needs `OROGEN_TEST_DATA`", "", ""
        return
    shutil.copyfile(Path(data) / "props/Knight.glb", bench.folder / "Knight.glb")
    knight = {"model": {"file": "Knight.glb"}, "animator": {"play": "Walking_A"}}
    behind = ({"position": [i % 40 * 2, 0, 10 + i // 40 * 2], "components": knight} for i in range(count))
    scene = inputs.write_scene(bench.folder / "knights.json", [inputs.CAMERA, *behind])
    yield each(title, bench.cost_of_one(lambda frames: bench.sim(scene, frames)))


def generated_terrain(bench: Bench) -> Iterator[Row]:
    side = 257 if bench.quick else 1025
    project = empty_folder(bench, "generated")

    def write_level(seed: int) -> None:
        inputs.write_scene(
            project / "main.json", [{"components": {"terrain": {"generate": {"side": side, "seed": seed}}}}]
        )

    write_level(1)
    for load in "first", "second":
        yield whole(f"A generated {side:,}² terrain, {load} load", bench.sim(project, 0))
    write_level(2)
    yield whole("`export` of one that was never loaded", export(bench, project))


def paint(bench: Bench) -> Iterator[Row]:
    ground = inputs.ground(bench.folder, 65)

    def run(count: int) -> Run:
        objects = [ground, inputs.scripted("painter.luau", count=count)]
        return bench.sim(inputs.write_scene(bench.folder / "paint.json", objects), 1)

    yield each("`ground.paint`, 10 m on a 64 m terrain", bench.cost_of_one(run))


def textures(bench: Bench) -> Iterator[Row]:
    folder = empty_folder(bench, "textures")

    def draw(count: int) -> Run:
        objects: list[inputs.Json] = [{"position": [35, 35, 80], **inputs.CAMERA}]
        for i in range(count):
            inputs.write_png(folder / f"{i}.png", 16, i)
            quad = {"mesh_renderer": {"mesh": "quad", "material": f"m{i}"}}
            objects.append({"position": [i % 71, i // 71, 0], "components": quad})
        materials = {f"m{i}": {"color_map": f"{i}.png"} for i in range(count)}
        scene = inputs.write_scene(folder / "main.json", objects, materials=materials)
        return bench.run([bench.orogen, "render", scene, "--size", "320x320", "-o", folder / "picture.png"])

    few, many = 100, sized(bench, 5_000)
    draw(few)  # Fills the driver's shader cache, so that compiling counts in neither run.
    small, large = draw(few), draw(many)
    cost = difference([small], [large], many - few)
    memory = f"{figure((large.peak_bytes - small.peak_bytes) / (many - few) / 1e3)} KB"
    yield f"One of {many:,} textures of 16 × 16, with its material", duration(cost.cpu), duration(cost.wall), memory


WORKLOADS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "finders": finders,
    "large-scene": large_scene,
    "obj": obj,
    "gltf": gltf,
    "many-scripts": many_scripts,
    "knights": knights,
    "generated-terrain": generated_terrain,
    "paint": paint,
    "textures": textures,
}


def report(bench: Bench, names: Sequence[str]) -> None:
    print_header("Work", "CPU", "Wall", "Peak memory")
    for name in names:
        for row in WORKLOADS[name](bench):
            print_row(row)
