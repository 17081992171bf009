from ecumene.workflows.industrial.steps.fitting import tested_cells


def model(dbt, session):
    forest = dbt.ref("int_industrial_forest")
    cells = dbt.ref("int_industrial_sampled_cells")
    return tested_cells(session, forest, cells)
