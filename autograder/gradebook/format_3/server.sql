-- Who may sign in to the server, and each time that a student's feedback was returned.
CREATE TABLE uat_link (
    digest TEXT PRIMARY KEY, nonce TEXT, person TEXT, is_staff INTEGER, source TEXT, made TEXT, revoked TEXT);
CREATE INDEX uat_links_by_person ON uat_link (person COLLATE NOCASE);
CREATE TABLE uat_return (
    assignment TEXT, student TEXT, attempts TEXT, with_solution INTEGER, waits INTEGER, time TEXT,
    PRIMARY KEY (assignment, student, time));
