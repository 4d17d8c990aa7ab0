"""The scenes that indirect light is tested on, in a form that neither renderer owns. All surfaces are matte."""

import math
import random
from dataclasses import dataclass, field

Vector = tuple[float, float, float]

WHITE: Vector = (0.72, 0.72, 0.7)
RED: Vector = (0.6, 0.08, 0.06)
GREEN: Vector = (0.12, 0.45, 0.1)
WOOD: Vector = (0.42, 0.28, 0.16)
EARTH: Vector = (0.22, 0.2, 0.13)
BLACK: Vector = (0.0, 0.0, 0.0)
SKY: Vector = (0.25, 0.35, 0.55)


@dataclass
class Box:
    low: Vector
    high: Vector
    color: Vector
    glow: Vector = BLACK


@dataclass
class Land:
    """A square heightmap around the origin, with trees of loose triangles if it has `leaves`."""

    heights: list[list[int]]
    cell_size: float
    color: Vector
    leaves: list[Vector] = field(default_factory=list)
    leaf_color: Vector = (0.1, 0.2, 0.05)


@dataclass
class Scene:
    eye: Vector
    target: Vector
    boxes: list[Box] = field(default_factory=list)
    land: Land | None = None
    sky: Vector = BLACK
    # The way that its light goes, and its lux.
    sun: tuple[Vector, float] | None = None
    # Its place, and its candela.
    lamp: tuple[Vector, float] | None = None


def room(left: Vector, right: Vector, rest: Vector) -> list[Box]:
    """A room of 6 by 3 by 6 m with walls of 20 cm, and without the wall at -Z."""
    return [
        Box((-3.2, -0.2, -3.2), (3.2, 0.02, 3.2), rest),
        Box((-3.2, 3, -3.2), (3.2, 3.2, 3.2), rest),
        Box((-3.2, 0, -3.2), (-3, 3, 3.2), left),
        Box((3, 0, -3.2), (3.2, 3, 3.2), right),
        Box((-3, 0, 3), (3, 3, 3.2), rest),
        Box((-2, 0, -2), (-1, 1.8, -1), rest),
        Box((0.8, 0, -1), (1.8, 0.8, 0), rest),
    ]


def valley() -> Land:
    def height(x: int, z: int) -> int:
        across = abs(x - 32 + 5 * math.sin(z / 7))
        return round(520 * (1 - math.exp(-((across / 11) ** 2))) + 35 * math.sin(x / 2.3) * math.sin(z / 3.1) + 40)

    return Land([[height(x, z) for x in range(65)] for z in range(65)], 30, (0.34, 0.3, 0.22))


def wood() -> Land:
    chance = random.Random(1)
    leaves: list[Vector] = []
    for _ in range(260):
        angle, out, up = chance.uniform(0, math.tau), 3 * chance.random() ** 0.5, chance.uniform(5, 10)
        middle = (out * math.cos(angle), up, out * math.sin(angle))
        for _ in range(3):
            x, y, z = (round(part + chance.uniform(-0.7, 0.7), 2) for part in middle)
            leaves.append((x, y, z))
    return Land([[0] * 3] * 3, 50, EARTH, leaves)


def all_scenes() -> dict[str, Scene]:
    ground = Box((-60, -1, -60), (60, 0, 60), EARTH)
    far_wall = Box((-3, 0, -3.2), (3, 3, -3), WHITE)
    wall_with_door_and_window = [
        Box((-3, 0, -3.2), (-2.6, 3, -3), WOOD),
        Box((-2.6, 2.1, -3.2), (-1.6, 3, -3), WOOD),
        Box((-1.6, 0, -3.2), (0.6, 3, -3), WOOD),
        Box((0.6, 0, -3.2), (2, 1, -3), WOOD),
        Box((0.6, 2.1, -3.2), (2, 3, -3), WOOD),
        Box((2, 0, -3.2), (3, 3, -3), WOOD),
    ]
    houses = [Box((-9, 0, -30), (-1.5, 11, 10), (0.6, 0.45, 0.3)), Box((1.5, 0, -30), (9, 9, 10), WHITE)]
    panel = Box((-0.8, 2.95, -1), (0.8, 3, 0.6), BLACK, (8, 7, 5))
    inside: tuple[Vector, Vector] = ((0.3, 1.6, 2.8), (0, 1.3, -3))
    return {
        "lamp": Scene(*inside, [*room(RED, GREEN, WHITE), far_wall], lamp=((0, 2.4, -0.4), 8)),
        "panel": Scene(*inside, [*room(RED, GREEN, WHITE), far_wall, panel]),
        "hut": Scene(
            *inside, [ground, *room(WOOD, WHITE, WOOD), *wall_with_door_and_window], sky=SKY, sun=((-0.2, -0.6, 1), 5)
        ),
        "alley": Scene((0.2, 1.7, 6), (0, 3, -10), [ground, *houses], sky=SKY, sun=((1, -1.1, 0.2), 5)),
        "valley": Scene((-90, 130, 500), (100, 200, -500), land=valley(), sky=SKY, sun=((1, -0.55, 0.1), 5)),
        "wood": Scene((0, 1.7, 0), (0, -1.5, -6), land=wood(), sky=SKY, sun=((1, -0.8, 0.3), 5)),
    }
