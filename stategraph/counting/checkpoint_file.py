"""A snapshot in an SQLite file. Each save adds the newest layers, whole or not at all.

The file's ``user_version`` is its format. The table ``about`` has an `About` in JSON, and the table
``blobs`` has these kinds of rows, each with its CRC:

=============  ==================================================================================
``head``       a `Head` in JSON
``tally``      the numbers of some layers, as 64-bit integers
``witnesses``  a pickle of some states, with what the rules did
``packing``    a pickle of what the rows mean (`compiler.portable`), or of `None`
``states``     a pickle of a block, with its layout
=============  ==================================================================================

A pickle refers to the model's classes, and to those of frozen states, by number. So none of the
package's names is in the file, and its modules can move. Format 0 did pickle the package's own
objects, so only the counts are read from such a file.
"""

import json
import pickletools
import sqlite3
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypedDict, TypeVar

from stategraph.counting.counts import Tally
from stategraph.counting.fingerprint import Fingerprint
from stategraph.counting.snapshot import Block, Snapshot
from stategraph.engines.shipping import dump, load
from stategraph.errors import FormatError
from stategraph.model.freezing import FrozenDict, Record, State

if TYPE_CHECKING:
    from stategraph.compiler.compiled import Compiled
    from stategraph.compiler.forms import Form
    from stategraph.compiler.packing import Packing

FORMAT = 1
"""Raise it when the layout or the fingerprint changes, or when older states may be wrong. Files in
an older format are then counted again, for which their `head` and `tally` must stay readable."""

_APPLICATION = int.from_bytes(b"sgcs")
_TABLES = f"""
    BEGIN;
    PRAGMA application_id = {_APPLICATION};
    CREATE TABLE about (json TEXT);
    CREATE TABLE blobs (kind TEXT, crc INTEGER, data BLOB);
    CREATE INDEX by_kind ON blobs (kind);
    COMMIT;
"""
_OTHER_FILE = "it holds something else; give the name of a new file"
_DAMAGED = "it is damaged"
_FROZEN_CLASSES = FrozenDict, Record
_Literal = TypeVar("_Literal", int, bytes)

Signature: TypeAlias = tuple[bool, list[int]] | None
"""What the rules do with a state, in a form that is the same in every process."""
Witness: TypeAlias = tuple[State, Signature]


class Hashes(TypedDict):
    """Those of a `Fingerprint`, without their names."""

    essential: list[str]
    incidental: list[str]


def hashes_of(current: Fingerprint) -> Hashes:
    return {
        "essential": sorted(current.hashes.values()),
        "incidental": sorted(current.incidental.values()),
    }


class About(TypedDict):
    maker: str
    """For messages, also those of versions that cannot read the file."""
    versions: dict[str, str]
    fingerprints: list[Hashes]
    """Before the first run, and after each."""
    definitions: list[str]
    """The keys of the classes and functions that pickles give by number."""


class Head(NamedTuple):
    """How far the census had come. It is stored as a list, so the order of the fields is fixed."""

    depth: int = 0
    older_count: int = 0
    frontier_count: int = 0
    frontier_blocks: int = 0
    """So many of the last ``states`` rows hold the frontier."""
    is_worth_resuming: bool = False


class CheckpointFile:
    """It stays locked until it is closed. Unless its states are adopted, a save replaces them."""

    def __init__(self, path: Path, name: str) -> None:
        self.path = path
        self.name = name
        self._format = FORMAT
        self.head = Head()
        self.about: About | None = None
        """`None` if nothing has been saved in the present format."""
        self.is_adopted = False
        """Whether its states are known to be those of the rules at hand."""
        self._shared: list[object] = []
        self._form: Form | None = None
        """That of the rows in the file."""
        if path.is_file() and path.stat().st_size == 1:  # which SQLite would take for empty
            raise self._unusable(_OTHER_FILE)
        with self._sqlite_errors():
            self._sql = sqlite3.connect(path, timeout=0)
        try:
            with self._sqlite_errors():
                self._open()
        except BaseException:
            self._sql.close()
            raise

    def _open(self) -> None:
        sql = self._sql
        # In this mode, SQLite keeps the lock of the first transaction until the file is closed.
        sql.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        if not sql.execute("SELECT * FROM sqlite_master").fetchone():
            sql.executescript(_TABLES)
        if sql.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
            raise self._unusable(_OTHER_FILE)
        [self._format] = sql.execute("PRAGMA user_version").fetchone()
        if self._format > FORMAT:
            raise self._unusable(
                f"its format, {self._format}, is that of a later version of stategraph; upgrade, "
                "or give the name of a new file"
            )
        if not sql.execute("SELECT kind FROM blobs").fetchone():
            return
        try:
            [head] = self._read("head")
            if self._format == 0:
                depth, older_count, frontier_count = islice(_literals(head, int), 3)
                self.head = Head(depth, older_count, frontier_count)
                return
            self.head = Head(*json.loads(head))
            [[about]] = sql.execute("SELECT json FROM about")
            self.about = json.loads(about) if self._format == FORMAT else None
        except ValueError as error:
            raise self._unusable(_DAMAGED) from error

    def tally(self) -> Tally:
        """The numbers of the layers before the frontier."""
        parts = self._read("tally")
        if self._format == 0:
            parts = (next(_literals(part, bytes)) for part in parts)
        tally = Tally(b"".join(parts))
        if len(tally) != self.head.depth:
            raise self._unusable(_DAMAGED)
        return tally

    def unpickle(self, current: Fingerprint) -> tuple[list[Witness], "Packing | None"]:
        """The witnesses, and what the rows mean. The rules must be those that were saved."""
        assert self.about
        self._shared = [*_FROZEN_CLASSES, *map(current.definitions.get, self.about["definitions"])]
        [witnesses] = self._load("witnesses")
        [packing] = self._load("packing")
        if packing:
            from stategraph.compiler import portable

            packing = portable.rebuild(packing)
            self._form = packing.form
        return witnesses, packing

    def snapshot(self, compiled: "Compiled | None") -> Snapshot:
        """`compiled` is for the packing that `unpickle` gave."""
        head = self.head
        layout = compiled and compiled.program.layout
        with self._sqlite_errors():
            query = "SELECT count(*) FROM blobs WHERE kind = 'states'"
            older_blocks = self._sql.execute(query).fetchone()[0] - head.frontier_blocks

        def blocks(first: int, count: int, expected: int, skipped: int = 0) -> Iterator[Block]:
            """Nothing is ever `skipped`, since a file's snapshot is not saved to a file."""
            states = 0
            for saved_layout, block in self._load("states", first, count):
                states += len(block)
                if states > expected:
                    break
                if layout:  # which may have been widened since this block was saved
                    from stategraph.compiler.portable import rebuild_layout

                    block = layout.repack(block, rebuild_layout(saved_layout))
                yield block
            if states != expected:
                raise self._unusable(_DAMAGED)

        older = partial(blocks, 0, older_blocks, head.older_count)
        frontier = partial(blocks, older_blocks, head.frontier_blocks, head.frontier_count)
        return Snapshot(
            head.depth, head.older_count, head.frontier_count, compiled, older, frontier
        )

    def save(
        self,
        snapshot: Snapshot,
        tally: Tally,
        witnesses: list[Witness],
        current: Fingerprint,
        *,
        is_worth_resuming: bool,
    ) -> None:
        """If the file's states are adopted, the snapshot must have come further."""
        about = self.about if self.about and self.is_adopted else self._begin_anew(current)
        form = packing = layout = None
        if snapshot.compiled:
            from stategraph.compiler import portable

            form = snapshot.compiled.form
            packing = portable.describe(snapshot.compiled.packing)
            layout = packing["layout"]
        # The saved layers can stay, unless the states now have another form.
        kept = self.head if self.is_adopted and form is self._form else Head()
        with self._sqlite_errors(), self._sql as sql:
            if kept.depth:
                sql.execute("DELETE FROM blobs WHERE kind IN ('head', 'witnesses', 'packing')")
            else:
                sql.execute("DELETE FROM blobs")
            sql.execute(f"PRAGMA user_version = {FORMAT}")
            self._write_about(about)
            self._write("tally", tally.table(kept.depth, snapshot.depth).tobytes())
            self._dump("witnesses", witnesses)
            self._dump("packing", packing)
            for block in snapshot.older(kept.older_count + kept.frontier_count):
                self._dump("states", (layout, block))
            frontier_blocks = 0
            for block in snapshot.frontier():
                self._dump("states", (layout, block))
                frontier_blocks += 1
            counts = snapshot.older_count, snapshot.frontier_count
            head = Head(snapshot.depth, *counts, frontier_blocks, is_worth_resuming)
            self._write("head", json.dumps(head, default=int).encode())  # for numpy's numbers
        self._format = FORMAT
        self.head = head
        self.about = about
        self.is_adopted = True
        self._form = form

    def _begin_anew(self, current: Fingerprint) -> About:
        self._shared = [*_FROZEN_CLASSES, *current.definitions.values()]
        python = f"{sys.version_info.major}.{sys.version_info.minor}"
        return About(
            maker=f"version {version('stategraph')} on Python {python}",
            versions=current.versions,
            fingerprints=[hashes_of(current)],
            definitions=list(current.definitions),
        )

    def accept(self, later: Fingerprint) -> None:
        """Add a fingerprint that is known to be of the same rules."""
        assert self.about
        if hashes_of(later) not in self.about["fingerprints"]:
            self.about["fingerprints"].append(hashes_of(later))
            with suppress(sqlite3.Error), self._sql:  # the states are safe without it
                self._write_about(self.about)

    def close(self) -> None:
        self._sql.close()

    def _write_about(self, about: About) -> None:
        self._sql.execute("DELETE FROM about")
        self._sql.execute("INSERT INTO about VALUES (?)", [json.dumps(about)])

    def _dump(self, kind: str, value: object) -> None:
        self._write(kind, dump(value, self._shared)[0])

    def _load(self, kind: str, first: int = 0, count: int = -1) -> Iterator[Any]:
        return (load(data, self._shared)[0] for data in self._read(kind, first, count))

    def _write(self, kind: str, data: bytes) -> None:
        self._sql.execute("INSERT INTO blobs VALUES (?, ?, ?)", [kind, zlib.crc32(data), data])

    def _read(self, kind: str, first: int = 0, count: int = -1) -> Iterator[bytes]:
        query = "SELECT crc, data FROM blobs WHERE kind = ? ORDER BY rowid LIMIT ? OFFSET ?"
        with self._sqlite_errors():
            for crc, data in self._sql.execute(query, [kind, count, first]):
                if zlib.crc32(data) != crc:
                    raise self._unusable(_DAMAGED)
                yield data

    @contextmanager
    def _sqlite_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            causes = {
                "SQLITE_BUSY": "another census is using it",
                "SQLITE_NOTADB": _OTHER_FILE,
                "SQLITE_CANTOPEN": "it is a folder, or its folder is missing or write-protected",
            }
            raise self._unusable(causes.get(error.sqlite_errorname, str(error))) from error

    def _unusable(self, cause: str) -> FormatError:
        return FormatError(f"cannot use {self.name} as a checkpoint: {cause}")


def _literals(pickled: bytes, kind: type[_Literal]) -> Iterator[_Literal]:
    """The numbers or the byte strings in a pickle, in order. No class in it is looked up."""
    for opcode, value, _ in pickletools.genops(pickled):
        if opcode.stack_after and not opcode.name.endswith("GET") and type(value) is kind:
            yield value
