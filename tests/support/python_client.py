"""Runs the build's Python package, here and in children."""

import os
import sys

from .build import BUILD, SANITIZERS

PYTHON_PATH = BUILD / "lib/python"


def use_python_client() -> list[str]:
    """For a conftest.py. Gives its collect_ignore_glob."""
    folder = str(PYTHON_PATH)
    if folder not in sys.path:
        sys.path.insert(0, folder)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
    # Python cannot load a library that needs a sanitizer's runtime.
    return ["test_*.py"] if SANITIZERS else []
