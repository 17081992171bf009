from ecumene.workflows.industrial.steps.fitting import classifier


def model(dbt, session):
    cells = dbt.ref("int_industrial_sampled_cells")
    return classifier(session, cells)
