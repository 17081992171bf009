from ecumene.workflows.imagery.steps.mapping import patch_labels


def model(dbt, session):
    tiles = dbt.ref("int_tiles_after_load")
    return patch_labels(session, tiles)
