"""The blueprints of this folder."""

from autograder.server.staff import actions, adjusting, answering, downloads, views

STAFF_ROUTES = [views.routes, adjusting.routes, answering.routes, actions.routes, downloads.routes]
