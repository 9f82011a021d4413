import random
from itertools import pairwise

import networkx as nx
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
        "```csv\nfrom,to,cost\nSé,A,1.5\nSé,B,1200\nA,B,2\n```\n",
        "Sé, A, 1.5\nSé, B, 1200\nA, B, 2\n",
        "Sé;A;1,5\nSé;B;1200\nA;B;2\n",
        "Sé A 1,5\nSé B 1200,0\nA B 2,0\n",
        "district,from_stop,to_stop,cost\nnorth,Sé,A,1.5\nnorth,Sé,B,1200\nsouth,A,B,2\n",
        "one,road,other,cost\nSé,E60,A,1.5\nSé,E81,B,1200\nA,E60,B,2\n",
        "Source,Target,Weight,cost\nSé,A,1,1.5\nSé,B,1,1200\nA,B,1,2\n",
        "Roads\n\n,Sé,A,1.5\n,Sé,B,1200\n,A,B,2\n",
        "% weighted\n# it's small\nSé A 1.5  # short\nSé B 1200\nA B 2\nEND OF INPUT",
        "Sé\t\tA\t1.5\nSé\tB\t1200\nA B 2\n",
        "3 3\nSé A 1.5\nSé B 1200\nA B 2\n",
        "Sé -> A 1.5\nSé -> B 1200\nA -> B 2\n",
        "Sé,1.5,A\nSé,1200,B\nA,2,B\n",
        "0,Sé,A,1.5\n1,Sé,B,1200\n2,A,B,2\n",
        "0,1,2\nSé,A,1.5\nSé,B,1200\nA,B,2\n",
        ",0,1,2\n0,Sé,A,1.5\n1,Sé,B,1200\n2,A,B,2\n",
        "Дороги, неделя 3\nоткуда,куда,вес\nSé,A,1.5\nSé,B,1200\nA,B,2\n",
        "A,B,weight\nSé,A,1.5\nSé,B,1200\nA,B,2\n",
        "x,y,z\nSé,A,1.5\nSé,B,1200\nA,B,2\n",
        "destination,depuis,prix\nA,Sé,1.5\nB,Sé,1200\nB,A,2\n",
        "peso,destino,origem,ano\n1.5,A,Sé,1999\n1200,B,Sé,2001\n2,B,A,2010\n",
        "origen,destino,tiempo\nSé,A,1.5\nSé,B,1200\nA,B,2\n",
        "Nach;Von;Dauer\nA;Sé;1,5\nB;Sé;1200\nB;A;2\n",
        "Node Node Weight\nSé A 1.5\nSé B 1200\nA B 2\n",
        "v,w,cost\nSé,A,1.5\nSé,B,1200\nA,B,2\n",
        "n_to,n_from,time_min\nA,Sé,1.5\nB,Sé,1200\nB,A,2\n",
        "# to from cost\n\nA Sé 1.5\nB Sé 1200\nB A 2\n",
        "#,from,to,label\n1,Sé,A,1.5\n2,Sé,B,1200\n3,A,B,2\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_graph(text, tmp_path):
    assert moves(load(tmp_path, text)) == CLEAN


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ann,bob\ncy,di\ndi,ed", "line 1: 'ann, bob' could be a header or an edge"),
        ("Node 1,Node 2\nNode 3,Node 4", "line 1: .* could be a header or an edge"),
        ("a,b,far\nb,c,2", "line 1: the cost 'far' is not a number"),
        ("x,y,n/a\nb,c,2", "line 1: .* could be a header or an edge"),
        ("Paris,Rome\nA,B\nB,C", "line 1: .* could be a header or an edge"),
        ("Inn,Ford,far\nMill,Pond,near\nPond,Barn,near", "line 1: .* a header or an edge"),
        ("R2,R10\nX,Y", "line 1: .* could be a header or an edge"),
        ("Room3,Room1\nHall,Yard", "line 1: .* could be a header or an edge"),
        ("1,Maths,2\n2,Art,5", "line 1: no two columns"),
        ("Inn,Ford,five\nMill,Pond,1\nPond,Barn,2", "line 1: .* could be a header or an edge"),
        ("# places\nInn,4,7\nMill,5,2\n# ways\nInn,Mill,3\nMill,Inn,3", "line 2: no two columns"),
        ("1,4.5,7.5\n2,5.5,2.5\n1,2,3\n2,1,3", "line 1: no two columns"),
        ("from,to,km\na,b,NaN", "NaN under 'km', and no number"),
        ("from,to,distance_km,time_min\na,b,1,2", "both 'distance_km' and 'time_min'"),
        ("from,to,km\na,b c,1\nb,d,2\nc,d,2", "line 2: the target 'b c' looks like a list"),
        ("a,b\nb,c,2\nc,d,3", "line 2 has 3 cells, and line 1 has 2"),
        ("a,b\nfrom,to\nb,c", "line 1 names states, but is not a row of the table"),
        ("a b 1\nb,c,2\nc,a,3", "line 1 names states, but is not a row of the table"),
        ("4 3\n0 1\n1 2\n2 3", "line 1: .* could be the numbers of nodes and edges or an edge"),
        ("a,b,3,4\nb,c,4,5", "line 1: more than one column could hold the costs.*weight=3"),
        ("a <- b\nb <- c", "line 1: the column with '<-' has no clear role.*columns="),
        ("Mill,_North Pond,_North 4\nInn,_North Barn,_South 3", "line 1: .* a header or an edge"),
        ("Mill,_N Pond,_N 4\nMill,_N Barn,_S 3", "line 1: no two columns.*columns="),
        ("from,src,to\na,b,c", "both 'from' and 'src' could be the source.*columns="),
        ("Arad,366\nSibiu,253", "line 1: no two columns look like the ends"),
        ("id,x,y\n1,10,20\n2,20,35", "line 1: no two columns look like the ends"),
        ("q0,0,q1\nq1,1,q0", "0 and 1, could be costs or actions"),
        ("a,b,1\n#a,c,2\nb,c,1", "line 2: '#a' differs from 'a'"),
        ("from,to\n", "no rows under the header"),
        ("Title\n\nfrom,to,cost\na,b,1\nb,,2", "line 5: the target is missing"),
        ("from,to,cost\na,b,1\nb,c", "line 3: the cost is missing"),
        ("from,to,cost\na,b,1\nb,c,far", "line 3: the cost 'far' is not a number"),
        ("from,to,time\na,b,2019\nb,c,", "line 3: the cost is missing.*weight=False"),
        ("from,to,cost\na,b,inf", "line 2: the cost is inf"),
        ("from,to,cost\na,b,1,5", "line 2 has more cells than the header"),
        ("from;to;cost\na;b;1.234", "line 2: the cost 1.234 could be 1.234 or 1234"),
        ('from,to,cost\na,b,"1,234"', "line 2: the cost 1,234 could be 1.234 or 1234"),
        ("from;to;cost\na;b;1,5\nb;c;2.5", "line 3: the cost 2.5 has another decimal mark"),
        ('from,to\na,"b\nb,c', "line 2: a quoted cell"),
        ("from,to,time,distance\na,b,1,2", "both 'time' and 'distance' could be the cost"),
        ("from,to,toll\na,b,3", "numbers under 'toll'"),
        ("from,to\nArad,Sibiu\nsibiu,Iasi", "line 3: 'sibiu' differs from 'Sibiu' on line 2"),
        ("from,to,fare\na,b,$3\nb,c,n/a", "numbers under 'fare'"),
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


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("s,u\nu,v\nv,t", "s-u u-v v-t"),
        ("start,a\nstart,end\na,end", "start-a start-end a-end"),
        ("u,v,3\nv,t,4", "u-v v-t"),
        ("u,v,w\nu,v,3\nv,t,4", "u-v v-t"),
        ("source,target\nsource,a\na,target", "source-a a-target"),
        ("0,1,2\n1,2,5\n2,3,9", "0-1 1-2 2-3"),
        ("1,2,1\n2,G,2", "1-2 2-G"),
        (",source,target\n0,0,1\n1,0,2\n2,1,0", "0-1 0-2 1-0"),
        ("Leeds,York,40\nYork,New York,5400", "Leeds-York York-New York"),
        ("S,A,1\nA,5th Ave,2\nA,0,3", "S-A A-5th Ave A-0"),
        ("x,y,z\na,b,3\nb,c,4", "a-b b-c"),
        ("S,A\nS,B", "S-A S-B"),
        ("u,v\nv,t", "u-v v-t"),
        ("Mill,Pond", "Mill-Pond"),
        ("X,Y,far\nA,B,1\nB,C,2", "A-B B-C"),
        ("откуда,куда\n1,2\n2,3", "1-2 2-3"),
        ("line,to_stop,from_stop\nred,B,A\nred,C,B", "A-B B-C"),
        ("Room 1,Room 2\nRoom 2,Room 3", "Room 1-Room 2 Room 2-Room 3"),
        ("0,0 0,1 4\n0,1 1,1 3", "0,0-0,1 0,1-1,1"),
        ("# start end\nstart a\na end", "start-a a-end"),
        ("node1,node2,action\nnode2,node3,go", "node2-node3"),
        ("x,action,y\nC,go,A\nG,go,A", "C-A G-A"),
        (",0,1\n0,7,8\n1,8,9\n2,9,7", "7-8 8-9 9-7"),
    ],
)
def test_no_edge_is_taken_for_a_header_and_no_header_for_an_edge(text, edges, tmp_path):
    assert " ".join(map("-".join, load(tmp_path, text).edges)) == edges


def test_connected_edges_are_read_right_under_any_header_or_none(tmp_path):
    rng, refused = random.Random(0), 0
    styles = [
        "0 1 2 3 4",
        "s u v w t",
        "start end next a b",
        "node1 node2 node3 q0 q1",
        "S 1 2 3 G",
    ]
    for _ in range(300):
        walk = rng.choices(rng.choice(styles).split(), k=rng.randint(3, 9))
        width, mark = rng.choice([2, 3]), rng.choice([",", ", ", ";", "\t", " ", "|"])
        rows = [(*ends, rng.randint(1, 9) if width == 3 else 1) for ends in pairwise(walk)]
        header = rng.choice([[], [], [("from", "to", "km")], [("Spot1", "Spot2", "Maut")]])
        text = "\n".join(mark.join(map(str, row[:width])) for row in header + rows)
        try:
            found = [(s, t, cost) for s, _, t, cost in moves(load(tmp_path, text))]
        except sg.FormatError:
            refused += not header or header[0][0] == "from"
            graph = load(tmp_path, text, header=bool(header), columns=(0, 1))
            found = [(s, t, cost) for s, _, t, cost in moves(graph)]
        assert sorted(found) == sorted(rows), text
    assert refused < 8


@pytest.mark.parametrize("rows", ["q0,go,q1\nq1,back,q0", "q0 q1 go\nq1 q0 back"])
def test_without_a_header_a_column_of_words_holds_the_actions(rows, tmp_path):
    assert moves(load(tmp_path, rows)) == [("q0", "go", "q1", 1), ("q1", "back", "q0", 1)]


@pytest.mark.parametrize(("data", "cost"), [({}, 1), ({"weight": 2.5}, 2.5)])
def test_the_edge_list_of_networkx_is_read(data, cost, tmp_path):
    nx.write_edgelist(nx.DiGraph([(1, 2, data), (2, 3, data)]), tmp_path / "a.txt")
    assert list(sg.load(tmp_path / "a.txt").edges(data="weight")) == [
        ("1", "2", cost),
        ("2", "3", cost),
    ]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (",u,v,w\nu,0,1,4\nv,1,0,2\nw,4,2,0", "adjacency matrix"),
        ("A B C\nA 0 1 0\nB 1 0 1\nC 0 1 0", "adjacency matrix"),
        ("A,B,C\n0,1,0\n1,0,1\n0,1,0", "adjacency matrix"),
        ("3\n0 4 2\n4 0 7\n2 7 0", "adjacency matrix"),
        (",10,7\n10,,11\n7,11,", "adjacency matrix"),
        ("A,B,C\nB,C\nC,A,B,D", "list of neighbours"),
        ("A B C\nB C D", "list of neighbours"),
        ("A: B C\nB: C D", "list of neighbours"),
        ("A,B,4,C,5\nB,C,1,D,2", "list of neighbours"),
        ("node,neighbour\nA,B C\nB,G", "list of neighbours"),
        ("node,neighbour\nA,['B']\nB,['G']", "list of neighbours"),
        ("node,neighbour\nA,B:3|C:4\nB,G:1", "list of neighbours"),
    ],
)
def test_a_matrix_or_a_list_of_neighbours_is_refused_by_name(text, kind, tmp_path):
    with pytest.raises(sg.FormatError, match=f"{kind}.*give each edge a row of its own"):
        load(tmp_path, text)


def test_a_lone_state_is_not_saved_as_a_line_that_is_passed_over(tmp_path):
    names = ["a", "END OF INPUT", "```", "::::::", "------"]
    sg.save(nx.empty_graph(names), tmp_path / "a.csv")
    assert list(sg.load(tmp_path / "a.csv")) == names


def test_commas_within_spaced_names_split_nothing(tmp_path):
    text = "Mill,_N Pond,_N 4\nPond,_N Barn,_S 3\nMill,_N Barn,_S 9"
    assert sorted(load(tmp_path, text).edges(data="weight")) == [
        ("Mill,_N", "Barn,_S", 9),
        ("Mill,_N", "Pond,_N", 4),
        ("Pond,_N", "Barn,_S", 3),
    ]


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


@pytest.mark.parametrize(
    "text", ["state,a,b\nq0,q1,q0\nq1,q1,q0", ",u,v,x\nu,0,1,4\nv,1,0,2\nx,4,2,0"]
)
def test_a_table_of_another_kind_is_refused_though_its_header_is_declared(text, tmp_path):
    with pytest.raises(sg.FormatError, match=r"looks like .*row of its own.*columns="):
        load(tmp_path, text, header=True)


@pytest.mark.parametrize(
    "first", ["Spot1,Spot2", "Town,Neighbour", "worker,boss", "Paris,Rome", "Node 1,Node 2"]
)
def test_unknown_words_above_names_are_a_header_or_an_edge_as_the_user_says(first, tmp_path):
    text = f"{first}\nNode 3,B\nB,C"
    with pytest.raises(sg.FormatError, match=r"header=False.*header=True") as caught:
        load(tmp_path, text)
    assert [part.command for part in caught.value.parts[2::2]] == ["--no-header", "--header"]
    edges = [("Node 3", "B"), ("B", "C")]
    assert list(load(tmp_path, text, header=True).edges) == edges
    assert list(load(tmp_path, text, header=False).edges) == [tuple(first.split(",")), *edges]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Title\nb;Maut;a\nA;1,5;Sé\nB;1200;Sé\nB;2;A", {"columns": ("a", "b")}),
        ("to,from,cost\nSé,A,1.5\nSé,B,1200\nA,B,2", {"columns": ["to", "from"]}),
        ("from,to,km,time\nSé,A,1.5,9\nSé,B,1200,9\nA,B,2,9", {"weight": "km"}),
        ("from,to,cost,toll\nSé,A,9,1.5\nSé,B,9,1200\nA,B,9,2", {"weight": "toll"}),
        ("from,to,toll\nSé,A,1.5\nSé,B,1200\nA,B,2", {"weight": 2}),
        ("Sé A 7 1.5\nSé B 8 1200\nA B 9 2", {"weight": 3}),
        ("1.5 A Sé\n1200 B Sé\n2 B A", {"weight": 0, "columns": (2, 1)}),
        ("# to from cost\nSé A 1.5\nSé B 1200\nA B 2", {"header": False}),
        ("1,2,3\nSé,A,1.5\nSé,B,1200\nA,B,2", {"header": True}),
        ("Sé,1.5,A\nSé,1200,B\nA,2,B", {"weight": 1}),
        ("Sé <- A 1.5\nSé <- B 1200\nA <- B 2", {"columns": (0, 2)}),
    ],
)
def test_options_say_what_a_file_does_not(text, options, tmp_path):
    assert moves(load(tmp_path, text, **options)) == CLEAN
    problem = sg.load_problem(tmp_path / "roads.csv", start="Sé", goal="B", **options)
    assert sg.search(problem, "ucs").solution.cost == 3.5


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("4 3\n0 1\n1 2\n2 3", {"header": True}, "0>1 1>2 2>3"),
        ("4 3\n0 1\n1 2\n2 3", {"header": False}, "4>3 0>1 1>2 2>3"),
        ("from,to\nto,a", {"header": False}, "from>to to>a"),
        ("0 1 1\n1 0 1\n1 1 0", {"columns": (0, 1), "weight": False}, "0>1 1>0 1>1"),
        ("from,to,km\na,b,5", {"weight": False}, "a>b"),
        ("a b 5 6\nb c 7 8", {"weight": False}, "a>b b>c"),
        ("q0,0,q1\nq1,1,q0", {"weight": False}, "q0>0 q1>1"),
    ],
)
def test_options_settle_what_was_refused(text, options, expected, tmp_path):
    found = moves(load(tmp_path, text, **options))
    assert " ".join(f"{source}>{action}" for source, action, _, _ in found) == expected
    assert {cost for *_, cost in found} == {1}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": ("from", "till")}, "names 'till', which is not one column.*'from', 'to'"),
        ({"columns": (0, 3)}, "names 3, which is not one column"),
        ({"columns": (0, "from")}, "two different columns"),
        ({"columns": "to"}, "the source's column and the target's"),
        ({"columns": (0, -1)}, "names -1"),
        ({"weight": "toll"}, "names 'toll'"),
        ({"weight": "to"}, "holds the ends"),
        ({"weight": True}, "weight names True"),
        ({"header": 0}, "header must be True, False or None"),
        ({"header": False, "weight": "km"}, "names 'km'.*numbered from 0 to 2"),
    ],
)
def test_an_option_that_does_not_fit_the_table_is_a_bad_option(options, cause, tmp_path):
    with pytest.raises(sg.ModelError, match=cause) as caught:
        load(tmp_path, "from,to,km\na,b,5", **options)
    assert isinstance(caught.value, ValueError)
