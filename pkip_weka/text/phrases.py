"""Find the user's terms among a text's pieces, however many pieces a term has."""

from collections.abc import Iterator, Mapping, Sequence

from pkip_weka.text.english import stem


class Phrases:
    """Terms by their pieces; English matches in any inflection, Thai in any segmentation."""

    def __init__(self, terms: Mapping[str, Sequence[str]]) -> None:
        self._terms: dict[str, str] = {}
        for term, pieces in terms.items():
            self._terms.setdefault("".join(map(_key, pieces)), term)
        self._beginnings = {key[:end] for key in self._terms for end in range(1, len(key) + 1)}

    def join(self, pieces: Sequence[str]) -> Iterator[tuple[str, bool]]:
        """Each longest term with True, and each other piece with False."""
        start = 0
        while start < len(pieces):
            key, term, end = "", None, start + 1
            for place in range(start, len(pieces)):
                key += _key(pieces[place])
                if key not in self._beginnings:
                    break
                if key in self._terms:
                    term, end = self._terms[key], place + 1
            yield term or pieces[start], term is not None
            start = end


def _key(piece: str) -> str:
    return piece if "ก" <= piece[0] <= "๛" else f" {stem(piece)} "
