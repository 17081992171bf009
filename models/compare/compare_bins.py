def model(dbt, session):
    relations = [
        dbt.ref("tiles_after_population"),
        dbt.ref("composite_maps"),
        dbt.ref("compare_blocks"),
    ]
    if session.study.compare is None:
        return []
    from ecumene.compare.steps import histograms
    from ecumene.compare.views import Comparison, Relations

    return histograms(Comparison(session, Relations(*relations)))
