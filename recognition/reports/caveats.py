"""Why photos held out of a collection may not foretell how new photos fare."""

from recognition.reports.findings import Findings
from recognition.vision import CrossValidator

MOSTLY = 0.5


def of_cross_validation(findings: Findings, validator: CrossValidator) -> list[str]:
    tested, studio = findings.known, validator.studio_images()
    caveats = [
        "These photos were collected together with the ones that the model learned from. Photos from another "
        "day, place or camera are usually harder, and only a test set of such photos can show by how much."
    ]
    if len({each.group for each in tested}) > MOSTLY * len(tested):
        caveats.append(
            "If several photos show the same scene or specimen, each finds the others, and the figure is too "
            "high. Give such photos one group, and they are hidden together."
        )
    if (count := sum(each.image in studio for each in tested)) >= MOSTLY * len(tested):
        caveats.append(
            f"{count:,} of the {len(tested):,} are studio pictures, which find each other far more easily "
            "than a phone photo finds them."
        )
    if findings.simulated and not findings.unknown:
        caveats.append(
            "False matches were only simulated, with the photos that training chose its confidences by. Real "
            "unknown things tend to get a name more often."
        )
    if validator.recognizer.model.detector:
        caveats.append(
            "The detector was switched off, since it has learned from these very photos. In real searches it "
            "can find more things, and can also name more unknown ones."
        )
    return caveats
