def model(dbt, session):
    relations = [
        dbt.ref("tiles_after_population"),
        dbt.ref("composite_maps"),
        dbt.ref("compare_blocks"),
    ]
    if not (session.study.compare and session.study.compare.reference):
        return []
    from ecumene.compare.steps import withheld
    from ecumene.compare.views import Comparison, Relations

    return withheld(Comparison(session, Relations(*relations)))
