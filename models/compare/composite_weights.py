def model(dbt, session):
    relations = [dbt.ref("tiles_after_population")]
    if not (session.study.compare and session.study.compare.composite):
        return []
    from ecumene.compare.overlay import composite
    from ecumene.compare.views import Comparison, Relations

    return composite(Comparison(session, Relations(*relations)))
