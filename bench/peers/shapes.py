"""The geometry and images that the benchmark scenes are made of."""

import math
from itertools import pairwise

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from PIL import Image

from glb import Array, Geometry


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def sheet(points: Array, repeat: float) -> Geometry:
    """A smooth surface through a grid of points."""
    rows, columns = points.shape[:2]
    normals = unit(np.cross(np.gradient(points, axis=1), np.gradient(points, axis=0)))
    uvs = np.stack(np.meshgrid(np.linspace(0, repeat, columns), np.linspace(0, repeat, rows)), -1)
    a = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].ravel()
    indices = np.stack([a, a + 1, a + columns + 1, a, a + columns + 1, a + columns], -1)
    return Geometry(points.reshape(-1, 3), normals.reshape(-1, 3), uvs.reshape(-1, 2), indices)


def floor(half: float) -> Geometry:
    x, z = np.meshgrid(np.linspace(-half, half, 9), np.linspace(half, -half, 9))
    return sheet(np.stack([x, 0 * x, z], -1), half / 2)


def column(rng: Generator, radius: float, height: float, around: int, up: int) -> Geometry:
    """A fluted column that closes at the top."""
    angle, rise = np.meshgrid(np.linspace(0, 2 * np.pi, around + 1), np.linspace(0, 1, up + 1))
    girth = radius * (1 + 0.08 * np.sin(rng.integers(3, 7) * angle) + 0.1 * np.sin(rng.uniform(8, 20) * rise))
    girth[-1] = radius * 0.001
    y = np.minimum(rise * up / (up - 1), 1) * height
    return sheet(np.stack([girth * np.cos(angle), y, -girth * np.sin(angle)], -1), 3)


def boulder(rng: Generator, rings: int) -> Geometry:
    """A lumpy ball with detail at every scale, as a scan has."""
    angle, tilt = np.meshgrid(np.linspace(0, 2 * np.pi, 2 * rings + 1), np.linspace(-1.569, 1.569, rings + 1))
    outward = np.stack([np.cos(tilt) * np.cos(angle), np.sin(tilt), -np.cos(tilt) * np.sin(angle)], -1)
    lumps = np.zeros_like(angle)
    for frequency in np.geomspace(2, rings / 2, 40):
        lumps += np.sin(outward @ unit(rng.normal(size=3)) * frequency + rng.uniform(0, 6.28)) / frequency
    return sheet(outward * (1.6 + 0.15 * lumps)[..., None], 4)


def block(width: float, height: float, depth: float) -> Geometry:
    """Four walls and a roof, two triangles each."""
    x, z = width / 2, depth / 2
    ring = [(-x, z), (x, z), (x, -z), (-x, -z), (-x, z)]
    walls = [[[(x0, y, z0), (x1, y, z1)] for y in (0, height)] for (x0, z0), (x1, z1) in pairwise(ring)]
    roof = [[(-x, height, edge), (x, height, edge)] for edge in (z, -z)]
    faces = [sheet(np.array(corners, float), 2) for corners in [*walls, roof]]
    return Geometry(
        np.concatenate([face.points for face in faces]),
        np.concatenate([face.normals for face in faces]),
        np.concatenate([face.uvs for face in faces]),
        np.concatenate([face.indices + 4 * i for i, face in enumerate(faces)]),
    )


def card(width: float, height: float) -> Geometry:
    """An upright rectangle that stands on the ground."""
    return sheet(np.array([[(-width / 2, y, 0), (width / 2, y, 0)] for y in (0, height)], float), 1)


def leaves(rng: Generator, centres: Array, size: float) -> Geometry:
    """Square cards that face every way, but more up than down."""
    normal = unit(rng.normal(size=centres.shape) + (0, 0.8, 0))
    right = unit(np.cross(normal, rng.normal(size=centres.shape)))
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
    offsets = (corners[:, :1] - 0.5) * right[:, None] + (corners[:, 1:] - 0.5) * np.cross(normal, right)[:, None]
    points = centres[:, None] + size * offsets
    indices = np.arange(len(centres))[:, None] * 4 + (0, 1, 2, 0, 2, 3)
    return Geometry(points.reshape(-1, 3), np.repeat(normal, 4, 0), np.tile(corners, (len(centres), 1)), indices)


def mottled(rng: Generator, colour: ArrayLike) -> Array:
    noise = Image.fromarray(rng.random((32, 32), np.float32))
    grain = np.asarray(noise.resize((256, 256), Image.Resampling.BICUBIC))
    return np.asarray((0.75 + 0.25 * grain)[..., None] * np.asarray(colour))


def leaf_image(rng: Generator) -> Array:
    """A lobed leaf whose hidden texels are magenta, so that wrongly weighted mips show."""
    x, y = np.meshgrid(np.linspace(-1, 1, 256), np.linspace(-1, 1, 256))
    alpha = np.clip((0.68 + 0.24 * np.cos(5 * np.arctan2(x, y)) - np.hypot(x, y)) * 20 + 0.5, 0, 1)[..., None]
    green = mottled(rng, (rng.uniform(0.2, 0.5), 0.6, 0.15))
    return np.concatenate([np.where(alpha > 0, green, (1, 0, 1)), alpha], -1)


def normal_image(rng: Generator) -> Array:
    across, down = (mottled(rng, [2]) - 1.25 for _ in range(2))
    return np.dstack([across, down, np.ones((256, 256))])


def smoke_image(rng: Generator) -> Array:
    """A grey puff that fades out towards its rim."""
    x, y = np.meshgrid(np.linspace(-1, 1, 256), np.linspace(-1, 1, 256))
    return np.dstack([mottled(rng, (0.8, 0.8, 0.8)), 0.4 * np.clip(1 - np.hypot(x, y), 0, 1)])


def lattice(count: float, pitch: float) -> tuple[float, list[tuple[float, float, float]]]:
    """Half the side of a square of about `count` spots on the ground, and the spots."""
    side = round(math.sqrt(count))
    offsets = [(step + 0.5 - side / 2) * pitch for step in range(side)]
    return side * pitch / 2, [(x, 0, z) for z in offsets for x in offsets]


def cloth_image(rng: Generator) -> Array:
    """Bytes: smooth blots of colour, crossed by threads one texel wide."""
    blots = Image.fromarray(rng.integers(0, 255, (32, 32, 3), np.uint8)).resize((2048, 2048), Image.Resampling.BICUBIC)
    threads = rng.integers(0, 40, (2048, 1, 1), np.uint8) + rng.integers(0, 40, (1, 2048, 1), np.uint8)
    return np.asarray(np.asarray(blots) // 3 * 2 + threads)
