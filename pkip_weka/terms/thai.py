"""Thai words and their parts of speech, as term extraction needs them."""

import re
from functools import lru_cache

from pkip_weka.terms import tags
from pkip_weka.text import thai_tags
from pkip_weka.text.normalise import THAI_LETTER
from pkip_weka.text.thai import dictionary, segment

LETTERS = re.compile(f"{THAI_LETTER}+")

_INITIALS = re.compile(r"(?:[ก-ฮ]\.){2,}")  # ห.ร.ม.
_PIECE = re.compile(
    rf"(?P<initials>{_INITIALS.pattern})|(?P<run>{LETTERS.pattern})|\d+(?:[.,]\d+)*|[A-Za-z]+|\S"
)
_NOMINALISERS = ("การ", "ความ")
_OPEN = {
    "NOUN": tags.THAI_NOUN,
    "PROPN": tags.THAI_NOUN,
    "ADJ": tags.THAI_ADJECTIVE,
    "VERB": tags.THAI_VERB,
    "NUM": tags.NUMBER,
    "ADP": tags.PREPOSITION,
    "CCONJ": tags.CONJUNCTION,
    "AUX": tags.AUXILIARY,
}
# Function words and the wording of questions, which the tagger often takes for nouns.
_FUNCTION_WORDS = """
กี่ เท่าไร เท่าไหร่ เท่าใด อะไร อย่างไร ใด ไหน ใคร ข้อ จง ละ แต่ละ ทุก ทั้งหมด ทั้ง บาง อื่น ต่าง ต่างๆ อีก
ที่ ซึ่ง อัน ของ และ หรือ แต่ กับ ใน บน จาก โดย ด้วย เพื่อ ตาม ถ้า หาก เมื่อ แล้ว จึง ก็ ว่า กว่า มากกว่า น้อยกว่า
จะ ได้ ให้ ไว้ อยู่ เป็น คือ มี ไม่ ใช่ น่าจะ เท่ากับ เท่ากัน กำหนดให้ นี้ นั้น ดังนี้ ต่อไปนี้ ดังกล่าว ข้างต้น
ฉัน ผม ดิฉัน เขา เธอ เรา มัน พวกเขา คุณ ครับ ค่ะ คะ นะ นะคะ นะครับ จ้ะ จ๊ะ ฮะ หน่อย ไหม มั้ย
"""
_STOP_WORDS = frozenset(_FUNCTION_WORDS.split())
_LONGEST_ABBREVIATION = 3


def words(line: str) -> list[tuple[int, str]]:
    """Each token of a line, after its place."""
    found = []
    for piece in _PIECE.finditer(line):
        at = piece.start()
        for word in segment(piece[0]) if piece["run"] else [piece[0]]:
            found.append((at, word))
            at += len(word)
    return found


def tag_words(line: list[str]) -> str:
    """A tag for each token of a line."""
    return "".join(map(_tag, line, thai_tags.tag(line), [*line[1:], ""]))


def _tag(word: str, universal: str, following: str) -> str:
    if not (LETTERS.match(word) and word[0].isalpha()):
        # Latin letters among Thai are mostly variables, units and markup.
        return (
            tags.NUMBER if word[0].isdigit() else tags.STOP if word.isalpha() else tags.PUNCTUATION
        )
    if word in _NOMINALISERS:
        return tags.THAI_NOMINALISER
    if word.startswith(_NOMINALISERS) or _INITIALS.fullmatch(word):
        return tags.THAI_NOUN
    fragment = len(word) <= _LONGEST_ABBREVIATION and (following == "." or word not in dictionary())
    if len(word) == 1 or fragment or word in _STOP_WORDS or _is_function_phrase(word):
        return tags.STOP
    return _OPEN.get(universal, tags.STOP)


def _is_function_phrase(word: str) -> bool:
    """The segmenter's dictionary holds phrases such as มีค่า and ทั้งสอง as if they were words."""
    return any(parts[0] in _STOP_WORDS or parts[1] in _STOP_WORDS for parts in splits(word))


@lru_cache(maxsize=100_000)
def splits(word: str) -> list[tuple[str, str]]:
    """The ways to make a word that the national corpus lacks from two that it has."""
    known = thai_tags.national_corpus_shares()
    cuts = [] if word in known else range(2, len(word) - 1)
    return [(word[:at], word[at:]) for at in cuts if word[:at] in known and word[at:] in known]
