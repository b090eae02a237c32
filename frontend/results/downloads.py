"""The files that a researcher can take away, for the pages and the API."""

from collections.abc import Callable
from mimetypes import guess_type

from django.http import Http404, HttpResponse

from frontend.attachments import attachment
from frontend.results.report import chart_files, render_report, render_tables
from studies.analysis.cached import current_analysis
from studies.analysis.dataset import Dataset, load_dataset
from studies.analysis.sections import analyse
from studies.export.bundle import as_json, replication_bundle
from studies.export.files import as_csv, as_workbook, as_zip, tidy_tables
from studies.models import Study
from studies.statistics.undefined import Result

OF_DATA: dict[str, Callable[[Dataset], bytes]] = {
    "data.zip": lambda data: as_zip(as_csv(tidy_tables(data))),
    "data.xlsx": lambda data: as_workbook(tidy_tables(data)),
    "bundle.zip": lambda data: replication_bundle(data, analyse(data)),
}
OF_ANALYSIS: dict[str, Callable[[Result], bytes]] = {
    "report.html": lambda analysis: render_report(analysis).encode(),
    "analysis.json": as_json,
    "tables.tex": lambda analysis: render_tables(analysis).encode(),
    "charts.zip": lambda analysis: as_zip(chart_files(analysis)),
}


def download_of(study: Study, what: str, *, simulated: bool) -> HttpResponse:
    if what in OF_DATA:
        content = OF_DATA[what](load_dataset(study, simulated=simulated))
    elif what in OF_ANALYSIS:
        content = OF_ANALYSIS[what](current_analysis(study, simulated=simulated))
    else:
        raise Http404(f"The downloads are {', '.join([*OF_DATA, *OF_ANALYSIS])}.")
    name = f"{study.slug}-{'simulated-' * simulated}{what}"
    return attachment(content, name=name, kind=guess_type(name)[0] or "application/octet-stream")
