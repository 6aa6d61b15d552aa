import subprocess
import sys
from pathlib import Path

import pytest

from tests.made_up import saved, small_bank
from tests.support import ROOT


@pytest.mark.parametrize(
    ("script", "printed"),
    [("scripted_smo", "Correctly Classified"), ("paper_experiment", "saved predictions: ok")],
)
def test_the_examples_run(script, printed):
    command = [sys.executable, ROOT / "scripts" / f"{script}.py", Path(saved(small_bank()))]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert printed in done.stdout
