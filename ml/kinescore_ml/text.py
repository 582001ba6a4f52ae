"""Users' text files, in the encodings that Excel and Notepad save."""

import charset_normalizer

from kinescore_ml.errors import BadInputError


def decoded(data: bytes, what: str, remedy: str = "Is it the right file?") -> str:
    text = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None or "\0" in str(text):
        raise BadInputError(f"{what} is not text. {remedy}")
    return str(text).lstrip("\ufeff")
