"""The child process that runs Graphviz: DOT comes in on stdin, and the picture goes to a file.

It is run as a script in isolated mode, so it imports neither stategraph nor anything of the user's.
"""

import signal
import sys


def main(libraries: str, kind: str, path: str, seconds: str) -> None:
    # Python's own handler would wait until Graphviz returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if hasattr(signal, "alarm"):  # so that this process ends even if its parent is killed
        signal.alarm(int(seconds))
    sys.path.append(libraries)
    from pygraphviz import AGraph

    graph = AGraph(string=sys.stdin.buffer.read().decode())
    if kind == "png":
        inches = float((graph.graph_attr.get("size") or "40").split(",")[0].rstrip("!"))
        dpi = 300 if inches <= 20 else 144  # a picture with a printed size gets a printer's dots
        for name, value in {"dpi": str(dpi), "size": "40,40"}.items():
            graph.graph_attr[name] = graph.graph_attr.get(name) or value
    graph.draw(path, format=kind, prog=graph.graph_attr.get("layout") or "dot")


if __name__ == "__main__":
    main(*sys.argv[1:])
