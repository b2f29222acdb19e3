"""The operations on one specimen, as the commands and the review app call them."""

from xylokey.api.examination import identify, measure
from xylokey.api.opening import open_case
from xylokey.api.saving import save_result
from xylokey.api.verification import Verification, verify

__all__ = ["Verification", "identify", "measure", "open_case", "save_result", "verify"]
