"""Exercises from courses, written out afresh."""

# Berkeley's CS188: the racing car, and four episodes in a small grid.
RACING = """\
gamma = 0.5
start = "cool"
---
state  action  next        chance  reward
cool   slow    cool        1       1
cool   fast    cool        1/2     2
cool   fast    warm        1/2     2
warm   slow    cool        0.5     1
warm   slow    warm        0.5     1
warm   fast    overheated  1       -10
"""
_TO_D = "C east -1 D\nD exit 10 end\n"
FOUR_EPISODES = (
    "state action reward next\n"
    + f"B east -1 C\n{_TO_D}" * 2
    + f"E north -1 C\n{_TO_D}"
    + "E north -1 C\nC east -1 A\nA exit -10 end\n"
)
# Sutton and Barto's Example 6.4.
PREDICTOR = "state reward next\nA 0 B\nB 0 end\n" + "B 1 end\n" * 6 + "B 0 end\n"

LAID_OUT = """\
gamma = 1
layout = [["", "A", ""], ["B", "C", "D"], ["", "E", ""]]
start = ["B", "E"]
[rewards]
A = -10
D = 10
---
state action next p r
B east C 1 -1
E north C 1 -1
C east D .8 -1
C east A .1 -1
C east E .1 -1
C north A 1 -1
C west B 1 -1
"""
