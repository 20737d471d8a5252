"""Bytes to text, and text that is fit to be echoed."""

import math
import re

import webencodings

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
# What spreadsheets and sites save, the strictest first. Among more, one accent would pass for another alphabet.
_SAVED_AS = ["utf_8", "utf_32", "utf_16", "cp1252", "latin_1"]


def to_text(data: bytes) -> str:
    """The text of a file, which does not say how it is encoded."""
    from charset_normalizer import from_bytes

    readings = from_bytes(data, cp_isolation=_SAVED_AS, threshold=math.inf, preemptive_behaviour=False)
    return str(min(readings, key=lambda reading: _SAVED_AS.index(reading.encoding), default=""))


def from_charset(data: bytes, charset: str) -> str:
    """Text in a mail's declared charset, with labels as browsers understand them."""
    # ASCII is the label that scripts put on anything.
    if "ascii" not in charset.lower() and (encoding := webencodings.lookup(charset)):
        return str(webencodings.decode(data, encoding)[0])
    return data.decode() if data.isascii() else to_text(data)


def one_line(text: str, limit: int) -> str:
    """At most `limit` characters, with single spaces and no control characters."""
    return " ".join(_CONTROL.sub(" ", text[: 4 * limit]).split())[:limit]
