import os
import subprocess
import sys

STEP = "from tradebandit.engine import step\n@step\ndef part():\n    return {}\n"
KERNEL = """
from tradebandit.engine import folder_kernel
from part import part
@folder_kernel
def whole():
    return part()
print(whole())
"""


def test_a_torn_cache_and_an_edited_step_are_compiled_again(tmp_path):
    def printed():
        environment = os.environ | {
            "PYTHONDONTWRITEBYTECODE": "1",
            "NUMBA_CACHE_DIR": str(tmp_path / "cache"),
        }
        return subprocess.run(
            [sys.executable, tmp_path / "whole.py"], capture_output=True, text=True, env=environment
        ).stdout.strip()

    (tmp_path / "part.py").write_text(STEP.format(1))
    (tmp_path / "whole.py").write_text(KERNEL)
    assert printed() == "1"
    for kind in ("nbc", "nbi"):
        (file,) = tmp_path.rglob(f"*.{kind}")
        file.write_bytes(b"")
        assert printed() == "1" and file.stat().st_size
    (tmp_path / "part.py").write_text(STEP.format(2))
    assert printed() == "2"
