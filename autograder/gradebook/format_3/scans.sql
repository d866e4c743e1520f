-- Scanned pages, what was read on them, and what staff have said about whose they are.
CREATE TABLE uat_scan_page (
    assignment TEXT, id TEXT, file TEXT, place INTEGER, state TEXT, copy TEXT, layout TEXT, number INTEGER,
    student TEXT, note TEXT, has_writing INTEGER, decided_by TEXT, version INTEGER, readings BLOB,
    PRIMARY KEY (assignment, id));
CREATE INDEX uat_scan_pages_by_copy ON uat_scan_page (assignment, copy);
CREATE INDEX uat_scan_pages_by_student ON uat_scan_page (assignment, student);
CREATE INDEX uat_results_by_copy ON uat_result (assignment, medium, copy);
CREATE TABLE uat_scan_owner (assignment TEXT, copy TEXT, student TEXT, PRIMARY KEY (assignment, copy));
CREATE TABLE uat_scan_lost (
    assignment TEXT, copy TEXT, student TEXT, number INTEGER, PRIMARY KEY (assignment, copy, student, number));
CREATE TABLE uat_scan_log (assignment TEXT, subject TEXT, change TEXT, staff TEXT, time TEXT);
-- The copies whose scans have changed since they were last marked.
CREATE TABLE uat_scan_unmarked (assignment TEXT, copy TEXT, PRIMARY KEY (assignment, copy));
-- What answer sheets said, so that it can be combined with scans that come later.
CREATE TABLE uat_typed_entry (
    assignment TEXT, copy TEXT, student TEXT, label TEXT, entry TEXT, place TEXT, decimal_comma INTEGER,
    PRIMARY KEY (assignment, copy, student, label));
