"""Races lifeplane against the fastest peer on each workload: whole processes, on the same file.

Runs take turns, and each side keeps its best time. A final population that differs is a failure.
The result is a Markdown table.
"""

import argparse
import csv
import itertools
import json
import math
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import inputs

HERE = Path(__file__).resolve().parent
BINARY = HERE.parent.parent / "target/release/lifeplane"
PRIME = 1_000_000_007  # lifelib reports populations modulo this
PLANE_PEERS = (
    "golly-quick golly-hash lifelib-tiles lifelib-hash lifelib-stream gol-hash:768 gol-parallel:768 gol-stream:832"
)

# These groups are left out of the mean. docs/performance.md says why.
REPORTED_APART = ("cycles", "grids", "tapes")

Command = list[object]


@dataclass(order=True)
class Result:
    seconds: float
    mebibytes: float
    population: int


def built(name: str) -> Path:
    """A peer, compiled for the instruction set that lifeplane is held to."""
    return inputs.CACHE / ("avx2" if os.environ.get("LIFEPLANE_VECTORS") == "avx2" else "native") / name


def peer_command(peer: str, source: str, generations: int) -> Command | None:
    """None where the peer cannot run this workload."""
    family, engine = peer.split("-")
    engine, _, memory = engine.partition(":")
    file = inputs.make(source)
    power_of_two = generations.bit_count() == 1
    rule = inputs.rule_of(file)
    if engine in ("quick", "tiles") and file.suffix == ".mc":
        return None
    if rule != "b3s23" and (family == "gol" or engine == "stream"):
        return None
    if family == "golly":
        step = ["-i", generations] if power_of_two or engine == "quick" else []
        return ["bgolly", "-a", engine.title() + "Life", "-M", 4000, "-m", generations, *step, file]
    if family == "lifelib":
        torus = inputs.size_of(source) if source.startswith("torus") else ()
        return [built("lifelib"), engine, rule, file, generations, *torus]
    if not power_of_two:
        return None
    engine = "hash-parallel" if engine == "parallel" else engine
    return [built("gol-driver"), engine, file, generations.bit_length() - 1, memory or 100]


def timed(command: Command, limit: float) -> Result | None:
    """None where the command fails or outlasts `limit` seconds."""
    wrapped = ["time", "-f", "%M", "timeout", "-s", "KILL", limit, *command]
    start = time.perf_counter()
    done = subprocess.run(list(map(str, wrapped)), capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    text = done.stdout.strip()
    if done.returncode or not text:
        return None
    population = json.loads(text)["population"] if text[0] == "{" else int(text.split()[-1].replace(",", ""))
    return Result(seconds, int(done.stderr.split()[-1]) / 1024, population % PRIME)


def race(row: dict[str, str], args: argparse.Namespace) -> float | None:
    """Prints one row, and returns the peer's time over ours: 0 for a failure, and None if no peer can run it here."""
    base, _, exponent = row["generations"].partition("^")
    generations = int(base) ** int(exponent or 1)
    source = row["source"]
    on_torus = source.startswith("torus")
    peers = row["peers"].split() + (PLANE_PEERS.split() if args.all_peers and not on_torus else [])
    commands = {peer: peer_command(peer, source, generations) for peer in peers}
    engine = ["--engine", args.engine] if not on_torus else ["--edges", "wrap"]
    commands["ours"] = [BINARY, "run", inputs.make(source), "-g", generations, "--json", *engine]

    best: dict[str, Result] = {}
    for turn in range(args.runs):
        for name, command in commands.items():
            if command and (turn == 0 or name in best) and (result := timed(command, args.limit)):
                best[name] = min(result, best.get(name, result))

    agreed = len({result.population for result in best.values()}) == 1
    ours = best.pop("ours", None)
    if ours and not best:
        print(f"| {row['name']} | no peer finished |", flush=True)
        return None
    if not (ours and agreed):
        print(f"| {row['name']} | {'did not finish' if agreed else 'populations differ'} |", flush=True)
        return 0
    name, peer = min(best.items(), key=lambda item: item[1])
    ratio = peer.seconds / ours.seconds
    cells = [row["name"], row["generations"], name, f"{peer.seconds:.3f}", f"{ours.seconds:.3f}", f"{ratio:.1f}"]
    print("|", " | ".join([*cells, f"{peer.mebibytes:.0f}", f"{ours.mebibytes:.0f}"]), "|", flush=True)
    return ratio


def summarise(title: str, ratios: list[float]) -> None:
    if ratios:
        print(f"{title}: worst {min(ratios):.2f}, geometric mean {math.prod(ratios) ** (1 / len(ratios)):.2f}")


def ceiling() -> None:
    """The dense engine on one thread, as a share of what the logic units allow. Loading is subtracted."""
    updates = 2**38
    most = float(subprocess.check_output([built("ceiling")]))
    print(f"ceiling: {most / 1e9:.0f} billion cell updates a second")
    for side in (2048, 4096, 8192):
        command: Command = [BINARY, "run", inputs.make(f"torus:{side}x{side}"), "--json", "--edges", "wrap"]
        command += ["--engine", "dense", "--threads", 1, "-g"]
        running, loading = (
            min(result.seconds for _ in range(3) if (result := timed([*command, generations], 120)))
            for generations in (updates // side**2, 0)
        )
        rate = updates / (running - loading)
        print(f"{side} x {side}: {rate / 1e9:.0f} billion, {100 * rate / most:.0f}%")


def soups() -> None:
    """The soup search against lifelib on apgsearch's schedule: one thread each, on the same soups."""
    for symmetry, count in (("C1", 100_000), ("D2_+1", 20_000)):
        ours: Command = [BINARY, "search", "--root", "k_race", "--soups", count, "--symmetry", symmetry, "--threads", 1]
        peer: Command = [built("soups"), "k_race", count, symmetry]
        best = [math.inf, math.inf]
        for _, (side, command) in itertools.product(range(2), enumerate([ours, peer])):
            start = time.perf_counter()
            subprocess.run(list(map(str, command)), capture_output=True, check=True)
            best[side] = min(best[side], time.perf_counter() - start)
        rates = f"lifeplane {count / best[0]:.0f} soups a second, lifelib {count / best[1]:.0f}"
        print(f"{symmetry}: {rates}, {best[1] / best[0]:.1f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="workload names or groups (default: all)")
    parser.add_argument("--engine", default="auto", help="force one of our engines on the plane")
    parser.add_argument("--machines", type=Path, help=f"a folder of the large machines at {inputs.MACHINES_URL}")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--limit", type=float, default=60, help="seconds for one run")
    parser.add_argument("--all-peers", action="store_true", help="try every peer, not just the known fastest")
    parser.add_argument("--ceiling", action="store_true", help="measure against the processor's limit instead")
    parser.add_argument("--soups", action="store_true", help="race the soup search instead")
    parser.add_argument("--vectors", choices=("native", "avx2"), default="native", help="avx2 holds both sides to AVX2")
    parser.add_argument("--one-core", action="store_true", help="hold both sides to one core")
    args = parser.parse_args()
    if args.one_core:
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    if args.vectors == "avx2":
        os.environ["LIFEPLANE_VECTORS"] = "avx2"
    if args.ceiling or args.soups:
        (ceiling if args.ceiling else soups)()
        return
    with open(HERE / "workloads.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    rows = [row for row in rows if not args.only or {row["name"], row["group"]} & set(args.only)]
    if not rows:
        raise SystemExit("no such workload")
    sources = [inputs.machine_source(row["source"], args.machines) for row in rows]
    missing = [row["source"].removeprefix("machine:") for row, source in zip(rows, sources) if not source]
    if missing:
        print(f"Skipping {', '.join(missing)}.", file=sys.stderr)
        print(f"Download them from {inputs.MACHINES_URL}, and name their folder with --machines.", file=sys.stderr)
    rows = [row | {"source": source} for row, source in zip(rows, sources) if source]
    print(
        "| Workload | Generations | Fastest peer | Peer, s | lifeplane, s | Times faster | Peer, MiB | lifeplane, MiB |"
    )
    print("|---|---:|---|---:|---:|---:|---:|---:|")
    results = [(row["group"], ratio) for row in rows if (ratio := race(row, args)) is not None]
    print()
    summarise("main rows", [ratio for group, ratio in results if group not in REPORTED_APART])
    for apart in REPORTED_APART:
        summarise(apart, [ratio for group, ratio in results if group == apart])
    sys.exit(any(ratio == 0 for _, ratio in results))


if __name__ == "__main__":
    main()
