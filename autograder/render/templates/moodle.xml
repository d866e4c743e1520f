<?xml version="1.0" encoding="UTF-8"?>
{% macro body(question) %}
{% set weight = weights(question) %}
<h4>{{ html(question.problem.title, true) }}</h4>
{{ html(question.numbers) }}
{% for part in question.parts %}
<h5>{{ html(part.asked.title, true) }} ({{ part.asked.points | points }} of {{ question.problem.points | points }} points)</h5>
{{ html(part.asked.text) }}
{% for prompt in part.asked.prompts %}
{% set entry = part.grid(prompt)[0][0] %}
<p>{{ html(prompt.label, true) }}{% if entry.box.widget != "one" %} <em>({{ prompt.demand }})</em>{% endif %}</p>
{% if entry.box.widget == "several" %}
<ol type="a">{% for text in prompt.options.values() %}<li>{{ html(text, true) }}</li>{% endfor %}</ol>
{% endif %}
{% if prompt.grid %}
<table>{% for row in part.grid(prompt) %}<tr>{% for each in row %}<td>{{ gap(each, weight[each.box.name]) }}</td>{% endfor %}</tr>{% endfor %}</table>
{% else %}
<div>{{ gap(entry, weight[entry.box.name]) }}</div>
{% endif %}
{% endfor %}
{% endfor %}
<p><em>Type numbers as decimals: 0.125, not 1/8.</em></p>
{% endmacro %}
{% macro worked(question) %}
{% for part in question.parts if part.worked %}
<h5>{{ html(part.asked.title, true) }}</h5>
{{ html(part.worked) }}
{% endfor %}
{% endmacro %}
<quiz>
{% for slot in slots %}
<question type="category">
  <category><text>{{ name }}/{{ slot.row }} ({{ slot.points | points }} points)</text></category>
</question>
{% for pool in slot.pools %}
{% for question in pool %}
<question type="cloze">
  <name><text>{{ question.problem.id }}-{{ "%03d" % question.serial }}</text></name>
  <questiontext format="html"><text>{{ cdata(body(question)) }}</text></questiontext>
  <generalfeedback format="html"><text>{{ cdata(worked(question)) }}</text></generalfeedback>
</question>
{% endfor %}
{% endfor %}
{% endfor %}
</quiz>
