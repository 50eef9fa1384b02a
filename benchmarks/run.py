"""Runs every speed benchmark, each in a process of its own, and prints their tables.

python benchmarks/run.py [NAME ...]
"""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = (
    "kernels",
    "verdict",
    "pipeline",
    "reading",
    "methods",
    "report",
    "rebalance",
    "progress",
    "questions",
)

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"\n## {name}\n", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
