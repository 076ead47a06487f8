import hashlib
import os
import random

from render3d.batch.digests import file_digests


def test_many_files_of_any_size_get_their_own_sha256(tmp_path):
    sizes = [0, 1, 2**20, 2**20 + 1, 3 * 2**20, *range(1000, 100_000, 7000)]
    contents = {str(tmp_path / str(size)): random.Random(size).randbytes(size) for size in sizes}
    for path, content in contents.items():
        (tmp_path / path).write_bytes(content)
    assert file_digests([*contents, *contents]) == {
        path: hashlib.sha256(content).hexdigest() for path, content in contents.items()
    }


def test_what_is_no_regular_file_has_no_digest(tmp_path):
    paths = [str(tmp_path), str(tmp_path / "missing"), os.devnull]
    assert file_digests(paths) == dict.fromkeys(paths, "")
