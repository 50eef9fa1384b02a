"""The log that Prefect stores with each flow and task run. A line holds counts, never a student.

Prefect's own loggers stay silent, since a traceback or a library's message may quote a row.
"""

import logging

from prefect.logging.handlers import APILogHandler

run_log = logging.getLogger("classlens.run")
run_log.setLevel(logging.INFO)
run_log.addHandler(APILogHandler())
run_log.propagate = False  # the terminal has its own lines
