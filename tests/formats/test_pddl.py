import itertools
import random
import sys

import pytest
from file_cases import written
from pddl_cases import RandomTask, text

import stategraph as sg

DOMAIN = """; A courier on roads with tolls.
(define (domain Courier)
  (:requirements :typing :action-costs :negative-preconditions)
  (:types town parcel)
  (:predicates (road ?a ?b - town) (here ?a - town) (lies ?p - parcel ?a - town) (held ?p))
  (:functions (toll ?a ?b - town) (total-cost) - number)
  (:action drive
    :parameters (?a ?b - town)
    :precondition (and (here ?a) (road ?a ?b))
    :effect (and (not (here ?a)) (here ?b) (increase (total-cost) (toll ?a ?b))))
  (:action take
    :parameters (?p - parcel ?a - town)
    :precondition (and (here ?a) (lies ?p ?a) (not (held ?p)))
    :effect (and (held ?p) (not (lies ?p ?a)))))
"""
PROBLEM = """(define (problem errand) (:domain courier)
  (:objects Home mid far lost - town box urn - parcel)
  (:init (here home) (lies box far) (lies urn lost) (= (total-cost) 0)
    (road home far) (road home mid) (road mid far)
    (= (toll home far) 9) (= (toll home mid) 2) (= (toll mid far) 2.5))
  (:goal (held box))
  (:metric minimize (total-cost)))
"""


def load(folder, domain=DOMAIN, problem=PROBLEM):
    return sg.load_pddl(written(folder, "d.pddl", domain), written(folder, "p.pddl", problem))


def test_actions_read_as_in_a_plan_and_cost_what_they_add(tmp_path):
    solution = sg.search(load(tmp_path), "ucs").solution
    assert solution.actions == ["(drive home mid)", "(drive mid far)", "(take box far)"]
    assert solution.cost == 4.5


def test_without_a_metric_every_action_costs_one(tmp_path):
    problem = load(tmp_path, problem=PROBLEM.replace("(:metric minimize (total-cost))", ""))
    assert sg.search(problem, "ucs").solution.cost == 2


def test_states_hold_only_the_facts_that_can_change(tmp_path):
    problem = load(tmp_path)
    assert problem.start == {"(here home)", "(lies box far)"}
    assert (problem.show(problem.start), problem.name) == ("(here home)\n(lies box far)", "errand")


def test_a_goal_that_no_action_can_bring_about_is_unsolvable(tmp_path):
    problem = load(tmp_path, problem=PROBLEM.replace("(held box)", "(held urn)"))
    assert sg.bfs(problem).status == "unsolvable"


def test_an_object_whose_type_was_left_out_does_not_pass_for_unsolvable(tmp_path):
    with pytest.raises(sg.FormatError, match=r"box has no type.*box - parcel"):
        load(tmp_path, problem=PROBLEM.replace(" - parcel", ""))


def test_the_habits_of_old_files_are_accepted(tmp_path):
    domain = '(in-package "PDDL")\n' + DOMAIN.replace("- town", "-town")
    assert sg.search(load(tmp_path, domain), "ucs").solution.cost == 4.5


def test_four_blocks_and_an_arm_have_125_states(tmp_path):
    domain = """(define (domain arm) (:constants table)
      (:predicates (on ?x ?y) (held ?x) (block ?x))
      (:action lift :parameters (?x ?y)
        :precondition (and (on ?x ?y) (forall (?z) (not (or (held ?z) (on ?z ?x)))))
        :effect (and (held ?x) (not (on ?x ?y))))
      (:action lower :parameters (?x ?y)
        :precondition (and (held ?x) (not (= ?x ?y))
                           (imply (block ?y) (not (exists (?z) (on ?z ?y)))))
        :effect (and (on ?x ?y) (not (held ?x)))))"""
    init = " ".join(f"(block {block}) (on {block} table)" for block in "abcd")
    problem = f"(define (problem p) (:domain arm) (:objects a b c d) (:init {init}) (:goal (and)))"
    assert len(sg.explore(load(tmp_path, domain, problem))) == 125


@pytest.mark.parametrize("seed", range(80))
@pytest.mark.parametrize(("depth", "density"), [(2, 0.35), (4, 0.15)])
def test_a_random_task_has_the_graph_of_a_naive_reading(seed, depth, density, tmp_path):
    task = RandomTask(random.Random(seed), depth, density)
    naive = sg.Problem(task.initial, None, task.is_goal, successors=task.successors)
    problems = load(tmp_path, *task.files()), naive
    ours, theirs = (sg.explore(p, max_states=25, self_loops=True) for p in problems)
    fixed = set(map(text, task.initial)) - ours.start

    def outline(graph, whole):
        return [
            (whole(node), data, [(m.action, whole(m.target), m.cost) for m in graph.moves(node)])
            for node, data in graph.nodes(data=True)
        ]

    assert outline(ours, fixed.union) == outline(theirs, lambda state: set(map(text, state)))


@pytest.mark.parametrize(
    "change",
    [
        lambda file: "\ufeff" + file.replace("\n", "\r\n"),
        lambda file: file.replace("\n", "\r"),
        str.upper,
        lambda file: file.replace(" (", "(").replace(" ?", "?").replace("  ", "\t"),
        lambda file: file.replace("(:goal", "(:requirements :strips) ; (oneof é\n(:goal"),
        lambda file: file.replace("take", "assign").replace("mid", "domain"),
        lambda file: file.replace("(:action take", "(:action rest :effect ()) (:action take"),
        lambda file: file.replace(":typing", ":numeric-fluents :durative-actions"),
        lambda file: file.replace("(here home)", "(not (held box)) (here home) (not (= mid far))"),
        lambda file: file.replace("(here home)", "(and (here home) (and (not (here far))))"),
    ],
)
def test_files_as_people_write_them_give_the_same_answer(change, tmp_path):
    problem = load(tmp_path, change(DOMAIN), change(PROBLEM))
    assert sg.search(problem, "ucs").solution.cost == 4.5


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("(:action take", "(:durative-action take", "d.pddl: durative actions .* line 11"),
        ("(and (held ?p)", "(and (probabilistic 0.5 (held ?p))", "probabilistic effects"),
        ("(and (held ?p)", "(and (oneof (held ?p) (and))", "nondeterministic effects"),
        ("(and (held ?p)", "(and (decrease (toll ?a ?a) 1)", "numeric fluents .* changes toll"),
        ("(and (held ?p)", "(and (assign (total-cost) 1)", "numeric fluents"),
        ("(not (held ?p))", "(> (toll ?a ?a) 1)", "numeric fluents .* the action take"),
        ("(not (held ?p))", "(= (toll ?a ?a) 1)", "numeric fluents"),
        ("(toll ?a ?b))))", "(* 2 (toll ?a ?b)))))", "arithmetic expressions"),
        ("- number", "- town", "object fluents"),
        ("(:goal (held box))", "(:goal (preference g (held box)))", "p.pddl: preferences"),
        ("(:goal", "(:constraints (always (here home))) (:goal", "trajectory constraints"),
        ("(here home)", "(at 10 (here home))", "timed initial literals"),
        ("minimize", "maximize", "metrics other than"),
        ("minimize (total-cost)", "minimize (+ (total-cost) 1)", "metrics other than"),
        ("minimize (total-cost)", "minimize total-time", "metrics other than"),
    ],
)
def test_what_is_unsupported_is_refused_by_name(old, new, cause, tmp_path):
    with pytest.raises(sg.FormatError, match=cause) as caught:
        load(tmp_path, DOMAIN.replace(old, new), PROBLEM.replace(old, new))
    assert "not supported" in str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("(here ?b)", "(hear ?b)", "d.pddl: the predicate hear in the action drive .* 'here'"),
        ("(here ?b)", "(here ?c)", r"the variable \?c in the action drive is not declared"),
        ("(here ?b)", "(here ?a ?b)", "should have 1 argument"),
        ("(held box)", "(held bax)", "p.pddl: the object bax in :goal .* 'box'"),
        ("lost - town", "lost - twon", "the type twon in :objects .* 'town'"),
        ("(?a ?b - town)", "(?a ?a - town)", "two parameters in the action drive"),
        ("(:domain courier)", "(:domain other)", "for the domain other, not courier"),
        ("(= (toll home far) 9)", "", r"\(drive home far\) costs \(toll home far\), which has no"),
        ("far) 9)", "far) -9)", r"the cost of \(drive home far\) is -9"),
        ("far) 9)", "far) 9,5)", "line 5: '9,5' is no name, number or keyword"),
        ("far) 9)", "far) 9) (= (toll home far) 8)", "two values"),
        ("(here home)", "(not (here home)) (here home)", r"\(here home\) is both true and false"),
        ("(here home)", "(not (= far far))", r"\(= far far\) is both true and false"),
        ("(here home)", "(not (hear far))", "the predicate hear in :init .* 'here'"),
        ("(here home)", "(not (here far) (here mid))", "line 3: 'not' in :init takes one fact"),
        ("(here home)", "(not (and (here far)))", "line 3: 'not' in :init takes one fact"),
        ("(toll ?a ?b))))", "(toll ?a ?b)))))", "line 11: .* follows the end of the domain"),
        (":effect (and (held", ":efect (and (held", "line 14: ':efect' is no name"),
        ("(and (here ?a) (road", "(here ?a) (and (road", r"line 9: unexpected '\('"),
        ("(:action take", "(:derived (held ?p) (here ?p)) (:action take", "sets held"),
        (
            "(held ?p))\n  (:f",
            "(held ?p) (odd)) (:derived (odd) (not (odd))) (:f",
            "its own negation",
        ),
        ("(held box)", "(not " * 200 + "(held box)" + ")" * 200, "nested more than 100 levels"),
    ],
)
def test_a_slip_is_named(old, new, cause, tmp_path):
    with pytest.raises(sg.FormatError, match=cause):
        load(tmp_path, DOMAIN.replace(old, new), PROBLEM.replace(old, new))


def test_swapped_empty_and_cut_off_files_are_named(tmp_path):
    with pytest.raises(sg.FormatError, match=r"d\.pddl: it is a problem, where the domain"):
        load(tmp_path, PROBLEM, DOMAIN)
    with pytest.raises(sg.FormatError, match=r"p\.pddl: the file is empty"):
        load(tmp_path, problem="")
    with pytest.raises(sg.FormatError, match=r"d\.pddl: it is cut off"):
        load(tmp_path, DOMAIN[:-20])


def test_a_word_too_few_or_a_bracket_misplaced_never_crashes(tmp_path):
    rng, refused = random.Random(0), 0
    for _ in range(300):
        files = [
            file.replace("(", " ( ").replace(")", " ) ").split(" ") for file in (DOMAIN, PROBLEM)
        ]
        words = rng.choice(files)
        word = words.pop(rng.choice([at for at, word in enumerate(words) if word.strip()]))
        if word in "()":
            words.insert(rng.randrange(len(words)), word)
        try:
            sg.explore(load(tmp_path, *map(" ".join, files)))
        except sg.FormatError:
            refused += 1
    assert refused > 200


def test_a_task_too_large_to_ground_is_refused_at_once(tmp_path):
    domain = """(define (domain wide) (:predicates (is ?x) (done))
      (:action all :parameters (?a ?b ?c ?d ?e ?f)
        :precondition (and (is ?a) (is ?b) (is ?c) (is ?d) (is ?e)) :effect (done)))"""
    objects = [f"o{n}" for n in range(100)]
    init = text([":init", *(("is", name) for name in objects)])
    problem = (
        f"(define (problem p) (:domain wide) {text([':objects', *objects])} {init} (:goal ()))"
    )
    with pytest.raises(sg.LimitError, match="all has more than 4,000,000 combinations"):
        load(tmp_path, domain, problem)


def board(side, condition, effect="(and (not (on ?x ?y)) (on ?u ?v))", parameters="?x ?y ?u ?v"):
    """A piece that steps right or up, on a square board."""
    domain = f"""(define (domain board) (:types line way) (:constants right up - way)
      (:predicates (on ?x ?y) (square ?x ?y) (next ?a ?b) (near ?x ?y ?u ?v))
      (:derived (near ?x ?y ?u ?v - line) (and (on ?x ?y) {STEP}))
      (:action step :parameters ({parameters} - line)
        :precondition (and (on ?x ?y) {condition}) :effect {effect}))"""
    lines = [f"l{n}" for n in range(side)]
    facts = [("square", x, y) for x in lines for y in lines]
    facts += [("next", *pair) for pair in itertools.pairwise(lines)]
    problem = f"""(define (problem p) (:domain board) (:objects {" ".join(lines)} - line)
      {text([":init", "(on l0 l0)", *facts])} (:goal (on l1 l2)))"""
    return domain, problem


RIGHT, UP = "(and (= ?y ?v) (next ?x ?u))", "(and (= ?x ?u) (next ?y ?v))"
STEP = f"(or {RIGHT} {UP})"
TIES = {
    "or": [f"(square ?u ?v) {STEP}"],
    "imply": [f"(imply (not {RIGHT}) {UP})"],
    "not and": [f"(not (and (not {RIGHT}) (not {UP})))"],
    "exists": [
        """(exists (?a ?b - line) (and (next ?a ?b)
             (or (and (= ?a ?x) (= ?b ?u) (= ?y ?v)) (and (= ?a ?y) (= ?b ?v) (= ?x ?u)))))"""
    ],
    "cases": [f"(exists (?w - way) (and (imply (= ?w up) {UP}) (imply (= ?w right) {RIGHT})))"],
    "two ors": [
        """(or (= ?x ?u) (next ?x ?u)) (or (= ?y ?v) (next ?y ?v))
           (or (= ?x ?u) (= ?y ?v)) (not (and (= ?x ?u) (= ?y ?v)))"""
    ],
    "derived": ["(near ?x ?y ?u ?v)"],
    "effect": [
        STEP,
        """(and (not (on ?x ?y))
                (forall (?a ?b - line) (when (and (= ?a ?u) (= ?b ?v)) (on ?a ?b))))""",
    ],
    "forall": [
        f"{STEP} (forall (?a ?b - line) (imply (and (next ?u ?a) (next ?v ?b)) (square ?a ?b)))"
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize("tie", TIES)
def test_parameters_that_a_condition_ties_are_not_tried_in_every_combination(
    tie, tmp_path, monkeypatch
):
    monkeypatch.setattr("stategraph.formats.pddl.matching.MOST_CANDIDATES", 1000)  # of 12**4
    graph = sg.explore(load(tmp_path, *board(12, *TIES[tie])), engine="python")
    assert (len(graph), graph.number_of_edges(), len(sg.analyze(graph).solution)) == (144, 264, 3)


def test_too_many_ground_actions_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("stategraph.formats.pddl.matching.MOST_INSTANCES", 200)
    with pytest.raises(sg.LimitError, match="more than 200 ground instances"):
        load(tmp_path, *board(12, STEP))


def test_the_missing_parser_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "plado", None)
    with pytest.raises(sg.FormatError, match="pip install plado"):
        load(tmp_path)
