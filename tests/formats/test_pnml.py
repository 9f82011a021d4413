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


@pytest.mark.slow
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
        ("<inscription>", '<type value="normal"/><tagged><value/></tagged><inscription>'),
        ("<text> 5 </text>", "<value>Red,0,Blue,5</value>"),
        (
            "beans</text></name>",
            'beans</text></name><toolspecific tool="x"><tint>3</tint></toolspecific>',
        ),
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
        ("<inscription>", '<type value="stopwatch"/><inscription>', "the type 'stopwatch'"),
        ("<inscription>", '<type value="read"/><arctype>reset</arctype><inscription>', "and"),
        ("<inscription>", "<type><odd/></type><inscription>", "the type 'odd'"),
        ("<inscription>", "<inhibitor/><inscription>", "the label 'inhibitor'"),
        ("<inscription>", "<tagged><value>true</value></tagged><inscription>", "'tagged'"),
        ("<inscription>", "<inscription/><inscription>", "'inscription' more than once"),
        (
            "<text>2</text></inscription>",
            '<text>0</text></inscription><type value="inhibitor"/>',
            "weight 0",
        ),
        ("<text>2</text>", "<value>Default,#(p1)</value>", "not a whole number"),
        ('id="a2"', 'id="a2" type="inhibitor"', "a transition as its source"),
        ('id="a2"', 'id="a2" inscription="[2,5]" weight="1"', "a timing"),
        ('id="p2"', 'id="p2" invariant="&lt;= 3"', "a timing"),
        ('id="p2"', 'id="p2" fifo="true"', "the place 'p2' has the label 'fifo'"),
        ('id="p1"', 'id="p1" capacity="4"', "starts with 5 tokens"),
        ('<place id="p2"/>', '<place id="p2"><capacity most="3 or so"/></place>', "capacity"),
        ('<place id="p2"/>', '<place id="p2"><type domain="int"/></place>', "'type' = 'int'"),
        ("<text> 5 </text>", "<value>Red,1,Blue,2</value>", "coloured tokens, 'Blue' and 'Red'"),
        ("<text> 5 </text>", "<value>1,000</value>", "not a whole number"),
        ("<text> 5 </text>", "<text>5</text><colors/>", "<colors>"),
        ("brew</text></name>", "brew</text></name><delay><interval/></delay>", "a timing"),
        ("brew</text></name>", "brew</text></name><rate><value>0.0</value></rate>", "rate '0.0'"),
        ("brew</text></name>", "brew</text></name><rate><value>#(p2)</value></rate>", "rate"),
        ("brew</text></name>", "brew</text></name><guard><and/></guard>", "a guard"),
        (
            "beans</text></name>",
            'beans</text></name><toolspecific tool="x"><Capacity>9</Capacity></toolspecific>',
            "'Capacity' = '9' within <toolspecific>",
        ),
        (
            "<inscription>",
            '<toolspecific tool="x"><kind>test</kind></toolspecific><inscription>',
            "'kind' = 'test' within <toolspecific>",
        ),
        ("</net>", "<priority/></net>", "the net 'n' has the label 'priority'"),
        (
            "</net>",
            '<toolspecific tool="x"><priority over="t1"/></toolspecific></net>',
            "'priority'",
        ),
        ("</net>", "</net><module/>", "it has the label 'module'"),
        ("</net>", '</net><shared-place name="p2"/>', "export it from TAPAAL"),
        ('<page id="two">', '<page id="two"><net/>', "no transition's subprocess"),
        ('<place id="p2"/>', '<place id="p2"><hlinitialMarking/></place>', "coloured"),
        ('<transition id="t1">', '<transition id="t1" guard="x > 1">', "a guard"),
        (
            '<transition id="t1">',
            '<transition id="t0" priority="2"/><transition id="t1">',
            "priorities",
        ),
        ('<place id="p2"/>', '<place id="p2"/><transportArc/>', "'transportArc'"),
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
