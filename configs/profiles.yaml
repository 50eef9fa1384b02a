# Grade systems whose exports have a fixed layout. Patterns are as in vocabulary.yaml.
#
# A profile applies when each line of its `signature` matches a header. Only the columns that it
# lists are then read, so that no assignment is taken for a subject.

Canvas:
  signature: [student( name)?|last name, section, (current|final) (score|grade)]
  labels:
    student_id: [sis user id, sis login id, id]
    name: [student( name)?|last name|first name]
    class: [section]
  # `Final Score` counts unmarked work as zero.
  marks: [current score, current grade]
  not_students: [points possible|student test|test student]
  file_names: ["*Grades-<subject>"]
  joins_classes: true

Moodle:
  signature: [(course total|tong khoa hoc|total du cours|kurs gesamt)\b.*]
  labels:
    student_id:
      - id number|ma so( id)?|numero d identification|id nummer
      - e mail( address| adresse)?|(dia chi )?thu dien tu|adresse de courriel
      - user name
    name: [(first|last|sur|full|vor|nach) name|ho|ten|prenom|nom( de famille)?]
    class: [class|lop|classe|klasse, groups?|groupes?|gruppen?|nhom, department|departement|abteilung|phong ban]
  # The file does not say what the real total is out of.
  marks:
    - (course total|tong khoa hoc|total du cours|kurs gesamt) (percentage|phan tram|pourcentage|prozent\w*)
    - (course total|tong khoa hoc|total du cours|kurs gesamt)( real| thuc| brut| punkte)?
    - (course total|total du cours) (letter|lettre)
  file_names: ["<subject> Grades*", "<subject> Notes*", "<subject> Bewertungen*", "<subject> Điểm*"]
  joins_classes: true

Google Classroom:
  signature: [last name|surname, first name, e mail( address)?]
  labels:
    student_id: [e mail( address)?]
    name: [last name|surname|first name]
    class: [class|section]
  points_row: [(max )?points( possible)?]
  not_students: [(due )?date|(max )?points( possible)?|class average]
  file_names: ["<class> - <subject>"]

PowerSchool:
  signature: [store code]
  labels:
    student_id: [student number, student id]
    name: [last first|last name|first name]
    class: [section id, section number, home room]
    school: [school name, school id]
    year: [grade level]
    school_year: [term id]
    term: [store code]
    subject: [course name, course number]
    status: [grade]
  marks: [percent, grade]
  # TermID 3400 to 3499 is the 34th school year after 1990.
  term_id_epoch: 1990
