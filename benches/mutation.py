"""Times mutation beside cargo-mutants, mutmut and Stryker on real packages, and prints Markdown tables.

Usage: python3 benches/mutation.py RATCHET WORK_FOLDER {cold,warm,agree,peer} [SUBJECT...]

cold   a whole run with nothing built; ratchet's budget is the number of the peer's mutants
warm   a change of ten lines, beside `cargo mutants --in-diff`, after an earlier run of both
agree  every verdict beside that of `accelerate: false`
peer   every verdict beside that of cargo-mutants, where it makes the same edit
"""

import argparse
import math
import statistics
import sys
from collections import Counter, defaultdict
from pathlib import Path

import mutators
from mutators import Result
from subjects import SUBJECTS, Shelf, Subject, run

CHANGED_LINES = 10
ALL = 100_000


def peer_on(shelf: Shelf, subject: Subject, most: int) -> tuple[str, Result]:
    shelf.install_peer(subject.language)
    project = shelf.copy(subject, "peer")
    if subject.language == "Rust":
        shards = math.ceil(len(run(["cargo", "mutants", "--list"], project).splitlines()) / most)
        return "cargo-mutants", mutators.cargo_mutants(project, f"--shard=0/{shards}", "--sharding=round-robin")
    if subject.language == "Python":
        return "mutmut", mutators.mutmut(subject, project)
    runner = "mocha" if subject.test.startswith("mocha") else "tap"
    return f"Stryker, {runner}", mutators.stryker(subject, project, runner)


def ours(binary: Path, shelf: Shelf, subject: Subject, **keys: object) -> Result:
    project = shelf.copy(subject, "ratchet")
    mutators.declare(subject, project, **keys)
    return mutators.ratchet(binary, project)


def cold(binary: Path, shelf: Shelf, subjects: list[Subject], budget: int) -> None:
    print("| Subject | ratchet | Mutants | Peer | Time | Mutants | Faster per decided mutant |\n" + "|---" * 7 + "|")
    ratios = defaultdict(list)
    for subject in subjects:
        name, peer = peer_on(shelf, subject, budget)
        own = ours(binary, shelf, subject, budget=len(peer.outcomes))
        ratio = (peer.seconds / peer.decided) / (own.seconds / own.decided)
        ratios[subject.language].append(ratio)
        cells = [subject.name, f"{own.seconds:.1f} s", own.counts, name, f"{peer.seconds:.1f} s", peer.counts]
        print(f"| {' | '.join(cells)} | {ratio:.1f}x |", flush=True)
    print("\nMutants: killed / timeout / survived / unviable.")
    for language, found in ratios.items():
        print(f"{language}: {statistics.geometric_mean(found):.1f}x as the geometric mean")


def touch_ten_lines(project: Path, note: str) -> None:
    """Adds a comment to ten lines in a row, around the middle one of the peer's mutants in its largest file."""
    places = [line.split(":")[:2] for line in run(["cargo", "mutants", "--list"], project).splitlines()]
    path = Counter(file for file, _ in places).most_common(1)[0][0]
    first = statistics.median_low(int(line) for file, line in places if file == path) - CHANGED_LINES // 2
    lines = (project / path).read_text().split("\n")
    lines[first : first + CHANGED_LINES] = [f"{line} // {note}" for line in lines[first : first + CHANGED_LINES]]
    (project / path).write_text("\n".join(lines))


def warm(binary: Path, shelf: Shelf, subjects: list[Subject], budget: int) -> None:
    shelf.install_peer("Rust")
    print("| Subject | ratchet | Mutants | cargo-mutants | Mutants | Faster |\n" + "|---" * 6 + "|")
    for subject in (subject for subject in subjects if subject.language == "Rust"):
        project = shelf.copy(subject, "warm")
        mutators.declare(subject, project, scope="changed", budget=budget)
        run(["cargo", "test", "-q", "--no-run"], project)
        touch_ten_lines(project, "earlier")
        mutators.ratchet(binary, project)
        touch_ten_lines(project, "now")
        (project / "mutants.diff").write_text(run(["git", "diff"], project))
        own = mutators.ratchet(binary, project)
        both = [
            mutators.cargo_mutants(project, "--in-diff=mutants.diff", f"--copy-target={on}") for on in ("true", "false")
        ]
        peer = min(both, key=lambda result: result.seconds)
        cells = [subject.name, f"{own.seconds:.1f} s", own.counts, f"{peer.seconds:.1f} s", peer.counts]
        print(f"| {' | '.join(cells)} | {peer.seconds / own.seconds:.1f}x |", flush=True)


def compare(subject: Subject, own: Result, other: Result, name: str) -> list[str]:
    """Prints how many of the edits that both made have one verdict, and returns the rest. A timeout is a kill."""
    shared = [(edit, own.edits[edit], other.edits[edit]) for edit in sorted(own.edits.keys() & other.edits.keys())]
    differ = [(edit, a, b) for edit, a, b in shared if a != b and {a, b} != {"killed", "timeout"}]
    print(f"{subject.name} ({own.counts}): {len(shared) - len(differ)} of {len(shared)} as with {name}", flush=True)
    return [f"{subject.name} {edit}: {a}, but {b} with {name}" for edit, a, b in differ]


def agree(binary: Path, shelf: Shelf, subjects: list[Subject], budget: int) -> None:
    wrong = []
    for subject in subjects:
        fast, plain = (ours(binary, shelf, subject, budget=budget, accelerate=on) for on in (True, False))
        wrong += compare(subject, fast, plain, "`accelerate: false`")
        if fast.outcomes.keys() != plain.outcomes.keys():
            wrong.append(f"{subject.name}: the two paths chose different mutants")
    sys.exit("\n".join(wrong) or None)


def peer(binary: Path, shelf: Shelf, subjects: list[Subject], budget: int) -> None:
    wrong = []
    for subject in (subject for subject in subjects if subject.language == "Rust"):
        name, other = peer_on(shelf, subject, budget)
        wrong += compare(subject, ours(binary, shelf, subject, budget=ALL), other, name)
    sys.exit("\n".join(wrong) or None)


def main() -> None:
    jobs = {"cold": cold, "warm": warm, "agree": agree, "peer": peer}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ratchet", type=Path, help="the binary")
    parser.add_argument("work", type=Path, help="where packages and peers are installed, and kept")
    parser.add_argument("job", choices=jobs)
    parser.add_argument("subjects", nargs="*", help="names; all of them by default")
    parser.add_argument(
        "--budget", type=int, default=ALL, help="the most mutants; for `cold` and `peer`, of cargo-mutants"
    )
    arguments = parser.parse_intermixed_args()
    subjects = [subject for subject in SUBJECTS if subject.name in arguments.subjects or not arguments.subjects]
    jobs[arguments.job](arguments.ratchet.resolve(), Shelf(arguments.work), subjects, arguments.budget)


if __name__ == "__main__":
    main()
