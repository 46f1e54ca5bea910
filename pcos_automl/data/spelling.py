"""Forms of a text in which differences of typing are gone."""

import re
import unicodedata

_COLOUR_CODES_AND_INVISIBLES = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff]")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")
# "CD4+" is not "CD4-", "Neut %" is not "Neut #", and "x1.1" is not "x11".
_PUNCTUATION = re.compile(r"(?<=\d)([\W_])(?=\d)|(-)$|[^\w+%#<>]|_")


def tidy(text: str) -> str:
    """The text as it is shown: single spaces, and nothing invisible."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_FULL_WIDTH)
    elif text.isprintable():
        return " ".join(text.split())
    return " ".join(_COLOUR_CODES_AND_INVISIBLES.sub("", text).split())


def fold(text: str) -> str:
    """The text without letter case, stray spaces or typographic variants."""
    if text.isascii():
        return tidy(text).lower()
    plain = unicodedata.normalize("NFKC", tidy(text)).casefold()
    return plain.replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")


def compact(text: str) -> str:
    """The folded text without spaces and punctuation."""
    if text.isascii() and text.isalnum():
        return text.lower()
    return _PUNCTUATION.sub(lambda mark: "." if mark[1] else mark[2] or "", fold(text))


def words(text: str) -> list[str]:
    """The folded words of a name, however they are joined: "PatientID" has two."""
    return _WORD.findall(fold(_WORD_BREAK.sub(" ", text)))
