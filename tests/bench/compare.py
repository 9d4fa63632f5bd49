"""Measures the simulator's speed beside Oclgrind's, and prints Markdown tables. Every run checks its output."""
import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Callable, Sequence

from growth import HEADING as GROWTH_HEADING
from growth import rows as growth_rows
from workloads import BY_NAME, KERNELS, YARDSTICK

HERE = Path(__file__).resolve().parent
NAMES = [make.__name__ for make in YARDSTICK]

# GPGPU-Sim's CPU seconds on one reference machine, and their ratio to Oclgrind's there over all kernels but spmv.
# docs/performance.md says how they were measured.
GPGPU_SIM_SECONDS = {"vecadd": 16.3, "sgemm": 157, "transpose": 24.9, "reduce": 39.8, "stencil": 34.9, "fma": 32.1,
                     "histogram": 5.9, "spmv": 129}
GPGPU_SIM_OVER_OCLGRIND = 12.0

CLANG = ["clang-19", "-x", "cl", "-cl-std=CL1.2", "-target", "nvptx64-nvidia-nvcl", "-march=sm_20", "-O3",
         "--cuda-feature=+ptx32", "-Wno-linker-warnings", "-Xclang", "-mlink-builtin-bitcode", "-Xclang",
         "/usr/lib/clc/nvptx64--nvidiacl.bc", "-S", "-o", "-"]
ONE_THREAD = {"OCLGRIND_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYOPENCL_NO_CACHE": "1"}

Command = Sequence[str | Path]


@dataclass
class Run:
    cpu_seconds: float
    wall_seconds: float
    warp_instructions: int
    peak_mib: float

    @property
    def ns_each(self) -> float:
        return 1e9 * self.cpu_seconds / self.warp_instructions


def output_of(command: Command) -> str:
    result = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **ONE_THREAD})
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    return result.stdout


def table(heading: list[str], rows: list[list[str]]) -> str:
    lines = [heading, ["---"] + ["---:"] * (len(heading) - 1), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


class Bench:
    def __init__(self, fermisim: Path, scratch: Path, rounds: int):
        self.fermisim, self.scratch, self.rounds = fermisim, scratch, rounds

    def run_command(self, name: str, scale: int) -> list[str | Path]:
        """Also leaves the program in the compiler's cache, so that no measured run waits for clang."""
        path = self.scratch / f"{name}-{scale}" / "workload.yaml"
        if not path.exists():
            BY_NAME[name](scale).write(path.parent)
            output_of([self.fermisim, "run", path, "--functional"])
        return [self.fermisim, "run", path]

    def simulate(self, name: str, scale: int = 1, threads: int = 1, functional: bool = False) -> Run:
        """The quickest of the rounds."""
        memory = self.scratch / "peak-kib"
        command: Command = ["/usr/bin/time", "-f", "%M", "-o", memory, *self.run_command(name, scale), "--json", "-",
                            f"--threads={threads}", *["--functional"] * functional]
        reports = [json.loads(output_of(command)) for _ in range(self.rounds)]
        return Run(min(report["host"]["cpu_seconds"] for report in reports),
                   min(report["host"]["wall_seconds"] for report in reports),
                   sum(kernel["warp_instructions"] for kernel in reports[0]["kernels"]), int(memory.read_text()) / 1024)

    def host_seconds(self, platform: Command, name: str, scale: int = 1) -> float:
        return float(output_of([*platform, sys.executable, "-B", HERE / "opencl_host.py", name, str(scale)]))

    def wall_seconds(self, command: Command) -> float:
        def once() -> float:
            start = time.perf_counter()
            output_of(command)
            return time.perf_counter() - start
        return min(once() for _ in range(3 * self.rounds))


def speed(bench: Bench) -> str:
    timed = {name: bench.simulate(name) for name in NAMES}
    functional = {name: bench.simulate(name, functional=True) for name in NAMES}
    oclgrind = {name: bench.host_seconds(["oclgrind"], name) for name in NAMES}
    machine = GPGPU_SIM_OVER_OCLGRIND * geometric_mean(
        oclgrind[name] / GPGPU_SIM_SECONDS[name] for name in NAMES if name != "spmv")
    over_gpgpu_sim = {name: machine * GPGPU_SIM_SECONDS[name] / timed[name].cpu_seconds for name in NAMES}
    over_oclgrind = {name: oclgrind[name] / functional[name].cpu_seconds for name in NAMES}
    rows = [[name, f"{timed[name].warp_instructions:,}", f"{1e3 * timed[name].cpu_seconds:.1f}",
             f"{timed[name].ns_each:.0f}", f"{timed[name].peak_mib:.0f}", f"{over_gpgpu_sim[name]:,.0f}",
             f"{1e3 * functional[name].cpu_seconds:.2f}", f"{oclgrind[name]:.2f}", f"{over_oclgrind[name]:,.0f}"]
            for name in NAMES]
    rows.append(["Geometric mean", "", "", "", "", f"**{geometric_mean(over_gpgpu_sim.values()):,.0f}**", "", "",
                 f"**{geometric_mean(over_oclgrind.values()):,.0f}**"])
    return table(["Kernel", "Warp instructions", "Timed (ms)", "ns each", "Peak MiB", "Times GPGPU-Sim",
                  "Functional (ms)", "Oclgrind (s)", "Functional, times Oclgrind"], rows)


def scaling(bench: Bench) -> str:
    rows = []
    for name in [*NAMES, "atax"]:
        usual, large = bench.simulate(name), bench.simulate(name, 10)
        rows.append([name, f"{large.warp_instructions / usual.warp_instructions:.1f}", f"{usual.ns_each:.0f}",
                     f"{large.ns_each:.0f}", f"{large.ns_each / usual.ns_each:.2f}", f"{large.peak_mib:.0f}"])
    return table(["Kernel", "Times the work", "ns each, usual", "ns each, large", "Ratio", "Peak MiB, large"], rows)


def growth(bench: Bench) -> str:
    rows = growth_rows(bench.fermisim, bench.rounds)
    missed = [row[0] for row in rows if row[-1] != "met"]
    verdict = f"These miss their target: {'; '.join(missed)}." if missed else "All meet their targets."
    return f"{table(GROWTH_HEADING, rows)}\n\n{verdict}"


def comparison(heading: list[str], label: str, ours: float, theirs: float) -> str:
    row = [label, f"{1e3 * ours:.1f}", f"{1e3 * theirs:.1f}", f"{ours / theirs:.2f}"]
    return table(["", *heading, "Ratio"], [row])


def launches(bench: Bench) -> str:
    def best(platform: Command) -> float:
        return min(bench.host_seconds(platform, "tiny", 10000) for _ in range(min(bench.rounds, 2)))
    return comparison(["fermisim, timed (ms)", "Oclgrind (ms)"], "10,000 launches of one warp",
                      best([bench.fermisim, "exec", "--quiet", "--threads=1", "--"]), best(["oclgrind"]))


def startup(bench: Bench) -> str:
    return comparison(["`fermisim run` (ms)", "One clang compile (ms)"], "A tiny workload, start to exit",
                      bench.wall_seconds(bench.run_command("tiny", 1)),
                      bench.wall_seconds([*CLANG, str(KERNELS / "tiny.cl")]))


def threads(bench: Bench) -> str:
    once = Bench(bench.fermisim, bench.scratch, 1)
    rows = []
    for label, functional in (("768 x 768 sgemm", False), ("The same, functional", True)):
        pairs = [[once.simulate("sgemm", 27, count, functional).wall_seconds for count in (1, 2)]
                 for _ in range(bench.rounds)]
        one, two = sorted(pairs, key=lambda pair: pair[0] / pair[1])[len(pairs) // 2]
        rows.append([label, f"{1e3 * one:.1f}", f"{1e3 * two:.1f}", f"{one / two:.2f}"])
    return table(["", "One thread (ms)", "Two threads (ms)", "Ratio"], rows)


def machine(bench: Bench) -> str:
    facts = dict(re.findall(r"^(.*?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    flags = facts.get("flags", "")
    widest = next((name for name in ("avx512", "avx2") if name in flags), "baseline")
    level = os.environ.get("FERMISIM_VECTOR") or widest
    return (f"{facts.get('model name', 'Unknown processor')} (family {facts.get('cpu family')}, model "
            f"{facts.get('model')}), {os.cpu_count()} cores, vector level `{level}`; best of {bench.rounds} runs; "
            f"load average {os.getloadavg()[0]:.1f} at the start.")


PARTS: dict[str, Callable[[Bench], str]] = {
    part.__name__: part for part in (machine, speed, scaling, growth, launches, startup, threads)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--fermisim", type=Path, default=HERE.parents[1] / "build/fermisim")
    parser.add_argument("--rounds", type=int, default=3, help="runs of the simulator to take the best of")
    parser.add_argument("--docs", action="store_true", help="also put the tables into the manual")
    options = parser.parse_args()
    if set(options.parts) - set(PARTS) or options.rounds < 1:
        parser.error(f"the parts are {', '.join(PARTS)}, and --rounds is at least 1")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FERMISIM_CACHE_DIR"] = f"{scratch}/cache"
        bench = Bench(options.fermisim.resolve(), Path(scratch), options.rounds)
        for name in options.parts or PARTS:
            text = PARTS[name](bench)
            print(f"## {name}\n\n{text}\n", flush=True)
            if options.docs:
                page = HERE.parents[1] / ("docs/growth.md" if name == "growth" else "docs/performance.md")
                before, marker, rest = page.read_text().partition(f"<!-- {name} -->")
                _, end, after = rest.partition("<!-- end -->")
                page.write_text(f"{before}{marker}\n\n{text}\n\n{end}{after}")


if __name__ == "__main__":
    main()
