"""Where tests and benchmarks find their files."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
#: Public marks that are not part of the project. Tests that need them skip when they are absent.
PUBLIC_DATA = ROOT.parent / "shared" / "data"
