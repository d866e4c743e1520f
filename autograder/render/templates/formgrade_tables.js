// Subclasses of the views in nbgrader's tables. Each page defines one of them, and uses it once it has loaded.

function label(text, note) {
  return $("<span class='label label-warning'>").text(text).attr("title", note);
}

// Work with no score shows its state in place of one.
function showingState(Stock) {
  return Stock.extend({
    render() {
      Stock.prototype.render.call(this);
      const {state, note, unscored = []} = this.model.attributes;
      unscored.forEach(text => this.$(".score").append(" ", label(text)));
      if (!state) return;
      const text = state === "ungraded" ? "needs autograding" : state;
      const status = this.$(".status");
      this.$(".score, .code-score, .written-score, .task-score").empty().attr("data-order", -1);
      (status.length ? status : this.$(".score")).empty().attr("data-order", -1).append(label(text, note));
      status.append($("<div class='small text-muted'>").text(note));
    },
  });
}

// A button that leaves anyone out says who and why, and does not call it a success.
function reportingLeftOut(Stock) {
  const methods = {};
  for (const name of ["autograde_success", "generate_feedback_success", "release_feedback_success"]) {
    methods[name] = function (response) {
      const {done, left_out = []} = JSON.parse(response);
      if (!left_out.length) return Stock.prototype[name].call(this, response);
      this.model.fetch();
      const title = done ? `Done for ${done} of ${done + left_out.length} students` : "Not done";
      createModal("error-modal", title, left_out.map(reason => $("<p>").text(reason)));
    };
  }
  return Stock.extend(methods);
}

for (const name of ["SubmissionUI", "SubmittedNotebookUI", "StudentUI", "StudentSubmissionUI", "StudentSubmittedNotebookUI"]) {
  if (window[name]) window[name] = showingState(window[name]);
}
for (const name of ["SubmissionUI", "AssignmentUI"]) {
  if (window[name]) window[name] = reportingLeftOut(window[name]);
}

// nbgrader shows an edit before it is saved, and says nothing if it fails. Its buttons report for themselves.
$(document).ajaxError((event, reply, request) => {
  const message = reply.responseJSON?.message;
  if (request.type === "POST") {
    if (message) $("#error-modal .modal-body").append($("<p>").text(message));
    return;
  }
  const cause = message ?? "The formgrader has stopped, met an error or signed you out. Reload the page.";
  const isEdit = request.type === "PUT";
  if (isEdit) $(".modal, #main-table").hide();  // they show the edit, until the page is reloaded
  const dialog = createModal("error-modal", isEdit ? "Not saved" : "Not loaded", $("<p>").text(cause));
  if (isEdit) dialog.on("hide.bs.modal", () => location.reload());
});
