"""Data files and Petri nets as models."""

import json
from pathlib import Path

import pytest

NET = """<pnml><net><place id="full" initialMarking="2"/><place id="empty"/>
<transition id="drink"/><arc source="full" target="drink"/><arc source="drink" target="empty"/>
</net></pnml>"""


@pytest.mark.parametrize("name", ["net.pnml", "net.xml", "NET.XML", "net.tapn"])
def test_a_net_is_read_under_each_editors_extension(run, name):
    Path(name).write_text(NET)
    status, out, _ = run(f"solve {name} --goal empty=2")
    assert status == 0 and "2. drink" in out


def test_other_xml_is_said_not_to_be_a_net(run):
    Path("graph.xml").write_text("<graphml><graph/></graphml>")
    status, _, err = run("analyze graph.xml")
    assert status == 2 and "it is not PNML" in err


def test_a_board_of_a_net_is_typed_as_a_marking(run):
    Path("net.pnml").write_text(NET)
    assert run("draw net.pnml --board empty=7 -o x.dot") == (0, "", "")
    assert "empty×7" in Path("x.dot").read_text("utf-8")


TRIPS = "line,here,there,km,minutes\nred,A,B,1,9\nred,B,C,1,9\nblue,A,C,5,4\n"


@pytest.mark.parametrize(
    ("options", "cost"),
    [
        ("--columns here,there --weight km", 2),
        ("--file-columns 1,2 --weight 4", 4),
        ("--columns here,there --no-weight", 1),
    ],
)
def test_the_ends_and_the_costs_can_be_named(run, options, cost):
    Path("trips.csv").write_text(TRIPS)
    status, out, err = run(f"solve trips.csv --start A --goal C --json {options}")
    assert (status, err) == (0, "") and json.loads(out)["solution"]["cost"] == cost


def test_trace_keeps_columns_for_its_table(run):
    Path("trips.csv").write_text(TRIPS)
    line = "trace trips.csv --start A --file-columns here,there --weight minutes --format csv"
    assert run(f"{line} --columns node,g")[1] == "Node,g\nA,0\nB,9\nC,4\n"
    assert "with --file-columns" in run("trace trips.csv --start A --columns here,there")[2]


@pytest.mark.parametrize(("option", "states"), [("--header", 2), ("--no-header", 4)])
def test_the_first_row_is_what_the_user_says(run, option, states):
    Path("t.csv").write_text("cat,dog\nA,B\n")
    assert json.loads(run(f"analyze t.csv --json {option}")[1])["states"] == states


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("t.csv", "--no-header"),
        ("trips.csv --columns here,there", "--weight"),
        ("trips.csv --columns here", "--columns must be"),
        ("trips.csv --columns here,where", "--columns names 'where'"),
        ("trips.csv --weight km --no-weight", "does not go with"),
        ("trips.csv --header --no-header", "does not go with"),
        ("trips.csv --no-check", "not a data file"),
        ("hanoi --weight km", "--weight is for a data file"),
    ],
)
def test_an_error_about_a_file_spells_the_options_as_they_are_typed(run, line, message):
    Path("t.csv").write_text("cat,dog\nA,B\n")
    Path("trips.csv").write_text(TRIPS)
    status, _, err = run(f"analyze {line}")
    assert status == 2 and message in err and "=" not in err
