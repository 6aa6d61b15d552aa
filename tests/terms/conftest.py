import random

import pytest

PARTS = ["rotor", "blade", "turbine", "nacelle", "gearbox", "stator", "airfoil", "torque"]
TERMS = [*PARTS, *(f"{a} {b}" for a in PARTS for b in PARTS if a != b)]
PLAIN = ["day", "man", "house", "year", "time", "friend", "city", "family", "world", "week"]
EVERYDAY = [*PLAIN * 10, *(f"{a} {b}" for a in ("good", "new", "old", "big") for b in PLAIN)]


@pytest.fixture
def corpus(tmp_path):
    """Eight documents in which everyday words come first and more often than the gold terms."""
    folder, choose = tmp_path / "wind", random.Random(1).choice
    (folder / "texts").mkdir(parents=True)
    for number in range(8):
        lines = [f"The {choose(EVERYDAY)} of the {choose(EVERYDAY)} is here." for _ in range(30)]
        lines += [f"We saw the {choose(TERMS)} with a {choose(TERMS)}." for _ in range(30)]
        (folder / "texts" / f"{number}.txt").write_text("\n".join(lines), encoding="utf-8")
    (folder / "gold.txt").write_text("\n".join(TERMS), encoding="utf-8")
    return folder
