-- Each attempt's result and hand marks, and what staff arrange over a term.
CREATE TABLE uat_feedback (assignment TEXT, student TEXT, digest TEXT, PRIMARY KEY (assignment, student));
ALTER TABLE uat_result RENAME COLUMN feedback_digest TO data_digest;
UPDATE uat_result SET data_digest = '';
ALTER TABLE uat_result ADD COLUMN questions TEXT DEFAULT '{}';
ALTER TABLE uat_extension ADD COLUMN days REAL;
CREATE TABLE uat_other_result (
    assignment TEXT, student TEXT, submission_digest TEXT, grader_digest TEXT, data_digest TEXT,
    answers TEXT, summary BLOB, work BLOB, medium TEXT, copy TEXT, questions TEXT,
    PRIMARY KEY (assignment, student, submission_digest, data_digest));
CREATE TABLE uat_other_mark (
    assignment TEXT, student TEXT, row TEXT, answer TEXT, manual REAL, extra REAL, comment TEXT,
    needs_review INTEGER, PRIMARY KEY (assignment, student, row, answer));
CREATE TABLE uat_box_mark (
    assignment TEXT, student TEXT, problem TEXT, part TEXT, box TEXT, label TEXT, answer TEXT, score REAL,
    PRIMARY KEY (assignment, student, problem, part, box, answer));
CREATE TABLE uat_correction (
    assignment TEXT, problem TEXT, part TEXT, kind TEXT, PRIMARY KEY (assignment, problem, part));
CREATE TABLE uat_section (student TEXT PRIMARY KEY, section TEXT);
CREATE TABLE uat_dropped (student TEXT PRIMARY KEY);
CREATE TABLE uat_excused (assignment TEXT, student TEXT, PRIMARY KEY (assignment, student));
CREATE TABLE uat_group (assignment TEXT, student TEXT, members TEXT, PRIMARY KEY (assignment, student));
CREATE TABLE uat_run (
    assignment TEXT, student TEXT, notebook TEXT, run BLOB, PRIMARY KEY (assignment, student, notebook));
