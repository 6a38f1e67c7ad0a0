from tests.support.worlds import written_out


def meaning(world):
    """What a world does, apart from how it was written."""
    mdps = [world.build_mdp(index) for index in range(len(world.maps))]
    arrays = [[array.tolist() for array in (*written_out(mdp), mdp.starts)] for mdp in mdps]
    return world.shape, world.settings.gamma, world.settings.change_at, arrays
