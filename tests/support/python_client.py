"""Runs the Python client from the source tree, on the build's librandd, here and in children."""

import os
import sys

from .build import BUILD, ROOT, SANITIZERS


def use_python_client() -> list[str]:
    """For a conftest.py. Gives its collect_ignore_glob."""
    source = str(ROOT / "client/python")
    if source not in sys.path:
        sys.path.insert(0, source)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [source, os.environ.get("PYTHONPATH")]))
    os.environ["RANDD_LIBRARY"] = str(BUILD / "lib/librandd.so.1")
    # Python cannot load a library that needs a sanitizer's runtime.
    return ["test_*.py"] if SANITIZERS else []
