"""The inside of the solver. Only the files of `rltui.mdp` import it."""
