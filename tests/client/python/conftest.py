"""Runs the Python client from the source tree, on the build's librandd, here and in children."""

import os
import sys

from support import BUILD, ROOT, SANITIZERS

# Python cannot load a library that needs a sanitizer's runtime.
collect_ignore_glob = ["test_*.py"] if SANITIZERS else []

SOURCE = str(ROOT / "client/python")
sys.path.insert(0, SOURCE)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [SOURCE, os.environ.get("PYTHONPATH")]))
os.environ["RANDD_LIBRARY"] = str(BUILD / "lib/librandd.so.1")
