import base64
import io
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.image import imread

from pkip_weka import evaluate, read_bank, sweep, write_report
from pkip_weka.report.style import figure, figure_bytes, style
from tests.made_up import small_bank
from tests.support import needs_program

HOSTILE = '<img src=x onerror="document.title=1"><script>x</script> $a^$'
PROBE = """<iframe src="{}" width="1000" onload="
const page = this.contentDocument;
page.fonts.ready.then(() => document.body.textContent = [
  'pictures', [...page.images].filter(image => image.naturalWidth > 0).length,
  'of', page.images.length, 'scripts', page.scripts.length,
  'font', [...page.fonts].map(font => font.status),
  'overflow', page.documentElement.scrollWidth > page.documentElement.clientWidth,
  'hostile', page.body.innerText.includes('<script>x</script>')].join(' '))"></iframe>"""


def hostile_bank():
    items = [
        replace(item, text=f"{HOSTILE} {item.text}", categories=(HOSTILE + item.categories[0],))
        for item in small_bank()
    ]
    return replace(small_bank(), items=tuple(items), name=HOSTILE)


@needs_program("chromium")
def test_the_page_in_a_browser(tmp_path):
    result = sweep(hostile_bank(), top_k=[1, 2], percent=[30, 60], confirm=False)
    [page] = write_report(result, output=".")
    Path("probe.html").write_text(PROBE.format(page.name))
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking "
    flags += "disable-component-update disable-sync allow-file-access-from-files dump-dom "
    flags += "virtual-time-budget=5000" + " no-sandbox" * (
        hasattr(os, "geteuid") and not os.geteuid()
    )
    command = [shutil.which("chromium"), *(f"--{flag}" for flag in flags.split())]
    command += [f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "probe.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert "pictures 7 of 7 scripts 0 font loaded overflow false hostile true" in shown


def test_the_page_is_self_contained_and_plots_are_saved():
    result = evaluate(replace(small_bank(), is_sample=True), engine="native")
    page, *plots = write_report(result, output="out", plots="svg")
    text = page.read_text(encoding="utf-8")
    assert not re.findall(r"""(?:src="|href="|url\()(?!data:|#)""", text)
    assert "model-written and model-labelled" in text and "does not estimate accuracy" in text
    assert f"{100 * result.runs[1].accuracy:.2f}" in text
    assert [plot.name for plot in plots] == [
        f"small.{name}.svg" for name in ("category-f1", "confusion", "keywords")
    ]
    assert all(base64.b64encode(plot.read_bytes()).decode() in text for plot in plots)


def test_a_tone_mark_is_drawn_above_its_vowel():
    def top_of(text):
        with style():
            drawn = figure(1, 1)
            drawn.text(0.3, 0.2, text, size=30)
        picture = imread(io.BytesIO(figure_bytes(drawn, "png")))
        return np.flatnonzero((picture[..., 0] < 0.5).any(axis=1))[0]

    assert top_of("ที่") < top_of("ที") - 15 < top_of("ท") - 30


def test_the_sample_is_what_it_is_said_to_be():
    bank = read_bank()
    assert len(set(bank.texts)) == len(bank) > 850 and len(bank.category_sizes) == 31
    assert 0.3 < np.mean([len(own) > 1 for own in bank.labels]) < 0.4
    assert all(item.extra["difficulty"] for item in bank)
