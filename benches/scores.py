#!/usr/bin/env python3
"""Times `ratchet metrics` beside polars' streaming engine, then its MCP calls and its store.

Usage: scores.py RATCHET WORK_FOLDER. The folder keeps polars and about 2 GB of data between runs.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

POLARS = "polars==2.2.0"

# One pass for all the scores, written as a polars user would for speed.
PEER = """
import json, sys
import polars as pl

path, kind = sys.argv[1:]
rows = pl.scan_csv(path) if path.endswith(".csv") else pl.scan_ndjson(path)
if kind == "numbers":
    error = pl.col("label") - pl.col("prediction")
    losses = rows.select(mse=(error * error).mean(), mae=error.abs().mean())
    scores = losses.collect(engine="streaming").row(0, named=True)
else:
    cells = rows.group_by("label", "prediction").len().collect(engine="streaming").rows()
    right, both = {}, {}
    for truth, prediction, count in cells:
        right[truth] = right.get(truth, 0) + count * (truth == prediction)
        for label in truth, prediction:
            both[label] = both.get(label, 0) + count
    f1 = sum(2 * right.get(label, 0) / count for label, count in both.items()) / len(both)
    scores = {"accuracy": 2 * sum(right.values()) / sum(both.values()), "f1": f1}
print(json.dumps({"scores": scores}))
"""

# A child's peak memory starts from that of the process that made it, so a bare interpreter starts each command.
TIMER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""

ANIMALS = ["cat", "dog", "horse", "bird", "automobile", "airplane", "deer", "frog", "ship", "truck"]
INTENTS = [f"{verb}_{noun}_request" for verb in ("cancel", "change", "verify", "top_up") for noun in ANIMALS]
Pair = tuple[Any, Any]


def classes(labels: list[Any]) -> Callable[[random.Random], Pair]:
    def pair(rng: random.Random) -> Pair:
        truth = rng.choice(labels)
        return truth, truth if rng.random() < 0.85 else rng.choice(labels)

    return pair


def numbers(decimals: int) -> Callable[[random.Random], Pair]:
    def pair(rng: random.Random) -> Pair:
        truth = rng.gauss(50, 30)
        return round(truth, decimals), round(truth + rng.gauss(0, 3), decimals)

    return pair


@dataclass(frozen=True)
class Job:
    title: str
    file: str
    rows: int
    pair: Callable[[random.Random], Pair]
    kind: str = "classes"
    quote: str = ""

    def lines(self) -> Iterator[str]:
        rng = random.Random(self.file)
        if self.file.endswith(".csv"):
            yield "id,label,prediction\n"
        # A pool is far quicker than drawing every row, and far too long for a branch predictor to learn.
        pairs = [self.pair(rng) for _ in range(min(self.rows, 250_000))]
        if self.file.endswith(".csv"):
            start, q = "", self.quote
            ends = [f",{q}{truth}{q},{q}{prediction}{q}\n" for truth, prediction in pairs]
        else:
            start = '{"id": '
            ends = [f', "label": {json.dumps(truth)}, "prediction": {json.dumps(guess)}}}\n' for truth, guess in pairs]
        for number in range(self.rows):
            yield f"{start}{number}{ends[number % len(ends)]}"

    def write(self, work: Path) -> Path:
        path = work / self.file
        if not path.exists():
            partial = path.with_suffix(".partial")
            with partial.open("w") as file:
                file.writelines(self.lines())
            partial.rename(path)
        return path


JOBS = [
    Job("CSV, 10M rows, named classes", "classes.csv", 10_000_000, classes(ANIMALS)),
    Job("CSV, 10M rows, classes 0 and 1", "binary.csv", 10_000_000, classes([0, 1])),
    Job("CSV, 10M rows, long quoted classes", "quoted.csv", 10_000_000, classes(INTENTS), quote='"'),
    Job("CSV, 10M rows, numbers to 4 decimals", "numbers.csv", 10_000_000, numbers(4), "numbers"),
    Job("CSV, 10M rows, numbers in full", "full.csv", 10_000_000, numbers(20), "numbers"),
    Job("JSON Lines, 2M rows, classes", "classes.jsonl", 2_000_000, classes(ANIMALS)),
    Job("JSON Lines, 2M rows, numbers", "numbers.jsonl", 2_000_000, numbers(20), "numbers"),
    Job("CSV, 1,000 rows, classes", "small.csv", 1_000, classes(ANIMALS)),
]


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    megabytes: float
    output: str


def run(*command: str | Path) -> Timing:
    done = subprocess.run([sys.executable, "-ISc", TIMER, *command], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    wall, cpu, peak = map(float, done.stderr.splitlines()[-1].split())
    return Timing(wall, cpu, peak / (1e6 if sys.platform == "darwin" else 1e3), done.stdout)


def install_polars(work: Path) -> Path:
    python = work / "venv/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", work / "venv"], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", POLARS], check=True)
    return python


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_headings(*headings: str) -> None:
    print()
    print_row(*headings)
    print_row(*["---"] * len(headings))


def time_scoring(ratchet: Path, work: Path, rounds: int) -> None:
    python = install_polars(work)
    print_headings("Job", "ratchet", "polars", "Ratio", "CPU ratio", "ratchet peak RSS", "polars peak RSS")
    for job in JOBS:
        path = job.write(work)
        gate = ["--metrics=mse,mae", "--threshold=100"] if job.kind == "numbers" else ["--metrics=accuracy,f1"]
        pairs = [
            (run(ratchet, "metrics", "evaluate", path, "--json", *gate), run(python, "-c", PEER, path, job.kind))
            for _ in range(rounds + 1)
        ]
        ours, theirs = (json.loads(timing.output)["scores"] for timing in pairs[0])
        if not all(math.isclose(ours[name], theirs[name], rel_tol=1e-9) for name in theirs):
            sys.exit(f"{job.title}: ratchet gives {ours} and polars {theirs}")
        # The first round only warms the page cache.
        sides = list(zip(*pairs[1:], strict=True))
        wall = [statistics.median(timing.wall for timing in side) for side in sides]
        cpu = [statistics.median(timing.cpu for timing in side) for side in sides]
        peaks = [f"{max(timing.megabytes for timing in side):.0f} MB" for side in sides]
        ratios = [f"{wall[1] / wall[0]:.1f}x", f"{cpu[1] / cpu[0]:.1f}x"]
        print_row(job.title, *(f"{seconds * 1e3:.0f} ms" for seconds in wall), *ratios, *peaks)


class Server:
    """`ratchet mcp`, spoken to without a client library so that only the server is timed."""

    def __init__(self, ratchet: Path, store: Path) -> None:
        command = [str(ratchet), "mcp", "--db", str(store)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        client = {"name": "benchmark", "version": "0"}
        self.ask("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, Any]) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def ask(self, method: str, params: dict[str, Any]) -> str:
        assert self.process.stdout
        self.send({"id": time.monotonic_ns(), "method": method, "params": params})
        return str(self.process.stdout.readline())

    def milliseconds(self, tool: str, arguments: dict[str, Any], rounds: int) -> float:
        times = []
        for _ in range(rounds):
            start = time.perf_counter()
            line = self.ask("tools/call", {"name": tool, "arguments": arguments})
            times.append(time.perf_counter() - start)
            if json.loads(line)["result"]["isError"]:
                sys.exit(f"{tool} failed: {line}")
        return statistics.median(times) * 1e3

    def close(self) -> None:
        self.process.communicate()


def inline(rows: int, seed: int = 0) -> dict[str, Any]:
    rng = random.Random(seed)
    truths = [ANIMALS[number % len(ANIMALS)] for number in range(rows)]
    return {"ground_truth": truths, "predictions": [t if rng.random() < 0.85 else rng.choice(ANIMALS) for t in truths]}


def time_calls(ratchet: Path, rounds: int) -> None:
    print_headings("MCP call", "1,000 rows", "10,000 rows", "100,000 rows")
    metrics = {"metrics": ["accuracy", "f1"]}
    calls: dict[str, Callable[[int], dict[str, Any]]] = {
        "evaluate": lambda rows: inline(rows) | metrics,
        "compare": lambda rows: {"data": [inline(rows), inline(rows, seed=1)]} | metrics,
    }
    with closing(Server(ratchet, Path(":memory:"))) as server:
        for tool, arguments in calls.items():
            times = [server.milliseconds(tool, arguments(rows), rounds) for rows in (1_000, 10_000, 100_000)]
            print_row(f"`{tool}`", *(f"{each:.1f} ms" for each in times))


def fill_store(ratchet: Path, store: Path, results: int) -> None:
    """Stores one result through ratchet and copies it, since each real write waits for the disk."""
    for old in store.parent.glob(f"{store.name}*"):
        old.unlink()
    with closing(Server(ratchet, store)) as server:
        server.milliseconds("store_result", inline(20) | {"result_name": "first", "tags": ["rare"]}, 1)
    with closing(sqlite3.connect(store)) as database, database:
        copy = "INSERT INTO records SELECT ?1, 'result-' || ?1, kind, 'run ' || ?1, created_at, '[]', body_json"
        database.executemany(f"{copy} FROM records WHERE seq = 1", ((seq,) for seq in range(2, results + 1)))
        database.execute("INSERT INTO parts SELECT r.seq, p.name, content FROM records r, parts p WHERE r.seq > 1")


def time_store(ratchet: Path, work: Path, rounds: int) -> None:
    calls: list[tuple[str, str, dict[str, Any]]] = [
        ("get_result", "", {"result_id": "result-5000"}),
        ("list_results", "", {}),
        ("list_results", ", one match by tag", {"tags": ["rare"]}),
        ("list_results", ", one match by name", {"query": "first"}),
        ("stats", "", {}),
        ("summarize", ", all", {}),
        ("export_report", ", all as CSV", {"format": "csv"}),
        ("store_result", "", inline(100) | {"result_name": "new"}),
    ]
    columns = []
    for results in (10_000, 100_000):
        store = work / f"store-{results}.db"
        fill_store(ratchet, store, results)
        whole = [run(ratchet, "metrics", "list-results", "--db", store).wall * 1e3 for _ in range(rounds)]
        with closing(Server(ratchet, store)) as server:
            times = [server.milliseconds(tool, arguments, rounds) for tool, _, arguments in calls]
        columns.append([*times, statistics.median(whole)])
    print_headings("Store", "10,000 results", "100,000 results")
    titles = [*(f"`{tool}`{note}" for tool, note, _ in calls), "`ratchet metrics list-results`, whole process"]
    for title, *times in zip(titles, *columns, strict=True):
        print_row(title, *(f"{each:.1f} ms" for each in times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratchet", type=Path, help="a release build")
    parser.add_argument("work", type=Path, help="a folder for polars, the data and the stores")
    parser.add_argument("--rounds", type=int, default=7, help="timed runs of each job")
    parser.add_argument("--only", choices=["scoring", "calls", "store"], help="run one part")
    args = parser.parse_args()
    ratchet, work = args.ratchet.resolve(), args.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    print(f"Medians of {args.rounds} runs on {os.cpu_count()} cores, beside {POLARS}.")
    if args.only in (None, "scoring"):
        time_scoring(ratchet, work, args.rounds)
    if args.only in (None, "calls"):
        time_calls(ratchet, args.rounds)
    if args.only in (None, "store"):
        time_store(ratchet, work, args.rounds)


if __name__ == "__main__":
    main()
