import errno

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

from explainers.compiled import compiled


def doubled(number):
    return 2 * number


def is_loaded():
    """Whether a new process would find the loop compiled."""
    loop = compiled(doubled)
    assert loop(4) == 8
    return bool(loop.stats.cache_hits)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("length", [0, 40])
def test_kept_code_that_was_cut_short_is_compiled_and_kept_again(folder, ending, length):
    assert [is_loaded(), is_loaded()] == [False, True]
    [kept] = folder.rglob(f"*.{ending}")
    kept.write_bytes(kept.read_bytes()[:length])
    assert [is_loaded(), is_loaded()] == [False, True]


@pytest.mark.usefixtures("folder")
def test_loops_run_when_the_disk_is_full(monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", refuse)
    assert [is_loaded(), is_loaded()] == [False, False]
