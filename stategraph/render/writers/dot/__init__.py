"""DOT through pydot, and from that SVG, PNG and PDF through Graphviz."""
