"""Gates each release of some real packages against the one before, and keeps the findings for reading.

Usage: releases.py RATCHET WORK_FOLDER [PACKAGE ...]

Each report is written to WORK_FOLDER/reports, as JSON and as text.
"""

import argparse
import json
import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from lost import adopt
from subjects import SUBJECTS, Shelf, Subject, run

RELEASES = {
    "strsim": ["0.9.3", "0.10.0", "0.11.0", "0.11.1"],
    "humantime": ["2.1.0", "2.2.0", "2.3.0", "2.4.0"],
    "semver": ["1.0.25", "1.0.26", "1.0.27"],
    "inflection": ["0.4.0", "0.5.0", "0.5.1", "0.6.1"],
    "cachetools": ["7.2.6", "7.2.7", "7.2.8", "7.3.0", "8.0.0"],
    "minimist": ["1.2.5", "1.2.6", "1.2.7", "1.2.8"],
    "json-schema-traverse": ["0.4.1", "0.5.0", "1.0.0"],
    "qs": ["6.17.0", "6.17.1", "6.17.2"],
}


def gate(binary: Path, shelf: Shelf, old: Subject, new: Subject) -> str:
    label = f"{old.version}-{new.version}"
    project, change = shelf.copy(old, label), shelf.copy(new, "next")
    adopt(project, old.test)
    run(["git", "rm", "-rq", ".", ":!.ratchet", ":!.gitignore"], project)
    shutil.copytree(change, project, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git", "node_modules"))
    ran = subprocess.run([binary, "eval", "run", "--json"], cwd=project, capture_output=True, text=True, check=False)
    reports = shelf.folder / "reports"
    reports.mkdir(exist_ok=True)
    (reports / f"{project.name}.json").write_text(ran.stdout)
    (reports / f"{project.name}.txt").write_text(run([str(binary), "eval", "report"], project))
    report = json.loads(ran.stdout)
    rules = Counter(finding["rule"] for finding in report["integrity"]["findings"])
    found = ", ".join(f"{count} {rule}" for rule, count in rules.items()) or "none"
    notes = " ".join(report["integrity"].get("notes", [])[-1:])
    return f"| {project.name} | {report['invariants'][0]['status']} | {found} | {notes} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratchet", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("packages", nargs="*", help="default: all")
    arguments = parser.parse_args()
    shelf = Shelf(arguments.work)
    print("| Pair | Suite | Findings | Note |\n|---|---|---|---|")
    for name in arguments.packages or RELEASES:
        subject = next(subject for subject in SUBJECTS if subject.name == name)
        for old, new in pairwise(replace(subject, version=version) for version in RELEASES[name]):
            print(gate(arguments.ratchet.resolve(), shelf, old, new), flush=True)


if __name__ == "__main__":
    main()
