#!/usr/bin/env python3
"""Times Dapple and its peers on the same scenes in one run, and prints the ratios.

OUT gets results.json and sheet.png, every renderer's picture of the first frame. A time counts only if its picture
resembles Bevy's plain forward one: a renderer that draws nothing is very fast. Dapple's last timed frame must also
match a fresh render of that moment and differ from one without shadows. Exits 1 if a time of Dapple's does not count.

Beside its peers Dapple draws all of the geometry. On the quarries and the forest it runs alone, at its default detail.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from PIL import Image, ImageDraw

BEVY_MODES = ["forward", "prepass", "deferred", "forward+gpu", "prepass+gpu", "deferred+gpu"]
# Where much is hidden, a mode that culls by occlusion may win. Elsewhere, plain forward is its fastest on a GPU.
BEVY_USUAL = {"city": ["forward", "deferred"], "plaza": ["forward", "prepass", "deferred"]}
REFERENCE = "bevy forward"
LEAST_LIKENESS = 0.85
FILAMENT_LEAST_LIKENESS = 0.25
# It caps its shadow maps, at six to a point light, far below what these need.
FILAMENT_DROPS_SHADOWS = ("lanterns", "plaza")
# A peer would draw every one of their billion triangles or more, which can hang a GPU.
TOO_DENSE_FOR_PEERS = ("quarry", "forest")
FULL_GEOMETRY = ["--lod", "0"]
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


def name_flag_sets(sets: list[str]) -> dict[str, list[str]]:
    """Each set of Dapple's flags, by the name of its run. The only one is plain `dapple`."""
    if len(sets) == 1:
        return {"dapple": sets[0].split()}
    return {" ".join(["dapple", *flags.split()]): flags.split() for flags in sets}


@dataclass
class Contest:
    """Every renderer on one scene."""

    scene: Path
    args: argparse.Namespace
    dapples: dict[str, list[str]]
    folder: Path

    def picture(self, name: str) -> Path:
        return self.folder / f"{self.scene.stem}-{quote(name, safe='')}.png"

    def admits_peers(self) -> bool:
        return not self.scene.stem.startswith(TOO_DENSE_FOR_PEERS)

    def barred_peers(self) -> list[str]:
        """Those that were asked for, and may not draw this scene."""
        asked = [name for name in ("bevy", "filament") if getattr(self.args, name)]
        return [] if self.admits_peers() else asked

    def dapple_flags(self, name: str) -> list[str]:
        detail = FULL_GEOMETRY if self.admits_peers() else []
        return ["--size", self.args.size, *STAGE, *detail, *self.dapples[name]]

    def render(self, name: str, picture: Path, *flags: str) -> bool:
        command = [self.args.dapple, "render", self.scene, "-o", picture, *flags, *self.dapple_flags(name)]
        return execute(*command) is not None

    def time_all(self) -> dict[str, Run | None]:
        args, scene = self.args, self.scene
        runs = {}
        if args.bevy and self.admits_peers():
            for mode in BEVY_MODES if args.all_modes else BEVY_USUAL.get(scene.stem, ["forward"]):
                name = f"bevy {mode}"
                runs[name] = timed(args.bevy, scene, mode, args.frames, args.size, self.picture(name))
        if args.filament and self.admits_peers():
            script = Path(__file__).with_name("peer_filament.py")
            runs["filament"] = timed(sys.executable, script, scene, args.frames, args.size, self.picture("filament"))
        # One round, as the peers have.
        timing = ["--frames", args.frames, "--rounds", 1, "--json", "--allow-software"]
        for name in self.dapples:
            last = self.picture(f"{name} last")
            runs[name] = timed(args.dapple, "bench", scene, *timing, "-o", last, *self.dapple_flags(name))
            self.render(name, self.picture(name))
        return runs

    def dapple_drew_what_it_timed(self, name: str) -> bool:
        moment = ["--animation", "0", "--time", str((self.args.frames - 1) % LOOP_FRAMES / 60)]
        last, fresh, shadowless = (self.picture(f"{name} {kind}") for kind in ("last", "fresh", "shadowless"))
        return (
            last.exists()
            and self.render(name, fresh, *moment)
            and changed_share(last, fresh) < 0.005
            and self.render(name, shadowless, *moment, "--no-shadows")
            and changed_share(last, shadowless) > 0.02
        )

    def counts(self, name: str, alike: float | None) -> bool:
        if name == "filament" and self.scene.stem.startswith(FILAMENT_DROPS_SHADOWS):
            return False
        if alike is not None and alike <= (FILAMENT_LEAST_LIKENESS if name == "filament" else LEAST_LIKENESS):
            return False
        return name not in self.dapples or self.dapple_drew_what_it_timed(name)

    def measure(self) -> Runs:
        runs = {name: run for name, run in self.time_all().items() if run and self.picture(name).exists()}
        for name, run in runs.items():
            run["likeness"] = likeness(self.picture(name), self.picture(REFERENCE)) if REFERENCE in runs else None
            run["counts"] = self.counts(name, run["likeness"])
        peers = [run["frame_ms"] for name, run in runs.items() if name not in self.dapples and run["counts"]]
        for name in self.dapples:
            if peers and has_counted(runs, name):
                runs[name]["ratio"] = min(peers) / runs[name]["frame_ms"]
        return runs


def has_counted(runs: Runs, name: str) -> bool:
    return name in runs and bool(runs[name]["counts"])


def print_runs(scene: str, runs: Runs, barred_peers: list[str]) -> None:
    width = max([18, *map(len, runs)])
    for name in barred_peers:
        print(f"{scene:15} {name:{width}} {'-':>9}", flush=True)
    for name, run in runs.items():
        alike = "" if run["likeness"] is None else f"likeness {run['likeness']:.2f}"
        caveat = "" if run["counts"] else "  (does not count)"
        print(f"{scene:15} {name:{width}} {run['frame_ms']:9.2f} ms  {alike}{caveat}", flush=True)
    for name, run in runs.items():
        if "ratio" in run:
            print(f"{scene:15} fastest peer / {name} = {run['ratio']:.1f}", flush=True)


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
    parser.add_argument(
        "--flags",
        action="append",
        help='more flags for dapple; each set is timed, as in --flags="" --flags="--raster fixed"',
    )
    parser.add_argument("--bevy", metavar="BIN")
    parser.add_argument("--all-modes", action="store_true", help="time all six of Bevy's modes")
    parser.add_argument("--filament", action="store_true")
    parser.add_argument("--frames", type=int, default=60)
    parser.add_argument("--size", default="1920x1080", metavar="WxH")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    args.out.mkdir(parents=True, exist_ok=True)
    dapples = name_flag_sets(args.flags or [""]) if args.dapple else {}
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        contests = [Contest(scene, args, dapples, Path(folder)) for scene in args.scenes]
        for contest in contests:
            runs = results[contest.scene.stem] = contest.measure()
            print_runs(contest.scene.stem, runs, contest.barred_peers())
        if any(results.values()):
            contact_sheet(contests, results).save(args.out / "sheet.png")
    (args.out / "results.json").write_text(json.dumps(results, indent=1))
    return 0 if all(has_counted(runs, name) for runs in results.values() for name in dapples) else 1


if __name__ == "__main__":
    sys.exit(main())
