import pytest
from file_cases import written

import stategraph as sg

NET = """<?xml version="1.0" encoding="UTF-8"?>
<pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml">
<net id="n" type="http://www.pnml.org/version-2009/grammar/ptnet"><name><text>Café</text></name>
<page id="one">
  <place id="p1"><name><text>beans</text></name>
    <initialMarking><text> 5 </text></initialMarking></place>
  <place id="p2"/>
  <transition id="t1"><name><text>brew</text></name></transition>
  <arc id="a1" source="p1" target="t1"><inscription><text>2</text></inscription></arc>
  <page id="two">
    <referencePlace id="r" ref="p2"/><arc id="a2" source="t1" target="r"/>
  </page>
</page>
</net></pnml>"""


def net(folder, *changes):
    text = NET
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return sg.load_pnml(written(folder, "net.pnml", text))


@pytest.mark.parametrize(
    "changes",
    [
        (),
        (' xmlns="http://www.pnml.org/version-2009/grammar/pnml"', ""),
        ("grammar/ptnet", "grammar/pnmlcoremodel"),
        ("http://www.pnml.org/version-2009/grammar/ptnet", "P/T net"),
        ("<text> 5 </text>", "<value>Default,5</value>"),
        ('<place id="p2"/>', '<place id="p2"><capacity><value>0</value></capacity></place>'),
        ("<inscription><text>2</text></inscription></arc>", '</arc><arc source="p1" target="t1"/>'),
        ("<inscription>", '<type value="normal"/><inscription>'),
    ],
)
def test_a_net_as_editors_write_it(changes, tmp_path):
    problem = net(tmp_path, *changes)
    for engine in "python", "compiled":
        graph = sg.explore(problem, engine=engine)
        assert list(graph) == [{"beans": 5 - 2 * n, "p2": n} for n in range(3)]
    assert (problem.name, problem.show({"beans": 1, "p2": 2})) == ("Café", "beans, p2×2")


def test_shared_names_are_numbered_and_final_markings_are_goals(tmp_path):
    twin = '<transition id="t2"><name><text>brew</text></name></transition><page id="two">'
    marking = '<place idref="p1"><text>1</text></place><place idref="p2"><text>2</text></place>'
    final = f"<finalmarkings><marking>{marking}</marking></finalmarkings></net>"
    problem = net(tmp_path, '<page id="two">', twin, "</net>", final)
    assert sg.bfs(problem).solution.actions == ["brew 1", "brew 1"]


def test_a_place_that_is_only_read_must_be_marked(tmp_path):
    problem = net(tmp_path, '<page id="two">', '<page id="two"><arc source="r" target="t1"/>')
    assert len(sg.explore(problem)) == 1


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("grammar/ptnet", "grammar/symmetricnet", r"a symmetric \(coloured\) net"),
        ("grammar/ptnet", "grammar/highlevelnet", "high-level"),
        ("grammar/ptnet", "grammar/timenet", "the type .*timenet"),
        ("<inscription>", '<type value="inhibitor"/><inscription>', "kind 'inhibitor'"),
        ("<inscription>", "<arctype><text>reset</text></arctype><inscription>", "kind 'reset'"),
        ('id="a1"', 'id="a1" type="timed"', "kind 'timed'"),
        (
            '<place id="p2"/>',
            '<place id="p2"><capacity><value>3</value></capacity></place>',
            "capacity",
        ),
        ('<place id="p2"/>', '<place id="p2"><hlinitialMarking/></place>', "coloured"),
        ('<transition id="t1">', '<transition id="t1" guard="x > 1">', "a guard"),
        (
            '<transition id="t1">',
            '<transition id="t0" priority="2"/><transition id="t1">',
            "priorities",
        ),
        ('<place id="p2"/>', '<place id="p2"/><inhibitorArc/>', "<inhibitorArc>"),
        ('source="p1"', 'source="p9"', "'p9', which is no place or transition"),
        ('target="t1"', 'target="p2"', "joins two places"),
        ('ref="p2"', 'ref="r"', "leads back to itself"),
        ('id="p2"', 'id="p1"', "two nodes have the id 'p1'"),
        (" 5 ", "-1", "initialMarking of the place 'p1' is '-1'"),
        ("</net>", "</net><net/>", "2 nets"),
        ("</net></pnml>", "", "cut off"),
    ],
)
def test_another_kind_of_net_or_a_fault_is_named(old, new, said, tmp_path):
    with pytest.raises(sg.FormatError, match=f"net.pnml: .*{said}"):
        net(tmp_path, old, new)
