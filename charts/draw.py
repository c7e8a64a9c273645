#!/usr/bin/env python3
"""Draw chart.png in each record folder given. The code is in src/mylab/charts."""

import runpy
from pathlib import Path

runpy.run_path(str(Path(__file__).parent / "../src/mylab/charts/draw.py"), run_name="__main__")
