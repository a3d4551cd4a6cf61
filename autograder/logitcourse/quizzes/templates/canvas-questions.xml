<?xml version="1.0" encoding="UTF-8"?>
{% macro material(markdown) %}<material><mattext texttype="text/html">{{ markdown | for_a_platform }}</mattext></material>{% endmacro %}
{% macro field(label, entry) %}<qtimetadatafield><fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry></qtimetadatafield>{% endmacro %}
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="{{ ident }}" title="{{ name }}">
<qtimetadata>{{ field("cc_maxattempts", 1) }}</qtimetadata>
<section ident="root_section">
{% for versions in questions %}
{% set number = loop.index %}
<section ident="{{ ident }}_{{ number }}" title="{{ number }} {{ versions[0].topic }}">
<selection_ordering><selection>
  <selection_number>1</selection_number>
  <selection_extension><points_per_item>1</points_per_item></selection_extension>
</selection></selection_ordering>
{% for question in versions %}
{% set item = "%d%04d" | format(number, loop.index) %}
<item ident="{{ ident }}_{{ number }}_{{ loop.index }}" title="Question {{ number }}, version {{ loop.index }}">
  <itemmetadata><qtimetadata>{{ field("question_type", "multiple_choice_question") }}{{ field("points_possible", 1) }}</qtimetadata></itemmetadata>
  <presentation>
    {{ material(question.text) }}
    <response_lid ident="response1" rcardinality="Single"><render_choice>
    {% for option in question.options %}
      <response_label ident="{{ item }}{{ loop.index }}">{{ material(option.text) }}</response_label>
    {% endfor %}
    </render_choice></response_lid>
  </presentation>
  <resprocessing>
    <outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>
    <respcondition continue="Yes">
      <conditionvar><other/></conditionvar>
      <displayfeedback feedbacktype="Response" linkrefid="general_fb"/>
    </respcondition>
    {% for option in question.options %}
    <respcondition continue="Yes">
      <conditionvar><varequal respident="response1">{{ item }}{{ loop.index }}</varequal></conditionvar>
      <displayfeedback feedbacktype="Response" linkrefid="{{ item }}{{ loop.index }}_fb"/>
    </respcondition>
    {% endfor %}
    {# The score comes last, since Canvas lets a later condition overwrite an option's weight. #}
    <respcondition continue="No">
      <conditionvar><varequal respident="response1">{{ item }}{{ question.right + 1 }}</varequal></conditionvar>
      <setvar action="Set" varname="SCORE">100</setvar>
    </respcondition>
  </resprocessing>
  <itemfeedback ident="general_fb"><flow_mat>{{ material(question.working) }}</flow_mat></itemfeedback>
  {% for option in question.options %}
  <itemfeedback ident="{{ item }}{{ loop.index }}_fb"><flow_mat>{{ material(option.feedback or "That is right.") }}</flow_mat></itemfeedback>
  {% endfor %}
</item>
{% endfor %}
</section>
{% endfor %}
</section>
</assessment>
</questestinterop>
