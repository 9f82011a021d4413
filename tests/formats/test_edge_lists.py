import pytest
from file_cases import moves, written

import stategraph as sg

CLEAN = [("Sé", "A", "A", 1.5), ("Sé", "B", "B", 1200), ("A", "B", "B", 2)]


def load(folder, text, **options):
    return sg.load(written(folder, "roads.csv", text), **options)


@pytest.mark.parametrize(
    "text",
    [
        "source,target,cost\nSé,A,1.5\nSé,B,1200\nA,B,2\n",
        "\ufeffSOURCE,Target,Weight\r\nSé,A,1.5\r\nSé,B,1200\r\nA,B,2",
        "from,to,cost\rSé,A,1.5\rSé,B,1200\rA,B,2\r",
        "From;To;Distance (km)\nSé;A;1,5\nSé;B;1.200\nA;B;2\n",
        "sep=;\nfrom;to;cost\nSé;A;1,5\nSé;B;1\xa0200\nA;B;2,0\n",
        "from\tto\tcost\nSé\tA\t1,5\nSé\tB\t1200\nA\tB\t2\n",
        'from,to,cost\n"Sé","A","1,5"\nSé, "B", 1200\nA,B,2\n',
        'from,to,cost\nSé,A,1.50\nSé,B,"1,200.00"\nA,B,2e0\n',
        " from , to , cost \n Sé , A , 1.5 \n\n,,\nSé\xa0,B,1200\nA,B,2\n\n\n",
        'Week 3: "roads, from here to there",,\n\nfrom,to,cost\nSé,A,1.5\nSé,B,1200\nA,B,2\n',
        ",cost,to,from,\n,1.5,A,Sé,\n,1200,B,Sé,\n,2,B,A,\n",
        ",source,target,weight\n0,Sé,A,1.5\n1,Sé,B,1200\n2,A,B,2\n",
        "from,to,cost\nSé,A,1.5\n# the long way, round\nSé,B,1200\nfrom,to,cost\nA,B,2\n",
        "from,to,cost\nSé,A,1.5\nSe\u0301,B,1200\nA,B,2\n",
        "City A,City B,Length\nSé,A,1.5 km\nSé,B,1200km\nA,B,2 km\n",
        'Start state,End state,Price\nSé,A,$1.50\nSé,B,"$1,200.00"\nA,B,$2.00\n',
        "from;to;cost\nSé;A;1,50 €\nSé;B;1.200,00 €\nA;B;2,00 €\n",
        "# FromNodeId\tToNodeId\tWeight\nSé\tA\t1.5\nSé\tB\t1200\nA\tB\t2\n",
        "Roads from Sé to B\nfrom  to cost\nSé    A  1.5 \nSé    B  1200\nA     B  2\n",
        "| from | to | cost |\n|---|---|--:|\n| Sé | A | 1.5 |\n|Sé|B|1200|\n|A|B|2|\n",
        "from,to,time,cost,action\nSé,A,9,1.5,\nSé,B,9,1200,\nA,B,9,2,\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_graph(text, tmp_path):
    assert moves(load(tmp_path, text)) == CLEAN


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b,1\nb,c,2", "no header.*'a,b,1'.*source,target,cost"),
        ("from,to\n", "no rows under the header"),
        ("Title\n\nfrom,to,cost\na,b,1\nb,,2", "line 5: the target is missing"),
        ("from,to,cost\na,b,1\nb,c", "line 3: the cost is missing"),
        ("from,to,cost\na,b,1\nb,c,far", "line 3: the cost 'far' is not a number"),
        ("from,to,cost\na,b,-1", "line 2: the cost is -1"),
        ("from,to,cost\na,b,inf", "line 2: the cost is inf"),
        ("from,to,cost\na,b,1,5", "line 2 has more cells than the header"),
        ("from;to;cost\na;b;1.234", "line 2: the cost 1.234 could be 1.234 or 1234"),
        ('from,to,cost\na,b,"1,234"', "line 2: the cost 1,234 could be 1.234 or 1234"),
        ("from;to;cost\na;b;1,5\nb;c;2.5", "line 3: the cost 2.5 has another decimal mark"),
        ('from,to\na,"b\nb,c', "line 2: a quoted cell"),
        ("from,to,time,distance\na,b,1,2", "both 'time' and 'distance' could be the cost"),
        ("from,to,toll\na,b,3", "the column 'toll' holds numbers"),
        ("from,to\nArad,Sibiu\nsibiu,Iasi", "line 3: 'sibiu' differs from 'Sibiu' on line 2"),
        ("from,to,fare\na,b,$3\nb,c,n/a", "the column 'fare' holds numbers"),
        ("from,to,cost\na,b,3 km\nb,c,200 m", "line 2: the cost 3 km is not in the same unit"),
        ("from,to\n1,2.0\n2,3.0", "line 3: '2' differs from '2.0'"),
        ('state,next\nS,"A, B"\nA,G', "line 2: the target 'A, B' looks like a list"),
        ("from,to\nS,A\n\nnode,h\nS,3", "line 4 looks like a second header"),
        ("start,S,end,G\nfrom,to,cost\nS,G,1", "line 2 looks like a second header"),
        ("from,to\nArad,a\nArad.,b", "line 3: .* differs from"),
        ("from,to\na,b".encode("utf-32"), "not text in UTF-8, UTF-16 or Windows-1252"),
    ],
)
def test_an_ambiguous_or_faulty_file_names_the_cause_and_the_line(text, cause, tmp_path):
    with pytest.raises(sg.FormatError, match=rf"roads\.csv: .*{cause}"):
        load(tmp_path, text)


def test_letter_case_can_be_declared_to_matter(tmp_path):
    assert list(load(tmp_path, "# exact names\nfrom,to\nFG,fg")) == ["FG", "fg"]


def test_names_stay_text_and_loops_and_parallel_rows_are_moves(tmp_path):
    graph = load(tmp_path, "from,to,action\n007,7,x\n007,007,y\n007,7,z\n's-Bosch,NA,w")
    assert list(graph) == ["007", "7", "'s-Bosch", "NA"]
    assert [move.action for move in graph.moves("007")] == ["x", "y", "z"]


@pytest.mark.parametrize("row", ["u,v", "start,end", "source,target", '"0,0","0,1"'])
def test_states_may_be_named_like_columns_or_hold_commas(row, tmp_path):
    assert load(tmp_path, f"from,to\n\n{row}\n").number_of_edges() == 1


def test_other_columns_become_attributes(tmp_path):
    graph = load(tmp_path, "from,to,road\na,b,E60")
    assert graph.edges["a", "b"] == {"action": "b", "weight": 1, "road": "E60"}


def test_undirected_keeps_the_order_of_the_rows_and_doubles_nothing(tmp_path):
    graph = load(
        tmp_path, "from,to,cost\na,b,1\nc,b,2\na,d,3\nb,d,4\nd,a,3\nd,d,5", undirected=True
    )
    assert [move[1:] for move in graph.moves("b")] == [("a", "a", 1), ("c", "c", 2), ("d", "d", 4)]
    assert [move[2:] for move in graph.moves("d")] == [("b", 4), ("a", 3), ("d", 5)]


def test_gephis_undirected_rows_go_both_ways(tmp_path):
    text = "Source,Target,Type,Id,Label,Weight\na,b,Undirected,0,,2\nb,c,Directed,1,,1"
    assert list(load(tmp_path, text).edges) == [("a", "b"), ("b", "a"), ("b", "c")]
    assert len(moves(load(tmp_path, text, undirected=True))) == 4
