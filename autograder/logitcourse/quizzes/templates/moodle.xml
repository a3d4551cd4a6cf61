<?xml version="1.0" encoding="UTF-8"?>
<quiz>
{% for versions in questions %}
{% set title = "%02d %s" | format(loop.index, versions[0].topic) %}
<question type="category"><category><text>$course$/top/{{ name }}/{{ title }}</text></category></question>
{% for question in versions %}
<question type="multichoice">
  <name><text>{{ title }}, version {{ loop.index }}</text></name>
  <questiontext format="html"><text>{{ question.text | for_a_platform }}</text></questiontext>
  <generalfeedback format="html"><text>{{ question.working | for_a_platform }}</text></generalfeedback>
  <defaultgrade>1</defaultgrade>
  <single>true</single>
  <shuffleanswers>true</shuffleanswers>
  <answernumbering>ABCD</answernumbering>
  {% for option in question.options %}
  <answer fraction="{{ 0 if option.mistakes else 100 }}" format="html">
    <text>{{ option.text | for_a_platform }}</text>
    <feedback format="html"><text>{{ (option.feedback or "That is right.") | for_a_platform }}</text></feedback>
  </answer>
  {% endfor %}
</question>
{% endfor %}
{% endfor %}
</quiz>
