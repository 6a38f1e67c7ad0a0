"""The marks and words on screen, under the names that students know them by."""

from typing import NamedTuple


class Term(NamedTuple):
    name: str
    meaning: str
    words: str = ""  # More words to find it by.


# fmt: off
MARKS = (
    Term("●", "The agent.", "dot player robot"),
    Term("━━ ── path", "The way it has just come. The line fades with age.", "trail trajectory"),
    Term("╍╍ slip", "A move that went another way than the one it chose.", "noise stochastic"),
    Term("× bump", "A move into a wall or the edge, or off a cliff."),
    Term("↑ → ↓ ←", "The action that seems best so far. Those that lead from the start to a goal "
         "stand out, as the best way. ↺ marks a loop.", "arrow policy greedy green route"),
    Term("highlights", "The number that has just changed, and the next cell's number that it drew "
         "on. The panel beside the grid marks them alike.", "white pink backup"),
    Term("end, pays", "A cell that ends the episode, and its reward. The number inside the frame "
         "is its value.", "terminal goal pit hole exit"),
    Term("↺ ■", "In a diagram, an outcome that stays in the same state, or that just ends. Each "
         "arrow has its action, its chance unless that is 100%, and its reward unless that is 0.",
         "table loop self transition"),
    Term("·", "Nothing has been learned here yet.", "empty blank"),
    Term("░░", "A wall.", "obstacle blocked"),
    Term("⇡1", "Wind: it pushes the agent so many cells as it leaves that column."),
    Term("◆ ◇", "A strong or a faint eligibility trace, or a cell that was just replayed."),
    Term("✗", "In the error view, a best action so far that is not truly best.", "wrong"),
    Term("┊", "In a plot, a step at which the world or the options changed."),
    Term("colour", "Blue is a value above zero, and orange one below.", "color heat map scale"),
)
TERMS = (
    Term("reward R", "What one step pays.", "living cost penalty"),
    Term("return G", "The rewards of an episode, added up.", "total score utility"),
    Term("value V, Q", "The return to expect from a cell (V), or from an action in a cell (Q).",
         "utility q-value q-table"),
    Term("episode", "The steps from a start to an end.", "trial"),
    Term("policy π", "A rule for choosing actions. The greedy one takes the highest Q.", "pi"),
    Term("discount γ", "How much a reward counts for each step that it lies ahead.", "gamma"),
    Term("explores ε", "The chance of a random action. At 100% the agent always wanders, and "
         "Q-learning still finds the best policy: p plays it.",
         "epsilon exploration random wander"),
    Term("step size α", "How far an update moves a value towards its target. It goes by n, the "
         "number of updates that this one value has had.", "alpha learning rate schedule"),
    Term("target", "A new guess at a value, from one step: its reward, plus γ times the value of "
         "where it led.", "sample bootstrap"),
    Term("TD error", "The target less the old value.", "delta temporal difference"),
    Term("Σα, Σα²", "If the first runs off and the second levels, the values converge. That is "
         "sufficient, but not necessary.", "robbins monro convergence conditions sum"),
    Term("exact answer", "What the agent converges to: V* and Q* for the best policy, V^π for a "
         "given one, Q^ε for the best that explores.", "optimal true solution"),
    Term("distance", "The root mean square of the differences from the exact answer.", "rms error"),
    Term("in-state", "A step pays the reward of the cell it leaves. An end takes one more step.",
         "paid convention"),
    Term("on-entry", "A step pays the reward of the cell it lands on. An end is worth 0.",
         "paid convention"),
)
# fmt: on
