"""Regenerate the swarm's shipped weights from three ACTER domains; htfl stays unseen."""

import argparse
import json
import tempfile
import zipfile
from pathlib import Path

import pkip_weka
from pkip_weka.terms.storage import save_extractor

ROOT = Path(__file__).resolve().parents[1]
CREDIT = "Learned from ACTER 1.5 (Rigouts Terryn, Hoste and Lefever), CC BY-NC-SA 4.0."

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", nargs="?", type=Path, default=ROOT.parent / "shared" / "data")
parser.add_argument("-o", type=Path, default=ROOT / "pkip_weka/terms/shipped_weights.json")
arguments = parser.parse_args()

corpora = [arguments.data / "terms" / f"acter_{name}" for name in ("corp", "equi", "wind")]
model = pkip_weka.TermExtractor().fit(corpora, gold="gold_with_ne.txt")
with tempfile.TemporaryDirectory() as scratch:
    save_extractor(model, Path(scratch, "model"))
    with zipfile.ZipFile(Path(scratch, "model")) as archive:
        manifest = {"credit": CREDIT, **json.loads(archive.read("manifest.json"))}
del manifest["written_by"]
lines = ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in manifest.items())
arguments.o.write_bytes(f"{{\n{lines}\n}}\n".encode())
print(model.weights)
