"""Renders a result: JSON, tables, overlays, HTML and PDF."""

from xylokey.report.content import report_content
from xylokey.report.document import result_document
from xylokey.report.writing import render_result

__all__ = ["render_result", "report_content", "result_document"]
