from ecumene.workflows.industrial.steps.tiles import classified_tiles


def model(dbt, session):
    forest = dbt.ref("int_industrial_forest")
    tiles = dbt.ref("int_tiles_after_imagery")
    return classified_tiles(session, forest, tiles)
