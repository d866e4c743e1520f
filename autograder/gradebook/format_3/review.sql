-- What staff have said that scanned boxes hold. Rows are only added, and a box's last row is in force.
CREATE TABLE uat_confirmation (
    id INTEGER PRIMARY KEY, assignment TEXT, picture TEXT, label TEXT, entry TEXT, points REAL, staff TEXT,
    time TEXT, sheet INTEGER, is_sampled INTEGER, was_mismarked INTEGER);
CREATE INDEX uat_confirmations_by_box ON uat_confirmation (assignment, picture, label);
-- The boxes on the contact sheet that each member of staff has open, so that no two get the same ones.
CREATE TABLE uat_review_claim (
    assignment TEXT, picture TEXT, label TEXT, staff TEXT, until REAL, PRIMARY KEY (assignment, picture, label));
