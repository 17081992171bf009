"""The whole Bolzano study with default settings: three networks and the forest."""

import yaml

from benchmarks.kit import STUDIES, Bench, show
from ecumene.outputs.results import Results
from ecumene.study.workflows.imagery import BASELINE


def measure(bench: Bench) -> None:
    source, folder = STUDIES / "bolzano", bench.folder / "bolzano"
    if not source.is_dir():
        print("  skipped: the study is not in ../shared/studies/bolzano")
        return
    folder.mkdir()
    for file in source.iterdir():
        (folder / file.name).symlink_to(file)
    settings = yaml.safe_load((source / "study.yml").read_text()) | {"name": "bench_bolzano"}
    study = folder / "bench_bolzano.yml"
    study.write_text(yaml.safe_dump(settings, sort_keys=False))

    cost = bench.run(study)
    with Results(study) as results:
        scores = results.query("select * from imagery_accuracy order by r2 desc")
    for score in scores.itertuples():
        what = f"test R², {score.model}" + (", chosen on validation" if score.is_chosen else "")
        show(what, score.r2, "", at_least=None if score.model == BASELINE else 0.5)
    show("the chosen network, against the paper", scores.r2[scores.is_chosen].item(), "", 0.631)
    show("ecumene run", cost.seconds / 60, "min", at_most=20)
    show("peak memory", cost.gigabytes, "GB")
