"""Times the integrity contributor and `kind: suite`, and prints a Markdown table.

Usage: integrity.py RATCHET WORK_FOLDER
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROUNDS = 9
PER_FILE = 25
MANIFEST = ".ratchet/evals/invariants.yaml"
# The machine's git settings and the CI job around the benchmark must not choose the base.
ENV = {name: value for name, value in os.environ.items() if not name.startswith(("GIT", "RATCHET_"))} | {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}


class Project:
    """A repository in a new folder."""

    def __init__(self, binary: Path, work: Path) -> None:
        self.binary = binary
        self.root = Path(tempfile.mkdtemp(dir=work))
        self.git("init", "-qb", "main")
        self.write(".gitignore", ".ratchet/evals/runs/\n")

    def git(self, *arguments: str) -> None:
        identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
        subprocess.run(["git", *identity, *arguments], cwd=self.root, env=ENV, check=True)

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def edit(self, glob: str, old: str, new: str) -> None:
        for path in self.root.glob(glob):
            path.write_text(path.read_text().replace(old, new))

    def commit(self) -> None:
        self.git("add", "-A")
        self.git("commit", "-qm", "base")
        # Git reads every file again for as long as the index is no younger than they are.
        time.sleep(1.1)
        self.git("update-index", "-q", "--really-refresh")

    def ratchet(self, *arguments: str) -> str:
        command = [str(self.binary), *arguments]
        ran = subprocess.run(command, cwd=self.root, env=ENV, capture_output=True, text=True, check=False)
        if ran.returncode not in (0, 1):
            raise SystemExit(ran.stderr)
        return ran.stdout

    def milliseconds(self, *flags: str) -> float:
        start = time.perf_counter()
        self.ratchet("eval", "run", *flags)
        return (time.perf_counter() - start) * 1000

    def cost(self, on: str, off: str, findings: int, prepare: Callable[[], None] = lambda: None) -> tuple[float, float]:
        """The median time of a run with the contributors `on`, and what it adds to one with only `off`."""
        integrity = json.loads(self.ratchet("eval", "run", "--json", "--only", on))["integrity"]
        if len(integrity["findings"]) != findings or "error" in integrity:
            raise SystemExit(f"expected {findings} findings, and got {str(integrity)[:2000]}")
        pairs = []
        for _ in range(ROUNDS):
            prepare()
            pairs.append((self.milliseconds("--only", on), self.milliseconds("--only", off)))
        return statistics.median(whole for whole, _ in pairs), statistics.median(a - b for a, b in pairs)


def row(size: str, change: str, cost: tuple[float, float]) -> None:
    print(f"| {size} | {change} | {cost[0]:.0f} ms | {cost[1]:.0f} ms |", flush=True)


def gate_files(project: Project, scenarios: int) -> None:
    files = scenarios // PER_FILE
    for file in range(files):
        numbers = range(file * PER_FILE, (file + 1) * PER_FILE)
        steps = "  Scenario: Order {0}\n    Given a cart of {0} items\n    When it is paid\n    Then {0} are sent\n"
        project.write(f".ratchet/features/f{file}.feature", "Feature: F\n" + "".join(map(steps.format, numbers)))
        binding = "features/f{0}#order-{1}:\n  kind: deterministic\n  fixture: shop\n  check:\n    run: test {1}\n"
        project.write(f".ratchet/evals/specs/f{file}.yaml", "".join(binding.format(file, n) for n in numbers))
    project.write(".ratchet/evals/fixtures/shop/file", "")
    project.write(MANIFEST, "invariants:\n  - {id: n, kind: monotonic, active: true, measure: scenario-count}\n")
    promote(project)
    project.commit()

    def measure(change: str, findings: int) -> None:
        row(f"{scenarios:,} scenarios", change, project.cost("integrity", "substance", findings))
        project.git("reset", "-q", "--hard")

    project.write("product.txt", "new")
    measure("product code only", 0)
    project.edit(".ratchet/features/f0.feature", "are sent", "are lost")
    measure("one feature file reworded", 1)
    project.edit(".ratchet/features/*.feature", "Scenario: Order", "Scenario: Sale")
    project.edit(".ratchet/evals/specs/*.yaml", "#order", "#sale")
    promote(project)
    measure("every scenario, binding and baseline entry renamed", 0)


def promote(project: Project) -> None:
    project.ratchet("eval", "run")
    project.ratchet("eval", "baseline")


def suite(project: Project, tests: int) -> None:
    """The command only copies a report, so that all of the time is ratchet's."""
    for file in range(tests // PER_FILE):
        cases = "".join(f'<testcase classname="m{file}" name="test_{n}"/>\n' for n in range(PER_FILE))
        project.write(f"tests/m{file}.xml", cases)
        project.write(f"src/m{file}.txt", "product\n" * 200)
    command = "{ echo '<testsuite>'; cat tests/*; echo '</testsuite>'; } >$RATCHET_JUNIT"
    project.write(MANIFEST, f"invariants:\n  - {{id: t, kind: suite, active: true, test: {json.dumps(command)}}}\n")
    project.commit()

    def forget() -> None:
        for cached in project.root.glob(".ratchet/cache/suite/*"):
            cached.unlink()

    size, on = f"{tests:,} tests", "invariants,integrity"
    project.edit("src/m0.txt", "product", "edited")
    row(size, "product code only", project.cost(on, "invariants", 0))
    project.edit("tests/m0.xml", "test_0", "renamed")
    row(size, "and a test gone, base not cached", project.cost(on, "invariants", 1, forget))
    row(size, "and a test gone, base cached", project.cost(on, "invariants", 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratchet", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    print("| Project | Change | Whole run | Of which integrity |\n|---|---|---:|---:|")
    for case, sizes in ((gate_files, (500, 5_000)), (suite, (1_000, 10_000))):
        for size in sizes:
            with tempfile.TemporaryDirectory(dir=arguments.work) as work:
                case(Project(arguments.ratchet.resolve(), Path(work)), size)


if __name__ == "__main__":
    main()
