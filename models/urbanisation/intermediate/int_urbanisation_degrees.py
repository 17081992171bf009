from ecumene.workflows.urbanisation.steps import on_study_grid


def model(dbt, session):
    classes = dbt.ref("int_urbanisation_tiles")
    return on_study_grid(session, classes)
