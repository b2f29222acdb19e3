"""`python -m xylokey`, for where the command is not on the PATH."""

from xylokey.cli import main

raise SystemExit(main())
