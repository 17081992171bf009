from ecumene.workflows.zonal.steps import cell_areas


def model(dbt, session):
    return cell_areas(session, dbt.ref("stg_cell_areas"), dbt.ref("zonal_tiles"))
