from recognition.jobs.kinds import JobKind, Queue
from recognition.reports import job

KIND = JobKind(title="Accuracy report", queue=Queue.REPORTS, run=job.run)
