"""Runs the job on an invented school without Prefect, and reads the mail that it sends."""

import json
import os
import shutil
import zipfile
from io import BytesIO

from kits.schools import write_school

from classlens.configs import load_config
from classlens.configs.email import EmailSettings
from classlens.flows.job import run_job
from classlens.reports.privacy import recipients_copy
from classlens.reports.render import reported_schools, school_folder
from classlens.tasks.analyse import analyse_exports
from classlens.tasks.analysis.standardise import standardised_cohorts
from classlens.tasks.inputs import read_inputs
from classlens.tasks.mail.dispatch import MailOptions, dispatch
from classlens.tasks.mail.timetable import dispatch_on_schedule, load_timetable
from classlens.tasks.store.contents import run_files
from classlens.tasks.store.runs import newest_run, publish

HEAD, DEPUTY, OPERATOR = "head@school.example", "deputy@school.example", "it@school.example"


def email_keys(smtp, /, **more):
    return {"from": "data@school.example", "to": [HEAD], "operator": OPERATOR, "smtp": smtp} | more


def email_for(smtp, **more):
    return EmailSettings.model_validate(email_keys(smtp, **more))


def statuses(delivery):
    return [outcome.status for outcome in delivery.outcomes]


def everything_in(message):
    texts = [message["Subject"]]
    for part in message.walk():
        if (part.get_filename() or "").endswith(".xlsx"):
            content = BytesIO(part.get_content())
            if zipfile.is_zipfile(content):
                with zipfile.ZipFile(content) as book:
                    texts += [book.read(name).decode() for name in book.namelist()]
        elif part.get_content_maintype() == "text":
            texts.append(part.get_content())
    return " ".join(texts)


class Office:
    """A school's folder and its mail server. Set `now` for a clock of your own."""

    def __init__(self, folder, mailbox, settings="", **email):
        self.folder, self.mailbox, self.now = folder, mailbox, None
        self.output, self.exports = folder / "out", folder / "exports"
        self.configure(settings, **email)

    def configure(self, settings="", **email):
        keys = json.dumps(email_keys(self.mailbox.settings(), **email))
        self.exports.mkdir(parents=True, exist_ok=True)
        self.path = write_school(self.folder, {}, f"methods: [ward]\nemail: {keys}\n{settings}")

    def put(self, tables):
        for name, table in tables.items():
            path = self.exports / f"{name}.csv"
            path.parent.mkdir(parents=True, exist_ok=True)
            table.to_csv(path, index=False)
            if self.now:
                os.utime(path, (self.now.timestamp(),) * 2)

    def remove(self, name):
        (self.exports / f"{name}.csv").unlink()

    def rename(self, name, new_name):
        (self.exports / new_name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self.exports / f"{name}.csv", self.exports / f"{new_name}.csv")

    def run(self, **options):
        """As `classlens run`."""
        return run_job(self.path, MailOptions(**options), run_flow=self._flow)

    def serve(self, now):
        """As one run of the scheduled flow. None if it has nothing to do."""
        self.now, config = now, load_config(self.path)
        if not load_timetable(config, now).needs_a_look(config.schedule, now):
            return None
        self.run(send=False)
        return dispatch_on_schedule(config, newest_run(self.output), now)

    def _flow(self, _, config, options):
        """The flow's steps, with a line of text in place of each page, which is slow to draw."""
        inputs, results = read_inputs(config), analyse_exports(config)
        folders = ["", *(f"{school_folder(school)}/" for school in reported_schools(results))]
        pages = {
            folder + name: f"stored {folder}{name}".encode()
            for folder in folders
            for name in ("report.html", "report.xlsx")
        }
        cohorts = standardised_cohorts(inputs.reading, config)
        shown = recipients_copy(results)
        files = run_files(config, inputs, cohorts, results, shown, pages)
        run = publish(config.output, results.provenance.run, files)
        return dispatch(config, run, options, now=self.now, whole=shown)

    def reports(self, address=HEAD):
        return [mail.message for mail in self.mailbox.received if mail.recipients == [address]]

    def subjects(self, address=HEAD):
        return [message["Subject"] for message in self.reports(address)]

    def notices(self):
        return [" ".join(message.get_content().split()) for message in self.reports(OPERATOR)]
