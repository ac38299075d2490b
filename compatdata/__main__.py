import sys

from compatdata.tools.cli import main

if __name__ == "__main__":
    sys.exit(main())
