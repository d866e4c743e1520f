-- Marking by question: rubrics, the log of hand marks, and the queue.
CREATE TABLE uat_rubric (assignment TEXT, part TEXT, items TEXT, PRIMARY KEY (assignment, part));
-- The ticks behind a score in nbgrader's rows. They hold only while the row still has that score.
CREATE TABLE uat_ticks (grade TEXT PRIMARY KEY, score REAL, ticks TEXT);
ALTER TABLE uat_other_mark ADD COLUMN ticks TEXT;
ALTER TABLE uat_box_mark ADD COLUMN comment TEXT DEFAULT '';
ALTER TABLE uat_box_mark ADD COLUMN ticks TEXT;
CREATE TABLE uat_mark_log (
    id INTEGER PRIMARY KEY, assignment TEXT, student TEXT, row TEXT, change TEXT);
CREATE INDEX uat_mark_log_by_student ON uat_mark_log (assignment, student, row);
CREATE INDEX uat_mark_log_by_assignment ON uat_mark_log (assignment);
CREATE TABLE uat_saved_comment (
    assignment TEXT, part TEXT, text TEXT, uses INTEGER, PRIMARY KEY (assignment, part, text));
CREATE INDEX uat_saved_comments_by_use ON uat_saved_comment (assignment, part, uses);
CREATE TABLE uat_pseudonym (assignment TEXT, pseudonym TEXT, student TEXT, PRIMARY KEY (assignment, pseudonym));
CREATE TABLE uat_queue (
    assignment TEXT, pseudonym TEXT, part TEXT, state TEXT, score REAL, points REAL,
    PRIMARY KEY (assignment, pseudonym, part)) WITHOUT ROWID;
CREATE INDEX uat_queue_by_state ON uat_queue (assignment, part, state, pseudonym);
CREATE TABLE uat_queue_count (
    assignment TEXT, part TEXT, state TEXT, answers INTEGER, PRIMARY KEY (assignment, part, state));
-- What each queue was made from. Work that an earlier release graded has yet to be entered.
CREATE TABLE uat_queue_basis (assignment TEXT PRIMARY KEY, policy TEXT, last_change INTEGER);
INSERT INTO uat_queue_basis SELECT DISTINCT assignment, '', 0 FROM uat_result;
CREATE TABLE uat_claim (
    assignment TEXT, part TEXT, pseudonym TEXT, marker TEXT, until REAL,
    PRIMARY KEY (assignment, part, pseudonym))
