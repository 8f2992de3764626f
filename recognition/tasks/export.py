from recognition.importing import export
from recognition.jobs.kinds import JobKind, Queue

KIND = JobKind(title="Export", queue=Queue.IMPORTS, run=export.run, tidy=export.tidy)
