#!/usr/bin/env python3
"""Times Filament (OpenGL through EGL, by way of `pip install filly`) on a benchmark scene; prints one line of JSON.

This binding gives the sun one shadow map, not four cascades, and Filament caps the number of shadow maps,
so it does less shadow work than the benchmark asks for. Look at its picture before quoting its time.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import filly
from PIL import Image

WARM_UP_FRAMES = 8


class Stage:
    """A scene, seen by its own camera, with every light casting shadows."""

    def __init__(self, renderer: Any, path: Path, size: str) -> None:
        self.renderer = renderer
        self.scene = renderer.create_scene()
        self.model = self.scene.load(str(path))
        self.scene.camera = self.model.cameras[0]
        self.scene.camera.exposure = -0.263
        self.scene.shadows = True
        for light in self.model.lights:
            light.casts_shadows = True
            light.shadow_map_size = 512 if light.type == "point" else 2048
        width, height = map(int, size.split("x"))
        self.target = renderer.create_render_target(width=width, height=height)

    def run(self, frames: int) -> None:
        """Draws frames back to back, then waits for the GPU."""
        for frame in range(frames):
            self.model.apply_animation(0, frame / 60)
            self.renderer.render(self.scene, self.target)
        self.renderer.finish()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path)
    parser.add_argument("frames", type=int, nargs="?", default=120)
    parser.add_argument("size", nargs="?", default="1920x1080")
    parser.add_argument("picture", type=Path, nargs="?", help="a PNG of the first frame")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    started = time.perf_counter()
    with filly.Renderer() as renderer:
        stage = Stage(renderer, args.scene, args.size)
        stage.run(1)
        first_frame = time.perf_counter() - started
        stage.run(min(WARM_UP_FRAMES, args.frames))
        timed = time.perf_counter()
        stage.run(args.frames)
        frame_ms = (time.perf_counter() - timed) * 1e3 / args.frames
        report = {
            "peer": f"filament (filly {filly.__version__})",
            "scene": args.scene.stem,
            "frame_ms": frame_ms,
            "first_frame_ms": round(first_frame * 1e3),
        }
        print(json.dumps(report))
        if args.picture:
            stage.run(1)
            Image.fromarray(stage.target.read()).save(args.picture)


if __name__ == "__main__":
    main()
