# Real marks of 14 year-10 classes at Tan Quoi high school, Vietnam, as printed in a thesis on
# cluster analysis. The student ids are invented. Each class has two of three subjects, and marks
# were paired into students by their place in the printed lists, so treat the file as test data.
# docs/tan_quoi.md tells of the thesis, and of what each method gives here.
#
#   classlens run configs/examples/tan_quoi/config.yaml
exports: tan_quoi.csv
scale: {worst: 0, best: 10}
school: Tan Quoi
