"""Times hopbar beside its peers on the same circuits, checks that all agree, and prints the ratios."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import peers
from peers import Array

GATE = 1e-9
COLUMNS = ["ngspice", "badcrossbar", "SuperLU", "CHOLMOD", "LAPACK", "CrossSim"]


def best_time(work: Callable[[], Array], budget: float) -> tuple[float, Array]:
    """The fastest of as many runs as fit the budget, and at least one."""
    times: list[float] = []
    while sum(times) < budget:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def error(got: Array, want: Array) -> float:
    return float(np.max(np.abs(got - want).max(axis=1) / np.abs(want).max(axis=1)))


def time_hopbar(tools: Path, g: Array, volts: Array, ohms: float, threads: int) -> tuple[float, Array]:
    files = [tools / name for name in ("g.npy", "v.npy", "i.npy")]
    np.save(files[0], g)
    np.save(files[1], volts)
    seconds = subprocess.check_output([tools / "timer", *files, str(ohms), str(threads)])
    return float(seconds), np.load(files[2])


def time_peer(settings: list[peers.Solver], g: Array, volts: Array, ohms: float, ours: Array) -> float | None:
    """The time of the fastest setting that agrees with hopbar, or None if none does."""
    tried = []
    for solver in settings:
        work = partial(solver, g, volts, ohms)
        seconds, currents = best_time(work, 0.05)
        if error(currents, ours) < GATE:
            tried.append((seconds, work))
    if not tried:
        return None
    seconds, work = min(tried, key=lambda pair: pair[0])
    # One slow run would flatter hopbar, so all but the slowest peers get about two more.
    return seconds if seconds > 10 else min(seconds, best_time(work, max(1, 1.5 * seconds))[0])


def compare_solvers(options: argparse.Namespace) -> bool:
    agree, rng = True, np.random.default_rng(options.seed)
    print("| Tile | Reads | hopbar (ms) | " + " | ".join(COLUMNS) + " | Against the fastest |")
    print("|---" * (len(COLUMNS) + 4) + "|")
    for many in (False, True):
        for size in options.sizes:
            rows, _, cols = size.partition("x")
            m, n = int(rows), int(cols or rows)
            g = rng.choice([1e-6, 1e-4], (m, n)) if options.binary else rng.uniform(1e-6, 1e-4, (m, n))
            volts = rng.choice([-0.2, 0.2], (m if many else 1, m))
            seconds, ours = time_hopbar(options.tools, g, volts, options.ohms, options.threads)
            usable = peers.available(m, n, len(volts))
            times = {name: time_peer(usable[name], g, volts, options.ohms, ours) for name in usable if name in options.peers}
            ratios = {name: peer / seconds for name, peer in times.items() if peer is not None}
            agree = agree and len(ratios) == len(times)
            cells = [f"{ratios[c]:,.1f}×" if c in ratios else "DISAGREES" if c in times else "" for c in COLUMNS]
            fastest = min(ratios.values(), default=float("nan"))
            print(f"| {m} × {n} | {len(volts)} | {1e3 * seconds:.3g} | {' | '.join(cells)} | **{fastest:.1f}×** |", flush=True)
    return agree


def numpy_chip(patterns: Array, targets: Array, rng: np.random.Generator) -> float:
    """One chip of the reference design in NumPy: variation, two wired tiles, and 100 cues at once."""
    g = np.maximum(targets * (1 + 0.05 * rng.standard_normal(targets.shape)), 0)
    transfer = np.hstack([peers.block_elimination(tile, np.eye(64), 1.0) for tile in np.hsplit(g, 2)])
    weights, wanted = transfer[:, 0::2] - transfer[:, 1::2], patterns[np.arange(100) % len(patterns)]
    states = wanted.copy()
    states[np.arange(100)[:, None], rng.random((100, 64)).argsort(axis=1)[:, :3]] *= -1
    for _ in range(30):
        before, states = states, np.where(states @ weights >= 0, 1.0, -1.0)
        if np.array_equal(before, states):
            break
    return float(np.mean((states == wanted).all(axis=1) & (states == before).all(axis=1)))


def compare_studies(options: argparse.Namespace) -> bool:
    """Times a whole recall study, as a process, against the same chain in NumPy."""
    rng, chips = np.random.default_rng(options.seed), 4000
    patterns = rng.choice([-1.0, 1.0], (28, 64))  # enough that some cues fail, so that the recalls can differ
    np.save(options.tools / "patterns.npy", patterns)
    weights = np.linalg.pinv(patterns) @ patterns
    np.fill_diagonal(weights, 0)
    codes = np.round(7 * weights / np.abs(weights).max())
    targets = 1e-6 + 99e-6 / 7 * np.stack([np.maximum(codes, 0), np.maximum(-codes, 0)], axis=2).reshape(64, 128)
    theirs, recalls = best_time(lambda: np.array([numpy_chip(patterns, targets, rng) for _ in range(50)]), 2)

    def study(jobs: int) -> Array:
        with tempfile.TemporaryDirectory() as out:
            sets = [f"study.chips={chips}", "spice.check=off", "patterns.file=patterns.npy"]
            command = ["./hopbar", "run", "reference", "--json", "--out", out, f"--jobs={jobs}", *(f"--set={s}" for s in sets)]
            return np.array(json.loads(subprocess.check_output(command, cwd=options.tools))["points"][0]["recall"])

    (one, recall), (two, _) = best_time(partial(study, 1), 10), best_time(partial(study, 2), 10)
    print(f"\nA recall study: {1e3 * one / chips:.2f} ms a chip on one core, {theirs / 50 / (one / chips):.1f}× NumPy.")
    print(f"Two cores give {one / two:.2f}× one. Recall is {recall:.4f}, and {recalls.mean():.4f} in NumPy.")
    return bool(abs(recall - recalls.mean()) < 0.01)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--tools", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--sizes", nargs="*", default=["64", "128", "256", "512"], help="N, or ROWSxCOLS")
    parser.add_argument("--peers", nargs="+", default=COLUMNS, choices=COLUMNS)
    parser.add_argument("--ohms", type=float, default=2.0, help="of each segment")
    parser.add_argument("--binary", action="store_true", help="cells of 1 or 100 µS only")
    parser.add_argument("--threads", type=int, default=1, help="for hopbar and the peers alike")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-study", action="store_true", help="leave out the whole recall study")
    options = parser.parse_args()
    with threadpool_limits(options.threads):
        agree = compare_solvers(options)
    with threadpool_limits(1):
        return 0 if (options.no_study or compare_studies(options)) and agree else 3


if __name__ == "__main__":
    sys.exit(main())
