"""Compiles the programs that a GPU would be given with Intel's and AMD's compilers.

It fails if a function of kernels/ is in none of them, if one does not compile, or if one of a
common chain spills, has scratch memory or takes too many registers.
"""

import argparse
import os
import re
import shlex
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from chains import COMMON, FILES, OTHERS, Chain
from compilers import AMD, INTEL, Compilers, Failure, Usage, find, run

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
TARGETS = AMD + INTEL
# With more, a SIMD of gfx90c holds one wave, and has nothing to run while that waits for memory.
MOST_REGISTERS = 128
# What plugin/device/gstcldriver.c gives these GPUs, as far as programs depend on it.
TRAITS = "few-registers"


def dump(chain: Chain, build: Path, work: Path, traits: str) -> list[Path]:
    """Plays the chain, and returns its programs. Equal programs have equal paths."""
    with tempfile.TemporaryDirectory(dir=work) as folder:
        env = {name: value for name, value in os.environ.items() if not name.startswith("GST_CL_")}
        env |= {
            "GST_PLUGIN_PATH": str(build / "plugin"),
            "GST_REGISTRY": str(build / "offline/registry.bin"),
            "GST_CL_CACHE_DIR": "/dev/null",
            "GST_CL_DEVICE_KIND": chain.kind,
            "GST_CL_DUMP_DIR": folder,
            "GST_CL_STORAGE": chain.storage,
            "GST_CL_TRAITS": traits,
            "OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd",
            "OPENCL_LAYERS": str(build / "offline/libidle.so"),
        }
        # cltensor does its own download.
        download = "" if chain.work.startswith("cltensor") else "cldownload !"
        # Filters that remember frames have their last kernels only after the first.
        pipeline = (
            f"videotestsrc pattern=black num-buffers=3 is-live={chain.is_live} ! "
            f"video/x-raw,format={chain.source} ! clupload ! {chain.work} ! {download} fakesink"
        )
        try:
            run("gst-launch-1.0", "-q", *shlex.split(pipeline), cwd=work, env=env)
        except Failure as failure:
            raise Failure(f"{chain.name}: {failure}") from failure
        programs = [path.replace(work / path.name) for path in sorted(Path(folder).glob("*.cl"))]
    if not programs:
        raise Failure(f"{chain.name} makes no program")
    return programs


def check_reports(compilers: Compilers) -> None:
    """A compiler may come to word its report otherwise, and all would then seem well."""
    for target in TARGETS:
        usage = compilers.measure(HERE / "greedy.cl", target)
        if usage.registers < MOST_REGISTERS or not usage.spills or not usage.scratch_bytes:
            raise Failure(f"On {target}, greedy.cl seems to take only {usage}")


def find_unused(used: set[str]) -> list[str]:
    return [
        f"{path.name}: {name}() is in no program. Add a chain to {HERE / 'chains.py'}"
        for path in sorted((ROOT / "kernels").glob("*.cl"))
        if path.name != "loop-cpu.cl"
        for name in re.findall(r"(?m)^([a-z]\w*) \(", path.read_text())
        if name not in used
    ]


def check(args: argparse.Namespace) -> list[str]:
    """Prints the worst figures, and returns the complaints."""
    build = args.build.resolve()
    work = build / "offline/programs"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    for name, text in FILES.items():
        (work / name).write_text(text)
    generator = (ROOT / "plugin/generator/gstclgenerator.c").read_text()
    options = find(r'#define OPTIONS "(.*)"', generator)[0]
    compilers = Compilers(args.clang, options, build / "offline/results")
    print(compilers.versions, end="", flush=True)
    check_reports(compilers)

    chains = [chain for chain in COMMON + OTHERS if re.search(args.only or "", chain.name)]
    if not chains:
        raise Failure(f"No chain's name matches {args.only}")
    complaints: list[str] = []
    functions: set[str] = set()
    common: dict[str, list[Usage]] = {target: [] for target in TARGETS}

    def examine(program: Path, chain: Chain) -> None:
        if chain.kind == "cpu":
            functions.update(compilers.functions_in(program))
            return
        for target in TARGETS:
            label = f"{chain.name}, for {target}, {program}"
            try:
                usage = compilers.measure(program, target)
                functions.update(compilers.functions_in(program))
            except Failure as failure:
                complaints.append(f"{label}: {failure}")
                continue
            if args.verbose:
                print(f"{label}: {usage}", flush=True)
            if chain in COMMON:
                common[target].append(usage)
                if usage.registers > MOST_REGISTERS or usage.spills or usage.scratch_bytes:
                    complaints.append(f"{label}: {usage}")

    # Each program goes by the first chain that has it, and the common chains come first.
    owners: dict[Path, Chain] = {}
    with ThreadPoolExecutor(args.jobs) as pool:
        dumps = pool.map(lambda chain: dump(chain, build, work, args.traits), chains)
        for chain, programs in zip(chains, dumps):
            for program in programs:
                owners.setdefault(program, chain)
        list(pool.map(examine, owners, owners.values()))

    print(f"{len(chains)} chains make {len(owners)} programs")
    for target, usages in common.items():
        if usages:
            worst = Usage(*(max(column) for column in zip(*usages)))
            print(f"{target}: the {len(usages)} common ones take at most {worst}")
    return sorted(complaints) + ([] if args.only else find_unused(functions))


def main() -> int:
    parser = argparse.ArgumentParser(prog="offline.sh", description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--clang", default="clang-15", help="one that can read rocm-device-libs")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--only", metavar="REGEX", help="only the chains with such a name")
    parser.add_argument("--traits", default=TRAITS, help="as GST_CL_TRAITS")
    parser.add_argument("--verbose", action="store_true", help="print each program's figures")
    try:
        complaints = check(parser.parse_args())
    except Failure as failure:
        complaints = [str(failure)]
    for complaint in complaints:
        print("FAILED", complaint)
    return 1 if complaints else 0


if __name__ == "__main__":
    sys.exit(main())
