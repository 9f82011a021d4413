"""Builds the manual into a site: ``sphinx-build -W docs build/site``. It needs no network."""

import networkx as nx
from sphinx.addnodes import pending_xref

import stategraph

project = "stategraph"
release = stategraph.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]
templates_path = ["_templates"]

# A link to a heading is written as a code host expects it.
myst_heading_anchors = 3

# In a docstring, `name` is a link if that name has a page, and otherwise code.
default_role = "py:obj"
autodoc_member_order = "bysource"
# Written out in full, the types bury the descriptions, which say the same in words.
autodoc_typehints = "none"
napoleon_attr_annotations = False
# Otherwise a method that overrides one of networkx's would show networkx's docstring.
autodoc_inherit_docstrings = False

napoleon_google_docstring = False
napoleon_use_rtype = False
# These two keep an entry with several names, such as "start, goal", in one piece.
napoleon_use_param = False
napoleon_custom_sections = [("Attributes", "params_style")]

html_theme = "furo"
html_title = f"stategraph {release}"
html_copy_source = False
html_show_copyright = False


def hide_internal_signature(app, what, name, thing, options, signature, returns):
    """Users do not call a constructor with private arguments, and the graphs' is networkx's."""
    if what == "class" and signature:
        private = "(_" in signature or ", _" in signature
        if private or issubclass(thing, nx.Graph):
            return "", None
    return None


def skip_machinery(app, what, name, thing, skip, options):
    """Leave out a hook of networkx's, and the filler that documents a named tuple's fields."""
    filler = (getattr(thing, "__doc__", None) or "").startswith("Alias for field number")
    return True if filler or name == "graph_attr_dict_factory" else None


def link_to_benchmarks(app, doctree):
    """Pages link to the benchmarks' README, which the site includes as a page of its own."""
    for link in doctree.findall(pending_xref):
        if "examples/benchmarks/README" in link["reftarget"]:
            link.attributes.update(refdomain="doc", reftarget="benchmarks", reftargetid=None)


def setup(app):
    app.connect("doctree-read", link_to_benchmarks)
    app.connect("autodoc-process-signature", hide_internal_signature)
    app.connect("autodoc-skip-member", skip_machinery)
