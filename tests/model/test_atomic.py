import pytest

from chunkwright.model.atomic import replacing


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (target := tmp_path / "a.txt").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(path, path.read_bytes()) for path in tmp_path.iterdir()] == [(target, b"old")]


@pytest.mark.parametrize(("private", "mode"), [(False, 0o640), (True, 0o600)])
def test_the_permissions_stay_unless_the_file_is_private(tmp_path, private, mode):
    (target := tmp_path / "a.txt").touch()
    target.chmod(0o640)
    with replacing(target, private=private) as file:
        file.write(b"new")
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", mode)
