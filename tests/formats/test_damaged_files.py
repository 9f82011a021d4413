"""A bad file is a FormatError that names it, and never a crash or another graph."""

import json
import random
from contextlib import suppress

import numpy as np
import pytest
from file_cases import CLASSES, chain, facts, packed_sample, sample, written

import stategraph as sg
from stategraph.formats import READABLE, WRITABLE, reading


def saved(folder, name, graph=None):
    sg.save(sample() if graph is None else graph, folder / name)
    return folder / name


@pytest.mark.parametrize("suffix", READABLE)
@pytest.mark.parametrize(
    "data",
    [b"", b" \n", b"\x89PNG\r\n\x1a\n\0\0", b"Dear all,\nhello", b"[1]", b"<html/>", b"PK\3\4"],
)
def test_an_empty_or_wrong_kind_of_file_is_refused_by_name(suffix, data, tmp_path):
    with pytest.raises(sg.FormatError, match=rf"cannot read .*bad\{suffix}: \w"):
        sg.load(written(tmp_path, "bad" + suffix, data))


@pytest.mark.parametrize("suffix", [".json", ".npz", ".graphml", ".gexf", ".aut", ".dot"])
def test_a_file_that_is_cut_off_anywhere_is_refused(suffix, tmp_path):
    data = saved(tmp_path, "whole" + suffix).read_bytes().rstrip()
    for size in [*range(1, len(data), len(data) // 60 + 1), len(data) - 1]:
        with pytest.raises(sg.FormatError, match=rf"cut\{suffix}"):
            sg.load(written(tmp_path, "cut" + suffix, data[:size]))


def test_an_exported_table_that_is_cut_off_within_a_row_is_refused(tmp_path):
    data = saved(tmp_path, "whole.csv", chain(["start", "middle", "end"])).read_bytes()
    for size in range(data.index(b"\n") + 2, len(data) - 1):
        if (last := data[:size].split(b"\n")[-1]) and last.count(b",") < 5:
            with pytest.raises(sg.FormatError, match="cut off"):
                sg.load(written(tmp_path, "cut.csv", data[:size]))


def test_an_exported_table_needs_no_final_line_break(tmp_path):
    data = saved(tmp_path, "whole.csv", chain(["a", "b"])).read_bytes()
    assert sg.load(written(tmp_path, "again.csv", data.rstrip())).goals == {"b"}


@pytest.mark.slow
def test_a_flipped_bit_in_an_archive_never_gives_another_graph(tmp_path):
    data, rng = saved(tmp_path, "a.npz").read_bytes(), random.Random(1)
    expected, refused = facts(sample()), 0
    for _ in range(400):
        changed = bytearray(data)
        changed[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        try:
            loaded = sg.load(written(tmp_path, "b.npz", bytes(changed)), classes=CLASSES)
        except sg.FormatError:
            refused += 1
        else:
            assert facts(loaded) == expected
    assert refused > 300


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".json", ".graphml", ".gexf", ".aut", ".csv", ".dot"])
def test_mangled_text_gives_a_graph_or_a_format_error(suffix, tmp_path):
    data, rng = saved(tmp_path, "a" + suffix).read_bytes(), random.Random(2)
    refused = 0
    for _ in range(150):
        at = rng.randrange(len(data))
        mangled = data[:at] + rng.choice([b"", b"9", b'"', b"-", b"x", b","]) + data[at + 1 :]
        try:
            facts(sg.load(written(tmp_path, "b" + suffix, mangled)))
        except sg.FormatError:
            refused += 1
    assert 0 < refused < 150


def places(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, (dict, list)):
            yield from places(value)


@pytest.mark.slow
def test_json_with_any_value_of_the_wrong_kind_never_crashes(tmp_path):
    document, rng = json.loads(saved(tmp_path, "a.json").read_text()), random.Random(3)
    loaded = 0
    for holder, key in list(places(document))[:250]:
        right, holder[key] = holder[key], rng.choice([None, -1, "x", [], {}, [[]], {"$x": 1}])
        with suppress(sg.FormatError):
            loaded += bool(facts(sg.load(written(tmp_path, "b.json", json.dumps(document)))))
        holder[key] = right
    assert 0 < loaded < 250


def rewritten(folder, name, change):
    parts = dict(np.load(saved(folder, "a.npz", packed_sample())))
    if name == "header":
        header = json.loads(parts[name].tobytes())
        parts[name] = np.frombuffer(json.dumps(header | change).encode(), np.uint8)
    else:
        parts[name] = change(parts[name])
    np.savez(folder / "b.npz", **parts)
    return folder / "b.npz"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("targets", lambda a: a + 10**6, "targets holds a number that is out of range"),
        ("targets", lambda a: -a, "out of range"),
        ("targets", lambda a: a[:-1], "counts and targets disagree"),
        ("targets", lambda a: a.astype(float), "targets does not fit"),
        ("labels", lambda a: a + 2, "labels holds a number"),
        ("goal", lambda a: a[1:], "goal does not fit"),
        ("rows", lambda a: np.vstack([a[:-1], a[:1]]), "a state twice"),
        ("rows", lambda a: a | np.uint64(127), "unknown value"),
        ("rows", lambda a: np.hstack([a, a]), "rows does not fit"),
        ("rows", lambda a: a.astype(object), "allow_pickle=False"),
        ("header", {"start": 10**6}, "its start is not one of its states"),
        ("header", {"table": [["a", "x"], ["b", 1]]}, "a cost is 'x'"),
        ("header", {"edges": [[5, 0, {}]]}, "attributes have no edge"),
        ("header", {"loop_table": [["right", 1]]}, "a self-loop has no label"),
        ("header", {"version": 99}, "format version 99.*up to version 3; upgrade"),
    ],
)
def test_an_archive_that_contradicts_itself_is_refused(name, change, cause, tmp_path):
    with pytest.raises(sg.FormatError, match=cause):
        sg.load(rewritten(tmp_path, name, change))


def test_a_repeated_state_of_several_words_is_refused(tmp_path):
    parts = dict(np.load(saved(tmp_path, "a.npz", chain([(n,) * 20 for n in range(1000)]))))
    parts["rows"][700] = parts["rows"][3]
    np.savez(tmp_path / "b.npz", **parts)
    with pytest.raises(sg.FormatError, match="a state twice"):
        sg.load(tmp_path / "b.npz")


def test_someone_elses_archive_is_refused(tmp_path):
    np.savez(tmp_path / "a.npz", x=[1])
    with pytest.raises(sg.FormatError, match="stategraph did not write"):
        sg.load(tmp_path / "a.npz")


def test_newer_json_is_refused_by_its_version(tmp_path):
    with pytest.raises(sg.FormatError, match="format version 4, and this stategraph reads up to"):
        sg.load(written(tmp_path, "a.json", '{"stategraph": {"version": 4}}'))


@pytest.mark.parametrize(
    ("name", "text"), [("a.json", "[" * 200_000), ("a.dot", "digraph " + "{" * 200_000)]
)
def test_endless_nesting_is_refused(name, text, tmp_path):
    with pytest.raises(sg.FormatError, match="nested more than 100 levels"):
        sg.load(written(tmp_path, name, text))


def test_text_past_the_limit_is_neither_read_nor_saved(tmp_path, monkeypatch):
    path = saved(tmp_path, "a.json")
    monkeypatch.setattr(reading, "MOST_BYTES", 500)
    with pytest.raises(sg.FormatError, match=r"limit for text is 500; use \.npz"):
        sg.load(path)
    with pytest.raises(sg.FormatError, match="limit for text"):
        sg.save(sample(), path)


def test_a_missing_file_a_folder_and_an_unknown_extension_are_named(tmp_path):
    with pytest.raises(sg.FormatError, match=r"nope\.csv: No such file"):
        sg.load(tmp_path / "nope.csv")
    with pytest.raises(sg.FormatError, match="it is a folder"):
        sg.load(tmp_path)
    with pytest.raises(sg.FormatError, match="save the sheet as CSV"):
        sg.load(written(tmp_path, "a.xlsx", "PK"))
    with pytest.raises(sg.FormatError, match=f"{', '.join(WRITABLE)}; for a picture, use draw"):
        sg.save(sample(), tmp_path / "a.svg")
    with pytest.raises(sg.FormatError, match="is not a folder"):
        sg.save(sample(), tmp_path / "nope" / "a.json")
    with pytest.raises(sg.FormatError, match="the graph first"):
        sg.save("a.json", sample())
