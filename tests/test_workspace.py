from pathlib import Path

import pandas as pd
import pytest

from tradebandit import workspace

FULL = Path("/dev/full")


@pytest.mark.skipif(not FULL.exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("write", [pd.DataFrame.to_csv, pd.DataFrame.to_parquet])
def test_a_full_disk_names_the_path_and_keeps_the_old_file(tmp_path, write):
    (path := tmp_path / "kept").write_text("old")
    with pytest.raises(OSError) as raised, workspace.atomic_file(path), FULL.open("wb", 0) as full:
        write(pd.DataFrame({"a": [1]}), full)
    assert (raised.value.filename, raised.value.strerror) == (str(path), "No space left on device")
    assert path.read_text() == "old"
