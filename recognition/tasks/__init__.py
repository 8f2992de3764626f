"""The kinds of job, a module each, named as `Job.kind` is. Adding a module is all that it takes."""
