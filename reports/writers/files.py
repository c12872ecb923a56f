"""Write every report of a run into its folder."""

from opgold.reports.analysis.report import Report
from opgold.reports.records import folder
from opgold.reports.writers.junit import write_junit
from opgold.reports.writers.language.catalogue import ENGLISH, Language
from opgold.reports.writers.markdown import write_markdown
from opgold.reports.writers.page.writing import write_page
from opgold.reports.writers.spreadsheets import write_csv, write_workbook


def write_reports(report: Report, language: Language = ENGLISH) -> None:
    """The run is marked as finished last, so that one which is killed here can be resumed."""
    out = report.run.folder
    write_csv(report.frame, out / folder.CSV)
    write_csv(report.outputs, out / folder.OUTPUTS_CSV)
    write_junit(report, out / folder.JUNIT)
    write_page(report, out / folder.PAGE, language=language)
    write_markdown(report, out / folder.MARKDOWN, language)
    write_workbook(report, out / folder.WORKBOOK, language)
    folder.finish(report.run)
