"""The explorer: one HTML file that holds a graph, and the script that shows it."""

from stategraph.render.explorer.page import graph_page

__all__ = ["graph_page"]
