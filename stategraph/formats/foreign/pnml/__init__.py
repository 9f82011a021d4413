"""PNML: a place/transition net as an editor saved it, as the problem of firing its transitions.

`net` joins up the parts that `pages` gathers, and `firing` makes a rule of each transition. The
other modules read labels: `labels` their text, `tokens` and `snakes` their numbers, and `timing`
their delays. `vocabulary` refuses any label that is not known to be harmless.
"""

from collections.abc import Mapping

from stategraph.files import FileName
from stategraph.formats.foreign.pnml.net import Net
from stategraph.formats.reading import reading
from stategraph.model import Problem
from stategraph.model.any_of import any_of
from stategraph.model.problem import ProblemWithSelfLoops

EXTENSIONS = ".pnml", ".xml", ".tapn"
"""Those of the standard, of PIPE and of TAPAAL."""


def load_pnml(path: FileName) -> Problem[dict[str, int]]:
    """Read a Petri net in PNML. It may have inhibitor, read and reset arcs, and capacities.

    A state is a dict from each place to its tokens, and each transition is a rule. Both go by
    their names, or else their ids. Places that share a name go by their ids, and transitions that
    do are numbered.

    Parameters
    ----------
    path
        The file, whatever its extension: PIPE saves PNML as ``.xml``, and TAPAAL as ``.tapn``.

    Returns
    -------
    Problem
        It starts from the initial marking. Its goals are the final markings, if the file has any.
        A firing that leaves the marking as it is counts as a move.

    Raises
    ------
    FormatError
        If the file cannot be read, has a fault, or has a label that could change how the net
        behaves and is not read, such as a colour, a guard or a deadline. The message names it.

    Examples
    --------
    >>> import stategraph as sg, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     net = pathlib.Path(folder, "net.pnml")
    ...     _ = net.write_text('''<pnml><net id="mill">
    ...         <place id="grain"><initialMarking><text>2</text></initialMarking></place>
    ...         <place id="flour"/> <transition id="grind"/>
    ...         <arc source="grain" target="grind"/> <arc source="grind" target="flour"/>
    ...         </net></pnml>''')
    ...     mill = sg.load_pnml(net)
    >>> mill.replay(["grind"]).states
    [{'grain': 2, 'flour': 0}, {'grain': 1, 'flour': 1}]
    """
    with reading(path) as file:
        net = Net(file)
        goal = any_of(net.final_markings())
        return ProblemWithSelfLoops(net.start, net.rules(), goal, show=_show, name=net.name)


def _show(marking: Mapping[str, int]) -> str:
    held = [place if n == 1 else f"{place}×{n}" for place, n in marking.items() if n]
    return ", ".join(held) or "(no tokens)"
