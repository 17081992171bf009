def model(dbt, session):
    relations = [dbt.ref("tiles_after_population"), dbt.ref("composite_maps")]
    if session.study.compare is None:
        return []
    from ecumene.compare.blocks import block_tiles
    from ecumene.compare.views import Comparison, Relations

    return block_tiles(Comparison(session, Relations(*relations)))
