"""Classic puzzles. Each is a function that returns a `Problem`, and an example of writing one."""

from stategraph.puzzles.blocks import blocks
from stategraph.puzzles.bridge import bridge
from stategraph.puzzles.farmer import farmer
from stategraph.puzzles.grid_world import grid_world
from stategraph.puzzles.hanoi import hanoi
from stategraph.puzzles.jugs import jugs
from stategraph.puzzles.kalah import kalah
from stategraph.puzzles.klotski import klotski
from stategraph.puzzles.lights_out import lights_out
from stategraph.puzzles.missionaries import missionaries
from stategraph.puzzles.pegs import pegs
from stategraph.puzzles.pig import pig
from stategraph.puzzles.pocket_cube import pocket_cube
from stategraph.puzzles.romania import romania
from stategraph.puzzles.rush_hour import rush_hour
from stategraph.puzzles.sliding import sliding
from stategraph.puzzles.sokoban import sokoban
from stategraph.puzzles.tic_tac_toe import tic_tac_toe

__all__ = [
    "blocks",
    "bridge",
    "farmer",
    "grid_world",
    "hanoi",
    "jugs",
    "kalah",
    "klotski",
    "lights_out",
    "missionaries",
    "pegs",
    "pig",
    "pocket_cube",
    "romania",
    "rush_hour",
    "sliding",
    "sokoban",
    "tic_tac_toe",
]
