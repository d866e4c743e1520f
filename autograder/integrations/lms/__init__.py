"""Rosters, downloads and grade files of Canvas, Moodle, Blackboard and Brightspace."""
