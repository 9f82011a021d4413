"""``python -m stategraph``."""

from stategraph.cli import main

if __name__ == "__main__":
    main()
