-- The LMS's course that is connected by LTI, its users, and the grades that it has been sent.
CREATE TABLE uat_lti (key TEXT PRIMARY KEY, value BLOB);
CREATE TABLE uat_lti_nonce (nonce TEXT PRIMARY KEY, expires REAL);
CREATE INDEX uat_lti_nonces_by_expiry ON uat_lti_nonce (expires);
CREATE TABLE uat_lti_account (id TEXT PRIMARY KEY, student TEXT UNIQUE, staff_name TEXT UNIQUE, value BLOB);
CREATE TABLE uat_lti_sent (assignment TEXT, account TEXT, value BLOB, PRIMARY KEY (assignment, account))
