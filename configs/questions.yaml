# Every guess that the readers make, as the question that the operator is asked about it.
#
# key: the line under `confirmed` that answers it with yes. Configs hold these, so never change one.
# text: asks, says how the file is read meanwhile, and says what to do if the answer is no.
# `$name` is filled in. In quotes, it is written so that it can be pasted into a config.

subject_in_header:
  key: subject $name
  text: >-
    Is "$name" a subject? It is read as one. If it is not, add `columns: {ignore: "$header"}`.
subject_in_path:
  key: subject $name
  text: >-
    Is "$name" a subject? The name of a sheet, file or folder is read as one. If it is not, rename
    it, or say how the files are named with `file_names`.
subject_near_zero:
  key: subject $name
  text: >-
    Is "$name" a subject? It is read as one, though its numbers are at or near 0. If it is not,
    list the real ones under `subjects`.
subject_unnamed:
  key: subject $name
  text: >-
    Is "$name" a subject? Nothing else names the subject of those marks. Put it in the name of the
    file or sheet, or take that table out of the exports.
no_subject:
  key: no subject $header
  text: >-
    Is it right to leave out "$header"? It is not read, since $reason. If it is a subject, add
    `vocabulary: {subjects: {"$header": []}}`, and give it a `scale` of its own if it needs one.

marks_in_column:
  key: marks in $header
  text: >-
    Does "$header" hold the term's mark? It is read as that. If it does not, name the column that
    does with `columns: {score: HEADER}`.
marks_in_line_item:
  key: marks in $title
  text: >-
    Is line item "$title" the term's grade? It is its class's only one, and is read as that. If it
    is not, export again once the term's grades are in.
no_line_item:
  key: no term grade in $classes
  text: >-
    Is it right to leave out $classes? In some term, no line item of theirs is titled as the term's
    grade. If one is, add its title to `columns: {score: [...]}`, beside $titles.
maximum:
  key: $header out of $maximum
  text: >-
    Are the marks under "$header" out of "$maximum"? They are read so, and put on the scale. If
    not, take that out of the file.
no_maximum:
  key: $header out of $top in $label
  text: >-
    Is "$header" out of $top in $where? The file does not say, and the best marks pass that or stay
    short of it. If not, export the total as a percentage.
fractions:
  key: percentages in $header
  text: >-
    Under "$header", does a number such as 0.5 stand for 50%? It is read so, though other marks of
    its class are above 1. If not, save the file as .xlsx, which shows what is a percentage.

bands:
  key: bands or classes in $header
  text: >-
    By their names or their marks, the groups under "$header" could be bands of results. It is
    $use. Is that right? If not, name the column that holds the classes with
    `columns: {class: HEADER}`.
one_class:
  key: class $name
  text: >-
    Is "$name" one class? The name of a sheet, file or folder, or a heading, is read as one. If it
    is not, add a column headed Class, or name the one that there is with
    `columns: {class: HEADER}`.
teaching_groups:
  key: classes in $header
  text: >-
    Does "$header" hold each subject's classes? It changes with the subject, and is read so. If
    not, add `columns: {ignore: "$header"}`.
year_group:
  key: year group in $header
  text: >-
    Does "$header" hold the year group? It is read so, which parts the classes by year. If not, add
    `columns: {ignore: "$header"}`.
dividing_column:
  key: classes not parted by $header
  text: >-
    Are classes of one name the same class, whatever "$header" says? They are read so. If it tells
    schools or shifts apart, add `columns: {school: "$header"}`. For terms or years, write `term`,
    `school_year` or `year` in place of `school`.
peoples_names:
  key: classes numbered to hide names
  text: >-
    Some classes' names look like people's. Is it right to call them Class 1, Class 2 and so on, in
    the order of the exports? To show their names in reports instead, list "$entry" under
    `confirmed`.

status:
  key: students with $header $status
  text: >-
    Are the rows with "$status" under "$header" current students? They are read. If not, add
    `vocabulary: {not_students: ["$status"]}`.
leaving_date:
  key: students with $header
  text: >-
    Do the marks of students with a date under "$header" count? They are read. If not, export the
    current students only.
only_zeros:
  key: not students by $header
  text: >-
    Does "$header" mark leavers or staff? The rows that it sets apart have only zeros, and are left
    out. If not, add `columns: {ignore: "$header"}`.
no_id:
  key: students without an id in $label
  text: >-
    In $where, is row $rows a student's? It has no id, and is read as one. If it is not, add its
    label to `vocabulary: {not_students: ...}`.

school:
  key: school $name
  text: >-
    Is "$name" a school? The name of a file or folder is read as one. If all the files are one
    school's, add `school: NAME`.
no_school:
  key: school without a name
  text: >-
    Is $file another school's than the files that name theirs? It names none, and is kept apart. To
    say whose it is, add `school: NAME`.
first_month:
  key: school year starts in August
  text: >-
    Does the school year start in August? The terms are read in the order $terms. If it does not,
    add its first month, as in `school_year_starts: 1`.
encoding:
  key: encoding $encoding
  text: >-
    Is "$name" spelled right? The text is not Unicode, and its encoding was taken for $encoding. If
    that is wrong, set `encoding`, or save the file as CSV UTF-8.
