"""Evidence becomes a ranking, a conclusion and a verdict."""

from xylokey.identification.answer import check_declared, identify_wood
from xylokey.identification.model import Model, load_model, save_model
from xylokey.identification.observation import Observation, Reading, SeenImage, observe, overrule
from xylokey.identification.records import Identification
from xylokey.identification.specimens import Specimen

__all__ = [
    "Identification",
    "Model",
    "Observation",
    "Reading",
    "SeenImage",
    "Specimen",
    "check_declared",
    "identify_wood",
    "load_model",
    "observe",
    "overrule",
    "save_model",
]
