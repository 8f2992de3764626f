#!/usr/bin/env python3
from searchsite.cli import main

if __name__ == "__main__":
    main()
