"""Winnowing (Schleimer, Wilkerson and Aiken, 2003): a few hashes that stand for a submission."""

import struct
from collections.abc import Iterable
from zlib import crc32

from grader.result import Cell
from grader.similarity.tokens import Passage, passages

GRAM = 10  # tokens, about one line: no shorter match is noticed
WINDOW = 4  # every match of GRAM + WINDOW - 1 tokens is noticed
MOST_HASHES = 4096  # about a thousand lines

Fingerprint = bytes


def grams(passage: Passage) -> list[int]:
    """The hash of every run of GRAM tokens, by where it starts."""
    tokens = passage.tokens
    starts = range(len(tokens) - GRAM + 1)
    return [crc32(" ".join(tokens[start : start + GRAM]).encode()) for start in starts]


def fingerprint(cells: Iterable[Cell]) -> Fingerprint:
    kept: set[int] = set()
    for hashes in filter(None, map(grams, passages(cells))):
        windows = range(max(1, len(hashes) - WINDOW + 1))
        kept.update(min(hashes[start : start + WINDOW]) for start in windows)
    # The smallest are a sample that two long copies share.
    smallest = sorted(kept)[:MOST_HASHES]
    return struct.pack(f"<{len(smallest)}I", *smallest)


def hashes_of(fingerprint: Fingerprint) -> frozenset[int]:
    return frozenset(struct.unpack(f"<{len(fingerprint) // 4}I", fingerprint))
