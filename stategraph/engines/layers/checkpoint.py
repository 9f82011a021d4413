"""A stock in an SQLite file. Each save adds the newest layers, whole or not at all."""

import json
import os
import platform
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypedDict

from stategraph.engines.engine import GOAL, Limits
from stategraph.engines.layers.counts import COLUMNS, Tally, deal_with
from stategraph.engines.layers.fingerprint import Named, fingerprint
from stategraph.engines.layers.stock import Piece, Stock
from stategraph.engines.shipping import dump, load
from stategraph.errors import FormatError, ModelError, OptionError
from stategraph.files import FileName
from stategraph.model.digest import digest
from stategraph.model.freezing import State
from stategraph.model.runner import Runner
from stategraph.model.text import brief

if TYPE_CHECKING:
    from stategraph.compiler.compiled import Packing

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
_MOST_WITNESSES = 32

_Signature: TypeAlias = tuple[bool, list[int]] | None
"""What the rules do with a state, in a form that is the same in every process."""


class _About(TypedDict):
    maker: str
    fingerprints: list[dict[str, str]]
    classes: list[str]


class _Head(NamedTuple):
    depth: int
    older_count: int
    frontier_count: int
    frontier_pieces: int
    packing: "Packing | None"
    is_worth_resuming: bool
    witnesses: list[tuple[State, _Signature]]
    """States, with what the rules did. That shows some changes that the fingerprint cannot."""


class Checkpoint:
    """It stays locked until it is closed."""

    def __init__(self, path: FileName, runner: Runner, limits: Limits) -> None:
        if not isinstance(path, (str, os.PathLike)) or not os.fspath(path):
            raise OptionError(f"checkpoint must be the name of a file, not {brief(path)}")
        self.name, self._runner, self._goals_final = os.fspath(path), runner, limits.goals_final
        self._head: _Head | None = None
        self._witnesses: list[tuple[State, _Signature]] = []
        file = Path(path).expanduser().absolute()
        if file.is_file() and file.stat().st_size == 1:  # which SQLite would take for empty
            raise self._refusal(_OTHER_FILE)
        with self._faults():
            self._file = sqlite3.connect(file, timeout=0)
        try:
            with self._faults():
                self._open()
        except BaseException:
            self._file.close()
            raise

    def _open(self) -> None:
        file, (own, classes) = self._file, fingerprint(self._model())
        file.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        if not file.execute("SELECT * FROM sqlite_schema").fetchone():
            file.executescript(_TABLES)
        if file.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
            raise self._refusal(_OTHER_FILE)
        python = ".".join(platform.python_version_tuple()[:2])
        maker = f"stategraph {version('stategraph')} on Python {python}"
        self._about = _About(maker=maker, fingerprints=[own], classes=list(classes))
        for (text,) in file.execute("SELECT json FROM about").fetchall():
            self._about = json.loads(text)
        if self._about["maker"] != maker:
            raise FormatError(
                f"the checkpoint {self.name} was made by {self._about['maker']}, and this is "
                f"{maker}; resume it with that, or give the name of a new file"
            )
        if own not in (known := self._about["fingerprints"]):
            changed = [name for name, text in own.items() if name and known[0].get(name) != text]
            raise self._of_other_rules(f"something has changed in {', '.join(changed[:4])}")
        self._shared: list[object] = [classes.get(name) for name in self._about["classes"]]
        self._head = next(self._read("head"), None)
        self._witnesses = self._head.witnesses if self._head else []
        for state, signature in self._witnesses:
            if self._signature(state) != signature:
                raise self._of_other_rules(f"they now do something else with {brief(state)}")

    def _model(self) -> object:
        problem = self._runner.problem
        rules = {rule.name: (rule.apply, rule.when) for rule in problem.rules or ()}
        return [
            Named("the start", problem.starts),
            Named("the goal", problem.goal),
            Named("the rules", (rules, problem.successors)),
            Named("forbid", problem.forbid),
            Named("key", problem.key),
            Named("whether goals are expanded", self._goals_final),
        ]

    def _of_other_rules(self, cause: str) -> ModelError:
        return ModelError(
            f"the checkpoint {self.name} is of other rules: {cause}. Undo that, or give the name "
            "of a new file"
        )

    def _signature(self, state: State) -> _Signature:
        runner = self._runner
        try:
            flags, moves = deal_with(runner, state, runner.identity(state), True, self._goals_final)
        except ModelError:  # which is for the census to report, if it comes to this state
            return None
        return bool(flags & GOAL), sorted(digest(move[2]) for move in moves)

    @property
    def depth(self) -> int:
        """That of the last layer in the file."""
        return self._head.depth if self._head else 0

    def load(self) -> tuple[Stock, Tally] | None:
        """What the file holds, unless it is better counted again with the compiler's help."""
        head, compiled = self._head, None
        if not head or not head.is_worth_resuming:
            return None
        if head.packing:
            from stategraph.compiler.compiled import Compiled

            compiled = Compiled(self._runner, head.packing)
        with self._faults():
            [count] = self._file.execute(
                "SELECT count(*) FROM blobs WHERE kind = 'states'"
            ).fetchone()
        cut = count - head.frontier_pieces

        def pieces(first: int, count: int, states: int, skipped: int = 0) -> Iterator[Piece]:
            for layout, piece in self._read("states", first, count):
                if (states := states - len(piece)) < 0:
                    break
                yield head.packing.layout.repack(piece, layout) if head.packing else piece
            if states:
                raise self._refusal("it is damaged")

        older = partial(pieces, 0, cut, head.older_count)
        parts = older, partial(pieces, cut, head.frontier_pieces, head.frontier_count)
        return Stock(*head[:3], compiled, *parts), Tally(b"".join(self._read("tally")))

    def save(self, stock: Stock, tally: Tally, *, is_worth_resuming: bool) -> None:
        """The stock must have come further than the file."""
        old, packing = self._head, stock.compiled.packing if stock.compiled else None
        if old and (old.packing and old.packing.form) is not (packing and packing.form):
            old = None
        layout = packing and packing.layout
        skipped = old.older_count + old.frontier_count if old else 0
        with self._faults(), self._file as file:
            file.execute("DELETE FROM blobs" + " WHERE kind = 'head'" * bool(old))
            self._write(
                "tally",
                tally.numbers[
                    COLUMNS * (old.depth if old else 0) : COLUMNS * stock.depth
                ].tobytes(),
            )
            for piece in stock.older(skipped):
                self._write("states", (layout, piece))
            written = sum(self._write("states", (layout, piece)) for piece in stock.frontier())
            if len(self._witnesses) >= _MOST_WITNESSES:
                del self._witnesses[1::2]
            states = islice(stock.states(stock.frontier()), 2)
            self._witnesses += [(state, self._signature(state)) for state in states]
            head = _Head(*stock[:3], written, packing, is_worth_resuming, self._witnesses)
            self._write("head", head)
            self._write_about()
        self._head = head

    def close(self) -> None:
        """The rules may have filled caches, and are still the same rules."""
        with suppress(sqlite3.Error), self._file:
            if self._head:
                known, own = self._about["fingerprints"], fingerprint(self._model()).hashes
                known += [own] * (own not in known)
                self._write_about()
        self._file.close()

    def _write_about(self) -> None:
        self._file.execute("DELETE FROM about")
        self._file.execute("INSERT INTO about VALUES (?)", [json.dumps(self._about)])

    def _write(self, kind: str, value: object) -> int:
        data = dump(value, self._shared)[0]
        return self._file.execute(
            "INSERT INTO blobs VALUES (?, ?, ?)", [kind, zlib.crc32(data), data]
        ).rowcount

    def _read(self, kind: str, first: int = 0, count: int = -1) -> Iterator[Any]:
        query = "SELECT crc, data FROM blobs WHERE kind = ? ORDER BY rowid LIMIT ? OFFSET ?"
        with self._faults():
            for crc, data in self._file.execute(query, [kind, count, first]):
                if zlib.crc32(data) != crc:
                    raise self._refusal("it is damaged")
                yield load(data, self._shared)[0]

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            causes = {
                "SQLITE_BUSY": "another census is using it",
                "SQLITE_NOTADB": _OTHER_FILE,
                "SQLITE_CANTOPEN": "it is a folder, or its folder is missing or write-protected",
            }
            raise self._refusal(causes.get(error.sqlite_errorname, str(error))) from error

    def _refusal(self, cause: str) -> FormatError:
        return FormatError(f"cannot use {self.name} as a checkpoint: {cause}")
