import pytest

import stategraph as sg


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["München", "½", "°", "€", "Ü"])
@pytest.mark.parametrize("filler", [0, 5000])
def test_a_name_is_read_as_it_was_saved(tmp_path, encoding, name, filler):
    path = tmp_path / "roads.csv"
    path.write_bytes(("from,to\n" + "A,B\n" * filler + f"A,{name}\n").encode(encoding))
    assert list(sg.load(path))[-1] == name
