"""Builds a GLB file with lights, a camera and one two-second animation."""

import io
import json
import math
import struct
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

Array = NDArray[Any]
Json = dict[str, Any]
AlphaMode = Literal["OPAQUE", "MASK", "BLEND"]

TIMES = np.linspace(0, 2, 121, dtype=np.float32)
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4"}
FLOAT, UNSIGNED_INT = 5126, 5125
LINEAR, LINEAR_MIPMAP_LINEAR = 9729, 9987


class Geometry(NamedTuple):
    points: Array
    normals: Array
    uvs: Array
    indices: Array


def aim(yaw: float, pitch: float) -> list[float]:
    """A quaternion that pitches, then yaws."""
    sy, cy, sp, cp = math.sin(yaw / 2), math.cos(yaw / 2), math.sin(pitch / 2), math.cos(pitch / 2)
    return [round(v, 7) for v in (cy * sp, sy * cp, -sy * sp, cy * cp)]


def to_millimetres(vector: Iterable[float]) -> list[float]:
    return [round(float(v), 3) for v in vector]


class Glb:
    def __init__(self) -> None:
        self.blob = bytearray()
        self.lights: list[Json] = []
        self.clip: Json = {"name": "run", "samplers": [], "channels": []}
        self.doc: Json = {
            "asset": {"version": "2.0"},
            "scene": 0,
            "animations": [self.clip],
            "samplers": [{"magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR}],
            "extensionsUsed": ["KHR_lights_punctual"],
            "extensions": {"KHR_lights_punctual": {"lights": self.lights}},
        }

    def add(self, kind: str, item: Json) -> int:
        self.doc.setdefault(kind, []).append(item)
        return len(self.doc[kind]) - 1

    def align(self) -> None:
        self.blob += b"\0" * (-len(self.blob) % 4)

    def view(self, data: bytes) -> int:
        self.align()
        index = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.blob), "byteLength": len(data)})
        self.blob += data
        return index

    def accessor(self, values: Array, component: int = FLOAT) -> int:
        array: Array = np.ascontiguousarray(values, "<f4" if component == FLOAT else "<u4").reshape(len(values), -1)
        accessor = {
            "bufferView": self.view(array.tobytes()),
            "componentType": component,
            "count": len(array),
            "type": TYPES[array.shape[1]],
            "min": array.min(0).tolist(),
            "max": array.max(0).tolist(),
        }
        return self.add("accessors", accessor)

    def texture(self, pixels: Array, kind: str = "png") -> Json:
        """Adds an image of bytes, or of numbers from 0 to 1, and gives what a material holds to use it."""
        file = io.BytesIO()
        texels = pixels if pixels.dtype == np.uint8 else np.clip(pixels * 255, 0, 255).astype(np.uint8)
        Image.fromarray(texels).save(file, kind)
        image = self.add("images", {"bufferView": self.view(file.getvalue()), "mimeType": f"image/{kind}"})
        return {"index": self.add("textures", {"source": image, "sampler": 0})}

    def material(self, pixels: Array, roughness: float = 0.8, alpha: AlphaMode = "OPAQUE", kind: str = "png") -> int:
        """One that is not opaque is double-sided."""
        pbr = {"baseColorTexture": self.texture(pixels, kind), "metallicFactor": 0, "roughnessFactor": roughness}
        see_through = {} if alpha == "OPAQUE" else {"alphaMode": alpha, "doubleSided": True}
        return self.add("materials", {"pbrMetallicRoughness": pbr, **see_through})

    def material_with_every_map(self, colour: Array, normals: Array, packed: Array) -> int:
        """`packed` has occlusion in red, and roughness in green."""
        packed_map, normal_map = self.texture(packed), self.texture(normals)
        index = self.material(colour, roughness=1)
        material = self.doc["materials"][index]
        material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = packed_map
        material.update(normalTexture=normal_map, occlusionTexture=packed_map)
        return index

    def primitive(self, geometry: Geometry, material: int) -> Json:
        attributes = {
            "POSITION": self.accessor(geometry.points),
            "NORMAL": self.accessor(geometry.normals),
            "TEXCOORD_0": self.accessor(geometry.uvs),
        }
        indices = self.accessor(geometry.indices.ravel(), UNSIGNED_INT)
        return {"attributes": attributes, "indices": indices, "material": material}

    def mesh(self, *parts: tuple[Geometry, int]) -> int:
        return self.add("meshes", {"primitives": [self.primitive(*part) for part in parts]})

    def place(self, mesh: int, at: Iterable[float], yaw: float = 0.0, scale: Iterable[float] = (1, 1, 1)) -> None:
        node = {"mesh": mesh, "translation": to_millimetres(at), "rotation": aim(yaw, 0)}
        self.add("nodes", {**node, "scale": to_millimetres(scale)})

    def mover(self, name: str, mesh: int, path: Sequence[Sequence[float]]) -> None:
        """A mesh that is at a point of `path` at each of TIMES. Bevy's peer finds it by its name, which is unique."""
        unique = f"{name}{len(self.doc['nodes'])}"
        node = self.add("nodes", {"name": unique, "mesh": mesh, "translation": list(path[0])})
        self.animate(node, "translation", path)

    def animate(self, node: int, path: str, values: ArrayLike) -> None:
        """`values` has one row for each of TIMES."""
        samplers = self.clip["samplers"]
        samplers.append({"input": self.accessor(TIMES), "output": self.accessor(np.array(values))})
        self.clip["channels"].append({"sampler": len(samplers) - 1, "target": {"node": node, "path": path}})

    def light(self, light: Json, **node: object) -> int:
        index = len(self.lights)
        self.lights.append(light)
        extensions = {"KHR_lights_punctual": {"light": index}}
        return self.add("nodes", {"name": f"light{index}", **node, "extensions": extensions})

    def sun(self, turn: float) -> None:
        """`turn` is in radians a second."""
        node = self.light({"type": "directional", "intensity": 3.0}, rotation=aim(2.2, -0.9))
        if turn:
            self.animate(node, "rotation", [aim(2.2 + turn * t, -0.9) for t in TIMES])

    def camera(self, start: Sequence[float], velocity: Sequence[float], pitch: float, far: float) -> None:
        perspective = {"yfov": 1.0, "aspectRatio": 16 / 9, "znear": 0.1, "zfar": far}
        lens = self.add("cameras", {"type": "perspective", "perspective": perspective})
        pose = {"translation": list(start), "rotation": aim(-0.2, pitch)}
        node = self.add("nodes", {"name": "camera", "camera": lens, **pose})
        self.animate(node, "translation", [np.add(start, np.multiply(velocity, t)) for t in TIMES])
        self.animate(node, "rotation", [aim(-0.2 + 0.2 * t, pitch) for t in TIMES])

    def finish(self) -> bytes:
        self.align()
        roots = list(range(len(self.doc["nodes"])))
        self.doc.update(buffers=[{"byteLength": len(self.blob)}], scenes=[{"nodes": roots}])
        text = json.dumps(self.doc, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.blob), b"BIN\0")
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body) + len(self.blob)) + body + self.blob

    def summary(self) -> str:
        accessors, meshes = self.doc["accessors"], self.doc["meshes"]
        sizes = [sum(accessors[part["indices"]]["count"] // 3 for part in mesh["primitives"]) for mesh in meshes]
        drawn = [sizes[node["mesh"]] for node in self.doc["nodes"] if "mesh" in node]
        return f"{len(drawn):,} objects, {sum(drawn):,} triangles, {len(self.lights)} lights"
