"""The child process that runs Graphviz: DOT comes in on stdin, and the picture goes to a file.

It is run as a script in isolated mode, so it imports neither stategraph nor anything of the user's.
"""

import signal
import sys

_FRAMEWORK = "/System/Library/Frameworks/{0}.framework/{0}"
_FOR_THIS_PROCESS = 1  # kCTFontManagerScopeProcess


def register_fonts(folder: str) -> None:
    """Let Core Text, which sets Graphviz's text on macOS, find the DejaVu fonts in a folder."""
    # Imported here, since this script starts afresh for every picture on every system.
    from ctypes import CDLL, c_bool, c_char_p, c_long, c_uint32, c_void_p
    from pathlib import Path

    url_of = CDLL(_FRAMEWORK.format("CoreFoundation")).CFURLCreateFromFileSystemRepresentation
    url_of.argtypes = c_void_p, c_char_p, c_long, c_bool
    url_of.restype = c_void_p
    register = CDLL(_FRAMEWORK.format("CoreText")).CTFontManagerRegisterFontsForURL
    register.argtypes = c_void_p, c_uint32, c_void_p
    register.restype = c_bool
    for file in Path(folder).glob("DejaVuSans*.ttf"):
        if "Display" not in file.name:  # those hold only a few large symbols
            path = bytes(file)
            register(url_of(None, path, len(path), False), _FOR_THIS_PROCESS, None)


def main(libraries: str, kind: str, path: str, seconds: str, fonts: str) -> None:
    # Python's own handler would wait until Graphviz returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if hasattr(signal, "alarm"):  # so that this process ends even if its parent is killed
        signal.alarm(int(seconds))
    if sys.platform == "darwin":
        register_fonts(fonts)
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
