import pytest

import stategraph as sg
from stategraph.puzzles import sokoban

ONE = "#####\n#@$.#\n#####\n"
TWO = "######\n#@$ .#\n######\n"
THREE = "#######\n#@$  .#\n#######\n"
ROOM = "  ####\n###  #\n#+$* #\n#    #\n######\n"


def pushes(levels, level=None):
    return len(sg.bfs(sokoban(levels, level, metric="pushes")).solution)


def picture(levels):
    problem = sokoban(levels)
    return str(problem.show(problem.start))


@pytest.mark.parametrize(("metric", "length"), [("moves", 15), ("pushes", 4)])
def test_the_default_level_is_solved_and_its_heuristic_is_sound(metric, length):
    problem = sokoban(metric=metric)
    graph = sg.explore(problem)
    solution, check = sg.analyze(graph).solution, sg.check_heuristic(graph)
    assert len(solution) == len(sg.search(problem, "astar").solution) == length
    assert problem.goal(problem.replay(solution.actions).states[-1])
    assert (check.admissible, check.consistent) == (True, True)


def test_pushes_reach_the_same_boxes_as_steps_do():
    by_steps, by_pushes = (sg.explore(sokoban(ROOM, metric=m)) for m in ("moves", "pushes"))
    assert {state.boxes for state in by_steps} == {state.boxes for state in by_pushes}
    by_steps.remove_edges_from([(a, b) for a, b in by_steps.edges if a.boxes != b.boxes])
    rooms = sg.components(by_steps)
    assert [len(room & set(by_pushes)) for room in rooms] == [1] * len(by_pushes)


def test_a_box_stops_at_a_wall_and_at_another_box():
    assert len(sg.explore(sokoban("#######|#@$$..#|#######"))) == 1
    assert len(sg.explore(sokoban(ONE))) == 3


@pytest.mark.parametrize(
    "typed",
    [
        ROOM.replace("\n", "  \r\n"),
        ROOM.replace("\n", "\r"),
        ROOM.replace(" ", "-"),
        ROOM.replace(" ", "_"),
        ROOM.replace(" ", "\u00a0"),
        ROOM.translate(str.maketrans("+$*", "PbB")),
        ROOM.replace("\n", "|"),
        "2-4#|3#2-#|#+$*-#|#4-#|6#",
        "".join(f"\t{line}\n" for line in ROOM.splitlines()),
        "; a title\n" + "".join(f"    {line} ; a note\n" for line in ROOM.splitlines()),
        "\ufeff" + ROOM,
    ],
)
def test_every_way_to_write_a_level_gives_the_same_puzzle(typed):
    assert picture(typed) == picture(ROOM)


LAYOUTS = {
    "comments above": "; My set\n; by me\n\n; 1\n\n{}\n; 2 'Hall'\n\n{}\n; 3\n\n{}",
    "two lines above": "Level 1\n{}\nLevel 2\n'Hall'\n{}\nLevel 3\n{}",
    "no blank lines": "Porch\n{}Hall\n{}Attic\n{}",
    "above, with an end": "My set\n\nPorch\n{}\nHall\n{}\nAttic\n{}\nThe end\n",
    "comments below": "; My set\n\n{}; Porch\n\n{}; Hall\n\n{}; Attic\n",
    "comments below, apart": "{}\n; Porch\n\n{}\n; Hall\n\n{}\n; Attic\n",
    "fields below": "Title: Set\n\n{}Title: Porch\nAuthor: Me\n\n{}Title: Hall\n\n{}Title: Attic",
    "fields below, one missing": "{}Title: Porch\n\n{}TITLE:Hall\n\n{}",
    "fields above": "Title: Porch\n{}\nTitle: Hall\nAuthor: Me\n{}\nTitle: Attic\n{}",
    "hash comments": "########\n# A. Set #\n########\n\n# Porch\n{}# Hall\n{}#3\n{}",
    "numbered hash comments": "# 1.\n{}\n# 2. Hall\n{}\n# 3.\n{}",
    "a board in a comment": "{}Comment:\nLike\n" + ROOM + "Comment-End:\n\nHall\n{}\nAttic\n{}",
    "solutions": "Porch\n{}Solution: R\n\nHall\n{}Solution (2/2):\nRR\n\nAttic\n{}",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_level_is_picked_by_number_or_title_however_the_file_is_laid_out(layout, tmp_path):
    path = tmp_path / "set #1.txt"
    path.write_text(LAYOUTS[layout].format(ONE, TWO, THREE))
    assert [pushes(str(path), level) for level in (None, 1, 2, "3", "hall")] == [1, 1, 2, 3, 2]
    assert "Hall" in sokoban(path, 2).name


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_windows_is_read(encoding, tmp_path):
    path = tmp_path / "set.sok"
    path.write_text(f"{ONE}Author: René\n\nCafé\n{TWO}", encoding, newline="\r\n")
    assert [pushes(path, 1), pushes(path, 2), pushes(path, "café")] == [1, 2, 2]


NOTES = "These were drawn on a wet afternoon,\nand they all look much the same.\n"
WITH_NOTES = {
    "at the top": (NOTES + "\n{}\n{}", "", ""),
    "right above": (NOTES + "{}\nHall\n{}", "", "Hall"),
    "as comments": ("; Drawn on a wet\n; afternoon.\n\n{}\n{}", "", ""),
    "between": ("Porch\n\n{}\n" + NOTES + "\n{}", "Porch", ""),
    "below": ("{}" + NOTES + "\n{}" + NOTES, "", ""),
    "at the end": ("{}\nHall\n{}\nThe end\n", "", "Hall"),
    "before a number": ("; Drawn on a\n; wet day\n; 7\n\n{}\n; 8\n'Hall'\n\n{}", "7", "8 Hall"),
    "after a number": ("Level 7\n" + NOTES + "{}\n8\nIt took me all day.\n{}", "Level 7", "8"),
    "as a list": ("1. Push the boxes\n2. Never pull\n\n{}\n{}", "", ""),
    "in a banner": ("::::::\n:: #@$.# ::\n:: 3#|#.# ::\nDate: today\n::::::\n\n{}\n{}", "", ""),
    "as fields": ("Collection: Mine\n\n{}Difficulty: 5\n\n{}Time: 0:01", "", ""),
    "before fields": ("My first set\n\nAuthor: Me\n\n{}\n{}", "", ""),
    "in a long field": ("Porch\n{}\nComment: it is\nrather easy\n\n{}", "Porch", ""),
    "the collection's title": ("Title: Mine\n\nPorch\n\n{}\nHall\n\n{}", "Porch", "Hall"),
    "its only title": ("Title: Mine\nAuthor: Me\n\n{}\n{}", "", ""),
    "saved moves": ("Dull\n{}\nMy best\n\nrRRdlU\n\n{}\nSolution/Moves\nrR", "Dull", ""),
    "moves at the end": ("{}\nHall\n\n{}\nMy best\n\nrRRdlU", "", "Hall"),
    "moves with a title": ("{}\nSolution/Moves\nrR\n\n{}\nSolution/Moves\nrR", "", ""),
}


@pytest.mark.parametrize("where", WITH_NOTES)
def test_notes_are_no_titles(where):
    layout, *titles = WITH_NOTES[where]
    text = layout.format(ONE, TWO)
    assert [sokoban(text, n).name.removeprefix("Sokoban").lstrip(": ") for n in (1, 2)] == titles
    assert [pushes(text, n) for n in (1, 2)] == [1, 2]


def test_a_level_under_two_lines_can_be_asked_for_by_either():
    text = f"; Porch\n; easy\n{ONE}\n; Hall\n; harder\n{TWO}"
    assert [pushes(text, "hall"), pushes(text, "easy")] == [2, 1]


def slc(encoding="utf-8", **levels):
    rows = {name: "</L>\n<L>".join(level.split("\n")) for name, level in levels.items()}
    return f"""<?xml version="1.0" encoding="{encoding}"?>
<!DOCTYPE SokobanLevels SYSTEM "SokobanLev.dtd">
<SokobanLevels xmlns="urn:levels"><Title>Mine</Title><Description>#@$.# &amp; so on</Description>
<LevelCollection Copyright="Me">
{"".join(f'<Level Id="{name}  "><L>{row}</L></Level>' for name, row in rows.items())}
</LevelCollection></SokobanLevels>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "ISO-8859-1"])
def test_an_slc_file_gives_the_levels_that_text_does(encoding, tmp_path):
    path = tmp_path / "set.slc"
    path.write_text("\n" + slc(encoding, Room=ROOM, Café=TWO), encoding, newline="\r\n")
    assert picture(path) == picture(ROOM)
    assert [pushes(path, 2), pushes(path, "café"), sokoban(path, 2).name] == [2, 2, "Sokoban: Café"]


def test_a_fault_in_an_slc_file_has_its_line_and_spoils_no_other_level():
    text = slc(a=ONE.replace(".", "x"), b="", c=THREE)
    assert pushes(text, 3) == 3
    with pytest.raises(sg.FormatError, match=r"line 6 \(level 1\): column 4 has 'x'"):
        sokoban(text)
    with pytest.raises(sg.FormatError, match=r"line 8 \(level 2\): there is no player"):
        sokoban(text, 2)


def test_the_numbers_that_a_collection_prints_come_before_places():
    text = f"; 0\n{ONE}\n; 1\n{TWO}\n; Level 40\n{THREE}"
    assert [pushes(text, level) for level in (0, 1, 40)] == [1, 2, 3]


def test_a_faulty_level_does_not_shift_or_spoil_the_others():
    assert pushes(f"{ONE}\n#####\n#xy #\n#@$.#\n#####\n\n{THREE}", 3) == 3


@pytest.mark.parametrize(
    ("level", "message"),
    [
        (4, "4 is not among the levels of the text; they run from 1 to 3"),
        (0, "from 1 to 3"),
        ("Atic", "did you mean 'Attic'"),
        ("hall", "levels 1, 2 of the text are all 'hall'"),
        ([1], "a number or a title"),
    ],
)
def test_a_level_that_is_not_there_is_named(level, message):
    with pytest.raises(sg.ModelError, match=message):
        sokoban(f"Hall\n{ONE}\nHall\n{TWO}\nAttic\n{THREE}", level)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#####\n# $.#\n#####", r"line 5 \(level 2\): there is no player"),
        ("#####\n#@$.#\n#@  #\n#####", "line 7 .*second player"),
        ("######\n#@$$.#\n######", r"boxes \(\$ or \*\) number 2 and the targets .* 1"),
        ("###\n#@#\n###", "at least one"),
        ("#####\n#@$.#\n## ##", "line 7 .*the wall is open.*column 3"),
        ("#####\n#@$.#", "line 6 .*the wall is open"),
        ("######\n#@$.x#\n######", "line 6 .*column 5 has 'x'"),
        ("######\n#@$.\t#\n######", "line 6 .*column 5 has a tab"),
        ("999#|#@$.#|5#", "at most 200 rows and columns"),
    ],
)
def test_a_malformed_level_gets_a_message_that_says_what_and_where(text, message):
    with pytest.raises(sg.FormatError, match=message):
        sokoban(f"{ONE}\n{text}", 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read .*set.txt"),
        (b"", "set.txt holds no Sokoban level"),
        (b"PK\3\4\0\0\0\0\0", "set.txt.*not text in UTF-8"),
        (b'<?xml version="1.0"?><L>#@$.#</L>', "holds no Sokoban level"),
        (slc(a=ONE).encode()[:-40], r"set.txt, line \d+: it is cut off"),
    ],
)
def test_a_file_of_the_wrong_kind_is_named(content, message, tmp_path):
    if content is not None:
        (tmp_path / "set.txt").write_bytes(content)
    with pytest.raises(sg.FormatError, match=message):
        sokoban(tmp_path / "set.txt")


def test_a_mistyped_metric_is_refused():
    with pytest.raises(sg.ModelError, match="moves or pushes"):
        sokoban(metric="push")
