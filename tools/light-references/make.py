"""Writes the test scenes of indirect light, and what the Mitsuba 3 path tracer makes of them.

pip install mitsuba numpy
python tools/light-references/make.py target/debug/orogen crates/orogen/tests/fixtures/light
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import mitsuba as mi
import numpy as np

from scenes import BLACK, Land, Scene, Vector, all_scenes

WIDTH, HEIGHT, BLOCK, FOV, SAMPLES = 160, 96, 8, 60, 256
LIST_TREES = """return {start = function()
    for _, tree in ground.scattered_near(vector.zero, 100) do
        print("tree", tree.position.x, tree.position.z, tree.rotation.y)
    end
end}"""

Json = dict[str, Any]


def orogen_scene(scene: Scene, heightmap: str) -> Json:
    objects: list[Json] = [{"position": scene.eye, "look_at": scene.target, "components": {"camera": {"fov": FOV}}}]
    materials: Json = {}
    meshes: Json = {}

    def material(color: Vector, glow: Vector = BLACK, cull: str = "back") -> str:
        own = {"color": color, "emissive": glow, "roughness": 1, "raster": {"cull": cull}}
        name = next((name for name, known in materials.items() if known == own), f"m{len(materials)}")
        materials[name] = own
        return name

    for box in scene.boxes:
        low, high = np.array(box.low), np.array(box.high)
        renderer = {"mesh": "cube", "material": material(box.color, box.glow)}
        middle, size = ((low + high) / 2).round(3).tolist(), (high - low).round(3).tolist()
        objects.append({"position": middle, "scale": size, "components": {"mesh_renderer": renderer}})
    if land := scene.land:
        terrain: Json = {"heightmap": heightmap, "material": material(land.color)}
        if land.leaves:
            meshes["tree"] = {"positions": land.leaves}
            part = {"mesh": "tree", "material": material(land.leaf_color, cull="none")}
            terrain["scatter"] = [{"parts": [part], "density": 0.04, "scale": [1, 1]}]
        objects.append({"components": {"terrain": terrain}})
    if scene.sun:
        objects.append({"look_at": scene.sun[0], "components": {"light": {"intensity": scene.sun[1]}}})
    if scene.lamp:
        light = {"kind": "point", "intensity": scene.lamp[1], "range": 50, "shadows": True}
        objects.append({"position": scene.lamp[0], "components": {"light": light}})
    environment = {"background": scene.sky, "ambient": scene.sky}
    return {"version": 1, "environment": environment, "meshes": meshes, "materials": materials, "objects": objects}


def ascii_grid(land: Land) -> str:
    side = len(land.heights)
    header = f"ncols {side}\nnrows {side}\nxllcorner 500000\nyllcorner 0\ncellsize {land.cell_size}\n"
    return header + "".join(" ".join(map(str, row)) + "\n" for row in land.heights)


def trees_of(orogen: str, written: Json, folder: Path) -> list[list[float]]:
    """The X, Z and yaw of each tree, as the engine scatters them."""
    with tempfile.TemporaryDirectory() as temporary:
        for heightmap in folder.glob("*.asc"):
            Path(temporary, heightmap.name).write_bytes(heightmap.read_bytes())
        Path(temporary, "list.luau").write_text(LIST_TREES)
        lister = {"components": {"script": {"file": "list.luau"}}}
        scene = Path(temporary, "scene.json")
        scene.write_text(json.dumps({**written, "objects": [*written["objects"], lister]}))
        run = subprocess.run([orogen, "sim", scene, "--frames", "1"], capture_output=True, text=True, check=True)
    lines = [line.split() for line in (run.stdout + run.stderr).splitlines() if "tree" in line.split()]
    return [[float(word) for word in line[-3:]] for line in lines]


def rgb(color: Any) -> Json:
    return {"type": "rgb", "value": list(color)}


def matte(color: Vector) -> Json:
    return {"type": "twosided", "inner": {"type": "diffuse", "reflectance": rgb(color)}}


def loose_triangles(name: str, corners: Any, color: Vector) -> Any:
    settings = mi.Properties()
    settings["bsdf"] = mi.load_dict(matte(color))
    mesh = mi.Mesh(name, len(corners), len(corners) // 3, props=settings)
    parameters = mi.traverse(mesh)
    parameters["vertex_positions"] = np.array(corners, dtype=np.float32).ravel()
    parameters["faces"] = np.arange(len(corners), dtype=np.uint32)
    parameters.update()
    return mesh


def mitsuba_scene(scene: Scene, trees: list[list[float]]) -> Json:
    matrix = mi.ScalarTransform4f
    film = {"type": "hdrfilm", "width": WIDTH, "height": HEIGHT, "rfilter": {"type": "box"}}
    pose = matrix().look_at(scene.eye, scene.target, (0, 1, 0))
    camera = {"type": "perspective", "fov": FOV, "fov_axis": "y", "to_world": pose, "film": film}
    parts: Json = {"type": "scene", "integrator": {"type": "path"}, "camera": camera}
    for index, box in enumerate(scene.boxes):
        low, high = np.array(box.low), np.array(box.high)
        pose = matrix().translate(((low + high) / 2).tolist()).scale(((high - low) / 2).tolist())
        glow = {"glow": {"type": "area", "radiance": rgb(box.glow)}} if any(box.glow) else {}
        parts[f"box{index}"] = {"type": "cube", "to_world": pose, "bsdf": matte(box.color), **glow}
    if land := scene.land:
        cells = len(land.heights) - 1
        steps = [(0, 0), (0, 1), (1, 0), (1, 1), (1, 0), (0, 1)]
        samples = [(x + dx, z + dz) for z in range(cells) for x in range(cells) for dx, dz in steps]
        size = land.cell_size
        corners = [((x - cells / 2) * size, land.heights[z][x], (z - cells / 2) * size) for x, z in samples]
        parts["ground"] = loose_triangles("ground", corners, land.color)
        if trees:
            poses = [np.array(matrix().translate((x, 0, z)).rotate((0, 1, 0), yaw).matrix) for x, z, yaw in trees]
            leaves = np.concatenate([np.array(land.leaves) @ pose[:3, :3].T + pose[:3, 3] for pose in poses])
            parts["trees"] = loose_triangles("trees", leaves, land.leaf_color)
    if any(scene.sky):
        parts["sky"] = {"type": "constant", "radiance": rgb(scene.sky)}
    if scene.sun:
        parts["sun"] = {"type": "directional", "direction": scene.sun[0], "irradiance": rgb([scene.sun[1]] * 3)}
    if scene.lamp:
        parts["lamp"] = {"type": "point", "position": scene.lamp[0], "intensity": rgb([scene.lamp[1]] * 3)}
    return parts


def main(orogen: str, folder: Path) -> None:
    mi.set_variant("scalar_rgb")
    for name, scene in all_scenes().items():
        written = orogen_scene(scene, f"{name}.asc")
        (folder / f"{name}.json").write_text(json.dumps(written) + "\n")
        if scene.land:
            (folder / f"{name}.asc").write_text(ascii_grid(scene.land))
        trees = trees_of(orogen, written, folder) if scene.land and scene.land.leaves else []
        picture = np.array(mi.render(mi.load_dict(mitsuba_scene(scene, trees)), spp=SAMPLES))
        blocks = picture.reshape(HEIGHT // BLOCK, BLOCK, WIDTH // BLOCK, BLOCK, 3).mean(axis=(1, 3)).reshape(-1, 3)
        (folder / f"{name}.txt").write_text("".join(f"{r:.4g} {g:.4g} {b:.4g}\n" for r, g, b in blocks))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
