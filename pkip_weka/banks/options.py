"""How the user wants a bank read."""

from dataclasses import dataclass, fields

from pkip_weka.errors import InputError

INPUT_FORMATS = (
    *("csv", "tsv", "xlsx", "xls", "ods", "json", "jsonl", "arff"),
    *("moodle", "gift", "aiken", "qti", "lines", "folder"),
)


@dataclass(frozen=True)
class ReadingOptions:
    """The options of ``read_bank``, each named as its flag."""

    text_column: str | None = None
    category_column: tuple[str, ...] = ()
    id_column: str | None = None
    category_separator: str | None = None
    with_choices: bool = False
    choice_column: tuple[str, ...] = ()
    no_header: bool = False
    sheet: str | None = None
    encoding: str | None = None
    input_format: str | None = None

    def __post_init__(self) -> None:
        if self.input_format not in (None, *INPUT_FORMATS):
            raise InputError(
                f"--input-format {self.input_format} is unknown; "
                f"choose from {', '.join(INPUT_FORMATS)}."
            )
        if self.category_separator == "":
            raise InputError("--category-separator is empty; give a mark such as ';'.")

    @property
    def joins_choices(self) -> bool:
        """Whether answer choices become part of the text."""
        return self.with_choices or bool(self.choice_column)

    def flags(self) -> tuple[str, ...]:
        """The command-line words of the options that are not at their default."""
        words: list[str] = []
        for field in fields(self):
            flag, value = f"--{field.name.replace('_', '-')}", getattr(self, field.name)
            if value is True:
                words.append(flag)
            elif value:
                for each in value if isinstance(value, tuple) else (value,):
                    words += [flag, each]
        return tuple(words)
