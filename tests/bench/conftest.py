import pytest
from benchopt_runs import copy_from_root


@pytest.fixture
def benchmark(tmp_path):
    return copy_from_root("benchmark_gw", tmp_path)
