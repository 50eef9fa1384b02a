# Paths are relative to this file. The first two keys are a whole config.
exports: $exports

# $scale_note
# Where low marks are good, worst exceeds best, as in {worst: 6, best: 1}.
# Also: letters, gcse, observed, or one scale for each subject.
scale: $scale
$confirmed
# output: out
# school: Riverside High          # when the files do not say
# language: en                    # or vi

# By default, all that the files have. A new term's files then need no change here.
# subjects: $subjects
# terms: $terms

# columns: $columns
# compare_within: [school, year]  # [year] compares across schools; [] compares every class
# standardise: zscore             # or scale, rank
# on_bad_marks: stop              # or drop
# min_class_size: 10              # also the fewest marks behind any figure shown
# methods: all
# groups: auto
# seed: 0

# email:
#   from: data@school.example
#   to: [head@school.example]
#   operator: it@school.example   # hears of failed and held-back runs
#   smtp: {host: smtp.school.example, port: 587, security: starttls, username: data, password_env: SMTP_PASSWORD}

# schedule: {dates: ["2027-05-28 17:00"], timezone: Asia/Ho_Chi_Minh}
