import os
import subprocess
import sys
from pathlib import Path

import pytest

MODULE = """
from w2v_cli.base.compiling import compiled

@compiled()
def twice(value):
    return value + value
"""
CALL = "from sums import twice; print(twice({}), sum(twice.stats.cache_hits.values()))"


@pytest.fixture(autouse=True)
def module(in_empty_folder):
    Path("sums.py").write_text(MODULE)


def start(argument, **environment):
    environment = {
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "NUMBA_CACHE_DIR": "",
    } | environment
    command = [sys.executable, "-B", "-c", CALL.format(argument)]
    return subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.PIPE)


def twice(argument, **environment):
    """The result, and whether its code came from the cache."""
    result, hits = start(argument, **environment).communicate()[0].split()
    return result.decode(), hits == b"1"


def entries(suffix):
    return sorted(Path("__pycache__").glob(f"*{suffix}"))


def test_first_runs_at_once_each_keep_their_own_code():
    for process in [start(argument) for argument in ("2", "0.25", "1j")]:
        process.communicate()
    assert [twice(x) for x in ("2", "0.25", "1j")] == [("4", True), ("0.5", True), ("2j", True)]


def test_swapped_entries_are_rebuilt():
    twice(2), twice(0.25)
    for suffix in (".nbc", ".checksum"):
        first, second = entries(suffix)
        contents = first.read_bytes(), second.read_bytes()
        first.write_bytes(contents[1]), second.write_bytes(contents[0])
    assert [twice(2), twice(2)] == [("4", False), ("4", True)]


@pytest.mark.parametrize("suffix", [".nbc", ".nbi"])
def test_a_damaged_entry_is_rebuilt(suffix):
    twice(2)
    [entry] = entries(suffix)
    entry.write_bytes(entry.read_bytes()[:-9])
    assert [twice(2), twice(2)] == [("4", False), ("4", True)]


def test_changed_source_is_compiled_again():
    twice(3)
    Path("sums.py").write_text(MODULE.replace("+", "*"))
    assert twice(3) == ("9", False)


def test_no_folder_for_the_cache_is_no_obstacle():
    Path("__pycache__").touch(), Path("home").touch()
    home = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(Path("home").resolve()))
    assert twice(2, **home) == ("4", False)


def test_no_function_uses_numbas_own_cache():
    package = Path(__file__).parents[2] / "w2v_cli"
    sources = {path.name: path.read_text(encoding="utf-8") for path in package.rglob("*.py")}
    assert [name for name, text in sources.items() if "@njit(cache=True" in text] == []
