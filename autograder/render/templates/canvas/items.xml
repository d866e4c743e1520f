<?xml version="1.0" encoding="UTF-8"?>
{% macro field(label, entry) %}
<qtimetadatafield><fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry></qtimetadatafield>
{%- endmacro %}
{% macro material(markup) %}
<material><mattext texttype="text/html">{{ markup | forceescape }}</mattext></material>
{%- endmacro %}
{% macro feedback(name, markdown) %}
<itemfeedback ident="{{ name }}_fb"><flow_mat>{{ material(html(markdown)) }}</flow_mat></itemfeedback>
{%- endmacro %}

{% macro body(question, part, entry) %}
{{ html(question.numbers) }}
{{ html(part.asked.text) }}
{% set earlier = part.entries[:part.entries.index(entry)] | selectattr("box.widget", "eq", "number") | list %}
{% if earlier %}
<p>Earlier items, not asked here: {% for each in earlier %}{{ html(each.prompt.label, true) }}{{ "." if loop.last else "; " }}{% endfor %}</p>
{% endif %}
<p><strong>Answer{{ " only" if part.entries | length > 1 }} this:</strong> {{ html(entry.prompt.label, true) }}{% if entry.box.widget != "one" %} <em>({{ entry.prompt.demand }})</em>{% endif %}</p>
{% if entry.box.widget == "several" %}
{% for letter, text in entry.prompt.options.items() %}<p>({{ letter }}) {{ html(text, true) }}</p>{% endfor %}
<p>[chosen_letters]</p>
{% endif %}
{% endmacro %}

{% macro item(question, part, entry, points) %}
{% set name = question.problem.id ~ "-" ~ entry.prompt.blank.name ~ "-" ~ question.serial %}
{% set response = "response_chosen_letters" if entry.box.widget == "several" else "response1" %}
{% set menu = entry.menu %}
<item ident="{{ ident }}_{{ name }}" title="{{ part.asked.title }}">
<itemmetadata><qtimetadata>
{{ field("question_type", {"number": "numerical_question", "one": "multiple_choice_question", "several": "multiple_dropdowns_question"}[entry.box.widget]) }}
{{ field("points_possible", points | points) }}
</qtimetadata></itemmetadata>
<presentation>
{{ material(body(question, part, entry)) }}
{% if menu %}
<response_lid ident="{{ response }}" rcardinality="Single">
{% if entry.box.widget == "several" %}
<material><mattext>chosen_letters</mattext></material>
{% endif %}
<render_choice>
{% for option in menu %}
<response_label ident="option{{ loop.index }}">
{%- if entry.box.widget == "several" %}<material><mattext texttype="text/plain">{{ option.text }}</mattext></material>
{%- else %}{{ material(html(option.text)) }}{% endif -%}
</response_label>
{% endfor %}
</render_choice></response_lid>
{% else %}
<response_str ident="{{ response }}" rcardinality="Single"><render_fib fibtype="Decimal"><response_label ident="answer1"/></render_fib></response_str>
{% endif %}
</presentation>
<resprocessing>
<outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>
{% if part.worked %}
<respcondition continue="Yes"><conditionvar><other/></conditionvar><displayfeedback feedbacktype="Response" linkrefid="general_fb"/></respcondition>
{% endif %}
{% for option in menu %}
{% if option.hint %}
<respcondition continue="Yes"><conditionvar><varequal respident="{{ response }}">option{{ loop.index }}</varequal></conditionvar><displayfeedback feedbacktype="Response" linkrefid="option{{ loop.index }}_fb"/></respcondition>
{% endif %}
{% endfor %}
{# Canvas gives full credit to every number that is listed, so a mistake's value never is. #}
<respcondition continue="No"><conditionvar>
{% if menu %}
{% for option in menu %}{% if option.right %}<varequal respident="{{ response }}">option{{ loop.index }}</varequal>{% endif %}{% endfor %}
{% elif entry.box.tolerance %}
{% set low, high = bounds(entry) %}
<vargte respident="{{ response }}">{{ low }}</vargte><varlte respident="{{ response }}">{{ high }}</varlte>
{% else %}
<or><varequal respident="{{ response }}">{{ entry.key }}</varequal><and><vargte respident="{{ response }}">{{ entry.key }}</vargte><varlte respident="{{ response }}">{{ entry.key }}</varlte></and></or>
{% endif %}
</conditionvar><setvar action="{{ 'Add' if entry.box.widget == 'several' else 'Set' }}" varname="SCORE">100</setvar></respcondition>
</resprocessing>
{% if part.worked %}
{{ feedback("general", part.worked) }}
{% endif %}
{% for option in menu %}
{% if option.hint %}
{{ feedback("option" ~ loop.index, option.hint) }}
{% endif %}
{% endfor %}
</item>
{% endmacro %}

<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="{{ ident }}" title="{{ title }}">
<qtimetadata>{{ field("cc_maxattempts", 1) }}{{ field("qmd_timelimit", minutes) if minutes }}</qtimetadata>
<section ident="root_section">
{% for group in groups %}
<section ident="{{ ident }}_group{{ loop.index }}" title="{{ group.name }}">
<selection_ordering><selection>
<selection_number>1</selection_number>
<selection_extension><points_per_item>{{ group.points | points }}</points_per_item></selection_extension>
</selection></selection_ordering>
{% for question, part, entry in group.items %}
{{ item(question, part, entry, group.points) }}
{% endfor %}
</section>
{% endfor %}
</section>
</assessment>
</questestinterop>
