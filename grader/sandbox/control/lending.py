"""Puts a course's large data in scratch folders: as links if the guards protect it, else copied.

Folders are real, so code can walk them and add, rename or delete files. One that was left
untouched is moved on to the next run, since making thousands of links would take a second.
"""

import json
import os
import shutil
import stat
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from msgspec import Struct

from grader.course.data import LargeData, Place
from grader.errors import SandboxError
from grader.sandbox.control.scratch import path_in, skipping_unusable_names
from grader.sandbox.protocol.orders import DATA_ROUTE

FEWEST_WORTH_KEEPING = 8  # links in one folder
_LONG_AGO = (946684800, 946684800)  # so that any change shows, however coarse the disk's clock
_LITTER = (".DS_Store", "._", ".gitkeep", ".gitignore", ".gitattributes")


class Loan(Struct):
    """What a run is to find in its scratch folder."""

    data: LargeData
    places: list[Place]
    wants_copy: bool = False


class Lent(Struct):
    size: int = 0  # in bytes
    entries: int = 0  # files and folders
    is_copy: bool = False
    listing: str = ""  # for the guards, if it is shared
    returns: list[Callable[[], None]] = []

    def take_back(self) -> None:
        """Call it only once the process has ended."""
        for give_back in self.returns:
            with suppress(OSError):
                give_back()


class Lender:
    def __init__(self, scratch_root: Path, is_guarded: Callable[[], bool]) -> None:
        self._root, self._is_guarded = scratch_root, is_guarded
        self._store = scratch_root / "spare"
        self._spares: dict[tuple[LargeData, str, bool], list[Path]] = defaultdict(list)
        self._listings: dict[LargeData, str] = {}

    @cached_property
    def _can_share(self) -> bool:
        return os.path.isdir(os.path.dirname(DATA_ROUTE)) and self._is_guarded()

    def lend(self, loan: Loan | None, scratch: Path) -> Lent:
        if not (loan and loan.data):
            return Lent()
        data, lent = loan.data, Lent(is_copy=loan.wants_copy or not self._can_share)
        if not self._store.is_dir():  # a new parent has a new scratch root
            self._store.mkdir(mode=0o700)
            self._spares.clear()
            self._listings.clear()
        lent.listing = "" if lent.is_copy else self._listing(data)
        for place in loan.places:
            lent.size += data.extent(place.name)[1]
            for path, name, files in place.parts(data):
                lent.entries += len(files) + path.count("/") + 1
                with skipping_unusable_names():  # a submission may have chosen the place
                    self._put(data, name, files, path_in(scratch, path), lent)
        return lent

    def _put(self, data: LargeData, name: str, files: list[str], path: Path, lent: Lent) -> None:
        """`name` is a file, or a folder with these files."""
        path.parent.mkdir(parents=True, exist_ok=True)
        is_leaf = name in data.leaves and len(files) >= FEWEST_WORTH_KEEPING
        if files and (path.exists() or not is_leaf):
            path.mkdir(exist_ok=True)
            for file in files:
                self._put(data, f"{name}/{file}".lstrip("/"), [], path / file, lent)
        elif os.path.lexists(path):  # from another place, which comes first
            return
        elif not (files or lent.is_copy):
            path.symlink_to(data.root / name)
        else:
            if spares := self._spares[data, name, lent.is_copy]:
                spares.pop().rename(path)
            else:
                self._make(data, name, files, path, lent.is_copy)
            state = partial(_state, path, files if lent.is_copy else [])
            lent.returns.append(partial(self._keep, path, state, state(), spares))

    def _make(self, data: LargeData, name: str, files: list[str], path: Path, copy: bool) -> None:
        if files:
            path.mkdir()
        try:
            if copy:
                for file in files or [""]:
                    os.utime(shutil.copyfile(data.root / name / file, path / file), _LONG_AGO)
            else:
                data.link(name, files, path, self._root, DATA_ROUTE)
        except (FileNotFoundError, PermissionError) as error:
            raise SandboxError(f"The course's data cannot be read: {error}") from None
        os.utime(path, _LONG_AGO)

    def _keep(
        self, path: Path, state: Callable[[], object], before: object, spares: list[Path]
    ) -> None:
        if state() == before:
            spares.append(path.rename(self._store / os.urandom(8).hex()))

    def _listing(self, data: LargeData) -> str:
        if data not in self._listings:
            descriptor, self._listings[data] = tempfile.mkstemp(".json", dir=self._store)
            with open(descriptor, "w") as file:
                json.dump([*_cover(data, str(data.root), "")], file)
        return self._listings[data]


def _state(path: Path, files: list[str]) -> object:
    """Changes if a file is written, or if a folder gains, loses or renames an entry."""
    found = map(os.lstat, (str(path), *(f"{path}/{file}" for file in files)))
    return [
        (s.st_ino, s.st_mode, s.st_size * stat.S_ISREG(s.st_mode), s.st_mtime_ns) for s in found
    ]


def _cover(data: LargeData, folder: str, prefix: str) -> list[str]:
    """The fewest paths that hold the data, but no check, notebook or hidden file beside it."""
    paths, is_all_data = [], bool(prefix)
    for entry in _entries(folder):
        name = prefix + entry.name
        if entry.is_dir(follow_symlinks=False):
            paths += (inner := _cover(data, entry.path, f"{name}/"))
            is_all_data &= inner == [entry.path]
        elif name in data.sizes:
            paths.append(entry.path)
            is_all_data &= not entry.is_symlink()  # its target needs a rule of its own
        else:
            is_all_data &= entry.name.startswith(_LITTER)
    return [folder] if is_all_data else paths


def _entries(folder: str) -> Iterator[os.DirEntry[str]]:
    with suppress(PermissionError), os.scandir(folder) as entries:
        yield from entries
