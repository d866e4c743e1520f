// The boxes of the marking page. Each sends only what a person changed, and the server decides whether it stands.

const BoxView = Backbone.View.extend({
  events: {
    "input .tabbable": "noteEdit",
    "change .tabbable": "save",
    "focusout .tabbable": "save",  // typing a mark over the same mark is no "change", but it confirms it
  },

  initialize({kind, inputs}) {
    this.kind = kind;
    this.inputs = inputs;  // by the field that each one shows
    this.edits = {};  // typed, and not yet sent
    this.refused = null;  // sent, and not saved
    this.sending = 0;
    this.queue = Promise.resolve();
    this.$problem = $("<div class='not-saved' role='alert'>").hide();
    Object.values(inputs)[0].closest(".panel-heading, .panel-footer").after(this.$problem);
    this.render();
  },

  render() {
    for (const [field, input] of Object.entries(this.inputs)) {
      const saved = String(this.model.get(field) ?? "");
      const isBeingTyped = field in this.edits;
      if (!isBeingTyped && input.val() !== saved) {
        input.val(saved);
        if (input.is("input:focus")) input.select();
      }
    }
  },

  noteEdit({target}) {
    const field = _.findKey(this.inputs, input => input.is(target));
    if (field) this.edits[field] = target.value;
    if (field === "manual_score") this.edits.confirmed = true;
  },

  // One request at a time, so that each names the version that the one before it made.
  save() {
    const edits = this.edits;
    this.edits = {};
    if (!_.isEmpty(edits)) {
      this.sending += 1;
      this.queue = this.queue.then(() => this.send({...this.refused, ...edits}));
    }
    return this.queue;
  },

  async send(edits) {
    try {
      this.model.set(await $.ajax({
        type: "PUT",
        url: `${base_url}/api/${this.kind}/${this.model.id}`,
        headers: {"X-CSRFToken": getCookie("_xsrf")},
        data: JSON.stringify({...edits, ...this.model.pick("version", "work_version")}),
        dataType: "json",
        timeout: 30000,
      }));
      this.sending -= 1;
      this.settle();
      this.$(this.kind === "grade" ? ".score-saved" : ".comment-saved").show().delay(1000).fadeOut();
    } catch (reply) {
      this.sending -= 1;
      this.showRefusal(edits, reply);
    }
  },

  showRefusal(edits, reply) {
    const {message, current} = reply.responseJSON ?? {};
    const button = (text, action) => $("<button class='btn btn-default btn-sm'>").text(text).click(action);
    const sendAgain = () => {
      if (current) this.model.set(current);  // only here, so that nothing else can overwrite a colleague
      Object.assign(this.edits, {...edits, ...this.edits});
      this.save();
    };
    const discard = () => {
      if (current) this.model.set(current);
      this.edits = {};
      this.settle();
    };
    this.refused = edits;
    this.$problem.empty().show().append(
      $("<strong>").text("Not saved. "),
      $("<span>").text(message ?? "The formgrader has stopped, met an error or signed you out."),
      current || !message ? button(current ? "Save mine instead" : "Try again", sendAgain) : null,
      button("Discard mine", discard),
    );
    this.$problem[0].scrollIntoView({block: "nearest"});
  },

  settle() {
    this.refused = null;
    this.$problem.hide();
    if (!this.sending) this.render();
  },

  isUnsaved() {
    return Boolean(this.refused || this.sending) || !_.isEmpty(this.edits);
  },
});

const GradeView = BoxView.extend({
  events: {
    ...BoxView.prototype.events,
    "focusin input": ({target}) => target.select(),  // so that what is typed replaces the mark
    "mousedown input": event => {
      event.preventDefault();
      $(event.target).focus().select();
    },
    "click .full-credit": function () { this.give({manual_score: this.model.get("max_score")}); },
    "click .no-credit": function () { this.give({manual_score: 0, extra_credit: ""}); },
    "click .mark-graded": function () { this.give({}); },
  },

  render() {
    BoxView.prototype.render.call(this);
    const {auto_score, manual_score, needs_manual_grade} = this.model.attributes;
    this.inputs.extra_credit.attr("placeholder", 0);
    this.inputs.manual_score.attr("placeholder", auto_score).toggleClass("needs_manual_grade", !!needs_manual_grade);
    this.$(".mark-graded").toggle(!!needs_manual_grade && (manual_score ?? auto_score) !== null);
  },

  give(points) {
    _.each(points, (value, field) => this.inputs[field].val(value));
    Object.assign(this.edits, points, {confirmed: true});
    this.save();
    this.inputs.manual_score.focus().select();
  },
});

class CheckedFormGrader extends FormGrader {
  views = [];

  loadGrades() {
    // A number box changes with the wheel and the arrow keys, and drops the comma of 1,5.
    $(".score, .extra-credit").attr({type: "text", inputmode: "decimal", autocomplete: "off"});
    this.grades = this.addViews(GradeView, "grade", saved.grades, name => {
      const score = $(".score").filter((index, input) => input.id === name);
      return {manual_score: score, extra_credit: score.closest(".panel-heading").find(".extra-credit")};
    });
  }

  loadComments() {
    $(".comment").attr({autocomplete: "off", placeholder: "A comment for the student (it may hold `code` and $LaTeX$)"});
    this.comments = this.addViews(BoxView, "comment", saved.comments, name => ({
      manual_comment: $(".comment").filter((index, input) => input.id === `${name}-comment`),
    }));
    autosize($(".comment"));
  }

  configureScrolling() {
    // The boxes are hidden until now, when nbgrader selects one. It must not do so under a marker's fingers.
    MathJax.Hub.Startup.signal.Interest(message => {
      if (message === "End") $("body").addClass("ready");
    });
    super.configureScrolling();
  }

  addViews(View, kind, boxes, inputsOf) {
    const models = new Backbone.Collection(boxes);
    models.each(model => {
      const inputs = inputsOf(model.get("name"));
      const el = Object.values(inputs)[0].closest(".nbgrader_cell");
      if (el.length) this.views.push(new View({model, el, kind, inputs}));
    });
    return Object.assign(models, {loaded: true});
  }

  // Every way off the page comes here. It stays while anything is not saved.
  async save(leave) {
    await Promise.all(this.views.map(view => view.save()));
    const unsaved = this.views.find(view => view.isUnsaved());
    if (unsaved) unsaved.$problem[0].scrollIntoView({block: "center"});
    else leave();
  }
}

formgrader = new CheckedFormGrader(base_url, submission_id);

$(document).on("click", ".navbar li:not(.live-notebook) > a", event => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  formgrader.save(() => location.assign(event.currentTarget.href));
});
$(document).ajaxError((event, reply, request) => {
  if (request.url.endsWith("/flag")) createModal("error-modal", "Not saved", "The flag was not changed.");
});
addEventListener("beforeunload", event => {
  if (formgrader.views.some(view => view.isUnsaved())) event.preventDefault();
});
addEventListener("pageshow", event => {
  if (event.persisted) location.reload();
});
