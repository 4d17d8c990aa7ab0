"""Measures what it costs Luau to read and write a field of each built-in component and asset kind."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from string import Template

import inputs
from measure import Bench, Cost, Failure, Run, figure, print_header, print_row

# The script swaps the field with a second value, so that every write changes it.
SCRIPT = Template("""--!strict
local Swap = { count = 1 }
local owner: any, other: any

function Swap.start(self: Script)
	local object = world.find_id("subject") :: Object
	owner, other = $owner, $other
end

function Swap.update(self: Script & { count: number })
	local owner, value = owner, other
	for _ = 1, self.count do
		owner$path, value = value, owner$path
	end
	other = value
end

return Swap
""")
MOST_IN_A_FRAME = 100_000


@dataclass(frozen=True)
class Case:
    """A field, as Luau source: the value that holds it, the path from there, and a second value for it."""

    owner: str
    path: str
    other: str
    components: inputs.Json = field(default_factory=dict)


def component(name: str, path: str, other: str, beside: inputs.Json | None = None, **fields: object) -> Case:
    return Case(f'object:get("{name}")', path, other, {name: fields, **(beside or {})})


def asset(kind: str, path: str, other: str, fields: str = "{}") -> Case:
    return Case(f'assets.create("{kind}", {fields})', path, other)


VECTOR = "vector.create(1, 2, 3)"
COLOR = "color.rgb(1, 0.5, 0)"
POINTS = "{ positions = table.create(10000, vector.one), topology = 'points' }"
SPLINE = {"spline": {"points": [[0, 0, 0], [9, 0, 0]]}}
FIGURE = {"model": {"file": "mannequin"}, "animator": {}}
LANGUAGES = {"en": "words.json", "ko": "words.json"}
CASES = {
    "position": Case("object", ".position", VECTOR),
    "camera.fov": component("camera", ".fov", "45"),
    "light.intensity": component("light", ".intensity", "2"),
    "light.color": component("light", ".color", COLOR),
    "light.kind": component("light", ".kind", '"spot"'),
    "mesh_renderer.cast_shadows": component("mesh_renderer", ".cast_shadows", "false", mesh="cube"),
    "mesh_renderer.mesh": component("mesh_renderer", ".mesh", 'assets.load("mesh", "sphere")', mesh="cube"),
    "model.cast_shadows": component("model", ".cast_shadows", "false", file="model.gltf"),
    "spin.degrees_per_second": component("spin", ".degrees_per_second", VECTOR),
    "fly_camera.speed": component("fly_camera", ".speed", "2"),
    "particles.rate": component("particles", ".rate", "2"),
    # A prefab has no field but its file, and another file would rebuild the instance.
    "prefab.file": component("prefab", ".file", "object.prefab.file", file="prefab.json"),
    "terrain.wind": component("terrain", ".wind", "vector.create(1, 2)", generate={"side": 33}),
    "water.ripples": component("water", ".ripples", "0.5"),
    "dry_volume.size": component("dry_volume", ".size", VECTOR),
    "decal.opacity": component("decal", ".opacity", "0.5"),
    "spline.straight": component("spline", ".straight", "true", points=[[0, 0, 0], [9, 0, 0]]),
    "road.width": component("road", ".width", "2", SPLINE),
    "river.width": component("river", ".width", "2", SPLINE),
    "repeater.spacing": component("repeater", ".spacing", "3", SPLINE, mesh="cube"),
    "foundation.height": component("foundation", ".height", "2"),
    "prop.kind": component("prop", ".kind", '"pine"', kind="rock"),
    "streamed_scene.distance": component("streamed_scene", ".distance", "90", file="prefab.json"),
    "tags.names[1]": component("tags", ".names[1]", '"foe"', names=["friend"]),
    "foot_ik.weight": component("foot_ik", ".weight", "0.5", FIGURE),
    "look_at_ik.weight": component("look_at_ik", ".weight", "0.5", FIGURE),
    "two_bone_ik.weight": component("two_bone_ik", ".weight", "0.5", FIGURE, bone="left_hand"),
    "ragdoll.mass": component("ragdoll", ".mass", "50", FIGURE),
    "animator.speed": component("animator", ".speed", "2", {"model": {"file": "model.gltf"}}, play="rise"),
    "audio_source.volume": component("audio_source", ".volume", "0.5", clip="tone.wav"),
    "audio_listener.order": component("audio_listener", ".order", "2"),
    "audio_mixer.buses.steps.volume": component("audio_mixer", ".buses.steps.volume", "0.5", buses={"steps": {}}),
    "music.volume": component("music", ".volume", "0.5", clip="tone.wav"),
    "reverb_zone.fade": component("reverb_zone", ".fade", "3"),
    "collider.friction": component("collider", ".friction", "1"),
    "rigid_body.velocity": component("rigid_body", ".velocity", VECTOR, {"collider": {}}),
    "joint.motor_torque": component("joint", ".motor_torque", "2", {"collider": {}, "rigid_body": {}}, kind="hinge"),
    "physics.gravity": component("physics", ".gravity", VECTOR),
    "character_controller.max_slope": component("character_controller", ".max_slope", "30"),
    "vehicle.throttle": component("vehicle", ".throttle", "0.5", {"collider": {}, "rigid_body": {}}),
    "wheel.radius": component("wheel", ".radius", "0.5"),
    "boat.throttle": component("boat", ".throttle", "0.5", {"collider": {}, "rigid_body": {}}),
    "nav_agent.speed": component("nav_agent", ".speed", "2"),
    "nav_link.cost": component("nav_link", ".cost", "2"),
    "patrol.backwards": component("patrol", ".backwards", "true", {"nav_agent": {}}),
    "player.speed": component("player", ".speed", "2"),
    "first_person_camera.sensitivity": component("first_person_camera", ".sensitivity", "2", {"camera": {}}),
    "third_person_camera.distance": component("third_person_camera", ".distance", "2", {"camera": {}}),
    "script.speed": Case("object.script", ".speed", "2", {"script": {"file": "fields-only.luau"}}),
    "hud_rect.opacity": component("hud_rect", ".opacity", "0.5"),
    "hud_style.text_size": component("hud_style", ".text_size", "30", text_size=20),
    "hud_stack.gap": component("hud_stack", ".gap", "2"),
    "hud_menu.modal": component("hud_menu", ".modal", "false"),
    "hud_panel.radius": component("hud_panel", ".radius", "2"),
    "hud_image.keep_aspect": component("hud_image", ".keep_aspect", "false", texture="image.png"),
    "hud_bar.value": component("hud_bar", ".value", "0.5"),
    "hud_text.text": component("hud_text", ".text", '"Game over"', text="Ready"),
    "hud_button.enabled": component("hud_button", ".enabled", "false"),
    "hud_toggle.on": component("hud_toggle", ".on", "true"),
    "hud_slider.value": component("hud_slider", ".value", "0.5"),
    "hud_dropdown.value": component("hud_dropdown", ".value", '"b"', options=["a", "b"], value="a"),
    "hud_grid.gap": component("hud_grid", ".gap", "2"),
    "hud_scroll.position": component("hud_scroll", ".position", "vector.create(1, 2)"),
    "hud_text_input.text": component("hud_text_input", ".text", '"Ada"'),
    "hud_translations.fallback": component("hud_translations", ".fallback", '"ko"', languages=LANGUAGES),
    "environment.haze": Case("environment", ".haze", "2"),
    "material.roughness": asset("material", ".roughness", "1"),
    "material.color": asset("material", ".color", COLOR),
    "material.uv.rotation": asset("material", ".uv.rotation", "90"),
    "mesh.positions[5000]": asset("mesh", ".positions[5000]", VECTOR, POINTS),
    "texture.mipmaps": asset("texture", ".mipmaps", "false", '{ image = "image.png" }'),
    "font.weight": asset("font", ".weight", "700", "{ weight = 400 }"),
    "raster_state.depth_bias": asset("raster state", ".depth_bias", "2"),
    "depth_state.compare": asset("depth state", ".compare", '"always"'),
    "blend_state.mask": asset("blend state", ".mask", "true"),
}


def measure(bench: Bench, name: str) -> Cost:
    case = CASES[name]
    (bench.folder / "swap.luau").write_text(SCRIPT.substitute(owner=case.owner, path=case.path, other=case.other))
    subject = {"id": "subject", "components": case.components}

    def run(count: int) -> Run:
        frames = 1 + count // MOST_IN_A_FRAME
        objects = [subject, inputs.scripted("swap.luau", count=count // frames)]
        return bench.sim(inputs.write_scene(bench.folder / "swap.json", objects), frames)

    return bench.cost_of_one(run)


def unmeasured_components(bench: Bench) -> list[str]:
    """Returns the components in the program's schema that have no case."""
    schema = json.loads(bench.run([bench.orogen, "schema"]).output)
    known = schema["$defs"]["Object"]["properties"]["components"]["properties"]
    # `on_ground` removes itself once it has placed its object.
    return sorted(set(known) - {"on_ground"} - {name for case in CASES.values() for name in case.components})


def report(bench: Bench, names: Sequence[str]) -> None:
    inputs.write_gltf(bench.folder / "model.gltf", 2)
    inputs.write_png(bench.folder / "image.png", 16, 0xFF8000)
    inputs.write_tone(bench.folder / "tone.wav")
    inputs.write_scene(bench.folder / "prefab.json", [{"id": "part"}])
    (bench.folder / "words.json").write_text("{}")
    (bench.folder / "fields-only.luau").write_text("return { speed = 1 }\n")

    print_header("Read and write", "CPU, µs", "Wall, µs", "CPU time relative to `position`")
    position = measure(bench, "position")
    for name in names:
        cost = position if name == "position" else measure(bench, name)
        print_row([f"`{name}`", figure(cost.cpu * 1e6), figure(cost.wall * 1e6), f"{figure(cost.cpu / position.cpu)}×"])
    if missing := unmeasured_components(bench):
        raise Failure(f"fields.py has no case for these components: {', '.join(missing)}")
