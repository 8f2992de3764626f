from recognition.jobs.kinds import JobKind, Queue
from recognition.reports import studies

KIND = JobKind(title="Comparing methods", queue=Queue.REPORTS, run=studies.run)
