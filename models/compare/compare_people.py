def model(dbt, session):
    relations = [dbt.ref("tiles_after_population"), dbt.ref("composite_maps")]
    if not (session.study.compare and session.study.compare.risk):
        return []
    from ecumene.compare.overlay import counted_people
    from ecumene.compare.views import Comparison, Relations

    return counted_people(Comparison(session, Relations(*relations)))
