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
