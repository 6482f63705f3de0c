"""How Java and Kotlin are read: syntax, then names and types, then flow."""

import sys

# Each pass takes some frames for a level of the tree, whose depth `lowering` limits.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 20_000))
