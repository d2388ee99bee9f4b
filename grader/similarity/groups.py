"""Groups of students with alike code. Identical files are a group however many have them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain

from msgspec import Struct

from grader.course import Exercise
from grader.similarity.fingerprint import Fingerprint, hashes_of
from grader.similarity.search import Pair, find_alike


class Work(Struct):
    fingerprint: Fingerprint
    answers: list[str]  # digests of the files that hold the answer


class AlikeGroup(Struct, kw_only=True):
    members: list[str]
    identical: list[list[str]]  # those among them who have the very same file
    pairs: list[Pair]  # the fewest comparisons that connect them all, most alike first
    like_reference: bool = False


def find_groups(works: Mapping[str, Work], exercise: Exercise) -> list[AlikeGroup]:
    """Finds the groups, the largest first. Those who are like the reference form one."""
    holders: dict[str, list[str]] = defaultdict(list)
    for name in sorted(works):
        for answer in set(works[name].answers):
            holders[answer].append(name)
    copies = sorted({tuple(names) for names in holders.values() if len(names) > 1})
    # Exact copies are searched as one, or their number would make their code look common.
    distinct = {(w.fingerprint, tuple(w.answers)): n for n, w in sorted(works.items())[::-1]}
    found = find_alike({name: key[0] for key, name in distinct.items()}, exercise)
    same = (_identical(works, names[0], other) for names in copies for other in names[1:])

    leaders: dict[str | None, str | None] = {}
    pairs = [pair for pair in chain(same, found) if _join(leaders, pair.first, pair.second)]
    groups: dict[str | None, AlikeGroup] = defaultdict(
        lambda: AlikeGroup(members=[], identical=[], pairs=[])
    )
    for pair in pairs:
        group = groups[_leader(leaders, pair.first)]
        group.pairs.append(pair)
        group.like_reference |= pair.second is None
    for names in copies:
        groups[_leader(leaders, names[0])].identical.append(list(names))
    for group in groups.values():
        group.members = sorted(set(_names(group.pairs)))
    return sorted(groups.values(), key=lambda group: (-len(group.members), group.members))


def _identical(works: Mapping[str, Work], first: str, second: str) -> Pair:
    shared = hashes_of(works[first].fingerprint) & hashes_of(works[second].fingerprint)
    return Pair(first=first, second=second, likeness=1, shared=sorted(shared), identical=True)


def _names(pairs: Iterable[Pair]) -> Iterable[str]:
    return (name for pair in pairs for name in (pair.first, pair.second) if name is not None)


def _leader(leaders: dict[str | None, str | None], name: str | None) -> str | None:
    while (above := leaders.get(name, name)) != name:
        leaders[name] = name = leaders.get(above, above)
    return name


def _join(leaders: dict[str | None, str | None], one: str, other: str | None) -> bool:
    """False if they are in one group already."""
    first, second = _leader(leaders, one), _leader(leaders, other)
    leaders[second] = first
    return first != second
