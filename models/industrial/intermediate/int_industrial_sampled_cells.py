from ecumene.workflows.industrial.steps.tiles import sampled_cells


def model(dbt, session):
    tiles = dbt.ref("int_tiles_after_imagery")
    return sampled_cells(session, tiles)
