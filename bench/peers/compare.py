#!/usr/bin/env python3
"""Times Dapple and its peers on the same scenes in one run, and prints the ratios.

OUT gets results.json and sheet.png, every renderer's picture of the first frame. A time counts only if its picture
resembles Bevy's plain forward one: a renderer that draws nothing is very fast. Dapple's last timed frame must also
match a fresh render of that moment and differ from one without shadows. Exits 1 if Dapple's time does not count.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

BEVY_MODES = ["forward", "prepass", "deferred", "forward+gpu", "prepass+gpu", "deferred+gpu"]
BEVY_USUAL = {"city": ["forward", "deferred"]}  # Elsewhere, plain forward is its fastest on a GPU.
REFERENCE = "bevy forward"
LEAST_LIKENESS = 0.85
FILAMENT_LEAST_LIKENESS = 0.25
FILAMENT_DROPS_SHADOWS = ("lanterns",)
STAGE = [
    *("--ambient", "0.1"),
    *("--tonemap", "none"),
    *("--aa", "none"),
    *("--background", "0.024,0.025,0.029"),
    *("--shadow-distance", "200"),
]
LOOP_FRAMES = 120
TILE_WIDTH, TILE_HEIGHT = 480, 270

# The JSON that a renderer printed, and what is found out about it here.
Run = dict[str, Any]
Runs = dict[str, Run]


def execute(*command: object) -> str | None:
    """A command's output; or, if it failed, says why and gives None."""
    try:
        done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    except OSError as error:
        print(f"  failed: {error}", file=sys.stderr)
        return None
    if done.returncode:
        print(f"  failed: {done.stderr.strip()[-300:]}", file=sys.stderr)
        return None
    return done.stdout


def timed(*command: object) -> Run | None:
    """The first JSON object in a command's output. Drivers print around it."""
    output = execute(*command)
    if output is None:
        return None
    if "{" not in output:
        print(f"  failed: {command[0]} printed no JSON", file=sys.stderr)
        return None
    run: Run = json.JSONDecoder().raw_decode(output, output.index("{"))[0]
    return run


def likeness(first: Path, second: Path) -> float:
    """The correlation of two pictures' thumbnails, or 0 if either is blank."""
    thumbnails = (Image.open(path).convert("L").resize((96, 54), Image.Resampling.BOX) for path in (first, second))
    a, b = (np.asarray(thumbnail, float).ravel() for thumbnail in thumbnails)
    return float(np.corrcoef(a, b)[0, 1]) if min(a.std(), b.std()) > 1 else 0.0


def changed_share(first: Path, second: Path) -> float:
    a, b = (np.asarray(Image.open(path).convert("RGB"), int) for path in (first, second))
    return float((abs(a - b).max(-1) > 3).mean())


@dataclass
class Contest:
    """Every renderer on one scene."""

    scene: Path
    args: argparse.Namespace
    folder: Path

    def picture(self, name: str) -> Path:
        return self.folder / f"{self.scene.stem}-{name}.png"

    def dapple_flags(self) -> list[str]:
        return ["--size", self.args.size, *STAGE, *self.args.flags.split()]

    def render(self, name: str, *flags: str) -> bool:
        command = [self.args.dapple, "render", self.scene, "-o", self.picture(name), *flags, *self.dapple_flags()]
        return execute(*command) is not None

    def time_all(self) -> dict[str, Run | None]:
        args, scene = self.args, self.scene
        runs = {}
        if args.bevy:
            for mode in BEVY_MODES if args.all_modes else BEVY_USUAL.get(scene.stem, ["forward"]):
                name = f"bevy {mode}"
                runs[name] = timed(args.bevy, scene, mode, args.frames, args.size, self.picture(name))
        if args.filament:
            script = Path(__file__).with_name("peer_filament.py")
            runs["filament"] = timed(sys.executable, script, scene, args.frames, args.size, self.picture("filament"))
        if args.dapple:
            # One round, as the peers have.
            timing = ["--frames", args.frames, "--rounds", 1, "--json", "--allow-software", "-o", self.picture("last")]
            runs["dapple"] = timed(args.dapple, "bench", scene, *timing, *self.dapple_flags())
            self.render("dapple")
        return runs

    def dapple_drew_what_it_timed(self) -> bool:
        moment = ["--animation", "0", "--time", str((self.args.frames - 1) % LOOP_FRAMES / 60)]
        last = self.picture("last")
        return (
            last.exists()
            and self.render("fresh", *moment)
            and changed_share(last, self.picture("fresh")) < 0.005
            and self.render("shadowless", *moment, "--no-shadows")
            and changed_share(last, self.picture("shadowless")) > 0.02
        )

    def counts(self, name: str, alike: float | None) -> bool:
        if name == "filament" and self.scene.stem.startswith(FILAMENT_DROPS_SHADOWS):
            return False
        if alike is not None and alike <= (FILAMENT_LEAST_LIKENESS if name == "filament" else LEAST_LIKENESS):
            return False
        return name != "dapple" or self.dapple_drew_what_it_timed()

    def measure(self) -> Runs:
        runs = {name: run for name, run in self.time_all().items() if run and self.picture(name).exists()}
        for name, run in runs.items():
            run["likeness"] = likeness(self.picture(name), self.picture(REFERENCE)) if REFERENCE in runs else None
            run["counts"] = self.counts(name, run["likeness"])
        peers = [run["frame_ms"] for name, run in runs.items() if name != "dapple" and run["counts"]]
        if peers and dapple_counts(runs):
            runs["dapple"]["ratio"] = min(peers) / runs["dapple"]["frame_ms"]
        return runs


def dapple_counts(runs: Runs) -> bool:
    return "dapple" in runs and bool(runs["dapple"]["counts"])


def print_runs(scene: str, runs: Runs) -> None:
    for name, run in runs.items():
        alike = "" if run["likeness"] is None else f"likeness {run['likeness']:.2f}"
        caveat = "" if run["counts"] else "  (does not count)"
        print(f"{scene:15} {name:18} {run['frame_ms']:9.2f} ms  {alike}{caveat}", flush=True)
    if "ratio" in runs.get("dapple", {}):
        print(f"{scene:15} fastest peer / dapple = {runs['dapple']['ratio']:.1f}", flush=True)


def contact_sheet(contests: list[Contest], results: dict[str, Runs]) -> Image.Image:
    """A column for each scene, and a row for each renderer."""
    sheet = Image.new("RGB", (TILE_WIDTH * len(contests), TILE_HEIGHT * max(map(len, results.values()))))
    for column, contest in enumerate(contests):
        for row, (name, run) in enumerate(results[contest.scene.stem].items()):
            picture = Image.open(contest.picture(name)).convert("RGB")
            tile = picture.resize((TILE_WIDTH, TILE_HEIGHT), Image.Resampling.LANCZOS)
            ImageDraw.Draw(tile).text((6, 4), f"{name} {run['frame_ms']:.2f} ms")
            sheet.paste(tile, (TILE_WIDTH * column, TILE_HEIGHT * row))
    return sheet


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+", type=Path, metavar="SCENE.glb")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--dapple", metavar="BIN")
    parser.add_argument("--flags", default="", help='more flags for dapple, as in --flags="--raster fixed"')
    parser.add_argument("--bevy", metavar="BIN")
    parser.add_argument("--all-modes", action="store_true", help="time all six of Bevy's modes")
    parser.add_argument("--filament", action="store_true")
    parser.add_argument("--frames", type=int, default=60)
    parser.add_argument("--size", default="1920x1080", metavar="WxH")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    args.out.mkdir(parents=True, exist_ok=True)
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        contests = [Contest(scene, args, Path(folder)) for scene in args.scenes]
        for contest in contests:
            runs = results[contest.scene.stem] = contest.measure()
            print_runs(contest.scene.stem, runs)
        if any(results.values()):
            contact_sheet(contests, results).save(args.out / "sheet.png")
    (args.out / "results.json").write_text(json.dumps(results, indent=1))
    return 1 if args.dapple and not all(map(dapple_counts, results.values())) else 0


if __name__ == "__main__":
    sys.exit(main())
