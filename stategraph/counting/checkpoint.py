"""Decides whether a census may go on from the states in a file.

It may if the rules are known to be the same, and it is an error if they are known to be others.
Otherwise the census *recounts*. It begins at the start and must find the file's layers again. Until
it has come as far, it saves to a draft beside the file, so that a recount can be resumed too.

Two things tell whether the rules are the same: their `fingerprint`, and the file's *witnesses*,
which are a few states with what the rules did to them. A file that passes both is *adopted*.
"""

import logging
import os
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from stategraph.counting.checkpoint_file import CheckpointFile, Signature, Witness, hashes_of
from stategraph.counting.counts import GOALS, STATES, Tally, visit
from stategraph.counting.fingerprint import Fingerprint, fingerprint
from stategraph.counting.fingerprint.marks import Named
from stategraph.counting.snapshot import Snapshot
from stategraph.engines.engine import GOAL
from stategraph.errors import FormatError, ModelError, OptionError
from stategraph.files import FileName
from stategraph.guard import Limits
from stategraph.model.any_of import members_of
from stategraph.model.digest import digest
from stategraph.model.explicit import Explicit
from stategraph.model.freezing import State
from stategraph.model.runner import Runner
from stategraph.model.text import brief
from stategraph.space.links import Ints

if TYPE_CHECKING:
    from stategraph.compiler.compiled import Compiled

_MOST_WITNESSES = 32
_MOST_NAMES = 4  # in a message
_DRAFT = ".recount"
_LOG = logging.getLogger("stategraph")


class Checkpoint:
    """The file of one census, and its draft. Both stay locked until this is closed."""

    def __init__(self, path: FileName, runner: Runner, limits: Limits) -> None:
        if not isinstance(path, (str, os.PathLike)) or not os.fspath(path):
            raise OptionError(f"checkpoint must be the name of a file, not {brief(path)}")
        self.name = os.fspath(path)
        self._runner = runner
        self._goals_final = limits.goals_final
        self._fingerprint = self._take_fingerprint()
        self._witnesses: list[Witness] = []
        self._compiled: Compiled | None = None
        """What the adopted rows mean."""
        self._expected: dict[str, list[int]] = {}
        """During a recount, the file's numbers of states and of goals at each depth."""
        self._draft: CheckpointFile | None = None
        self._file = CheckpointFile(Path(path).expanduser().absolute(), self.name)
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    def _open(self) -> None:
        """Adopt the file, or else prepare a recount and tell the user why."""
        file = self._file
        why_recount = self._adopt(file) if file.head.depth else None
        if unreadable := self._fingerprint.unreadable:
            _LOG.warning(
                f"{self.name} will not be resumed: data in {_listed(unreadable)} could change "
                "unnoticed, so every census counts from the start. Read such data into lists or "
                "dicts before the census."
            )
        elif why_recount:
            _LOG.warning(f"{self.name} is counted again and checked, since {why_recount}.")
        if why_recount:
            table = file.tally().table()
            states = [*table[:, STATES].tolist(), file.head.frontier_count]
            self._expected = {"states": states, "goals": table[:, GOALS].tolist()}
            if os.path.exists(f"{file.path}{_DRAFT}"):
                with suppress(ModelError):  # a draft of other rules is only overwritten
                    self._adopt(self._opened_draft())

    def _opened_draft(self) -> CheckpointFile:
        if not self._draft:
            self._draft = CheckpointFile(Path(f"{self._file.path}{_DRAFT}"), self.name + _DRAFT)
        return self._draft

    def _adopt(self, file: CheckpointFile) -> str | None:
        """Take a file's states for those of these rules, or else return why that is not safe.

        Raise if the rules are known to be others.
        """
        current = self._fingerprint
        if not file.about:
            return "an earlier version of stategraph made it"
        for tool, version in file.about["versions"].items():
            if current.versions.get(tool, version) != version:
                return f"it was made with another version of {tool}"

        known = file.about["fingerprints"]
        hashes = hashes_of(current)
        matching = [each for each in known if each["essential"] == hashes["essential"]]
        if not matching:
            changed = _changed(current.hashes, known[0]["essential"])
            raise self._of_other_rules(f"something has changed in {changed}")

        try:
            witnesses, compiled = self._unpickle(file)
        except FormatError:
            raise
        except Exception as error:  # as where the compiler is missing, or a library has changed
            return f"its states cannot be rebuilt here ({error})"
        for state, signature in witnesses:
            if self._signature(state) != signature:
                raise self._of_other_rules(f"they now do something else with {brief(state)}")

        if current.unreadable:
            return "some data cannot be read"
        if hashes not in matching:
            changed = _changed(current.incidental, matching[0]["incidental"])
            return f"the order of a dict, or a cached value, has changed in {changed}"
        self._witnesses = witnesses
        self._compiled = compiled
        file.is_adopted = True
        return None

    def _unpickle(self, file: CheckpointFile) -> tuple[list[Witness], "Compiled | None"]:
        witnesses, packing = file.unpickle(self._fingerprint)
        if not packing:
            return witnesses, None
        from stategraph.compiler.compiled import Compiled

        return witnesses, Compiled(self._runner, packing)

    def _take_fingerprint(self) -> Fingerprint:
        """Of all that the counts depend on. They do not depend on costs, or the order of rules."""
        problem = self._runner.problem
        rules = sorted(problem.rules or (), key=lambda rule: rule.name)
        functions = [(rule.name, rule.apply, rule.when) for rule in rules]
        explicit = self._runner.explicit
        successors = _edges(explicit) if explicit else problem.successors
        model = [
            Named("the start", problem.starts),
            Named("the goal", members_of(problem.goal)),
            Named("the rules", (functions, successors, self._runner.self_loops)),
            Named("forbid", problem.forbid),
            Named("key", problem.key),
            Named("whether goals are expanded", self._goals_final),
        ]
        return fingerprint(model)

    def _of_other_rules(self, cause: str) -> ModelError:
        return ModelError(
            f"the checkpoint {self.name} is of other rules: {cause}. Undo that, or give the name "
            "of a new file"
        )

    def _signature(self, state: State) -> Signature:
        runner = self._runner
        try:
            flags, moves = visit(runner, state, runner.identity(state), True, self._goals_final)
        except ModelError:  # which is for the census to report, if it comes to this state
            return None
        return bool(flags & GOAL), sorted(digest(key) for _, _, key in moves)

    @property
    def _adopted(self) -> CheckpointFile | None:
        """The file or its draft, whichever holds states of these rules."""
        return next((file for file in (self._file, self._draft) if file and file.is_adopted), None)

    @property
    def depth(self) -> int:
        """That of the last layer that is saved for these rules."""
        return self._adopted.head.depth if self._adopted else 0

    def load(self) -> tuple[Snapshot, Tally] | None:
        """What is saved, unless it is better counted again with the compiler's help."""
        file = self._adopted
        if not file or not file.head.is_worth_resuming:
            return None
        return file.snapshot(self._compiled), file.tally()

    def check(self, table: Ints, next_size: int | None) -> None:
        """In a recount, raise unless these layers and the next one's size are the file's."""
        found = {"states": table[:, STATES].tolist(), "goals": table[:, GOALS].tolist()}
        if next_size is not None:
            found["states"].append(next_size)
        for what, expected in self._expected.items():
            for depth, (saved, counted) in enumerate(zip(expected, found[what], strict=False)):
                if saved != counted:
                    self._discard_draft()
                    raise ModelError(
                        f"the checkpoint {self.name} is of other rules, or holds a wrong count: "
                        f"its number of {what} at depth {depth:,} is {saved:,}, and these rules "
                        f"give {counted:,}. Undo any change, or give the name of a new file"
                    )

    def save(self, snapshot: Snapshot, tally: Tally, *, is_worth_resuming: bool) -> None:
        """The snapshot must have come further than `depth`."""
        if self._expected:
            self.check(tally.table(0, snapshot.depth), snapshot.frontier_count)
        is_behind = snapshot.depth < self._file.head.depth
        if is_behind and self._fingerprint.unreadable:  # a draft could never be adopted
            return
        if len(self._witnesses) >= _MOST_WITNESSES:
            del self._witnesses[1::2]  # those that remain are still from all depths
        states = islice(snapshot.states(snapshot.frontier()), 2)
        self._witnesses += [(state, self._signature(state)) for state in states]
        file = self._opened_draft() if is_behind else self._file
        file.save(
            snapshot, tally, self._witnesses, self._fingerprint, is_worth_resuming=is_worth_resuming
        )
        if not is_behind:
            self._expected = {}
            self._discard_draft()

    def _discard_draft(self) -> None:
        if self._draft:
            self._draft.close()
            self._draft.path.unlink(missing_ok=True)
            self._draft = None

    def close(self) -> None:
        try:
            if self._adopted:  # the rules may have filled caches, and are still the same rules
                self._adopted.accept(self._take_fingerprint())
        finally:
            self._file.close()
            if self._draft:
                self._draft.close()


def _edges(graph: Explicit) -> list[object]:
    """All that a census reads of a written-out graph, in an order that is always the same."""
    return [
        (node, graph.is_open(node), sorted((move[1] for move in graph(node)), key=digest))
        for node in sorted(graph.nodes, key=digest)
    ]


def _changed(hashes: dict[str, str], known: list[str]) -> str:
    """The names whose hashes are not among those known."""
    names = [name for name, hashed in hashes.items() if name and hashed not in known]
    return _listed(names) or "the rules"


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMES])
