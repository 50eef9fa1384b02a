"""Settings that the mail tests share."""

from classlens.configs.email import EmailSettings

HEAD, DEPUTY, OPERATOR = "head@school.example", "deputy@school.example", "it@school.example"


def email_for(smtp, **more):
    keys = {"from": "data@school.example", "to": [HEAD], "operator": OPERATOR, "smtp": smtp}
    return EmailSettings.model_validate(keys | more)


def statuses(delivery):
    return [outcome.status for outcome in delivery.outcomes]
