"""Gathers the licences of all that is linked into the dapple command, into cli/NOTICES.txt."""

import argparse
import json
import re
import subprocess
import sys
import textwrap
import tomllib
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
NOTICES = ROOT / "cli" / "NOTICES.txt"
WIDTH = 80

SYSTEMS = ["unknown-linux-gnu", "unknown-linux-musl", "apple-darwin", "pc-windows-msvc"]
TARGETS = [f"{cpu}-{system}" for cpu in ["x86_64", "aarch64"] for system in SYSTEMS] + ["x86_64-pc-windows-gnu"]

# A notice is all that these ask of a binary, with, for the MPL, a word on where the source is.
KNOWN_LICENCES = {
    *("0BSD", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "ISC", "LLVM-exception", "MIT", "MPL-2.0", "OFL-1.1"),
    *("CC0-1.0", "MIT-0", "Ubuntu-font-1.0", "Unlicense", "Zlib"),
}
LICENCE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)

INTRODUCTION = """Dapple is under the MIT licence or the Apache License 2.0, at your option. Part 1 has both. Part 2 has
the notices of code, constants and fonts from other projects, and part 3 those of the Rust crates. They cover Linux,
macOS and Windows with every feature, so any one build holds only some of what is named. Each crate is used unchanged,
and its source is in Rust's public package registry under its name and version."""


class Refusal(Exception):
    """Why the notices cannot be written, and what to do."""


@dataclass(frozen=True)
class Crate:
    name: str
    version: str
    licence: str
    authors: list[str]
    folder: Path


def cargo(*arguments: str) -> str:
    command = ["cargo", *arguments, "--quiet", "--locked", "--all-features"]
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def linked_crates() -> list[Crate]:
    # The graph in `cargo metadata` has the features of the whole workspace, examples and tests included.
    targets = (f"--target={target}" for target in TARGETS)
    tree = cargo("tree", "--package=dapple-cli", "--edges=normal,no-proc-macro", "--prefix=none", *targets)
    linked = set(re.findall(r"^(\S+) v(\S+)", tree, re.MULTILINE))
    crates = [
        Crate(it["name"], it["version"], it["license"] or "none", it["authors"], Path(it["manifest_path"]).parent)
        for it in json.loads(cargo("metadata", "--format-version=1"))["packages"]
        if it["source"] and (it["name"], it["version"]) in linked
    ]
    for crate in crates:
        if set(re.findall(r"[\w.+-]+", crate.licence)) - {"AND", "OR", "WITH"} - KNOWN_LICENCES:
            raise Refusal(f"{crate.name} is under {crate.licence}; read that, then add it to KNOWN_LICENCES")
    return sorted(crates, key=lambda crate: (crate.name, crate.version))


def read(path: Path) -> str:
    """Without control characters, which the command would print as escapes, or blank ends."""
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return "\n".join(line.rstrip() for line in lines).strip("\n")


def standard_terms(licence: str) -> str:
    """The words of a licence, with no holder's name."""
    if licence == "MIT":
        return "".join(read(ROOT / "LICENSE-MIT").partition("Permission is")[1:])
    if licence == "Apache-2.0":
        return "Used under the Apache License 2.0, whose terms are in part 1."
    raise Refusal(f"there is no standard text here for {licence}")


def crate_texts(crate: Crate) -> list[str]:
    files = [path for path in crate.folder.iterdir() if path.is_file() and LICENCE_FILE.match(path.name)]
    if files:
        return [read(path) for path in sorted(files, key=lambda path: path.name)]
    if crate.licence != "MIT" and "Apache-2.0" not in crate.licence:
        raise Refusal(f"{crate.name} is under {crate.licence}, and its package has no licence file")
    authors = ", ".join(author.split(" <")[0] for author in crate.authors) or f"the authors of {crate.name}"
    terms = standard_terms("MIT" if crate.licence == "MIT" else "Apache-2.0")
    return [wrap(f"By {authors}. The package names its licence, and has no file of it.") + f"\n\n{terms}"]


def crate_sections(crates: list[Crate]) -> list[str]:
    """One for each text, however its lines are broken, under the names of the crates that have it."""
    groups: dict[str, tuple[str, dict[str, None]]] = {}
    for crate in crates:
        for text in crate_texts(crate):
            _, titles = groups.setdefault(" ".join(text.split()), (text, {}))
            titles[f"{crate.name} {crate.version} ({crate.licence})"] = None
    return [section("\n".join(titles), text) for text, titles in groups.values()]


def comment(path: Path, first: str, last: str) -> str:
    found = re.search(f"{re.escape(first)}.*?{re.escape(last)}", read(path), re.DOTALL)
    if not found:
        raise Refusal(f"{path} no longer has the notice that begins {first!r}; mend foreign.toml")
    return re.sub(r"^( \*|//! >) ?", "", found[0], flags=re.MULTILINE)


def foreign_section(work: dict[str, str], crates: list[Crate]) -> str:
    title = work["title"]
    paragraphs = [wrap(work[key]) for key in ["note", "copyright"] if key in work]
    if "standard" in work:
        paragraphs.append(standard_terms(work["standard"]))
    if "crate" in work:
        crate = next((crate for crate in crates if crate.name == work["crate"]), None)
        if not crate:
            raise Refusal(f"{work['crate']} is no longer linked; take {title} out of foreign.toml")
        title += f", through {crate.name}"
        if "file" in work:
            path = crate.folder / work["file"]
            paragraphs.append(comment(path, work["first"], work["last"]) if "first" in work else read(path))
    return section(wrap(title), "\n\n".join(paragraphs))


def wrap(text: str) -> str:
    return textwrap.fill(text, WIDTH)


def section(title: str, text: str) -> str:
    return "\n".join(["-" * WIDTH, title, "-" * WIDTH, "", text])


def heading(title: str) -> str:
    return "\n".join(["=" * WIDTH, title, "=" * WIDTH])


def notices() -> str:
    crates = linked_crates()
    blocks = [
        wrap(INTRODUCTION),
        heading("1. Dapple"),
        *(section(name, read(ROOT / name)) for name in ["LICENSE-MIT", "LICENSE-APACHE"]),
        heading("2. Code, constants and fonts from other projects"),
        *(foreign_section(work, crates) for work in tomllib.loads(read(HERE / "foreign.toml"))["work"]),
        heading("3. Rust crates"),
        *crate_sections(crates),
    ]
    return "\n\n".join(blocks) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(prog="ci/notices", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the file is out of date")
    only_check = parser.parse_args().check
    try:
        fresh = notices().encode()
        if not only_check:
            NOTICES.write_bytes(fresh)
        elif NOTICES.read_bytes() != fresh:
            raise Refusal("cli/NOTICES.txt is out of date; run ci/notices")
    except (Refusal, OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
