import warnings
from pathlib import Path

import pytest

from pkip_weka import InputError, read_bank


@pytest.fixture(autouse=True)
def _keep_notes_out_of_the_summary():
    with warnings.catch_warnings(action="ignore"):
        yield


@pytest.fixture(scope="session")
def fixtures():
    return Path(__file__).with_name("fixtures")


@pytest.fixture(scope="session")
def read():
    """Save content under a name, read it, and give each item's id, text and categories."""

    def read(content, name="bank.csv", **options):
        if content is not None:
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [(item.id, item.text, item.categories) for item in read_bank(name, **options)]

    return read


@pytest.fixture(scope="session")
def refusal(read):
    """The one line with which content is refused."""

    def refusal(content, name="bank.csv", **options):
        with pytest.raises(InputError) as caught:
            read(content, name, **options)
        message = str(caught.value)
        assert message.startswith(str(name))
        assert "\n" not in message
        return message

    return refusal
