# The words that grade exports use, in English, Vietnamese, French and German, with the commonest
# headers and subjects of some other languages.
#
# Each line is a regular expression over folded text: lower case, no accents, punctuation as
# spaces. A space in a pattern is optional, so `student id` also matches `StudentID`.
# Where a table has two columns for one role, the earlier line wins.

# Whole headers that say who and what a row is about.
labels:
  student_id:
    - (student|pupil|learner|candidate|admission|sis|sis user|local) (u?id|number|no|nr|num|code|key|ref|#)|id student
    - ma (so )?(hs|hoc sinh|sv|sinh vien|hoc vien)|ms(hs|sv)|upn|adm no
    - identifiant( eleve)?|(id|n|no|numero|code) (d )?eleve|matricule|(schuler|schueler|matrikel) (nr|id|nummer)
    - id|id (number|no)|sid|(unique )?user id|ma|ma so|ma dinh danh( bo gd dt)?|ine|kennung
    - e mail( address)?|(student|pupil) e mail|user name|login|sbd|so bao danh|roll( no| number)?
    - (reg(istration)?|index|exam|enrol?lment) (no|number)|(person|child|anon(ymous)?) id|[pu]id
    - nisn?|matric(u|o)la|(stu|std|stud) (id|no)|leerling (nummer|nr)|(ogrenci|okul) (no|numarası)|(nr|numer) ucznia|lrn|学号|考号|准考证号
  name:
    - ((student|pupil|learner|candidate|child) (s )?)?((full|first|last|given|family|middle|preferred) )?names?
    - surname|forename|first|last|last first|(sur|last |family )name (and )?(fore|first |given )names?|(full )?names? of (the )?(student|pupil|learner|candidate|child)s?|candidate|student|pupil|learner|child
    - (ho|ho (va )?ten( dem| lot)?|ho (va )?(chu )?(dem|lot)|ten( dem)?)( hoc sinh| hs)?|hoc sinh
    - nom( de famille| de l eleve| (et )?prenom)?|prenoms?|eleves?|(vor|nach|familien|schuler) name|schuler( in)?
    - nama( siswa| lengkap| peserta didik)?|alumn[oa]|estudiante|alunn?[oa]|ad[iı]? soyad[iı]?|leerling|uczen|姓名|фио|ученик
    - ((nombres?|apellidos?|(cog|sobre)?nome|(voor|achter)?naam|imie|nazwisko|фамилия|имя)( [yeiи])? ){1,2}(complet[oa]|d(el|[oa]) (alu[mn]n?[oa]|estudi?ante))?
  row_number:
    - stt|tt|so (tt|thu tu)|no|nr|n|num|numero|#|row|index|(s|sl|sr|serial) no|lfd nr|unnamed 0|序号|номер
  class:
    - class( name)?|(ten )?lop( hoc)?|classe|klasse|kelas|clase|turma|klasa?|s[iı]n[iı]f[iı]?|班级|класс
    - home room|(tutor|form|reg|registration|teaching|class) group|form( class)?|class room|division
    - (class|grade|std) (and )?(sec(tion)?|stream|div(ision)?|arm)|(current|student|home room) class|class label|cls|lop khoi
    - class (id|code|no|number)|ma lop|sections?( name| id| number| code)?|sec|div
    - group|groupe|gruppe|grupo|lerngruppe|advisory|salon|rombel|stream|batch|period|block|(ability )?set
  school:
    - school( name)?|(ten )?truong( hoc)?|ecole|etablissement|schule
    - escola|escuela|colegio|centro|scuola|sekolah|学校|школа
    - campus|site|school (id|code|number|no)|ma truong|schul (nummer|nr)
  year:
    - (year|grade) (group|level)|nc year|year|yr|khoi( lop| hoc)?|niveau|jahrgang( s stufe)?|(klassen )?stufe
    - (year|grade) (id|code|no|number)|std|standard|年级
  school_year:
    - (school|academic) (year|session)|sy|nam hoc|nien khoa|annee( scolaire)?|schul jahr|jahr
    - ano (letivo|escolar|lectivo)|(curso|ciclo) escolar|anno scolastico|tahun (pel)?ajaran|学年
  term:
    - (term|semester|trimester|quarter)( name| code| no| number)?|(grading|marking|reporting) period
    - hoc k[yi]|hk|k[yi]|(bi|tri|se|quadri|cuatri)mestre|period[eo]|evaluacion|(schul )?halbjahr|donem|semestr|четверть|学期
    - term id|session|season|wave|result set
  subject:
    - (subject|course)( name| title)?|(ten )?mon( hoc)?|matiere|disciplin[ae]|fach|asignatura|materia|vak|mata pelajaran|learning area|przedmiot|ders|предмет|科目
    - (subject|course) (code|id|number)|ma mon( hoc)?|cours|kurs|module
  status:
    - ((score|mark|grade|result|enroll?(ment)?|student|pupil|roll|account) )?status|trang thai|tinh trang|statut|estado|situacao|situacion|stato
    - (user |enrol?lment )?role|(user|account|enrol?lment|member|person) type|vai tro|rolle

# Headers whose cells decide what they mean. In French `discipline` is the subject, and in Vietnam
# HK is short both for the term and for conduct.
two_meanings:
  class_or_term: [period|block]
  subject_or_conduct: [discipline]
  term_or_conduct: [hk]

# Whether a row is a current student's.
standing:
  # Cells that say it is not.
  out:
    - in active|not (active|enrol?led|current)|un enrol?led|left( school)?|leaver|former|off roll|withdrawn?|withdrew|dropped( out)?|drop out
    - transfer(red)?( out)?|exited|expelled|deleted|archived|deceased|no show|deactivated|disabled
    - instructor|((non )?editing |co )?teacher|ta|teaching assistant|staff|faculty|professor|lecturer|tutor|grader|observer|auditor
    - admin(istrator)?|manager|designer|guest|(test|demo|sample|dummy) (student|user|pupil)|student test
    - (da )?(nghi|bo|thoi) hoc|(da )?chuyen (truong|di)|bao luu|giao vien|radiee?|sortie?|inactif|enseignant|professeur|abgemeldet|inaktiv|lehrer(in)?|lehrkraft
    - baja|retirad[oa]|inactiv[oa]|inativ[oa]|tras?ladad[oa]|transferid[oa]|desistente|evadid[oa]|ritirat[oa]|docente|profesora?|pindah|keluar
  # Cells that say it is.
  in:
    - active|enrol?led|current|on roll|student|pupil|learner|ok|new|regular|registered|present|promoted|retained|repeat(er|ing)?|graduated
    - (fully )?graded|final|posted|approved|submitted|completed?|late
    - dang hoc|hoc sinh|chuyen den|len lop|luu ban|inscrite?|actif|eleve|aktiv|schuler(in)?
    - ac?tiv[oa]|attiv[oa]|matriculad[oa]|cursando|alta|aktif
  # Headers over a yes or no, where no means out, and where yes does.
  is_in:
    - (is |currently )?(active|enrol?led|current|on roll|student)|availability|aktiv|actif|ac?tivo
  is_out:
    - (is |has )?(inactive|left|leaver|withdrawn|dropped|transferred|off roll|staff|teacher|instructor)
  left_on:
    - (exit|leav(e|ing)|withdraw(al)?|drop|left) date|date (left|of leaving|withdrawn|de sortie)|ngay (nghi hoc|chuyen di)
  'yes': [y|yes|true|1|x|co|oui|ja]
  'no': [n|no|false|0|khong|non|nein]

# Beside a subject's name, as in `Maths Set`: the class that a student has for that subject.
subject_classes:
  - (teaching )?(class|group|grp)( name| code)?|lop( hoc)?|nhom|classe|groupe|klasse|gruppe|kurs
  - (ability )?sets?( no| number)?|section|period|stream

# Facts about students that the config may ask for.
attributes:
  gender:
    - gender|sex|gioi tinh|gt|phai|nu|sexe|genre|geschlecht

# What a column of marks measures. The first four can stand as the term's mark, best first.
measures:
  term_mark:
    - (final|term|semester|quarter(ly)?|course|overall|current|report|posted) (grade|mark|score|percent(age)?|result|average)
    - (working at|teacher( s| assessed)?) (grade|mark|score)|teacher assessment|working at|attainment
    - (d|diem )?(tb|trung binh) (mhk|mon( hoc k[yi])?|m|hk)|diem tong ket|nilai akhir|nota final|zeugnis note|end note|note finale
  score:
    - (raw |scaled? |numeric )?(score|mark)s?( obtained| earned)?|(points|(numeric )?grade) earned|numeric grade|obtained( marks)?|result|value|percent(age)?|pct|%|points
    - diem( so)?|diem (kt dk|kiem tra( dinh k[yi])?)|notes?|noten|resultat|punkte|zensur|nilai|nota|calificacion|puntaje|voto|cijfer|ocena|puan|оценка|成绩|分数|得分|原始分
  grade:
    - (letter )?grade
  overall:
    - (overall |weighted |grand )?(average|avg|mean|total)( score| marks?| points)?|overall|sum|gpa
    - (d|diem )?(tb|tbc|trung binh)( cac mon| cm| chung| cong)?|tong( diem| cong| ket)?
    - moy(enne)?( generale| gen)?|(noten )?(durch)?schnitt|gesamt( note)?|summe|mittelwert
    - rata rata|jumlah|promedio|总分|平均分
  final_exam:
    - (final |end of (term|year) |mock )?(exam(ination)?|test)( score| mark| grade| result)?|final|examen|klausur|prufung
    - (d dg |diem |kt )?(ck|cuoi (hoc )?k[yi])( \d)?|(diem )?thi( hk)?
  midterm:
    - mid term( exam| test)?|(d dg |diem |kt )?(gk|giua (hoc )?k[yi])( \d)?
  # Vietnam's regular assessments, which Circular 22 averages with the two exams.
  regular:
    - (d dg |dg |diem |kt |danh gia )?(tx|thuong xuyen)( \d+)?
  assignment:
    - (.* )?\b(quiz|home work|hw|assignment|project|essay|course work|class work|lab|participation|presentation|devoir|controle)s?( \d+|\b.*)?
    - (unit |chapter )?(test|exam|task|unit|week|klausur|ds|kt|bai) \d+|unit test|ca( \d)?|continuous assessment|mieng|15 (p|phut)|1 tiet
  whole_year:
    - ((d|diem )?(tb|trung binh) (m|mon)? )?(cn|ca nam)|(annual|year(ly)?) (average|mark|grade)|jahres note

# What marks are out of.
maximum:
  # Ends the header of a column, labels a row, or stands before the figure.
  labels:
    - (marks? |score )?out of|max(imum)?( marks?| score| points| possible)?|(full|possible) (marks?|score|points)|(points|marks) (possible|available)|possible|denominator|m m
    - (highest|total|max(imum)?) (possible|available)( marks?| score| points)?|(puntaje|puntuacion|nota|valor) maxim[oa]|(nilai|skor) maksim(al|um)
    - diem toi da|thang diem|bareme|(note )?sur|(max|hochst) punkt(e|zahl)|满分
  # Those of them that may as well stand over the highest marks.
  or_highest: ['max(imum)?( marks?| score)?']
  # Only before the figure, as in `MM: 50`, and only after it, as in `50 marks`.
  # Accents and full stops count here: `tháng 9` is September.
  before: ['max(imum)?\.? (marks?|points?|score|pts)?|m\.?m\.?|total (pts|marks)|sobre|(điểm )?tối đa|thang( điểm)?']
  after: [marks|points|pts|punkte|p(o|u)ntos|điểm|分]

# A header that holds one of these is never a subject, though its numbers may fit the scale.
not_marks:
  - id|code|ref(erence)?|uuid|ssn|cccd|cmnd|dinh danh|(tele)?phone|mobile|sdt|dien thoai|e mail|zip|post code|address|dia chi
  - date|dob|birth(day)?|born|age|time stamp|downloaded|ngay|nam sinh|noi sinh|tuoi|naissance|nee? le|geb(urts[a-z]+)?|datum|alter
  - rank(ing)?|pos(ition)?|percentile|(xep|thu) hang|(xep|vi) thu|hang|^xh$|xep loai|rang|classement|platz|peringkat|\w*排名|\w*名次
  - abs(ent|ences?)?|att(endance)?|punctuality|suspensions?|present|tard(y|ies)|lates?|days|missed|(un)?excused|detentions?|merits?
  - nghi|vang|so buoi|(co|khong) phep|chuyen can|retards?|(fehl|fehlende )(tage|stunden|zeiten)|(un)?entschuldigt|verspatungen
  - credits?|weight(ing)?|coef(f|ficient)?|he so|so tiet|hours|max(imum)?|out of|possible|target|predicted|fft|residual|highest|lowest|count|ks [12]|prior|previous|last (year|term)|base line|cat 4|reading age|decile|idaci|denominator
  - (no|number) of|class size|attempts?|^(change|progress)$|so mon|lan thi|uu tien|^diem cong$|ren luyen
  - cohort|cluster|treatment|(true|planted) (group|label)|group (label|no|number)|^label$
  - teacher|tutor|instructor|giao vien|gv(cn|bm)?|prof(esseur)?|enseignant|lehr(er|kraft)|parent|guardian
  - comments?|remarks?|ghi chu|nhan xet|appreciations?|observations?|bemerkung(en)?
  - conduct|behaviou?r|effort|hanh kiem|hoc luc|ket qua|danh hieu|pham chat|nang luc|muc dat duoc|verhalten|mitarbeit
  - gender|sex|(fe)?males?|boys|girls|gioi tinh|sexe|geschlecht|ethnicity|race|^dan toc|sen|iep|ell|eal|fsm|premium|lunch
  - house|room|seat|locker|bus|^set$|^band$|^level$|^to$|^nu$|^[pk]$|^kp$|height|fees?
  - sakit|izin|alpa|kehadiran|faltas|(in)?asistencias?|frequencia|assenze|verzuim|nieobecnosci|devams[iı]zl[iı]k|пропуски|缺勤|edad|idade|minutes|km|income|siblings
  - total|aggregate|average|avg|gpa|moyenne|durchschnitt|tong|d?tb(c?m)?|tk

# One subject a line, in all its spellings. Other subjects are read too, under their own names.
subjects:
  - toan( hoc)?
  - (ngu )?van|van hoc|n van
  - tieng viet|t viet
  - (tieng|t) anh|anh( van)?
  - (ngoai|ng|n) ngu( 1)?|nn 1?
  - (vat )?l[iy]
  - hoa( hoc)?
  - sinh( hoc)?
  - (lich )?su
  - dia( l[iy])?
  - (lich su|ls|su) (va )?(dia( l[iy])?|dl)
  - tin( hoc)?
  - (cong|c) nghe
  - gdcd|giao duc cong dan
  - gd kt (va )?pl|kt pl|(gd |giao duc )?kinh te (va )?phap luat
  - gd qp( (va )?an)?|giao duc quoc phong( (va )?an ninh)?
  - khtn|khoa hoc tu nhien
  - gdtc|giao duc the chat|the duc
  - hd tn( hn)?|hoat dong trai nghiem( huong nghiep)?
  - (nd )?gd dp|(noi dung )?giao duc (cua )?dia phuong
  - khoa hoc
  - dao duc
  - am nhac
  - m[iy] thuat
  - maths?|mathematics
  - eng(lish)?
  - ela|(english )?language arts
  - sci(ences?)?
  - phys?(ics)?
  - chem(istry)?
  - bio(logy)?
  - hist(ory)?
  - geog?(raphy)?
  - social (studies|science)
  - computing|computer science
  - pe|physical education
  - algebra
  - pre algebra
  - calculus
  - pre calculus
  - econ(omics)?
  - psychology
  - religion|religious (education|studies)
  - drama
  - geometry
  - reading
  - writing
  - literature
  - french
  - spanish
  - german
  - art
  - music
  - mathematiques
  - francais
  - anglais
  - hist(oire)? geo(graphie)?
  - physique( chimie)?
  - espagnol
  - allemand
  - philo(sophie)?
  - technologie
  - svt
  - eps
  - mathe(matik)?
  - matematik
  - deutsch
  - englisch
  - physik
  - chemie
  - biologie
  - geschichte
  - erdkunde
  - franzosisch
  - latein
  - kunst
  - musik
  - sport
  - (english )?lit|english literature
  - (english )?lang(uage)?
  - (combined|double|integrated|general|basic) science
  - (earth|life|physical|environmental|natural|political|agricultural|home|sports?|data) sciences?
  - further (maths?|mathematics)
  - statistics
  - trig(onometry)?
  - arithmetic|numeracy
  - literacy
  - spelling
  - grammar
  - phonics
  - vocabulary
  - business( studies)?
  - account(ing|ancy|s)
  - commerce
  - sociology
  - civics|civic education|citizenship
  - government|politics
  - humanities
  - ict|it|information technology|informatics|computers?( studies)?
  - dt|d t|design( and)? tech(nology)?|technology|design
  - food( tech(nology)?)?|home economics
  - (visual|fine|performing|creative) arts?|art( and)? design|arts
  - (media|film)( studies)?
  - photography
  - dance
  - theat(er|re)
  - health
  - re|rs|cre
  - ethics
  - engineering
  - agriculture
  - anatomy
  - law
  - extended project|epq
  - evs|environmental studies
  - sst
  - latin
  - greek
  - italian
  - dutch
  - portuguese
  - russian
  - chinese|mandarin
  - japanese
  - korean
  - vietnamese
  - arabic
  - hindi
  - urdu
  - sanskrit
  - (ki)?swahili|kisw?
  - filipino
  - araling panlipunan
  - mapeh
  - afrikaans
  - life (orientation|skills)
  - irish
  - welsh
  - tieng (phap|trung|nhat|han|nga|duc)
  - (ngoai|ng|n) ngu 2|nn 2
  - tn (va )?xh|tu nhien (va )?xa hoi
  - tin hoc (va )?cong nghe
  - nghe thuat
  - histoire
  - geographie
  - arts plastiques
  - (education )?musi(que|cale)
  - ses
  - emc
  - lv [12]
  - informati(k|que)
  - spanisch
  - politik|sozialkunde
  - sach(kunde|unterricht)
  - ethik
  - matematika
  - bahasa indonesia
  - bahasa inggris
  - ipa
  - ips
  - pjok|penjas(kes|orkes)?
  - p?pkn
  - pai|pendidikan agama( islam)?
  - seni budaya
  - fisika
  - kimia
  - biologi
  - sejarah
  - matematicas?
  - lengua(je)?|lengua castellana( y literatura)?
  - geografia e historia
  - fisica y quimica
  - biologia y geologia
  - tecnologia
  - ingles
  - ciencias
  - historia
  - geografia
  - fisica
  - quimica
  - biologia
  - portugues|lingua portuguesa
  - educacion fisica
  - educacao fisica
  - filosofia
  - ciencias naturales
  - ciencias sociales
  - artes?
  - musica
  - frances
  - italiano
  - inglese
  - storia
  - scienze
  - latino
  - wiskunde
  - nederlands
  - engels
  - geschiedenis
  - aardrijkskunde
  - natuurkunde
  - scheikunde
  - matematyka
  - (jezyk )?polski
  - (jezyk )?angielski
  - fizyka
  - chemia
  - turkce
  - muzik
  - ingilizce
  - fen bilimleri
  - sosyal bilgiler
  - 语文
  - 数学
  - 英语
  - 物理
  - 化学
  - 生物
  - 历史
  - 地理
  - 政治
  - русски[ий]( язык)?
  - англи[ий]ски[ий]( язык)?
  - география
  - математика
  - алгебра
  - геометрия
  - физика
  - химия
  - биология
  - история
  - литература

# Subjects that are taught all year, so that a year group without one is waiting for its marks.
main_subjects:
  - maths?|mathemati(cs|ques)|toan( hoc)?|mathe(matik)?|matemati(ka|cas?)|数学|математика
  - english|ela|(english )?language arts|reading|(ngu )?van|van hoc|tieng viet|(tieng )?anh|anh van
  - francais|anglais|deutsch|englisch|bahasa (indonesia|inggris)|lengua(je)?|ingles|portugues|语文|英语

subject_words:
  # Beside a known subject these make another, as in `AP Biology` or `Algebra II`.
  variants:
    - ap|ib|hl|sl|i?gcse|a level|honou?rs|advanced|higher|applied|pure|additional|core|intro(duction)?( to)?|general
    - world|us|u s|american|european|british|modern|ancient|human|creative|i{1,3}|iv|nang cao
    - studies|lv [12ab]|(?<!\d)([1-9]|1[0-2])(?!\d)
  # These end the name of a piece of work, and sometimes of a subject: `Chemistry Lab`.
  work:
    - lab|project|essay
  # Subjects that are also another language's word for a mean, so that the numbers must decide.
  or_mean: [media]
  # Each word of these keeps its capital when a title is put in small letters.
  capitalised: [tieng .+]

# Subjects that only an accent tells from another, each with a spelling that is unmistakable.
homographs: {họa: mỹ thuật, hoạ: mỹ thuật}

cells:
  # The student has no mark, even where a number stands beside the code.
  excused:
    - abs(ent)?e?|ab|ex(empt(ed)?|c|cused)?|w[dfp]?|withdrawn?|withdrew|dropped|i|inc(omplete)?|ng|nm|au|audit
    - not (submitted|graded|assessed|taken)|missing|transferred|left|sick|med(ical)?
    - vang( thi| mat)?|v|mien( hoc| giam| thi)?|m|mg|nghi( hoc)?|bo (hoc|thi)|thoi hoc|chuyen (truong|di)|bao luu
    - disp(ensee?)?|n not|non note|nn|n rdu|non rendu|ne|inapte|befreit|krank|fehlt|entschuldigt|n b|n e
  missing:
    - 'n a|# n a|# div 0|nan|null|none|nil|x|p|pass|cr|nc|nr|tb[acd]|pending|chua co( diem)?|kt|k a'
  # Letters that go with a mark of 0.
  failing:
    - '[efu]|fail(ed)?|np|nc|0'
  # Names of result bands, which no class has.
  bands:
    - l|m|h|low|med(ium)?|mid(dle)?|high|pass|fail|merit|credit|distinction|first|second|third|excellent|good|average|poor|weak
    - xuat sac|gioi|kha|trung binh|tb|yeu|kem
  # Verdicts and levels, which are not marks.
  pass_fail:
    - p|f|np|s|u|pass(ed)?|fail(ed)?|cr|nc|(in)?complete|(un)?satisfactory|yes|no
    - d|cd|kd|(chua |khong )?dat|t|h|c|htt?|cht|(chua )?hoan thanh( tot)?|tot
    - (non )?(acquis|valide)|(nicht )?(bestanden|teilgenommen)|tg

# Stands where a student's name or id would, on a row that sums others up.
summary_rows:
  - ((class|form|group|year|school|subject|overall|grand|sub|\d\d?[a-z]{0,2}\d?) ){0,3}(average|avg|mean|median|total|maximum|minimum|highest|lowest|count)s?( (of|for|class|marks?|scores?|students|pupils)){0,3}( \d[\w ]*)?
  - overall|benchmark|sd|(std?|standard) dev(iation)?|(top|best|min) (mark|score)|pass (rate|%)|% pass(ed)?|(no|number) of (students|pupils)
  - (points|marks) possible|max (points|marks?|score)|out of|weight|he so|coef(f|ficient)?|bareme
  - (tong( so| cong)?|cong|si so|(diem )?(trung binh|d?tb|cao nhat|thap nhat)|thong ke|t[iy] le)( (chung|ca|lop|khoi|mon|hoc sinh|hs|dat|%)){0,3}( \d[\w ]*)?|do lech chuan
  - (moyennes?|effectif)( (de|la|classe|generale)){0,3}( \d[\w ]*)?|ecart type|note (max|min)\w*|(klassen )?(durch)?schnitt( \d\w*)?|mittelwert|summe|gesamt|anzahl

# One of these in the label of a row without an id shows that it is no student's.
summary_words:
  - averages?|avg|mean|median|mode|range|totals?|sum|count|maximum|minimum|highest|lowest|(st|std|standard) dev(iation)?|variance|quartile|percentile|q[13]
  - targets?|expected|benchmark|national|threshold|cut off|pass(ed|es|ing)?|fail(ed|ures|ing)?|%|percent(age)?|number|summary|cumulative|statistics|students|pupils
  - trung binh|diem (chuan|san|liet)|chi tieu|so luong|t[iy] le|toan (truong|khoi|lop)|moyennes?|mediane|durchschnitt|rata rata|promedio|\w*平均\w*|最[高低]分|合计

terms:
  # Words that go with a term's number, by how many such terms make a year.
  # A lone letter counts only where a term is expected: `S1` may also be a subject or a class.
  semester:
    - hoc k[yi]|hk|k[yi]|(?<=[gc])k|(se|quadri|cuatri)mest(er|re)|sem|donem|(schul )?halbjahr|hj|s|h
  term:
    - term|trimest(er|re)|tri|trim|period[eo]|evaluacion|t
  quarter:
    - quarter|quartal|bimestre|четверть|qtr|(marking|grading) period|mp|q
  numbers:
    - i|one|first|1 (st|er|ere|re|o|a)|premier|erstes|prim(era?|eiro|o)|mot
    - ii|two|second|2 (nd|e|eme|o|a)|deuxieme|zweites|segund[oa]|secondo|hai
    - iii|three|third|3 (rd|e|eme|er|o|a)|troisieme|drittes|terce(ra?|iro)
    - iv|four|fourth|4 (th|e|eme|o|a)|[cq]uarto
  # From autumn to summer.
  seasons:
    - fall|autumn|aut(?= \d)|michaelmas|automne|herbst
    - winter|hiver
    - spring|spr(?= \d)|lent|hilary|printemps|fruhling|fruhjahr
    - summer|sum(?= \d)|trinity|easter|ete|sommer
  # Seasons by names that only the north uses.
  northern:
    - fall|michaelmas|lent|hilary|trinity|easter|automne|hiver|printemps|herbst|fruhling|fruhjahr
  months:
    - jan(uary?|vier)?
    - feb(ruary?)?|fevrier
    - mar(ch|s|z)?
    - apr(il)?|avril
    - ma[yi]
    - jun[ei]?|juin
    - jul[yi]?|juillet
    - aug(ust)?|aout
    - sep(t|tember|tembre)?
    - o[ck]t(ober|obre)?
    - nov(ember|embre)?
    - de[cz](ember|embre)?
  # Start, middle, end and afterwards.
  stages:
    - pre( test)?|base line|before|start|entry|boy|dau( nam)?
    - mid( term| year| line| test)?|middle|interim|moy|giua|g(?=h?k)
    - post( test)?|end( line| of( term| year)?)?|after|final|eoy|cuoi|c(?=h?k)
    - follow up
  # The first and the second semester without a number. Primary schools in Vietnam call the second
  # semester's marks those of the year's end.
  semesters:
    - (semester )?(ganjil|gasal)|上学期
    - (semester )?genap|下学期|cuoi nam( hoc)?
  # In a title, these are the HK1 and HK2 that schools write everywhere else.
  written_hk: [(cuoi )?hoc k(y|i).*|cuoi nam.*]
  # Results made from the terms' own, and PowerSchool's codes for the year and its exams.
  whole_year:
    - ca nam|(whole|full|all) year|annual|annuel(le)?|annee complete|ganzjahr|^(cn|year|final|[yefx]\d)$

# Words in a title above the table that a value follows.
titles:
  class:
    - lop( hoc)?|class|classe( de)?|klasse|kelas|turma|home room|section|form
  subject:
    - (?<!bo )(?<!cac )mon( hoc)?|subject|course|matiere|fach
  school:
    - school( name)?(?! year)|etablissement|ecole|schule|don vi|(?<!hieu )truong
  term:
    - term|semester|period|periode|trimestre|halbjahr
  other:
    - khoi|nam hoc|(school|academic) year|giao vien|gv(cn|bm)?|teacher|si so
  # Of a whole year's result, the names that mean nothing else in a sentence.
  whole_year: [ca nam|(whole|full|all) year|annee complete|ganzjahr]
  school_names:
    - truong (th|thpt|thcs|pt\w*|tieu hoc|trung hoc|pho thong|quoc te|lien cap)\b.*
    - (lycee|college|ecole|gymnasium)\b.+|.+\b(school|academy|college|gymnasium)|\w*schule\b.+

# Parts of file, folder and sheet names.
names:
  class: ['(2nde|1ere|tle|[3-6]eme|period|section|block) (\d{1,2}|[a-z])', '(?!\d+(st|nd|rd|th|er|e?re|eme)\b)(1[0-3]|[1-9])[a-z]{1,4}\d{0,2}(?!\d)', '(j?ss|js|[pfgy])\d\d?[a-h]|(vi{1,3}|ix|xi{1,2}) [a-h]']
  year_group: ['(khoi )+(lop )?\d{1,2}|(grade|year|yr?|lop|jahrgang) \d{1,2}(?!\d)']
  # A class that each course may number afresh.
  numbered_section: ['(section|sec|period|per|block|p)? (\d{1,3}|[a-h])']
  # A database names its tables so: `studentsectionmark`.
  tables: ['.*(mark|grade|score|result)s?']
  # The names of accounts that are nobody's. Accents and punctuation count.
  test_accounts:
    - '(z+ )?(test|demo|sample|dummy|example|fake)[,._-]? (student|user|pupil|learner|account|name|test|demo|dummy|[ée]l[èe]ve|sch[üu]ler|z+)( \d+)?'
    - '(student|user|pupil|learner|account|[ée]l[èe]ve|sch[üu]ler|alumno|aluno|học sinh|z+)[,._-]? (teste?|demo|sample|dummy|(de )?prueba|mẫu)( \d+)?'
    - '(test|dummy)( \d+)?|(example|sample|ví dụ):.+|e\.g\..+'
  # Labels of summary rows that are given names too.
  extremes: [max|min]
  # What stands before a teacher's name.
  honorifics:
    - mr|mrs|ms|miss|mx|dr|prof|sir|madam|mme|mlle|herr|frau|co(?! so| ban)|thay|sra?|pak|ibu
  # With one of these, a few capitalised words are a class and not a person.
  class_words:
    - class|group|set|form|year|grade|section|period|block|room|house|team|stream|level|track|upper|lower|junior|senior|study|support|honou?rs
    - red|blue|green|yellow|orange|purple|gold|silver|north|south|east|west|morning|afternoon|one|two|three|four|five|six|seven|eight|nine|ten|[ivx]+|\w
    - lop|nhom|khoi|chuyen|classe|groupe|klasse|kelas
  school:
    - school|truong|thpt|thcs|academy|high|elementary|primary|college|lycee|ecole|schule|gymnasium
  # Words that say nothing of whose marks these are.
  filler:
    - (grade|mark|score|result|export|report|record|input|download|upload|file)s?|(grade|mark) book|csv|xlsx?
    - (bang|so) diem|diem|tong (ket|hop)|chi tiet|ket qua|mon|lop|class|nam hoc|khoi|notes?|noten|releve|klasse|classe
    - (sheet|feuil|feuille|tabelle|trang tinh|table|book|part|page|batch|v) \d+( of \d+)?
  # The same, but only at the end of a name: `Data Science` and `New Hall` keep their words.
  endings:
    - data|stored|wide|long|all
    - copy( \d+)?|copie|kopie|ban sao|old|new|latest|updated|corrected|fixed|backup|draft
