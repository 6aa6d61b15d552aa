"""Small model-written banks whose right answers are plain."""

import csv
from itertools import product

NAMES = ["Ann", "Bo", "Cy", "Di"]
THINGS = ["garden", "poster", "carpet"]
TEMPLATES = {
    "area": "{0} measures a {1}. What is its area in square metres?",
    "fraction": "{0} paints 3/4 of a {1}. What fraction is left unpainted?",
    "เงิน": "{0} ซื้อ {1} ราคา 25 บาท จ่ายเงินแล้วได้เงินทอนเท่าไร",
}
ROWS = [
    (template.format(name, thing), category)
    for name, thing, (category, template) in product(NAMES, THINGS, TEMPLATES.items())
]
TEXTS, LABELS = map(list, zip(*ROWS, strict=True))
NEW = ["Find the area of a square field.", "Which fraction is left?", "ได้เงินทอนกี่บาท"]
NEW_LABELS = ["area", "fraction", "เงิน"]

BOTH = "{0} paints 3/4 of a {1}. What fraction is left unpainted, and its area in square metres?"
MULTI_TEXTS = TEXTS + [BOTH.format(*pair) for pair in product(NAMES, THINGS)]
MULTI_LABELS = [[label] for label in LABELS] + [["area", "fraction"]] * 12


def write_csv(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path
