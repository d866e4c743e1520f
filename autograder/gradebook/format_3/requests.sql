-- Students' requests for a second look at a part, and the answers of staff.
CREATE TABLE uat_request (
    id INTEGER PRIMARY KEY AUTOINCREMENT, assignment TEXT, student TEXT COLLATE NOCASE, row TEXT, label TEXT,
    attempt TEXT, reason TEXT, asked TEXT, answer TEXT, marker TEXT, answered TEXT, before REAL, after REAL);
CREATE INDEX uat_requests_by_student ON uat_request (assignment, student);
