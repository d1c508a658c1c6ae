"""Every `sh` and `python` block in the README and the docs runs, in order, in an empty folder."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def plain_commands(code):
    """The block's commands if all are ours and need no shell; running those here saves a start-up each."""
    lines = (
        [shlex.split(line, comments=True) for line in code.replace("\\\n", " ").splitlines()]
        if "<<" not in code
        else []
    )
    simple = lines and all(not words or words[0] == "tradebandit" for words in lines)
    return [words[1:] for words in lines if words] if simple and not re.search(r"[|>;&$*]", code) else None


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_run(page, cli, home, monkeypatch):
    monkeypatch.chdir(home)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {"__name__": "example"}
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif commands := plain_commands(code):
            for arguments in commands:
                outcome = cli(*arguments)
                assert outcome.code == 0 and "report failed" not in outcome.err, (arguments, outcome.err)
        else:
            done = subprocess.run(["sh", "-ec", code], capture_output=True, text=True)
            assert done.returncode == 0, (code, done.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings], (
                anchor
            )
