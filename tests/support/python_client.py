"""Runs the build's Python package, here and in children.

$RANDD_PYTHON_PATH names another folder that holds `randd`, such as the site-packages in which a
wheel was installed.
"""

import os
import sys
from pathlib import Path

import pytest

from .build import BUILD, SANITIZERS

_INSTALLED = os.environ.get("RANDD_PYTHON_PATH")
PYTHON_PATH = Path(_INSTALLED).resolve() if _INSTALLED else BUILD / "lib/python"
if _INSTALLED and not (PYTHON_PATH / "randd/__init__.py").exists():
    raise FileNotFoundError(f"RANDD_PYTHON_PATH is {_INSTALLED}, which holds no package randd")

# Python cannot load a library that needs a sanitizer's runtime.
needs_python_package = pytest.mark.skipif(
    bool(SANITIZERS), reason="a sanitized build has no Python package"
)


def use_python_client() -> list[str]:
    """For a conftest.py. Gives its collect_ignore_glob."""
    folder = str(PYTHON_PATH)
    if folder not in sys.path:
        sys.path.insert(0, folder)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
    return ["test_*.py"] if SANITIZERS else []
