"""Mail: saved as .eml files, and sent at most once per term and recipient."""

from classlens.tasks.mail.notices import send_test

__all__ = ["send_test"]
