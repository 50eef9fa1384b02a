# Grade systems whose exports have a fixed layout. Patterns are as in vocabulary.yaml.
#
# A profile applies when each line of one of its `signatures` matches a header. Only the columns
# that it lists are then read, so that no assignment is taken for a subject.
#
# marks: the columns that can give the term's mark, best first
# overrides: a teacher's correction, which counts wherever it is filled in
# unscaled: marks whose maximum the file does not state
# points_row: the label of the row that says what each assignment is out of
# joins_classes: whether a student's sections share one cell
# advice: how to export again where the file lacks the `marks` or the `class`

Canvas:
  signatures:
    - [student( name)?|last name, section, sis login id, id]
    - [student( name)?|last name, section, current (score|grade), id|sis user id]
  labels:
    student_id: [sis user id, sis login id, id]
    name: [student( name)?|last name|first name]
    class: [section]
  # `Final Score` counts unmarked work as zero.
  marks: [current score, current grade]
  overrides: [override score, override grade]
  not_students: [points possible|student test|test student]
  file_names: ["*Grades-<subject>"]
  joins_classes: true
  advice:
    marks: Choose one grading period in the gradebook, and export the current gradebook view.

Moodle:
  signatures:
    - [(course total|tong khoa hoc|total du cours|kurs gesamt|total d(el|o) curso) (real|percentage|letter|thuc|phan tram|brut|pourcentage|porcentaje|p(e|o)rcentagem|lettre|punkte|prozent\w*)]
    - ['(course total|tong khoa hoc|total du cours|kurs gesamt|total d(el|o) curso)', last downloaded.*|id number]
    - [last downloaded from this course]
  labels:
    student_id:
      - id number|ma so( id)?|numero d identification|numero de id(entificacao)?|id nummer
      - e mail( address| adresse)?|(dia chi )?thu dien tu|adresse de courriel|direccion de correo|endereco de e mail
      - user name
    name: [(first|last|sur|full|vor|nach) name|ho|ten|prenom|nom( de famille)?|nombre|apellido( s)?|(sobre)?nome]
    class: [class|lop|classe|klasse, groups?|groupes?|gruppen?|grupos?|nhom, department|departement|departamento|abteilung|phong ban]
  marks:
    - (course total|tong khoa hoc|total du cours|kurs gesamt|total d(el|o) curso) (percentage|phan tram|pourcentage|porcentaje|p(e|o)rcentagem|prozent\w*)
    - (course total|tong khoa hoc|total du cours|kurs gesamt|total d(el|o) curso)( real| thuc| brut| punkte)?
    - (course total|total du cours) (letter|lettre)
  file_names: ["<subject> Grades*", "<subject> Notes*", "<subject> Bewertungen*", "<subject> Điểm*", "<subject> Calificaciones*", "<subject> Notas*"]
  unscaled: [(course total|tong khoa hoc|total du cours|kurs gesamt|total d(el|o) curso)( real| thuc| brut| punkte)?]
  joins_classes: true
  advice:
    marks: Tick `Course total` among the grade items, and export it again.
    class: >-
      Moodle leaves groups out. Export one group at a time and name each file after its class, as
      in `9A Biology Grades.csv`, or have the administrator put the class in a profile field that
      `grade_export_userprofilefields` lists, such as Department.

Blackboard:
  signatures:
    - [user name, .* total pts .*]
  labels:
    student_id: [student id, user name]
    name: [last name|first name]
    class: [section|class|group|child course id]
    status: [availability]
  marks: [weighted total|overall grade, total]
  file_names: ["<class> - <subject>"]
  advice:
    marks: Download the full Grade Center, with its total.

Brightspace:
  signatures:
    - [end of line indicator]
  labels:
    student_id: [org defined id, user name, e mail]
    name: [last name|first name]
    class: [sections?|section membership, groups?]
  marks: [calculated final grade numerator, calculated final grade scheme symbol]
  overrides: [adjusted final grade numerator, adjusted final grade scheme symbol]
  file_names: ["<subject>_GradesExport*"]
  joins_classes: true
  advice:
    marks: Tick `Final Calculated Grade` among the grades to export.

Google Classroom:
  signatures:
    - [last name|surname, first name, e mail( address)?]
  labels:
    student_id: [e mail( address)?]
    name: [last name|surname|first name]
    class: [class|section]
  points_row: [(max )?points( possible)?]
  not_students: [(due )?date|(max )?points( possible)?|class average]
  file_names: ["<class> - <subject>"]

PowerSchool:
  signatures:
    - [store code, student number|student id|section id|term id]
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
