"""Fetches the real packages that the benchmarks run on, and the tools that their tests need."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

PYTEST = "PYTHONPATH=src:. python -m pytest -q"
STRYKER = [f"@stryker-mutator/{part}@10.1" for part in ("core", "mocha-runner", "tap-runner")]
NPM_INSTALL = ["npm", "install", "--silent", "--no-audit", "--no-fund", "--prefix", "."]
NODE_TOOLS = [
    "tape@5",
    # Stryker 10.1 does not load mocha 12.
    "mocha@11",
    # What the tests and the code of qs need.
    "es-define-property",
    "es-value-fixtures",
    "for-each",
    "has-bigints",
    "has-override-mistake",
    "has-property-descriptors",
    "has-proto",
    "has-symbols",
    "iconv-lite",
    "mock-property",
    "object-inspect",
    "safer-buffer",
    "side-channel",
]


@dataclass(frozen=True)
class Subject:
    name: str
    version: str
    language: str
    test: str
    code: str
    """The file or folder that both tools mutate."""


SUBJECTS = [
    Subject("strsim", "0.11.1", "Rust", "cargo test", "src"),
    Subject("semver", "1.0.27", "Rust", "cargo test", "src"),
    Subject("humantime", "2.4.0", "Rust", "cargo test", "src"),
    Subject("textwrap", "0.16.4", "Rust", "cargo test", "src"),
    Subject("itoa", "1.0.14", "Rust", "cargo test", "src"),
    Subject("inflection", "0.6.1", "Python", PYTEST, "inflection"),
    Subject("cachetools", "8.0.5", "Python", PYTEST, "src"),
    Subject("minimist", "1.2.8", "JavaScript", "tape 'test/*.js'", "index.js"),
    Subject("qs", "6.17.2", "JavaScript", "tape 'test/*.js'", "lib/utils.js"),
    Subject("json-schema-traverse", "1.0.0", "JavaScript", "mocha spec", "index.js"),
]


def run(argv: list[str], folder: Path) -> str:
    return subprocess.run(argv, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def commit(project: Path) -> None:
    run(["git", "add", "--all"], project)
    run(["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "commit", "-qm", "bench"], project)


class Shelf:
    """A folder that keeps the downloads from one benchmark to the next. Its tools are put on the path."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder.resolve()
        tools = [self.folder / "venv/bin", self.folder / "node_modules/.bin", self.folder / "cargo/bin"]
        os.environ["PATH"] = os.pathsep.join([*map(str, tools), os.environ["PATH"]])

    def install_runners(self, language: str) -> None:
        if language == "Python" and not (self.folder / "venv/bin/pytest").exists():
            run([sys.executable, "-m", "venv", "venv"], self.folder)
            run(["pip", "install", "-q", "--disable-pip-version-check", "pytest==9.2.0"], self.folder)
        if language == "JavaScript" and not (self.folder / "node_modules/.bin/tape").exists():
            run([*NPM_INSTALL, *NODE_TOOLS], self.folder)

    def install_peer(self, language: str) -> None:
        self.install_runners(language)
        program, install = {
            "Rust": (
                "cargo/bin/cargo-mutants",
                ["cargo", "install", "-q", "--locked", "--root=cargo", "cargo-mutants@^27"],
            ),
            "Python": ("venv/bin/mutmut", ["pip", "install", "-q", "mutmut~=3.10"]),
            "JavaScript": ("node_modules/.bin/stryker", [*NPM_INSTALL, *STRYKER]),
        }[language]
        if not (self.folder / program).exists():
            run(install, self.folder)

    def copy(self, subject: Subject, label: str) -> Path:
        """A new copy of the subject, committed, with nothing built."""
        self.install_runners(subject.language)
        project = self.folder / "projects" / f"{subject.name}-{label}"
        shutil.rmtree(project, ignore_errors=True)
        shutil.copytree(self._unpacked(subject), project)
        (project / ".gitignore").write_text("target\nnode_modules\n__pycache__\nmutants*\n.ratchet/evals/runs\n")
        if subject.language == "Rust":
            run(["cargo", "fetch", "-q"], project)
        if subject.language == "JavaScript":
            (project / "node_modules").symlink_to(self.folder / "node_modules")
        run(["git", "init", "-qb", "main"], project)
        commit(project)
        return project

    def _unpacked(self, subject: Subject) -> Path:
        place = self.folder / "sources" / f"{subject.name}-{subject.version}"
        if not place.exists():
            download = self.folder / "download"
            shutil.rmtree(download, ignore_errors=True)
            download.mkdir()
            place.parent.mkdir(exist_ok=True)
            fetch = {"Rust": self._crate, "Python": self._sdist, "JavaScript": self._package}[subject.language]
            shutil.copytree(fetch(subject, download), place)
        return place

    def _crate(self, subject: Subject, download: Path) -> Path:
        run(["cargo", "init", "-q", "--vcs", "none", "--lib"], download)
        run(["cargo", "add", "-q", f"{subject.name}@={subject.version}"], download)
        packages = json.loads(run(["cargo", "metadata", "-q", "--format-version=1"], download))["packages"]
        return Path(next(package["manifest_path"] for package in packages if package["name"] == subject.name)).parent

    def _sdist(self, subject: Subject, download: Path) -> Path:
        wanted = f"{subject.name}=={subject.version}"
        run(["pip", "download", "-q", "--no-deps", "--no-binary", subject.name, wanted], download)
        return _unpack(next(download.glob("*.tar.gz")))

    def _package(self, subject: Subject, download: Path) -> Path:
        run(["npm", "pack", "--silent", f"{subject.name}@{subject.version}"], download)
        return _unpack(next(download.glob("*.tgz")))


def _unpack(archive: Path) -> Path:
    with tarfile.open(archive) as files:
        files.extractall(archive.parent / "files", filter="data")
    return next((archive.parent / "files").iterdir())
