import numpy as np

from distill.models.kept_arrays import kept_array


def test_an_array_is_made_once_and_again_only_if_its_file_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("DISTILL_CACHE", str(tmp_path))
    assert kept_array("weights", lambda: np.ones(2)).tolist() == [1, 1]
    assert kept_array("weights", lambda: np.zeros(2)).tolist() == [1, 1]
    [file] = tmp_path.rglob("*.npy")
    file.write_bytes(file.read_bytes()[:-3])
    assert kept_array("weights", lambda: np.zeros(2)).tolist() == [0, 0]
