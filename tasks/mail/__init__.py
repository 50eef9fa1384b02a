"""Mail: saved as .eml files, and sent at most once per term and recipient."""

from classlens.tasks.mail.notices import send_test, tell_operator
from classlens.tasks.mail.outcomes import Delivery, Outcome, Status
from classlens.tasks.mail.report_mail import deliver, newest_terms, owed

__all__ = [
    "Delivery",
    "Outcome",
    "Status",
    "deliver",
    "newest_terms",
    "owed",
    "send_test",
    "tell_operator",
]
