from recognition.curation import duplicates
from recognition.jobs.kinds import JobKind, Queue

KIND = JobKind(title="Finding duplicates", queue=Queue.IMPORTS, run=duplicates.run)
